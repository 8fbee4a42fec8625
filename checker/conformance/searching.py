"""Runs the explorer on a program's answers."""

import dataclasses
import math
import random
from collections.abc import Callable, Collection, Iterable
from itertools import islice
from typing import Any, TypeAlias

from checker.conformance.foreign import Foreign, ForeignState, Sources, aim_at
from checker.conformance.history import NodeHistory
from checker.conformance.oracle import Oracle
from checker.conformance.renewal import Renewals
from checker.conformance.result import Replay
from checker.conformance.rule_comparison import RuleComparison
from checker.conformance.settings import Settings, Trial
from checker.explore.result import CheckResult, Shortfall
from checker.explore.search import search
from checker.limits import Limits
from model.handlers import Handlers
from model.rings import arrangements
from model.runs.execution import Execution
from model.runs.simulator import simulate
from model.runs.trace import Trace
from model.setting import GOAL_UNREACHED
from model.system import System

# Takes the size of ring that is being searched, and the number of histories so far.
OnProgress: TypeAlias = Callable[[int, int], None]
_HISTORIES_BEFORE_DEEP_RUNS, _DEEP_RUNS, _SAMPLED_RUNS = 2000, 30, 200
_FAULT = 0.1  # its weight in a deep run, beside a step that has to happen


class Searcher:
    def __init__(self, oracle: Oracle, settings: Settings, on_progress: OnProgress | None) -> None:
        self.oracle, self.settings = oracle, settings
        self.comparison = RuleComparison(settings.standard, settings, oracle.wire.bodies)
        self.renewals = Renewals(oracle.histories, self.comparison)
        self.sources = Sources(settings, oracle, self.comparison, self.renewals)
        self.recorded = Foreign(self.sources, asks=False)
        self._on_progress = on_progress

    def search(self, trial: Trial) -> tuple[CheckResult, Trace | None]:
        """The result of a trial, and the shortest run to a misbehaviour."""
        oracle, asking = self.oracle, Foreign(self.sources)
        if trial.scenario.elections > 1:  # the later ones are read in the light of the first
            oracle.open(trial.ids)
            self.check(asking, trial, elections=1)
        pause_after = math.inf if oracle.forgives else _HISTORIES_BEFORE_DEEP_RUNS
        while True:
            oracle.open(trial.ids, pause_after)
            result = self.check(asking, trial, count=None)
            is_whole = oracle.is_open
            if oracle.is_paused:
                oracle.open(trial.ids, pause_after := math.inf)
                self._run_deep(asking, trial)
            if oracle.unreliable:
                return result, self.run_to([oracle.unreliable.history], [trial])
            # The explorer also asks about timers that no run lets fire. A failure there is none.
            run = self.run_to(oracle.failed, [trial])
            if run or is_whole or oracle.limit or oracle.is_spent:
                return result, run

    def sample(self, trial: Trial) -> tuple[CheckResult, Trace | None]:
        """The same as `search`, of random runs and of all that has been asked so far."""
        self.oracle.open(trial.ids)
        self._run_deep(Foreign(self.sources), trial, _SAMPLED_RUNS)
        return self.check(self.recorded, trial), self.run_to(self.oracle.failed, [trial])

    def _run_deep(self, asking: Foreign, trial: Trial, runs: int = _DEEP_RUNS) -> None:
        """Takes random runs to their ends. A search in breadth may never get to a long one."""
        oracle, chance, handlers = self.oracle, random.Random(0), Handlers(asking)
        rings = list(islice(arrangements(trial.ids), 24)) if trial.every_order else [trial.ids]
        for _ in range(runs * (1 + 4 * bool(trial.scenario.budgets))):
            run = Execution(System(handlers, chance.choice(rings), trial.scenario, aim_at()))
            while oracle.is_open and not oracle.is_out_of_time() and (options := run.options()):
                weights = [1 if x.obligatory or x.kind == "start" else _FAULT for x in options]
                if (step := chance.choices(options, weights)[0]).bound:
                    break
                run.take(step)
                if not step.obligatory and not step.handled and chance.random() < _FAULT:
                    break  # such steps may go on for ever

    def run_to(self, targets: Collection[NodeHistory], trials: Iterable[Trial]) -> Trace | None:
        """The shortest run on the smallest ring that takes a node through one of the histories."""
        for trial in trials if targets else ():
            result = self.check(self.recorded, trial, targets=targets)
            if found := result.traces.get(GOAL_UNREACHED.name):
                system = System(self.recorded, found.ring, found.system.scenario, aim_at())
                return Trace.of(system, (step.action for step in found.steps))
            if result.incomplete:
                self.oracle.limit = self.oracle.limit or result.incomplete
        return None

    def is_unfair(self, run: Trace) -> bool:
        """Whether a long run needs a step put off throughout its second half to go on."""
        half = len(run.steps) // 2
        later = islice(run.walk(), half, len(run.steps))
        due = [{step.action for step in state.options() if step.obligatory} for state in later]
        if not due or set.intersection(*due) <= {step.action for step in run.steps[half:]}:
            return False
        self.oracle.open(run.ring)
        system = System(Foreign(self.sources), run.ring, run.system.scenario, aim_at())
        fair = simulate(system, after=run.steps[:half])
        return not any(step.obligatory for step in fair.final().options())

    def check(
        self,
        protocol: Foreign,
        trial: Trial,
        count: bool | None = False,
        targets: Collection[NodeHistory] = (),
        **changes: Any,
    ) -> CheckResult:
        report = self._on_progress or (lambda size, histories: None)
        result = search(
            protocol,
            trial.ids,
            dataclasses.replace(trial.scenario, **changes),
            every_order=trial.every_order,
            aim=aim_at(targets),
            deadline=min(
                self.oracle.deadline, self.oracle.ration_ends if protocol.asks else math.inf
            ),
            limits=Limits(max_memory=self.settings.max_memory),
            count=count,
            workers=1,  # so that histories are asked in the same order on every run
            on_progress=lambda _: report(len(trial.ids), len(self.oracle.histories)),
        )
        if result.interrupted:
            raise KeyboardInterrupt
        if result.shortfall is None:
            return result
        self.oracle.is_out_of_time()
        # The advice is on options that only `check` has.
        return dataclasses.replace(result, shortfall=Shortfall(result.shortfall.cause))

    def histories_in(self, trace: Trace) -> list[NodeHistory]:
        """Where each node is at the outset, and then the acting node after each step."""
        first = next(trace.walk())
        states = [first.process(id).state for id in trace.ring]
        states += [step.handled.reaction.state for step in trace.steps if step.handled]
        found = (
            self.recorded.history(state) for state in states if isinstance(state, ForeignState)
        )
        return [history for history in found if history]

    def replay(self, trace: Trace, culprit: NodeHistory | None = None) -> Replay:
        """Blames, unless told whom, the first node to leave the rules, or else the last to act."""
        histories = self.histories_in(trace)
        latest = {history.me: history for history in histories}
        culprit = culprit or next(iter(self.comparison.departures(histories)), None)
        if culprit and culprit.steps()[-1] not in latest.get(culprit.me, culprit).steps()[:-1]:
            latest[culprit.me] = culprit  # it has crashed since, and begun another history
        blamed = culprit or (histories[-1] if histories else None)
        inputs = {id: history.transcript() for id, history in latest.items()}
        return Replay(inputs, blamed.me if blamed else None)


def is_cut(trace: Trace) -> bool:
    """Whether the run takes a step to which the program gave no answer."""
    return any(step.bound for step in trace.steps)
