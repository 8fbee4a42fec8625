"""Properties of one's own, as decorated functions over real states and links.

The function's name is the property's, and its docstring the statement. It counts if it stands in a
protocol's file, in its class (where it takes `self` first), or in a file given as `--properties`.
"""

import inspect
import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias, overload

from spec.errors import ProtocolError
from spec.properties import PROPERTIES, Property, Terms, claimed
from spec.protocol import Message, Protocol

OwnKind: TypeAlias = Literal[
    "always", "at_end", "sometimes", "each_step", "message_bound", "expected_bound"
]
ADDED = "_added_properties"  # the attribute of a protocol that holds those of `--properties`
DECLARED = "__ringcheck_declared__"  # the list, in a user's file, of all that it has declared
ADVICE_ON_MEMORY = (
    "A property may depend only on its arguments: keep the history in the protocol's state, or "
    "count messages with @message_bound"
)
_PARAMETERS = {
    "each_step": ("before", "step", "after"),
    "message_bound": ("n",),
    "expected_bound": ("n",),
}
_UNDOCUMENTED = {
    "always": "{}, in every state",
    "at_end": "{}, at every end",
    "sometimes": "{}, in some state",
    "each_step": "{}, in every step",
    "message_bound": "no run sends more messages than {}(n)",
    "expected_bound": "under no schedule are more messages expected than {}(n)",
}


class InFlight(NamedTuple):
    sender: int
    receiver: int
    message: Message


class RingState:
    """What a property is shown of one state."""

    ids: tuple[int, ...]  # clockwise
    states: Mapping[int, Any]  # by id, without those that are down or outside the ring
    in_flight: tuple[InFlight, ...]  # link by link, and on a FIFO link the oldest first

    def _contents(self) -> tuple[Hashable, ...]:
        return self.ids, tuple(self.states.items()), self.in_flight

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RingState) and self._contents() == other._contents()

    def __hash__(self) -> int:
        return hash(self._contents())

    def __repr__(self) -> str:
        return f"RingState(ids={self.ids}, states={dict(self.states)}, in_flight={self.in_flight})"


class StepTaken(NamedTuple):
    """What a property is shown of one step."""

    kind: str  # "start", "deliver", "timeout", a fault, ...
    process: int | None
    input: Message  # the message that the step is about, if any
    rule: str | None  # None if no handler ran
    sends: tuple[Message, ...]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OwnProperty(Property):
    kind: OwnKind
    function: Callable[..., Any] = field(repr=False)
    # Turns each argument into what the function is shown, where the states are a program's.
    lens: Callable[[Any], Any] | None = field(default=None, repr=False)

    def __call__(self, *arguments: Any) -> Any:
        """So that one property can use another."""
        return self.function(*arguments)

    @property
    def takes_self(self) -> bool:
        return isinstance(self.function, partial)

    @property
    def definition(self) -> Any:
        """The function as it was written."""
        return self.function.func if isinstance(self.function, partial) else self.function

    @property
    def is_built_in(self) -> bool:
        return str(self.definition.__module__).startswith("spec.")

    def worded(self, terms: Terms) -> str:
        return self.sentence

    @property
    def safety_half(self) -> "OwnProperty | None":
        return None if self.kind in ("at_end", "expected_bound") else self

    @property
    def reads_states(self) -> bool:
        return self.kind not in ("message_bound", "expected_bound")


def _refuse_attribute(each: OwnProperty, name: str, value: object) -> None:
    raise ProtocolError(f"{each.name}.{name} cannot be set. {ADVICE_ON_MEMORY}")


# A frozen dataclass may not define this in its body, and its own error gives no advice.
OwnProperty.__setattr__ = _refuse_attribute  # type: ignore[method-assign, assignment]


def _own(kind: OwnKind, function: Callable[..., Any]) -> OwnProperty:
    if not inspect.isfunction(function) or function.__name__ == "<lambda>":
        raise ProtocolError(f"write @{kind}, without brackets, above one `def` of its own.")
    name = function.__name__
    words = name if kind.endswith("bound") else name.replace("_", " ")
    written = " ".join((inspect.getdoc(function) or "").split("\n\n")[0].split()).rstrip(".")
    sentence = written or _UNDOCUMENTED[kind].format(words)
    made = OwnProperty(name, sentence, kind=kind, function=function)
    _note_in_the_loading_file(made)
    return made


def _note_in_the_loading_file(made: OwnProperty) -> None:
    """So that the loader can tell if it gets lost."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    if frame:
        frame.f_globals.get(DECLARED, []).append(made)


def always(function: Callable[..., object]) -> OwnProperty:
    """`function(ring)` is true in every state."""
    return _own("always", function)


def at_end(function: Callable[..., object]) -> OwnProperty:
    """`function(ring)` is true at every end, and eventually for good on a fair infinite run."""
    return _own("at_end", function)


def sometimes(function: Callable[..., object]) -> OwnProperty:
    """`function(ring)` is true in some state of some ring."""
    return _own("sometimes", function)


def each_step(function: Callable[..., object]) -> OwnProperty:
    """`function(before, step, after)` is true of every step."""
    return _own("each_step", function)


@overload
def message_bound(function: Callable[..., float]) -> OwnProperty: ...
@overload
def message_bound(*, expected: bool) -> Callable[[Callable[..., float]], OwnProperty]: ...
def message_bound(function: Callable[..., float] | None = None, *, expected: bool = False) -> Any:
    """No run on a ring of n sends more than `function(n)` messages an election.

    With `@message_bound(expected=True)`, it bounds what is expected under the worst schedule.
    """
    decorate = partial(_own, "expected_bound" if expected else "message_bound")
    return decorate if function is None else decorate(function)


def own_properties_in(values: Iterable[object]) -> list[OwnProperty]:
    return [each for each in values if isinstance(each, OwnProperty)]


def declared_in(owner: object) -> list[OwnProperty]:
    """Those of a module or class. One that another decorator hides is refused."""
    values = list(vars(owner).values())
    found = own_properties_in(values)
    for each in own_properties_in(map(_unwrapped, values)):
        if not any(each is other for other in found):
            raise ProtocolError(
                f"the property {each.name} would not be checked, since another decorator stands "
                "above its own. Remove that one. In a class, a property takes `self` first."
            )
    return found


def _unwrapped(value: object) -> object:
    if isinstance(value, staticmethod | classmethod):
        return _unwrapped(value.__func__) or value.__func__
    if isinstance(value, property):
        return value.fget
    is_wrapper = inspect.isfunction(value) or hasattr(type(value), "cache_clear")
    return getattr(value, "__wrapped__", None) if is_wrapper else None


def _require_distinct(properties: Iterable[OwnProperty]) -> None:
    first: dict[str, OwnProperty] = {}
    for each in properties:
        if first.setdefault(each.name, each) is not each:
            raise ProtocolError(f"two properties are called {each.name}. Rename one.")


def own_properties(protocol: Protocol[Any]) -> list[OwnProperty]:
    """Those of its file and class, of its bases', and of `--properties`. The later replace."""
    found: dict[str, OwnProperty] = {}
    met: set[int] = set()  # a file's own count once, however many classes or files name them
    for kind in (x for x in reversed(type(protocol).__mro__) if x not in Protocol.__mro__):
        file = sys.modules.get(kind.__module__) if Protocol in kind.__mro__[1:] else None
        beside = [x for x in declared_in(file) if id(x) not in met] if file else []
        met.update(map(id, beside))
        inside = declared_in(kind)
        _require_distinct([*beside, *inside])
        found |= {each.name: each for each in beside}
        found |= {x.name: replace(x, function=partial(x.function, protocol)) for x in inside}
    added = vars(protocol).get(ADDED)
    for each in added.properties if added else ():
        _require_distinct([found.setdefault(each.name, each), each])
    for each in found.values():
        _require_well_formed(each)
    return list(found.values())


def all_claimed(protocol: Protocol[Any]) -> list[Property]:
    return [*claimed(protocol), *own_properties(protocol)]


def _require_well_formed(each: OwnProperty) -> None:
    if each.name.replace("_", "-") in PROPERTIES:
        raise ProtocolError(f"{each.name} is the name of a built-in property. Rename yours.")
    wanted = _PARAMETERS.get(each.kind, ("ring",))
    try:
        inspect.signature(each.function).bind(*wanted)
    except TypeError:
        raise ProtocolError(
            f"the property {each.name} has the wrong parameters. It must take "
            f"({', '.join(wanted)}), after `self` if it is in a class."
        ) from None
