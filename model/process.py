"""A process: runs the protocol's handlers, routes their sends, and can pause, crash and recover."""

from collections.abc import Callable, Hashable, Iterator
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from model.parts import (
    ANY_TIME,
    DELIVERY,
    NEXT_LINK,
    TIMER,
    Action,
    Address,
    Effect,
    Handled,
    Move,
    Outcome,
    Part,
    spend,
)
from spec.errors import ProtocolError
from spec.facts import Fact, Is
from spec.history import History, StepView, remember
from spec.protocol import Message, Reaction, Send, Setup, Status, Write

if TYPE_CHECKING:
    from model.system import System

_RECEIPTS = ("deliver", "duplicate", "heartbeat")


class Process(NamedTuple):
    me: int  # the id that it goes by, which is its name unless ids are duplicated
    state: Hashable  # while down, only what was in stable storage
    setup: Setup
    successor: int | None  # None is the ring's own
    history: History = History()
    condition: Literal["up", "paused", "down", "outside"] = "up"
    must_start: bool = False
    lapsed: bool = False
    minority: bool = False
    has_news: bool = False  # of a change of membership


class ProcessPart(Part[Process]):
    def __init__(self, system: "System", name: int) -> None:
        self.system = system
        self.name = name
        self.ask = system.handlers.ask
        self.is_initiator = system.initiators is None or name in system.initiators

    def initial(self) -> Process:
        setup, successor = self.system.briefing(self.name)
        return self._fresh(self.name, setup._replace(leader=self.system.scenario.leader), successor)

    def _fresh(self, me: int, setup: Setup, successor: int | None) -> Process:
        process = Process(me, self.ask("initial", me, setup), setup, successor)
        if self.name in self.system.scenario.dead:
            return self._crashed(process)
        status = self._status(process)
        declared = frozenset([status.epoch] if status.leader == me else [])
        return self._obliged(process._replace(history=History(declared=declared)))

    def _obliged(self, process: Process) -> Process:
        first = self.system.scenario.start == "first"
        return process._replace(must_start=first and self._can_start(process))

    def _can_start(self, process: Process) -> bool:
        return self.is_initiator and bool(self.ask("can_start", process.me, process.state))

    def _status(self, process: Process) -> Status:
        status: Status = self.ask("status", process.me, process.state)
        return status

    def _crashed(self, process: Process) -> Process:
        stable = self.ask("stable", process.me, process.state)
        return process._replace(
            state=stable, condition="down", lapsed=True, must_start=False, has_news=False
        )

    def moves(self, value: Process) -> Iterator[Move]:
        allows = self.system.scenario.allows
        if value.condition == "up":
            yield from self._own_steps(value)
            if allows("pause"):
                paused = value._replace(condition="paused", lapsed=True, must_start=False)
                yield Move(Action("pause", self.name), Outcome(paused, (spend("pause"),)))
        if value.condition == "paused":
            yield Move(Action("resume", self.name), Outcome(value._replace(condition="up")))
        if value.condition in ("up", "paused") and allows("crash"):
            yield Move(Action("crash", self.name), Outcome(self._crashed(value), (spend("crash"),)))
        if value.condition == "down" and allows("recover"):
            booted = self._boot(value)
            effects = (spend("recover"), *booted.effects)
            yield Move(Action("recover", self.name), booted._replace(effects=effects))

    def _own_steps(self, process: Process) -> Iterator[Move]:
        name, me, state = self.name, process.me, process.state
        # With `--start first` an initiator starts at the outset or not at all.
        if process.must_start or (self.system.scenario.start == "any" and self._can_start(process)):
            yield from self._offer(process, Action("start", name), ANY_TIME, process.must_start)
        if process.must_start:
            return
        if process.has_news:
            yield from self._offer(process, Action("membership", name), DELIVERY, True)
        for timer in self.ask("timers", me, state):
            action = Action("timeout", name, peer=timer.watches, timer=timer.name)
            guard = []
            if timer.watches is not None:
                guard.append((self._link(timer.watches, name), Effect("require-silence")))
            yield from self._offer(process, action, TIMER + timer.length, True, *guard)
            if self.system.scenario.premature:
                early = action._replace(kind="early-timeout")
                yield from self._offer(process, early, ANY_TIME, False, spend("premature"))
        if (beat := self.ask("heartbeat", me, state)) is not None:
            for peer in process.setup.peers:
                action = Action("heartbeat", peer, beat, name)
                effects = ((self._link(name, peer), Effect("heartbeat", action)),)
                yield Move(action, Outcome(process, effects), DELIVERY, obligatory=True)

    def _offer(
        self,
        process: Process,
        plain: Action,
        tier: int,
        obligatory: bool,
        *guards: tuple[Address, Effect],
    ) -> Iterator[Move]:
        for action in self.system.with_crashes(plain):
            if outcome := self._handle(process, action):
                guarded = outcome._replace(effects=guards + outcome.effects)
                yield Move(action, guarded, tier, obligatory and action.crash_after is None)

    def react(self, value: Process, effect: Effect) -> Outcome | None:
        up = value.condition == "up"
        match effect.kind:
            case "input":
                return self._input(value, effect.payload)
            case "require-unresponsive":
                return None if up else Outcome(value)
            case "require-silence":
                beating = up and self.ask("heartbeat", value.me, value.state) is not None
                return None if beating else Outcome(value)
            case "require-untouched":
                untouched = not value.history.involved and value.condition != "paused"
                crashed = value.condition == "down" and self.name not in self.system.scenario.dead
                return Outcome(value) if untouched and not crashed else None
            case "reset":
                setup, successor = effect.payload
                setup = setup._replace(leader=value.setup.leader)
                fresh = self._fresh(value.me, setup, successor)
                return Outcome(fresh._replace(lapsed=value.lapsed))
            case "rename":
                fresh = self._fresh(effect.payload, value.setup, value.successor)
                return Outcome(fresh._replace(lapsed=True))
            case "split":
                successor, minority = effect.payload
                return Outcome(value._replace(successor=successor, minority=minority))
            case "membership":
                setup, successor = effect.payload
                news = value.condition in ("up", "paused") and self.system.addressed
                return Outcome(value._replace(setup=setup, successor=successor, has_news=news))
            case "leave":
                outside = self._crashed(value)._replace(condition="outside") if up else None
                return outside and Outcome(outside)
            case "join":
                return self._boot(value)
            case "next-election":
                if value.condition in ("down", "outside"):
                    return Outcome(value)
                state = self.ask("next_election", value.me, value.state)
                again = value._replace(state=state, history=History())
                return Outcome(self._obliged(again) if up else again)
        raise AssertionError(effect)

    def _input(self, process: Process, action: Action) -> Outcome | None:
        """A message, or the news that one did not arrive."""
        if process.condition == "up":
            return None if process.must_start else self._handle(process, action)
        if process.condition == "paused" or action.crash_after is not None:
            return None
        if action.kind in ("heartbeat", "duplicate", "early-send-failed"):
            return None
        # An acknowledged message to a dead process leaves its link as a failed send.
        bounces = action.kind == "deliver" and self.system.protocol.acknowledged
        return None if bounces else Outcome(process)

    def _boot(self, process: Process) -> Outcome:
        setup = process.setup._replace(leader=None)
        reaction = self.ask("recover", process.me, process.state, setup)
        up = process._replace(state=reaction.state, condition="up")
        outcome = self._apply(up, reaction, None)
        if not reaction.sends:  # coming up in silence does not begin an election
            history = outcome.value.history._replace(involved=process.history.involved)
            outcome = outcome._replace(value=outcome.value._replace(history=history))
        return outcome._replace(handled=Handled(self.name, None, reaction))

    def _handle(self, process: Process, action: Action) -> Outcome | None:
        reaction = self._reaction(process, action)
        if action.kind == "heartbeat" and reaction.state == process.state and not reaction.sends:
            return None  # a heartbeat that changes nothing is no pending work
        if action.kind == "start":
            started = self.system.protocol.starters_only
            history = process.history._replace(started=started)
            process = process._replace(must_start=False, history=history)
        elif action.kind == "membership":
            process = process._replace(has_news=False)
            if reaction.state == process.state and not reaction.sends:
                handled = Handled(self.name, process.state, reaction)
                return Outcome(process, handled=handled) if action.crash_after is None else None
        outcome = self._apply(
            process, reaction, action.message if action.kind in _RECEIPTS else None
        )
        if action.crash_after is None:
            return outcome
        if action.crash_after >= len(reaction.sends):
            return None
        return outcome._replace(
            value=self._crashed(outcome.value),
            effects=(spend("crash"), *outcome.effects[: action.crash_after]),
            sent=_count(reaction.sends[: action.crash_after]),
        )

    def _reaction(self, process: Process, action: Action) -> Reaction[Any]:
        me, state = process.me, process.state
        react: Callable[..., Reaction[Any]] = self.ask
        match action.kind:
            case "start":
                return react("start", me, state)
            case "timeout" | "early-timeout":
                armed = self.ask("timers", me, state)
                timer = next(t for t in armed if (t.name, t.watches) == (action.timer, action.peer))
                return react("timeout", me, state, timer)
            case "membership":
                return react("reconfigure", me, state, process.setup)
            case "send-failed" | "early-send-failed" | "loss-noticed":
                return react("send_failed", me, state, action.peer, action.message)
            case _:
                return react("receive", me, state, action.message)

    def _apply(self, process: Process, reaction: Reaction[Any], received: Message) -> Outcome:
        system = self.system
        status = self.ask("status", process.me, reaction.state)
        sent = [
            (send.to, send.message) if isinstance(send, Send) else (None, send)
            for send in reaction.sends
            if not isinstance(send, Write)
        ]
        view = StepView(
            process.me,
            system.best,
            self._status(process),
            status,
            None if received is None else self.ask("meaning", received),
            tuple((to, meaning) for to, each in sent if (meaning := self.ask("meaning", each))),
        )
        history = remember(process.history, view, "announce-once" in system.protocol.properties)
        return Outcome(
            process._replace(state=reaction.state, history=history),
            tuple(self._route(process, send) for send in reaction.sends),
            Handled(self.name, process.state, reaction),
            len(sent),
            tuple(
                each.name
                for each in system.properties
                if each.each_step and each.each_step(process.history, view)
            ),
            "epoch" if status.epoch > system.scenario.max_epoch else None,
        )

    def _route(self, process: Process, send: Message) -> tuple[Address, Effect]:
        if isinstance(send, Write):
            return Address("write-link", None, self.name), Effect("push", send)
        if isinstance(send, Send):
            return self._link(self.name, send.to), Effect("push", send.message)
        if process.successor is None:
            return NEXT_LINK, Effect("push", send)
        return self._link(self.name, process.successor), Effect("push", send)

    def _link(self, sender: int, to: int) -> Address:
        for end in (sender, to):
            if end not in self.system.members:
                raise ProtocolError(f"process {self.name} names {end!r}, which is not in the ring.")
        return self.system.link(sender, to)

    def facts(self, value: Process) -> Iterator[Fact]:
        name, history = self.name, value.history
        yield from (Fact(Is.DECLARED, name, epoch) for epoch in history.declared)
        yield from (Fact(Is.ISSUER, name, epoch) for epoch in history.issued)
        active = value.condition == "up" and not value.minority
        gone = value.condition in ("down", "outside")
        for kind, holds in (
            (Is.STARTER, history.started),
            (Is.LAPSED, value.lapsed),
            (Is.INACTIVE, not active),
            (Is.GONE, gone),
            (Is.OUTSIDE, value.condition == "outside"),
        ):
            if holds:
                yield Fact(kind, name)
        if gone:
            return
        leader, participant, epoch = self._status(value)
        if leader is not None:
            yield Fact(Is.RECORDED, leader, epoch)
        if leader == value.me:
            yield Fact(Is.LEADER, name, epoch)
        if not active:
            return
        yield Fact(Is.EPOCH, epoch=epoch)
        yield Fact(Is.UNAWARE) if leader is None else Fact(Is.FOLLOWED, leader, epoch)
        announced = any(sent_in == epoch for sent_in, _ in history.announced)
        for kind, holds in (
            (Is.INVOLVED, history.involved),
            (Is.INITIATOR, self.is_initiator and not value.lapsed),
            (Is.ABLE, self._can_start(value)),
            (Is.PARTICIPANT, bool(participant)),
            (Is.SILENT, not announced and (leader is None or leader != value.setup.leader)),
        ):
            if holds:
                yield Fact(kind)


def _count(sends: tuple[Message, ...]) -> int:
    return sum(not isinstance(send, Write) for send in sends)
