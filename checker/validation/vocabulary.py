"""The words that logs use for fields, events, messages and ids."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, cast, get_type_hints

import msgspec

from checker.validation.ids import number_id, text_id
from checker.validation.logs import EXIT, LEADER, RECEIVE, SEND, START
from model.files.codec import classes_of
from spec.errors import InputError, unknown_name
from spec.protocol import Message, Protocol

IGNORE = "ignore"
BOOT = "boot"
STATE = "state"
STOP = "stop"  # stopped from outside, which says nothing about the run

# Of several names in one record, the earlier in its list wins.
FIELDS = {
    "node": "node nodeid process processid rank host self me myid pid",
    "event": "event action direction dir op",
    "message": "message msg body payload",
    "type": "type messagetype msgtype kind flag",
    "id": "id candidate candidateid value uid uuid",
    "leader": "leader leaderid winner coordinator",
    "to": "to dest dst destination receiver target successor next",
    "from": "from src source sender predecessor prev",
}
EVENTS = {
    START: "start starts started starting initiate initiates initiated initiating",
    SEND: "send sends sent sending snd tx out forward forwards forwarded forwarding",
    RECEIVE: "receive receives received receiving recv rcv rx in got deliver delivered",
    LEADER: "leader",
    EXIT: "exit exits exited exiting",
    BOOT: "boot",
    STATE: "state status",
    STOP: "stop",
}
TYPES = {
    "election": "election elect candidate",
    "elected": "elected coordinator leader announce announcement victory",
}

_MESSAGE = re.compile(
    r"\W*(?P<type>[a-z_]+(?:-[a-z]+)*|[0-9]+)(?P<rest>.*)", re.IGNORECASE | re.DOTALL
)
_TEXT_ID = re.compile(r"(?<![\w=])\w[\w.@-]*+(?!=)|(?<==)\w[\w.@-]*")
_NUMBER = re.compile(r"-?[0-9]+")
_UUID_START = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]")


@lru_cache(maxsize=1024)
def plain_word(word: str) -> str:
    """`Node ID`, `node_id` and `nodeId` are one word."""
    return re.sub(r"[\W_]+", "", word).lower()


@lru_cache(maxsize=1024)
def _parse_message(text: str, ids: re.Pattern[str]) -> tuple[str, list[re.Match[str]]]:
    """The type and the numbers in such as `election`, `ELECTION(8)` or `elected:8`."""
    if match := _MESSAGE.fullmatch(text):
        return match["type"], list(ids.finditer(text, match.start("rest")))
    raise InputError("the message has no type, such as election")


def _meanings(table: Mapping[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in table.items() for word in words.split()}


class Vocabulary:
    def __init__(self, protocol: Protocol[Any], renamed: Mapping[str, str]) -> None:
        classes = {plain_word(name): kind for name, kind in classes_of(protocol).items()}
        self._classes = {
            word: (kind, {field.name: hints[field.name] for field in dataclasses.fields(kind)})
            for word, kind in classes.items()
            if dataclasses.is_dataclass(kind) and (hints := get_type_hints(kind)) is not None
        }
        own = {name: plain_word(name) for _, hints in self._classes.values() for name in hints}
        self._fields = _meanings(own | FIELDS)
        self._events = _meanings(EVENTS)
        self._types = _meanings(TYPES) | {word: word for word in self._classes}
        self._rank = {word: rank for rank, word in enumerate(self._fields)}
        for theirs, ours in renamed.items():
            self._rename(plain_word(theirs), ours)
        self.renamed = {plain_word(x) for x, ours in renamed.items() if plain_word(ours) != IGNORE}
        self.text_ids = False

    def id(self, value: object) -> int:
        return text_id(value) if self.text_ids else number_id(value)

    def has_field(self, name: str) -> bool:
        """Whether it is read, or passed over at the user's wish."""
        return plain_word(name) in self._fields

    def _rename(self, theirs: str, ours: str) -> None:
        tables, word = (self._fields, self._events, self._types), plain_word(ours)
        if word != IGNORE and not any(word in table for table in tables):
            raise unknown_name("word for --rename", ours, {*FIELDS, *EVENTS, *TYPES, IGNORE})
        self._rank[theirs] = -1
        for table in tables:
            if word == IGNORE or word in table:
                table[theirs] = table.get(word, IGNORE)

    def columns(self, names: Iterable[str]) -> dict[str, list[str]]:
        """For each field that we know, the names in a record that may hold it, the best first."""
        words = {name: plain_word(name) for name in names}
        known = [name for name, word in words.items() if self._fields.get(word, IGNORE) != IGNORE]
        found: dict[str, list[str]] = {}
        for name in sorted(known, key=lambda name: self._rank[words[name]]):
            found.setdefault(self._fields[words[name]], []).append(name)
        return found

    def is_header(self, names: list[str]) -> bool:
        columns = self.columns(names)
        return len(columns) > 1 and not columns.keys().isdisjoint(("event", "type", "message"))

    def event(self, word: object) -> str | None:
        return self._events.get(plain_word(str(word)))

    def message_word(self, word: object) -> str | None:
        """Ours for a type of message, such as `election`, or `ignore`."""
        return self._types.get(plain_word(str(word)))

    def message(self, fields: Mapping[str, Any]) -> Message:
        """From a type and its fields, or from text such as `ELECTION(8)`. None if to be ignored."""
        text = str(fields.get("type", fields.get("message", "")))
        # A UUID is full of numbers, and so tells by itself that the ids are text.
        is_text = self.text_ids or _UUID_START.search(text)
        theirs, inline = _parse_message(text, _TEXT_ID if is_text else _NUMBER)
        word = self._types.get(plain_word(theirs))
        if word == IGNORE:
            return None
        if word not in self._classes:
            raise InputError(
                f"{theirs[:40]!r} is no message of the protocol. Say what it is with "
                f"--rename {theirs[:40]}=election, =elected or =ignore"
            )
        kind, hints = self._classes[word]
        given = dict(fields)
        if hints and len(inline) >= len(hints):
            last = inline[len(hints) - 1]
            if _WORD.search(last.string, last.end()):
                raise InputError(
                    f"the message {last.string[:60]!r} has text left over after its id. Are two "
                    "events joined on one line? If not, capture only the type and the id"
                )
            given |= zip(hints, (number[0] for number in inline), strict=False)
        elif "leader" in given and word == "elected":
            given.setdefault("id", given["leader"])
        if "type" in given and "message" in given:
            given.setdefault("id", given["message"])
        values = {}
        for name, hint in hints.items():
            if name not in given:
                raise InputError(
                    f"the {word} message has no {name}. If it goes by another name, "
                    f"say so with --rename NAME={name}"
                )
            values[name] = self.id(given[name]) if hint is int else _convert(given[name], hint)
        return cast(Message, kind(**values))


def _convert(value: object, hint: Any) -> Any:
    try:
        return msgspec.convert(value, hint, strict=False)
    except (msgspec.ValidationError, TypeError) as error:
        raise InputError(f"cannot read {str(value)[:40]!r}: {error}") from error
