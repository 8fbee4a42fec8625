"""One part of the model with its values numbered, so that each is worked out only once."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from checker.explore import flags as f
from model.parts.part import Effect, Handled, Move, Outcome, Part
from model.system import System
from model.topology import Address
from spec.errors import InputError
from spec.facts import EVIDENCE, Fact, Is

T = TypeVar("T", bound=Hashable)
MAX_FACTS = 64 * f.FACT_WORDS
OWED = "a result is owed"
_MOST_CHANCES = 16_000
_BOUND_FLAGS = {None: 0, "link": f.LINK_BOUND, "epoch": f.EPOCH_BOUND, "prune": f.PRUNED}


class TooManyFacts(InputError):
    """Ends an explicit search as a limit does. Only in the initial state is it bad input."""

    def __init__(self) -> None:
        super().__init__(f"the properties would have to tell more than {MAX_FACTS} facts apart.")


class Numbering(dict[T, int], Generic[T]):
    """Looking a value up gives it the next number, if it has none."""

    def __init__(self) -> None:
        self.listed: list[T] = []

    def __missing__(self, value: T) -> int:
        number = self[value] = len(self.listed)
        self.listed.append(value)
        return number


class Relearn(Exception):
    """The tables were made for fewer choices or sends than a handler has, or for no draws."""


@dataclass
class Lore:
    """What a search has learnt of a protocol. It outlives any one set of tables."""

    choices: int = 0  # the most reactions that a handler has given
    sends: Counter[str] = field(default_factory=Counter)  # no fewer than any step of a kind has
    draws: bool = False
    chances: Numbering[float] = field(default_factory=Numbering)
    struck: set[str] = field(default_factory=set)  # the faults that were met, and perhaps OWED

    def require_foreseen(self, action: Any, outcome: Outcome) -> None:
        """Of a step whose action another part has handed on."""
        if outcome.choices > self.choices:
            self.choices = outcome.choices
            raise Relearn
        sends = len(outcome.handled.reaction.sends) if outcome.handled else 0
        if sends and sends > self.sends[action.kind]:
            self.sends[action.kind] = max(sends, 2 * self.sends[action.kind])
            raise Relearn

    def draw_code(self, chance: float, is_first: bool) -> int:
        if not self.draws:
            self.draws = True
            raise Relearn
        if (number := self.chances[chance] + 1) > _MOST_CHANCES:
            raise InputError(f"the draws have more than {_MOST_CHANCES:,} different probabilities.")
        return 2 * number + is_first


class SharedNumbers:
    """The numbers that all parts of one system share."""

    def __init__(self, system: System, lore: Lore) -> None:
        self.lore = lore
        self.may_crash = system.scenario.allows("crash")
        self.effects: Numbering[Effect] = Numbering()
        self.facts: Numbering[Fact] = Numbering()
        self.evidence = self.strikes = 0  # the bits of some kinds of fact
        self._judge = system.judge
        self._verdicts: dict[int, int] = {}
        self.property_bits = {each: 1 << bit for bit, each in enumerate(system.judge.properties)}

    def bits_of(self, facts: Iterable[Fact]) -> int:
        bits = 0
        for fact in facts:
            bit = 1 << self.facts[fact]
            bits |= bit
            self.evidence |= bit * (fact.kind in EVIDENCE)
            self.strikes |= bit * (fact.kind is Is.STRUCK)
        return bits

    def facts_in(self, bits: int) -> list[Fact]:
        return [fact for bit, fact in enumerate(self.facts.listed) if bits >> bit & 1]

    def verdict(self, facts: int) -> int:
        """The judge's word, as flags, on a state that the search has reached."""
        if strikes := facts & self.strikes:
            self.lore.struck.update(fact.fault for fact in self.facts_in(strikes))
            facts ^= strikes
        if facts not in self._verdicts:
            state = self._judge.state(self._judge.observe(self.facts_in(facts)))
            broken, unmet = (
                sum(map(self.property_bits.__getitem__, x)) for x in (state.broken, state.unmet)
            )
            if state.seen.owes_a_result:
                self.lore.struck.add(OWED)
            owed = f.OWES_RESULT * state.seen.owes_a_result | f.EXCUSED * state.seen.excused
            may_end = f.MAY_BE_AN_END * state.seen.may_be_an_end
            self._verdicts[facts] = broken << f.ALWAYS_SHIFT | unmet | owed | may_end
        return self._verdicts[facts]


class Entry(NamedTuple):
    """An `Outcome` in numbers."""

    value: int
    effects: list[tuple[Address, int]]
    flags: int
    sent: int  # and above `DRAW_SHIFT`, the code of its draw
    handled: Handled | None


class PartTable:
    def __init__(self, part: Part[Any], vocabulary: SharedNumbers) -> None:
        self.part = part
        self.vocabulary = vocabulary
        self.values: Numbering[Hashable] = Numbering()
        self.facts: list[int] = []
        self._moves: dict[int, list[tuple[Move, Entry]]] = {}
        self._reactions: dict[tuple[int, int], Entry | None] = {}
        self._number(part.initial())

    def moves(self, value: int) -> list[tuple[Move, Entry]]:
        if value not in self._moves:
            meant = self.values.listed[value]
            moves = self.part.moves(meant)
            if self.vocabulary.may_crash:
                moves = self._with_cuts(meant, moves)
            if self.vocabulary.lore.choices:
                moves = self._with_choices(moves)
            self._moves[value] = [(x, self._entry(value, x.outcome, x.action)) for x in moves]
        return self._moves[value]

    def react(self, value: int, effect: int) -> Entry | None:
        key = value, effect
        if key not in self._reactions:
            cause = self.vocabulary.effects.listed[effect]
            outcome = self.part.react(self.values.listed[value], cause)
            if outcome and (outcome.choices or self.vocabulary.may_crash):
                self.vocabulary.lore.require_foreseen(cause.payload, outcome)
            if outcome is None or outcome.choices:
                self._reactions[key] = None
            else:
                self._reactions[key] = self._entry(value, outcome, cause.payload)
        return self._reactions[key]

    def _with_cuts(self, value: Hashable, moves: Iterable[Move]) -> Iterator[Move]:
        """A link cannot know how much a handler will send, so it offers what any has needed."""
        cuts: list[Move] = []
        for move in moves:
            if not move.action.choice:  # the outcomes of one draw must stay side by side
                yield from cuts
                cuts = []
            yield move
            if handled := move.outcome.handled:
                sends = len(handled.reaction.sends)
            else:
                sends = self.vocabulary.lore.sends.get(move.action.kind, 0)
            for sent in range(sends):
                cuts.append(self.part.cut_short(value, move, sent))
        yield from cuts

    def _with_choices(self, moves: Iterable[Move]) -> Iterator[Move]:
        """Nor whether the handler will choose, so it offers each choice and none."""
        for move in moves:
            yield move
            if move.hands_on_its_action:
                yield from map(move.choosing, range(self.vocabulary.lore.choices))

    def _number(self, value: Hashable) -> int:
        number = self.values[value]
        if number == len(self.facts):
            self.facts.append(self.vocabulary.bits_of(self.part.facts(value)))
        return number

    def _entry(self, before: int, outcome: Outcome, action: Any) -> Entry:
        vocabulary, unchanged = self.vocabulary, outcome.value is self.values.listed[before]
        after = before if unchanged else self._number(outcome.value)
        flags = _BOUND_FLAGS[outcome.bound]
        for each in outcome.breaks:
            flags |= vocabulary.property_bits[each]
        if self.facts[before] & ~self.facts[after] & vocabulary.evidence:
            flags |= f.WITHDRAWS_EVIDENCE
        effects = [(address, vocabulary.effects[effect]) for address, effect in outcome.effects]
        sent, handled = outcome.sent, outcome.handled
        if handled and handled.chance is not None:
            sent |= vocabulary.lore.draw_code(handled.chance, action.choice == 0) << f.DRAW_SHIFT
        return Entry(after, effects, flags, sent, handled)
