"""Searches a whole task as sets, and gives the same tally as the explicit engine."""

import threading
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial

from checker.explore import flags as f
from checker.explore.part_table import Lore, Relearn
from checker.explore.progress import OnProgress, Progress
from checker.explore.symbolic import job as j
from checker.explore.symbolic.alphabet import Undecidable
from checker.explore.symbolic.diagram import Diagram, Stopped
from checker.explore.symbolic.runs import Runs
from checker.explore.symbolic.space import Space
from checker.explore.symbolic.spelt_links import SpeltLinks
from checker.explore.symbolic.whole_links import WholeLinks
from checker.explore.tally import Tally, Witness
from checker.explore.task import Task
from model.parts.part import Action
from model.rings import Ring
from model.runs.trace import Trace
from model.setting import Extra
from spec.properties import Property

_TICK = 0.1
_GRACE = 0.5  # for the thread to stop, which one stuck in a handler never does
_STACK_BYTES = 64 << 20
_starting = threading.Lock()


def sweep_as_sets(task: Task, most_messages: int, on_progress: OnProgress | None) -> Tally:
    """Raises `Undecidable`. The kernel runs on a thread of its own, so that Ctrl-C is heard."""
    search, outcome = _SetSearch(task, most_messages), Future[Tally]()

    def work() -> None:
        try:
            outcome.set_result(search.run())
        except BaseException as error:
            outcome.set_exception(error)

    try:
        with _starting:
            usual = threading.stack_size(_STACK_BYTES)
            try:
                threading.Thread(target=work, daemon=True).start()
            finally:
                threading.stack_size(usual)
        while not wait([outcome], _TICK).done:
            if on_progress:
                on_progress(Progress(0, task.ring_count, 0, search.nodes))
        return outcome.result()
    except KeyboardInterrupt:
        return Tally(interrupted=True)
    except MemoryError:
        return Tally(flags=f.MEMORY_LIMIT)
    finally:
        search.stop()
        wait([outcome], _GRACE)


class _SetSearch:
    def __init__(self, task: Task, most_messages: int) -> None:
        self._task, self._most_messages = task, most_messages
        self._judge, self._lore = task.first_system.judge, Lore()
        self._diagram: Diagram | None = None
        self._stopped = False

    @property
    def nodes(self) -> int:
        return self._diagram.job.node_count if self._diagram else 0

    def stop(self) -> None:
        self._stopped = True
        if self._diagram:
            self._diagram.job.stop = j.ASKED_TO

    def run(self) -> Tally:
        tally = Tally(rings=self._task.ring_count)
        self._judge_states(self._explored(counting=False), tally)
        if self._judge.bounds:
            self._weigh(self._explored(counting=True), tally)
        tally.struck, tally.shown = (
            frozenset(self._lore.struck),
            frozenset(self._task.handlers.shown),
        )
        return tally

    def _explored(self, counting: bool) -> Space:
        task = self._task
        while not self._lore.draws:
            self._diagram = None  # frees its memory first
            kind = (
                WholeLinks
                if task.first_system.extras(Extra.FAULTS, Extra.OWED_STARTS)
                else SpeltLinks
            )
            alphabet = kind(task, self._lore, counting, self._most_messages)
            self._diagram = Diagram(alphabet, task.max_bytes)
            if self._stopped:
                raise Stopped
            with suppress(Relearn):
                space = Space(task, self._diagram)
                space.explore()
                return space
        raise Undecidable("chances need the graph of single states")

    def _judge_states(self, space: Space, tally: Tally) -> None:
        runs = Runs(space)
        for budget in space.reached:
            (_, counts), (words, own) = space.count(budget), space.enter(budget)
            tally.states += counts.states
            tally.transitions += counts.transitions
            broken = 0
            for view in space.diagram.views(j.BLANK, words):
                broken |= space.broken(own | view)
                tally.flags |= view.flags & f.BOUNDS
            for bit, each in enumerate(self._judge.properties):
                if each.name in tally.witnesses:
                    continue
                word = runs.word_before_timer(budget, bit)
                if broken >> bit & 1:
                    word = runs.word_with(budget, partial(space.breaks, bit))
                if word:
                    tally.offer(each.name, self._witness(each, *runs.run_to(budget, word)))

    def _weigh(self, space: Space, tally: Tally) -> None:
        for budget in space.reached:
            words, counts = space.count(budget)
            for each in self._judge.traffic(counts.heaviest, 0):
                if each.name not in tally.witnesses:
                    word = space.alphabet.unstamped(space.diagram.heaviest_word(words))
                    run = Runs(space).run_to(budget, word)
                    tally.offer(each.name, self._witness(each, *run))

    def _witness(self, each: Property, ring: Ring, actions: list[Action]) -> Witness:
        """Takes the run through the model, up to where it goes wrong."""
        top = ring.index(max(ring))
        system = self._task.system(
            ring[top:] + ring[:top] if self._task.every_order else self._task.ids
        )
        trace = Trace.of(system, actions)
        if violation := trace.violations().get(each.name):
            actions = actions[: violation.step]
        else:  # a step from there breaks it, or else it rests on a message of unknown meaning
            actions += [x.action for x in trace.final().options() if each in x.breaks][:1]
        return Witness.of(system, 0, actions, None)
