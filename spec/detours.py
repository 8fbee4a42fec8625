"""Ways round a dead successor. A route is the part of a state that says where to send.

Each method returns a `Reaction` whose state is the new route.
"""

from dataclasses import dataclass, replace
from typing import TypeAlias

from spec.protocol import Message, Reaction, Send


@dataclass(frozen=True, slots=True)
class Successors:
    """Those to try, nearest first. A list that reaches all the way round ends with its owner."""

    ids: tuple[int, ...]

    def __str__(self) -> str:
        return f"[{','.join(map(str, self.ids))}]"

    def send(self, rule: str, *messages: Message) -> Reaction["Route"]:
        if not self.ids:
            return Reaction("give-up", self)
        return Reaction(rule, self, *(Send(self.ids[0], message) for message in messages))

    def without(self, dead: int) -> "Successors":
        return Successors(tuple(id for id in self.ids if id != dead))

    def failed(self, me: int, to: int, message: Message) -> Reaction["Route"]:
        return self.without(to).send("skip", message)


@dataclass(frozen=True, slots=True)
class WhoFollows:
    dead: int
    asker: int


@dataclass(frozen=True, slots=True)
class Follows:
    dead: int
    follower: int


@dataclass(frozen=True, slots=True)
class Neighbours:
    """Knows who the others are, but of their order only who is on either side."""

    predecessor: int
    successor: int
    others: frozenset[int]
    held: tuple[Message, ...] = ()  # while it waits to hear who follows its successor

    def __str__(self) -> str:
        holding = f" holding {' '.join(map(str, self.held))}" if self.held else ""
        return f"(from {self.predecessor} to {self.successor}{holding})"

    def send(self, rule: str, *messages: Message) -> Reaction["Route"]:
        if self.held:
            return Reaction(rule, replace(self, held=self.held + messages))
        return Reaction(rule, self, *(Send(self.successor, message) for message in messages))

    def failed(self, me: int, to: int, message: Message) -> Reaction["Route"]:
        if isinstance(message, WhoFollows | Follows) or to == me:
            return Reaction("give-up", self)
        if self.held or to != self.successor:  # that gap is being closed, or has been
            return self.send("resend", message)
        if self.predecessor == to:  # it follows the dead process itself
            return replace(self, predecessor=me, successor=me).send("relink", message)
        questions = (Send(id, WhoFollows(to, me)) for id in sorted(self.others - {to}))
        return Reaction("ask", replace(self, held=(message,)), *questions)

    def receive(self, me: int, message: WhoFollows | Follows) -> Reaction["Route"]:
        match message:
            case WhoFollows(dead, asker) if dead == self.predecessor:
                reply = Send(asker, Follows(dead, me))
                return Reaction("reply", replace(self, predecessor=asker), reply)
            case Follows(dead, follower) if dead == self.successor:
                return replace(self, successor=follower, held=()).send("relink", *self.held)
            case _:
                return Reaction("pass", self)


Route: TypeAlias = Successors | Neighbours
