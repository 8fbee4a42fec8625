"""The model's ids are integers. A program's may be strings, and may rank in another order."""

import re
from collections.abc import Iterable
from typing import TypeAlias

from model.rings import as_ring
from spec.errors import InputError

Uid: TypeAlias = int | str

# As text, 9 beats 10 and 100. And 0 is false in many languages.
DEFAULT_IDS = (9, 10, 100, 0, 25, 7, 64, 3, 1000, 42)
# What those let pass. A ring of k has the first k of a row.
AWKWARD_IDS = (
    (1000, 100, 70_000),  # too large for a byte, or two. And 100 loses
    (2_000_000_001, -2_000_000_000),  # too many digits for a float, and too far apart to subtract
    (-1, -300, 0),  # what stands for "no id yet", and below it
    (0, -7),  # the winner is false
    (257, 0),  # and so it is if the smallest wins
)
_PAIRS = (" > ", " < "), ("larger", "smaller"), ("largest", "smallest"), ("higher", "lower")
_OPPOSITES = {a: b for pair in _PAIRS for a, b in (pair, pair[::-1])}
_RANKING_WORD = re.compile("|".join(_OPPOSITES))


def parse_uids(ids: str | Iterable[Uid]) -> tuple[Uid, ...]:
    """Integers, written as a ring is; or else words, such as UUIDs."""
    if isinstance(ids, str):
        if not re.search(r"[^\W\d]|\d-\d", ids):
            return as_ring(ids)
        ids = re.findall(r"""[^\s,;\[\]"']+""", re.sub(r"-+>", " ", ids))
    uids = tuple(ids)
    if not uids or not all(isinstance(uid, str) for uid in uids):
        return as_ring(uids)  # type: ignore[arg-type]
    if len(set(uids)) < len(uids):
        raise InputError(f"id {max(uids, key=uids.count)} is given twice, and ids must be unique.")
    return uids


class Naming:
    def __init__(self, uids: tuple[Uid, ...], as_text: bool, smallest_wins: bool) -> None:
        self.is_plain = not (as_text or smallest_wins or isinstance(uids[0], str))
        self.are_words = isinstance(uids[0], str)
        self.are_text = as_text or self.are_words
        self._sign = -1 if smallest_wins else 1
        in_text_order = sorted(map(str, uids))
        place = {uid: in_text_order.index(str(uid)) + 1 for uid in uids}
        self.ids = tuple(uid if isinstance(uid, int) else place[uid] for uid in uids)
        self._places = dict(zip(self.ids, place.values(), strict=True))
        self._uids = dict(zip(self.ids, map(str, uids) if self.are_text else uids, strict=True))
        self._by_text = {str(uid): id for id, uid in self._uids.items()}

    def uid(self, id: int) -> Uid:
        return self._uids[id]

    def name(self, id: int) -> str:
        return f"n{self._uids[id]}"

    def id_of(self, value: object) -> int | None:
        """The id that a program means by a JSON value. A wrong integer is still an id."""
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if type(value) is int and not self.are_text:
            return value
        return self._by_text.get(str(value)) if type(value) in (int, str) else None

    def merit(self, id: int) -> int:
        return self._sign * (self._places[id] if self.are_text else id)

    def reworded(self, text: str) -> str:
        """A rule, which is written for the largest id to win, as it is for these ids."""
        return _RANKING_WORD.sub(lambda x: _OPPOSITES[x[0]], text) if self._sign < 0 else text

    def ranked(self, id: int) -> int:
        """The id as a built-in protocol has to see it: greater is better."""
        return id if self.is_plain else _Ranked(id, self.merit(id))

    def legend(self) -> str:
        return ", ".join(f"{id} is {uid}" for id, uid in sorted(self._uids.items()))


class _Ranked(int):
    """Equals and prints as its id, and compares by merit."""

    merit: int

    def __new__(cls, id: int, merit: int) -> "_Ranked":
        ranked = super().__new__(cls, id)
        ranked.merit = merit
        return ranked

    def __lt__(self, other: "_Ranked") -> bool:  # type: ignore[override]
        return self.merit < other.merit

    def __gt__(self, other: "_Ranked") -> bool:  # type: ignore[override]
        return self.merit > other.merit

    def __le__(self, other: "_Ranked") -> bool:  # type: ignore[override]
        return self.merit <= other.merit

    def __ge__(self, other: "_Ranked") -> bool:  # type: ignore[override]
        return self.merit >= other.merit
