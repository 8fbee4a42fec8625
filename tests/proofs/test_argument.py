"""The write-up's argument: its cores are enough, and its prose appears only where it is true."""

from itertools import product

import pytest

from proofs.invariants.links import ANY_LINKS, models_for
from proofs.invariants.theory import Theory
from proofs.reading.reader import read_rules
from proofs.solving.cores import cores
from proofs.solving.prover import Finding, Lemma, prove_rules
from proofs.solving.scripts import LOGIC, Obligation, Script, induction
from proofs.solving.solvers import cvc5_answers
from proofs.writeup.artefacts import artefacts
from proofs.writeup.document import latex, markdown
from proofs.writeup.reasons import cited, reason
from tests.proofs.edits import DropsLarger, ForwardsSmaller, RecordsItself

SUPPRESSION, SAFETY = "both need the receiver's id to be larger", "Safety: only the largest id"


def written(proof):
    return artefacts("ring", proof, ["z3 0"])["proof.md"]


def test_each_core_is_enough_to_keep_its_clause(standard):
    for lemma in standard.proof.lemmas.values():
        pairs = product((clause.name for clause in lemma.clauses), standard.proof.rules.names)
        found = cores(lemma.script, {pair: cited(reason(*pair)) for pair in pairs})
        obligations = [
            Obligation(
                clause,
                "step",
                core.rule,
                tuple(c for c in lemma.clauses if c in (clause, *core.needs)),
            )
            for clause in lemma.clauses
            for core in found[clause.name]
        ]
        answers = cvc5_answers(LOGIC + Script(lemma.script.theory, obligations).text)
        assert answers == ["unsat"] * len(obligations)


def test_a_core_names_only_what_its_rule_needs(standard):
    found = cores(standard.proof.lemmas[ANY_LINKS.name].script, {})["leader_max"]
    needs = {core.rule: [each.name for each in core.needs] for core in found if core.touches}
    assert needs == {"win": ["origin"], "relay": ["elected_max"], "finish": ["elected_max"]}


@pytest.mark.parametrize(
    ("edit", "present", "absent"),
    [
        (DropsLarger, SAFETY, "never suppressed"),
        (ForwardsSmaller, "The rules for an ELECTION are", SAFETY),
        (RecordsItself, "`relay`: The actor does (", SAFETY),
    ],
)
def test_other_rules_get_only_the_prose_that_is_true_of_them(edit, present, absent):
    text = written(prove_rules(read_rules(edit()), models_for("unordered", "any")))
    assert present in text
    assert absent not in text
    assert SUPPRESSION not in text


def test_a_users_clause_gets_its_cores_and_no_borrowed_reason(standard):
    origin = ANY_LINKS.invariant[0]._replace(name="my.origin", words="Mine.")
    elected = ANY_LINKS.invariant[1]._replace(uses="my.origin")
    theory = Theory(standard.proof.rules, ANY_LINKS._replace(invariant=(origin, elected)))
    lemma = Lemma(Script(theory, induction(theory, (origin, elected))), (origin, elected), (), ())
    findings = {"uniqueness": Finding(standard.proof.findings["uniqueness"].theorem, None)}
    text = written(standard.proof._replace(lemmas={ANY_LINKS.name: lemma}, findings=findings))
    assert "given the clauses in brackets. [`my.origin`]" in text
    assert "`origin`" not in text
    assert "in brief" not in text


def test_a_users_words_stay_text():
    assert markdown(["<b> if x < y, `a<b`"]) == "&lt;b> if x < y, `a<b`\n"
    assert r"$\backslash$input x\^{}2" in latex([r"\input x^2"])
