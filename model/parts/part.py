"""The shape of the model: a ring is a set of parts, each holding one frozen value.

A part (a process, a link, the environment, the resource) has *moves* of its own. A move may have
*effects* on other parts, which may have effects in turn, and any of them may refuse. A move with
all that follows from it is one atomic step, possible if nothing refused. No part sees another's
value, which is what lets the explorer tabulate each part alone.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from typing import Any, Final, Generic, Literal, NamedTuple, TypeVar

from model.topology import Address
from spec.facts import Fact
from spec.properties import Property
from spec.protocol import From, Message, Reaction, Side

V = TypeVar("V", bound=Hashable)


ENVIRONMENT: Final = Address("environment")
RESOURCE: Final = Address("resource")


class Action(NamedTuple):
    """Names a step. No two steps that are possible in one state have the same action."""

    kind: str
    process: int | None = None  # where it happens: for a link, its receiver
    message: Message = None
    peer: int | None = None  # the other end of the link, or the other process concerned
    timer: str | None = None
    side: tuple[int, ...] | None = None  # of a partition
    crash_after: int | None = None  # the process crashes after this many of the step's sends
    via: Side | None = None  # on a two-way ring, the side of `process` on which the link ends
    choice: int | None = None  # which of a handler's several reactions happens

    @property
    def whole(self) -> "Action":
        """Whatever the handler chooses. It is this that a fair run cannot put off."""
        return self if self.choice is None else self._replace(choice=None)

    @property
    def is_deadline(self) -> bool:
        """Whether it is the firing of a timer that nothing pushes back while it stays armed."""
        return self.kind == "timeout" and self.peer is None and self.crash_after is None


def received(action: Action) -> Message:
    """Its message, with the side on which it comes if the ring is two-way."""
    if action.via is None or action.message is None:
        return action.message
    return From(action.via, action.message)


class Effect(NamedTuple):
    kind: str
    payload: Any = None


class Handled(NamedTuple):
    """A handler ran."""

    process: int | None  # None is the resource
    before: Hashable
    reaction: Reaction[Any]
    chance: float | None = None  # of this reaction, if it was drawn


class Outcome(NamedTuple):
    """What a move or an effect does to one part, and asks of others."""

    value: Any
    effects: tuple[tuple[Address, Effect], ...] = ()
    handled: Handled | None = None
    sent: int = 0  # messages between processes
    breaks: tuple[Property, ...] = ()
    bound: Literal["link", "epoch", "prune"] | None = None  # the bound that it goes past
    # The handler has so many reactions, and the action must name one. Nothing has happened yet.
    choices: int = 0

    def guarded_by(self, guards: tuple[tuple[Address, Effect], ...]) -> "Outcome":
        return Outcome(self.value, guards + self.effects, *self[2:]) if guards else self


# A move is possible only if no obligatory move of a lower tier is.
ANY_TIME: Final = 0
DELIVERY: Final = 1
TIMER: Final = 2  # plus the timer's length
SOONER_OR_LATER: Final = 199
AFTER_THE_END: Final = 200


class Move(NamedTuple):
    action: Action
    outcome: Outcome
    tier: int = ANY_TIME
    obligatory: bool = False  # a fair run cannot put it off for ever
    patient: bool = False  # although obligatory, it holds back nothing but the next election

    @property
    def duty(self) -> int:
        """If it is obligatory, the highest tier that it lets by."""
        return SOONER_OR_LATER if self.patient else self.tier

    def choosing(self, choice: int) -> "Move":
        """Of a move that hands its action on to a process: the same, with one reaction named."""
        return self.handing_on(self.action._replace(choice=choice))

    def handing_on(self, action: Action, *guards: tuple[Address, Effect]) -> "Move":
        effects = (
            (address, Effect(effect.kind, action) if effect.payload is self.action else effect)
            for address, effect in self.outcome.effects
        )
        outcome = Outcome(self.outcome.value, (*guards, *effects))
        return Move(action, outcome, self.tier, self.obligatory and not guards, self.patient)

    @property
    def hands_on_its_action(self) -> bool:
        return any(effect.payload is self.action for _, effect in self.outcome.effects)


def input_for(action: Action) -> tuple[Address, Effect]:
    """The effect that has a process take an action, and refuses if it cannot."""
    return Address("process", action.process), Effect("input", action)


@cache
def spend(fault: str) -> tuple[Address, Effect]:
    """The effect that takes one from a budget, and refuses if none is left."""
    return ENVIRONMENT, Effect("spend", fault)


class Part(ABC, Generic[V]):
    @abstractmethod
    def initial(self) -> V: ...

    def moves(self, value: V) -> Iterator[Move]:
        """Whole steps. The crashes in their midst are many, and are made by `cut_short`."""
        return iter(())

    def cut_short(self, value: V, move: Move, sent: int) -> Move:
        """A move that runs a handler, with its process crashing after so many of the sends."""
        return move.handing_on(move.action._replace(crash_after=sent), spend("crash"))

    @abstractmethod
    def react(self, value: V, effect: Effect) -> Outcome | None:
        """None refuses the whole step."""

    def facts(self, value: V) -> Iterable[Fact]:
        return ()
