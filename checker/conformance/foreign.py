"""A program as a `spec.Protocol`, so that the same explorer runs on its answers."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, fields, make_dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from checker.conformance.bodies import Body
from checker.conformance.history import NodeHistory
from checker.conformance.oracle import Oracle
from checker.conformance.renewal import Renewals
from checker.conformance.rule_comparison import RuleComparison
from checker.conformance.settings import Settings
from checker.conformance.wire import MAX_TIMER_LENGTH, RESOURCE, Destination, Input, Reply
from model.setting import Aim
from model.values import fields_of, to_json
from model.vetting import answers
from spec.facts import ANOTHER
from spec.protocol import (
    Either,
    From,
    Meaning,
    Message,
    Protocol,
    Reaction,
    Response,
    Send,
    Setup,
    Status,
    Timer,
    Write,
)

FIRINGS_A_ROUND = 2
FREE_DRAWS = 1  # of each node. They take every value
_ROUNDS = answers.MAX_TIMER_LENGTH // MAX_TIMER_LENGTH
_UNKNOWN = -1
_STUCK = (Timer("no answer"),)


@dataclass(frozen=True)
class ForeignState:
    """Two nodes are in the same state only if they have the same history."""

    participant: bool | None = None
    leader: int | None = None
    _history: int = _UNKNOWN
    _cut: bool = False  # the program failed here, or was not asked
    _election: int = 1
    _started: bool = False  # these three are of the present election
    _touched: bool = False
    _old_leader: int | None = None  # which it may still show, and which does not count

    def to_json(self) -> dict[str, Any]:
        return {name: to_json(v) for name, v in fields_of(self).items() if name[0] != "_"}


_ALWAYS_THERE = [each.name for each in fields(ForeignState)]


@cache
def _state_with(*shown: str) -> type[ForeignState]:
    """So that a run is not cluttered with keys that its node does not have."""
    more = [(name, Any, None) for name in shown]
    return make_dataclass("ForeignState", more, bases=(ForeignState,), frozen=True)


class Sources(NamedTuple):
    """All that is known of a program, and what it is held to."""

    settings: Settings
    oracle: Oracle
    comparison: RuleComparison
    renewals: Renewals


class Foreign(Protocol[ForeignState]):
    name = "node program"

    def __init__(
        self,
        sources: Sources,
        asks: bool = True,
        legend: RuleComparison | None = None,  # one that the program matches, to read its bodies by
    ) -> None:
        self.settings, self.oracle, self.comparison, self.renewals = sources
        self.asks, self.legend = asks, legend
        self.family, self.standard = self.settings.family, self.settings.standard
        self.rules = self.standard.rules
        self.properties = self.settings.claims
        self.knows, self.acknowledged = self.family.knows, self.family.acknowledged
        self.knows_size = self.standard.knows_size
        self.needs_majority = self.standard.needs_majority
        self.starters_only = self.settings.best_among_starters or self.standard.starters_only

    def defines(self, handler: str) -> bool:
        return Protocol.defines(self.standard if handler == "heartbeat" else self, handler)

    def history(self, state: ForeignState) -> NodeHistory | None:
        return None if state._history == _UNKNOWN else self.oracle.histories[state._history]

    def reply(self, state: ForeignState) -> Reply | None:
        history = None if state._cut else self.history(state)
        return history.answer if history else None

    def initial(self, me: int, setup: Setup) -> ForeignState:
        return self._answer(me, ForeignState(), Input("init", detail=self._told(setup))).state

    def _told(self, setup: Setup) -> Setup:
        return setup._replace(leader=None, version=0 if self.family.is_taught else setup.version)

    def can_start(self, me: int, state: ForeignState) -> bool:
        if state._cut or state._started or _has_left(state):
            return False
        if self.settings.start != "idle":
            return True
        busy = state._touched if state.participant is None else state.participant
        return state.leader is None and not busy

    def start(self, me: int, state: ForeignState) -> Response[ForeignState]:
        given = Input("start", detail=state._election)
        return self._step(me, replace(state, _started=True), given)

    def receive(self, me: int, state: ForeignState, message: Message) -> Response[ForeignState]:
        side, body = (message.side, message.message) if type(message) is From else (None, message)
        assert isinstance(body, Body)
        response = self._step(me, state, Input("receive", body, side))
        if body.is_heartbeat and isinstance(response, Reaction):
            # Heartbeats come for ever, so one that shows no effect is taken to have none.
            before = self.reply(state)
            if before and self.reply(response.state) == before._replace(sends=(), resettable=False):
                return Reaction(response.rule, state)
        return response

    def timers(self, me: int, state: ForeignState) -> tuple[Timer, ...]:
        history, reply = self.history(state), self.reply(state)
        if history is None or reply is None:
            return _STUCK  # pending work keeps it from passing for the end of a run
        if reply.exited:
            return ()
        aged = (_aged(timer, history) for timer in reply.timers)
        return tuple(aged) if self.family.is_taught else reply.timers

    def timeout(self, me: int, state: ForeignState, timer: Timer) -> Response[ForeignState]:
        return self._step(me, state, Input("timeout", detail=timer.name))

    def send_failed(
        self, me: int, state: ForeignState, to: int, message: Message
    ) -> Response[ForeignState]:
        assert isinstance(message, Body)
        return self._step(me, state, Input("send_failed", message, to))

    def heartbeat(self, me: int, state: ForeignState) -> Body | None:
        reply = self.reply(state)
        return reply.heartbeat if reply and not reply.exited else None

    def stable(self, me: int, state: ForeignState) -> str | None:
        reply = self.reply(state)
        return reply.stable if reply else None

    def accepts(self, highest: int, token: int) -> bool:
        return self.standard.accepts(highest, token)

    def reconfigure(self, me: int, state: ForeignState, setup: Setup) -> Response[ForeignState]:
        return self._step(me, state, Input("membership", detail=self._told(setup)))

    def recover(self, me: int, stable: str | None, setup: Setup) -> Response[ForeignState]:
        state = self.initial(me, setup)
        if self.family.starts_on_recovery:
            return self.start(me, state)
        if self.standard.defines("recover"):
            return self._step(me, state, Input("recover", detail=stable))
        return Reaction("boot", state)

    def next_election(self, me: int, state: ForeignState) -> ForeignState:
        after = self._answer(me, state, Input("election")).state
        old = state._old_leader if state.leader is None else state.leader
        again = replace(after, leader=None, _old_leader=old, _started=False, _touched=False)
        return replace(again, _election=state._election + 1)

    def status(self, me: int, state: ForeignState) -> Status:
        leader = state.leader
        if self.standard.anonymous and leader is not None:
            leader = me if leader else ANOTHER
        # That a node has given no answer does not mean that it shows no flag.
        flag = bool(state.participant) if state._cut else state.participant
        return Status(leader, flag, getattr(state, "epoch", 0))

    def meaning(self, message: Message) -> Meaning | None:
        assert isinstance(message, Body)
        return (self.legend or self.comparison).meaning(message, by_use=bool(self.legend))

    def merit(self, id: int) -> Any:
        return self.settings.merit(id)

    def _step(self, me: int, state: ForeignState, given: Input) -> Response[ForeignState]:
        outcomes = list(self._with_draws(me, self._answer(me, state, given)))
        return outcomes[0] if len(outcomes) == 1 else Either(*outcomes)

    def _with_draws(self, me: int, step: Reaction[ForeignState]) -> Iterator[Reaction[Any]]:
        history, reply = self.history(step.state), self.reply(step.state)
        if not (history and reply and reply.draw and not reply.exited):
            yield step
            return
        for value in self._drawn(history, reply.draw):
            then = self._answer(me, step.state, Input("draw", detail=value))
            whole = Reaction(then.rule, then.state, *step.sends, *then.sends)
            yield from self._with_draws(me, whole)

    def _drawn(self, history: NodeHistory, values: int) -> Collection[int]:
        """Ties could go on for ever, so later draws spell out the node's number, digit by digit."""
        later = sum(step.last.kind == "draw" for step in history.steps()) - FREE_DRAWS
        if later < 0:
            return range(1, values + 1)
        ids = self.settings.naming.ids
        digits = max(math.ceil(math.log(len(ids), values)), 1)
        return [ids.index(history.me) // values ** (later % digits) % values + 1]

    def _answer(self, me: int, state: ForeignState, given: Input) -> Reaction[ForeignState]:
        if _has_left(state):
            return Reaction("has exited", state)
        history = (
            None if state._cut else self.oracle.after(me, self.history(state), given, self.asks)
        )
        if history is None:
            return Reaction("not asked", replace(state, _history=_UNKNOWN, _cut=True))
        rule, reply = self.comparison.label(history), history.answer
        if reply is None or history.failure:
            return Reaction(f"{rule}: fails", replace(state, _history=history.number, _cut=True))
        old = state._old_leader
        still_old = old is not None and not self.renewals.renews(history, old)
        leader = None if still_old else reply.leader
        shown = self._shown(reply)
        after: dict[str, Any] = {name: getattr(state, name) for name in _ALWAYS_THERE} | {
            "participant": reply.participant,
            "leader": leader == me if self.standard.anonymous and leader is not None else leader,
            "_history": history.number,
            "_touched": given.kind != "init",
            "_old_leader": old if still_old else None,
        }
        sends = (_addressed(to, body) for to, body in reply.sends)
        return Reaction(rule, _state_with(*shown)(**after, **shown), *sends)

    def _shown(self, reply: Reply) -> dict[str, Any]:
        optional = {
            "timers": tuple(x.name for x in reply.timers) if self.family.has_timers else None,
            "epoch": reply.epoch if self.family.has_epochs else None,
            "exited": reply.exited,
        }
        return {name: value for name, value in optional.items() if value is not None}


def _has_left(state: ForeignState) -> bool:
    return bool(getattr(state, "exited", False))


def _addressed(to: Destination, body: Body) -> Message:
    if to == RESOURCE:
        return Write(body.to_json()["token"])
    return body if to is None else Send(to, body)


def _aged(timer: Timer, history: NodeHistory) -> Timer:
    """Among timers of one length, one that has fired more often waits for the others.

    Histories never repeat, so a run in which one timer starves another for ever would not show as
    an unfair loop. It would use up the message budget of a node that has done nothing wrong.
    """
    rounds = min(history.firings(timer.name) // FIRINGS_A_ROUND, _ROUNDS - 1)
    return timer._replace(length=(timer.length - 1) * _ROUNDS + rounds + 1)


def aim_at(targets: Collection[NodeHistory] = ()) -> Aim:
    """Cuts each run where the program gave no answer. With targets, looks for a run to one."""
    numbers = {history.number for history in targets}
    goal = (lambda state: state._history in numbers) if targets else None
    return Aim(goal, prune=lambda state: state._cut)
