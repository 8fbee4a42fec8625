"""What a conformance check found."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from checker.conformance.misbehaviour import Misbehaviour
from checker.conformance.programs import Program
from checker.conformance.settings import Settings, Trial
from checker.verdicts import UNFINISHED, PropertyResult, Result, idle_fault
from model.files.trace_file import trace_to_json
from model.rings import format_ring
from model.runs.trace import Trace
from model.system import System
from model.text import counted

# Two checks beside the properties.
WIRE = "wire-protocol"
RULES = "standard-rules"


class Replay(NamedTuple):
    """How to see a run again, outside the kit."""

    inputs: Mapping[int, list[str]]  # the exact lines that each node was given
    culprit: int | None  # the node to look at first

    def to_json(self) -> dict[str, Any]:
        return {"node": self.culprit, "inputs": {str(id): x for id, x in self.inputs.items()}}


class Incident(NamedTuple):
    reason: str
    trace: Trace | None
    how: Misbehaviour | None = None


@dataclass(repr=False)
class Conformance(Result):
    program: Program
    settings: Settings
    properties: dict[str, PropertyResult] = field(default_factory=dict)
    failure: Incident | None = None  # where it misbehaved
    # For a check that fails on a ring of one: how it does on the smallest real ring.
    sequels: dict[str, Incident] = field(default_factory=dict)
    fails_only_with_more: bool = False  # that is with awkward ids, or with the best node dead
    holds_with: str | None = None  # other options, as they are typed
    is_comparable: bool = True  # with the standard rules, step by step
    has_own_algorithm: bool = False
    variant: str | None = None  # the built-in protocol that it matches, step by step
    departure: Incident | None = None  # the first step that leaves the standard rules
    warnings: dict[str, str] = field(default_factory=dict)
    replays: dict[str, Replay] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    incomplete: str | None = None
    idle_faults: tuple[str, ...] = ()
    system: System | None = None  # the largest ring, on the recorded answers, if they cover it
    achieved: set[str] = field(default_factory=set)  # what it gets right, if it fails
    begun: list[Trial] = field(default_factory=list)
    finished: list[Trial] = field(default_factory=list)
    given_up: int | None = None  # a size that nobody asked for, and that was too much
    free_draws: int = 0
    seconds: float = 0
    rings: int = 0
    states: int = 0
    transitions: int = 0
    histories: int = 0
    launches: int = 0
    resettable: bool = False

    @property
    def misbehaviour(self) -> Misbehaviour | None:
        return self.failure.how if self.failure else None

    @property
    def earned(self) -> set[str]:
        return self.achieved

    @property
    def usual_points(self) -> dict[str, float]:
        return usual_points_of(self.settings)

    @property
    def usual_trials(self) -> list[Trial]:
        return [trial for trial in self.finished if trial.purpose == "usual"]

    @property
    def size(self) -> int:
        """Of the largest ring that the verdict is about."""
        return self.given_up - 1 if self.given_up else self.settings.size

    @property
    def checks(self) -> dict[str, PropertyResult]:
        """What decides the verdict: the wire protocol, the properties and, if strict, the rules."""
        statement = "it answers in time, in the right form, and the same way each time"
        checks = {WIRE: self._check(statement, self.failure, bool(self.incomplete))}
        checks |= self.properties
        if self.settings.strict:
            statement = f"each step is that of {self.settings.standard.name}"
            checks[RULES] = self._check(statement, self.departure, not self.is_complete)
            if not self.is_comparable:
                checks[RULES] = PropertyResult(
                    "not-checked", statement, "a draw cannot be compared"
                )
        return checks

    @staticmethod
    def _check(statement: str, finding: Incident | None, cut_short: bool) -> PropertyResult:
        if finding:
            return PropertyResult("violated", statement, finding.reason, finding.trace)
        if cut_short:
            return PropertyResult("inconclusive", statement, UNFINISHED)
        return PropertyResult("holds", statement)

    @property
    def is_complete(self) -> bool:
        """Whether the search covered all that was asked for, on answers that can be trusted."""
        stopped = self.misbehaviour and self.misbehaviour.kind != "leaves-children"
        return not (stopped or self.incomplete)

    @property
    def doubts(self) -> list[str]:
        return list(map(idle_fault, self.idle_faults))

    def remarks(self) -> Iterator[str]:
        histories = f"{self.histories:,} {'history' if self.histories == 1 else 'histories'}"
        launches = f"{self.launches:,} {'launch' if self.launches == 1 else 'launches'}"
        yield (
            f"{counted(self.rings, 'ring')}, {counted(self.states, 'state')}, "
            f"{counted(self.transitions, 'transition')}; {histories} asked in {launches}"
        )
        if self.incomplete:
            yield f"{self.incomplete} The search stopped at rings of {len(self.begun[-1].ids)}."
        if self.given_up:
            yield (
                f"Rings of up to {self.size} were finished. Those of {self.given_up} have too many "
                f"histories to finish unasked, and were sampled: give --n {self.given_up}."
            )
        yield from self.doubts
        yield from self.notes
        if self.holds_with:
            yield f"If that is how it is meant, declare it: it holds with {self.holds_with}."

    @property
    def traces(self) -> dict[str, Trace]:
        found = {name: each.trace for name, each in self.checks.items()}
        found |= {on_a_real_ring(name): each.trace for name, each in self.sequels.items()}
        found[RULES] = self.departure and self.departure.trace
        return {name: trace for name, trace in found.items() if trace}

    @property
    def scope(self) -> str:
        settings, ids = self.settings, self.settings.usual_ids[: self.size]
        uids = ",".join(str(settings.naming.uid(id)) for id in ids)
        smallest = len(next(settings.trials()).ids)
        sizes = f"{smallest} to {len(ids)}" if smallest < len(ids) else str(smallest)
        rings = f"ring {uids}" if settings.ring else f"every ring of {sizes}"
        rings += f" (ids {uids})" * (not settings.ring and not settings.standard.anonymous)
        purposes = {trial.purpose for trial in self.begun}
        rings += ", and small rings of awkward ids" * ("awkward ids" in purposes)
        conditions = settings.describe()
        conditions += "; and without faults, with the best node dead" * ("best dead" in purposes)
        if self.free_draws:
            conditions += f"; every value of each node's first {counted(self.free_draws, 'draw')}, "
            conditions += "and then fixed values that break ties"
        name = settings.family.protocol.name
        return f"`{self.program.name}` as {name} on {rings}; {conditions}"

    def recipes(self, name: str) -> Iterator[str]:
        """How to see again what the node that is most to blame for a failure did."""
        replay = self.replays.get(name)
        if replay and replay.culprit is not None:
            yield f"To see node {replay.culprit} do it again:"
            yield self.program.recipe(replay.inputs[replay.culprit])

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "scope": self.scope,
            "protocol": self.settings.family.protocol.name,
            "n": self.size,
            "rings": self.rings,
            "states": self.states,
            "transitions": self.transitions,
            "histories": self.histories,
            "launches": self.launches,
            "resettable": self.resettable,
            "incomplete": self.incomplete,
            "variant": self.variant,
            "departure": self._finding_json(RULES, self.departure),
            "failure": self._finding_json(WIRE, self.failure),
            "on_a_real_ring": {
                name: self._finding_json(on_a_real_ring(name), each)
                for name, each in self.sequels.items()
            },
            "holds_with": self.holds_with,
            "warnings": list(self.warnings),
            "notes": [*self.warnings.values(), *self.doubts, *self.notes],
            "properties": {
                name: each.to_json() | self._replay_json(name)
                for name, each in self.properties.items()
            },
        }

    def _replay_json(self, name: str) -> dict[str, Any]:
        return {"replay": self.replays[name].to_json()} if name in self.replays else {}

    def _finding_json(self, name: str, finding: Incident | None) -> dict[str, Any] | None:
        if finding is None:
            return None
        trace = finding.trace and trace_to_json(finding.trace)
        encoded = {"reason": finding.reason, "trace": trace} | self._replay_json(name)
        if how := finding.how:
            encoded |= {"kind": how.kind, "cause": how.cause, "stderr": how.stderr}
        return encoded


def on_ring(trace: Trace | None) -> str:
    return f" on ring {format_ring(trace.ring)}" if trace else ""


def on_a_real_ring(name: str) -> str:
    """The name of a check's second counterexample."""
    return f"{name}-on-a-real-ring"


def usual_points_of(settings: Settings) -> dict[str, float]:
    return {WIRE: 0.0} | dict.fromkeys([*settings.asked, *[RULES] * settings.strict], 1.0)
