"""Takes a program through its trials, and keeps the worst that each has shown."""

import time
from collections.abc import Iterable

from checker.conformance.history import NodeHistory
from checker.conformance.misbehaviour import Misbehaviour
from checker.conformance.result import WIRE, Conformance, Incident, Replay, on_a_real_ring
from checker.conformance.searching import Searcher, is_cut
from checker.conformance.settings import SMALL, Trial
from checker.explore.result import CheckResult
from checker.verdicts import UNFINISHED, PropertyResult
from model.runs.trace import Trace

_WORST_FIRST = ("violated", "not-applicable", "not-checked", "inconclusive", "holds")
_ASKED_AGAIN_UP_TO = 2  # nodes, where each history costs a launch
_MOST_ASKED_AGAIN = 60
# What may be spent on a size that nobody asked for, and after a misbehaviour.
_OPTIONAL_HISTORIES, _OPTIONAL_UNTIL_SECONDS = 12_000, 15
_SAMPLED_HISTORIES, _SAMPLING_SECONDS = 2_000, 5
_HISTORIES_AFTER_FAILING, _SECONDS_AFTER_FAILING = 3_000, 15


class Trials:
    def __init__(self, found: Conformance, searcher: Searcher) -> None:
        self.found, self.searcher, self.oracle = found, searcher, searcher.oracle
        self.small = self.used = 0  # how many histories are of the smallest rings, and of any
        self.results: dict[Trial, CheckResult] = {}  # of those that were finished
        self.failing_runs: dict[Trial, Trace] = {}
        self.failed: list[Trial] = []
        self._began = time.monotonic()

    def run(self, until_a_failure: bool = False) -> None:
        for trial in self.found.settings.trials():
            if self.found.misbehaviour and len(trial.ids) > SMALL:
                continue
            if not self._try(trial) or (until_a_failure and self.failed):
                return

    @property
    def began_every_small_one(self) -> bool:
        return all(
            x in self.found.begun for x in self.found.settings.trials() if len(x.ids) < SMALL
        )

    def _try(self, trial: Trial) -> bool:
        """Returns whether it was finished."""
        found, oracle = self.found, self.oracle
        if trial.optional:
            left = _OPTIONAL_UNTIL_SECONDS - (time.monotonic() - self._began)
            oracle.ration(_OPTIONAL_HISTORIES, left)
        result, run = self.searcher.search(trial)
        if run and not oracle.forgives and self._is_worth_going_on(trial, run):
            oracle.forgives = True
            oracle.ration(_HISTORIES_AFTER_FAILING, _SECONDS_AFTER_FAILING)
            result, run = self.searcher.search(trial)
        is_finished = oracle.is_open and not result.incomplete
        if trial.optional and not (is_finished or run or oracle.unreliable):
            oracle.limit = None
            oracle.ration(_SAMPLED_HISTORIES, _SAMPLING_SECONDS)
            result, run = self.searcher.sample(trial)
        broken = any(x.trace and not is_cut(x.trace) for x in result.properties.values())
        if trial.optional and not (is_finished or run or broken or oracle.unreliable):
            oracle.limit, found.given_up = None, len(trial.ids)
            return False
        self._count(trial, result)
        self.keep(trial, result.properties.items())
        if oracle.unreliable:
            self.fail(oracle.unreliable.failure, oracle.unreliable.history, run)
        elif run:
            self._note_failure(trial, run)
        if is_finished:
            self.results[trial] = result
            found.finished.append(trial)
        elif not (found.misbehaviour or found.incomplete):
            found.incomplete = oracle.limit or result.incomplete or "The search took too long."
        goes_on = oracle.forgives and not (oracle.unreliable or oracle.is_spent)
        return (is_finished or goes_on) and not found.incomplete

    def _is_worth_going_on(self, trial: Trial, run: Trace) -> bool:
        """Not if it cannot even be launched, nor if nothing that it says can be trusted."""
        return bool(run.steps) and len(trial.ids) <= SMALL and not self.oracle.unreliable

    def _count(self, trial: Trial, result: CheckResult) -> None:
        found, self.used = self.found, len(self.oracle.histories)
        found.begun.append(trial)
        found.rings += result.rings
        found.states += result.states
        found.transitions += result.transitions
        if trial.purpose == "usual":
            found.idle_faults = result.idle_faults  # a fault may well be idle on the smaller rings
            if len(trial.ids) <= _ASKED_AGAIN_UP_TO or not self.small:
                self.small = min(self.used, _MOST_ASKED_AGAIN)

    def keep(self, trial: Trial, results: Iterable[tuple[str, PropertyResult]]) -> None:
        """The first failure is shown. If that is on a ring of one, the next is too."""
        found = self.found
        for name, new in results:
            if new.trace and is_cut(new.trace):
                new = PropertyResult("inconclusive", new.statement, UNFINISHED)
            old = found.properties.get(name, new)
            found.properties[name] = worst(old, new)
            if new.trace and not (
                found.settings.only_warns(name) or found.settings.is_a_means(name)
            ):
                self.failed.append(trial)
            if _is_alone(old.trace) and new.trace and not _is_alone(new.trace):
                self._add_sequel(name, Incident(new.reason, new.trace), None)

    def _note_failure(self, trial: Trial, run: Trace) -> None:
        found = self.found
        history = next(x for x in self.searcher.histories_in(run) if x.failure)
        assert history.failure
        if history.failure.kind == "message-budget" and self.searcher.is_unfair(run):
            if not found.misbehaviour:
                found.incomplete = (
                    f"Node {history.me} {history.failure.what}, but the run that shows it holds a "
                    "message back for ever, and ends once that is delivered."
                )
            return
        self.failed.append(trial)
        self.failing_runs[trial] = run
        if not found.failure:
            self.fail(history.failure, history, run)
        elif _is_alone(found.failure.trace) and not _is_alone(run):
            self._add_sequel(WIRE, _incident(history.failure, history, run), history)

    def _add_sequel(self, name: str, incident: Incident, culprit: NodeHistory | None) -> None:
        if incident.trace and name not in self.found.sequels:
            self.found.sequels[name] = incident
            self.found.replays[on_a_real_ring(name)] = self.searcher.replay(incident.trace, culprit)

    def fail(self, how: Misbehaviour, history: NodeHistory | None, run: Trace | None) -> None:
        found = self.found
        found.failure = _incident(how, history, run)
        found.replays.pop(WIRE, None)
        if run:
            found.replays[WIRE] = self.searcher.replay(run, history)
        elif history:
            found.replays[WIRE] = Replay({history.me: history.transcript()}, history.me)


def _incident(how: Misbehaviour, history: NodeHistory | None, run: Trace | None) -> Incident:
    return Incident(f"{f'node {history.me}' if history else 'the program'} {how.what}", run, how)


def _is_alone(trace: Trace | None) -> bool:
    return trace is not None and len(trace.ring) - len(trace.system.scenario.dead) == 1


def worst(*results: PropertyResult) -> PropertyResult:
    return min(results, key=lambda each: _WORST_FIRST.index(each.verdict))
