"""From a proof to verdicts. For what is not proved, the explorer looks for a run."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

from checker.crosscheck.proof_encoding import UP_TO, Followed
from checker.explore.result import CheckResult
from checker.explore.search import search
from checker.limits import Limits
from checker.proving.result import failures_of
from checker.verdicts import NOT_CLAIMED, PropertyResult
from model.judge import SKIPPED
from model.rings import describe_ring
from model.scenario import Scenario
from proofs.invariants.logic import Clause
from proofs.invariants.theorems import BOUND, THEOREMS
from proofs.reading.rules import Rules
from proofs.solving import solvers
from proofs.solving.prover import Finding, Proof
from proofs.writeup.artefacts import script_files
from spec.errors import unknown_name
from spec.own import all_claimed
from spec.properties import NO_SMALLER_RETURN, reported
from spec.protocol import Protocol

SEARCHED_STATES = 50_000  # of one ring
_OTHER_TRAFFIC = "this bound is Chang-Roberts' own, and is not proved of this protocol"


def doubts(
    protocol: Protocol[Any], proof: Proof, followed: Mapping[str, Followed], solver: str
) -> Iterator[str]:
    """What the independent checks have against the proof."""
    for name, runs in followed.items():
        if runs.mismatch:
            yield runs.mismatch
        for clause in proof.lemmas[name].clauses if name in proof.lemmas else ():
            if run := runs.false_clauses.get(clause.name):
                yield f"the clause {clause.name} is false in a run on {describe_ring(run.ring)}"
    for name, file in script_files(protocol.name, proof).items() if solver == "cvc5" else ():
        obligations = (each for script in file.scripts for each in script.obligations)
        for each, answer in zip(obligations, solvers.cvc5_answers(file.text), strict=True):
            if answer != each.expected:
                yield f"in {name}, cvc5 answers {answer} on whether {each.label}"


class Referee:
    """Of one protocol under one scenario."""

    def __init__(self, protocol: Protocol[Any], rules: Rules, scenario: Scenario) -> None:
        self._protocol, self._rules, self._scenario = protocol, rules, scenario
        self._searched = cache(self._search)
        subjects = (each.subject for each in THEOREMS)
        self._listed = dict.fromkeys([*subjects, *reported(protocol), *all_claimed(protocol)])
        for name in set(scenario.skip) - {each.name for each in self._listed}:
            raise unknown_name("property to skip", name, (each.name for each in self._listed))

    def _search(self, n: int) -> CheckResult:
        scenario, limits = replace(self._scenario, skip=()), Limits(max_states=SEARCHED_STATES)
        ids = tuple(range(1, n + 1))
        searched = search(
            self._protocol, ids, scenario, every_order=True, limits=limits, count=False
        )
        if searched.interrupted:
            raise KeyboardInterrupt
        return searched

    def unasked(self) -> dict[str, PropertyResult]:
        """The properties that no proof is to decide."""
        theorems, results = {each.subject: each for each in THEOREMS}, {}
        for each in self._listed:
            judged = partial(PropertyResult, statement=each.statement)
            if each not in (*all_claimed(self._protocol), BOUND.subject):
                results[each.name] = judged("not-applicable", reason=NOT_CLAIMED)
            elif each.name in self._scenario.skip:
                results[each.name] = judged("not-checked", reason=SKIPPED, required=False)
            elif each.needs == "flag" and not self._rules.shows_flag:
                results[each.name] = judged("not-checked", reason="no participant flag is shown")
            elif each not in theorems:
                results[each.name] = judged("not-checked", reason="there is no theorem for it")
            elif self._scenario.channel != "fifo" and theorems[each].links.name == BOUND.links.name:
                reason = "its proof needs FIFO links"  # and the scope says so
                results[each.name] = judged("not-checked", reason=reason, required=False)
        return results

    def refutation(self, name: str) -> PropertyResult | int:
        """A run that breaks the property, or else the largest size that has none."""
        clear = 0
        for n in range(1, UP_TO + 1):
            result = self._searched(n).properties.get(name)
            if result is not None and result.verdict == "violated":
                return result
            clear = n if result else clear
        return clear

    def verdicts(
        self, proof: Proof, followed: Mapping[str, Followed], named: Collection[str] | None
    ) -> dict[str, PropertyResult]:
        """Of all properties, or of those that are `named` for a user's clauses."""
        unasked, results = self.unasked(), {}
        for name in (x.name for x in self._listed if named is None or x.name in named):
            if name in unasked:
                results[name] = unasked[name]
            elif (finding := proof.findings[name]).script:
                results[name] = PropertyResult("holds", finding.theorem.statement)
            else:
                found = self.refutation(name)
                is_own = named is not None
                results[name] = _open(finding, found, is_own) if isinstance(found, int) else found
        if BOUND.name in results.keys() - unasked.keys() and not results[BOUND.name]:
            is_wrong = any(each.verdict == "violated" for each in results.values())
            run = followed[BOUND.links.name].too_many_elections
            is_akin = NO_SMALLER_RETURN.name not in unasked  # it is meant to drop candidates
            if run and (named or (is_wrong and is_akin)):
                reason = "a link carries more ELECTIONs than its place after the largest id allows"
                results[BOUND.name] = PropertyResult("violated", BOUND.statement, reason, run)
            elif not named:
                results[BOUND.name] = PropertyResult(
                    "not-applicable", BOUND.statement, _OTHER_TRAFFIC
                )
        return results


def _open(finding: Finding, searched: int, is_own: bool) -> PropertyResult:
    reason = finding.reason
    if any(failure.model for failure in finding.failures):
        lack = "your proved clauses are not enough" if is_own else "no invariant was found for it"
        reason = f"{lack} ({reason})"
    elif finding.failures:
        reason = f"the solver cannot tell ({reason})"
    if searched:
        reason += f"; no run up to n={searched} violates it"
    return PropertyResult("inconclusive", finding.theorem.statement, reason)


def clause_verdicts(
    clauses: Iterable[Clause], proof: Proof, followed: Mapping[str, Followed]
) -> dict[str, PropertyResult]:
    proved = {each.name for lemma in proof.lemmas.values() for each in lemma.clauses}

    def verdict(name: str, words: str) -> PropertyResult:
        for runs in followed.values():
            if run := runs.false_clauses.get(name):
                return PropertyResult("violated", words, "the clause is false in a real run", run)
        if name in proved:
            return PropertyResult("holds", words)
        if not (failure := next(failures_of(proof, name), None)):
            return PropertyResult("inconclusive", words, "the proof is withdrawn")
        rule, label = failure.obligation.rule, failure.obligation.label
        why = f"the rule {rule} does not keep it" if rule else "it need not hold at first"
        why = why if failure.model else f"the solver cannot tell whether {label}"
        return PropertyResult("inconclusive", words, f"true in every run that was tried, but {why}")

    return {each.name: verdict(each.name, each.words or "proved") for each in clauses}
