"""The three sources of an invariant: the standard one, inference, and a user's file."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from checker.crosscheck.proof_encoding import Followed, follow_runs
from checker.proving.judging import Referee
from model.scenario import Scenario
from proofs.clause_files.writing import write_clauses
from proofs.invariants.links import Links, models_for
from proofs.invariants.logic import Clause
from proofs.invariants.theorems import BOUND, LARGEST_PASSED_ON, SUPPRESSION, THEOREMS
from proofs.invariants.theory import Theory
from proofs.reading.rules import Rules
from proofs.solving import fitting
from proofs.solving.inferring import candidates
from proofs.solving.prover import Proof, prove_rules
from spec.errors import InputError
from spec.protocol import Protocol


class Attempt(NamedTuple):
    proof: Proof
    followed: dict[str, Followed]
    inferred: str | None = None


class Attempts:
    def __init__(
        self, protocol: Protocol[Any], rules: Rules, scenario: Scenario, seed: int
    ) -> None:
        self._protocol, self._rules, self._scenario, self._seed = protocol, rules, scenario, seed
        self._models = models_for(scenario.channel, scenario.start)

    @property
    def vocabulary(self) -> Theory:
        """With every symbol that a user's clause may have, on whichever links."""
        models = fitting.own_models(self._rules, models_for("fifo", self._scenario.start), ())
        return Theory(self._rules, models[-1])

    def _follow(self, models: Sequence[Links]) -> dict[str, Followed]:
        return {
            links.name: follow_runs(self._protocol, Theory(self._rules, links), self._scenario)
            for links in models
            if links.symbols
        }

    def unaided(self, referee: Referee) -> Attempt:
        """Infers only where the standard invariant falls short, and no run shows a bug."""
        followed, standard = self._follow(self._models), None
        wanted = {each.name for each in THEOREMS} - {BOUND.name, *referee.unasked()}
        if not any(runs.false_clauses for runs in followed.values()):
            standard = self._standard(followed)
            wanted -= _proved(standard.proof)
        if not wanted or not all(isinstance(referee.refutation(x), int) for x in wanted):
            return standard or self._standard(followed)
        tried = [standard] if standard else []
        return max([*tried, self._inferred(followed)], key=lambda each: len(_proved(each.proof)))

    def _standard(self, followed: dict[str, Followed]) -> Attempt:
        return Attempt(prove_rules(self._rules, self._models, THEOREMS, self._seed), followed)

    def _inferred(self, followed: Mapping[str, Followed]) -> Attempt:
        guesses = {}
        for links in (each for each in self._models if each.name in followed):
            runs = followed[links.name]
            listed = candidates(Theory(self._rules, links), runs.reached)
            guesses[links.name] = [each for each in listed if each.name not in runs.false_clauses]
        proof = fitting.prove_from_guesses(self._rules, self._models, THEOREMS, guesses, self._seed)
        models = [lemma.script.theory.links for lemma in proof.lemmas.values()]
        return Attempt(proof, {**followed, **self._follow(models)}, self._as_a_file(proof))

    def _as_a_file(self, proof: Proof) -> str:
        theorems = [name for name in proof.findings if name in _proved(proof)]
        clauses = [LARGEST_PASSED_ON] * (SUPPRESSION.name in theorems)
        clauses += (each for lemma in proof.lemmas.values() for each in lemma.clauses)
        distinct: dict[str, Clause] = {}
        for each in {x.formula: x for x in clauses}.values():  # both models use the same names
            name = f"{each.name}_fifo" if each.name in distinct else each.name
            distinct[name] = each._replace(name=name)
        return write_clauses(self.vocabulary, distinct.values(), theorems)

    def own(self, clauses: Sequence[Clause], named: Collection[str]) -> Attempt:
        models = fitting.own_models(self._rules, self._models, clauses)
        for each in (each for each in clauses if each not in models[-1].invariant):
            raise InputError(f"{each.name} speaks of logs, which need --channel fifo.")
        followed = self._follow(models[:1] if models[0].invariant == tuple(clauses) else models)
        false = {name for runs in followed.values() for name in runs.false_clauses}
        true = [each for each in clauses if each.name not in false]
        models = fitting.own_models(self._rules, self._models, true)
        proof = fitting.prove_from_own(self._rules, models, fitting.own_theorems(named), self._seed)
        used = {x.theory.links.name for x in proof.examples} - followed.keys()
        return Attempt(proof, followed | self._follow([x for x in models if x.name in used]))


def _proved(proof: Proof) -> set[str]:
    return {name for name, each in proof.findings.items() if each.script}
