"""The result of a search. Nothing holds unless the search covered it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from checker.explore import flags as f
from checker.explore.part_table import MAX_FACTS, OWED
from checker.explore.tally import Tally
from checker.explore.task import Task
from checker.limits import max_depth
from checker.verdicts import (
    UNFINISHED,
    PropertyResult,
    Result,
    idle_fault,
    lemma_advice,
    property_results,
)
from model.files.protocol_loader import describe_protocol
from model.judge import Violation
from model.rings import Ring, format_ring
from model.scenario import Scenario
from model.text import counted
from spec.errors import ProtocolError
from spec.own import OwnProperty
from spec.properties import Property
from spec.protocol import Protocol

_DIGITS = 6  # of an expectation, after the point
_NO_DRAW_SOMEWHERE = "; or some ring has no draw, and then they need --count"
_NO_EXPECTATION = (
    "the expected messages are not known: some schedule, fair or not, keeps a run going for ever "
    "or for very long"
)


class MessageRange(NamedTuple):
    min: int
    max: int


class Expectation(NamedTuple):
    """Of the messages of a protocol that draws, over all schedules."""

    min: float
    max: float


class Shortfall(NamedTuple):
    """Why a search did not cover everything."""

    cause: str
    advice: str = ""


@dataclass(frozen=True, repr=False)
class CheckResult(Result):
    protocol: Protocol[Any]
    scenario: Scenario
    ids: Ring
    every_order: bool
    properties: dict[str, PropertyResult]
    engine: str  # the one that searched
    rings: int  # searched to the end
    rings_wanted: int
    states: int
    transitions: int
    interleavings: int | None
    messages: MessageRange | None
    expected_messages: Expectation | None = None
    reduced: bool = False
    max_epoch: int | None = None  # given only if the protocol has epochs
    shortfall: Shortfall | None = None
    interrupted: bool = False
    idle_faults: tuple[str, ...] = ()  # allowed, and possible in no run
    vacuities: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def incomplete(self) -> str | None:
        return self.shortfall and " ".join(self.shortfall).strip()

    @property
    def doubts(self) -> list[str]:
        return [*map(idle_fault, self.idle_faults), *self.vacuities]

    @property
    def subject(self) -> str:
        """The protocol with its options, and the rings."""
        name, n = describe_protocol(self.protocol), len(self.ids)
        if not self.every_order:
            return f"{name} on ring {format_ring(self.ids)}"
        usual = sorted(self.ids) == list(range(1, n + 1))
        return f"{name} on every ring of {n if usual else f'the ids {format_ring(self.ids)}'}"

    @property
    def scope(self) -> str:
        epochs = "" if self.max_epoch is None else f", epochs up to {self.max_epoch}"
        return f"{self.subject}; {self.scenario.describe()}{epochs}"

    def remarks(self) -> Iterator[str]:
        rings = counted(self.rings, "ring")
        if self.rings < self.rings_wanted:
            rings = f"{self.rings:,} of {counted(self.rings_wanted, 'ring')} finished"
        sizes = [rings, counted(self.states, "state"), counted(self.transitions, "transition")]
        yield ", ".join(sizes) + " (reduced counts)" * self.reduced + f"; {self.engine} engine"
        counts = []
        if self.interleavings is not None:
            counts.append(counted(self.interleavings, "interleaving"))
        if self.messages:
            counts.append(f"{self.messages.min:,} to {self.messages.max:,} messages")
        if self.expected_messages:
            least, most = (f"{each:,.10g}" for each in self.expected_messages)
            span = f"{most} messages are expected, under any schedule"
            counts.append(
                span
                if least == most
                else f"{least} to {most} messages are expected, by the schedule"
            )
        yield from filter(None, (", ".join(counts), self.incomplete, *self.doubts, *self.notes))

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "scope": self.scope,
            "protocol": self.protocol.name,
            "n": len(self.ids),
            "engine": self.engine,
            "rings": self.rings,
            "rings_wanted": self.rings_wanted,
            "states": self.states,
            "transitions": self.transitions,
            "interleavings": None if self.interleavings is None else str(self.interleavings),
            "messages": self.messages and self.messages._asdict(),
            "expected_messages": self.expected_messages and self.expected_messages._asdict(),
            "reduced": self.reduced,
            "incomplete": self.incomplete,
            "notes": [*self.doubts, *self.notes],
            "properties": {name: each.to_json() for name, each in self.properties.items()},
        }


def result_of(task: Task, tally: Tally, engine: str, notes: list[str]) -> CheckResult:
    judge, shortfall = task.first_system.judge, _shortfall(task, tally, engine)
    cut = UNFINISHED if shortfall else _why_cut(task, tally)
    properties = _properties(task, tally, cut)
    all_counted = tally.counted_rings == task.ring_count
    reduced = task.reduce and tally.unreduced_rings < max(tally.rings, 1)
    expected = None
    if "draw" in task.handlers.shown and tally.expected_rings == task.ring_count:
        expected = Expectation(
            *(round(x, _DIGITS) for x in (tally.least_expected, tally.most_expected))
        )
    elif "draw" in task.handlers.shown and not cut:
        uncounted = not task.count and task.ring_count > 1
        notes.append(f"{_NO_EXPECTATION.capitalize()}{_NO_DRAW_SOMEWHERE * uncounted}.")
    elif task.count and tally.flags & f.CYCLIC:
        notes.append("Some runs loop, so interleavings and messages have no finite count.")
    elif task.count and reduced:
        notes.append("A reduced search cannot count interleavings.")
    if tally.unreduced_rings:
        notes.insert(
            0,
            f"{tally.unreduced_rings:,} of the rings were searched in full: the reduction does not "
            "cover a cycle, a draw, a run past a bound, or a leader that is given up.",
        )
    failed = any(each.violation for each in properties.values())
    return CheckResult(
        judge.protocol,
        task.scenario,
        task.ids,
        task.every_order,
        properties,
        engine,
        tally.rings,
        task.ring_count,
        tally.states,
        tally.transitions,
        tally.runs if all_counted and not reduced else None,
        MessageRange(tally.least, tally.most) if all_counted and tally.most >= 0 else None,
        expected,
        reduced,
        task.scenario.max_epoch if task.handlers.shows_epochs else None,
        shortfall,
        tally.interrupted,
        () if cut else tuple(x for x in task.scenario.budgets if x not in tally.struck),
        ()
        if cut or failed
        else tuple(judge.vacuities(OWED in tally.struck, tally.transitions > 0)),
        (*notes, *lemma_advice(judge, properties)),
    )


def _properties(task: Task, tally: Tally, cut: str | None) -> dict[str, PropertyResult]:
    judge = task.first_system.judge
    sought = {each.name for each in judge.own if each.kind == "sometimes"}
    traces = {
        name: witness.trace(task.system(witness.ring), None if name in sought else name)
        for name, witness in tally.witnesses.items()
    }
    examples = {name: traces.pop(name) for name in sought & traces.keys()}
    # The model judges each run again, and drops a counterexample that rests on unknown messages.
    violations = {name: found for name, x in traces.items() if (found := x.violations().get(name))}
    disowned = {name for name, trace in examples.items() if name not in trace.sightings()}
    disowned |= traces.keys() - violations.keys()
    for each in judge.asked:
        if each.name in disowned and each in judge.own:
            raise ProtocolError(f"the property {each.name} answers differently when asked again.")
        assert each.name not in disowned or judge.why_unchecked(each), "a run is not borne out"
    most = round(tally.most_expected, _DIGITS)
    violations |= judge.upheld(judge.traffic(most, 0, "expected_bound"))
    if not cut:
        never = Violation("liveness", "it is true in no state", 0)
        violations |= dict.fromkeys(sought - examples.keys(), never)

    def why_open(each: Property) -> str | None:
        if isinstance(each, OwnProperty) and each.kind == "expected_bound" and not cut:
            return None if tally.expected_rings == task.ring_count else _NO_EXPECTATION
        if each.at_end and not cut and OWED not in tally.struck:
            return "no run owes a result"
        return None if each.name in examples else cut

    results = property_results(judge, violations, why_open, traces)
    return results | {name: replace(results[name], example=x) for name, x in examples.items()}


def _why_cut(task: Task, tally: Tally) -> str | None:
    if tally.flags & f.EPOCH_BOUND:
        return f"some runs were cut off past epoch {task.scenario.max_epoch} (--max-epoch)"
    return UNFINISHED if tally.flags & f.PRUNED else None


def _shortfall(task: Task, tally: Tally, engine: str) -> Shortfall | None:
    n = len(task.ids)
    if tally.interrupted:
        return Shortfall("Interrupted.")
    if tally.out_of_time:
        return Shortfall("The time is up.")
    if engine == "symbolic" and tally.flags & f.MEMORY_LIMIT:
        cause = f"The sets need more than {task.max_bytes / 1e6:,.0f} MB ({task.memory_source})."
        return Shortfall(
            cause, "Try a smaller size, or --engine explicit, which takes a ring at a time."
        )
    if tally.flags & f.LINK_BOUND:
        # No protocol that ends needs more than a few messages a process on one link.
        unbounded = task.scenario.link_limit(n) > 2 * n
        return Shortfall(
            f"A link grew past {task.scenario.link_limit(n)} messages (--max-link).",
            "The space looks unbounded: do messages multiply?"
            if unbounded
            else "That bound is low for this ring, so the space may well be finite.",
        )
    if tally.flags & f.DEPTH_LIMIT:
        cause = f"Some state is more than {max_depth(n):,} steps from the start"
    elif tally.out_of_facts:
        cause = f"The properties would have to tell more than {MAX_FACTS} facts apart"
    elif tally.flags & f.STATE_LIMIT:
        cause = f"A ring has more than {task.max_states:,} states (--max-states)"
    elif tally.flags & f.MEMORY_LIMIT:
        cause = (
            f"A ring needs more than {task.max_bytes / 1e6:,.0f} MB a worker ({task.memory_source})"
        )
    elif tally.rings < task.ring_count:
        return Shortfall("Some rings were not searched.", tally.lost)
    else:
        return None
    return Shortfall(
        f"{cause}.",
        "The space looks unbounded: does a state or a message count up for ever?"
        if tally.looks_unbounded
        else "The space looks large but finite: try a smaller ring, or --reduce.",
    )
