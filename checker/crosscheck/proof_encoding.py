"""Follows the explorer's runs with a theory's formulas, ghosts and logs included.

This checks the encoding, which no solver can: each step of the explorer must be a step of the
formulas, with the same result, and each proved clause must be true in each state on the way.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple

from checker.explore.explicit.graph import Graph
from checker.explore.explicit.whole_graphs import graphs
from model.parts.part import Action
from model.rings import format_ring
from model.runs.trace import Trace
from model.scenario import Scenario
from model.topology import Address
from proofs.invariants.theory import Theory
from proofs.reading.rules import Trigger
from proofs.solving.states import Evaluator, Message, TheoryMove, TheoryState
from spec.errors import InputError, ProtocolError
from spec.protocol import Protocol

UP_TO = 4
_MAX_STATES = 30_000  # of one ring


@dataclass
class Followed:
    states: int = 0  # of the explorer
    up_to: int = 0  # every run of every ring up to this size was followed
    false_clauses: dict[str, Trace] = field(default_factory=dict)  # with a run that shows it
    reached: list[TheoryState] = field(default_factory=list)
    mismatch: str | None = None
    too_many_elections: Trace | None = None


def follow_runs(protocol: Protocol[Any], theory: Theory, scenario: Scenario) -> Followed:
    """Goes through the sizes, until one has runs that are too many or too long."""
    found = Followed()
    for n in range(1, UP_TO + 1):
        rings = graphs(
            protocol, range(1, n + 1), scenario, every_order=True, max_states=_MAX_STATES
        )
        try:
            if not all([_Walk(graph, theory, found).run() for graph in rings]):  # noqa: C419
                break
        except ProtocolError:
            raise
        except InputError:  # a graph is past its limit
            break
        found.up_to = n
    return found


class _Seen(NamedTuple):
    """What the explorer and the formulas both know of one position."""

    participant: bool
    leader: int | None
    link: tuple[Message, ...]


class _Walk:
    """The pairs of an explorer's state and a theory's state that one ring can reach."""

    def __init__(self, graph: Graph, theory: Theory, found: Followed) -> None:
        self.graph, self.theory, self.found = graph, theory, found
        ring = graph.system.ring
        self._mirror = partial(theory.rules.mirror, size=len(ring))
        first = ring.index(max(ring, key=self._mirror))
        self.ring = ring[first:] + ring[:first]
        self.ids = tuple(map(self._mirror, self.ring))
        self.fifo = "sent" in theory.symbols
        self._ask = graph.system.handlers.ask
        self._evaluator = Evaluator(theory, self.ids)
        self._states: list[TheoryState] = []
        self._numbers: dict[Hashable, int] = {}
        self._after, self._move = cache(self._successor), cache(self._move_of)
        self._in_model, self._in_theory = cache(self._model_view), cache(self._theory_view)

    def run(self) -> bool:
        """Whether it followed every run to its end."""
        offsets, targets = self.graph.offsets.tolist(), self.graph.targets.tolist()
        labels = self.graph.moves.tolist()
        start = 0, self._number(self._evaluator.initial())
        came_by: dict[tuple[int, int], tuple[tuple[int, int], int] | None] = {start: None}
        queue, whole, judged = [start], True, set()
        self.found.states += self.graph.size
        for pair in queue:
            state, number = pair
            if not self._agree(self._in_model(state), self._in_theory(number)):
                return self._mismatch("state")
            if number not in judged:
                judged.add(number)
                self._note_false_clauses(pair, came_by)
            if self.fifo and self._overflows(number, pair, came_by):
                whole = False
                continue
            for edge in range(offsets[state], offsets[state + 1]):
                if (after := self._after(number, self._move(labels[edge]))) is None:
                    return self._mismatch("step")
                if (reached := (targets[edge], after)) not in came_by:
                    came_by[reached] = pair, edge
                    queue.append(reached)
        return whole

    def _mismatch(self, what: str) -> bool:
        ring = format_ring(self.ring)
        self.found.mismatch = f"on ring {ring} the explorer has a {what} that the formulas do not"
        return False

    def _overflows(self, number: int, pair: Any, came_by: dict[Any, Any]) -> bool:
        """Whether a link has carried too much to go on. Keeps the first run over the bound."""
        logs = [self._states[number].sent(p) for p in range(len(self.ids))]
        elections = [sum(kind == "election" for kind, _ in log) for log in logs]
        if not self.found.too_many_elections and any(x > p + 1 for p, x in enumerate(elections)):
            self.found.too_many_elections = self._run_to(pair, came_by)
        return max(elections) > len(self.ids) or max(map(len, logs)) > len(self.ids) + 2

    def _run_to(self, pair: Any, came_by: dict[Any, Any]) -> Trace:
        actions: list[Action] = []
        while came_by[pair]:
            pair, edge = came_by[pair]
            actions.append(self.graph.label(edge).action)
        return Trace.of(self.graph.system, reversed(actions))

    def _note_false_clauses(self, pair: Any, came_by: dict[Any, Any]) -> None:
        state, false = self._states[pair[1]], self.found.false_clauses
        self.found.reached.append(state)
        unrefuted = [c for c in self.theory.links.invariant if c.name not in false]
        for clause in list(self._evaluator.broken(state, unrefuted)):
            false[clause.name] = self._run_to(pair, came_by)

    def _number(self, state: TheoryState) -> int:
        number = self._numbers.setdefault(state.key, len(self._states))
        if number == len(self._states):
            self._states.append(state)
        return number

    def _successor(self, number: int, move: TheoryMove) -> int | None:
        state = self._states[number]
        before = state.local(self.theory, move.actor)
        outcomes = self.theory.rules.outcomes(move.trigger, self.ids[move.actor], before, move.x)
        after = self._evaluator.after(state, move, outcomes[0]) if outcomes else None
        return None if after is None else self._number(after)

    def _move_of(self, label: int) -> TheoryMove:
        action = self.graph.tables.labels[label].action
        actor = self.ring.index(action.process)
        if action.kind == "start":
            return TheoryMove(actor, "start", 0)
        return TheoryMove(actor, *self._message(action.message))

    def _message(self, message: Hashable) -> Message:
        meaning = self._ask("meaning", message)
        kind: Trigger = "elected" if meaning.kind == "announcement" else "election"
        return kind, self._mirror(meaning.id)

    def _model_view(self, state: int) -> list[_Seen]:
        values: dict[Address, Any] = self.graph.values(state)
        view = []
        for id in self.ring:
            status = self._ask("status", id, values[Address("process", id)].state)
            link = values[Address("link", self.graph.system.topology.successor[id])].messages
            leader = None if status.leader is None else self._mirror(status.leader)
            view.append(_Seen(bool(status.participant), leader, (*map(self._message, link),)))
        return view

    def _theory_view(self, number: int) -> list[_Seen]:
        state, view = self._states[number], []
        for p in range(len(self.ids)):
            local = state.local(self.theory, p)
            flags, ids = local.flags, self.theory.rules.held(local)
            link = tuple(state.sent(p)[state.delivered(p) :])
            view.append(_Seen(flags["participant"], ids.get("leader"), link))
        return view

    def _agree(self, model: list[_Seen], theory: list[_Seen]) -> bool:
        if self.fifo:
            return model == theory
        return all(
            real[:2] == ours[:2] and set(real.link) <= set(ours.link)
            for real, ours in zip(model, theory, strict=True)
        )
