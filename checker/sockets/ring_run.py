"""One real ring, from launching its nodes to all that was seen of them."""

import asyncio
import random
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

import psutil

from checker.sockets import schedules
from checker.sockets.idleness import TICK, IdleClock, ProcessGroups
from checker.sockets.node import RunningNode
from checker.sockets.ports import reserve
from checker.sockets.reading import Passage, ProgramReader, Said
from checker.sockets.relay import MAX_BYTES, Relay
from checker.sockets.schedules import LinkSchedule
from checker.validation.description import ProgramDescription
from model.rings import Ring

_MOMENT = 0.25  # idle seconds in which a node has surely dealt with what it was given
_QUIET = 0.5  # and after which traffic has stopped, in a program that never sleeps in mid-run


@dataclass
class Bench:
    """What all rings of a check share."""

    description: ProgramDescription
    reader: ProgramReader
    master: Path  # the folder that each node gets a copy of
    mark: str
    patience: float  # idle seconds after which nothing more will happen
    deadline: float
    groups: ProcessGroups
    node_memory: int | None = None  # as it sends its first message
    longest_start: float = 0  # the most idle seconds before a first message, in any ring


class NodeSeen(NamedTuple):
    given_id: int | None
    sent: list[Passage]
    unread: list[bytes]
    said: Said
    output: dict[str, str]
    status: int | None  # None if it was still running
    has_connected: bool
    has_listened: bool


class RingSeen(NamedTuple):
    schedule: LinkSchedule
    nodes: list[NodeSeen]
    ending: Literal["rest", "endless", "flood", "time"]


def message_budget(n: int) -> int:
    return 10 * (n + 1)


class RingRun:
    def __init__(
        self, bench: Bench, n: int, ids: Ring | None, schedule: LinkSchedule, is_spare: bool
    ) -> None:
        """A spare one is there only to cover more orders of ids, and ends once all know."""
        self._bench, self.n, self._ids, self._schedule = bench, n, ids, schedule
        self._clock = IdleClock(bench.groups)
        self._nodes: list[RunningNode] = []
        self._links: list[Relay] = []  # each out of the node at its position
        self._is_spare, self._longest_reaction = is_spare, 0.0
        self._counted = 0  # bytes, when the messages were last counted
        self._ending: Literal["rest", "endless", "flood", "time"] | None = None

    @property
    def starting(self) -> int:
        """How many of its nodes compute, or are about to."""
        return self.n * self._clock.is_busy

    @property
    def is_stalled(self) -> bool:
        """Whether it seems about to fail."""
        has_begun = all(link.size for link in self._links)
        is_still = has_begun and self._clock.seconds > 1 and self._schedule.kind != schedules.SPLIT
        return is_still and (self._bench.description.exits or not self._is_announced())

    async def run(self, folder: Path) -> RingSeen:
        with ExitStack() as stack:
            self._set_up(stack, folder)
            await self._conduct()
            await self._until(self._is_over)
            statuses = [node.status for node in self._nodes]
            await self._flush()
            nodes = [self._seen(at, status) for at, status in enumerate(statuses)]
            flooded = any(node.has_flooded for node in self._nodes)
            return RingSeen(self._schedule, nodes, self._ending or ("flood" if flooded else "rest"))

    def _set_up(self, stack: ExitStack, folder: Path) -> None:
        bench, n, times = self._bench, self.n, count()
        own, ours = ([reserve(stack) for _ in range(n)] for _ in range(2))
        ports = [bound.getsockname()[1] for bound in own]
        for at in range(n):
            own[at].close()
            names = {"port": ports[at], "next_port": ours[at].getsockname()[1]}
            names |= {"position": at, "n": n} | ({"id": self._ids[at]} if self._ids else {})
            node = RunningNode(bench.description, bench.master, Path(f"{folder}-{at}"), names)
            self._nodes.append(stack.enter_context(closing(node)))
            link = Relay(ours[at], ports[(at + 1) % n], times, self._on_activity)
            link.is_receiver_gone = self._has_exited((at + 1) % n)
            self._links.append(stack.enter_context(closing(link)))

    def _has_exited(self, at: int) -> Callable[[], bool]:
        return lambda: self._nodes[at].status is not None

    def _on_activity(self, is_a_nodes: bool) -> None:
        if is_a_nodes and all(link.size for link in self._links):
            self._longest_reaction = max(self._longest_reaction, self._clock.seconds)
        elif is_a_nodes and self._schedule.kind == schedules.TOGETHER:
            self._bench.longest_start = max(self._bench.longest_start, self._clock.seconds)
        self._clock.reset(is_a_nodes)

    async def _conduct(self) -> None:
        """Brings the ring up, and upsets it once as the schedule says."""
        (kind, at), links, n = self._schedule, self._links, self.n
        late = [at] * (kind == schedules.LATE_NODE)
        closed = {schedules.LATE_NODE: [(at - 1) % n], schedules.LATE_LINK: [at]}.get(kind, [])
        closed *= self._bench.description.retries
        links[at].joins, links[at].splits = kind == schedules.JOINED, kind == schedules.SPLIT
        if kind in (schedules.HELD, schedules.JOINED):
            links[at].flowing.clear()
        await self._bring_up(set(range(n)) - {*late}, set(range(n)) - {*closed}, not late)
        if kind != schedules.TOGETHER:
            awaited = [link for place, link in enumerate(links) if place not in (*late, *closed)]
            await self._until(lambda: self._has_run_on(awaited))
            await self._bring_up({*late}, {*closed}, bool(late))
            links[at].flowing.set()
            links[at].rest_of_split.set()

    async def _bring_up(self, nodes: set[int], links: set[int], are_all_up: bool) -> None:
        for at in links:
            await self._links[at].listen()
        for at in random.sample(sorted(nodes), len(nodes)):  # an id may come from the process's
            self._nodes[at].launch(self._bench.mark)
        self._clock.reset(False)
        if are_all_up and self._bench.description.stdin:
            await self._until(lambda: self._clock.seconds >= _MOMENT)
            for node in self._nodes:
                node.type()
            self._clock.reset(False)

    def _has_run_on(self, awaited: list[Relay]) -> bool:
        """Whether the rest of the ring has done what it can without the node or the link."""
        has_begun = bool(awaited) and all(link.size for link in awaited)
        wait = self._longest_reaction if has_begun else self._bench.longest_start
        return self._clock.seconds >= _MOMENT + 1.5 * wait

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not (self._ending or condition()):
            # A look costs time, and a ring that has long been still needs few.
            pause = min(max(TICK, self._clock.seconds / 3), _MOMENT)
            await asyncio.sleep(pause)
            nodes = zip(self._nodes, self._links, strict=True)
            launched = ((x.process.pid, bool(link.size)) for x, link in nodes if x.process)
            self._clock.tick(launched, pause)
            if self._bench.node_memory is None and any(link.size for link in self._links):
                self._note_memory()
            if self._is_endless():
                self._ending = "endless"
            elif time.monotonic() > self._bench.deadline:
                self._ending = "time"

    def _note_memory(self) -> None:
        pids = [
            x
            for node in self._nodes
            if node.process
            for x in self._bench.groups.of(node.process.pid)
        ]
        memory = 0
        for pid in pids:
            with suppress(psutil.Error):
                memory += psutil.Process(pid).memory_info().rss
        self._bench.node_memory = memory // self.n

    def _is_endless(self) -> bool:
        if (size := sum(link.size for link in self._links)) == self._counted:
            return False
        self._counted = size
        for link in self._links:
            sent = self._bench.reader.passages(link.connections)[0]
            announcements = sum(each.is_announcement for each in sent)
            too_many = len(sent) > message_budget(self.n) or announcements > 3 * self.n
            if too_many or link.size > MAX_BYTES:
                return True
        return False

    def _is_over(self) -> bool:
        bench, idle = self._bench, self._clock.seconds
        if all(node.status is not None for node in self._nodes):
            return idle > 2 * TICK  # for their last words to be read
        if idle >= max(bench.patience, 3 * self._clock.longest):
            return True
        is_quiet = self._is_spare and idle >= _QUIET + 2 * self._longest_reaction
        return is_quiet and not bench.description.exits and self._all_know()

    def _all_know(self) -> bool:
        reader, links = self._bench.reader, self._links
        if any(link.waiting for link in links):
            return False
        if reader.shows_leaders:
            return all(reader.said(node.output()).leaders for node in self._nodes)
        return self._is_announced()

    def _is_announced(self) -> bool:
        sent = (self._bench.reader.passages(link.connections)[0] for link in self._links)
        return sum(any(x.is_announcement for x in each) for each in sent) >= self.n - 1

    async def _flush(self) -> None:
        """A node that runs for ever may write its file only when Ctrl-C ends it."""
        reader, self._outputs = self._bench.reader, [node.output() for node in self._nodes]
        mute = [at for at, each in enumerate(self._outputs) if not reader.said(each).leaders]
        if not reader.shows_leaders or self._bench.description.exits or self._ending:
            return
        for at in mute:
            self._nodes[at].signal(signal.SIGINT)
        self._clock.reset(False)
        await self._until(lambda: not mute or self._clock.seconds >= _MOMENT)
        for at in mute:
            if reader.said(later := self._nodes[at].output()).leaders:
                self._outputs[at] = later

    def _seen(self, at: int, status: int | None) -> NodeSeen:
        reader, link, output = self._bench.reader, self._links[at], self._outputs[at]
        return NodeSeen(
            self._ids[at] if self._ids else None,
            *reader.passages(link.connections),
            reader.said(output),
            output,
            status,
            bool(link.connections),
            self._links[at - 1].has_reached,
        )
