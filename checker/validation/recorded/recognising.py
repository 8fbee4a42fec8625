"""Tells the runner's own logs from others, and finds their protocol, by the `boot` lines."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from checker.network import storage
from checker.network.events import FORMAT
from model.files.protocol_loader import ProtocolLike, load_protocol, options_of
from model.setting import runs_on_ids_alone
from spec import registry
from spec.errors import InputError
from spec.protocol import Protocol

_HEAD_BYTES = 4096
_MOST_STORED = 2_000_000
_LANDMARK = re.compile(f'"({FORMAT}|exit|rule|choice|recover)"'.encode())


class OwnLogs(NamedTuple):
    files: Sequence[str]
    protocol: Protocol[Any]
    is_plain: bool  # so the check of foreign logs, which is linear and much faster, can take them


def recognise(
    files: Sequence[str], protocol: ProtocolLike | None, options: Mapping[str, Any] | None
) -> OwnLogs | None:
    """None if the runner did not write them."""
    boots: list[dict[str, Any]] = []
    running: set[str] = set()
    needs_model = False
    for record in (record for file in files for record in _landmarks(file)):
        node = str(record.get("node"))
        if record.get("format") == FORMAT and isinstance(record.get("protocol"), str):
            boots.append(record)
            needs_model |= node in running
            running.add(node)
        elif record.get("event") == "exit":  # what follows is another run, and no restart
            running.discard(node)
        # Only the model checks which rule applied, and which reaction was drawn.
        needs_model |= "rule" in record or "choice" in record or record.get("event") == "recover"
        if needs_model and boots:
            break
    if not boots:
        return None
    loaded = _protocol(boots[0], protocol, options or {})
    return OwnLogs(files, loaded, runs_on_ids_alone(loaded) and not needs_model)


def is_storage(file: str) -> bool:
    """The runner keeps stable storage beside its logs."""
    with suppress(OSError, ValueError, RecursionError):
        if Path(file).is_file():
            with Path(file).open("rb") as stored:
                record = json.loads(stored.read(_MOST_STORED))
            return isinstance(record, dict) and record.get("format") == storage.FORMAT
    return False


def _landmarks(file: str) -> Iterator[dict[str, Any]]:
    """The few lines that decide who reads the logs. That reader reports what is wrong with them."""
    with suppress(OSError):
        if not Path(file).is_file():  # a pipe can be read only once
            return
        with Path(file).open("rb") as lines:
            if FORMAT.encode() not in lines.peek(_HEAD_BYTES):
                return
            for line in lines:
                if _LANDMARK.search(line):
                    with suppress(ValueError, RecursionError):
                        if isinstance(record := json.loads(line), dict):
                            yield record


def _protocol(
    boot: dict[str, Any], given: ProtocolLike | None, options: Mapping[str, Any]
) -> Protocol[Any]:
    name, logged = boot["protocol"], boot.get("options")
    if given is None:
        # Reading a log must never run code that the log names.
        if boot.get("built_in") is False or name not in registry.built_in():
            raise InputError(
                f"these logs are of {name[:60]!r}, which is not built in. Name its file with "
                "--protocol FILE.py."
            )
        given = registry.find(name)
    loaded = load_protocol(given, options)
    if loaded.name != name or not isinstance(logged, dict):
        return loaded
    defaults = {
        option: value
        for option, value in options_of(loaded).items()
        if option not in options and value == getattr(type(loaded), option.replace("-", "_"), None)
    }
    return load_protocol(loaded, {x: v for x, v in logged.items() if defaults.get(x, v) != v})
