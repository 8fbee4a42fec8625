"""States and messages as data: which values are allowed, and how they read as JSON and as text."""

import dataclasses
import re
from collections.abc import Hashable
from enum import Enum
from functools import cache
from typing import Any

from spec.protocol import Send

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
    if kind in _SCALARS or isinstance(value, Enum):
        return None
    if kind in (tuple, frozenset):
        items: Any = value
    elif problem := _flaw_of_class(kind):
        return problem
    else:
        items = [getattr(value, name) for name in _fields(kind)]
    for item in items:
        if type(item) not in _SCALARS and (problem := flaw(item)):
            return problem
    return None


def fields_of(value: object) -> dict[str, Any]:
    """The fields of a dataclass. Any other value is its own single field."""
    kind: type = type(value)
    if hasattr(kind, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in _fields(kind)}
    return {"value": value}


@cache
def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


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
    if own := getattr(value, "to_json", None):
        return own()
    fields = {name: to_json(item) for name, item in fields_of(value).items()}
    return {"type": _snake_case(type(value).__name__), **fields}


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
        return f"{show(value.message)} to {value.to}"
    if dataclasses.is_dataclass(value) and type(value).__str__ is object.__str__:
        inside = ", ".join(map(show, fields_of(value).values()))
        return _snake_case(type(value).__name__).upper() + (f"({inside})" if inside else "")
    return str(value)


def order_key(message: Hashable) -> tuple[str, str]:
    """Puts the messages of a multiset in an order that is the same on every run."""
    return show(message), repr(message)
