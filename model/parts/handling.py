"""One step of one process: runs the handler, routes its sends, and can cut it short by a crash."""

import dataclasses
from functools import cache
from typing import Any, Final, TypeAlias

from model.parts.part import Action, Effect, Handled, Outcome, received
from model.parts.process_value import Process
from model.setting import GOAL_UNREACHED, Setting
from model.topology import NEXT_LINK, PREVIOUS_LINK, Address
from spec.errors import HandlerFailed, ProtocolError
from spec.history import StepView
from spec.protocol import RIGHT, Either, Message, Response, Send, Side, Write, ranking

Effects: TypeAlias = tuple[tuple[Address, Effect], ...]

# The kinds of action that call `receive`, and those that call `send_failed`.
RECEIPTS: Final = ("deliver", "duplicate", "heartbeat")
FAILURES: Final = ("send-failed", "overdue", "loss-noticed", "ack-lost", "early-send-failed")
_BRIEFINGS: Final = ("recover", "join", "membership")


class Stepper:
    def __init__(self, setting: Setting, name: int) -> None:
        self.setting = setting
        self.name = name
        self.ask = setting.handlers.ask
        self.link = cache(self._link)

    def take(self, process: Process, action: Action) -> Outcome | None:
        """None if there is no such step."""
        if not self.setting.aim.failure:
            return self._take(process, action)
        try:
            outcome = self._take(process, action)
            if outcome and outcome.value.condition == "up":
                for handler in ("can_start", "timers", "heartbeat"):  # asked of every new state
                    self.ask(handler, process.me, outcome.value.state)
        except HandlerFailed as error:
            reached = dataclasses.replace(GOAL_UNREACHED, step_failure=str(error))
            return Outcome(process, breaks=(reached,), bound="prune")
        return outcome

    def _take(self, process: Process, action: Action) -> Outcome | None:
        reaction, chance = self._response(process, action), None
        if isinstance(reaction, Either):
            if action.choice is None:
                return Outcome(process, choices=len(reaction.reactions))
            if action.choice >= len(reaction.reactions):
                return None
            # A crash in mid-step cannot follow every outcome, so then the schedule picks one.
            if (weights := reaction.weights) and action.crash_after is None:
                chance = float(weights[action.choice] / sum(weights))
            reaction = reaction.reactions[action.choice]
        elif action.choice is not None:
            return None
        sends, cut = reaction.sends, action.crash_after
        if cut is not None and cut >= len(sends):
            return None
        handled = Handled(self.name, process.state, reaction, chance)
        idle = not sends and (reaction.state is process.state or reaction.state == process.state)
        involved = process.history.involved
        match action.kind:
            case "heartbeat" if idle and action.choice is None:
                return None  # a heartbeat that changes nothing is no pending work
            case "membership":
                process = process._replace(has_news=False)
                if idle:
                    return Outcome(process, handled=handled)
            case "start":
                history = process.history._replace(started=self.setting.protocol.starters_only)
                process = process._replace(must_start=False, history=history)
            case "recover" | "join":
                process = process._replace(state=reaction.state, condition="up")
                handled = handled._replace(before=None)
        arrived = action.message if action.kind in RECEIPTS else None
        outcome = self._apply(process, handled, arrived, sends)
        if cut is not None:
            partial = self._apply(process, handled, arrived, sends[:cut])
            down = self.crash(partial.value)
            # A send that the crash forestalled is neither an offence nor an omission.
            breaks = tuple(each for each in partial.breaks if each in outcome.breaks)
            effects = partial.effects + down.effects
            return partial._replace(value=down.value, effects=effects, breaks=breaks)
        # Taking in one's situation in silence, or ignoring a message, is no part of an election.
        if (action.kind in _BRIEFINGS and not sends) or (action.kind in RECEIPTS and idle):
            history = outcome.value.history._replace(involved=involved)
            return outcome._replace(value=outcome.value._replace(history=history))
        return outcome

    def crash(self, process: Process) -> Outcome:
        """Only stable storage is left, and nobody waits for an acknowledgement any more."""
        stable = self.ask("stable", process.me, process.state)
        down = process._replace(
            state=stable, condition="down", lapsed=True, must_start=False, has_news=False
        )
        receivers = sorted(self.setting.members) if self.setting.protocol.acknowledged else []
        return Outcome(
            down, tuple((self.link(self.name, to), Effect("abandon")) for to in receivers)
        )

    def _link(self, sender: int, to: int) -> Address:
        for end in (sender, to):
            if end not in self.setting.members:
                raise ProtocolError(f"process {self.name} names {end!r}, which is not in the ring.")
        return self.setting.topology.link(sender, to)

    def _response(self, process: Process, action: Action) -> Response[Any]:
        me, state = process.me, process.state
        question: tuple[Any, ...]
        match action.kind:
            case kind if kind in RECEIPTS:
                question = "receive", received(action)
            case "start":
                question = ("start",)
            case "timeout" | "early-timeout":
                armed = self.ask("timers", me, state)
                timer = next(t for t in armed if (t.name, t.watches) == (action.timer, action.peer))
                question = "timeout", timer
            case "membership":
                question = "reconfigure", process.setup._replace(leader=None)
            case "recover" | "join":
                question = "recover", process.setup._replace(leader=None)
            case _:
                question = "send_failed", action.peer, action.message
        response: Response[Any] = self.ask(question[0], me, state, *question[1:])
        return response

    def _apply(
        self, process: Process, handled: Handled, arrived: Message, sends: tuple[Message, ...]
    ) -> Outcome:
        setting, state = self.setting, handled.reaction.state
        status = self.ask("status", process.me, state)
        successor = process.successor if setting.topology.addressed else None
        sent = [
            (None if send.to is RIGHT else send.to, send.message)
            if isinstance(send, Send)
            else (successor, send)
            for send in sends
            if not isinstance(send, Write)
        ]
        view = StepView(
            process.me,
            self._best(process),
            self.ask("status", process.me, process.state),
            status,
            None if arrived is None else self.ask("meaning", arrived),
            tuple((to, meaning) for to, each in sent if (meaning := self.ask("meaning", each))),
        )
        history, breaks = setting.judge.step(process.history, view)
        past_the_bound = self._past_the_bound(process, status.epoch)
        return Outcome(
            process._replace(state=state, history=history),
            tuple(self._route(process, send) for send in sends),
            handled,
            len(sent),
            breaks,
            "prune" if setting.aim.prunes(state) else "epoch" if past_the_bound else None,
        )

    def _best(self, process: Process) -> int:
        """The id that should win, of this one and those that have been members throughout."""
        setting = self.setting
        if not (process.excused or process.lapsed):
            return setting.best
        steady = setting.members.difference(setting.scenario.dead, process.excused)
        return max(steady | {process.me}, key=ranking(setting.protocol))

    def _past_the_bound(self, process: Process, epoch: int) -> bool:
        """Epochs are counted from the one in which the protocol begins this membership."""
        most = self.setting.scenario.max_epoch
        if epoch > most and process.setup.version:
            fresh = self.ask("initial", process.me, process.setup)
            most += self.ask("status", process.me, fresh).epoch
        return epoch > most

    def _route(self, process: Process, send: Message) -> tuple[Address, Effect]:
        if isinstance(send, Write):
            return Address("write-link", None, self.name), Effect("push", send)
        to, message = (send.to, send.message) if isinstance(send, Send) else (RIGHT, send)
        push = Effect("push", message)
        if not isinstance(to, Side):
            return self.link(self.name, to), push
        neighbour = process.successor if to is RIGHT else process.predecessor
        if neighbour is None:
            return NEXT_LINK if to is RIGHT else PREVIOUS_LINK, push
        return self.setting.topology.link(self.name, neighbour, to), push
