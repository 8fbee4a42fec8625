"""Takes a system through its states, one step at a time."""

from collections.abc import Hashable, Iterator
from typing import Any, Self

from model.judge import StateJudgement
from model.parts.link import Link
from model.parts.part import Action, Move
from model.parts.process_value import Process
from model.parts.ring_view import RingView
from model.parts.step import Step, enabled, follow
from model.system import System
from model.topology import Address
from spec.facts import Observation


class Execution:
    def __init__(self, system: System, values: dict[Address, Any] | None = None) -> None:
        self.system = system
        self.values = values or {address: part.initial() for address, part in system.parts.items()}
        self._moves: dict[Address, list[Move]] = {}

    def copy(self) -> Self:
        twin = type(self)(self.system, dict(self.values))
        twin._moves = dict(self._moves)
        return twin

    @property
    def state(self) -> tuple[Hashable, ...]:
        """The whole state, as one value."""
        return tuple(self.values.values())

    def process(self, id: int) -> Process:
        process: Process = self.values[Address("process", id)]
        return process

    def links(self) -> Iterator[tuple[Address, Link]]:
        return ((at, value) for at, value in self.values.items() if isinstance(value, Link))

    def observation(self) -> Observation:
        parts = self.system.parts
        return self.system.judge.observe(
            fact for address, value in self.values.items() for fact in parts[address].facts(value)
        )

    def view(self) -> RingView:
        """Of the present state. It stays as it is when the execution goes on."""
        return RingView(self.system.topology, dict(self.values))

    def judgement(self) -> StateJudgement:
        judge = self.system.judge
        return judge.state(self.observation(), self.view() if judge.reads_states else None)

    def options(self) -> list[Step]:
        """Every step that is possible now."""
        return enabled(self.system, self.system.parts, self.values, self._moves_of)

    def option(self, action: Action) -> Step | None:
        return next((step for step in self.options() if step.action == action), None)

    def deadlines(self) -> set[Action]:
        """Those that are armed, whether or not they can fire now."""
        processes = (Address("process", id) for id in self.system.ring)
        return {
            m.action.whole for at in processes for m in self._moves_of(at) if m.action.is_deadline
        }

    def take(self, step: Step) -> None:
        self.values.update(step.changes)
        for address in step.changes:
            self._moves.pop(address, None)

    def _moves_of(self, address: Address) -> list[Move]:
        if address not in self._moves:
            self._moves[address] = list(self.system.parts[address].moves(self.values[address]))
        return self._moves[address]

    def _follow(self, origin: Address, move: Move) -> list[Step]:
        return follow(self.system.topology, self.system.parts, self.values, origin, move)
