"""What some logs were found to be."""

from dataclasses import dataclass, field, is_dataclass, replace
from typing import Any, Literal, cast

from checker.validation.diagnosis import LogFinding
from checker.validation.ids import as_written, is_text, written
from checker.validation.interleaving import Interleaving
from checker.validation.unread import UnreadShape, describe
from checker.verdicts import PropertyResult, Result, Verdict
from model.handlers import Handlers
from model.parts.part import Action
from model.rings import Ring, format_ring
from model.runs.trace import Trace
from model.scenario import Scenario, leaving_out
from model.system import System
from model.values import fields_of
from spec.errors import InputError
from spec.protocol import Protocol

LogStatus = Literal["complete", "unfinished", "wrong", "undecided", "unread"]

MAX_TRACE_SIZE = 1_000_000  # steps times nodes
EXPLAINED = "explained"  # a check beside the properties
UNLOGGED = "unlogged"  # in place of a rule


@dataclass(frozen=True, repr=False)
class Validation(Result):
    protocol: Protocol[Any]
    ring: Ring
    channel: Literal["fifo", "unordered"]
    events: int
    status: LogStatus
    finding: LogFinding | None = None
    leader: int | str | None = None  # of a complete run
    run: Interleaving | None = None
    notes: list[str] = field(default_factory=list)
    skip: tuple[str, ...] = ()
    # Of the run that explains the logs, as far as one does.
    properties: dict[str, PropertyResult] = field(default_factory=dict)

    deviation: LogFinding | None = None  # from the standard rules, where the outcome is right
    unread: list[UnreadShape] = field(default_factory=list)

    def as_written(self) -> "Validation":
        """With text ids in its sentences as the logs have them."""
        if not any(map(is_text, self.ring[:1])):
            return self
        finding, deviation = (
            each and each._replace(reason=as_written(each.reason))
            for each in (self.finding, self.deviation)
        )
        return replace(
            self,
            finding=finding,
            deviation=deviation,
            leader=written(self.leader),
            notes=list(map(as_written, self.notes)),
            properties={
                name: replace(each, reason=as_written(each.reason))
                for name, each in self.properties.items()
            },
            unread=[replace(each, example=as_written(each.example)) for each in self.unread],
        )

    @property
    def doubts(self) -> list[str]:
        return list(describe(self.unread))

    @property
    def checks(self) -> dict[str, PropertyResult]:
        statement, found = "the logs are a whole run of the protocol", self.finding
        if self.status == "complete" or (found and found.rule in self.properties):
            return self.properties
        reason = found.reason if found else "no run was found, and none was ruled out"
        verdict: Verdict = "violated" if self.status == "wrong" else "inconclusive"
        return {EXPLAINED: PropertyResult(verdict, statement, reason)} | self.properties

    def remarks(self) -> list[str]:
        found = self.deviation
        differs = (
            f"Warning: the rules are not the standard ones. {found.place}: {found.reason}."
            if found
            else None
        )
        return [*filter(None, [differs]), *self.notes, *self.doubts]

    @property
    def steps(self) -> int:
        return len(self.run.order) if self.run else 0

    @property
    def scope(self) -> str:
        n = len(self.ring)
        ring = f"ring {as_written(format_ring(self.ring))}" if n <= 30 else f"a ring of {n:,}"
        links = "FIFO" if self.channel == "fifo" else "unordered"
        if self.deviation:
            return f"the outcome of this one run on {ring}, {links} links{leaving_out(self.skip)}"
        return (
            f"this one run of {self.protocol.name} on {ring}, {links} links{leaving_out(self.skip)}"
        )

    def trace(self, handlers: Handlers | None = None) -> Trace:
        """The interleaving that explains the logs, as far as one does, taken through the model."""
        if self.steps * len(self.ring) > MAX_TRACE_SIZE:
            raise InputError(
                f"a trace is limited to {MAX_TRACE_SIZE:,} steps times nodes, and this run has "
                f"{self.steps:,} steps on {len(self.ring):,} nodes."
            )
        nodes = self.run.nodes if self.run else ()
        longest = max((len(node.sent) + len(node.owed) for node in nodes), default=0)
        roomy = longest <= Scenario().link_limit(len(self.ring))
        scenario = Scenario(self.channel, max_link=None if roomy else longest, skip=self.skip)
        ranks = self.ranks
        ring = tuple(ranks.get(id, id) for id in self.ring)
        actions = self.run.actions() if self.run else ()
        if ranks:
            actions = (_ranked(each, ranks) for each in actions)
        return Trace.of(System(handlers or self.protocol, ring, scenario), actions)

    @property
    def ranks(self) -> dict[int, int]:
        """A trace has integers, so there each text id is its rank, from 1."""
        return {id: rank for rank, id in enumerate(sorted(filter(is_text, self.ring)), 1)}

    def to_json(self) -> dict[str, Any]:
        problem = None
        if found := self.finding:
            file, line = found.place or (None, None)
            problem = {"file": file, "line": line, "node": written(found.node), "rule": found.rule}
            problem["reason"] = found.reason
        return {
            "verdict": self.verdict,
            "status": self.status,
            "scope": self.scope,
            "protocol": self.protocol.name,
            "ring": list(map(written, self.ring)),
            "events": self.events,
            "steps": self.steps,
            "leader": self.leader,
            "problem": problem,
            "notes": self.remarks(),
            "unread": [
                {"place": x.place, "example": x.example, "lines": x.count, "remedies": x.remedies}
                for x in self.unread
            ],
            "properties": {name: each.to_json() for name, each in self.properties.items()},
        }


def _ranked(action: Action, ranks: dict[int, int]) -> Action:
    message: Any = action.message
    if is_dataclass(message) and not isinstance(message, type):
        ids = {name: ranks[x] for name, x in fields_of(message).items() if x in ranks}
        message = replace(message, **ids)
    return Action(action.kind, ranks[cast(int, action.process)], message)
