"""What is asked of a ring's finished graph: its cycles, its counts and a user's own properties."""

import math
from collections import defaultdict
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from checker.explore import flags as f
from checker.explore.explicit.engine import Engine
from checker.explore.explicit.graph import Graph
from checker.explore.tally import Tally, Witness
from checker.explore.task import Task
from model.parts.part import Action
from model.rings import Ring
from spec.own import OwnProperty
from spec.properties import Property

if TYPE_CHECKING:
    from checker.explore.explicit.lassos import Lassos
    from checker.explore.explicit.own_properties import OwnProperties

_LASSO_BYTES_AN_EDGE = 64
_OWN_BYTES_A_STATE_AND_SLOT = 24


class Closer:
    """For one engine. It offers a run only if it has offered none as short for that property."""

    def __init__(self, task: Task, engine: Engine) -> None:
        self._task, self._engine, self._job = task, engine, engine.job
        self._judge = task.first_system.judge
        self.shortest: dict[Property, int] = defaultdict(lambda: f.NEVER)

    @property
    def needs_lassos(self) -> bool:
        return bool(self._job.flags & f.CYCLIC) and not self._task.scenario.safety_only

    def close(self, tally: Tally, order: Ring, rank: int) -> None:
        """Adds to the tally. Raises MemoryError past the memory limit."""
        job, engine, task = self._job, self._engine, self._task
        self._tally, self._rank = tally, rank
        self._graph = cache(lambda: Graph(engine, task.system(task.ring_of(order))))
        whole = not job.flags & (f.LIMITS | f.BOUNDS)
        escapes = whole and engine.lore.draws and engine.escapes()
        # At once, since counting overwrites the order that `escapes` has left for it.
        expected = engine.expectation() if escapes else None
        lassos = self._lassos() if self.needs_lassos and not escapes else None
        counts = None
        if whole and not job.flags & f.CYCLIC and (self._task.count or self._judge.bounds):
            counts = engine.count()
        if counts and self._task.count:
            tally.count(*counts)
        if span := expected if escapes else counts:
            tally.expect(*span[:2])
        for bit, each in enumerate(self._judge.properties) if lassos else ():
            marks = self._graph().marks
            fails = marks & f.EXCUSED == 0 if each.forbids_endless_runs else marks >> bit & 1 == 1
            self._offer_lasso(each, lassos, fails, int(engine.arrays["shortest"][bit]))
        for each in self._judge.own if not job.flags & f.MEMORY_LIMIT else ():
            if each.reads_states:
                self._ask(each, lassos)
            elif each.kind == "message_bound":
                self._weigh(each, counts and counts[1])

    def _lassos(self) -> "Lassos":
        from checker.explore.explicit.lassos import Lassos

        self._require_room(self._job.edge_count * _LASSO_BYTES_AN_EDGE)
        return Lassos(self._graph())

    def _require_room(self, size: int) -> None:
        if size > self._job.max_bytes:
            raise MemoryError

    def _offer(self, each: Property, actions: list[Action], loop: int | None = None) -> None:
        if len(actions) < self.shortest[each]:
            self.shortest[each] = len(actions)
            witness = Witness.of(self._graph().system, self._rank, actions, loop)
            self._tally.offer(each.name, witness)

    def _offer_lasso(
        self,
        each: Property,
        lassos: "Lassos | None",
        fails: NDArray[np.bool_],
        to_beat: int = f.NEVER,
    ) -> None:
        graph, to_beat = self._graph(), min(self.shortest[each], to_beat)
        state = lassos.nearest(fails) if lassos else None
        if lassos and state is not None and graph.depth_of(state) + 1 < to_beat:
            loop = lassos.loop_from(state)
            if graph.depth_of(state) + len(loop) < to_beat:
                self._offer(each, graph.run_to(state) + loop, graph.depth_of(state))

    @cached_property
    def _own(self) -> "OwnProperties":
        from checker.explore.explicit.own_properties import OwnProperties

        return OwnProperties()

    def _ask(self, each: OwnProperty, lassos: "Lassos | None") -> None:
        graph, job = self._graph(), self._job
        self._require_room(job.state_count * job.slot_count * _OWN_BYTES_A_STATE_AND_SLOT)
        if each.kind == "each_step":
            self._require_room(job.edge_count * _LASSO_BYTES_AN_EDGE)
            for edge in np.flatnonzero(self._own.false_steps(graph, each))[:1].tolist():
                source = int(graph.sources[edge])
                if graph.depth_of(source) + 1 < self.shortest[each]:
                    self._offer(each, [*graph.run_to(source), graph.label(edge).action])
            return
        among = stops = np.ones(graph.expanded, bool)
        if each.kind == "at_end":
            may_end = graph.marks & f.MAY_BE_AN_END != 0
            among = stops = may_end & (graph.marks & f.AT_REST != 0)
            if lassos:
                among = stops | (lassos.on_fair_cycle & may_end)
        telling = self._own.telling_states(graph, each, among)
        for state in np.flatnonzero(telling & stops)[:1].tolist():
            if graph.depth_of(state) < self.shortest[each]:
                self._offer(each, graph.run_to(state))
        if each.kind == "at_end":
            self._offer_lasso(each, lassos, telling)

    def _weigh(self, each: OwnProperty, most_to_an_end: int | None) -> None:
        from checker.explore.explicit.own_properties import run_past

        bound, scenario = self._judge.bounds[each], self._task.scenario
        # Where nothing fails, every run that sends anything can go on to an end.
        calm = not (scenario.faults or scenario.dead or self._judge.protocol.needs_majority)
        if bound == math.inf or (calm and most_to_an_end is not None and most_to_an_end <= bound):
            return
        self._require_room(self._job.edge_count * _LASSO_BYTES_AN_EDGE)
        if (actions := run_past(self._graph(), bound, self.shortest[each] - 1)) is not None:
            self._offer(each, actions)
