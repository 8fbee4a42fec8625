"""Examines a node program: its trials, an audit of its answers, and its rules beside ours."""

import dataclasses

from checker.conformance.foreign import FIRINGS_A_ROUND, FREE_DRAWS, Foreign, aim_at
from checker.conformance.history import NodeHistory
from checker.conformance.own_properties import own_results
from checker.conformance.result import RULES, WIRE, Conformance, Incident, on_ring
from checker.conformance.rule_comparison import RuleComparison
from checker.conformance.searching import Searcher
from checker.conformance.settings import Trial
from checker.conformance.trying import Trials, worst
from checker.explore.result import CheckResult
from checker.explore.search import search
from checker.limits import Limits
from checker.verdicts import UNFINISHED, PropertyResult
from model.files.protocol_loader import describe_protocol
from model.judge import SKIPPED
from model.rings import format_ring
from model.runs.narration import describe_action
from model.runs.trace import Trace
from model.system import System
from spec.programs import exits
from spec.properties import AGREEMENT, MAXIMALITY, TERMINATION, UNIQUENESS, Property, claimed

_NO_FLAG = 'no participant flag is shown: add "participant" to status_ok to have this checked'
_OWN_BODIES = (
    "the meaning of its bodies is not known: to have this checked, send the standard bodies with "
    "no further keys, or follow the standard rules at every step"
)
_OLD_OR_NEW = (
    "in a later election, it cannot be told whether a node still shows the old leader or has "
    "learnt it anew. Show leader null from a node's first step in each election, or send standard "
    "bodies"
)
_OTHERWISE = "it elects rightly in another way, such as by holding a candidate back"
_ANOTHER_ALGORITHM = 3  # times the traffic of the standard rules, that one may well need


class Examination:
    def __init__(self, found: Conformance, searcher: Searcher) -> None:
        self.found, self.settings = found, found.settings
        self.searcher, self.oracle = searcher, searcher.oracle
        self.trials = Trials(found, searcher)
        self._legend: RuleComparison | None = None  # of the rules that it keeps to

    def run(self) -> None:
        found, oracle = self.found, self.oracle
        self.trials.run()
        self._audit()
        self._conclude()
        self._weigh_traffic()
        self._note_achievements()
        self._add_notes()
        if found.is_complete:
            ids, scenario, *_ = found.usual_trials[-1]
            found.system = System(self.searcher.recorded, ids, scenario, aim_at())
        found.histories = sum(bool(each.lines) for each in oracle.histories)
        found.launches, found.resettable = oracle.pool.launches, oracle.resettable

    def would_hold(self) -> bool:
        """For a program whose answers have been audited already. It stops at the first failure."""
        self.trials.run(until_a_failure=True)
        if self.trials.failed or not self.found.is_complete:
            return False
        self._conclude()
        return bool(self.found)

    def _conclude(self) -> None:
        found = self.found
        if not self.oracle.unreliable:
            self._compare()
        if not found.misbehaviour:
            found.incomplete = found.incomplete or self.oracle.limit
        for each in claimed(self.searcher.recorded):
            found.properties[each.name] = self._settled(each, found.properties[each.name])
        self._judge_own_properties()
        elects_rightly = found.is_complete and not self.trials.failed
        for name, result in found.properties.items():
            if result.verdict == "violated" and elects_rightly and self.settings.is_a_means(name):
                found.properties[name] = PropertyResult(
                    "not-applicable", result.statement, _OTHERWISE
                )
                found.has_own_algorithm = True
            elif result.verdict == "violated" and self.settings.only_warns(name):
                found.warnings[name] = (
                    f"{name} is violated{on_ring(result.trace)}: {result.reason}."
                )
                found.properties[name] = dataclasses.replace(result, required=False)

    @property
    def _overran(self) -> bool:
        how = self.found.misbehaviour
        return how is not None and how.kind == "message-budget"

    def _audit(self) -> None:
        """A counterexample counts only if fresh copies of the program bear it out."""
        found, oracle = self.found, self.oracle
        suspicious: dict[NodeHistory, None] = {}
        for trace in filter(None, (each.trace for each in found.checks.values())):
            answered = (x.steps()[-1] for x in self.searcher.histories_in(trace) if x.answer)
            suspicious |= dict.fromkeys({x.me: x for x in answered}.values())
        known = oracle.unreliable
        leftover = oracle.audit(suspicious, self.trials.small, self.trials.used)
        if oracle.unreliable and not known:
            history = oracle.unreliable.history
            run = self.searcher.run_to([history], found.begun)
            self.trials.fail(oracle.unreliable.failure, history, run)
        elif leftover and not found.failure:
            self.trials.fail(leftover, None, None)

    def _compare(self) -> None:
        found, searcher = self.found, self.searcher
        histories = self.oracle.histories[: self.trials.used]
        departures = searcher.comparison.departures(histories)
        found.is_comparable = searcher.comparison.applies
        if run := searcher.run_to(departures, found.begun):
            history = searcher.comparison.departures(searcher.histories_in(run))[0]
            step = describe_action(run.steps[-1].action) if run.steps else f"{history.me} gets init"
            difference = searcher.comparison.shadow(history).difference
            found.departure = Incident(f"{step}, and {difference}", run)
            found.replays[RULES] = searcher.replay(run, history)
        if not (found.is_comparable and (found.is_complete or self._overran)):
            return
        if not run:
            if found.is_complete and not self.oracle.limit:
                self._match(searcher.comparison)
            return
        for variant in self.settings.family.variants(self.settings.size):
            comparison = RuleComparison(variant, self.settings, self.oracle.wire.bodies)
            if not any(comparison.shadow(each).difference for each in histories):
                self._match(comparison)
                return
        found.has_own_algorithm = self._has_unknown_bodies and any(
            each.answer and each.answer.leader is None for each in departures
        )

    @property
    def _has_unknown_bodies(self) -> bool:
        return bool(self._unread())

    def _unread(self) -> list[str]:
        return [
            each.name
            for each in claimed(self.searcher.recorded)
            if each.needs == "meanings"
            and self.found.properties[each.name].verdict == "not-checked"
            and each.name not in self.settings.skipped
        ]

    def _match(self, comparison: RuleComparison) -> None:
        """It keeps to these rules, so what its own bodies mean is known, and can be judged."""
        found, self._legend = self.found, comparison
        found.variant = describe_protocol(comparison.protocol)
        if (unread := self._unread()) and found.is_complete:
            program = Foreign(self.searcher.sources, asks=False, legend=comparison)
            results = [self.searcher.check(program, trial).properties for trial in found.finished]
            found.properties |= {name: worst(*(x[name] for x in results)) for name in unread}

    def _judge_own_properties(self) -> None:
        found, settings = self.found, self.settings
        shows_exits = any(x.answer and x.answer.exited is not None for x in self.oracle.histories)
        for each in [*settings.own, *[exits] * shows_exits]:
            if each.name in settings.skipped:
                skipped = PropertyResult("not-checked", each.sentence, SKIPPED, required=False)
                found.properties[each.name] = skipped
                continue
            # A user's own may name the usual ids.
            trials = [x for x in found.finished if each is exits or x.purpose != "awkward ids"]
            results = list(own_results(self.searcher, each, trials, self._legend))
            if sighted := [(trial, x) for trial, x in results if x.example]:
                found.properties[each.name] = sighted[0][1]
                continue
            for trial, result in results:
                self.trials.keep(trial, [(each.name, result)])
            result = found.properties.get(each.name, PropertyResult("holds", each.sentence))
            is_open = result.verdict == "not-checked" and not self.oracle.unreliable
            found.properties[each.name] = result if is_open else self._settled(each, result)

    def _settled(self, each: Property, result: PropertyResult) -> PropertyResult:
        found, statement = self.found, result.statement
        if each.name in self.settings.skipped:
            return result
        if self.oracle.unreliable:
            return PropertyResult("inconclusive", statement, "its answers are unreliable")
        if result.trace:
            culprit = self._lingering(result.trace) if each is exits else None
            found.replays[each.name] = self.searcher.replay(result.trace, culprit)
            if result.reason == each.step_failure:
                reason = self.settings.naming.reworded(result.reason)
                return dataclasses.replace(result, reason=reason)
        elif each.forbids_endless_runs and found.failure and self._overran:
            found.replays[each.name] = found.replays[WIRE]
            return PropertyResult("violated", statement, found.failure.reason, found.failure.trace)
        elif result.verdict == "not-checked":
            # The wire protocol leaves a program free to show no flag, and to have its own bodies.
            remedy = _OWN_BODIES if each.needs == "meanings" else _NO_FLAG
            return PropertyResult("not-checked", statement, remedy, required=False)
        elif not found.is_complete:
            return PropertyResult("inconclusive", statement, UNFINISHED)
        elif result.verdict == "holds" and self._rests_on_a_guess(each):
            return PropertyResult("inconclusive", statement, _OLD_OR_NEW)
        return result

    def _lingering(self, run: Trace) -> NodeHistory | None:
        latest = {each.me: each for each in self.searcher.histories_in(run)}
        return next((x for x in latest.values() if x.answer and not x.answer.exited), None)

    def _rests_on_a_guess(self, subject: Property) -> bool:
        """Where every step is that of the standard rules, they have made the guesses right."""
        guessed = self.searcher.renewals.guessed if self.found.departure else []
        if subject == TERMINATION:
            return any(each.answer and each.answer.leader == each.me for each in guessed)
        return subject == AGREEMENT and bool(guessed)

    def _weigh_traffic(self) -> None:
        found, settings = self.found, self.settings
        # A program that keeps to the rules sends what they send.
        if settings.is_hostile or found.misbehaviour or not found.departure:
            return
        is_akin = settings.family.is_taught and not found.has_own_algorithm
        for trial in found.usual_trials:
            sent = self.trials.results[trial].messages
            if sent and (usual := self._standard_result(trial).messages):
                most = usual.max * settings.elections
                if sent.max > most * (1 if is_akin else _ANOTHER_ALGORITHM):
                    found.warnings["extra-traffic"] = (
                        f"On a ring of {len(trial.ids)} it sends up to {sent.max} messages, "
                        f"where {settings.standard.name} sends at most {most}."
                    )
                    return

    def _standard_result(self, trial: Trial) -> CheckResult:
        """How the protocol itself does in one election on the same rings and conditions."""
        rank, standard = self.settings.naming.merit, self.settings.standard
        dead = tuple(map(rank, trial.scenario.dead))
        scenario = dataclasses.replace(trial.scenario, dead=dead, elections=1, max_link=None)
        ids, limits = tuple(map(rank, trial.ids)), Limits(max_memory=self.settings.max_memory)
        return search(standard, ids, scenario, every_order=trial.every_order, limits=limits)

    def _note_achievements(self) -> None:
        """What it does get right, for the marks of a program that fails."""
        found, histories = self.found, self.oracle.histories
        if found or self.oracle.unreliable:
            return
        real = [trial for trial in found.begun if len(trial.ids) > 1]
        leading = [x for x in histories if x.answer and x.answer.leader is not None]
        sends = any(each.answer and each.answer.sends for each in histories)
        if not (sends and self.searcher.run_to(leading, real)):
            return
        meanings = (self.searcher.recorded.meaning(x.last.body) for x in histories if x.last.body)
        has_candidates = any(x is None or x.kind == "candidate" for x in meanings)
        for each in [*claimed(self.searcher.recorded), *self.settings.own]:
            result = found.properties[each.name]
            if each.minds_the_best and not has_candidates:
                continue
            if result or (result.verdict == "inconclusive" and self._stands(each)):
                found.achieved.add(each.name)
        if found.misbehaviour or exits.name in found.traces:
            found.achieved.discard(TERMINATION.name)
        found.achieved |= {x for x in (WIRE, RULES) if found.checks.get(x)}

    def _stands(self, each: Property) -> bool:
        """Whether it is true of every run, as far as that goes before the program misbehaves."""
        if not self.found.misbehaviour or each in self.settings.own:
            return False
        if each in (UNIQUENESS, MAXIMALITY) and not self.trials.began_every_small_one:
            return False
        cut = [run for run in self.trials.failing_runs.values() if len(run.ring) > 1]
        if not (each.at_end and cut):
            return True
        # A run that goes past the budget is judged as one that stays as it is for ever.
        return self._overran and not any(
            each in run.final().judgement().unmet_if_endless for run in cut
        )

    def _add_notes(self) -> None:
        found, settings, histories = self.found, self.settings, self.oracle.histories
        if settings.naming.are_words:
            found.notes.append(f"In the runs, {settings.naming.legend()}.")
        found.notes += (
            f'Its status has the key "{key}", which is not read. Is "{meant}" meant?'
            for key, meant in sorted(self.oracle.wire.misspelt.items())
        )
        timeouts = (x for x in histories if x.last.kind == "timeout" and settings.family.is_taught)
        if any(each.firings(each.last.detail) > FIRINGS_A_ROUND for each in timeouts):
            found.notes.append(
                f"Timers of one length fire in any order, but after each {FIRINGS_A_ROUND} "
                "firings a timer waits for those that have fired less often."
            )
        found.free_draws = FREE_DRAWS * any(each.last.kind == "draw" for each in histories)
        found.notes += self._where_it_fails()
        purposes = {trial.purpose for trial in self.trials.failed}
        found.fails_only_with_more = bool(purposes) and "usual" not in purposes
        if not settings.is_hostile:
            return
        traces = {name: each.trace for name, each in found.properties.items() if each.trace}
        trials = {name: Trial(x.ring, x.system.scenario, False) for name, x in traces.items()}
        theirs = {trial: self._standard_result(trial).traces for trial in set(trials.values())}
        if shared := [name for name, trial in trials.items() if name in theirs[trial]]:
            found.notes.append(
                f"The built-in {settings.standard.name} also violates {', '.join(shared)} on that "
                "ring under these conditions, so following its rules is not enough here."
            )

    def _where_it_fails(self) -> list[str]:
        failed, found = self.trials.failed, self.found
        purposes = {trial.purpose for trial in failed}
        if purposes == {"best dead"}:
            return [
                "It fails only with the best node dead, which this protocol is there to replace. "
                "It holds with --dead none."
            ]
        if purposes == {"awkward ids"}:
            return [
                f"It fails only with ids such as {format_ring(failed[0].ids)}. An id may be any "
                "integer of 32 bits: large, negative or 0."
            ]
        larger = [len(trial.ids) for trial in found.usual_trials if len(trial.ids) > 1]
        if failed and larger and all(len(trial.ids) == 1 for trial in failed):
            return [f"It fails only on a ring of one node, and on none of 2 to {max(larger)}."]
        return []
