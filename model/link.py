"""A link: a FIFO queue or a multiset, and what faults can do to it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from model.parts import DELIVERY, RESOURCE, Action, Address, Effect, Move, Outcome, Part, spend
from model.values import order_key
from spec.protocol import Message

if TYPE_CHECKING:
    from model.system import System


class Link(NamedTuple):
    messages: tuple[Message, ...] = ()
    dead: bool = False


class LinkPart(Part[Link]):
    def __init__(self, system: "System", address: Address) -> None:
        self.system = system
        self.to, self.sender = address.id, address.sender
        self.receiver = Address("process", self.to)
        self.origin = Address("process", self.sender)
        self.ordered = system.scenario.channel == "fifo"
        self.acknowledged = system.protocol.acknowledged
        self.limit = system.scenario.link_limit(len(system.ring))

    def initial(self) -> Link:
        return Link()

    def moves(self, value: Link) -> Iterator[Move]:
        for message, rest in self._removals(value):
            yield from self._fates(value, message, rest)
        if self.system.scenario.allows("link") and not value.dead:
            action = Action("link", self.to, peer=self.sender)
            yield Move(action, Outcome(self._killed(value), (spend("link"),)))

    def _removals(self, link: Link) -> Iterator[tuple[Message, Link]]:
        messages = link.messages
        if self.ordered and messages:
            yield messages[0], Link(messages[1:], link.dead)
            return
        for message in dict.fromkeys(messages):
            index = messages.index(message)
            yield message, Link(messages[:index] + messages[index + 1 :], link.dead)

    def _fates(self, link: Link, message: Message, rest: Link) -> Iterator[Move]:
        """All that can happen to a message whose turn it is."""
        if self.acknowledged:
            # A paused or dead receiver and a dead link all look the same to the sender.
            proof = () if link.dead else ((self.receiver, Effect("require-unresponsive")),)
            for action, told in self._failures("send-failed", message):
                yield self._move(action, Outcome(rest, (*proof, told)))
        if link.dead:
            return
        for action in self.system.with_crashes(Action("deliver", self.to, message, self.sender)):
            yield self._move(action, Outcome(rest, ((self.receiver, Effect("input", action)),)))
        if self.system.scenario.allows("duplicate"):
            action = Action("duplicate", self.to, message, self.sender)
            effects = spend("duplicate"), (self.receiver, Effect("input", action))
            yield Move(action, Outcome(link, effects), DELIVERY)
        if self.system.scenario.allows("loss"):
            # Losing a message when its turn comes is as good as losing it earlier.
            if self.acknowledged:
                action, told = next(self._failures("loss-noticed", message))
                yield Move(action, Outcome(rest, (spend("loss"), told)))
            else:
                lost = Action("loss", self.to, message, self.sender)
                yield Move(lost, Outcome(rest, (spend("loss"),)))
        if self.acknowledged and self.system.scenario.premature:
            action, told = next(self._failures("early-send-failed", message))
            yield Move(action, Outcome(link, (spend("premature"), told)))

    def _failures(
        self, kind: str, message: Message
    ) -> Iterator[tuple[Action, tuple[Address, Effect]]]:
        for action in self.system.with_crashes(Action(kind, self.sender, message, self.to)):
            yield action, (self.origin, Effect("input", action))

    @staticmethod
    def _move(action: Action, outcome: Outcome) -> Move:
        return Move(action, outcome, DELIVERY, obligatory=action.crash_after is None)

    def _killed(self, link: Link) -> Link:
        return Link(link.messages if self.acknowledged else (), dead=True)

    def react(self, value: Link, effect: Effect) -> Outcome | None:
        match effect.kind:
            case "push":
                if value.dead and not self.acknowledged:
                    return Outcome(value)
                messages = (*value.messages, effect.payload)
                if not self.ordered:
                    messages = tuple(sorted(messages, key=order_key))
                bound = len(messages) > self.limit
                return Outcome(Link(messages, value.dead), bound="link" if bound else None)
            case "clear":
                return Outcome(value._replace(messages=()))
            case "kill":
                return Outcome(self._killed(value))
            case "heartbeat":
                if value.dead or (value.messages and self.ordered):
                    return None
                return Outcome(value, ((self.receiver, Effect("input", effect.payload)),))
            case "require-silence":
                return Outcome(value, () if value.dead else ((self.origin, effect),))
        raise AssertionError(effect)


class WriteLinkPart(LinkPart):
    """Carries one process's writes to the resource, which may take any time."""

    def __init__(self, system: "System", address: Address) -> None:
        super().__init__(system, address)
        self.acknowledged = False

    def moves(self, value: Link) -> Iterator[Move]:
        for write, rest in self._removals(value):
            # No timer waits for a write, so a write may be overtaken by a whole election.
            outcome = Outcome(rest, ((RESOURCE, Effect("write", write)),))
            yield Move(Action("write", None, write, self.sender), outcome)
