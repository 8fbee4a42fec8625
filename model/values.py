"""States and messages as data: which values are allowed, and how they read as JSON and as text."""

import dataclasses
import json
import random
import re
from collections.abc import Callable, Collection, Hashable, Iterable
from enum import Enum
from functools import cache, cached_property
from typing import Any

from spec.errors import ProtocolError
from spec.protocol import Draw, Either, Reaction, Response, Send, Side

_SCALARS = frozenset({int, bool, str, float, bytes, type(None)})


@cache
def _fields(kind: type) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(kind))


@cache
def _flaw_of_class(kind: type) -> str | None:
    name = kind.__name__
    if issubclass(kind, tuple):
        return f"{name} is a named tuple, which equals any other with the same fields"
    if not dataclasses.is_dataclass(kind):
        return f"a {name} is not a frozen value"
    parameters = vars(kind).get("__dataclass_params__")
    if parameters is None or not (parameters.frozen and parameters.eq):
        return f"{name} is not declared with @dataclass(frozen=True)"
    generated = getattr(kind.__eq__, "__code__", None)
    if generated is None or generated.co_filename != "<string>":
        return f"{name} has its own __eq__, which could hide a difference"
    if hidden := [field.name for field in dataclasses.fields(kind) if not field.compare]:
        return f"{name}.{hidden[0]} is left out of comparisons"
    return None


def flaw(value: object) -> str | None:
    """Why `value` is unfit as a state or message: it could change, or equal a different one."""
    kind: type = type(value)
    if kind in _SCALARS:
        return None if value == value else "NaN equals nothing, not even itself"
    if isinstance(value, Enum):
        return None
    if kind in (tuple, frozenset):
        items: Any = value
    elif problem := _flaw_of_class(kind):
        return problem
    elif unset := [name for name in _fields(kind) if not hasattr(value, name)]:
        return f"{kind.__name__}.{unset[0]} has no value"
    else:
        items = contents(value).values()
    return next(filter(None, map(flaw, items)), None)


def contents(value: object) -> dict[str, Any]:
    """All that a dataclass holds: its fields, and what `__post_init__` has put beside them."""
    fields, kind = fields_of(value), type(value)
    for name, item in getattr(value, "__dict__", fields).items():
        if name not in fields and not isinstance(getattr(kind, name, None), cached_property):
            fields[name] = item
    return fields


def difference(one: Any, other: Any) -> tuple[object, object] | None:
    """The first parts that a handler could tell apart. Unlike `==`, this tells True from 1."""
    if one is other:
        return None
    kind = type(one)
    if kind is not type(other):
        return one, other
    if kind is float:
        return None if repr(one) == repr(other) else (one, other)
    ours: Collection[object]
    theirs: Collection[object]
    if kind is Reaction:
        ours, theirs = ((each.rule, each.state, each.sends) for each in (one, other))
    elif isinstance(one, Either):
        ours, theirs = ((each.reactions, each.weights) for each in (one, other))
    elif isinstance(one, tuple):
        ours, theirs = one, other
    elif kind is frozenset and one == other:
        equals = {item: item for item in other}
        ours, theirs = one, [equals[item] for item in one]
    elif hasattr(kind, "__dataclass_fields__"):
        ours, theirs = contents(one).values(), contents(other).values()
    else:
        return None if one == other and not isinstance(one, Enum) else (one, other)
    if len(ours) != len(theirs):
        return one, other
    return next(filter(None, map(difference, ours, theirs)), None)


def require_printable(value: object) -> None:
    """Tries the methods that classes bring for reports, so that none fails in the midst of one."""
    if isinstance(value, tuple | frozenset):
        items: Any = value
    elif isinstance(value, Enum) or type(value) in _SCALARS:
        items = ()
    else:
        items = fields_of(value).values()
    for item in items:
        if type(item) not in _SCALARS:
            require_printable(item)
    kind: type = type(value)
    for method in _own_methods(kind):
        _run_own(method, value)


_OWN_METHODS: dict[str, Callable[[Any], Any]] = {
    "__hash__": hash,
    "__repr__": repr,
    "__str__": str,
    "to_json": lambda value: json.loads(json.dumps(value.to_json())),  # as a saved trace has it
}


@cache
def _own_methods(kind: type) -> list[str]:
    inherited = kind.__mro__[:-1] if kind.__module__ != "builtins" else ()
    return [name for name in _OWN_METHODS if any(name in vars(base) for base in inherited)]


def _run_own(method: str, value: object) -> Any:
    try:
        return _OWN_METHODS[method](value)
    except (Exception, SystemExit) as error:
        raise ProtocolError(
            f"{type(value).__name__}.{method} fails: {type(error).__name__}: {error}"
        ) from error


def quote(value: object) -> str:
    """For the text of an error, which a faulty `__repr__` must not spoil."""
    try:
        return repr(value)[:400]
    except Exception:
        return f"a {type(value).__name__}"


def fields_of(value: object) -> dict[str, Any]:
    """The fields of a dataclass. Any other value is its own single field."""
    kind: type = type(value)
    if hasattr(kind, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in _fields(kind)}
    return {"value": value}


@cache
def type_name(class_name: str) -> str:
    """As it is in JSON: `vote_request` for `VoteRequest`."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", class_name).lower()


def to_json(value: object) -> Any:
    """`Election(3)` is `{"type": "election", "id": 3}`. A class may bring its own `to_json`."""
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, bytes):
        return value.hex()
    if type(value) in _SCALARS:
        return value
    if isinstance(value, frozenset):
        return [to_json(item) for item in sorted(value, key=show)]
    if isinstance(value, tuple):
        return [to_json(item) for item in value]
    if hasattr(value, "to_json"):
        is_ours = type(value).__module__.startswith("spec.")
        return value.to_json() if is_ours else _run_own("to_json", value)
    fields = {name: to_json(item) for name, item in fields_of(value).items()}
    return {"type": type_name(type(value).__name__), **fields}


def show(value: object) -> str:
    """`Election(3)` is `ELECTION(3)`. A class may bring its own `__str__`."""
    if isinstance(value, Enum):
        return value.name
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, frozenset):
        return "{" + ",".join(sorted(map(show, value))) + "}"
    if isinstance(value, tuple):
        return "[" + ",".join(map(show, value)) + "]"
    if isinstance(value, type):
        return value.__name__
    if isinstance(value, Send):
        to = f"the {value.to.value}" if isinstance(value.to, Side) else value.to
        return f"{show(value.message)} to {to}"
    if dataclasses.is_dataclass(value) and type(value).__str__ is object.__str__:
        inside = ", ".join(map(show, fields_of(value).values()))
        return type_name(type(value).__name__).upper() + (f"({inside})" if inside else "")
    return str(_run_own("__str__", value))


def order_key(message: Hashable) -> tuple[str, str]:
    """Puts the messages of a multiset in an order that is the same on every run."""
    return show(message), repr(message)


def with_reactions(choice: Either[Any], reactions: Iterable[Reaction[Any]]) -> Either[Any]:
    """The same choice, among other reactions."""
    return Draw(*reactions, weights=choice.weights) if choice.weights else Either(*reactions)


def draw(response: Response[Any], chance: random.Random) -> Reaction[Any]:
    """One of the reactions: by their weights, or without any, evenly."""
    if isinstance(response, Reaction):
        return response
    return chance.choices(
        response.reactions, response.weights and list(map(float, response.weights))
    )[0]
