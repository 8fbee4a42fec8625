"""Runs one schedule through the model, with faults where cues put them."""

import random
from collections import deque
from collections.abc import Callable, Sequence
from itertools import islice

from model.parts.step import Step
from model.runs.agenda import Agenda
from model.runs.failures import with_run
from model.runs.fault_script import AT_THE_END, Cue
from model.runs.narration import describe_action
from model.runs.trace import Trace
from model.system import System
from spec.errors import HandlerFailed, InputError

MOST_STEPS = 200_000


def step_limit(n: int, most: int = MOST_STEPS) -> int:
    """Where a run on a ring of `n` is cut by default: far past any election that ends."""
    return min(most, 5_000 + 20 * n * n)


def simulate(
    system: System,
    seed: int | None = None,
    max_steps: int | None = None,
    cues: Sequence[Cue] = (),
    after: Sequence[Step] = (),
    on_progress: Callable[[int], None] = lambda steps: None,
) -> Trace:
    """One run, which begins with the steps `after`. Faults happen only where a cue says.

    It stops at an end, before a step past a bound, when a fair loop closes, or at `max_steps`.
    """
    schedule = Schedule(system, seed, cues)
    for step in after:
        schedule.take(step)
    try:
        while schedule.advance(max_steps):
            on_progress(len(schedule.steps))
    except HandlerFailed as error:
        raise with_run(str(error), schedule.trace()) from error
    schedule.require_script_done(max_steps)
    return schedule.trace()


class Schedule:
    """Chooses steps: the one that has waited longest, or with a seed, any."""

    def __init__(self, system: System, seed: int | None = None, cues: Sequence[Cue] = ()) -> None:
        self.system = system
        self.agenda = Agenda(system)
        self.steps: list[Step] = []
        self.loop: int | None = None
        self._seed = seed
        self._draws = random.Random(f"draws {seed}")
        self._chance = random.Random(f"schedule {seed}")
        self._script = deque(cue for cue in cues if cue.text)
        self.drawn = [cue for cue in cues if not cue.text]  # those that have yet to happen
        self._starters = self._initiators()
        self._fingerprint = 0  # of the state. It only suggests a loop, which is then checked
        self._visits = {0: 0}
        for cue in self._script:
            if strangers := set(cue.ids) - system.members:
                raise InputError(f"the cue {cue.text!r} names {min(strangers)}, not in the ring.")

    def _initiators(self) -> deque[int | None]:
        """Those who have yet to start in this election. Each starts once."""
        scripted = {cue.ids for cue in self._script if cue.kind == "start"}
        named = dict.fromkeys(self.system.scenario.initiators or self.system.ring)
        ids = [id for id in named if (id,) not in scripted]
        if self._seed is not None:
            self._chance.shuffle(ids)
        return deque(ids)

    def trace(self) -> Trace:
        return Trace(self.system, tuple(self.steps), self.loop)

    def advance(self, max_steps: int | None = None) -> bool:
        """Takes the next step, unless the run stops here."""
        if self.loop is not None or len(self.steps) >= self._limit(max_steps):
            return False
        step = self.suggest()
        if step is None or step.bound:
            return False
        self.take(step)
        return True

    def _limit(self, max_steps: int | None) -> int:
        return step_limit(len(self.system.ring)) if max_steps is None else max_steps

    def suggest(self) -> Step | None:
        """The step that comes next. A cue that it follows is used up."""
        step = (
            self._cued(len(self.steps) + 1)
            or self._ordinary()
            or self._cued(AT_THE_END)
            or next(self.agenda.possible("next-election"), None)
        )
        return step if step is None or step.action.choice is None else self._drawn(step)

    def _drawn(self, step: Step) -> Step:
        """One of the handler's reactions: by their weights, or without any, evenly."""
        variants = self.agenda.variants(step)
        weights = [(each.handled and each.handled.chance) or 1 for each in variants]
        return self._draws.choices(variants, weights)[0]

    def take(self, step: Step) -> None:
        for address, value in step.changes.items():
            old = self.agenda.values[address]
            self._fingerprint ^= hash((address, old)) ^ hash((address, value))
        self.agenda.take(step)
        self.steps.append(step)
        if step.action.kind == "next-election":
            self._starters = self._initiators()
        elif step.action.kind == "start" and step.action.process in self._starters:
            self._starters.remove(step.action.process)
        waiting = (*islice(self._script, 1), *self.drawn)
        forced = step.obligatory and step.action.choice is None
        if not forced or any(len(self.steps) < cue.step < AT_THE_END for cue in waiting):
            self._visits.clear()  # a loop must not hang on a choice, nor pre-empt a cue
        first_visit = self._visits.setdefault(self._fingerprint, len(self.steps))
        if first_visit < len(self.steps):
            lasso = Trace(self.system, tuple(self.steps), first_visit)
            self.loop = first_visit if lasso.loops_fairly() else None

    def _cued(self, number: int) -> Step | None:
        script = self._script
        if script and script[0].step <= number:
            for step in script[0].steps(self.agenda):
                script.popleft()
                return step
        for cue in self.drawn:
            if cue.step <= number and (steps := self._meanings(cue)):
                self.drawn.remove(cue)
                return self._chance.choice(steps)
        return None

    def _meanings(self, cue: Cue) -> list[Step]:
        steps = list(cue.steps(self.agenda))
        if cue.kind == "crash":  # also between receiving and sending
            steps += cue._replace(crash_after=0).steps(self.agenda)
        return steps

    def _ordinary(self) -> Step | None:
        due, start, write = self.agenda.due(), self._next_start(), self._next_write()
        urgent = self.system.scenario.start == "first"
        if self._seed is not None:
            forced = [start] if start and urgent else []
            steps = forced or [*due, *filter(None, (start, write))]
            return self._chance.choice(steps) if steps else None
        # Starts that are free to come late take turns with the other steps.
        just_started = bool(self.steps) and self.steps[-1].action.kind == "start"
        if start and (urgent or not just_started):
            return start
        return write or next(iter(due), start)

    def _next_start(self) -> Step | None:
        """The start of the next initiator in line. One that cannot start now misses its turn."""
        while self._starters:
            for step in self.agenda.possible("start", self._starters[0]):
                return step
            self._starters.popleft()
        return None

    def _next_write(self) -> Step | None:
        for step in self.agenda.possible("write"):
            held = (cue for cue in self._script if cue.kind == "write")
            if not any(cue.describes(step.action, self.system.members) for cue in held):
                return step
        return None

    def require_script_done(self, max_steps: int | None) -> None:
        if not self._script:
            return
        cue, count = self._script[0], len(self.steps)
        if count >= self._limit(max_steps):
            raise InputError(f"the run was cut at {count:,} steps, before the cue {cue.text!r}.")
        similar = islice(cue._replace(ids=(), message=None).steps(self.agenda), 5)
        hint = "; ".join(describe_action(step.action) for step in similar)
        raise InputError(
            f"the cue {cue.text!r} was never possible from its turn on, in a run of {count:,} "
            f"steps. {f'At the end these were: {hint}.' if hint else _advice(cue)}"
        )


def _advice(cue: Cue) -> str:
    if cue.kind in ("duplicate-ids", "absent", "stale"):
        return "It belongs at the outset, as step 1."
    if cue.kind == "start":
        return "Only an initiator starts, if its guard lets it, and late only with --start any."
    return "Run without it to see which steps there are."
