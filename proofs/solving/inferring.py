"""Finds an invariant: candidates that no real state refutes, cut down to what the theorems need.

Many questions here are about small rings, where a solver answers quickly either way. Nothing here
counts as proof. It only chooses what the prover is given.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import TypeAlias

from proofs.invariants.logic import Clause, all_of, any_of, apply
from proofs.invariants.templates import OF_THE_TRAFFIC, STAND_INS, atoms, true_clauses
from proofs.invariants.theory import QUIET, Theory
from proofs.solving.scripts import Obligation, Script, consequences, induction, spelled_out
from proofs.solving.solvers import BRIEF_EFFORT, FULL_EFFORT, Z3
from proofs.solving.states import Evaluator, TheoryState

Follows: TypeAlias = Callable[[Sequence[str]], bool]  # from the clauses with these names

SIZES = 3, 4  # of the small rings. The larger is slower, and misleads less
_GLANCE = BRIEF_EFFORT // 3  # so the prover, which tries harder, will succeed too
_FEW = 6
_MOST_CANDIDATES = 1500


def candidates(theory: Theory, reached: Collection[TheoryState]) -> list[Clause]:
    """The standard clauses first, since a reader knows those, and then the shorter."""
    evaluator, listed = cache(partial(Evaluator, theory)), atoms(theory)
    general = [*theory.links.invariant, *(x for x in OF_THE_TRAFFIC if theory.knows(x.formula))]
    formulas, rows = [each.formula for each in listed], set[tuple[bool, ...]]()
    for state in reached:
        rows.update(evaluator(state.ids).rows(state, formulas))
    return [*general, *true_clauses(listed, sorted(rows))[:_MOST_CANDIDATES]]


class Questions:
    """Which clauses does an obligation need? On small rings, a switch says if one is assumed."""

    def __init__(
        self,
        theory: Theory,
        clauses: Sequence[Clause],
        claims: Iterable[Clause],
        seed: int,
        size: int,
    ) -> None:
        self._theory, self.clauses = theory, {each.name: each for each in clauses}
        self._seed, self._size = seed, size
        goals = [Obligation(each, "step", None, tuple(clauses)) for each in clauses]
        goals += [Obligation(each, each.moment) for each in claims]
        goals += [Obligation(each, "initial") for each in theory.initial]
        self._script = Script(theory, goals, size, or_smaller=True)
        self._solver = Z3(10 * FULL_EFFORT, seed, is_ground=True)
        switches = (
            f"(declare-const on.{x.name} Bool)(assert (=> on.{x.name} {self._everywhere(x)}))"
            for x in clauses
        )
        self._solver.ask(self._script.preamble() + "".join(switches))

    def _everywhere(self, clause: Clause, suffix: str = "") -> str:
        return spelled_out(clause.name + suffix, clause.variables, self._size)

    def keep_the_inductive(self) -> None:
        """Drops clauses that fail at first or across a step, until none does."""
        at_first = all_of(map(self._everywhere, self._theory.initial))
        fired = any_of(f"rule.{rule}" for rule in self._theory.rules.names)
        for setting, suffix in (at_first, ""), (f"(and step {fired})", ".next"):
            while broken := self._broken(setting, suffix):
                self.clauses = {name: x for name, x in self.clauses.items() if name not in broken}

    def _broken(self, setting: str, suffix: str) -> set[str]:
        at_one = {x.name: apply(x.name + suffix, x.variables) for x in self.clauses.values()}
        question = f"(push 1)(assert {setting})(assert (not {all_of(at_one.values())}))"
        broken = set()
        if self._solver.check(question, _switches(self.clauses if suffix else ())) == "sat":
            asked = (
                f"(eval (and {at_one[x.name]} {self._everywhere(x, suffix)}) :completion true)"
                for x in self.clauses.values()
            )
            values = self._solver.ask("".join(asked)).split()
            broken = {name for name, value in zip(at_one, values, strict=True) if value == "false"}
        self._solver.ask("(pop 1)")
        return broken

    def needs(self, clause: Clause, given: list[str], preferred: list[str]) -> list[str] | None:
        """Besides `given`, for a claim to follow or a clause to be kept. None if nothing does."""
        is_kept = self.clauses.get(clause.name) == clause
        if is_kept:
            obligations = induction(self._theory, [clause])[1:]
        else:
            obligations = consequences(self._theory, (), [clause])
        everything = list(dict.fromkeys([*preferred, *self.clauses]))
        local = [x for x in everything if self.clauses[x].variables in ("", "p")]
        known = list(given)
        for each in self._unproved(obligations, given):
            follows = partial(self._is_proved, each)
            with self._asking(each):
                if not self._follows(everything):
                    return None
                # A small ring lets a fact be carried round hop by hop, so it is asked last.
                if (more := _search(follows, known, [local])) is None:
                    known += _search(self._follows, known, [preferred, everything]) or ()
                    more = _search(follows, known, [local, everything])
            known += more or ()
        return known[len(given) :]

    @contextmanager
    def _asking(self, each: Obligation) -> Iterator[None]:
        at_first = list(map(self._everywhere, self._theory.initial))
        settings = {
            "initial": at_first,
            "step": ["step"],
            "end": [self._everywhere(QUIET)],
            "state": [],
        }
        question = all_of([*settings[each.moment], *self._script.question(each)])
        self._solver.ask(f"(push 1)(assert {question})")
        yield
        self._solver.ask("(pop 1)")

    def _follows(self, names: Sequence[str]) -> bool:
        return self._solver.check("", _switches(names)) == "unsat"

    def _is_proved(self, obligation: Obligation, names: Sequence[str]) -> bool:
        """For every size. The small rings are quicker to say no."""
        return self._follows(names) and not self._unproved([obligation], names)

    def _unproved(self, some: Iterable[Obligation], names: Sequence[str]) -> list[Obligation]:
        assumed = tuple(x for x in self.clauses.values() if x.name in names)
        script = Script(self._theory, [each._replace(assumes=assumed) for each in some])
        answers = Z3(_GLANCE, self._seed).answers(script)
        return [each for each, answer in answers if answer != "unsat"]


def _search(follows: Follows, given: list[str], pools: list[list[str]]) -> list[str] | None:
    """A few of the first pool that is enough."""
    for pool in [], *pools:
        more = [name for name in dict.fromkeys(pool) if name not in given]
        if follows([*given, *more]):
            return _fewest(follows, given, more)
    return None


def _fewest(follows: Follows, given: list[str], more: list[str]) -> list[str]:
    """Junker's QuickXplain: of `more`, which is enough while `given` is not, the earliest few."""
    if len(more) <= 1:
        return more
    early, late = more[: len(more) // 2], more[len(more) // 2 :]
    late = [] if follows([*given, *early]) else _fewest(follows, [*given, *early], late)
    if late and follows([*given, *late]):
        return late
    return [*_fewest(follows, [*given, *late], early), *late]


def _switches(names: Iterable[str]) -> list[str]:
    return [f"on.{name}" for name in names]


def infer(
    theory: Theory, guesses: Sequence[Clause], claims: Sequence[Clause], seed: int, size: int
) -> tuple[tuple[Clause, ...], dict[str, list[str]]]:
    """An invariant, and the clauses that each claim uses, of those that seem to follow from it."""
    questions = Questions(theory, guesses, claims, seed, size)
    questions.keep_the_inductive()
    chosen: list[str] = []

    def uses(clause: Clause) -> list[str] | None:
        # A ring of three hides what is needed to count, so a clause's own hints are kept.
        named = (x if x in questions.clauses else STAND_INS.get(x, x) for x in clause.uses.split())
        hints = [name for name in " ".join(named).split() if name in questions.clauses]
        itself = [clause.name] * (clause.name in questions.clauses)
        if (more := questions.needs(clause, [*itself, *hints], chosen)) is None:
            return None
        used = [*hints, *more]
        chosen.extend(name for name in used if name not in chosen)
        return used

    of_claims = {claim.name: used for claim in claims if (used := uses(claim)) is not None}
    of_clauses = {
        name: uses(questions.clauses[name]) or [] for name in chosen
    }  # it grows meanwhile
    invariant = (
        x._replace(uses=" ".join(of_clauses[x.name])) for x in guesses if x.name in of_clauses
    )
    return tuple(invariant), of_claims


def hints(
    theory: Theory, clauses: Sequence[Clause], claims: Sequence[Clause], seed: int
) -> dict[str, list[str]]:
    """Which of the clauses each clause and claim uses: all, if they are few or not enough."""
    names = [each.name for each in clauses]
    found = {each.name: names for each in (*clauses, *claims)}
    if len(clauses) > _FEW:
        questions = Questions(theory, clauses, claims, seed, SIZES[0])
        for each in (*clauses, *claims):
            itself = [each.name] * (each in clauses)
            if (more := questions.needs(each, itself, [])) is not None:
                found[each.name] = more
    return found
