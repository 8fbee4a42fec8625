"""A step: one part's move, with all that follows from it in the other parts."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from model.parts.part import Action, Handled, Move, Outcome, Part, received
from model.setting import Setting
from model.topology import NEXT_LINK, PREVIOUS_LINK, Address, Topology
from spec.properties import Property
from spec.protocol import LEFT, RIGHT, Message


class Step(NamedTuple):
    action: Action
    obligatory: bool
    changes: dict[Address, Any]  # the new value of each part that took part
    handled: Handled | None
    pushes: tuple[tuple[Address, Message], ...]  # each message put on a link, in order
    sent: int
    breaks: tuple[Property, ...]
    bound: str | None

    @property
    def rule(self) -> str | None:
        return self.handled and self.handled.reaction.rule

    @property
    def kind(self) -> str:
        return self.action.kind

    @property
    def process(self) -> int | None:
        return self.action.process

    @property
    def input(self) -> Message:
        """The message that the step is about, as a handler gets it."""
        return received(self.action)

    @property
    def sends(self) -> tuple[Message, ...]:
        return self.handled.reaction.sends[: self.action.crash_after] if self.handled else ()


def enabled(
    setting: Setting,
    parts: Mapping[Address, Part[Any]],
    values: Mapping[Address, Any],
    moves_of: Callable[[Address], Iterable[Move]],
) -> list[Step]:
    """Every step that is possible while the parts have these values."""
    possible = [
        (address, move, steps)
        for address in values
        for move in moves_of(address)
        if (steps := follow(setting.topology, parts, values, address, move))
    ]
    urgent = min((move.duty for _, move, _ in possible if move.obligatory), default=math.inf)
    return [
        step
        for address, move, steps in possible
        if move.tier <= urgent
        for step in steps + cut_short(setting, parts, values, address, move, steps)
    ]


def cut_short(
    setting: Setting,
    parts: Mapping[Address, Part[Any]],
    values: Mapping[Address, Any],
    origin: Address,
    move: Move,
    whole: list[Step],
) -> list[Step]:
    """The steps of a move again, with a crash before each of their sends."""
    if not setting.scenario.allows("crash"):
        return []
    sends = range(max((len(step.sends) for step in whole), default=0))
    cuts = (parts[origin].cut_short(values[origin], move, sent) for sent in sends)
    return [step for cut in cuts for step in follow(setting.topology, parts, values, origin, cut)]


def follow(
    topology: Topology,
    parts: Mapping[Address, Part[Any]],
    values: Mapping[Address, Any],
    origin: Address,
    move: Move,
) -> list[Step]:
    """The move with all its effects: none if one is refused, and several if a handler chooses."""
    changes = {origin: move.outcome.value}
    outcomes: list[Outcome] = [move.outcome]
    pushes = []
    pending = deque((origin, *effect) for effect in move.outcome.effects)
    while pending:
        source, address, effect = pending.popleft()
        if address is NEXT_LINK or address is PREVIOUS_LINK:
            assert source.id is not None
            address = topology.link_out(source.id, RIGHT if address is NEXT_LINK else LEFT)
        outcome = parts[address].react(changes.get(address, values[address]), effect)
        if outcome is None:
            return []
        if outcome.choices:
            chosen = map(move.choosing, range(outcome.choices))
            return [step for x in chosen for step in follow(topology, parts, values, origin, x)]
        if effect.kind == "push":
            pushes.append((address, effect.payload))
        changes[address] = outcome.value
        outcomes.append(outcome)
        pending.extend((address, *effect) for effect in outcome.effects)
    step = Step(
        move.action,
        move.obligatory,
        changes,
        next((outcome.handled for outcome in outcomes if outcome.handled), None),
        tuple(pushes),
        sum(outcome.sent for outcome in outcomes),
        tuple(each for outcome in outcomes for each in outcome.breaks),
        next((outcome.bound for outcome in outcomes if outcome.bound), None),
    )
    return [step]
