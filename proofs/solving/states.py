"""Actual states of a small ring, on which a theory's formulas are evaluated without a solver."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from proofs.invariants.logic import Clause, Symbol, Term, parse
from proofs.invariants.theory import Theory
from proofs.reading.rules import Local, RuleOutcome, Trigger
from proofs.solving.scripts import small_range

Message = tuple[Trigger, int]


class Interpretation(dict[tuple[int, ...], int]):
    """The values of one function. Those that are left out are 0, or false."""

    def __missing__(self, key: tuple[int, ...]) -> int:
        return 0


def domain(symbol: Symbol, size: int) -> list[tuple[int, ...]]:
    return list(product(*(small_range(name, size) for name in symbol.parameters)))


class TheoryState(NamedTuple):
    ids: tuple[int, ...]  # by position, so the largest is first
    tables: dict[str, Interpretation]

    def local(self, theory: Theory, p: int) -> Local:
        flags = {name: bool(self.tables[name][p,]) for name in theory.rules.flags}
        return Local(flags, {name: self.tables[name][p,] for name in theory.rules.ids})

    def sent(self, p: int) -> list[Message]:
        """All that p has ever sent: in order on FIFO links."""
        tables = self.tables
        if "sent" in tables:
            return [
                ("elected" if tables["is_elected"][p, i] else "election", tables["value"][p, i])
                for i in range(tables["sent"][p,])
            ]
        return self._ever("sent", p)

    def received(self, p: int) -> list[Message]:
        """Only a model for a user's clauses keeps this."""
        return self._ever("received", p)

    def _ever(self, what: str, p: int) -> list[Message]:
        kinds: tuple[Trigger, ...] = ("election", "elected")
        logs = ((kind, self.tables.get(f"{what}_{kind}", Interpretation())) for kind in kinds)
        return [(kind, v) for kind, log in logs for v in sorted(self.ids) if log[p, v]]

    def delivered(self, p: int) -> int:
        """How many of those cannot arrive any more."""
        return self.tables["delivered"][p,] if "delivered" in self.tables else 0

    @property
    def key(self) -> tuple[object, ...]:
        return tuple(tuple(table.items()) for table in self.tables.values())


class TheoryMove(NamedTuple):
    actor: int  # a position
    trigger: Trigger
    x: int  # the id received, if any


_INFIX = {"and": "and", "or": "or", "=": "==", "distinct": "!="}


class Evaluator:
    """Translates the text that the solver gets into Python, symbol for symbol."""

    def __init__(self, theory: Theory, ids: Sequence[int]) -> None:
        self.theory, self.ids = theory, tuple(ids)
        self._names = {name: f"f{number}" for number, name in enumerate(theory.symbols)}
        self._scope: dict[str, Any] = {}
        self._domains = {symbol.name: domain(symbol, len(ids)) for symbol in theory.state}
        self._function = cache(self._compile)
        for symbol in theory.symbols.values():
            if symbol.body:
                self._scope[self._names[symbol.name]] = self._compile(
                    symbol.body, symbol.parameters
                )
        self._set(n={(): len(ids)}, id={(p,): id for p, id in enumerate(ids)})
        self._set(pos={(id,): p for p, id in enumerate(ids)})

    def initial(self) -> TheoryState:
        return self._tabulate(lambda symbol: symbol.initial or "0")

    def broken(self, state: TheoryState, clauses: Sequence[Clause]) -> Iterator[Clause]:
        self._load(state)
        longest = max(state.tables.get("sent", Interpretation()).values(), default=0)
        for clause in clauses:
            names = clause.variables
            ranges = (range(longest) if c in "ij" else small_range(c, len(self.ids)) for c in names)
            holds = self._function(clause.formula, names)
            if not all(holds(*case) for case in product(*ranges)):
                yield clause

    def rows(self, state: TheoryState, formulas: Sequence[str]) -> Iterator[tuple[bool, ...]]:
        """For each position p, whether each formula is true."""
        self._load(state)
        functions = [self._function(formula, "p") for formula in formulas]
        return (tuple(bool(each(p)) for each in functions) for p in range(len(self.ids)))

    def after(
        self, state: TheoryState, move: TheoryMove, outcome: RuleOutcome
    ) -> TheoryState | None:
        """The state after the step, or None if the formulas do not allow the step."""
        self._load(state)
        new = outcome.after.flags | outcome.after.ids
        self._set(**{f"new_{name}": {(): value} for name, value in new.items()})
        self._set(
            actor={(): move.actor},
            on_start={(): move.trigger == "start"},
            x={(): move.x},
            x_elected={(): move.trigger == "elected"},
            out_count={(): len(outcome.sends)},
            out_elected={(k,): kind == "elected" for k, (kind, _) in enumerate(outcome.sends)},
            out_id={(k,): id for k, (_, id) in enumerate(outcome.sends)},
        )
        if not self._function(f"(and step rule.{outcome.rule})", "")():
            return None
        return self._tabulate(lambda symbol: symbol.next)

    def _tabulate(self, formula_of: Callable[[Symbol], str]) -> TheoryState:
        tables: dict[str, Interpretation] = {}
        for symbol in self.theory.state:
            function = self._function(formula_of(symbol), symbol.parameters)
            cases = self._domains[symbol.name]
            if symbol.parameters == "pi":
                cases = [(p, i) for (p,), length in tables["sent"].items() for i in range(length)]
            tables[symbol.name] = Interpretation(
                {at: value for at in cases if (value := function(*at))}
            )
        return TheoryState(self.ids, tables)

    def _load(self, state: TheoryState) -> None:
        self._scope.update({self._names[name]: table for name, table in state.tables.items()})

    def _set(self, **values: dict[Any, int]) -> None:
        self._scope.update(
            {self._names[name]: Interpretation(table) for name, table in values.items()}
        )

    def _compile(self, formula: str, parameters: str) -> Callable[..., int]:
        source = f"lambda {', '.join(parameters)}: {self._python(parse(formula)[0])}"
        function: Callable[..., int] = eval(source, self._scope)
        return function

    def _python(self, term: Term) -> str:
        head, *rest = (term,) if isinstance(term, str) else term
        assert isinstance(head, str)
        parts = [self._python(each) for each in rest]
        if symbol := self.theory.symbols.get(head):
            arguments = f"({''.join(f'{part},' for part in parts)})"
            return self._names[head] + (arguments if symbol.body else f"[{arguments}]")
        match head, parts:
            case _, []:
                return {"true": "True", "false": "False"}.get(head, head)
            case "not", [inner]:
                return f"(not {inner})"
            case "=>", [premise, conclusion]:
                return f"(not {premise} or {conclusion})"
            case "ite", [test, yes, no]:
                return f"({yes} if {test} else {no})"
        return f"({f' {_INFIX.get(head, head)} '.join(parts)})"
