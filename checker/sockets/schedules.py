"""Which rings to run: their sizes, the orders of their ids, and what the links do."""

import math
import re
from collections.abc import Hashable, Iterator
from itertools import cycle
from typing import NamedTuple

from model.rings import Ring, arrangements
from spec.errors import InputError, unknown_name

TOGETHER, LATE_NODE, LATE_LINK, HELD, JOINED, SPLIT = (
    "together",
    "late-node",
    "late-link",
    "held",
    "joined",
    "split",
)
# The plainest first. A failure is shown under the first that has one.
_WORDING = {
    TOGETHER: "all nodes come up together",
    JOINED: "two messages from {node} arrive in one read",
    HELD: "the link out of {node} is held back while the rest run on",
    LATE_LINK: "the link out of {node} comes up late",
    LATE_NODE: "{node} comes up late",
    SPLIT: "a message from {node} is split across two reads",
}
KINDS = tuple(_WORDING)
_UPSETS = JOINED, HELD, LATE_LINK, LATE_NODE
_EVERY_UPSET_UP_TO = 3  # nodes. Larger rings take turns with them


class LinkSchedule(NamedTuple):
    kind: str = TOGETHER
    at: int = 0  # the position of the node, or of the link's sender

    def __str__(self) -> str:
        return self.kind if self.kind == TOGETHER else f"{self.kind}:{self.at}"

    def describe(self, node: str) -> str:
        return _WORDING[self.kind].format(node=node)

    @classmethod
    def parse(cls, text: str, n: int) -> "LinkSchedule":
        kind, _, at = text.strip().lower().partition(":")
        if kind not in KINDS:
            raise unknown_name("schedule", kind, KINDS)
        if not re.fullmatch("[0-9]?", at) or int(at or 0) >= n:
            raise InputError(f"a schedule's position is from 0 to {n - 1}, as in {kind}:0.")
        return cls(kind, int(at or 0))


class RingCase(NamedTuple):
    ranks: Ring  # of the ids, clockwise. 1 is the worst
    schedule: LinkSchedule

    def covers(self) -> set[Hashable]:
        """What a run of it has tried. Nodes are alike, so only their ranks tell cases apart."""
        order, (kind, at) = from_the_top(self.ranks), self.schedule
        return {self, order, (kind, len(order), self.ranks[at] if kind in _UPSETS else None)}


def from_the_top(ranks: Ring) -> Ring:
    top = ranks.index(max(ranks))
    return ranks[top:] + ranks[:top]


def goals(largest: int) -> Iterator[tuple[Hashable, RingCase]]:
    """What must be covered, each with a case that covers it."""
    for n in range(2, largest + 1):
        orders = list(arrangements(range(1, n + 1)))
        if n > _EVERY_UPSET_UP_TO:
            for order, kind, at in zip(orders, cycle((TOGETHER, *_UPSETS)), cycle(range(n))):
                yield order, RingCase(order, LinkSchedule(kind, at))
            continue
        yield from ((order, RingCase(order, LinkSchedule())) for order in orders)
        turns = cycle(orders)
        for kind in _UPSETS:
            for rank, order in zip(range(1, n + 1), turns, strict=False):
                yield (kind, n, rank), RingCase(order, LinkSchedule(kind, order.index(rank)))
    yield (SPLIT, 2, None), RingCase((2, 1), LinkSchedule(SPLIT))


def odds_against(goal: Hashable, case: RingCase) -> int:
    """One in so many runs with random ids covers the goal."""
    n = len(case.ranks)
    if goal == case:
        return math.factorial(n)
    return (
        math.factorial(n - 1) if goal == case.ranks else n if case.schedule.kind in _UPSETS else 1
    )
