"""A process: the steps that it can take, and how it pauses, crashes, recovers, joins and leaves."""

from collections.abc import Iterator

from model.parts.handling import Effects, Stepper
from model.parts.part import (
    ANY_TIME,
    DELIVERY,
    TIMER,
    Action,
    Effect,
    Move,
    Outcome,
    Part,
    input_for,
    spend,
)
from model.parts.process_value import Process
from model.setting import Setting
from spec.facts import Fact, Is, facts_of_status
from spec.history import History


class ProcessPart(Part[Process]):
    def __init__(self, setting: Setting, name: int) -> None:
        self.setting = setting
        self.name = name
        self.ask = setting.handlers.ask
        self.stepper = Stepper(setting, name)
        self.is_initiator = setting.initiators is None or name in setting.initiators

    def initial(self) -> Process:
        setup, successor = self.setting.topology.briefing(self.name)
        setup = setup._replace(leader=self.setting.scenario.leader)
        return self._fresh(Process(self.name, None, setup, successor))

    def _fresh(self, process: Process) -> Process:
        """As at the outset, for the id and the setup that it has now."""
        me = process.me
        process = process._replace(state=self.ask("initial", me, process.setup))
        status = self.ask("status", me, process.state)
        process = process._replace(history=History.at_the_outset(me, status))
        if self.name in self.setting.scenario.dead:
            down: Process = self.stepper.crash(process).value
            return down
        return self._obliged(process)

    def _obliged(self, process: Process) -> Process:
        first = self.setting.scenario.start == "first"
        return process._replace(must_start=first and self._can_start(process))

    def _can_start(self, process: Process) -> bool:
        return self.is_initiator and bool(self.ask("can_start", process.me, process.state))

    def moves(self, value: Process) -> Iterator[Move]:
        allows = self.setting.scenario.allows
        if value.condition == "up":
            yield from self._own_steps(value)
            if allows("pause"):
                paused = value._replace(condition="paused", lapsed=True, must_start=False)
                yield Move(Action("pause", self.name), Outcome(paused, (spend("pause"),)))
        if value.condition == "paused":
            yield Move(Action("resume", self.name), Outcome(value._replace(condition="up")))
        if not value.is_gone and allows("crash"):
            down = self.stepper.crash(value)
            effects = (spend("crash"), *down.effects)
            yield Move(Action("crash", self.name), down._replace(effects=effects))
        if value.condition == "down" and allows("recover"):
            action = Action("recover", self.name)
            yield from self._offer(value, action, ANY_TIME, False, (spend("recover"),))

    def _own_steps(self, process: Process) -> Iterator[Move]:
        name, me, state = self.name, process.me, process.state
        # With `--start first` an initiator starts at the outset or not at all.
        way = self.setting.scenario.start
        if process.must_start or (way != "first" and self._can_start(process)):
            guards = (spend("start"),) if way == "one" else ()
            starts = self._offer(process, Action("start", name), ANY_TIME, way != "any", guards)
            yield from (move._replace(patient=way != "first") for move in starts)
        if process.must_start:
            return
        if process.has_news:
            yield from self._offer(process, Action("membership", name), DELIVERY, True)
        for timer in self.ask("timers", me, state):
            action = Action("timeout", name, peer=timer.watches, timer=timer.name)
            if timer.watches is None:
                yield from self._offer(process, action, TIMER + timer.length, True)
            else:  # the action comes back as an input, if no heartbeat does
                watch = self.stepper.link(timer.watches, name), Effect("watch", action)
                yield Move(action, Outcome(process, (watch,)), TIMER + timer.length, True)
            if self.setting.scenario.premature:
                early = action._replace(kind="early-timeout")
                yield from self._offer(process, early, ANY_TIME, False, (spend("premature"),))
        if (beat := self.ask("heartbeat", me, state)) is not None:
            for peer in process.setup.peers:
                action = Action("heartbeat", peer, beat, name)
                effect = self.stepper.link(name, peer), Effect("heartbeat", action)
                yield Move(action, Outcome(process, (effect,)), DELIVERY, obligatory=True)

    def _offer(
        self, process: Process, whole: Action, tier: int, obligatory: bool, guards: Effects = ()
    ) -> Iterator[Move]:
        actions = [whole]
        for action in actions:
            outcome = self.stepper.take(process, action)
            assert outcome is not None
            if outcome.choices:
                actions += (whole._replace(choice=choice) for choice in range(outcome.choices))
            else:
                yield Move(action, outcome.guarded_by(guards), tier, obligatory)

    def cut_short(self, value: Process, move: Move, sent: int) -> Move:
        if not (handled := move.outcome.handled):  # it hands its action on
            return super().cut_short(value, move, sent)
        action = move.action._replace(crash_after=sent)
        guards = move.outcome.effects[: -len(handled.reaction.sends)]
        outcome = self.stepper.take(value, action)
        assert outcome is not None
        return Move(action, outcome.guarded_by((spend("crash"), *guards)), move.tier)

    def react(self, value: Process, effect: Effect) -> Outcome | None:
        up = value.condition == "up"
        match effect.kind:
            case "input-or-drop" if value.is_gone:
                return (
                    Outcome(value)
                    if effect.payload.crash_after is effect.payload.choice is None
                    else None
                )
            case "input" | "input-or-drop":
                ready = up and not value.must_start
                return self.stepper.take(value, effect.payload) if ready else None
            case "require-unresponsive":
                return None if up else Outcome(value)
            case "require-paused":
                return Outcome(value) if value.condition == "paused" else None
            case "watch":
                beating = up and self.ask("heartbeat", value.me, value.state) is not None
                return None if beating else Outcome(value, (input_for(effect.payload),))
            case "require-untouched":
                untouched = not value.history.involved and value.condition != "paused"
                crashed = value.condition == "down" and self.name not in self.setting.scenario.dead
                return Outcome(value) if untouched and not crashed else None
            case "leave" if up:
                down = self.stepper.crash(value)
                return down._replace(value=down.value._replace(condition="outside"))
            case "absent" if up:
                never_ran = value._replace(state=None, history=History(), must_start=False)
                return Outcome(never_ran._replace(condition="outside", lapsed=True))
            case "leave" | "absent":
                return None
            case "join":
                return self.stepper.take(value, effect.payload)
        return Outcome(self._rearranged(value, effect))

    def _rearranged(self, process: Process, effect: Effect) -> Process:
        """After a change to the whole ring, which the process cannot refuse."""
        match effect.kind:
            case "reset":
                setup = effect.payload._replace(leader=process.setup.leader)
                return self._fresh(process._replace(setup=setup))
            case "rename":
                return self._fresh(process._replace(me=effect.payload, lapsed=True))
            case "excuse":
                return process._replace(excused=process.excused | {effect.payload})
            case "split":
                before, after, minority = effect.payload
                return process._replace(predecessor=before, successor=after, minority=minority)
            case "membership":
                setup = effect.payload._replace(leader=process.setup.leader)
                protocol = self.setting.protocol
                news = (protocol.names_peers or protocol.knows_size) and not process.is_gone
                return process._replace(setup=setup, has_news=news)
            case "next-election" if process.is_gone:
                return process._replace(history=self._for_next_election(process))
            case "next-election":
                state = self.ask("next_election", process.me, process.state)
                again = process._replace(state=state, history=self._for_next_election(process))
                return self._obliged(again) if process.condition == "up" else again
        raise AssertionError(effect)

    def _for_next_election(self, process: Process) -> History:
        return process.history.for_next_election(self.setting.judge.remembers_leaders)

    def facts(self, value: Process) -> Iterator[Fact]:
        name, history = self.name, value.history
        yield from (Fact(Is.DECLARED, name, epoch) for epoch in history.declared)
        yield from (Fact(Is.ISSUER, name, epoch) for epoch in history.issued)
        yield from (Fact(Is.LED_BEFORE, name, epoch) for epoch in history.led_before)
        if history.incumbent is not None:
            yield Fact(Is.INCUMBENT, name, history.incumbent)
        active = value.condition == "up" and not value.minority
        for kind, holds in (
            (Is.STARTER, history.started),
            (Is.LAPSED, value.lapsed),
            (Is.INACTIVE, not active),
            (Is.GONE, value.is_gone),
            (Is.OUTSIDE, value.condition == "outside"),
            (Is.UNELECTED, not active and not history.declared),
        ):
            if holds:
                yield Fact(kind, name)
        if history.involved and not active and self.setting.judge.minds_every_end:
            yield Fact(Is.ONCE_INVOLVED)
        if value.is_gone:
            return
        if self.setting.aim.goal and self.setting.aim.goal(value.state):
            yield Fact(Is.GOAL)
        leader, participant, epoch = status = self.ask("status", value.me, value.state)
        yield from facts_of_status(name, value.me, status, active)
        if not active:
            return
        if not any(sent_in == epoch for sent_in, _ in history.announced):
            yield Fact(Is.SILENT, leader if leader == value.setup.leader else None)
        for kind, holds in (
            (Is.INVOLVED, history.involved),
            (Is.INITIATOR, self.is_initiator and not value.lapsed),
            (Is.ABLE, self._can_start(value)),
            (Is.PARTICIPANT, bool(participant)),
        ):
            if holds:
                yield Fact(kind)
