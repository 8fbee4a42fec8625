"""Reads the runner's logs into entries: a step with the lines that it wrote, a boot or a stop."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final, Literal, TypeAlias

import msgspec

from checker.network.events import FORMAT, VERSION
from checker.validation.logs import Place
from model.files.versioned import require_format
from model.values import to_json
from spec.errors import InputError
from spec.protocol import Message

Owner: TypeAlias = int | None  # None is the resource

MAX_LINES = 200_000
_MAX_LINE_BYTES = 2_000_000
CLOSINGS: Final = ("stop", "exit")
_EFFECTS = ("leader", "send", "write")
_REMARKS = ("waiting", "garbage")
_OF_A_STEP = "epoch", "rule?", "choice?", "chance?"
# The fields of each event. A question mark makes one optional.
_FIELDS = {
    "start": _OF_A_STEP,
    "recover": ("stored?", *_OF_A_STEP),
    "receive": ("from", "message", "side?", *_OF_A_STEP),
    "heartbeat": ("from", "message", *_OF_A_STEP),
    "timeout": ("timer", "watches", *_OF_A_STEP),
    "send-failed": ("to", "message", *_OF_A_STEP),
    "leader": ("leader", "epoch"),
    "send": ("to", "message", "side?"),
    "write": ("token",),
    "accept-write": ("from", "token", "highest"),
    "refuse-write": ("from", "token", "highest"),
    "waiting": ("to", "port"),
    "garbage": ("reason",),
    "stop": ("reason",),
    "exit": ("reason",),
}


class _Typed(msgspec.Struct, rename={"sender": "from"}):
    """The fields that are computed with. The others are only compared."""

    time: float
    node: int | Literal["resource"]
    event: str
    sender: int = 0
    to: int | None = None
    watches: int | None = None
    side: Literal["left", "right"] = "left"
    token: int = 0
    highest: int = 0
    successor: int = 0
    ring: list[int] = []


@dataclass(eq=False)
class LogEntry:
    place: Place
    time: float
    owner: Owner
    fields: dict[str, Any]  # all but the time and the node
    life: int = 0  # how often its owner has booted so far
    effects: list["LogEntry"] = field(default_factory=list)

    @property
    def event(self) -> str:
        return str(self.fields["event"])

    @property
    def text(self) -> str:
        """Its message, in the form in which messages are compared."""
        return json.dumps(self.fields.get("message"), sort_keys=True)


def as_text(message: Message) -> str:
    return json.dumps(to_json(message), sort_keys=True)


@dataclass
class Recording:
    logs: dict[Owner, list[LogEntry]] = field(default_factory=dict)
    events: int = 0
    torn: list[Place] = field(default_factory=list)  # last lines that break off

    def boots(self) -> Iterator[LogEntry]:
        return (entry for log in self.logs.values() for entry in log if entry.event == "boot")


def read_recording(files: Sequence[str]) -> Recording:
    recording = Recording()
    # A node that was restarted with another --log has several files.
    read = [list(_entries(file, recording)) for file in files]
    for entries in sorted(filter(None, read), key=lambda entries: entries[0].time):
        for entry in entries:
            _file_away(entry, recording.logs.setdefault(entry.owner, []))
        if any(place.file == entries[-1].place.file for place in recording.torn):
            log = recording.logs[entries[-1].owner]
            if log[-1].event != "boot":
                log.pop()  # the line may have been a part of this step
    return recording


def _file_away(entry: LogEntry, log: list[LogEntry]) -> None:
    if entry.event != "boot" and (not log or log[-1].event in CLOSINGS):
        raise InputError(f"{entry.place}: no `boot` line comes before this `{entry.event}`.")
    entry.life = (log[-1].life if log else 0) + (entry.event == "boot")
    if entry.event in _EFFECTS:
        log[-1].effects.append(entry)
    elif entry.event not in _REMARKS:
        log.append(entry)


def _entries(file: str, recording: Recording) -> Iterator[LogEntry]:
    try:
        with Path(file).open("rb") as lines:
            for number, line in enumerate(iter(lambda: lines.readline(_MAX_LINE_BYTES), b""), 1):
                place = Place(file, number)
                if not line.strip():
                    continue
                if recording.events >= MAX_LINES:
                    raise InputError(f"these logs have over {MAX_LINES:,} lines, the limit.")
                try:
                    yield _entry(place, msgspec.json.decode(line))
                    recording.events += 1
                except (msgspec.DecodeError, ValueError, RecursionError) as error:
                    if line.endswith(b"\n") or lines.peek(1):
                        raise InputError(
                            f"{place} is not a line of the runner's: {error}."
                        ) from error
                    recording.torn.append(place)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}.") from error


def _entry(place: Place, record: Any) -> LogEntry:
    typed = msgspec.convert(record, _Typed)
    fields = {name: value for name, value in record.items() if name not in ("time", "node")}
    if typed.event == "boot":
        require_format(record, FORMAT, VERSION, str(place), "the boot line of a log")
    elif (names := _FIELDS.get(typed.event)) is None:
        raise InputError(f"{place}: the runner writes no event {typed.event[:40]!r}.")
    elif strays := fields.keys() - {"event", *(name.rstrip("?") for name in names)}:
        raise InputError(f"{place}: a `{typed.event}` has no field {min(strays)[:40]!r}.")
    elif lacking := [name for name in names if name[-1] != "?" and name not in fields]:
        raise InputError(f"{place}: this `{typed.event}` lacks the field `{lacking[0]}`.")
    owner = typed.node if isinstance(typed.node, int) else None
    anyones = typed.event in ("boot", *CLOSINGS, *_REMARKS)
    if not anyones and (owner is None) != typed.event.endswith("-write"):
        raise InputError(f"{place}: {typed.node} cannot log a `{typed.event}`.")
    return LogEntry(place, typed.time, owner, fields)
