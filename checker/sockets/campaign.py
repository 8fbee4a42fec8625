"""Runs rings side by side, until all that was to be tried has been."""

import asyncio
import math
import resource
from collections import Counter
from collections.abc import Callable, Hashable
from itertools import count

from checker.limits import Limits, usable_cores
from checker.sockets.findings import findings_of
from checker.sockets.idleness import TICK
from checker.sockets.recording import RecordedRun
from checker.sockets.ring_run import Bench, RingRun, RingSeen
from checker.sockets.schedules import KINDS, SPLIT, LinkSchedule, RingCase, odds_against
from model.rings import Ring
from spec.errors import InputError

_MOST_WAVES = 12
_FEWEST_NODES, _MOST_NODES = 4, 160  # at once
_FILES_A_NODE, _OTHER_FILES = 9, 100
_STARTING_A_CORE = 3
_SHOWN_BYTES = 600


class Campaign:
    def __init__(
        self,
        bench: Bench,
        wanted: dict[Hashable, RingCase],
        ids_for: Callable[[Ring], Ring | None],  # None where the program draws its own
        record: Callable[[RingSeen], RecordedRun],
        on_progress: Callable[[int], None],
    ) -> None:
        self._bench, self._ids_for, self._record = bench, ids_for, record
        self._on_progress = on_progress
        self.wanted, self.missing = wanted, dict(wanted)
        self.seen: list[RingSeen] = []
        self._memory = Limits().memory() // 2
        self._folders, self._cores, self._has_failed = count(), usable_cores(), False
        self._running: set[RingRun] = set()
        self._turn = asyncio.Lock()

    async def run(self) -> None:
        watching = asyncio.create_task(self._watch())
        first = RingCase((2, 1), LinkSchedule()) if len(self.wanted) > 1 else None
        try:
            async with asyncio.TaskGroup() as rings:
                # One ring first shows whether the description fits, and how large a node is.
                pilot = rings.create_task(
                    self._run(first or next(iter(self.wanted.values())), True)
                )
                while self._bench.node_memory is None and not pilot.done():
                    await asyncio.sleep(TICK)
                for wave in range(_MOST_WAVES):
                    runs = (
                        self._run(case, is_spare=bool(copy))
                        for copy, case in self._wave()
                        if wave or (first and (copy, case) != (0, first))
                    )
                    await asyncio.gather(*map(rings.create_task, runs), pilot)
                    if self._has_failed or not self.missing or self._is_cut:
                        break
        except* InputError as errors:
            raise errors.exceptions[0] from None
        finally:
            watching.cancel()

    @property
    def _is_cut(self) -> bool:
        return any(each.ending == "time" for each in self.seen)

    async def _watch(self) -> None:
        while True:
            self._bench.groups.refresh()
            self._on_progress(len(self.seen))
            await asyncio.sleep(2 * TICK)

    def _wave(self) -> list[tuple[int, RingCase]]:
        """Drawn ids cannot be chosen, so a case then has several numbered copies."""
        if self._ids_for((1, 2)):
            return [(0, case) for case in self.missing.values()]
        alike = Counter((x.schedule.kind, len(x.ranks)) for x in self.missing.values())
        sizes = Counter(len(x.ranks) for goal, x in self.missing.items() if goal == x.ranks)
        cases: list[tuple[int, RingCase]] = []
        for goal, case in self.missing.items():
            n = len(case.ranks)
            sharing = sizes[n] if goal == case.ranks else alike[case.schedule.kind, n]
            odds = odds_against(goal, case)
            cases += enumerate([case] * (1 if odds == 1 else math.ceil(3 * odds / sharing)))
        # The spare ones last, by when many are no longer needed, and otherwise the slowest first.
        return sorted(cases, key=lambda each: (each[0], -KINDS.index(each[1].schedule.kind)))

    @property
    def _room(self) -> int:
        """For nodes at once. Most sleep, so there can be far more than cores."""
        if (memory := self._bench.node_memory) is None:
            return _FEWEST_NODES
        files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        by_files = (files - _OTHER_FILES) // _FILES_A_NODE if files > 0 else _MOST_NODES
        return min(by_files, self._memory // max(memory, 1), _MOST_NODES)

    def _may_launch(self, n: int) -> bool:
        starting = sum(ring.starting for ring in self._running)
        running = sum(ring.n for ring in self._running)
        return not running or (
            starting < _STARTING_A_CORE * self._cores and running + n <= self._room
        )

    def _is_of_use(self, case: RingCase) -> bool:
        return any(
            len(x.ranks) == len(case.ranks)
            and (goal == x.ranks or x.schedule.kind == case.schedule.kind)
            for goal, x in self.missing.items()
        )

    async def _run(self, case: RingCase, is_pilot: bool = False, is_spare: bool = False) -> None:
        n = len(case.ranks)
        async with self._turn:
            while not self._may_launch(n) or (
                is_spare and any(x.is_stalled for x in self._running)
            ):
                await asyncio.sleep(TICK / 2)
            if self._is_cut or (is_spare and (self._has_failed or not self._is_of_use(case))):
                return
            ring = RingRun(self._bench, n, self._ids_for(case.ranks), case.schedule, is_spare)
            self._running.add(ring)
        folder = self._bench.master.with_name(str(next(self._folders)))
        seen = await ring.run(folder)
        self._running.remove(ring)
        if is_pilot and seen.ending != "time" and case.schedule == LinkSchedule():
            _require_fitting(seen)
        self.seen.append(seen)
        run = self._record(seen)
        self._has_failed |= case.schedule.kind != SPLIT and bool(findings_of(run))
        # A ring that a split message stops may never show its ids.
        ranks = run.ranks or (case.ranks if case.schedule.kind == SPLIT else None)
        for goal in (
            RingCase(ranks, case.schedule).covers() if ranks and seen.ending != "time" else ()
        ):
            self.missing.pop(goal, None)


def _require_fitting(seen: RingSeen) -> None:
    nodes = seen.nodes
    if not any(node.has_connected for node in nodes):
        problem = "no node connected to $next_port"
    elif not any(node.has_listened for node in nodes):
        problem = "nothing listened on $port, at 127.0.0.1"
    elif not any(node.sent for node in nodes) and (unread := [x for y in nodes for x in y.unread]):
        problem = f"these bytes match no pattern of `wire`: {b''.join(unread[:3])[:200]!r}"
    else:
        return
    node = max(nodes, key=lambda each: bool(each.status))
    fate = "" if node.status is None else f" It ended with status {node.status}."
    printed = "".join(
        f"\n{name}:\n{text.strip()[-_SHOWN_BYTES:]}" for name, text in node.output.items()
    )
    advice = "" if node.status is not None else " If it waits for Enter, give `stdin`."
    raise InputError(
        f"{problem}.{fate}{advice * problem.startswith('no node')}\n"
        + (f"This is what a node printed.{printed}" if printed else "The node printed nothing.")
    )
