"""The rings and numbers that one student's exercises are set on."""

import random
from typing import NamedTuple

from model.rings import Ring


class Sheet(NamedTuple):
    ring: Ring = (4, 1, 7, 3, 6)
    starter: int = 1
    paused: int = 3
    six: Ring = (4, 1, 7, 3, 6, 9)
    size: int = 10
    delay_ms: int = 10


def draw_sheet(seed: int | str | None) -> Sheet:
    """A seed may be a name or a number. Letter case and spacing make no difference."""
    if seed is None:
        return Sheet()
    chance = random.Random(f"sheet {' '.join(str(seed).casefold().split())}")
    ring = tuple(chance.sample(range(1, 30), 5))
    starter, paused = chance.sample(sorted(ring)[:-1], 2)
    six = tuple(chance.sample(range(1, 30), 6))
    return Sheet(ring, starter, paused, six, chance.randint(6, 20), chance.randint(2, 40))
