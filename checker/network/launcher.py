"""A whole ring: one OS process a node, watched until the election has ended."""

import asyncio
import json
import math
import multiprocessing
import os
import secrets
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Self

import psutil

from checker.network import resource
from checker.network.events import EventLog
from checker.network.host import Host, Standing
from checker.network.server import Network, Server
from checker.network.storage import Storage
from checker.network.transport import listen
from checker.verdicts import Verdict
from model.files.text import make_folder
from model.system import System
from spec.errors import InputError
from spec.facts import ANOTHER, Fact, Is, facts_of_status
from spec.protocol import Status

MAX_NODES = 200  # within the usual limit of 1,024 open files
_GRACE_SECONDS = 5
_PAUSE_POLL_SECONDS = 0.2


class ProcessRing:
    """The processes of one run. Leaving the `with` block ends them all."""

    def __init__(self, system: System, folder: Path, tick: float | None = None) -> None:
        if len(system.ring) > MAX_NODES:
            raise InputError(f"a ring of processes is limited to {MAX_NODES} nodes.")
        if earlier := next(make_folder(folder).glob("node-*.json*"), None):
            raise InputError(
                f"{folder} holds an earlier run ({earlier.name}). Empty it, or name another folder."
            )
        self.system, self.folder, self._tick = system, folder, tick
        self.processes: dict[int | None, BaseProcess] = {}  # None is the resource
        self._reported: dict[int, Standing] = {}  # by the living
        self.paused: list[int] = []
        self.dead: list[int | None] = []

    def __enter__(self) -> Self:
        # All report on one pipe, and before they acknowledge. So the reports are in causal
        # order, and "nobody is busy" is never read while a message is on its way.
        self._reports, self._reporting = os.pipe()
        self._lifeline, self._holding = os.pipe()
        try:
            self._launch()
        except BaseException:
            self.__exit__()
            raise
        return self

    def _launch(self) -> None:
        names: list[int | None] = [*self.system.ring]
        names += [None] * (self.system.protocol.guards_resource)
        with ExitStack() as stack:
            listeners = {name: stack.enter_context(listen()) for name in names}
            ports = {name: listener.getsockname()[1] for name, listener in listeners.items()}
            self.network = Network(self.system, ports, secrets.token_hex(8), self._tick)
            for name in names:
                process = multiprocessing.get_context("fork").Process(
                    target=self._be, args=(name, listeners)
                )
                try:
                    process.start()
                except OSError as error:
                    raise InputError(f"cannot start a process: {error.strerror}.") from error
                self.processes[name] = process

    def _be(self, name: int | None, listeners: dict[int | None, socket.socket]) -> None:
        """The life of a child."""
        listener = listeners.pop(name)
        for other in listeners.values():
            other.close()
        os.close(self._holding)
        os.close(self._reports)
        try:
            asyncio.run(self._server(name).serve(listener, lifeline=self._lifeline))
        except InputError as error:
            self._tell(str(error)[:600])
        except KeyboardInterrupt:  # came before the server's own handler was in place
            pass

    def _server(self, name: int | None) -> Server:
        protocol = self.system.protocol
        stem = self.folder / (resource.NAME if name is None else f"node-{name}")
        owner = resource.NAME if name is None else name
        log = EventLog(stem.with_suffix(".jsonl"), owner)
        storage = Storage(stem.with_suffix(".json"), self.network, owner, first_boot=True)
        if name is None:
            return resource.Resource(self.network, log, storage)
        return Host(
            self.network,
            name,
            log,
            storage if protocol.defines("stable") else None,
            lambda standing: self._tell([name, *standing]),
        )

    def _tell(self, report: object) -> None:
        with suppress(BrokenPipeError):  # the launcher is gone, and the lifeline says so next
            os.write(self._reporting, json.dumps(report).encode() + b"\n")

    def watch(self, timeout: float = math.inf, pauses: bool = False) -> Iterator[None]:
        """Yields after each report and each death, until the time is up or all have died.

        With `pauses` it also looks for stopped nodes, which cannot report that themselves.
        """
        next_look = 0.0
        deadline, partial_line = time.monotonic() + timeout, b""
        alive = {process.sentinel: name for name, process in self.processes.items()}
        while alive and (left := deadline - time.monotonic()) > 0:
            ready = wait(
                [self._reports, *alive], min(left, _PAUSE_POLL_SECONDS if pauses else 3600)
            )
            if pauses and time.monotonic() >= next_look:
                next_look = time.monotonic() + _PAUSE_POLL_SECONDS
                self.paused = [id for id in self._reported if self._is_stopped(id)]
                yield
            if self._reports in ready:
                *lines, partial_line = (partial_line + os.read(self._reports, 1 << 16)).split(b"\n")
                for report in map(json.loads, lines):
                    if isinstance(report, str):
                        raise InputError(report)
                    id, leader, epoch, busy = report
                    # JSON gives back an equal number, and the facts know this one by identity.
                    self._reported[id] = Standing(
                        ANOTHER if leader == ANOTHER else leader, epoch, busy
                    )
                    yield
                continue
            for sentinel in set(alive).intersection(ready):
                name = alive.pop(sentinel)
                self.dead.append(name)
                if name is not None:
                    self._reported.pop(name, None)
                yield

    def _is_stopped(self, id: int) -> bool:
        try:
            return psutil.Process(self.processes[id].pid).status() == psutil.STATUS_STOPPED
        except psutil.Error:  # it has died, and its sentinel says so next
            return False

    @property
    def standings(self) -> dict[int, Standing]:
        """Of the running nodes. What a paused one last believed may be long out of date."""
        if not self.paused:
            return self._reported
        return {id: each for id, each in self._reported.items() if id not in self.paused}

    def settle(self, timeout: float) -> None:
        """Waits until the election has ended, a process has died or the time is up."""
        for _ in self.watch(timeout):
            if self.dead or self.at_rest:
                return

    def outcome(self) -> tuple[Verdict, str]:
        """The verdict on where this one run has got to, and the same in words."""
        names = [resource.NAME if name is None else str(name) for name in self.dead]
        dead = f" Dead: {', '.join(names)}." if names else ""
        if paused := [str(id) for id in self.paused if id not in self.dead]:
            dead += f" Paused: {', '.join(paused)}."
        if not self.at_rest:
            return "inconclusive", f"The election has not ended.{dead}"
        if self.leader is None:
            named = " and ".join(sorted(map(str, self._named)))
            what = f"without one live leader: the nodes name {named}" if named else "with no leader"
            return "violated", f"The election ended {what}.{dead}"
        epoch = self.standings[self.leader].epoch
        aware = sum(each.leader is not None for each in self.standings.values())
        within = f" in epoch {epoch}" if epoch else ""
        share = f"{aware} of {len(self.system.ring)}"
        if self.system.protocol.anonymous:
            summary = f"Leader: {self.leader}{within}. {share} know that there is one.{dead}"
        else:
            summary = f"Leader: {self.leader}{within}, known to {share}.{dead}"
        judge = self.system.judge
        state = judge.state(judge.observe(self._facts()))
        for each, reason in (state.broken | state.unmet).items():
            return "violated", f"{summary} That violates {each.name}: {reason}."
        return "holds", summary

    def _facts(self) -> Iterator[Fact]:
        """As far as the nodes report them: who leads, and who has died."""
        yield Fact(Is.INVOLVED)
        for id, (leader, epoch, _) in self.standings.items():
            yield from facts_of_status(id, id, Status(leader, None, epoch), active=True)
            if leader == id:
                yield Fact(Is.DECLARED, id, epoch)
        for dead in self.system.members.intersection(self.dead):
            yield from (Fact(kind, dead) for kind in (Is.LAPSED, Is.GONE, Is.INACTIVE))
        for paused in self.paused:
            yield from (Fact(kind, paused) for kind in (Is.LAPSED, Is.INACTIVE))

    @property
    def _named(self) -> set[int | None]:
        """As leader, by any node. An anonymous node can name only itself."""
        return {each.leader for each in self.standings.values()} - {None, ANOTHER}

    @property
    def leader(self) -> int | None:
        """The node that holds itself leader, if no other names another."""
        named = self._named
        leader = named.pop() if len(named) == 1 else None
        own = None if leader is None else self.standings.get(leader)
        return leader if own and own.leader == leader else None

    @property
    def at_rest(self) -> bool:
        standings = self.standings.values()
        if any(each.busy for each in standings):
            return False
        if len(standings) < len(set(self.system.ring).difference(self.dead, self.paused)):
            return False
        # Heartbeats, or their absence, are still to come for one who is not with the leader.
        return not self.system.protocol.defines("heartbeat") or (
            self.leader is not None and len(set(standings)) == 1
        )

    def __exit__(self, *_: object) -> None:
        for descriptor in (self._holding, self._lifeline, self._reports, self._reporting):
            os.close(descriptor)
        deadline = time.monotonic() + _GRACE_SECONDS
        try:
            for process in self.processes.values():
                process.join(max(0, deadline - time.monotonic()))
        finally:
            for process in self.processes.values():
                process.kill()
                process.join()
