"""The verdict on the runner's own logs."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from checker.validation.diagnosis import LogFinding
from checker.validation.recorded.comparing import Departure, NotYet
from checker.validation.recorded.entries import CLOSINGS, Recording, read_recording
from checker.validation.recorded.following import LogFollower
from checker.validation.recorded.modelled import ModelledRun, Undecided
from checker.validation.recorded.recognising import OwnLogs
from checker.validation.result import LogStatus, Validation
from checker.verdicts import property_results
from model.files.protocol_loader import describe_protocol, options_of
from model.handlers import Handlers
from model.judge import Violation
from model.rings import Ring, as_ring, format_ring
from model.runs.narration import describe_action
from model.runs.trace import Trace
from model.text import counted
from spec.errors import InputError
from spec.properties import TERMINATION


@dataclass(frozen=True, repr=False)
class RecordedValidation(Validation):
    whole: Trace = field(kw_only=True)
    replayable: int = field(kw_only=True)  # how many of its steps the model takes by itself

    @property
    def steps(self) -> int:
        return len(self.whole.steps)

    @property
    def scope(self) -> str:
        budgets = self.whole.system.scenario.budgets
        faults = "".join(f", {name}={count}" for name, count in budgets.items())
        return (
            super().scope.replace(self.protocol.name, describe_protocol(self.protocol), 1) + faults
        )

    def trace(self, handlers: Handlers | None = None) -> Trace:
        return replace(self.whole, steps=self.whole.steps[: self.replayable])


def check_own_logs(
    own: OwnLogs, ring: Ring | None, channel: str, ending: str, skip: tuple[str, ...]
) -> Validation:
    if channel != "fifo":
        raise InputError("the runner's links keep their order, so leave out --channel.")
    recording = read_recording(own.files)
    if recording.torn and ending == "complete":
        raise InputError(f"{recording.torn[0]} breaks off, so the logs are not complete.")
    handlers = Handlers(own.protocol)
    run = ModelledRun(handlers, _ring(recording, ring, own), skip)
    follower = LogFollower(run, recording)
    finding, notes, undecided = None, [], False
    try:
        follower.follow()
    except Departure as departure:
        finding = _excused(departure, recording, run.system.ring, ending) or departure.finding
    except Undecided as limit:
        notes, undecided = [str(limit)], True
    trace = run.trace()
    violations = trace.violations()
    if not (finding or undecided):
        finding = _loose_end(recording, run, violations, ending)
    if finding or undecided:  # the run has not been followed to an end
        violations = {name: each for name, each in violations.items() if each.kind == "safety"}
    if violations and not (finding and finding.status == "wrong"):
        finding = _blame(violations, follower)
    status: LogStatus = finding.status if finding else "undecided" if undecided else "complete"
    judge = trace.system.judge
    properties = property_results(
        judge,
        violations if finding and finding.rule in violations else {},
        lambda _: None if status == "complete" else "not violated so far",
        beyond=judge.beyond_one_run(trace.sightings()),
    )
    handlers.ask_all_again()
    final = trace.final()
    leaders = [id for id in trace.leaders() if final.process(id).condition == "up"]
    return RecordedValidation(
        own.protocol,
        trace.ring,
        "fifo",
        recording.events,
        status,
        finding,
        leaders[0] if status == "complete" and len(leaders) == 1 else None,
        notes=[*notes, *_notes(run, recording, own, status)],
        skip=skip,
        properties=properties,
        whole=trace,
        replayable=min(run.improvised, default=len(trace.steps)),
    )


def _ring(recording: Recording, given: Ring | None, own: OwnLogs) -> Ring:
    """The one that all boot lines agree on."""
    boots = list(recording.boots())
    first: dict[str, Any] = boots[0].fields
    successors = {x.owner: x.fields.get("successor") for x in boots if x.owner is not None}
    if not successors:
        raise InputError("these are the resource's logs alone. Give those of the nodes too.")
    ring = given or first.get("ring")
    if not ring:
        for owner, id in successors.items():
            if id is not None and id not in successors:
                raise InputError(
                    f"there is no log of node {id}, which follows {owner}. Give the logs of all "
                    "nodes, or name the ring with --ring."
                )
        ring = [min(successors)]
        while (id := successors.get(ring[-1])) is not None and id not in ring:
            ring.append(id)
    ids = as_ring(ring)
    following = dict(zip(ids, (*ids[1:], ids[0]), strict=True))
    for boot in boots:
        if boot.fields.get("membership"):
            raise InputError(f"{boot.place}: validate covers runs of --membership 0 only.")
        if any(boot.fields.get(name) != first.get(name) for name in ("protocol", "options")):
            raise InputError(f"{boot.place} has another protocol or options than {boots[0].place}.")
        if boot.owner is None and not own.protocol.guards_resource:
            raise InputError(f"{boot.place}: {own.protocol.name} has no resource.")
        if boot.owner is not None and (
            boot.owner not in ids or boot.fields.get("successor") != following[boot.owner]
        ):
            raise InputError(
                f"{boot.place}: the node's place is not in the ring {format_ring(ids)}. Give the "
                "logs of all nodes of one run, or name the ring with --ring."
            )
    return ids


def _excused(
    departure: Departure, recording: Recording, ring: Ring, ending: str
) -> LogFinding | None:
    """What seems to come from nowhere may be in a log that is missing, or was copied too early."""
    if not isinstance(departure, NotYet):
        return None
    for id in (id for id in ring if id not in recording.logs):
        return LogFinding("unfinished", "torn", f"there is no log of node {id}", id)
    entry = departure.entry
    sender = entry.fields.get("from")
    log = recording.logs.get(sender) if sender is not None and ending != "complete" else None
    if log and log[-1].event not in CLOSINGS and log[-1].time < entry.time:
        reason = f"{departure.finding.reason}, as far as the log of {sender} goes"
        return departure.finding._replace(status="unfinished", reason=reason)
    return None


def _loose_end(
    recording: Recording, run: ModelledRun, violations: dict[str, Violation], ending: str
) -> LogFinding | None:
    """Why logs that keep every rule are still not a whole run."""
    system, logs = run.system, recording.logs
    if recording.torn:
        return LogFinding("unfinished", "torn", "the line breaks off", place=recording.torn[0])
    owners = [*system.ring, *[None] * system.protocol.guards_resource]
    for owner in (owner for owner in owners if owner not in logs):
        who = "the resource" if owner is None else f"node {owner}"
        return LogFinding("unfinished", "torn", f"there is no log of {who}", owner)
    if all(logs[id][-1].event not in CLOSINGS for id in system.ring):
        return LogFinding("unfinished", "torn", "no node has logged that it stopped")
    if due := next(iter(run.agenda.due()), None):
        reason = f"the logs end while this is still to happen: {describe_action(due.action)}"
        place = logs[due.process][-1].place
        status: Any = "wrong" if ending == "complete" else "unfinished"
        return LogFinding(status, TERMINATION.name, reason, due.process, place)
    # The runner keeps trying a node that is down, so the election may yet go on.
    may_go_on = ending == "cut" or any(run.condition(id) == "down" for id in system.ring)
    stalled = any(each.kind == "liveness" for each in violations.values())
    if not run.agenda.observation().may_be_an_end or (
        stalled and may_go_on and ending != "complete"
    ):
        reason = "the run keeps the rules, and comes to rest before the election is over"
        return LogFinding("unfinished", TERMINATION.name, reason)
    if run.agenda.observation().excused:
        return LogFinding("unfinished", "torn", "the logs end with no majority running")
    return None


def _blame(violations: dict[str, Violation], follower: LogFollower) -> LogFinding:
    name, first = min(violations.items(), key=lambda pair: pair[1].step)
    reason = f"the run keeps the rules, and yet {first.reason}"
    for entry in follower.causes[: first.step][-1:]:
        return LogFinding("wrong", name, reason, entry.owner, entry.place)
    return LogFinding("wrong", name, reason)


def _notes(run: ModelledRun, recording: Recording, own: OwnLogs, status: str) -> Iterator[str]:
    if run.improvised:
        yield (
            f"In {counted(len(run.improvised), 'step')} a heartbeat came late, or a crash lost or "
            "repeated a write. The model's links do neither. Those steps are judged too, but a "
            f"saved trace or page ends before the first, after {run.improvised[0]:,} steps."
        )
    logged = next(recording.boots()).fields
    if status == "wrong" and logged.get("protocol") != own.protocol.name:
        yield f"The logs were written by {str(logged.get('protocol'))[:60]!r}."
    elif status == "wrong" and "options" not in logged and options_of(own.protocol):
        yield "The logs name no options. If the run had some, give them with --protocol and -o."
