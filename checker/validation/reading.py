"""From records to each node's events.

A long log repeats a few shapes and values, so each is worked out once and then looked up.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from operator import itemgetter
from os import PathLike, fspath
from pathlib import Path
from typing import Any, NamedTuple

from checker.network import events as own_format
from checker.validation import formats
from checker.validation.logs import EXIT, LEADER, RECEIVE, SEND, START, Event, Logs, NodeLog
from checker.validation.patterns import compile_pattern
from checker.validation.vocabulary import BOOT, IGNORE, STOP, Vocabulary, as_id, plain_word
from model.setting import require_plain_ring
from spec import registry
from spec.errors import InputError

MAX_EVENTS = 20_000_000
_MILESTONES = frozenset({BOOT, EXIT, STOP})
_MAX_REMEMBERED = 50_000
_SUFFIXES = (".jsonl", ".ndjson", ".csv", ".tsv", ".log", ".txt")
_BLANKS = frozenset({"", "-", "null", "NULL", "None", "none", "nil"})
_HEAD = ("node", "event", "to", "from")


class _Head(NamedTuple):
    """Who did what. Without a node it is no event, and `kind` is what the line is counted as."""

    node: NodeLog | None
    kind: str


class _Shape:
    """Where the fields are in records with one list of names."""

    def __init__(self, columns: dict[str, list[str]]) -> None:
        self.columns = columns
        self.nested = columns.get("message", [None])[0]
        # Without an event, the type may say what happened, as in {"type": "send"}.
        head = _HEAD if "event" in columns else (*_HEAD, "type")
        self.head = self._getter(head)
        self.body = self._getter(columns.keys() - {*_HEAD})
        self._worst_first = [(n, field) for field, names in columns.items() for n in names[::-1]]
        self.events: dict[Any, Event | None] = {}

    def _getter(self, fields: Iterable[str]) -> Callable[[dict[str, Any]], Any]:
        names = [name for field in fields for name in self.columns.get(field, ())]
        return itemgetter(*names) if names else lambda record: ()

    def fields(self, record: dict[str, Any]) -> dict[str, Any]:
        found = {}
        for name, field in self._worst_first:
            value = record[name]
            if value is not None and (type(value) is not str or value.strip() not in _BLANKS):
                found[field] = value
        return found


def read_logs(
    paths: Iterable[str | PathLike[str]], vocabulary: Vocabulary, patterns: Sequence[str] = ()
) -> Logs:
    logs = Logs(log_files(paths))
    compiled = [compile_pattern(pattern, vocabulary) for pattern in patterns]
    room = MAX_EVENTS
    shapes: dict[tuple[str, ...], _Shape] = {}
    for number, path in enumerate(logs.files):
        reader = _LogReader(logs, number, vocabulary, shapes)
        room -= reader.read(formats.records(path, compiled, vocabulary, logs), room)
    return logs


def log_files(paths: Iterable[str | PathLike[str]]) -> list[str]:
    files: dict[Path, str] = {}
    for given in (fspath(path) for path in paths):
        found = [given]
        if Path(given).is_dir():
            inside = (each for each in Path(given).iterdir() if each.suffix.lower() in _SUFFIXES)
            found = sorted(str(each) for each in inside if not each.name.startswith("."))
            if not found:
                raise InputError(
                    f"the folder {given} has no file ending in {', '.join(_SUFFIXES)}."
                )
        for file in found:
            files.setdefault(Path(file).resolve(), file)
    return list(files.values())


class _LogReader:
    """Reads one file."""

    def __init__(
        self, logs: Logs, number: int, vocabulary: Vocabulary, shapes: dict[tuple[str, ...], _Shape]
    ) -> None:
        self.logs, self.vocabulary = logs, vocabulary
        self.path, self.origin = logs.files[number], logs.pack(number, 0)
        self.shapes = shapes
        self.heads: dict[tuple[_Shape, Any], _Head] = {}  # may depend on the file's name

    @cached_property
    def owner(self) -> int | None:
        """The one number in the file's name."""
        numbers = re.findall(r"[0-9]+", Path(self.path).stem)
        return int(numbers[0]) if len(numbers) == 1 else None

    def read(self, records: formats.Records, room: int) -> int:
        """Returns how many events it found."""
        shapes, heads, origin, count = self.shapes, self.heads, self.origin, 0
        for line, record in records:
            shape = shapes.get(tuple(record)) or self._shape(record)
            try:
                try:
                    node, kind = heads[shape, shape.head(record)]
                except (KeyError, TypeError):
                    node, kind = self._head(shape, record, origin + line)
                if node is None:
                    if kind != IGNORE:
                        self._require_no_cargo(shape.fields(record))
                    self._skip(kind)
                    continue
                if kind in _MILESTONES:
                    self._milestone(node, kind, shape, record, origin + line)
                    continue
                event = self._event(shape, record, kind)
            except InputError as error:
                raise InputError(f"{self.path}, line {line}: {str(error).rstrip('.')}.") from error
            if event is None:
                self._skip(IGNORE)
                continue
            node.events.append(event)
            node.places.append(origin + line)
            count += 1
            if count > room:
                raise InputError(f"the logs have more than {MAX_EVENTS:,} events, the limit.")
        if not count and len(self.logs.files) > 1 and self.owner is not None:
            self.logs.silent.add(self.owner)
        return count

    def _require_no_cargo(self, fields: dict[str, Any]) -> None:
        cargo = self.vocabulary.cargo(fields)
        if cargo is None:
            return
        what, ours = ("a leader", LEADER) if cargo == LEADER else ("a message", "send or =receive")
        if "event" not in fields:
            raise InputError(f"the line speaks of {what}, and has no field `event`")
        word = str(fields["event"])[:40]
        # To ignore such a word would also drop the messages of that type.
        needed = plain_word(word) in self.vocabulary.message_words
        raise InputError(
            f"the event {word!r} is unknown, and speaks of {what}. Say what it is with "
            f"--rename {word}={ours}" + ", or pass over it with =ignore" * (not needed)
        )

    def _skip(self, what: str) -> None:
        skipped = self.logs.skipped
        skipped[what if what in skipped or len(skipped) < 20 else "others"] += 1

    def _shape(self, record: dict[str, Any]) -> _Shape:
        shape = _Shape(self.vocabulary.columns(record))
        _remember(self.shapes, tuple(record), shape)
        return shape

    def _head(self, shape: _Shape, record: dict[str, Any], place: int) -> _Head:
        head = self._who_and_what(shape, shape.fields(record), place)
        _remember(self.heads, (shape, shape.head(record)), head)
        return head

    def _who_and_what(self, shape: _Shape, fields: dict[str, Any], place: int) -> _Head:
        word = fields.get("event", fields.get("type"))
        kind = self.vocabulary.event(word)
        if "event" not in shape.columns and (kind is None or self._is_send_of_leader(kind, fields)):
            kind = SEND if shape.columns.keys() & {"type", "message"} else None
        if kind is None or kind == IGNORE:
            return _Head(None, kind or (f"event {str(word)[:30]}" if word else "no event"))
        own_end = "to" if kind == RECEIVE else "from"
        named = fields.get("node", fields.get(own_end))
        me = self.owner if named is None else as_id(named)
        if me is None:
            raise InputError(
                "the event names no node. Log a field `node`, or keep one file a node with its id "
                "as the only number in the name, as in node-8.log"
            )
        if kind in (SEND, BOOT) and "to" in fields and fields["to"] != "next":
            self.logs.links.setdefault((me, as_id(fields["to"])), place)
        if kind == RECEIVE and "from" in fields and fields["from"] != "prev":
            self.logs.links.setdefault((as_id(fields["from"]), me), place)
        return _Head(self.logs.node(me), kind)

    @staticmethod
    def _is_send_of_leader(kind: str, fields: dict[str, Any]) -> bool:
        """`leader` is an event, and also a common name for the announcement."""
        return kind == LEADER and "to" in fields

    def _milestone(
        self, node: NodeLog, kind: str, shape: _Shape, record: dict[str, Any], place: int
    ) -> None:
        if kind != BOOT and "leader" in shape.columns:
            last_word = shape.fields(record).get("leader")
            node.events.append((LEADER, None if last_word is None else as_id(last_word)))
            node.places.append(place)
        if kind == EXIT and node.exit is None:
            node.exit = place
        if kind != BOOT or record.get("format") != own_format.FORMAT:
            return
        if str(record.get("version")) != str(own_format.VERSION):
            raise InputError(
                f"the log has version {record.get('version')!r}, and this release reads version "
                f"{own_format.VERSION}"
            )
        if node.id in self.logs.booted:
            raise InputError(
                f"node {node.id} boots again. Give the logs of one run, without crashes"
            )
        self.logs.booted.add(node.id)
        name = str(record.get("protocol", registry.DEFAULT))
        if name != registry.DEFAULT and (written_by := registry.built_in().get(name)):
            require_plain_ring(written_by(), "validate")

    def _event(self, shape: _Shape, record: dict[str, Any], kind: str) -> Event | None:
        if kind == START:
            return START, None
        if shape.nested and kind != LEADER and type(inner := record[shape.nested]) is dict:
            record, shape = inner, self.shapes.get(tuple(inner)) or self._shape(inner)
        key = kind, shape.body(record)
        try:
            return shape.events[key]
        except (KeyError, TypeError):
            event = self._new_event(shape, record, kind)
            _remember(shape.events, key, event)
            return event

    def _new_event(self, shape: _Shape, record: dict[str, Any], kind: str) -> Event | None:
        fields = shape.fields(record)
        if kind == LEADER:
            if not shape.columns.keys() & {"leader", "id"}:
                raise InputError("the leader event has no field `leader` or `id`")
            leader = fields.get("leader", fields.get("id"))
            return LEADER, None if leader is None else as_id(leader)
        if "event" not in fields and self.vocabulary.event(fields.get("type")) == kind:
            del fields["type"]
        message = self.vocabulary.message(fields)
        return None if message is None else (kind, message)


def _remember(known: dict[Any, Any], key: Any, value: Any) -> None:
    if len(known) > _MAX_REMEMBERED:
        known.clear()
    try:
        known[key] = value
    except TypeError:  # a list or an object among the values
        return
