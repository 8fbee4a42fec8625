"""A link: a FIFO queue or a multiset, and what faults can do to it."""

from collections.abc import Iterator
from typing import NamedTuple

from model.parts.handling import Effects
from model.parts.part import (
    ANY_TIME,
    DELIVERY,
    RESOURCE,
    Action,
    Effect,
    Move,
    Outcome,
    Part,
    input_for,
    spend,
)
from model.setting import Setting
from model.topology import Address
from model.values import order_key
from spec.facts import Fact, Is
from spec.protocol import Message

Messages = tuple[Message, ...]


class Link(NamedTuple):
    messages: Messages = ()
    dead: bool = False
    severed: bool = False  # dead only until the partition heals
    # Those of `messages` whose acknowledgement the sender no longer waits for. On a FIFO link,
    # they are the first.
    abandoned: Messages = ()


def _without(messages: Messages, message: Message, skip: int = 0) -> Messages:
    index = messages.index(message, skip)
    return messages[:index] + messages[index + 1 :]


class LinkPart(Part[Link]):
    def __init__(self, setting: Setting, address: Address) -> None:
        self.setting = setting
        self.to, self.sender, self.side = address.id, address.sender, address.side
        self.is_wire = setting.topology.is_wire(address)
        self.receiver = Address("process", self.to)
        self.origin = Address("process", self.sender)
        self.ordered = setting.scenario.channel == "fifo"
        self.acknowledged = setting.protocol.acknowledged
        self.limit = setting.scenario.link_limit(len(setting.ring))

    def initial(self) -> Link:
        return Link()

    def moves(self, value: Link) -> Iterator[Move]:
        if self.acknowledged:
            for message in self._whose_turn(self._awaited(value)):
                yield from self._failures(value, message)
        for message in () if value.dead else self._whose_turn(value.messages):
            yield from self._fates(value, message)
        can_die = (value.severed or not value.dead) and self.is_wire
        if can_die and self.setting.scenario.allows("link"):
            action = Action("link", self.to, peer=self.sender, via=self.side)
            yield Move(action, Outcome(self._killed(value, severed=False), (spend("link"),)))

    def _whose_turn(self, messages: Messages) -> Messages:
        return messages[:1] if self.ordered else tuple(dict.fromkeys(messages))

    def _with(self, messages: Messages, message: Message) -> Messages:
        longer = (*messages, message)
        return longer if self.ordered else tuple(sorted(longer, key=order_key))

    def _awaited(self, link: Link) -> Messages:
        awaited = link.messages if self.acknowledged else ()
        for message in link.abandoned:
            awaited = _without(awaited, message)
        return awaited

    def _fates(self, link: Link, message: Message) -> Iterator[Move]:
        """What can happen at the receiver's end to a message whose turn it is."""
        allows, rest = self.setting.scenario.allows, _without(link.messages, message)
        awaited = self.acknowledged and message not in link.abandoned
        after = link._replace(messages=rest)
        if message in link.abandoned:
            after = after._replace(abandoned=_without(link.abandoned, message))
        # An awaited message to a dead process leaves its link as a failed send.
        arrival = Action("deliver", self.to, message, self.sender, via=self.side)
        yield self._input(arrival, after, DELIVERY, due=True, droppable=not awaited)
        if allows("duplicate"):
            again = arrival._replace(kind="duplicate")
            yield self._input(again, link, DELIVERY, (spend("duplicate"),))
        # Losing a message when its turn comes is as good as losing it earlier.
        if allows("loss") and not awaited:
            yield Move(arrival._replace(kind="loss"), Outcome(after, (spend("loss"),)))

    def _failures(self, link: Link, message: Message) -> Iterator[Move]:
        """The ways in which the sender comes to give up on an acknowledgement."""
        scenario, skip = self.setting.scenario, len(link.abandoned) * self.ordered
        gone = link._replace(messages=_without(link.messages, message, skip))
        stays = link._replace(abandoned=self._with(link.abandoned, message))
        failed = Action("send-failed", self.sender, message, self.to)
        # A paused or dead receiver and a dead link all look the same to the sender.
        proof = () if link.dead else ((self.receiver, Effect("require-unresponsive")),)
        yield self._input(failed, gone, DELIVERY, proof, due=True)
        if link.dead:
            return
        paused = self.receiver, Effect("require-paused")
        for possible, kind, after, tier, guard in (
            (scenario.allows("pause"), "overdue", stays, DELIVERY, paused),
            (scenario.allows("loss"), "loss-noticed", gone, ANY_TIME, spend("loss")),
            (scenario.allows("loss"), "ack-lost", stays, ANY_TIME, spend("loss")),
            (scenario.premature > 0, "early-send-failed", stays, ANY_TIME, spend("premature")),
        ):
            if possible:
                yield self._input(failed._replace(kind=kind), after, tier, (guard,))

    def _input(
        self,
        action: Action,
        after: Link,
        tier: int,
        guards: Effects = (),
        *,
        due: bool = False,
        droppable: bool = False,
    ) -> Move:
        """A move that hands an input to the process at one end."""
        end, kind = Address("process", action.process), "input-or-drop" if droppable else "input"
        return Move(action, Outcome(after, (*guards, (end, Effect(kind, action)))), tier, due)

    def _killed(self, link: Link, severed: bool) -> Link:
        return Link(self._awaited(link), dead=True, severed=severed)

    def react(self, value: Link, effect: Effect) -> Outcome | None:
        match effect.kind:
            case "push":
                if value.dead and not self.acknowledged:
                    return Outcome(value)
                messages = self._with(value.messages, effect.payload)
                bound = len(messages) > self.limit
                return Outcome(value._replace(messages=messages), bound="link" if bound else None)
            case "abandon":
                left = () if value.dead else value.messages
                return Outcome(value._replace(messages=left, abandoned=left))
            case "clear":
                return Outcome(value._replace(messages=()))
            case "sever":
                return Outcome(value if value.dead else self._killed(value, severed=True))
            case "heal":
                return Outcome(Link(value.messages) if value.severed else value)
            case "heartbeat":
                if value.dead or (value.messages and self.ordered):
                    return None
                return Outcome(value, (input_for(effect.payload),))
            case "watch":
                onward = input_for(effect.payload) if value.dead else (self.origin, effect)
                return Outcome(value, (onward,))
        raise AssertionError(effect)

    def facts(self, value: Link) -> Iterator[Fact]:
        if value.dead and not value.severed and self.setting.protocol.needs_majority:
            yield Fact(Is.CUT, self.sender, peer=self.to)


class WriteLinkPart(LinkPart):
    """Carries one process's writes to the resource, which may take any time."""

    def __init__(self, setting: Setting, address: Address) -> None:
        super().__init__(setting, address)
        self.acknowledged = False

    def moves(self, value: Link) -> Iterator[Move]:
        for write in self._whose_turn(value.messages):
            # No timer waits for a write, so a write may be overtaken by a whole election.
            rest = Link(_without(value.messages, write))
            outcome = Outcome(rest, ((RESOURCE, Effect("write", write)),))
            yield Move(Action("write", None, write, self.sender), outcome)
