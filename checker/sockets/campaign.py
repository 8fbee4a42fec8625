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
from checker.sockets.recording import Recording
from checker.sockets.ring_run import Bench, RingRun, RingSeen
from checker.sockets.schedules import SPLIT, Case, LinkSchedule, odds_against
from model.rings import Ring
from spec.errors import InputError

_MOST_WAVES = 12
_FEWEST_NODES, _MOST_NODES = 4, 160  # at once
_FILES_A_NODE, _OTHER_FILES = 9, 100
_OVERBOOKING = 2  # of the cores
_SHOWN_BYTES = 600


class Campaign:
    def __init__(
        self,
        bench: Bench,
        wanted: dict[Hashable, Case],
        ids_for: Callable[[Ring], Ring | None],  # None where the program draws its own
        record: Callable[[RingSeen], Recording],
        on_progress: Callable[[int], None],
    ) -> None:
        self._bench, self._ids_for, self._record = bench, ids_for, record
        self._on_progress = on_progress
        self.wanted, self.missing = wanted, dict(wanted)
        self.seen: list[RingSeen] = []
        self._memory = Limits().memory() // 2
        self._folders, self._running, self._has_failed = count(), 0, False

    async def run(self) -> None:
        watching = asyncio.create_task(self._watch())
        first = Case((2, 1), LinkSchedule()) if len(self.wanted) > 1 else None
        try:
            async with asyncio.TaskGroup() as rings:
                # One ring first shows whether the description fits, and what a node costs.
                pilot = rings.create_task(
                    self._run(first or next(iter(self.wanted.values())), True)
                )
                while self._bench.cost is None and not pilot.done():
                    await asyncio.sleep(TICK)
                for wave in range(_MOST_WAVES):
                    cases = [x for x in self._wave() if wave or (first and x != first)]
                    await asyncio.gather(*(rings.create_task(self._run(x)) for x in cases), pilot)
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

    def _wave(self) -> list[Case]:
        """Drawn ids cannot be chosen, so there are then more rings than goals."""
        if self._ids_for((1, 2)):
            return list(self.missing.values())
        alike = Counter((x.schedule.kind, len(x.ranks)) for x in self.missing.values())
        sizes = Counter(len(x.ranks) for goal, x in self.missing.items() if goal == x.ranks)
        cases = []
        for goal, case in self.missing.items():
            n = len(case.ranks)
            sharing = sizes[n] if goal == case.ranks else alike[case.schedule.kind, n]
            odds = odds_against(goal, case)
            cases += [case] * (1 if odds == 1 else math.ceil(2 * odds / sharing))
        return cases

    @property
    def _room(self) -> int:
        """For nodes at once. Most sleep, so there can be far more than cores."""
        if (cost := self._bench.cost) is None:
            return _FEWEST_NODES
        by_cores = _OVERBOOKING * usable_cores() * cost.seconds / max(cost.computing, 0.01)
        files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        by_files = (files - _OTHER_FILES) // _FILES_A_NODE if files > 0 else _MOST_NODES
        by_memory = self._memory // max(cost.memory, 1)
        return int(min(by_cores, by_files, by_memory, _MOST_NODES))

    async def _run(self, case: Case, is_pilot: bool = False) -> None:
        n = len(case.ranks)
        while self._running and self._running + n > self._room:
            await asyncio.sleep(TICK)
        if self._is_cut:
            return
        self._running += n
        await asyncio.sleep(0)  # a launch takes a moment, in which other rings must be served
        folder = self._bench.master.with_name(str(next(self._folders)))
        seen = await RingRun(self._bench, n, self._ids_for(case.ranks), case.schedule).run(folder)
        self._running -= n
        if is_pilot and seen.ending != "time":
            _require_fitting(seen)
        self.seen.append(seen)
        run = self._record(seen)
        self._has_failed |= case.schedule.kind != SPLIT and bool(findings_of(run))
        # A ring that a split message stops may never show its ids.
        ranks = run.ranks or (case.ranks if case.schedule.kind == SPLIT else None)
        for goal in Case(ranks, case.schedule).covers() if ranks and seen.ending != "time" else ():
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
        f"{problem}.{fate}{advice * problem.startswith('no node')} "
        + (f"This is what a node printed.{printed}" if printed else "The node printed nothing.")
    )
