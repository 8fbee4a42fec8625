"""Symbolic ids. A handler can compare and copy one, and each open comparison forks the run."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from numbers import Number
from typing import Any, NoReturn, TypeAlias, TypeVar

T = TypeVar("T")
Signs: TypeAlias = frozenset[int]  # the ways in which two ids may compare: -1 is "less"
ANY_SIGN: Signs = frozenset({-1, 0, 1})


class Unsupported(Exception):
    """What a handler does that the proofs cannot follow. The reader adds the line."""


def sign(left: int, right: int) -> int:
    return (left > right) - (left < right)


@cache
def orders(names: tuple[str, ...]) -> list[dict[str, int]]:
    """Every way to rank the names, ties included."""
    return [
        dict(zip(names, ranks, strict=True))
        for ranks in product(range(len(names)), repeat=len(names))
        if len(set(ranks)) == max(ranks) + 1
    ]


class Path:
    """One way through a handler: it follows `choices`, and then says yes at each fork."""

    def __init__(self, names: tuple[str, ...], choices: list[bool]) -> None:
        self.names = names
        self.choices = choices
        self.forks = 0
        self.may_hash = False  # it may where the audit has ruled out that a set's order shows
        self.comparisons: dict[tuple[str, str], Signs] = {}
        self._orders = orders(names)

    def compare(self, left: str, right: str, signs: Signs) -> bool:
        if self.names.index(left) > self.names.index(right):
            left, right, signs = right, left, frozenset(-each for each in signs)
        yes = [order for order in self._orders if sign(order[left], order[right]) in signs]
        if len(yes) in (0, len(self._orders)):
            return bool(yes)
        if self.forks == len(self.choices):
            self.choices.append(True)
        answer = self.choices[self.forks]
        self.forks += 1
        left_open = self.comparisons.get((left, right), ANY_SIGN)
        left_open = self.comparisons[left, right] = (
            left_open & signs if answer else left_open - signs
        )
        self._orders = [o for o in self._orders if sign(o[left], o[right]) in left_open]
        return answer


def every_path(names: tuple[str, ...], run: Callable[[Path], T]) -> Iterator[T]:
    """Runs `run` once for each way in which its comparisons of the named ids can go."""
    choices: list[bool] = []
    while True:
        yield run(Path(names, choices))
        while choices and not choices[-1]:
            choices.pop()
        if not choices:
            return
        choices[-1] = False


def _comparison(*signs: int) -> Callable[["Id", object], Any]:
    def compare(self: "Id", other: object) -> Any:
        if isinstance(other, Id) and type(other) is type(self):
            left, right = (self, other) if type(self) is Id else (other, self)
            return self._path.compare(left._name, right._name, frozenset(signs))
        if isinstance(other, Id):
            raise Unsupported("it calculates with an id, and compares that with a plain one")
        if isinstance(other, Number):
            raise Unsupported(f"it compares an id with the number {other}")
        return NotImplemented

    return compare


def _refusal(what: str) -> Callable[..., NoReturn]:
    def refuse(*_: object) -> NoReturn:
        raise Unsupported(f"it {what}, and ids can only be compared with each other and copied")

    return refuse


class Id:
    """Stands for any id. It either behaves as every int would, or raises `Unsupported`."""

    __slots__ = ("_name", "_path")

    def __init__(self, name: str, path: Path) -> None:
        self._name = name
        self._path = path

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # so `isinstance(x, int)` and `case int()` answer as for an int
        return int

    __lt__, __le__, __eq__ = _comparison(-1), _comparison(-1, 0), _comparison(0)
    __gt__, __ge__, __ne__ = _comparison(1), _comparison(0, 1), _comparison(-1, 1)
    __bool__ = _refusal("takes an id as true or false (0 is an id too: write `is None`)")
    __str__ = __repr__ = __format__ = _refusal("turns an id into text")
    __getattr__ = _refusal("reads an attribute of an id")

    def __hash__(self) -> int:
        return (
            0
            if self._path.may_hash
            else _refusal("hashes an id, as a set, a dict or a cache does")()
        )

    def __neg__(self) -> "Id":
        return (NegatedId if type(self) is Id else Id)(self._name, self._path)


class NegatedId(Id):
    """Ranks the other way round, as the merit of a ring in which the smallest wins."""

    __slots__ = ()


_BINARY = "add sub mul truediv floordiv mod divmod pow lshift rshift and or xor"
_UNARY = "pos abs invert int index float complex round trunc floor ceil"
for _operation in (*_UNARY.split(), *(side + op for op in _BINARY.split() for side in ("", "r"))):
    setattr(Id, f"__{_operation}__", _refusal("calculates with an id"))


def name_of(value: object) -> str | None:
    """The name of a symbolic id, and None for anything else."""
    return value._name if type(value) is Id else None
