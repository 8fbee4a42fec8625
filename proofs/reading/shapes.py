"""States and messages with their ids left open, and how a state becomes flags and ids."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from types import NoneType
from typing import Any, NamedTuple, TypeAlias

from proofs.reading.rules import StateField, identifier, text_of
from proofs.reading.sets import IdSet, set_with, summary
from proofs.reading.symbols import Id, Unsupported
from spec.protocol import Status

ID = "id"
View: TypeAlias = dict[str, Any]  # a process's status, and each field of its state


def _fields(value: Any) -> dict[str, Any]:
    kind: type = type(value)
    if dataclasses.is_dataclass(kind):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(kind)}
    if kind is tuple:
        return {str(index): item for index, item in enumerate(value)}
    return {"value": value}


def sets_in(state: object) -> tuple[str, ...]:
    return tuple(name for name, x in _fields(state).items() if type(x) in (frozenset, IdSet))


def _parts_of(name: str) -> tuple[str, str]:
    return f"{name}_has_me", f"{name}_largest_other"


def _summarised(state: object, me: object) -> dict[str, Any]:
    """The fields, with two in place of each set."""
    fields = _fields(state)
    for name in sets_in(state):
        if not fields.keys().isdisjoint(_parts_of(name)):
            raise Unsupported(f"a field's name is needed for the set `{name}`: rename it")
        fields |= zip(_parts_of(name), summary(fields.pop(name), me), strict=True)
    return fields


def _variable(field: str) -> str:
    return f"state_{identifier(field)}"


def _field_name(variable: str) -> str:
    """As a clause writes it. The parts of a tuple are `_0`, `_1` and so on."""
    name = text_of(variable.removeprefix("state_"))
    return f"_{name}" if name.isdigit() else name


def _label(value: object) -> str:
    """Tells values apart, but not ids."""
    if type(value) is Id:
        return ID
    if isinstance(value, Enum):
        return f"{type(value).__name__}.{value.name}"
    if type(value) not in (NoneType, bool, int, str):
        raise Unsupported(
            f"it makes a state or message that holds a {type(value).__name__}, and a field can "
            "hold only an id, None, a bool, an enum or a constant"
        )
    return repr(value)


class Shape(NamedTuple):
    kind: type
    fields: tuple[tuple[str, str, Any], ...]  # name, label, and the value unless it is an id
    sets: tuple[str, ...]

    @classmethod
    def of(cls, value: object, me: Id | None = None) -> "Shape":
        """With `me`, of a state that may hold sets."""
        fields = (_fields(value) if me is None else _summarised(value, me)).items()
        labelled = tuple((k, _label(v), None if type(v) is Id else v) for k, v in fields)
        return cls(type(value), labelled, sets_in(value))

    def is_possible(self, ids: Mapping[str, int]) -> bool:
        return all(ids.get(_variable(_parts_of(name)[1])) != ids["me"] for name in self.sets)

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(_variable(name) for name, label, _ in self.fields if label == ID)

    def filled(self, id_for: Callable[[str], object]) -> Any:
        values = {k: id_for(_variable(k)) if label == ID else v for k, label, v in self.fields}
        for name in self.sets:
            has_me, largest_other = map(values.pop, _parts_of(name))
            values[name] = set_with(bool(has_me), largest_other, id_for("me"))
        if not dataclasses.is_dataclass(self.kind):
            return tuple(values.values()) if self.kind is tuple else values["value"]
        made: object = object.__new__(self.kind)  # a constructor might change what it is given
        for name, value in values.items():
            object.__setattr__(made, name, value)
        return made


def view(status: Status, state: object, me: object) -> View:
    own = {_variable(name): value for name, value in _summarised(state, me).items()}
    return {"participant": bool(status.participant), "leader": status.leader} | own


class Layout:
    """The variables of a process. A field that only repeats the status gets none of its own."""

    def __init__(self, views: Iterable[View]) -> None:
        views = list(views)
        self.aliases = {
            field: shown
            for shown in ("participant", "leader")
            for field in list(views[0])[2:]
            if all(each[field] is each[shown] for each in views)
        }
        labels = {
            name: dict.fromkeys(_label(each[name]) for each in views)
            for name in views[0]
            if name not in self.aliases
        }
        labels["leader"] = dict.fromkeys(["None", ID])
        self._tests: dict[str, tuple[str, str]] = {}  # flag -> field, and the label that sets it
        self.ids = {name: f"has_{name}" for name in labels if ID in labels[name]}
        for name, seen in labels.items():
            if seen.keys() <= {"True", "False"}:
                self._tests[name] = name, "True"
                continue
            if ID in seen and any(label.lstrip("-").isdigit() for label in seen):
                raise Unsupported(f"`{name.removeprefix('state_')}` holds both ids and numbers")
            for label in (label for label in seen if label != "None"):
                flag = (
                    self.ids[name]
                    if label == ID
                    else f"{name}/{identifier(label).replace('$2e$', '-')}"
                )
                self._tests[flag] = name, label
        self.flags = tuple(self._tests)
        self.fields = {
            _field_name(name): self._field(self.aliases.get(name, name))
            for name in list(views[0])[2:]
        }

    def _field(self, name: str) -> StateField:
        flags = {x: flag for flag, (field, x) in self._tests.items() if field == name and x != ID}
        return StateField(flags, name if name in self.ids else None)

    def split(self, seen: Mapping[str, Any]) -> tuple[dict[str, bool], dict[str, Any]]:
        """The flags and the ids of a view, whether its ids are symbolic or not."""
        ids = {name: seen[name] for name in self.ids if type(seen[name]) in (int, Id)}
        flags = {
            flag: (ID if name in ids else _label(seen[name])) == label
            for flag, (name, label) in self._tests.items()
        }
        return flags, ids
