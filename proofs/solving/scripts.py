"""Obligations, and the SMT-LIB scripts that put them to a solver."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, product
from typing import NamedTuple

from proofs.invariants.logic import (
    FREE,
    POSITIONS,
    Clause,
    Moment,
    Symbol,
    Term,
    all_of,
    any_of,
    apply,
    parse,
    unparse,
)
from proofs.invariants.theory import QUIET, Theory

LOGIC = "(set-logic UFLIA)\n"
_WIDTH = 100
_HEADINGS: dict[Moment, str] = {
    "initial": "In the initial state",
    "state": "In any state in which these clauses hold",
    "step": "Across any step from a state in which these clauses hold",
    "end": "In any state in which these clauses hold and nothing is in flight",
}


class Obligation(NamedTuple):
    clause: Clause
    moment: Moment
    rule: str | None = None
    assumes: tuple[Clause, ...] = ()  # of the invariant
    # Asks for a state in which the premise holds, and not for one in which the clause fails.
    example: bool = False

    @property
    def expected(self) -> str:
        return "sat" if self.example else "unsat"

    @property
    def is_kept(self) -> bool:
        """Whether it says that a rule keeps a clause of the invariant."""
        return self.moment == "step" and self.clause.moment == "state"

    @property
    def label(self) -> str:
        name = self.clause.name
        if self.example:
            subject = f"the premise of {name}" if self.clause.conclusion != "true" else name
            return f"{self.rule} can fire" if self.rule else f"{subject} can hold"
        if self.rule is not None:
            return f"{self.rule} {'keeps' if self.is_kept else 'satisfies'} {name}"
        return f"{name} holds{' initially' if self.moment == 'initial' else ''}"


def _used(clause: Clause, invariant: Sequence[Clause]) -> tuple[Clause, ...]:
    return tuple(c for c in invariant if c == clause or c.name in clause.uses.split())


def induction(theory: Theory, invariant: Sequence[Clause]) -> list[Obligation]:
    """Each clause holds initially, and each rule keeps it."""
    return [Obligation(clause, "initial") for clause in invariant] + [
        Obligation(clause, "step", rule, _used(clause, invariant))
        for clause in invariant
        for rule in theory.rules.names
    ]


def consequences(
    theory: Theory, invariant: Sequence[Clause], claims: Iterable[Clause]
) -> list[Obligation]:
    """Each claim follows from the invariant."""
    return [
        Obligation(claim, claim.moment, rule, _used(claim, invariant))
        for claim in claims
        for rule in (theory.rules.names if claim.moment == "step" else [None])
    ]


class Script(NamedTuple):
    """With a `size`, the quantifiers are spelled out for a ring of that size and short logs.

    A model of such a script is a model of the full one too. That it has none proves nothing.
    """

    theory: Theory
    obligations: Sequence[Obligation]
    size: int | None = None
    or_smaller: bool = False

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.pieces())

    def pieces(self) -> Iterator[tuple[str, Obligation | None]]:
        """The text in order. A piece with an obligation ends in its `check-sat`."""
        yield self.preamble(), None
        for (moment, clauses), obligations in groupby(self.obligations, self._setting):
            assumed = "".join(map(self._assume, clauses))
            step = "(assert step)\n" if moment == "step" else ""
            yield f"\n; ---- {_HEADINGS[moment]}\n(push 1)\n{assumed}{step}", None
            for each in obligations:
                asserted = "".join(f"(assert {formula})\n" for formula in self.question(each))
                label = f'(echo "{each.label}: expect {each.expected}")'
                yield f"\n{label}\n(push 1)\n{asserted}(check-sat)\n", each
                yield "(pop 1)\n", None
            yield "(pop 1)\n", None

    def _setting(self, each: Obligation) -> tuple[Moment, Sequence[Clause]]:
        if each.moment == "initial":
            return each.moment, self.theory.initial
        return each.moment, (*each.assumes, QUIET) if each.moment == "end" else each.assumes

    def question(self, each: Obligation) -> list[str]:
        clause, rules = each.clause, self.theory.rules.names
        if each.rule is not None:
            rules = [each.rule]
        fired = [any_of(f"rule.{rule}" for rule in rules)] if each.moment == "step" else []
        if each.example:
            return [*fired, all_of([*clause.in_range, clause.premise])]
        name = clause.name + (".next" if each.is_kept else "")
        return [*fired, f"(not {apply(name, clause.variables)})"]

    def _assume(self, clause: Clause) -> str:
        name, variables = clause.name, clause.variables
        if self.size:
            return _command(f"(assert {spelled_out(name, variables, self.size)})")
        if not variables:
            return f"(assert {name})\n"
        return f"(assert (forall {_parameters(variables)} {apply(name, variables)}))\n"

    def preamble(self) -> str:
        theory = self.theory
        moments = {each.moment for each in self.obligations}
        assumed = (clause for each in self.obligations for clause in self._setting(each)[1])
        goals = [each for each in self.obligations if not each.example]
        clauses = dict.fromkeys([*theory.links.axioms, *(each.clause for each in goals), *assumed])
        kept = {each.clause for each in goals if each.is_kept}
        defined = []
        for clause in clauses:
            defined.append(now := _definition(clause))
            if clause in kept:
                name, body = f"{now.name}.next", theory.after(now.body)
                defined.append(now._replace(name=name, words="", body=body))
        asked = [formula for each in self.obligations for formula in self.question(each)]
        formulas = [*(s.body for s in defined), *asked, "step" * ("step" in moments)]
        # A small script has the whole state, so that a model of it can be shown.
        symbols = theory.symbols.values() if self.size else theory.needed_by(formulas)
        return "".join(
            [
                "\n; ---- The ring, the state, a step, and the rules as read from the handlers\n",
                *map(_declaration, symbols),
                "\n; ---- Formulas. Each is meant for all values of its parameters\n",
                *map(_declaration, defined),
                "\n; ---- Axioms\n",
                *map(self._assume, theory.links.axioms),
                "\n; Arbitrary values, at which an obligation tries to make its formula false.\n",
                *(f"(declare-const {name} Int)\n" for name in FREE),
                *(self._limits(self.size) if self.size else ()),
            ]
        )

    def _limits(self, size: int) -> Iterator[str]:
        yield "\n; A small ring, for which the cases that are spelled out are all that there are.\n"
        yield f"(assert ({'<=' if self.or_smaller else '='} n {size}))\n"
        for id in ("v", "x", *(f"(id {p})" for p in range(size))):
            yield f"(assert (and (<= 1 {id}) (<= {id} {size})))\n"
        for p in range(size) if "sent" in self.theory.symbols else ():
            yield f"(assert (<= (sent {p}) {len(small_range('i', size))}))\n"


def small_range(variable: str, size: int) -> range:
    """The values that a free variable takes in a ring of the ids 1 to `size`."""
    if variable == "v":
        return range(1, size + 1)
    return range(size if variable in POSITIONS else size + 2)


def spelled_out(name: str, variables: str, size: int) -> str:
    cases = product(*(small_range(variable, size) for variable in variables))
    return all_of(apply(name, case) for case in cases)


def _definition(clause: Clause) -> Symbol:
    premises = [*clause.in_range, *_conjuncts(clause.premise)]
    body = f"(=> {all_of(premises)} {clause.conclusion})" if premises else clause.conclusion
    return Symbol(clause.name, clause.variables, "Bool", clause.words, body)


def _conjuncts(formula: str) -> list[str]:
    if formula.startswith("(and "):
        return [unparse(part) for part in parse(formula)[0][1:]]
    return [formula] if formula else []


def _parameters(names: str) -> str:
    return f"({' '.join(f'({name} Int)' for name in names)})"


def _declaration(symbol: Symbol) -> str:
    name, parameters, sort, words, body, *_ = symbol
    if not body:
        return f"(declare-fun {name} ({' '.join(['Int'] * len(parameters))}) {sort}) ; {words}\n"
    head = f"(define-fun {name} {_parameters(parameters)} {sort}"
    comment = "".join(f"; {line}\n" for line in textwrap.wrap(words, _WIDTH - 2))
    if len(head) + len(body) + 2 <= _WIDTH:
        return f"{comment}{head} {body})\n"
    return f"{comment}{head}\n  {_indented(parse(body)[0], 2)})\n"


def _command(text: str) -> str:
    return f"{text if len(text) <= _WIDTH else _indented(parse(text)[0], 0)}\n"


def _indented(term: Term, column: int) -> str:
    """Breaks a long term between its arguments, and fills each line."""
    flat = unparse(term)
    if isinstance(term, str) or column + len(flat) <= _WIDTH:
        return flat
    column += len(unparse(term[0])) + 2
    lines: list[str] = []
    for part in (_indented(argument, column) for argument in term[1:]):
        if lines and term[0] == "and" and column + len(lines[-1]) + len(part) < _WIDTH - 2:
            lines[-1] += f" {part}"
        else:
            lines.append(part)
    return f"({unparse(term[0])} " + f"\n{' ' * column}".join(lines) + ")"
