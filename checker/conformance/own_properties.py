"""Judges a user's own properties on a program's recorded answers.

A property is shown a node's status as its state, and a body as the protocol's message.
"""

import dataclasses
import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any

from checker.conformance.bodies import Body
from checker.conformance.foreign import Foreign, ForeignState
from checker.conformance.rule_comparison import RuleComparison
from checker.conformance.searching import Searcher
from checker.conformance.settings import Trial
from checker.verdicts import PropertyResult
from model.files.protocol_loader import AddedProperties
from spec.own import ADDED, InFlight, OwnProperty, RingState, StepTaken
from spec.protocol import From, Message, Send


class _Hidden(BaseException):
    """The program does not show what a property reads. Gets past `except Exception`."""


def own_results(
    searcher: Searcher, each: OwnProperty, trials: list[Trial], legend: RuleComparison | None
) -> Iterator[tuple[Trial, PropertyResult]]:
    program = Foreign(searcher.sources, asks=False, legend=legend)
    shown = each if each.is_built_in else dataclasses.replace(each, lens=_Lens(program))
    vars(program)[ADDED] = AddedProperties((shown,), None)
    for trial in trials:
        try:
            yield trial, searcher.check(program, trial).properties[each.name]
        except _Hidden as lack:
            yield trial, PropertyResult("not-checked", each.sentence, f"{lack}, or give --skip")


class _Lens:
    def __init__(self, program: Foreign) -> None:
        self._program = program

    def __call__(self, argument: Any) -> Any:
        if isinstance(argument, RingState):
            return _ProgramRing(argument, self)
        if isinstance(argument, StepTaken):
            return _ProgramStep(argument, self)
        return argument

    def state(self, state: ForeignState) -> "_ShownStatus":
        reply = self._program.reply(state)
        keys = json.loads(reply.status) if reply else {}
        for envelope in "type", "in_reply_to", "msg_id":
            keys.pop(envelope, None)
        return _ShownStatus(
            {name: _frozen(x) for name, x in keys.items()} | {"leader": state.leader}
        )

    def message(self, given: Message) -> Message:
        if isinstance(given, Send | From):
            return dataclasses.replace(given, message=self.message(given.message))
        if not isinstance(given, Body):
            return given
        legend = self._program.legend
        message = (legend or self._program.comparison).message_for(given, by_use=bool(legend))
        if message is None:
            raise _Hidden(f"it reads messages, and {given} is not standard: send standard bodies")
        return message


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


@dataclasses.dataclass(frozen=True)
class _ShownStatus:
    _keys: dict[str, Any]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name not in self._keys:
            raise _Hidden(f'it reads {name}: add "{name}" to every status_ok')
        return self._keys[name]

    def __hash__(self) -> int:
        return hash(tuple(self._keys))


class _ProgramRing(RingState):
    """Each part is made only if it is read, which is how the explorer learns what matters."""

    def __init__(self, ring: RingState, lens: _Lens) -> None:
        self.ids, self._ring, self._lens = ring.ids, ring, lens

    @cached_property
    def states(self) -> Mapping[int, Any]:  # type: ignore[override]
        return MappingProxyType({id: self._lens.state(x) for id, x in self._ring.states.items()})

    @cached_property
    def in_flight(self) -> tuple[InFlight, ...]:  # type: ignore[override]
        shown = self._lens.message
        return tuple(x._replace(message=shown(x.message)) for x in self._ring.in_flight)


class _ProgramStep:
    def __init__(self, step: StepTaken, lens: _Lens) -> None:
        self.kind, self.process, self._step, self._lens = step.kind, step.process, step, lens
        self._has_rules = bool(lens._program.legend)

    @property
    def input(self) -> Message:
        return self._lens.message(self._step.input)

    @property
    def sends(self) -> tuple[Message, ...]:
        return tuple(map(self._lens.message, self._step.sends))

    @property
    def rule(self) -> str | None:
        if not self._has_rules:
            raise _Hidden("it reads a step's rule: follow the protocol's rules at every step")
        return self._step.rule
