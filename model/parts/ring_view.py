"""The values of the parts, as a user's own property is shown them."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any

from model.parts.step import Step
from model.topology import Address, Topology
from spec.own import InFlight, RingState, StepTaken
from spec.protocol import Message


class RingView(RingState):
    def __init__(self, topology: Topology, values: Mapping[Address, Any]) -> None:
        self._topology, self._values, self.ids = topology, values, topology.ring

    @cached_property
    def states(self) -> Mapping[int, Any]:  # type: ignore[override]
        processes = ((id, self._values[Address("process", id)]) for id in self.ids)
        return MappingProxyType({id: each.state for id, each in processes if not each.is_gone})

    @cached_property
    def in_flight(self) -> tuple[InFlight, ...]:  # type: ignore[override]
        busy = ((at, x) for at, x in self._values.items() if at.kind == "link" and x.messages)
        return tuple(x for at, link in busy for x in in_flight(self._topology, at, link.messages))


def in_flight(topology: Topology, link: Address, messages: Iterable[Message]) -> list[InFlight]:
    assert link.id is not None
    return [InFlight(topology.sender_on(link), link.id, message) for message in messages]


def step_taken(step: Step) -> StepTaken:
    return StepTaken(step.kind, step.process, step.input, step.rule, step.sends)
