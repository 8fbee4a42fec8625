"""One protocol's rules on one model of the links: every symbol that a script may mention."""

from collections.abc import Iterable

from proofs.invariants import encoding
from proofs.invariants.links import Links
from proofs.invariants.logic import FREE, TOKEN, Clause, Symbol
from proofs.reading.rules import Rules

_WORDS_OF_THE_LOGIC = {"and", "or", "not", "ite", "distinct", "true", "false", *FREE}
QUIET = Clause("quiet", "Nothing is in flight.", "", "(= (delivered p) (sent p))")


class Theory:
    def __init__(self, rules: Rules, links: Links) -> None:
        self.rules, self.links = rules, links
        possible = f"(and (process actor) (or on_start {links.deliverable}))"
        symbols = [
            *encoding.RING,
            *encoding.STEP,
            *encoding.process_state(rules),
            *encoding.sending(rules),
            *links.symbols,
            Symbol(
                "step", "", "Bool", "a process starts, or gets a message that can come", possible
            ),
            *encoding.rule_symbols(rules),
        ]
        self.state = [symbol for symbol in symbols if symbol.next]
        self._changing = {symbol.name for symbol in self.state}
        later = [
            Symbol(f"{s.name}.next", s.parameters, s.sort, f"{s.name} after the step", s.next)
            for s in self.state
        ]
        for symbol in links.symbols:
            if symbol.body and symbol.parameters and self.after(symbol.body) != symbol.body:
                self._changing.add(symbol.name)
                name, words = f"{symbol.name}.next", f"{symbol.name} after the step"
                later.append(symbol._replace(name=name, words=words, body=self.after(symbol.body)))
        self.symbols = {symbol.name: symbol for symbol in symbols + later}
        self.initial = [
            Clause(f"initial_{s.name}", "", "", encoding.equation(s.applied, s.initial))
            for s in self.state
            if s.initial
        ]

    def after(self, formula: str) -> str:
        """The same formula, of the state after the step."""
        return TOKEN.sub(lambda m: f"{m[0]}.next" if m[0] in self._changing else m[0], formula)

    def knows(self, formula: str) -> bool:
        """Whether it has every symbol of the formula."""
        names = {name for name in TOKEN.findall(formula) if name[0].isalpha()}
        return names <= self.symbols.keys() | _WORDS_OF_THE_LOGIC

    def needed_by(self, formulas: Iterable[str]) -> list[Symbol]:
        """The symbols that the formulas depend on, each after those that it uses."""
        wanted = set(TOKEN.findall(" ".join(formulas)))
        for symbol in reversed(self.symbols.values()):
            if symbol.name in wanted:
                wanted.update(TOKEN.findall(symbol.body))
        return [symbol for symbol in self.symbols.values() if symbol.name in wanted]
