"""The words that logs use for fields, events, messages and ids."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, cast, get_type_hints

import msgspec

from checker.validation.logs import EXIT, LEADER, RECEIVE, SEND, START
from model.files.codec import classes_of
from model.rings import MAX_ID_DIGITS
from spec.errors import InputError, unknown_name
from spec.protocol import Message, Protocol

IGNORE = "ignore"
BOOT = "boot"
STOP = "stop"  # stopped from outside, which says nothing about the run

# Of several names in one record, the earlier in its list wins.
FIELDS = {
    "node": "node nodeid process processid rank host self me myid pid",
    "event": "event action direction dir op",
    "message": "message msg body payload",
    "type": "type messagetype msgtype kind",
    "id": "id candidate candidateid value uid",
    "leader": "leader leaderid",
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
    STOP: "stop",
}
TYPES = {
    "election": "election elect candidate",
    "elected": "elected coordinator leader announce announcement victory",
}

_ID = re.compile(
    rf"(?:[a-z]+[-_ #]?)?(?P<n>[0-9]{{1,{MAX_ID_DIGITS}}})"
    rf"|(?P<signed>[+-]?[0-9]{{1,{MAX_ID_DIGITS}}})(?:[.,]0{{1,2}})?",
    re.IGNORECASE,
)
_MESSAGE = re.compile(r"\W*(?P<type>[a-z_]+(?:-[a-z]+)*)(?P<rest>.*)", re.IGNORECASE | re.DOTALL)
_NUMBER = re.compile(r"-?[0-9]+")
_WORD = re.compile(r"[^\W_]")
_LEADING = "leader|coordinator|elected|winner"
_ABOUT_LEADING = re.compile(rf"{_LEADING}|^(?:won|wins?)$")


@lru_cache(maxsize=1024)
def plain_word(word: str) -> str:
    """`Node ID`, `node_id` and `nodeId` are one word."""
    return re.sub(r"[\W_]+", "", word).lower()


@lru_cache(maxsize=1024)
def _parse_message(text: str) -> tuple[str, list[re.Match[str]]]:
    """The type and the numbers in such as `election`, `ELECTION(8)` or `elected:8`."""
    if match := _MESSAGE.fullmatch(text):
        return match["type"], list(_NUMBER.finditer(text, match.start("rest")))
    raise InputError("the message has no type, such as election")


def as_id(value: object) -> int:
    """8, "8", "8.0", "n8" and "node-8" are all 8."""
    if type(value) is int:
        return value
    text = str(value).strip()
    if text.isdecimal() and len(text) <= MAX_ID_DIGITS:
        return int(text)
    if match := _ID.fullmatch(text.replace("\N{MINUS SIGN}", "-")):
        return int(match["n"] or match["signed"])
    raise InputError(f"{text[:40]!r} is not an id. Ids are integers, as in 8 or n8")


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
        self.message_words = {word for word, ours in self._types.items() if ours in TYPES}
        types = "|".join(sorted(self.message_words))
        # A message or a leader with its id, a message in JSON, or a claim to lead.
        self.telltale = re.compile(
            rf"""\b(?:{types}|winner)(?:[^\w,]{{0,4}}|[\W_]{{1,6}}(?:is|u?id|value)\W{{1,4}})"""
            rf"""(?:(?:node|process|[np])[-_ #]?)?[0-9]++(?![:.-][0-9])"""
            rf"""|:\s?["'](?:{types})["']"""
            rf"|\b(?:is|am|as|bec[ao]mes?)(?: the| new| now){{0,3}} (?:{_LEADING})\b",
            re.IGNORECASE,
        )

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

    def cargo(self, fields: Mapping[str, Any]) -> str | None:
        """What a record with no known event has in it that may not be passed over."""
        event = plain_word(str(fields.get("event", "")))
        if "leader" in fields or _ABOUT_LEADING.search(event):
            return LEADER
        text = " ".join(
            str(fields[name]) for name in ("event", "type", "message") if name in fields
        )
        named = [plain_word(str(fields.get(name, ""))) for name in ("type", "message")]
        named += [event] * ("id" in fields)
        known = not self.message_words.isdisjoint(named)
        return SEND if known or self.telltale.search(text) else None

    def message(self, fields: Mapping[str, Any]) -> Message:
        """From a type and its fields, or from text such as `ELECTION(8)`. None if to be ignored."""
        theirs, inline = _parse_message(str(fields.get("type", fields.get("message", ""))))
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
            values[name] = as_id(given[name]) if hint is int else _convert(given[name], hint)
        return cast(Message, kind(**values))


def _convert(value: object, hint: Any) -> Any:
    try:
        return msgspec.convert(value, hint, strict=False)
    except (msgspec.ValidationError, TypeError) as error:
        raise InputError(f"cannot read {str(value)[:40]!r}: {error}") from error
