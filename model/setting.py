"""All that is fixed before a run: the protocol, the ring, the scenario and the judge."""

from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any, NamedTuple

from model.handlers import Handlers
from model.judge import Judge
from model.rings import as_ring
from model.scenario import Scenario
from model.topology import Topology
from spec.errors import InputError, ProtocolError
from spec.facts import ANOTHER, Is
from spec.properties import Property
from spec.protocol import Protocol, ranking

_ASKED_OF_THE_LEADER = 50  # processes
MAX_PARTITIONED = 14  # a move for every subset


class Aim(NamedTuple):
    """Steers a search, by two questions about the state of one process."""

    # If given, the search looks for the shortest run to such a state, and judges nothing else.
    goal: Callable[[Any], bool] | None = None
    # A step into such a state cuts the run, as a bound does.
    prune: Callable[[Any], bool] | None = None
    # Or else it looks for the shortest run to a step in which a handler fails.
    failure: bool = False

    @property
    def judged_instead(self) -> Property | None:
        return GOAL_UNREACHED if self.goal or self.failure else None

    def prunes(self, state: object) -> bool:
        return bool(self.prune and self.prune(state) and not (self.goal and self.goal(state)))


NO_AIM = Aim()
# A counterexample to this is a run to the goal.
GOAL_UNREACHED = Property(
    "goal-unreached",
    "no process reaches the goal",
    always=lambda seen: "a process has reached the goal" if seen.has(Is.GOAL) else None,
)


class Extra(Enum):
    """What a setting can have beyond a plain ring.

    On a plain ring each step touches one process, the head of its one FIFO link in, and the tail
    of its one link out.
    """

    MORE_LINKS = "a process hears from several others"
    REORDERING = "a later message can overtake an earlier one"
    FAULTS = "faults share budgets, and reach across processes"
    OWED_STARTS = "a start that is owed can be overtaken by a message"
    TIMERS = "a timer waits on the whole ring"
    ELECTIONS = "another election waits on the whole ring"
    RESOURCE = "all processes share the resource"


def extras(protocol: Protocol[Any], scenario: Scenario, *apart_from: Extra) -> list[Extra]:
    """None makes a plain ring."""
    present = {
        Extra.MORE_LINKS: protocol.knows != "successor",
        Extra.REORDERING: scenario.channel != "fifo",
        Extra.FAULTS: bool(scenario.faults),
        Extra.OWED_STARTS: scenario.start in ("eventually", "one"),
        Extra.TIMERS: protocol.defines("timers"),
        Extra.ELECTIONS: scenario.elections > 1,
        Extra.RESOURCE: protocol.guards_resource,
    }
    return [extra for extra in Extra if present[extra] and extra not in apart_from]


def runs_on_ids_alone(protocol: Protocol[Any]) -> bool:
    """On a plain ring, and told nothing but its id: so its inputs alone explain what it does."""
    return not (extras(protocol, Scenario()) or protocol.anonymous or protocol.knows_size)


def require_plain_ring(protocol: Protocol[Any], command: str) -> None:
    if not runs_on_ids_alone(protocol):
        raise InputError(
            f"{command} covers protocols in which a process sends only to its successor, knows "
            f"only its own id and has no timers. {protocol.name} is not one."
        )


class Setting:
    def __init__(
        self,
        protocol: Protocol[Any] | Handlers,
        ring: str | Iterable[int],
        scenario: Scenario | None = None,
        aim: Aim = NO_AIM,
    ) -> None:
        self.handlers = protocol if isinstance(protocol, Handlers) else Handlers(protocol)
        self.protocol = self.handlers.protocol
        self.ring = as_ring(ring)
        self.members = frozenset(self.ring)
        self.scenario = scenario = scenario or Scenario()
        self.aim = aim
        scenario.require_sense(self.protocol, self.ring)
        if scenario.allows("partition") and len(self.ring) > MAX_PARTITIONED:
            raise InputError(f"partitions are limited to rings of {MAX_PARTITIONED} processes.")
        self.topology = Topology(self.protocol, self.ring)
        self.judge = Judge(self.handlers, self.members, scenario, aim.judged_instead)
        self.initiators = None if scenario.initiators is None else frozenset(scenario.initiators)
        for id in self.ring if self.protocol.defines("merit") else ():
            self.handlers.ask("merit", id)  # from here on it is called unchecked
        self.best = max(self.members.difference(scenario.dead), key=ranking(self.protocol))

    def require_leader_known(self) -> None:
        """Refuses a leader from before the run that the protocol would ignore, or has made up."""
        ask, leader = self.handlers.ask, self.scenario.leader
        if self.protocol.anonymous:
            first = self.ring[0]  # all begin alike
            state = ask("initial", first, self.topology.briefing(first)[0])
            if ask("status", first, state).leader is ANOTHER:
                raise ProtocolError(
                    f"{type(self.protocol).__name__} is anonymous, and its initial state says "
                    "that `leader` is False. That means that it knows that another process leads, "
                    "and none does yet. Use None until the process learns who has won."
                )
        for id in self.ring[:_ASKED_OF_THE_LEADER] if leader is not None else ():
            setup = self.topology.briefing(id)[0]._replace(leader=leader)
            if ask("status", id, ask("initial", id, setup)).leader != leader:
                raise InputError(
                    f"--leader says that all know {leader} at the outset, but process {id} does "
                    "not. Does `initial` put `setup.leader` in the state?"
                )

    def extras(self, *apart_from: Extra) -> list[Extra]:
        return extras(self.protocol, self.scenario, *apart_from)

    @property
    def depends_on_order(self) -> bool:
        """Whether any part knows the ring's order. If none does, rings can share their parts."""
        rewired = any(map(self.scenario.allows, ("partition", "join", "leave")))
        return self.protocol.knows == "ring" or rewired
