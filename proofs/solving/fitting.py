"""Gives the prover another invariant than the standard one: an inferred one, or a user's."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from proofs.invariants.links import ANY_LINKS, FIFO_LINKS, NO_LINKS, Links, with_history
from proofs.invariants.logic import Clause
from proofs.invariants.theorems import (
    LARGEST_PASSED_ON,
    SUPPRESSION,
    THEOREMS,
    Theorem,
    needs_termination,
)
from proofs.invariants.theory import Theory
from proofs.reading.rules import Rules
from proofs.solving.inferring import SIZES, hints, infer
from proofs.solving.prover import Proof, prove_rules
from spec.properties import TERMINATION


def prove_from_guesses(
    rules: Rules,
    models: Sequence[Links],
    theorems: Sequence[Theorem],
    guesses: Mapping[str, Sequence[Clause]],
    seed: int,
) -> Proof:
    """`guesses` has the candidates for each model, by its name."""
    proofs = []
    for size in SIZES:
        proofs.append(proof := _inferred(rules, models, theorems, guesses, seed, size))
        was_misled = any(lemma.failures for lemma in proof.lemmas.values())
        if not was_misled or _theorems_proved(proof) == len(proof.findings):
            break
    return max(proofs, key=_theorems_proved)


def _theorems_proved(proof: Proof) -> int:
    return sum(bool(each.script) for each in proof.findings.values())


def _inferred(
    rules: Rules,
    models: Sequence[Links],
    theorems: Sequence[Theorem],
    guesses: Mapping[str, Sequence[Clause]],
    seed: int,
    size: int,
) -> Proof:
    fitted: list[Links] = []
    uses, left = defaultdict[str, list[str]](list), list(theorems)
    for links in models:
        reach = [each.name for each in (*fitted, links)]
        open_ones = [each for each in left if each.links.name in reach]
        claims = list(dict.fromkeys(claim for each in open_ones for claim in each.claims))
        invariant, used = infer(
            Theory(rules, links), guesses.get(links.name, ()), claims, seed, size
        )
        fitted.append(links._replace(invariant=invariant))
        for name, clauses in used.items():
            uses[name] += clauses
        left = [x for x in left if not all(claim.name in used for claim in x.claims)]
    return prove_rules(rules, fitted, [_using(each, uses) for each in theorems], seed)


def _using(theorem: Theorem, uses: Mapping[str, Collection[str]]) -> Theorem:
    claims = (claim._replace(uses=" ".join(uses[claim.name])) for claim in theorem.claims)
    return theorem._replace(claims=tuple(claims))


def own_theorems(names: Collection[str]) -> list[Theorem]:
    """As a user's clauses have to prove them, with what they rest on."""
    chosen = [each for each in THEOREMS if each.name in names]
    chosen += [
        x for x in THEOREMS if x.subject == TERMINATION and any(map(needs_termination, chosen))
    ]
    claims = *SUPPRESSION.claims, LARGEST_PASSED_ON
    by_clauses = SUPPRESSION._replace(links=ANY_LINKS, claims=claims)
    return [by_clauses if each == SUPPRESSION else each for each in THEOREMS if each in chosen]


def own_models(rules: Rules, models: Sequence[Links], clauses: Sequence[Clause]) -> list[Links]:
    """Each has the clauses that can be stated in it."""
    fitted = []
    for links in (with_history(each) for each in models if each.name != NO_LINKS.name):
        theory = Theory(rules, links)
        fitted.append(
            links._replace(invariant=tuple(x for x in clauses if theory.knows(x.formula)))
        )
    return fitted


def prove_from_own(
    rules: Rules, models: Sequence[Links], theorems: Sequence[Theorem], seed: int
) -> Proof:
    """On any links, unless something needs FIFO links or gains by them."""
    needs_fifo = models[0].invariant != models[-1].invariant or any(
        each.links.name == FIFO_LINKS.name for each in theorems
    )
    if needs_fifo or len(models) == 1:
        return _with_hints(rules, models, theorems, seed)
    first = _with_hints(rules, models[:1], theorems, seed)
    if _proved(first) == len(theorems) + len(models[0].invariant):
        return first
    return max(first, _with_hints(rules, models, theorems, seed), key=_proved)


def _proved(proof: Proof) -> int:
    clauses = {each.name for lemma in proof.lemmas.values() for each in lemma.clauses}
    return len(clauses) + _theorems_proved(proof)


def _with_hints(
    rules: Rules, models: Sequence[Links], theorems: Sequence[Theorem], seed: int
) -> Proof:
    """A solver that is given every clause at once loses its way."""
    fitted, uses = [], defaultdict[str, list[str]](list)
    for links in models:
        theory = Theory(rules, links)
        stated = (
            claim for each in theorems for claim in each.claims if theory.knows(claim.formula)
        )
        found = hints(theory, links.invariant, list(dict.fromkeys(stated)), seed)
        invariant = (x._replace(uses=" ".join(found[x.name])) for x in links.invariant)
        fitted.append(links._replace(invariant=tuple(invariant)))
        for name, clauses in found.items():
            uses[name] += clauses
    return prove_rules(rules, fitted, [_using(each, uses) for each in theorems], seed)
