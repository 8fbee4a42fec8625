"""`validate`: are these logs a run of the model?"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, Literal

from checker.collector import without_collection
from checker.validation.description import Reading, read_description
from checker.validation.diagnosis import Diagnosis, Ending, LogFinding
from checker.validation.explaining import TooAmbiguous, explain
from checker.validation.files import files_left_out, log_files
from checker.validation.habits import (
    ANY_NUMBER,
    first_run,
    last_run,
    unlogged_receipts,
    with_receipts,
    with_receipts_first,
)
from checker.validation.ids import as_written, read_ring
from checker.validation.interleaving import Interleaving
from checker.validation.leaders import require_known_leaders, set_aside_flags
from checker.validation.logs import LEADER, RECEIVE, SEND, START, Logs, NodeLog
from checker.validation.outcome import judge_outcome, states_leader, unconfirmed
from checker.validation.reading import read_logs
from checker.validation.recorded.checking import check_own_logs
from checker.validation.recorded.recognising import is_storage, recognise
from checker.validation.result import UNLOGGED, LogStatus, Validation
from checker.validation.rules import DirectHandlers
from checker.validation.topology import drop_placeholders, drop_ports, infer_ring, require_members
from checker.validation.unread import ReadLogs, describe, unread_file
from checker.validation.vocabulary import Vocabulary
from checker.validation.watching import watch
from checker.verdicts import property_results
from model.arguments import checked
from model.files.codec import classes_of
from model.files.protocol_loader import ProtocolLike, load_protocol
from model.handlers import Handlers
from model.rings import Ring
from model.scenario import Scenario, as_names
from model.setting import require_plain_ring, runs_on_ids_alone
from model.system import System
from model.values import show
from spec import registry
from spec.chang_roberts import ChangRoberts
from spec.errors import InputError, ProtocolError
from spec.properties import TERMINATION, Property
from spec.protocol import Elected, Protocol

_MAX_EVENTS_FOR_HINTS = 20_000
_MOST_ASSUMPTIONS = 10


@checked()
def validate(
    paths: str | PathLike[str] | Iterable[str | PathLike[str]],
    *,
    ring: str | Iterable[int | str] | None = None,
    protocol: ProtocolLike | None = None,
    options: Mapping[str, Any] | None = None,
    channel: Literal["fifo", "unordered"] = "fifo",
    patterns: str | Sequence[str] = (),
    rename: Mapping[str, str] | None = None,
    program: str | PathLike[str] | None = None,
    strict: bool = False,
    ending: Ending = "unknown",
    skip: str | Iterable[str] = (),
) -> Validation:
    """Looks for an interleaving of the logs in files or folders that the model allows.

    Without `protocol` it is the one that the TCP runner's logs name, or else the default.
    """
    ids = None if ring is None else read_ring(ring)
    described = Reading() if program is None else read_description(program).read
    patterns = [*([patterns] if isinstance(patterns, str) else patterns), *described.log_patterns]
    given = [paths] if isinstance(paths, str | PathLike) else list(paths)
    own = None if patterns else recognise(log_files(given), protocol, options)
    if own and not own.is_plain:
        checked_run = check_own_logs(own, ids, channel, ending, as_names(skip))
        left_out = files_left_out(given, [*own.files, *([program] if program else [])])
        return replace(checked_run, unread=[unread_file(x) for x in left_out if not is_storage(x)])
    loaded = own.protocol if own else load_protocol(protocol or registry.DEFAULT, options)
    require_plain_ring(loaded, "validate")
    vocabulary = Vocabulary(loaded, {**described.rename, **(rename or {})})
    handlers = Handlers(loaded)
    try:
        with without_collection():
            logs = read_logs(given, vocabulary, patterns, ids, aside=program)
            result = _validate(logs, ids, handlers, channel, ending, as_names(skip), strict)
    except InputError as error:
        error.args = (as_written(str(error)),)
        raise
    handlers.ask_all_again()
    return _minding_the_unread(result, logs).as_written()


def _validate(
    logs: ReadLogs,
    given: Ring | None,
    handlers: Handlers,
    channel: Any,
    ending: Ending,
    skip: tuple[str, ...],
    strict: bool,
) -> Validation:
    _require_sends(logs)
    drop_ports(logs, given)
    try:
        ring = given or infer_ring(logs)
    except InputError:
        if found := first_run(logs):  # a second run with new ids fits no ring
            _refuse_a_second_run(logs, infer_ring(found[0]), handlers, channel)
        raise
    require_members(logs, ring)
    set_aside_flags(logs, ring)
    require_known_leaders(logs, ring)
    drop_placeholders(logs, ring)
    if channel == "unordered" and _without_receipts(logs) and len(logs.nodes) > 1:
        raise InputError(
            "on unordered links each node must log what it receives, and "
            f"{_without_receipts(logs)[0]} does not."
        )
    if logs.torn and ending == "complete":
        raise InputError(
            f"{logs.torn[0]} breaks off, so the logs are not complete. Mend the line, or "
            "leave out --ending complete."
        )
    absent = [id for id in ring if id not in logs.nodes and id not in logs.silent]
    # The run may have come to its end, but without a node's log these logs have not.
    lacks_a_log = bool(absent) and ending == "complete"
    ending = "cut" if logs.torn else "unknown" if lacks_a_log else ending

    def judged(found: Validation) -> Validation:
        return _with_properties(replace(found, skip=skip), handlers, ending)

    result = judged(_explain(logs, ring, handlers, channel, ending))
    if result.status == "wrong" and not result.properties:
        _refuse_a_second_run(logs, ring, handlers, channel)
        _refuse_a_fresh_start(logs, ring, handlers, channel)
    result = _allowing_for_habits(logs, result, handlers, judged, ending, strict)
    if result.status == "wrong" and (early := with_receipts_first(logs)):
        mended = judged(_explain(early[0], ring, handlers, channel, ending))
        mended = _allowing_for_habits(early[0], mended, handlers, judged, ending, strict)
        if mended.status != "wrong":
            reason = (
                f"the receipt at {logs.place(early[1])} is logged after what it should cause. "
                "Either the node acts too soon, or it logs late. Log each receipt first"
            )
            result = _left_open(result, reason)
    if lacks_a_log and result.status == "unfinished":
        result = _left_open(result, f"there is no log of node {absent[0]}", absent[0])
    result = _minding_the_silent(logs, result)
    result.notes.extend([*_notes(logs), *_hints(logs, result, ending)])
    return result


def _left_open(result: Validation, reason: str, node: int | None = None) -> Validation:
    finding = LogFinding("unfinished", UNLOGGED, reason, node)
    return replace(result, status="unfinished", finding=finding, leader=None, properties={})


def _allowing_for_habits(
    logs: Logs,
    result: Validation,
    handlers: Handlers,
    judged: Callable[[Validation], Validation],
    ending: Ending,
    strict: bool,
) -> Validation:
    """Receipts that are left out and other rules are no faults in themselves."""
    if result.status not in ("wrong", "unfinished") or result.channel != "fifo":
        return result
    kinder = None
    if ending != "cut" or result.status == "wrong":
        kinder = _with_receipts_left_out(logs, result, handlers, judged)
    if kinder is None and not strict:
        kinder = _by_outcome(logs, result, handlers)
    if kinder is None and not strict:
        kinder = _by_outcome_with_gaps(logs, result, handlers)
    if kinder is not None and kinder.status == "complete" and ending == "cut":
        return _left_open(result, "the outcome is right so far, but the logs are cut")
    return result if kinder is None else kinder


def _minding_the_silent(logs: Logs, result: Validation) -> Validation:
    """The rules say what a node should conclude. Only its log says that it did."""
    if result.status != "complete" or not isinstance(result.leader, int):
        return result
    nodes = [logs.node(id) for id in result.ring]
    if result.run and not result.deviation:  # under some rules, not all are told
        status = result.protocol.status
        nodes = [x.log for x in result.run.nodes if status(x.log.id, x.state).leader is not None]
    if doubt := unconfirmed(result.leader, nodes):
        return _left_open(result, f"node {doubt[0]} {doubt[1]}", doubt[0])
    if not result.deviation and (mute := [x.id for x in nodes if not states_leader(x)]):
        who = f"node {mute[0]}" if len(mute) == 1 else f"{len(mute):,} nodes"
        result.notes.append(f"No leader is logged by {who}, so it is assumed from the messages.")
    return result


def _refuse_a_second_run(logs: Logs, ring: Ring, handlers: Handlers, channel: Any) -> None:
    if not (found := first_run(logs)):
        return
    first, place = found
    gaps = _gaps(first, ring, others=0) if channel == "fifo" else {}
    if _explain(first, ring, handlers, channel, "unknown", gaps).status == "complete":
        raise InputError(
            f"{logs.place(place)}: a second run begins here, after a whole first one. Give the "
            "lines of one run. If this is one run, the nodes elect twice, which is a fault."
        )


def _refuse_a_fresh_start(logs: Logs, ring: Ring, handlers: Handlers, channel: Any) -> None:
    found = last_run(logs)
    if found and _explain(found[0], ring, handlers, channel, "unknown").status == "complete":
        raise InputError(
            f"{logs.place(found[1])}: a whole run begins here, after one that broke off. Give the "
            "lines of one run. If this is one run, the nodes start twice."
        )


def _gaps(logs: Logs, ring: Ring, others: int) -> dict[int, frozenset[int]]:
    found = {
        id: unlogged_receipts(logs.node(id), logs.node(ring[index - 1]).sends(), others)
        for index, id in enumerate(ring)
    }
    return {id: gaps for id, gaps in found.items() if gaps}


def _with_receipts_left_out(
    logs: Logs, result: Validation, handlers: Handlers, judged: Callable[[Validation], Validation]
) -> Validation | None:
    """A whole run, had some receipts been logged. It holds only if the logs show the outcome."""
    ring = result.ring
    if not (gaps := _gaps(logs, ring, ANY_NUMBER)):
        return None
    mended = judged(_explain(logs, ring, handlers, "fifo", "unknown", gaps))
    if mended.status != "complete" or mended.run is None:
        return None
    shown, said = all(map(states_leader, logs.nodes.values())), []
    shown &= gaps == _gaps(logs, ring, others=1)
    for node in mended.run.nodes:
        receipts = [step for step in node.steps if step[0] is not None]
        for message, *_ in (receipts[index] for index in sorted(gaps.get(node.log.id, ()))):
            said.append(f"node {node.log.id} logs no receipt of {show(message)}")
            # Another's id that is not passed on may as well have been lost on its link.
            shown &= getattr(message, "id", None) == node.log.id or message in node.sent
    reason = f"{said[0]}{', and more are missing' * (len(said) > 1)}"
    if shown:
        return replace(mended, notes=[f"The outcome is right, though {reason}."])
    if result.status == "unfinished":
        return None
    reason += ". If that did arrive, the run is right. To show it, log each receipt"
    return _left_open(result, reason)


def _right_outcome(
    logs: Logs, nodes: list[NodeLog], result: Validation, handlers: Handlers
) -> tuple[System, int] | None:
    """The system that judged it, and the leader."""
    if type(handlers.protocol) is not ChangRoberts or result.status != "wrong":
        return None
    lemmas = [each.name for each in handlers.claimed if each.is_lemma]
    system = System(handlers, result.ring, Scenario(skip=tuple({*result.skip, *lemmas})))
    if system.judge.own or _life_after_exit(logs) or _stray_link(logs, result.ring):
        return None
    seen = judge_outcome(system, nodes)
    if seen is None or seen.violations or seen.undecided or len(seen.leaders) != 1:
        return None
    return system, seen.leaders[0]


def _by_outcome_with_gaps(logs: Logs, result: Validation, handlers: Handlers) -> Validation | None:
    """Other rules and receipts left out: the run may be right, and the logs cannot show it."""
    ring = result.ring
    if type(handlers.protocol) is not ChangRoberts or result.status != "wrong":
        return None
    nodes = [
        with_receipts(logs.node(id), logs.node(ring[index - 1]).sends())
        for index, id in enumerate(ring)
    ]
    id = next((x.id for x in nodes if len(x.events) > len(logs.node(x.id).events)), None)
    if id is None or _right_outcome(logs, nodes, result, handlers) is None:
        return None
    reason = (
        f"the rules are not the standard ones, and node {id} does not log all that it receives. "
        "To show that the outcome is right, log each receipt"
    )
    return _left_open(result, reason, id)


def _by_outcome(logs: Logs, result: Validation, handlers: Handlers) -> Validation | None:
    """Other rules than the standard ones are no fault, if they elect rightly."""
    found, nodes = result.finding, [logs.node(id) for id in result.ring]
    if not found or found.rule not in handlers.protocol.rules:
        return None
    if not (right := _right_outcome(logs, nodes, result, handlers)):
        return None
    system, leader = right
    mute = next((node.id for node in nodes if not states_leader(node)), None)
    doubt = None if mute is None else f"node {mute} is told of the leader, and does not log it"
    properties = property_results(system.judge, {}, lambda each: doubt)
    for name in set(system.scenario.skip) - set(result.skip):
        properties[name] = replace(properties[name], reason="it is about the standard rules")
    return replace(
        result,
        status="complete",
        finding=None,
        deviation=found,
        leader=leader,
        properties=properties,
    )


def _minding_the_unread(result: Validation, logs: ReadLogs) -> Validation:
    """What was not read may hide a fault, or be the very event that seems to be missing."""
    unread = list(logs.unread.shapes.values())
    unread += logs.excuses if result.status == "wrong" else []
    result = replace(result, unread=unread)
    if result.status != "wrong" or not any(each.may_be_event for each in unread):
        return result
    named = {
        value if kind is LEADER else value.id
        for node in logs.nodes.values()
        for kind, value in node.events
        if kind is LEADER or type(value) is Elected
    }
    if not result.finding:
        return result
    if not logs.guessed and (len(named - {None}) > 1 or result.finding.rule == "ring"):
        return result
    finding = result.finding._replace(status="unfinished", unless_cut=False)
    return replace(result, status="unread", finding=finding, properties={})


def _require_sends(logs: ReadLogs) -> None:
    nodes = logs.nodes.values()
    if any(node.has(SEND) for node in nodes):
        return
    if not logs.event_count or any(node.has(RECEIVE) for node in nodes):
        what = "send" if logs.event_count else "event"
        advice = (
            f"the logs have no {what}. {_skipped(logs)}For free text, give --pattern. "
            "If they use other words, map them as in --rename emit=send."
        )
        raise InputError("\n".join([advice, *describe(list(logs.unread.shapes.values()))]))


def _without_receipts(logs: Logs) -> list[int]:
    """Those who pass messages on, and log none arriving."""
    return [id for id, log in logs.nodes.items() if not log.has(RECEIVE) and len(log.sends()) > 1]


def _with_properties(result: Validation, handlers: Handlers, ending: Ending) -> Validation:
    """Keeping the rules is not enough, since the rules may be wrong."""
    if result.run is None or result.status == "wrong":
        return result
    system = System(handlers, result.ring, Scenario(result.channel, skip=result.skip))
    ended = result.status == "complete"
    seen = watch(system, DirectHandlers(handlers), result.run, ended)
    violations, finding = seen.violations, result.finding
    status: LogStatus = result.status
    sighted: set[str] = set()
    if system.judge.reads_states:  # which the onlooker does not keep
        trace = result.trace(handlers)
        violations, sighted = trace.violations() | violations, trace.sightings()
    # A log that was cut may lack a start, and with it the rest of the election.
    waiting = (x for x, found in violations.items() if found.kind == "liveness")
    if ended and ((ending == "cut" and any(waiting)) or not result.steps):
        violations = {name: each for name, each in violations.items() if each.kind == "safety"}
        reason = "the run keeps the rules, and comes to rest before the election is over"
        status, finding = "unfinished", LogFinding("unfinished", TERMINATION.name, reason)

    def why_open(each: Property) -> str | None:
        if each.name in seen.undecided:
            return "it depends on the order of steps at different nodes, which the logs leave open"
        return None if status == "complete" else "not violated so far"

    properties = property_results(
        system.judge, violations, why_open, beyond=system.judge.beyond_one_run(sighted)
    )
    if broken := next((name for name, each in properties.items() if each.violation), None):
        reason = f"the run keeps the rules, and yet {properties[broken].reason}"
        status, finding = "wrong", LogFinding("wrong", broken, reason)
    leader = seen.leaders[0] if status == "complete" and len(seen.leaders) == 1 else None
    return replace(result, status=status, finding=finding, leader=leader, properties=properties)


def _explain(
    logs: Logs,
    ring: Ring,
    handlers: Handlers,
    channel: Any,
    ending: Ending,
    gaps: Mapping[int, frozenset[int]] | None = None,
) -> Validation:
    subject = handlers.protocol, ring, channel, logs.event_count
    if stray := _stray_link(logs, ring) or _life_after_exit(logs):
        return Validation(*subject, "wrong", stray)
    rules, in_order = DirectHandlers(handlers), [logs.node(id) for id in ring]
    starts_logged = any(log.has(START) for log in in_order)

    def attempt(early: bool) -> Validation:
        nodes = [
            explain(
                log,
                in_order[index - 1].sends(),
                rules,
                starts_logged,
                early,
                (gaps or {}).get(log.id, frozenset()),
            )
            for index, log in enumerate(in_order)
        ]
        run = Interleaving(nodes, channel == "fifo")
        diagnosis = Diagnosis(logs, rules, run, ending)
        if finding := diagnosis.finding() or _unread_end(logs):
            return Validation(*subject, finding.status, finding, run=run)
        return Validation(*subject, "complete", run=run)

    try:
        late = attempt(early=False)
        # With unlogged starts put late, each node may seem to wait for the one before it.
        if late.status == "wrong" and late.run and late.run.is_stuck():
            early = attempt(early=True)
            return late if early.status == "wrong" else early
    except TooAmbiguous:
        reason = "Too many places could hold an unlogged start. Log the starts."
        return Validation(*subject, "undecided", notes=[reason])
    return late


def _stray_link(logs: Logs, ring: Ring) -> LogFinding | None:
    successor = dict(zip(ring, ring[1:] + ring[:1], strict=True))
    for (sender, to), place in logs.links.items():
        if successor[sender] != to:
            reason = (
                f"the link goes from {sender} to {to}, but {successor[sender]} follows {sender}"
            )
            return LogFinding("wrong", "ring", reason, sender, logs.place(place))
    return None


def _life_after_exit(logs: Logs) -> LogFinding | None:
    for id, node in logs.nodes.items():
        if node.exit is not None and node.places and node.places[-1] > node.exit:
            place = next(place for place in node.places if place > node.exit)
            reason = f"node {id} goes on after its exit ({logs.place(node.exit)})"
            return LogFinding("wrong", "exit", reason, id, logs.place(place))
    return None


def _unread_end(logs: Logs) -> LogFinding | None:
    """After a whole run, a line that breaks off may be one event too many."""
    reason = "the line breaks off, and what it was to say is not known"
    return LogFinding("unfinished", "torn", reason, place=logs.torn[0]) if logs.torn else None


def _skipped(logs: Logs) -> str:
    sorts = ", ".join(f"{count:,} {sort}" for sort, count in logs.skipped.most_common())
    return f"Lines skipped: {sorts}. " if sorts else ""


def _notes(logs: Logs) -> Iterator[str]:
    yield from logs.assumed[:_MOST_ASSUMPTIONS]
    if logs.skipped:
        yield _skipped(logs).strip()
    for place in logs.torn:
        yield f"{place} breaks off, so the logs are taken as cut."
    if silent := _without_receipts(logs):
        who = f"node {silent[0]}" if len(silent) == 1 else f"{len(silent):,} nodes"
        yield f"The receipts of {who} are inferred, so one that sends nothing is not checked."


def _hints(logs: Logs, result: Validation, ending: Ending) -> Iterator[str]:
    """Other rules or links under which rejected logs are a whole run."""
    if (result.status != "wrong" and not result.deviation) or result.events > _MAX_EVENTS_FOR_HINTS:
        return
    ring, protocol = result.ring, result.protocol

    def fits(rules: Protocol[Any], channel: str) -> bool:
        try:
            return _explain(logs, ring, Handlers(rules), channel, ending).status == "complete"
        except ProtocolError:  # it has no rule for these messages
            return False

    if result.channel == "fifo" and not _without_receipts(logs) and fits(protocol, "unordered"):
        yield "The logs are a whole run if links may reorder: --channel unordered."
    used = {
        type(value)
        for log in logs.nodes.values()
        for kind, value in log.events
        if kind in (SEND, RECEIVE)
    }
    others = (kind() for kind in registry.built_in().values())
    alike = [
        each for each in others if runs_on_ids_alone(each) and used <= {*classes_of(each).values()}
    ]
    if names := [each.name for each in alike if fits(each, result.channel)]:
        yield f"The logs are a whole run of other rules: --protocol {' or '.join(names)}."
