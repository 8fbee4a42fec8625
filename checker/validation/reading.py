"""From records to each node's events.

A long log repeats a few shapes and values, so each is worked out once and then looked up.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from os import PathLike, fspath
from pathlib import Path
from typing import Any, NamedTuple

from checker.network import events as own_format
from checker.validation import formats
from checker.validation.files import files_left_out, in_doubtful_order, log_files, unrotated
from checker.validation.ids import NotANumber, is_number, is_text, written
from checker.validation.logs import EXIT, LEADER, RECEIVE, SEND, START, Event, NodeLog
from checker.validation.owners import ITSELF, LogSource, hand_out
from checker.validation.patterns import compile_pattern
from checker.validation.unread import ORDINARY_FIELDS, ReadLogs, Unread, UnreadShape, unread_file
from checker.validation.vocabulary import BOOT, EVENTS, IGNORE, STATE, STOP, Vocabulary, plain_word
from model.rings import Ring
from model.setting import require_plain_ring
from spec import registry
from spec.errors import InputError

MAX_EVENTS = 20_000_000
_MILESTONES = frozenset({BOOT, EXIT, STOP, STATE})
_OWNER = "owner"
_MAX_REMEMBERED = 50_000
_OWN_ID = frozenset({"id", "uid", "uuid"})  # may only repeat who logs the line
_ADDRESS = re.compile(r".*(?::[0-9]{2,5}|[0-9]\.[0-9]+\.[0-9]+.*)|localhost")
_SENDING_WORDS = frozenset(f"{EVENTS[SEND]} {EVENTS[RECEIVE]} message".split())
_NULLS = frozenset({"null", "NULL", "None", "none", "nil", "<nil>", "undefined"})
_BLANKS = _NULLS | {"", "-"}
_TELLING = ("leader", "id", "type", "event", "message")
_HEAD = ("node", "event", "to", "from")


class _Head(NamedTuple):
    """Who did what. Without a node it is no event, and `kind` is what the line is counted as."""

    node: NodeLog | None
    kind: str


class _Shape:
    """Where the fields are in records with one list of names."""

    def __init__(self, names: Sequence[str], vocabulary: Vocabulary) -> None:
        self.columns = columns = vocabulary.columns(names)
        self.unknown = [
            name
            for name in names
            if not vocabulary.has_field(name) and plain_word(name) not in ORDINARY_FIELDS
        ]
        self.is_all_known = not self.unknown
        self.names_leader = "leader" in columns
        self.doubled = [x for x in _TELLING if len(columns.get(x, ())) > 1]
        self.nested = columns.get("message", [None])[0]
        # Without an event, the type may say what happened, as in {"type": "send"}.
        head = _HEAD if "event" in columns else (*_HEAD, "type" if "type" in columns else "message")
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
    paths: Iterable[str | PathLike[str]],
    vocabulary: Vocabulary,
    patterns: Sequence[str] = (),
    ring: Ring | None = None,
    aside: str | PathLike[str] | None = None,  # a file that is known to be no log
) -> ReadLogs:
    given = [fspath(path) for path in paths]
    files = log_files(given)
    compiled = [compile_pattern(pattern, vocabulary) for pattern in patterns]
    vocabulary.text_ids = bool(ring and is_text(ring[0]))
    try:
        logs = _read(files, vocabulary, compiled, ring)
    except InputError as error:
        # One text id makes text of all, so the reading starts again. A pipe cannot do that.
        is_new = isinstance(error.__cause__, NotANumber) and all(Path(x).is_file() for x in files)
        if ring or not is_new:
            raise
        vocabulary.text_ids = True
        logs = _read(files, vocabulary, compiled, ring)
        sent = {getattr(x, "id", None) for node in logs.nodes.values() for x in node.sends()}
        if sent.isdisjoint(logs.nodes) or all(is_number(written(id)) for id in logs.nodes):
            raise
    for each in files_left_out(given, [*files, *([aside] if aside else [])]):
        logs.unread.add(each, unread_file(each))
    if parts := in_doubtful_order(logs, given):
        said = f"the order of one node's files is unclear: {', '.join(parts[:5])}"
        remedy = "join them into one file, the oldest first"
        logs.excuses.append(UnreadShape(parts[0], said, [remedy], 0, True))
    for node in logs.nodes.values():
        if (place := node.leaderless or _left_empty(node, logs.tracking)) is not None:
            remedy = "log the leader once it is known, or --rename leader=ignore"
            said = f"the last word of node {node.id} is that it has no leader"
            logs.unread.add(said, UnreadShape(str(logs.place(place)), said, [remedy], 0, False))
    return logs


def _left_empty(node: NodeLog, tracking: set[str]) -> int | None:
    """An empty `leader` says "none" only where other such lines fill it in."""
    if not node.blank or not tracking:
        return None
    named = [at for at, (kind, _) in zip(node.places, node.events, strict=True) if kind is LEADER]
    is_forgotten = named and named[-1] < node.blank and tracking >= {SEND, RECEIVE}
    return node.blank if is_forgotten or not named else None


def _read(
    files: list[str], vocabulary: Vocabulary, patterns: list[re.Pattern[str]], ring: Ring | None
) -> ReadLogs:
    logs, room = ReadLogs(files, unread=Unread(vocabulary)), MAX_EVENTS
    shapes: dict[tuple[str, ...], _Shape] = {}
    sources: dict[str, LogSource] = {}
    for number, path in enumerate(files):
        source = sources.setdefault(name := unrotated(path), LogSource(name))
        reader = _LogReader(logs, number, source, vocabulary, shapes, patterns)
        room -= reader.read(formats.records(path, patterns, vocabulary, logs), room)
    hand_out(logs, list(sources.values()), ring, vocabulary.text_ids)
    return logs


class _LogReader:
    """Reads one file."""

    def __init__(
        self,
        logs: ReadLogs,
        number: int,
        source: LogSource,
        vocabulary: Vocabulary,
        shapes: dict[tuple[str, ...], _Shape],
        patterns: list[re.Pattern[str]],
    ) -> None:
        self.logs, self.source, self.vocabulary = logs, source, vocabulary
        self.path, self.origin = logs.files[number], logs.pack(number, 0)
        self.shapes, self.patterns = shapes, patterns
        self.heads: dict[tuple[_Shape, Any], _Head] = {}  # may depend on the file

    def read(self, records: formats.Records, room: int) -> int:
        """Returns how many events it found."""
        shapes, heads, origin, count = self.shapes, self.heads, self.origin, 0
        for line, record in records:
            shape, place = shapes.get(tuple(record)) or self._shape(record), origin + line
            try:
                try:
                    node, kind = heads[shape, shape.head(record)]
                except (KeyError, TypeError):
                    node, kind = self._head(shape, record, place)
                if node is None:
                    self._no_event(kind, shape, record, place)
                    continue
                if shape.unknown:
                    self._unknown_fields(shape, record, place)
                if shape.doubled:
                    self._second_values(node, shape, record, place)
                if kind in _MILESTONES or (kind is LEADER and _disclaims(shape.fields(record))):
                    self._milestone(node, kind, shape, record, place)
                    continue
                if (event := self._event(shape, record, kind, place)) is None:
                    self._skip(IGNORE)
                else:
                    node.events.append(event)
                    node.places.append(place)
                if shape.names_leader or kind is LEADER:
                    self._leader_in_passing(node, kind, shape, record, place)
            except InputError as error:
                raise InputError(f"{self.path}, line {line}: {str(error).rstrip('.')}.") from error
            count += 1
            if count > room:
                raise InputError(f"the logs have more than {MAX_EVENTS:,} events, the limit.")
        return count

    def _no_event(self, kind: str, shape: _Shape, record: dict[str, Any], place: int) -> None:
        if kind == IGNORE:
            return self._skip(IGNORE)
        fields, unread = shape.fields(record), self.logs.unread
        if kind == _OWNER:
            return self._name_owner(self.vocabulary.id(fields["node"]))
        if "event" not in fields:
            self._unknown_fields(shape, record, place)
        said = [x for name, x in fields.items() if name not in ("node", "to", "from")]
        said += [f"{x} {record[x]}" for x in shape.unknown if "event" in fields and record[x] != ""]
        if "leader" not in fields and unread.is_plumbing(" ".join(map(str, said))):
            return self._skip(formats.ORDINARY)
        if "event" in fields:
            ours = LEADER if "leader" in fields else "send, =receive or =leader"
            unread.word(self.logs.place(place), "event", str(fields["event"]), ours, is_line=True)
        else:
            self._remark(" ".join(map(str, said)), place)
        return None

    def _name_owner(self, owner: int) -> None:
        if self.source.owner not in (None, owner) and self.source.log.events:
            raise InputError(
                f"the log was that of {self.source.owner}, and now names {owner}. If a second run "
                "was appended, give the lines of one run"
            )
        self.source.owner = owner

    def _unknown_fields(self, shape: _Shape, record: dict[str, Any], place: int) -> None:
        """Reports each once, as soon as it holds something."""
        for name in [name for name in shape.unknown if record[name] != ""]:
            if plain_word(name) == "reason" and self.logs.unread.is_plumbing(str(record[name])):
                continue
            may_fit = "event" not in shape.columns or self._may_name_leader(record[name])
            choices = "leader, =id or the like" if may_fit else None
            self.logs.unread.word(self.logs.place(place), "field", name, choices)
            shape.unknown = [other for other in shape.unknown if other != name]

    def _may_name_leader(self, value: object) -> bool:
        """A role, such as `follower`, does not."""
        text = str(value).strip()
        if text in _BLANKS or text.lower() in ("true", "false") or is_number(value):
            return True
        return self.vocabulary.text_ids and not text.isalpha()

    def _second_values(
        self, node: NodeLog | None, shape: _Shape, record: dict[str, Any], place: int
    ) -> None:
        """One name of a field is read. Another that says something else may not be lost."""
        fields = shape.fields(record)
        me = self.source.owner if node is self.source.log or node is None else node.id
        for field in fields.keys() & shape.doubled:
            for name in shape.columns[field]:
                is_blank = record[name] == "" or (record[name] is None and field != "leader")
                if not is_blank and not self._agree(field, fields[field], record[name], me):
                    self.logs.unread.word(self.logs.place(place), "field", name, field)

    def _agree(self, field: str, one: object, other: object, me: int | None) -> bool:
        words, known = {str(one).lower(), str(other).lower()}, self.vocabulary
        if len(words) == 1:
            return True
        if field not in ("leader", "id"):
            meanings = known.event, known.message_word
            return any(each(one) is not None and each(one) == each(other) for each in meanings)
        try:
            ids = {known.id(x) for x in (one, other) if str(x).lower() not in ("true", "false")}
        except InputError:
            return False
        if "true" in words:
            return ids == {me}
        # A `false` that comes first would hide the id.
        is_follower = str(one).lower() != "false" and me is not None and me not in ids
        return is_follower if "false" in words else len(ids) == 1

    def _remark(self, text: object, place: int, also: frozenset[str] = frozenset()) -> None:
        """Text that a record has beside what is read of it."""
        if text is not None and not self.logs.unread.is_plumbing(str(text), also):
            formats.stray(self.logs.place(place), str(text), self.patterns, self.logs)

    def _leader(self, value: object) -> object:
        if value is None:
            return None
        self.logs.names_leaders = True
        return ITSELF if str(value).lower() == "true" else self.vocabulary.id(value)

    def _take_leader(self, node: NodeLog, leader: object, place: int) -> None:
        is_named = leader is ITSELF and node is not self.source.log
        node.events.append((LEADER, node.id if is_named else leader))
        node.places.append(place)
        node.leaderless = None

    def _leader_in_passing(
        self, node: NodeLog, kind: str, shape: _Shape, record: dict[str, Any], place: int
    ) -> None:
        if kind is LEADER:
            if node.events[-1][1] is ITSELF and node is not self.source.log:
                node.events[-1] = LEADER, node.id
            node.leaderless = None
            return
        fields = shape.fields(record)
        if _disclaims(fields):
            node.disclaims = place
        if "leader" not in fields or _disclaims(fields):
            # The line may have been written before the step, so only the last of these counts.
            if any(str(record[name]).strip() in _NULLS for name in shape.columns["leader"]):
                node.leaderless = place
            elif "leader" not in fields:
                node.blank = place
        elif kind is START or fields.keys() & {"id", "message"} or _has_id(fields.get("type")):
            # Otherwise it is the message's id.
            self.logs.tracking.add(kind)
            self._take_leader(node, self._leader(fields["leader"]), place)

    def _skip(self, what: str) -> None:
        skipped = self.logs.skipped
        skipped[what if what in skipped or len(skipped) < 20 else "others"] += 1

    def _shape(self, record: dict[str, Any]) -> _Shape:
        shape = _Shape(list(record), self.vocabulary)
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
            kind = SEND if self._is_message(shape, fields) else None
        if shape.names_leader and kind is None and not shape.columns.keys() & {"event", "type"}:
            kind = STATE
        if shape.columns.keys() == {"node"} and "node" in fields and shape.is_all_known:
            return _Head(None, _OWNER)
        if kind is None or kind == IGNORE:
            return _Head(None, kind or "")
        own_end, far_end = ("to", "from") if kind == RECEIVE else ("from", "to")
        named = fields.get("node")
        if named is None and own_end in fields and self._peer(fields[own_end]) is not None:
            named = fields[own_end]
        peer = self._peer(fields.get(far_end)) if kind in (SEND, RECEIVE, BOOT) else None
        if named is None:
            if peer is not None:
                self.source.links.setdefault((far_end, peer), place)
            return _Head(self.source.log, kind)
        self.source.named.add(me := self.vocabulary.id(named))
        if peer is not None:
            self.logs.links.setdefault((peer, me) if kind == RECEIVE else (me, peer), place)
        return _Head(self.logs.node(me), kind)

    def _is_message(self, shape: _Shape, fields: dict[str, Any]) -> bool:
        """In a log without events each message is a send, but a logger's `msg` is no message."""
        said = fields.get("message")
        if "type" in shape.columns or type(said) is dict:
            return True
        first = re.match(r"\W*([^\W\d]*)", str(said or ""))
        return bool(first and self.vocabulary.message_word(first[1]))

    def _peer(self, value: object) -> int | None:
        """None for what is no id, such as an address."""
        if value in (None, "next", "prev") or _ADDRESS.fullmatch(str(value)):
            return None
        return self.vocabulary.id(value)

    @staticmethod
    def _is_send_of_leader(kind: str, fields: dict[str, Any]) -> bool:
        """`leader` is an event, and also a common name for the announcement."""
        return kind == LEADER and "to" in fields

    def _milestone(
        self, node: NodeLog, kind: str, shape: _Shape, record: dict[str, Any], place: int
    ) -> None:
        fields = shape.fields(record)
        for name in fields.keys() & {"message", "type"}:
            self._remark(fields[name], place, frozenset(EVENTS[kind].split()))
        for name in shape.columns["id"] if "id" in fields else ():
            is_own = plain_word(name) in _OWN_ID and str(record[name]) == str(fields.get("node"))
            if not is_own and record[name] not in (None, ""):
                self.logs.unread.word(self.logs.place(place), "field", name, LEADER)
        if shape.names_leader and (kind != BOOT or "leader" in fields):
            if not _disclaims(fields):
                self._take_leader(node, self._leader(fields.get("leader")), place)
            elif (LEADER, node.id) in node.events or (LEADER, ITSELF) in node.events:
                self._take_leader(node, None, place)
            else:
                node.disclaims = place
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
                f"node {node.id} boots again, as in a second run. Give the logs of one run"
            )
        self.logs.booted.add(node.id)
        name = str(record.get("protocol", registry.DEFAULT))
        if name != registry.DEFAULT and (written_by := registry.built_in().get(name)):
            require_plain_ring(written_by(), "validate")

    def _event(self, shape: _Shape, record: dict[str, Any], kind: str, place: int) -> Event | None:
        if shape.nested and kind in (SEND, RECEIVE) and type(inner := record[shape.nested]) is dict:
            record, shape = inner, self.shapes.get(tuple(inner)) or self._shape(inner)
            if shape.unknown:
                self._unknown_fields(shape, record, place)
            if shape.doubled:
                self._second_values(None, shape, record, place)
            fields = shape.fields(record) if shape.names_leader else {}
            if "id" in fields and fields.get("leader", fields["id"]) != fields["id"]:
                self.logs.unread.word(self.logs.place(place), "field", "leader", "id")
        key = kind, shape.body(record)
        try:
            return shape.events[key]
        except (KeyError, TypeError):
            event = self._new_event(shape, record, kind, place)
            _remember(shape.events, key, event)
            return event

    def _new_event(
        self, shape: _Shape, record: dict[str, Any], kind: str, place: int
    ) -> Event | None:
        fields = shape.fields(record)
        if kind == START:
            self._remark(fields.get("message"), place, frozenset({"election"}))
            return START, None
        if kind == LEADER:
            if not shape.columns.keys() & {"leader", "id"}:
                if not shape.is_all_known or "message" in fields:
                    raise InputError("the leader event has no field `leader` or `id`")
                return LEADER, ITSELF
            self._remark(fields.get("message"), place, frozenset({LEADER, "new", "elected"}))
            is_doubled = fields.keys() >= {"leader", "id"}
            if is_doubled and not self._agree("id", fields["leader"], fields["id"], None):
                name = shape.columns["id"][0]
                self.logs.unread.word(self.logs.place(place), "field", name, "node")
            return LEADER, self._leader(fields.get("leader", fields.get("id")))
        if "event" not in fields and self.vocabulary.event(fields.get("type")) == kind:
            del fields["type"]
        if fields.keys() >= {"type", "id", "message"}:
            self._remark(fields["message"], place, _SENDING_WORDS | {str(fields["type"]).lower()})
        message = self.vocabulary.message(fields)
        return None if message is None else (kind, message)


def _disclaims(fields: dict[str, Any]) -> bool:
    return str(fields.get("leader")).lower() == "false"


def _has_id(type_text: object) -> bool:
    return bool(re.search(r"[^\W\d]\W+[0-9]", str(type_text)))


def _remember(known: dict[Any, Any], key: Any, value: Any) -> None:
    if len(known) > _MAX_REMEMBERED:
        known.clear()
    try:
        known[key] = value
    except TypeError:  # a list or an object among the values
        return
