"""The standard protocol is proved, the proof is not vacuous, and wrong protocols are refuted."""

import pytest

from checker import check
from checker.api.prove import prove
from checker.crosscheck.proof_encoding import follow_runs
from checker.proving import attempts
from model.scenario import Scenario
from proofs.invariants.links import ANY_LINKS, FIFO_LINKS, models_for
from proofs.invariants.logic import Clause
from proofs.invariants.theorems import THEOREMS
from proofs.invariants.theory import Theory
from proofs.reading.reader import read_rules
from proofs.solving import prover, solvers
from proofs.solving.refuting import refute
from proofs.solving.scripts import Script, consequences, induction
from proofs.solving.states import Evaluator
from spec import ChangRoberts, Reaction, State
from spec.protocol import STANDARD_PROPERTIES
from tests.proofs.edits import MUTANTS, AlwaysReplaces, IgnoresLateCandidates, KeepsFlag

SAFETY = {"max-never-suppressed", "no-smaller-return", "uniqueness", "maximality"}
RULES = read_rules(ChangRoberts())


def having(result, verdict):
    return {name for name, each in result.properties.items() if each.verdict == verdict}


def test_all_eight_and_the_bound_are_proved(standard):
    assert having(standard, "holds") == {*STANDARD_PROPERTIES, "message-bound"}
    scopes = {n: f.script.theory.links.scope for n, f in standard.proof.findings.items()}
    assert {name for name, scope in scopes.items() if scope == "any links"} == SAFETY
    assert not standard.proof.idle_rules


def test_every_clause_is_checked_on_the_explorers_states(standard):
    for links in (ANY_LINKS, FIFO_LINKS):
        assert standard.proof.lemmas[links.name].clauses == links.invariant
        runs = standard.followed[links.name]
        assert (runs.states, runs.up_to, runs.false_clauses) == (4 + 10 + 56 + 497, 4, {})


def test_on_unordered_links_only_safety_is_claimed():
    result = prove(channel="unordered")
    assert having(result, "holds") == SAFETY
    assert len(having(result, "not-checked")) == 5
    assert result.followed["any-links"].states > 24_323


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_other_seeds_prove_it_too(seed):
    assert all(each.script for each in prover.prove_rules(RULES, seed=seed).findings.values())


@pytest.mark.parametrize("links", [ANY_LINKS, FIFO_LINKS], ids=lambda links: links.name)
def test_no_clause_can_be_left_out(links):
    theory = Theory(RULES, links)
    claims = [claim for each in THEOREMS if each.links is links for claim in each.claims]
    for clause in links.invariant:
        rest = tuple(other for other in links.invariant if other != clause)
        users = [
            each._replace(assumes=rest)
            for each in consequences(theory, rest, claims) + induction(theory, rest)
            if clause.name in each.clause.uses.split() and each.moment != "initial"
        ]
        if clause.name in ("paced", "budget"):  # they follow by counting, which z3 cannot do
            answers = solvers.Z3(solvers.BRIEF_EFFORT).answers(Script(theory, users))
            assert any(answer != "unsat" for _, answer in answers)
        else:
            assert any(refute(theory, users, size, 0) for size in (2, 3)), clause.name


@pytest.mark.parametrize(("mutant", "broken"), MUTANTS.items())
def test_a_mutant_is_refuted_with_a_model_and_a_run(mutant, broken):
    result = prove(mutant)
    assert broken in having(result, "violated")
    assert broken in result.traces[broken].violations()
    theory, obligation, model = result.proof.findings[broken].failures[0]
    assert obligation.rule in result.proof.rules.names
    if obligation.is_kept:  # the solver's model is checked without the solver
        evaluator = Evaluator(theory, model.before.ids)
        assert not list(evaluator.broken(model.before, obligation.assumes))
        assert list(evaluator.broken(model.after, [obligation.clause]))
    assert model.move
    # Nothing that is called proved fails in the explorer.
    assert not having(result, "holds") & having(check(3, protocol=mutant), "violated")
    if mutant is AlwaysReplaces:
        assert "message-bound" in having(result, "violated")
    if broken == "uniqueness":
        assert "maximality" in having(result, "violated")
    if mutant is KeepsFlag:
        assert having(result, "violated") == {"flag-reset"}
        assert len(having(result, "holds")) == 8


def test_a_theorem_falls_back_on_fifo_links():
    result = prove(IgnoresLateCandidates)
    assert result.verdict == "holds"
    assert result.proof.findings["max-never-suppressed"].script.theory.links is FIFO_LINKS
    assert result.proof.idle_rules == ("ignore",)


def test_unordered_links_do_not_duplicate():
    result = prove(IgnoresLateCandidates, channel="unordered")
    assert having(result, "inconclusive") == {"max-never-suppressed"}
    assert not result.traces


def test_a_ring_that_cannot_start_does_not_pass(ring_file):
    result = prove(ring_file("class Mine(ChangRoberts):\n  def can_start(s, me, st): return False"))
    assert "termination" in having(result, "violated")
    assert not having(result, "holds") & {"agreement", "announce-once"}


def test_contradictory_axioms_prove_nothing():
    absurd = ANY_LINKS._replace(axioms=(*ANY_LINKS.axioms, Clause("absurd", "", "", "(< n 0)")))
    finding = prover.prove_rules(RULES, [absurd]).findings["uniqueness"]
    assert finding.script is None
    assert "vacuous" in finding.reason


def test_unknown_proves_nothing(monkeypatch):
    check = solvers.Z3.check
    monkeypatch.setattr(solvers.Z3, "check", lambda *a: check(*a).replace("unsat", "unknown"))
    findings = prover.prove_rules(RULES, models_for("unordered", "any")).findings
    assert [each.script for each in findings.values()] == [None] * 4


def test_the_runs_expose_a_false_clause():
    false = Clause("single", "", "", "(<= (sent p) 2)")
    theory = Theory(RULES, FIFO_LINKS._replace(invariant=(false,)))
    assert follow_runs(ChangRoberts(), theory, Scenario()).false_clauses["single"].ring == (2, 1)


@pytest.mark.parametrize(
    "theory",
    [
        Theory(read_rules(KeepsFlag()), FIFO_LINKS),
        Theory(RULES, ANY_LINKS._replace(deliverable="(sent_election actor x)")),
        Theory(RULES, FIFO_LINKS._replace(deliverable="(not x_elected)")),
    ],
    ids=["other rules", "wrong set", "wrong queue"],
)
def test_the_runs_expose_a_wrong_encoding(theory):
    assert follow_runs(ChangRoberts(), theory, Scenario()).mismatch


def test_an_id_that_is_not_set_may_hold_anything():
    class Rewrites(ChangRoberts):
        def receive(self, me, state, message):
            reaction = super().receive(me, state, message)
            if reaction.rule == "discard" and state.leader is not None:
                return Reaction("discard", State(True, message.id))
            return reaction

    theory = Theory(read_rules(Rewrites()), ANY_LINKS)
    assert follow_runs(Rewrites(), theory, Scenario()).mismatch is None


def test_a_wrong_encoding_withdraws_every_theorem(monkeypatch, standard):
    monkeypatch.setattr(attempts, "prove_rules", lambda *_, **__: standard.proof)
    result = prove(KeepsFlag)
    assert not having(result, "holds")
    assert "not to be trusted" in result.properties["uniqueness"].reason
