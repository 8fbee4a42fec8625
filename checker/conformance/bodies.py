"""The messages between nodes, and which of the protocol's own each one is."""

import dataclasses
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from checker.conformance.families import Family
from checker.conformance.naming import Naming
from model.values import fields_of, show, to_json, type_name
from spec.protocol import Elected, Election, Message

_SHOWN = 100


@dataclass(frozen=True, slots=True)
class Body:
    """A message between two nodes."""

    text: str
    label: str
    sender: int | None  # None where nodes have no names for each other
    is_heartbeat: bool = False

    def __str__(self) -> str:
        return self.label

    def to_json(self) -> Any:
        return json.loads(self.text)


def compact(value: object, sort_keys: bool = False) -> str:
    return json.dumps(value, separators=(",", ":"), sort_keys=sort_keys)


class Bodies:
    def __init__(self, family: Family, naming: Naming) -> None:
        self._family, self._naming = family, naming
        self._types = {type_name(kind.__name__): kind for kind in family.messages}
        self._spellings: dict[str, str] = {}
        self.stored_bytes = 0

    def sent_by(self, me: int, body: dict[str, Any], is_heartbeat: bool = False) -> Body:
        # The order of keys means nothing, and in some languages it differs from run to run.
        key = compact(body, sort_keys=True)
        if key not in self._spellings:
            self._spellings[key] = compact(body)
            self.stored_bytes += 2 * len(key)
        text = self._spellings[key]
        standard = self._decode(body, int)
        label = show(standard) if standard else text[:_SHOWN] + "..." * (len(text) > _SHOWN)
        return Body(text, label, me if self._family.addressed else None, is_heartbeat)

    def standard_form(self, body: Body, wrap: Callable[[int], int] = int) -> Message:
        """The protocol's message, if this is a standard body, and otherwise None."""
        return self._decode(body.to_json(), wrap)

    def _decode(self, body: dict[str, Any], wrap: Callable[[int], int]) -> Message:
        kind = self._types.get(str(body.get("type")))
        if kind is None:
            return None
        given = {key: value for key, value in body.items() if key not in ("type", "msg_id")}
        if self._family.is_taught or kind in (Election, Elected):
            return self._of_ids(kind, given, wrap)
        # Which of its numbers are ids is not known, so they cannot be given another order.
        if not self._naming.is_plain:
            return None
        try:
            message: Message = msgspec.convert(given, kind)
        except Exception:  # the class may be a user's, and refuse in any way
            return None
        return message if {k: to_json(v) for k, v in fields_of(message).items()} == given else None

    def _of_ids(self, kind: type, given: dict[str, Any], wrap: Callable[[int], int]) -> Message:
        names = [f.name for f in dataclasses.fields(kind) if f.default is dataclasses.MISSING]
        # Any further key, such as `"elected": true`, could change what the message means.
        if given.keys() != set(names):
            return None
        fields: dict[str, Any] = {}
        for name in names:
            values = given[name] if name == "ids" else [given[name]]
            ids = list(map(self._naming.id_of, values)) if isinstance(values, list) else []
            wrapped = tuple(wrap(id) for id in ids if id is not None)
            if not ids or len(wrapped) < len(ids):
                return None
            fields[name] = wrapped if name == "ids" else wrapped[0]
        message: Message = kind(**fields)
        return message
