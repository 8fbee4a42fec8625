"""The event log: one JSON object a line."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from checker.network.transport import Peer
from model.values import to_json
from spec.errors import InputError
from spec.facts import ANOTHER
from spec.protocol import Message, Side, Status, Write

FORMAT = "ringcheck-log"
VERSION = 1
UNKNOWING = Status(None, None)  # of a process that has just come up


def side_field(side: Side | None) -> dict[str, str]:
    return {"side": side.value} if side else {}


def effect_lines(
    before: Status, after: Status, sends: Iterable[tuple[Peer, Message]]
) -> Iterator[dict[str, Any]]:
    """The lines that follow a step's own. The runner writes them, and `validate` expects them."""
    leader, _, epoch = after
    if leader != before.leader or (leader is not None and epoch != before.epoch):
        named = "another" if leader is ANOTHER else leader
        yield {"event": "leader", "leader": named, "epoch": epoch}
    for to, message in sends:
        if isinstance(message, Write):
            yield {"event": "write", "token": message.token}
        else:
            yield {"event": "send", "to": to.id, **side_field(to.side), "message": to_json(message)}


class EventLog:
    """Appends to a file, or without one writes to stdout."""

    def __init__(self, path: Path | None, node: int | str) -> None:
        self._node, self._where = node, path or "stdout"
        self._lines: list[str] = []
        try:
            self._file = os.fdopen(os.dup(1), "wb") if path is None else path.open("ab")
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}.") from error

    def begin(self, **fields: Any) -> None:
        self.write("boot", format=FORMAT, version=VERSION, os_pid=os.getpid(), **fields)

    def add(self, event: str, **fields: Any) -> None:
        record = {"time": round(time.time(), 6), "node": self._node, "event": event, **fields}
        self._lines.append(json.dumps(record) + "\n")

    def flush(self) -> None:
        """Writes all that was added in one call, so that a kill does not split a step."""
        text, self._lines = "".join(self._lines), []
        try:
            self._file.write(text.encode())
            self._file.flush()
        except OSError as error:
            raise InputError(f"cannot write {self._where}: {error.strerror}.") from error

    def write(self, event: str, **fields: Any) -> None:
        self.add(event, **fields)
        self.flush()
