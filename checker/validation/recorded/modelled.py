"""A run of the model that grows by one step at a time, and spends only the faults that it needs."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from model.handlers import Handlers
from model.parts.link import Link
from model.parts.part import ENVIRONMENT, RESOURCE, Action, Effect, Move, Outcome, input_for
from model.parts.step import Step, follow
from model.rings import Ring
from model.runs.agenda import Agenda
from model.runs.trace import Trace
from model.scenario import MAX_BUDGET, PREMATURE, Scenario
from model.system import System
from model.topology import Address
from spec.protocol import Status

_OF_A_REAL_MACHINE = "crash", "recover", "pause", "loss", "duplicate"
_PLENTY = 10**9


class Undecided(Exception):
    """The logs go where the model cannot follow, and need not be wrong for that."""


class ModelledRun:
    def __init__(self, handlers: Handlers, ring: Ring, skip: tuple[str, ...]) -> None:
        timed = handlers.protocol.defines("timers") or handlers.protocol.acknowledged
        faults = tuple((name, MAX_BUDGET) for name in _OF_A_REAL_MACHINE)
        ample = Scenario(faults=faults, premature=_PLENTY * timed, skip=skip)
        self.system = System(handlers, ring, ample)
        self.agenda = Agenda(self.system)
        self.actions: list[Action] = []
        self.improvised: list[int] = []  # the numbers of the steps that `improvise` made
        self._highest_epoch = self._longest_link = 0

    def condition(self, id: int) -> str:
        return self.agenda.process(id).condition

    def ask(self, handler: str, id: int, step: Step | None = None) -> Any:
        """About the state of a process now, or after the step."""
        state = (
            step.changes[Address("process", id)].state if step else self.agenda.process(id).state
        )
        return self.system.handlers.ask(handler, id, state)

    def status(self, id: int, step: Step | None = None) -> Status:
        status: Status = self.ask("status", id, step)
        return status

    def link(self, address: Address) -> Link:
        link: Link = self.agenda.values[address]
        return link

    def steps(
        self, kind: str, process: int | None, fits: Callable[[Action], bool] = bool
    ) -> list[Step]:
        return list(self.agenda.possible(kind, process, fits))

    def do(self, kind: str, process: int | None, fits: Callable[[Action], bool] = bool) -> bool:
        """Takes such a step, if there is one."""
        for step in self.steps(kind, process, fits)[:1]:
            self.take(step)
            return True
        return False

    def take(self, step: Step, improvised: bool = False) -> None:
        if improvised:
            self.improvised.append(len(self.actions))
        self.agenda.take(step)
        self.actions.append(step.action)
        for address, _ in step.pushes:
            self._longest_link = max(self._longest_link, len(self.link(address).messages))
        if step.handled and step.handled.process is not None:
            epoch = self.status(step.handled.process).epoch
            self._highest_epoch = max(self._highest_epoch, epoch)
        if ENVIRONMENT in step.changes:
            for name, spent in self._spent().items():
                if spent == MAX_BUDGET and name != PREMATURE:
                    raise Undecided(f"A run is limited to {MAX_BUDGET:,} of the fault {name}.")

    def _spent(self) -> dict[str, int]:
        left = dict(self.agenda.values[ENVIRONMENT].budgets)
        return {name: most - left[name] for name, most in self.system.scenario.budgets.items()}

    def trace(self) -> Trace:
        """The same steps, under the least budgets and bounds that allow them."""
        spent, usual = self._spent(), Scenario(skip=self.system.scenario.skip)
        roomy = self._longest_link <= usual.link_limit(len(self.system.ring))
        scenario = replace(
            usual,
            premature=spent.pop(PREMATURE, 0),
            faults=tuple(spent.items()),
            max_epoch=max(usual.max_epoch, self._highest_epoch),
            max_link=None if roomy else self._longest_link,
        )
        agenda = Agenda(System(self.system.handlers, self.system.ring, scenario))
        return Trace(agenda.system, tuple(self._again(agenda)))

    def _again(self, agenda: Agenda) -> Iterator[Step]:
        improvised = set(self.improvised)
        for number, action in enumerate(self.actions):
            step = improvise(agenda, action)[0] if number in improvised else agenda.option(action)
            assert step is not None, f"the model does not allow {action}"
            agenda.take(step)
            yield step


def improvise(agenda: Agenda, action: Action) -> list[Step]:
    """Three things that TCP does and the model's links do not. The receiver is still the model's.

    A heartbeat arrives after its sender has moved on. A write is lost in its sender's crash. A
    write comes again after a crash of the resource.
    """
    if action.kind == "heartbeat":
        assert action.peer is not None and action.process is not None
        origin = agenda.system.topology.link(action.peer, action.process)
        outcome = Outcome(agenda.values[origin], (input_for(action),))
    else:
        origin = Address("write-link", None, action.peer)
        link = agenda.values[origin]
        again = Outcome(link, ((RESOURCE, Effect("write", action.message)),))
        outcome = Outcome(Link(link.messages[1:])) if action.kind == "loss" else again
    system = agenda.system
    return follow(system.topology, system.parts, agenda.values, origin, Move(action, outcome))
