"""Searches batches of rings on one thread, and turns the kernel's news into a tally."""

from checker.explore import flags as f
from checker.explore.explicit import job as j
from checker.explore.explicit.closing import Closer
from checker.explore.explicit.engine import Engine
from checker.explore.explicit.graph import Graph
from checker.explore.tally import Tally, Witness
from checker.explore.task import Task
from model.rings import Ring
from model.setting import Extra

# A reduced search proves nothing about a ring in which it meets one of these.
_SPOILS_REDUCTION = f.CYCLIC | f.BOUNDS | f.WITHDRAWS_EVIDENCE


class Worker:
    """Give it rising ranks: it reports a counterexample only if it has seen none as short."""

    def __init__(self, task: Task, paired: bool = False) -> None:
        self.task = task
        self.engine = Engine(task.first_system, task.max_states, task.max_bytes, paired)
        self.job = self.engine.job
        self._go_no_deeper_than_needed(Tally())
        # Queues in the kernel ask only that the links be those of a plain ring.
        tolerated = Extra.OWED_STARTS, Extra.TIMERS, Extra.ELECTIONS, Extra.RESOURCE
        plain, judge = not task.first_system.extras(*tolerated), task.first_system.judge
        self.engine.may_use_queues = plain and not (task.reduce or judge.reads_states)
        self._fresh_at = 0  # the rank at which the tables were last empty
        self._detail = task.count or bool(judge.own)
        self._closer = Closer(task, self.engine)

    def stop(self) -> None:
        """May be called from any thread."""
        self.job.stop = True

    def forget_counterexamples(self) -> None:
        self.engine.arrays["shortest"].fill(f.NEVER)
        self._closer.shortest.clear()

    def search(self, first: int, stop: int) -> Tally:
        tally, orders = Tally(), self.task.orders(first, stop)
        if self.task.first_system.depends_on_order:
            for rank, order in enumerate(orders, first):
                self._renew_tables(rank, order, False)
                self._search(tally, rank, [order])
                if tally.ends_the_sweep:
                    break
        else:
            self._search(tally, first, orders)
        tally.struck = frozenset(self.engine.lore.struck)
        tally.shown = frozenset(self.task.handlers.shown)
        return tally

    def _search(self, tally: Tally, first: int, orders: list[Ring]) -> None:
        engine, job, task = self.engine, self.job, self.task
        engine.begin(orders, reduce=task.reduce, detail=self._detail)
        while not tally.flags & f.LIMITS and (news := engine.resume()) != j.DONE:
            rank, order = first + job.ring_index, orders[job.ring_index]
            if news == j.STOPPED:
                tally.interrupted = True
                job.total_states += job.state_count
                job.total_edges += job.edge_count
                break
            if news == j.VIOLATED:
                self._witness_violations(tally, rank, order)
                self._go_no_deeper_than_needed(tally)
            elif news == j.CROWDED or (job.flags & f.MEMORY_LIMIT and rank != self._fresh_at):
                # Tables that earlier rings have filled must not decide this ring's verdict.
                self._renew_tables(rank, order, news == j.CROWDED or job.queues != 0)
                engine.restart(reduce=job.reduce, detail=job.detail)
            elif job.reduce and job.flags & _SPOILS_REDUCTION:
                tally.unreduced_rings += 1
                engine.restart(reduce=False, detail=self._detail)
            elif self._closer.needs_lassos and not job.detail:
                # The next rings will have cycles too, unless only this one was searched in full.
                self._detail |= not task.reduce
                engine.restart(reduce=False, detail=True)
            else:
                self._close_ring(tally, rank, order)
                engine.restart(reduce=task.reduce, detail=self._detail)
        tally.rings += job.ring_index
        tally.states += job.total_states
        tally.transitions += job.total_edges
        engine.earlier_states += job.total_states
        job.total_states = job.state_count = job.ring_index = 0

    def _go_no_deeper_than_needed(self, tally: Tally) -> None:
        if to_beat := self.task.to_beat:
            found = tally.witnesses
            longest = max(found[x].length if x in found else to_beat[x] for x in to_beat)
            self.job.max_depth = min(self.job.max_depth, longest + 1)

    def _renew_tables(self, rank: int, order: Ring, with_queues: bool) -> None:
        self.engine.use(self.task.system(self.task.ring_of(order)), with_queues)
        self._fresh_at = rank

    def _close_ring(self, tally: Tally, rank: int, order: Ring) -> None:
        job = self.job
        try:
            self._closer.close(tally, order, rank)
        except MemoryError:
            job.flags |= f.MEMORY_LIMIT
        if job.stop:  # a pass over the graph may have broken off
            job.flags |= f.GAVE_UP
        tally.unreduced_rings += self.task.reduce and self.engine.lore.draws
        tally.flags |= job.flags
        job.total_states += job.state_count
        job.total_edges += job.edge_count
        if job.flags & f.LIMITS:
            tally.out_of_facts = self.engine.out_of_facts
            # In a finite space the states soon far outnumber the values of any one part.
            cells = max(len(slot.cells) for slot in self.engine.tables.slots)
            counts_up = cells > 10_000 and 10 * cells > job.state_count
            tally.looks_unbounded = counts_up or bool(job.flags & (f.DEPTH_LIMIT | f.LINK_BOUND))
        else:
            job.ring_index += 1

    def _witness_violations(self, tally: Tally, rank: int, order: Ring) -> None:
        graph = Graph(self.engine, self.task.system(self.task.ring_of(order)))
        arrays = self.engine.arrays
        for bit, each in enumerate(graph.system.judge.properties):
            if self.job.fresh >> bit & 1:
                execution, actions = graph.follow(graph.path_to(int(arrays["culprits"][bit])))
                if len(actions) < arrays["shortest"][bit]:  # a step breaks it, and not a state
                    actions.append(next(s for s in execution.options() if each in s.breaks).action)
                tally.offer(each.name, Witness.of(graph.system, rank, actions, None))
