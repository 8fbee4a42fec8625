"""Where the nodes crashed. A killed process logs nothing, so that is read from what is missing."""

from collections import deque
from collections.abc import Iterator
from math import inf

from checker.validation.recorded.entries import CLOSINGS, LogEntry, Owner, Recording
from model.rings import Ring

CRASH = "crash"  # the event of the entries that are added here


def with_crashes(recording: Recording, ring: Ring) -> dict[Owner, deque[LogEntry]]:
    """A crash is put right after the node's last line: the logs do not show that it lived on."""
    nodes = (entry for id in ring for entry in recording.logs.get(id, ()))
    last_step = max((x.time for x in nodes if x.event not in CLOSINGS), default=-inf)
    return {
        owner: deque(log if owner is None else _lives(log, last_step))
        for owner, log in recording.logs.items()
    }


def _lives(log: list[LogEntry], last_step: float) -> Iterator[LogEntry]:
    for entry, following in zip(log, [*log[1:], None], strict=True):
        yield entry
        if following:
            on_old_storage = (entry.event, entry.life, following.event) == ("boot", 1, "recover")
            crashed = following.event == "boot" or on_old_storage
        elif entry.event == "stop":  # it is a crash only if the others went on without it
            crashed = entry.fields["reason"] != "launcher" and entry.time < last_step
        else:
            crashed = entry.event != "exit"
        if crashed:
            yield LogEntry(entry.place, entry.time, entry.owner, {"event": CRASH}, entry.life)
