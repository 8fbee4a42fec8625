"""Which clauses each rule needs to keep a clause. This explains a proof, and is no part of it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from proofs.invariants.logic import Clause, Term, all_of, apply, parse, unparse
from proofs.invariants.theory import Theory
from proofs.solving.scripts import Obligation, Script

# To show that a clause is needed can take very long. One that is in doubt stays in the core.
_EFFORT = 100_000
_BINDERS = ("forall", "exists", "let")


class Core(NamedTuple):
    rule: str
    touches: bool  # False if the rule gives the clause no new case, and changes no old one
    needs: tuple[Clause, ...]  # with the clause itself, these suffice if they hold before the step


def cores(script: Script, cited: Mapping[tuple[str, str], set[str]]) -> dict[str, list[Core]]:
    """For each clause of a proved lemma, by name, a core for each rule.

    Of several cores, one is preferred that has the clauses `cited` for that clause and rule.
    """
    import z3

    context = z3.Context()
    found: dict[str, list[Core]] = {}
    kept = [each for each in script.obligations if each.is_kept]
    texts = list(dict.fromkeys(text for each in kept for text in _formulas(script, each)))
    preamble, _ = next(script.pieces())
    asserted = "".join(f"(assert {text})" for text in texts)
    parsed = list(z3.parse_smt2_string(preamble + asserted, ctx=context))
    axioms = parsed[: len(parsed) - len(texts)]
    formulas = dict(zip(texts, parsed[len(axioms) :], strict=True))
    for clause, obligations in groupby(kept, lambda each: each.clause):
        solver = z3.SimpleSolver(ctx=context)
        # No model is wanted. Unless it is set here, the seed is that of the last proof.
        solver.set(ctrl_c=False, rlimit=_EFFORT, mbqi=False, random_seed=0)
        solver.add(axioms)
        found[clause.name] = [
            _core(
                solver,
                each,
                [formulas[text] for text in _formulas(script, each)],
                cited.get((clause.name, str(each.rule)), set()),
            )
            for each in obligations
        ]
    return found


def _formulas(script: Script, obligation: Obligation) -> Iterator[str]:
    """The rule fires; it touches the clause; it breaks the clause; and each assumption."""
    clause, after = obligation.clause, script.theory.after
    premise = all_of([*clause.in_range, clause.premise])
    read = _state_in(parse(clause.conclusion)[0], script.theory)
    unchanged = all_of([premise, *(f"(= {term} {after(term)})" for term in read)])
    yield f"(and step rule.{obligation.rule})"
    yield f"(and {after(premise)} (not {unchanged}))"
    yield f"(not {apply(f'{clause.name}.next', clause.variables)})"
    for each in obligation.assumes:
        holds = apply(each.name, each.variables)
        bound = "".join(f"({name} Int)" for name in each.variables)
        yield f"(forall ({bound}) {holds})" if bound else holds


def _state_in(term: Term, theory: Theory) -> Iterator[str]:
    """The parts of a term that a step may change."""
    head = unparse(term if isinstance(term, str) else term[0])
    if head in _BINDERS or theory.after(head) != head:
        yield unparse(term)
    elif not isinstance(term, str):
        for part in term[1:]:
            yield from _state_in(part, theory)


def _core(solver: Any, obligation: Obligation, formulas: Sequence[Any], cited: set[str]) -> Core:
    import z3

    fires, touches, breaks, *assumed = formulas
    rule, clauses = str(obligation.rule), obligation.assumes
    switches = [z3.Bool(f"uses {each.name}", solver.ctx) for each in clauses]

    with solver:
        solver.add(fires, touches)
        if solver.check() == z3.unsat:
            return Core(rule, False, ())
    # The lemma was proved from all the clauses. They are dropped in a fixed order, so that the
    # result does not depend on which of several cores the solver happens to find first.
    needed = core = list(range(len(clauses)))
    with solver:
        solver.add(fires, breaks, *map(z3.Implies, switches, assumed))
        for index in sorted(needed, key=lambda index: (clauses[index].name in cited, -index)):
            if clauses[index].name == obligation.clause.name:
                continue
            rest = [other for other in needed if other != index]
            if index in core:
                if solver.check([switches[other] for other in rest]) != z3.unsat:
                    continue
                used = {each.get_id() for each in solver.unsat_core()}
                core = [other for other in rest if switches[other].get_id() in used]
            needed = rest
    others = (clauses[index] for index in needed)
    return Core(rule, True, tuple(c for c in others if c.name != obligation.clause.name))
