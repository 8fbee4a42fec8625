"""An execution that keeps its possible steps and its facts up to date, for long runs.

`Execution` looks at every part for each step. Here a step costs only the parts that it touches.
"""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Collection, Iterator
from typing import Any

from model.parts.part import SOONER_OR_LATER, Action, Move
from model.parts.step import Step, cut_short
from model.runs.execution import Execution
from model.system import System
from model.topology import Address
from spec.facts import Fact, Observation

_Moves = dict[tuple[Address, Action], Move]


class _Watched(dict[Address, Any]):
    """The values of the parts. Notes which are read, in order, so that every run is the same."""

    def __init__(self, values: dict[Address, Any]) -> None:
        super().__init__(values)
        self.read: dict[Address, None] = {}

    def __getitem__(self, address: Address) -> Any:
        self.read[address] = None
        return super().__getitem__(address)


class Agenda(Execution):
    def __init__(self, system: System, values: dict[Address, Any] | None = None) -> None:
        super().__init__(system, values)
        self.values = self._watched = _Watched(self.values)
        self._stale_moves = dict.fromkeys(self.values)
        self._readers: dict[Address, dict[Address, set[int]]] = defaultdict(dict)  # their moves
        self._followed: dict[Address, dict[int, list[Step]]] = {}  # of the obligatory moves
        self._changed = set(self.values)
        self._indexed: dict[Address, list[Move]] = {}
        self._index: dict[str, dict[int | None, _Moves]] = defaultdict(dict)  # by kind and process
        self._queued: dict[Address, dict[Action, tuple[int, Step]]] = {}
        self._queues: dict[int, OrderedDict[Action, Step]] = defaultdict(OrderedDict)  # by tier
        self._stale_facts = dict.fromkeys(self.values)
        self._facts_of: dict[Address, set[Fact]] = {}
        self._facts: Counter[Fact] = Counter()
        self._seen: Observation | None = None

    def due(self) -> Collection[Step]:
        """The obligatory steps that are possible now, from the one that has waited longest.

        One step stands for all that differ only in the handler's choice.
        """
        if (urgent := self._urgent()) is None:
            return ()
        pressing = self._queues[urgent].values()
        if urgent == SOONER_OR_LATER or not self._queues.get(SOONER_OR_LATER):
            return pressing
        return [*pressing, *self._queues[SOONER_OR_LATER].values()]

    def variants(self, step: Step) -> list[Step]:
        """The steps that differ from it only in the handler's choice, itself among them."""
        return list(self._choices_of(step.action.whole))

    def _choices_of(self, whole: Action) -> Iterator[Step]:
        cut = whole.crash_after is not None
        return self.possible(whole.kind, whole.process, lambda other: other.whole == whole, cut)

    def possible(
        self,
        kind: str,
        process: int | None = None,
        fits: Callable[[Action], bool] = bool,
        cut: bool = False,
    ) -> Iterator[Step]:
        """The steps of one kind that are possible now, anywhere or at one process.

        `fits` must not mind the choice, which a link's move leaves open. With `cut`, crashes in
        mid-step are among them.
        """
        system, urgent, places = self.system, self._urgent(), self._index[kind]
        for place in places if process is None else places.keys() & {process}:
            for (origin, action), move in places[place].items():
                if (urgent is None or move.tier <= urgent) and (cut or fits(action)):
                    steps = self._follow(origin, move)
                    if cut:
                        steps += cut_short(system, system.parts, self.values, origin, move, steps)
                    yield from (step for step in steps if fits(step.action))

    def option(self, action: Action) -> Step | None:
        return next((x for x in self._choices_of(action.whole) if x.action == action), None)

    def take(self, step: Step) -> None:
        for queue in self._queues.values():
            queue.pop(step.action.whole, None)  # if it is due again, it goes to the back
        for address, value in step.changes.items():
            self._stale_moves[address] = None
            if value != self.values[address]:
                self._changed.add(address)
                self._stale_facts[address] = None
                for origin, numbers in self._readers.pop(address, {}).items():
                    self._stale_moves[origin] = None
                    for number in numbers:
                        self._followed[origin].pop(number, None)
        super().take(step)

    def observation(self) -> Observation:
        """The same object for as long as the facts are the same."""
        for address in self._stale_facts:
            before = self._facts_of.get(address, set())
            after = set(self.system.parts[address].facts(self.values[address]))
            self._facts_of[address] = after
            for fact in before ^ after:
                self._facts[fact] += 1 if fact in after else -1
                if self._facts[fact] == (fact in after):  # its first holder came, or its last went
                    self._seen = None
                if not self._facts[fact]:
                    del self._facts[fact]
        self._stale_facts.clear()
        self._seen = self._seen or self.system.judge.observe(self._facts)
        return self._seen

    def _urgent(self) -> int | None:
        for address in self._stale_moves:
            self._refresh(address)
        self._stale_moves.clear()
        return min((tier for tier, queue in self._queues.items() if queue), default=None)

    def _refresh(self, origin: Address) -> None:
        """Only obligatory moves are followed here. The others are many, and seldom asked for."""
        if origin in self._changed:
            self._changed.remove(origin)
            self._reindex(origin, self._moves_of(origin))
            self._followed[origin] = {}
        followed, queued = self._followed[origin], {}
        for number, move in enumerate(self._indexed[origin]):
            if move.obligatory and number not in followed:
                self._watched.read.clear()
                followed[number] = self._follow(origin, move)
                for address in self._watched.read:
                    self._readers[address].setdefault(origin, set()).add(number)
            for step in followed.get(number, ()):
                queued[step.action.whole] = move.duty, step
        for action, (tier, _) in self._queued.get(origin, {}).items():
            if action not in queued or queued[action][0] != tier:
                self._queues[tier].pop(action, None)
        self._queued[origin] = queued
        for action, (tier, step) in queued.items():
            self._queues[tier][action] = step

    def _reindex(self, origin: Address, moves: list[Move]) -> None:
        for action in {move.action for move in self._indexed.get(origin, ())}:
            places = self._index[action.kind]
            del places[action.process][origin, action]
            if not places[action.process]:
                del places[action.process]
        self._indexed[origin] = moves
        for move in moves:
            action = move.action
            self._index[action.kind].setdefault(action.process, {})[origin, action] = move
