"""Rings: reading them as people type them, and numbering all those of one size."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, permutations
from math import factorial
from typing import TypeAlias

from spec.errors import InputError, unknown_name

Ring: TypeAlias = tuple[int, ...]

MAX_ID_DIGITS = 100
MAX_RING = 1_000_000
ORDERS = ("random", "ascending", "descending")
_ARROW = re.compile(r"-+>|=>|[→⟶➔➜⇒]")
_SEPARATORS = re.compile(r"[\s,;\[\](){}\ufeff]+")
_LIST = re.compile(r"[\[({]([^\[\](){}]*)[\])}]")
_INTEGER = re.compile(rf"[+-]?[0-9]{{1,{MAX_ID_DIGITS}}}")


def parse_ids(text: str) -> tuple[int, ...]:
    """Integers separated by commas, spaces or arrows, with or without brackets."""
    words = _SEPARATORS.split(_ARROW.sub(" ", text.replace("\N{MINUS SIGN}", "-")))
    for word in words:
        if word and not _INTEGER.fullmatch(word):
            raise InputError(
                f"{word[:40]!r} is not an id. Ids are integers of up to {MAX_ID_DIGITS} digits, "
                "each written out, as in 3,8,2,6,5."
            )
    if len(lists := _LIST.findall(text)) > 1 and any(re.search(r"\d\D+\d", x) for x in lists):
        raise InputError("these are several lists, such as pairs or rings. Give one list of ids.")
    return tuple(int(word) for word in words if word)


def as_ids(ids: str | int | Iterable[int]) -> tuple[int, ...]:
    """Ids given as text, as one integer or as several."""
    if isinstance(ids, str):
        return parse_ids(ids)
    listed = tuple(ids) if isinstance(ids, Iterable) else (ids,)
    if strays := [id for id in listed if type(id) is not int]:
        raise InputError(f"{strays[0]!r} is not an id. Ids are integers.")
    return listed


def as_ring(ring: str | Iterable[int]) -> Ring:
    """A checked ring. An arrow form may close on its first id, as in `3 -> 8 -> 2 -> 3`."""
    if not isinstance(ring, Iterable):
        raise InputError(f"a ring is a list of ids, such as [3, 8, 2], and not {ring!r}.")
    ids = as_ids(ring)
    if isinstance(ring, str) and _ARROW.search(ring) and len(ids) > 1 and ids[0] == ids[-1]:
        ids = ids[:-1]
    if not ids:
        raise InputError("a ring needs at least one process.")
    if len(set(ids)) < len(ids):
        repeated = Counter(ids).most_common(1)[0][0]
        raise InputError(
            f"id {repeated} is in the ring more than once, and ids must be unique. "
            "To see what goes wrong when they are not, use --faults duplicate-ids=1."
        )
    return ids


def format_ring(ring: Iterable[int]) -> str:
    return ",".join(map(str, ring))


def describe_ring(ring: Ring) -> str:
    """One id alone would read like an index."""
    return f"ring {format_ring(ring)}" if len(ring) > 1 else "a ring of one process"


def count_rings(n: int) -> int:
    return factorial(n - 1)


def arrangements(ids: Iterable[int], first: int = 0, stop: int | None = None) -> Iterator[Ring]:
    """Every ring of `ids` up to rotation, or those with ranks from `first` up to `stop`.

    The largest id comes first in each, and the rest are in lexicographic order.
    """
    *others, largest = sorted(ids)
    rings = _from_rank((largest,), others, first)
    return rings if stop is None else islice(rings, stop - first)


def _from_rank(prefix: Ring, rest: Sequence[int], rank: int) -> Iterator[Ring]:
    if rank == 0:
        yield from (prefix + tail for tail in permutations(rest))
    elif rest:
        skipped, rank = divmod(rank, factorial(len(rest) - 1))
        for index in range(skipped, len(rest)):
            yield from _from_rank((*prefix, rest[index]), [*rest[:index], *rest[index + 1 :]], rank)
            rank = 0


def make_ring(n: int, order: str = "random", seed: object = 0) -> Ring:
    """The ids 1 to `n`."""
    if not 1 <= n <= MAX_RING:
        raise InputError(f"a ring has from 1 to {MAX_RING:,} processes, and n is {n}.")
    if order not in ORDERS:
        raise unknown_name("order", order, ORDERS)
    ids = list(range(1, n + 1))
    if order == "random":
        random.Random(f"ring {seed}").shuffle(ids)
    return tuple(reversed(ids) if order == "descending" else ids)
