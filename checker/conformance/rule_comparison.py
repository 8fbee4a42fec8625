"""Follows a program's histories with a protocol, to see where the two part.

Bodies that are not standard are matched by use: a body stands for the message that the protocol
sends in its place, and must stand for that one everywhere.
"""

import json
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

from checker.conformance.bodies import Bodies, Body
from checker.conformance.history import NodeHistory
from checker.conformance.settings import Settings
from checker.conformance.wire import RESOURCE, Destination, Reply, to_whom
from model.values import show
from spec.facts import ANOTHER
from spec.protocol import (
    RIGHT,
    From,
    Meaning,
    Message,
    Protocol,
    Reaction,
    Send,
    Setup,
    Timer,
    Write,
)

_IGNORED = "ignore-start"


class Shadow(NamedTuple):
    """The protocol's side of one history."""

    rule: str | None  # None once the two have parted too far for a rule to apply
    state: Hashable = None
    successor: int | None = None
    difference: str | None = None  # only at the first step that differs
    in_step: bool = True
    later_election: bool = False


class RuleComparison:
    def __init__(self, protocol: Protocol[Any], settings: Settings, bodies: Bodies) -> None:
        self.protocol, self.bodies = protocol, bodies
        self.ranked, self._naming = settings.naming.ranked, settings.naming
        self._knows = settings.family.knows
        # The rules elect the best id, starter or not. Nor can a choice of theirs be followed.
        self.applies = not settings.best_among_starters
        self._shadows: dict[NodeHistory, Shadow] = {}
        self._messages: dict[Body, Message] = {}

    def departures(self, histories: Iterable[NodeHistory]) -> list[NodeHistory]:
        """The histories whose last step is the first to differ. Give them in the order asked."""
        found = [each for each in histories if self.shadow(each).difference]
        return found if self.applies else []

    def label(self, history: NodeHistory) -> str:
        shadow = self.shadow(history)
        return (
            f"breaks {shadow.rule or 'the rules'}"
            if shadow.difference
            else shadow.rule or "its own"
        )

    def meaning(self, body: Body, by_use: bool) -> Meaning | None:
        if (message := self.message_for(body, by_use)) is None:
            return None
        meaning = self.protocol.meaning(message)
        if meaning is None:
            return None
        id, issuer = (None if x is None else int(x) for x in (meaning.id, meaning.issuer))
        return meaning._replace(id=id, issuer=issuer)

    def message_for(self, body: Body, by_use: bool) -> Message:
        """If the body is standard, or `by_use`, if it has stood for one."""
        standard = self.bodies.standard_form(body)
        return self._message(body) if standard is None and by_use else standard

    def shadow(self, history: NodeHistory) -> Shadow:
        if history not in self._shadows:
            self._shadows[history] = self._follow(history)
        return self._shadows[history]

    def _follow(self, history: NodeHistory) -> Shadow:
        before = self.shadow(history.parent) if history.parent else Shadow("init")
        if before.rule is None or not self.applies:
            return Shadow(None, in_step=False)
        kind, _, detail = history.last
        if kind in ("init", "membership") and self._knows == "ring":
            before = before._replace(successor=(*detail.peers, history.me)[0])
        before = before._replace(later_election=before.later_election or kind == "election")
        try:
            reaction = self._react(history, before.state)
        except Exception:  # a program can bring the rules into a state that they never reach
            reaction = None
        if not isinstance(reaction, Reaction | None) or (history.answer and history.answer.draw):
            self.applies = False
            return Shadow(None, in_step=False)
        if reaction is None:
            difference = f"no rule of {self.protocol.name} applies" if before.in_step else None
            return Shadow(None, difference=difference, in_step=False)
        after = before._replace(rule=reaction.rule, state=reaction.state, difference=None)
        if history.answer is None or kind == "election":
            return after
        difference = self._difference(history.me, history.answer, reaction, after)
        if difference is None:
            return after
        if not before.in_step:
            return Shadow(None, in_step=False)
        rule = self._naming.reworded(self.protocol.rules.get(reaction.rule, ""))
        if reaction.rule == _IGNORED:
            rule = "A node that may not start does nothing on start."
        difference += f". Rule {reaction.rule}: {rule.rstrip('.')}" if rule else ""
        return after._replace(difference=difference, in_step=False)

    def _react(self, history: NodeHistory, state: Any) -> Any:
        """The protocol's response, or None if it has no rule for that input."""
        protocol, me = self.protocol, self._me(history.me)
        kind, body, detail = history.last
        message = body and self._message(body)
        match kind:
            case "init":
                return Reaction(kind, protocol.initial(me, self._setup(detail)))
            case "membership":
                return protocol.reconfigure(me, state, self._setup(detail))
            case "election" if protocol.defines("next_election"):
                return Reaction(kind, protocol.next_election(me, state))
            case "election":
                return Reaction(kind, protocol.initial(me, Setup()))
            case "start" if protocol.can_start(me, state):
                return protocol.start(me, state)
            case "start":
                return Reaction(_IGNORED, state)
            case "receive" if message:
                return protocol.receive(me, state, From(detail, message) if detail else message)
            case "recover" if history.parent:
                stable = detail and json.loads(detail)
                return protocol.recover(me, stable, self._setup(history.parent.last.detail))
            case "send_failed" if message and protocol.acknowledged:
                return protocol.send_failed(me, state, self.ranked(detail), message)
            case "timeout" if history.parent and history.parent.answer:
                # Timers go by their own names, and are paired by length.
                theirs = sorted(history.parent.answer.timers, key=_timer_order)
                ours = sorted(protocol.timers(me, state), key=_timer_order)
                if len(ours) == len(theirs):
                    return protocol.timeout(me, state, ours[[t.name for t in theirs].index(detail)])
        return None

    def _me(self, id: int) -> Any:
        return None if self.protocol.anonymous else self.ranked(id)

    def _setup(self, setup: Setup) -> Setup:
        return setup._replace(peers=tuple(map(self.ranked, setup.peers)))

    def _message(self, body: Body) -> Message:
        if body not in self._messages:
            self._messages[body] = self.bodies.standard_form(body, self.ranked)
        return self._messages[body]

    def _difference(
        self, me: int, answer: Reply, reaction: Reaction[Any], after: Shadow
    ) -> str | None:
        if not self._same_sends(answer, reaction, after.successor):
            sent = [self._describe(body) + to_whom(to) for to, body in answer.sends[:10]]
            wanted = ", ".join(map(show, reaction.sends)) or "nothing"
            return f"it sends {', '.join(sent) or 'nothing'}, where the rules send {wanted}"
        leader, participant, epoch = self.protocol.status(self._me(me), reaction.state)
        if self.protocol.anonymous and leader is not None:
            leader = me if leader else ANOTHER
        if answer.epoch != epoch:
            return f"it shows epoch {answer.epoch}, where the rules have {epoch}"
        # A node may keep its old leader until the next is elected.
        if answer.leader != leader and not (after.later_election and leader is None):
            return f"it shows leader {show(answer.leader)}, where the rules have {show(leader)}"
        if None not in (participant, answer.participant) and participant != answer.participant:
            shown = show(answer.participant)
            return f"it shows participant {shown}, where the rules have {show(participant)}"
        timers = self.protocol.timers(self._me(me), reaction.state)
        if len(timers) != len(answer.timers):
            armed, wanted = (
                ", ".join(timer.name for timer in each) or "none"
                for each in (answer.timers, timers)
            )
            return f"its armed timers are {armed}, where the rules have {wanted}"
        beat = self.protocol.heartbeat(self._me(me), reaction.state)
        if not (self._stands_for(answer.heartbeat, beat) if answer.heartbeat else beat is None):
            return f"its heartbeat is {answer.heartbeat}, where the rules have {show(beat)}"
        return None

    def _same_sends(self, answer: Reply, reaction: Any, successor: int | None) -> bool:
        onward = RIGHT if self._knows == "neighbours" else successor
        # Only the order on each link matters.
        sent = sorted(answer.sends, key=_link_order)
        wanted = sorted((_as_on_the_wire(send, onward) for send in reaction.sends), key=_link_order)
        return [to for to, _ in sent] == [to for to, _ in wanted] and all(
            self._stands_for(body, message)
            for (_, body), (_, message) in zip(sent, wanted, strict=True)
        )

    def _stands_for(self, body: Body, message: Message) -> bool:
        if self._message(body) is None:
            self._messages[body] = message
        return message is not None and self._messages[body] == message

    def _describe(self, body: Body) -> str:
        message = self._message(body)
        return (
            f"{body} (its {show(message)})" if message and show(message) != str(body) else str(body)
        )


def _as_on_the_wire(send: Message, onward: Destination) -> tuple[Destination, Message]:
    if isinstance(send, Send):
        return int(send.to) if isinstance(send.to, int) else send.to, send.message
    return RESOURCE if isinstance(send, Write) else onward, send


def _link_order(send: tuple[Destination, object]) -> str:
    return str(send[0])


def _timer_order(timer: Timer) -> tuple[int, str]:
    return timer.length, str(timer.watches)
