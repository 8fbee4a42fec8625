"""Stable storage: one value in one file, replaced atomically and synced before it counts."""

import json
import os
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import msgspec

from checker.network.server import Network
from model.files.codec import Codec
from model.files.text import read_text
from model.files.versioned import require_format
from model.rings import format_ring
from model.system import System
from spec.errors import HandlerFailed, InputError
from spec.protocol import Reaction

FORMAT = "ringcheck-storage"
VERSION = 1
MAX_BYTES = 10_000_000


class _Document(msgspec.Struct):
    format: str
    version: int
    protocol: str
    node: int | str
    membership: int
    members: list[int]
    value: Any


class Storage:
    def __init__(
        self, path: Path, network: Network, node: int | str, first_boot: bool = False
    ) -> None:
        """Only the operator can tell a first boot from a lost file, so `first_boot` must say."""
        self._system = system = network.system
        self._path, self._codec = path.resolve(), Codec(system.protocol)
        self._blank = _Document(
            FORMAT, VERSION, system.protocol.name, node, network.version, sorted(system.ring), None
        )
        self._stored: _Document | None = None
        self.found = self._path.exists()
        if self.found and first_boot:
            # If the flag were harmless it would stay in a start script, and guard nothing.
            raise InputError(f"{path} exists, so this is no first boot. Leave out --first-boot.")
        if not (self.found or first_boot):
            raise InputError(
                f"there is no storage at {path}. If this process has never run, add --first-boot. "
                "If it has, find its file: starting afresh could give one epoch two leaders. If "
                "the file is lost, stop all processes and start them with a higher --membership."
            )
        self.value: Hashable = self._read() if self.found else None  # as it was at boot

    def _read(self) -> Hashable:
        try:
            data = json.loads(read_text(self._path, MAX_BYTES))
            require_format(data, FORMAT, VERSION, str(self._path), "stable storage")
            self._stored = msgspec.convert(data, _Document)
            self._require_ours(self._stored)
            value = self._codec.decode(self._stored.value)
            if not _is_credible(self._system, self._stored, value):
                shown = json.dumps(self._stored.value)[:60]
                raise ValueError(f"{self._stored.protocol} cannot have stored the value {shown}")
            return value
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            # Starting afresh would forget the promises that safety rests on.
            raise InputError(
                f"{self._path} is damaged, or is not stable storage: {error}. It was left as it is."
            ) from error

    def _require_ours(self, stored: _Document) -> None:
        ours = self._blank
        if (stored.protocol, stored.node) != (ours.protocol, ours.node):
            raise InputError(
                f"{self._path} is the storage of {stored.node} under {stored.protocol}. "
                "Each process needs a file of its own."
            )
        if ours.membership < stored.membership + (ours.members != stored.members):
            raise InputError(
                f"{self._path} is from membership {stored.membership}, of "
                f"{format_ring(stored.members)}. Give --membership {stored.membership} for the "
                "same members, or a higher number for others."
            )

    def store(self, value: Hashable) -> None:
        document = msgspec.structs.replace(self._blank, value=self._codec.encode(value))
        if document == self._stored:
            return
        # One name for every draft, so that crashes leave at most one behind.
        draft = self._path.with_name(f".{self._path.name}.draft")
        try:
            draft.write_text(json.dumps(msgspec.structs.asdict(document)) + "\n")
            _sync(draft)
            draft.replace(self._path)
            _sync(self._path.parent)
        except OSError as error:
            raise InputError(f"cannot write {self._path}: {error.strerror}.") from error
        self._stored = document


def _is_credible(system: System, stored: _Document, value: Hashable) -> bool:
    """A protocol does not list what it can store, so its own `recover` is asked.

    An empty, negative or oddly typed value is refused if `recover` fails on it, takes it for no
    storage at all, or comes up in an epoch before the first.
    """
    if isinstance(me := stored.node, str):  # the resource keeps a token
        return type(value) is int and value >= 0
    ask, setup = system.handlers.ask, system.topology.briefing(me)[0]
    setup = setup._replace(version=stored.membership)
    initial = ask("initial", me, setup)
    fresh = ask("stable", me, initial)
    retyped = fresh is not None and type(value) is not type(fresh)
    if value == fresh or not (retyped or not value or (isinstance(value, int) and value < 0)):
        return True

    def recovered(stable: Hashable) -> Hashable:
        response = ask("recover", me, stable, setup)
        state: Hashable = (
            response if isinstance(response, Reaction) else response.reactions[0]
        ).state
        return state

    try:
        state = recovered(value)
        kept = ask("stable", me, state)
        if ask("status", me, state).epoch < ask("status", me, initial).epoch:
            return False
        return bool(kept == value or kept != ask("stable", me, recovered(None)))
    except HandlerFailed:
        return False


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
