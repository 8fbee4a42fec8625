"""Proves what can be proved of a protocol's rules.

A clause that some rule does not keep is dropped, and so in turn is each that cannot do without it.
What is left is inductive, and the theorems are proved from that alone.
"""

from collections.abc import Sequence
from itertools import chain, dropwhile, groupby
from typing import NamedTuple

from proofs.invariants.links import ANY_LINKS, FIFO_LINKS, NO_LINKS, Links
from proofs.invariants.logic import Clause
from proofs.invariants.theorems import THEOREMS, Theorem, needs_termination
from proofs.invariants.theory import Theory
from proofs.reading.rules import Rules
from proofs.solving.refuting import Model, refute
from proofs.solving.scripts import Obligation, Script, consequences, induction
from proofs.solving.solvers import BRIEF_EFFORT, FULL_EFFORT, Z3
from spec.properties import TERMINATION

EXAMPLE_SIZE = 3
_CONSISTENT = Clause("the axioms and the initial state", "", "", "true", "initial")


class Failure(NamedTuple):
    theory: Theory
    obligation: Obligation
    model: Model | None  # None if the solver could not tell


class Lemma(NamedTuple):
    script: Script
    clauses: tuple[Clause, ...]  # those that are proved
    failures: tuple[Failure, ...]  # of clauses that fail even with all the others assumed
    later_failures: tuple[Failure, ...]  # of those that fail once these are dropped


class Finding(NamedTuple):
    theorem: Theorem
    script: Script | None  # the proof, if there is one
    failures: tuple[Failure, ...] = ()
    reason: str = ""  # why there is none


class Proof(NamedTuple):
    rules: Rules
    lemmas: dict[str, Lemma]  # by the name of the links
    findings: dict[str, Finding]
    examples: tuple[Script, ...]  # each of these obligations is satisfiable
    idle_rules: tuple[str, ...]  # no example shows that they can fire

    @property
    def proved(self) -> list[Script]:
        lemmas = [lemma.script for lemma in self.lemmas.values()]
        return lemmas + [each.script for each in self.findings.values() if each.script]

    def withdrawn(self, reason: str) -> "Proof":
        """The same with nothing proved, for when an independent check disagrees."""
        findings = {
            name: Finding(each.theorem, None, (), reason) if each.script else each
            for name, each in self.findings.items()
        }
        return Proof(self.rules, {}, findings, (), ())


def prove_rules(
    rules: Rules,
    models: Sequence[Links] = (NO_LINKS, ANY_LINKS, FIFO_LINKS),
    theorems: Sequence[Theorem] = THEOREMS,
    seed: int = 0,
) -> Proof:
    """Tries each theorem in the models in turn, from the first in which it can be stated."""
    return _Prover(rules, models, seed).prove(theorems)


class _Prover:
    def __init__(self, rules: Rules, models: Sequence[Links], seed: int) -> None:
        self.rules, self.seed = rules, seed
        self.theories = {links.name: Theory(rules, links) for links in models}
        self._proved: dict[object, tuple[Obligation, ...]] = {}
        self.lemmas = {links.name: self._lemma(links) for links in models if links.invariant}

    def prove(self, theorems: Sequence[Theorem]) -> Proof:
        findings = {t.name: self._theorem(t) for t in theorems if t.links.name in self.theories}
        examples, idle = [], []
        for theory in self.theories.values():
            shown, missing = self._examples(theory, findings)
            examples.append(Script(theory, shown, EXAMPLE_SIZE))
            idle = [each.rule for each in missing if each.rule]
            for name, finding in findings.items():
                if finding.script and finding.script.theory is theory:
                    premises = (_CONSISTENT, *finding.theorem.claims)
                    if gaps := [each for each in missing if each.clause in premises]:
                        reason = f"a proof might be vacuous: no example shows that {gaps[0].label}"
                        findings[name] = Finding(finding.theorem, None, (), reason)
        for name, finding in findings.items():
            rests = finding.script and needs_termination(finding.theorem)
            if rests and not (termination := findings[TERMINATION.name]).script:
                reason = "it rests on termination, which is not proved"
                findings[name] = termination._replace(theorem=finding.theorem, reason=reason)
        return Proof(self.rules, self.lemmas, findings, tuple(examples), tuple(idle))

    def _clauses(self, links: Links) -> tuple[Clause, ...]:
        return self.lemmas[links.name].clauses if links.invariant else ()

    def _lemma(self, links: Links) -> Lemma:
        theory, clauses = self.theories[links.name], links.invariant
        rounds: list[list[Failure]] = []
        while True:
            proved, failures = self._settle(theory, induction(theory, clauses), clauses)
            if not failures:
                first, *later = rounds or [[]]
                return Lemma(Script(theory, proved), clauses, tuple(first), tuple(chain(*later)))
            rounds.append(failures)
            dropped = {failure.obligation.clause for failure in failures}
            clauses = tuple(clause for clause in clauses if clause not in dropped)

    def _theorem(self, theorem: Theorem) -> Finding:
        for name in dropwhile(lambda name: name != theorem.links.name, self.theories):
            theory = self.theories[name]
            links, clauses = theory.links, self._clauses(theory.links)
            obligations = consequences(theory, clauses, theorem.claims)
            proved, failures = self._settle(theory, obligations, clauses)
            if not failures:
                return Finding(theorem, Script(theory, proved))
        if clauses != links.invariant:
            # Either the claim fails even with the whole invariant, or it misses a dropped clause.
            obligations = consequences(theory, links.invariant, theorem.claims)
            failures = self._settle(theory, obligations, links.invariant)[1] or _causes(
                failures, links.invariant, self.lemmas[links.name]
            )
        return Finding(
            theorem, None, tuple(failures), f"not proved that {failures[0].obligation.label}"
        )

    def _settle(
        self, theory: Theory, obligations: list[Obligation], clauses: tuple[Clause, ...]
    ) -> tuple[list[Obligation], list[Failure]]:
        """The obligations as they were proved, and a failure for each clause that has one."""
        proved: list[Obligation] = []
        failures = []
        for _, group in groupby(obligations, lambda each: (each.clause, each.moment)):
            key = theory.links.name, tuple(group)
            outcome = self._proved.get(key) or self._decide(theory, key[1], clauses)
            if isinstance(outcome, Failure):
                failures.append(outcome)
                continue
            proved += outcome
            if outcome == key[1]:  # it does not lean on other clauses, which may yet be dropped
                self._proved[key] = outcome
        return proved, failures

    def _decide(
        self, theory: Theory, obligations: tuple[Obligation, ...], clauses: tuple[Clause, ...]
    ) -> tuple[Obligation, ...] | Failure:
        """The obligations of one clause. Each may assume all `clauses` if it has to."""
        uses = set(obligations[0].clause.uses.split())
        # A clause that has lost one that it uses probably fails, and gets only a brief trial.
        weakened = not uses <= {clause.name for clause in clauses}
        if weakened:
            widened = [each._replace(assumes=clauses) for each in obligations]
            if model := refute(theory, widened, 2, self.seed):
                return Failure(theory, model.obligation, model)
        proved = []
        for each, answer in Z3(BRIEF_EFFORT, self.seed).answers(Script(theory, obligations)):
            outcome = each if answer == "unsat" else self._insist(theory, each, clauses, weakened)
            if isinstance(outcome, Failure):
                return outcome
            proved.append(outcome)
        return tuple(proved)

    def _insist(
        self, theory: Theory, obligation: Obligation, clauses: tuple[Clause, ...], briefly: bool
    ) -> Obligation | Failure:
        """Small rings can refute it, and only a question about all sizes can prove it."""
        widened = obligation._replace(assumes=clauses)
        effort = BRIEF_EFFORT if briefly else FULL_EFFORT
        stages = [((3,), widened)] if briefly else [((2, 3), obligation), ((1, 4), widened)]
        for sizes, attempt in stages:
            for size in sizes:
                if model := refute(theory, [widened], size, self.seed):
                    return Failure(theory, widened, model)
            if next(Z3(effort, self.seed).answers(Script(theory, [attempt])))[1] == "unsat":
                return attempt
        return Failure(theory, widened, None)

    def _examples(
        self, theory: Theory, findings: dict[str, Finding]
    ) -> tuple[list[Obligation], list[Obligation]]:
        """The premises that were shown satisfiable together with the invariant, and the others."""
        clauses = self._clauses(theory.links)
        proofs = (f for f in findings.values() if f.script and f.script.theory is theory)
        claims = dict.fromkeys([_CONSISTENT, *(c for each in proofs for c in each.theorem.claims)])
        wanted = [Obligation(claim, claim.moment, None, clauses, example=True) for claim in claims]
        fires = Clause("fires", "", "", "true", "step")
        wanted += [Obligation(fires, "step", rule, clauses, True) for rule in self.rules.names]
        wanted.sort(key=lambda each: each.moment)
        answers = dict(Z3(seed=self.seed).answers(Script(theory, wanted, EXAMPLE_SIZE)))
        shown = [each for each in wanted if answers[each] == "sat"]
        return shown, [each for each in wanted if each not in shown]


def _causes(failures: list[Failure], invariant: Sequence[Clause], lemma: Lemma) -> list[Failure]:
    """The lemma's own failures, first those that the failed claims use most directly."""
    uses = {clause.name: clause.uses.split() for clause in invariant}
    nearest = [name for failure in failures for name in failure.obligation.clause.uses.split()]
    for name in nearest:
        nearest += [other for other in uses.get(name, ()) if other not in nearest]
    related = [each for each in lemma.failures if each.obligation.clause.name in nearest]
    related.sort(key=lambda each: nearest.index(each.obligation.clause.name))
    return related or list(lemma.failures)
