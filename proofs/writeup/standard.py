"""Which parts of a proof are the standard ones. Prose about a part is used only for that part."""

from functools import cache

from proofs.invariants.links import ANY_LINKS, FIFO_LINKS
from proofs.invariants.logic import Clause
from proofs.reading.reader import read_rules
from proofs.reading.rules import Rules
from proofs.solving.prover import Lemma
from proofs.writeup.notation import rule_row
from spec.chang_roberts import ChangRoberts

_INVARIANTS = {links.name: links.invariant for links in (ANY_LINKS, FIFO_LINKS)}


def _content(clause: Clause) -> tuple[str, str]:
    return clause.name, clause.formula


def standard_clauses(lemma: Lemma) -> set[str]:
    known = set(map(_content, _INVARIANTS[lemma.script.theory.links.name]))
    return {clause.name for clause in lemma.clauses if _content(clause) in known}


def has_standard_invariant(lemma: Lemma) -> bool:
    return len(standard_clauses(lemma)) == len(_INVARIANTS[lemma.script.theory.links.name])


def _rows(rules: Rules) -> dict[str, list[list[str]]]:
    return {
        name: [rule_row(rules, case) for case in rules.cases if case.rule == name]
        for name in rules.names
    }


@cache
def _standard_rows() -> dict[str, list[list[str]]]:
    return _rows(read_rules(ChangRoberts()))


def standard_rules(rules: Rules) -> set[str]:
    """Those with the name, the guard and the effects of a standard rule."""
    return {name for name, rows in _rows(rules).items() if rows == _standard_rows().get(name)}


def has_standard_rules(rules: Rules) -> bool:
    return _rows(rules) == _standard_rows()
