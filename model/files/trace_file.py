"""Traces as versioned JSON, and replaying them through the model."""

import dataclasses
import json
from os import PathLike
from typing import Any

from model.files.protocol_loader import (
    PropertiesLike,
    ProtocolLike,
    added_to,
    is_built_in,
    load_protocol,
    options_of,
    source_of,
)
from model.files.text import read_text, write_whole
from model.files.versioned import require_format
from model.parts.part import Action
from model.parts.step import Step
from model.runs.agenda import Agenda
from model.runs.narration import describe_action
from model.runs.trace import Trace
from model.scenario import Scenario
from model.system import System
from model.values import to_json
from spec import registry
from spec.errors import InputError
from spec.own import own_properties
from spec.properties import PROPERTIES
from spec.protocol import Elected, Election, Protocol

FORMAT = "ringcheck-trace"
VERSION = 1
MAX_BYTES = 100_000_000
MAX_RING, MAX_ADDRESSED = 5_000, 100
# The model offers each of these faults in ways that multiply with the size of the ring.
_MAX_RING_WITH = {"crash": 200, "leave": 100, "join": 50, "stale": 20, "duplicate-ids": 20}
_ACTION_KEYS = ("action", *Action._fields[1:])


class TraceRejected(Exception):
    """A well-formed trace that the model does not allow."""


class ProtocolChanged(TraceRejected):
    """The protocol is not the one that the trace was saved from, and its run is another."""

    def __init__(self, difference: str, followed: Trace) -> None:
        super().__init__(difference)
        self.followed = followed  # as much of the saved schedule as is still possible


def require_traceable(system: System) -> None:
    n = len(system.ring)
    if n > (most := MAX_ADDRESSED if system.topology.addressed else MAX_RING):
        raise InputError(
            f"a run of {system.protocol.name} that keeps its steps is limited to {most:,} "
            "processes. A larger ring runs without faults, scripts, --elections, --max-link, "
            "--all-steps and files."
        )
    for fault, most in (
        _MAX_RING_WITH | ({"crash": 40} if system.topology.addressed else {})
    ).items():
        if n > most and system.scenario.allows(fault):
            raise InputError(f"a run with the fault {fault} is limited to {most} processes.")


def action_to_json(action: Action) -> dict[str, Any]:
    pairs = zip(_ACTION_KEYS, action, strict=True)
    return {key: to_json(value) for key, value in pairs if value is not None}


def step_to_json(step: Step) -> dict[str, Any]:
    encoded = action_to_json(step.action)
    if step.handled:
        reaction = step.handled.reaction
        state = to_json(reaction.state)
        if isinstance(state, dict):
            state.pop("type", None)
        sends = to_json(step.sends)
        encoded |= {"rule": reaction.rule, "state": state, "sends": sends}
        if step.handled.chance:
            encoded["chance"] = step.handled.chance
    return encoded


def trace_to_json(trace: Trace) -> dict[str, Any]:
    protocol = trace.system.protocol
    described: dict[str, Any] = {"name": protocol.name, "options": options_to_json(protocol)}
    if not is_built_in(protocol):
        source = source_of(protocol)
        described |= {"built_in": False, "file": source and source.path}
        described["sha256"] = _digest(protocol)
    if added := added_to(protocol):
        described["properties"] = added.source and added.source.path
    scenario = trace.system.scenario
    conditions = {name: to_json(value) for name, value in dataclasses.asdict(scenario).items()}
    if not scenario.skip:
        del conditions["skip"]
    return {
        "format": FORMAT,
        "version": VERSION,
        "protocol": described,
        "ring": list(trace.ring),
        "scenario": conditions | {"faults": dict(scenario.faults)},
        "violates": trace.violates,
        "loop": trace.loop,
        "steps": [step_to_json(step) for step in trace.steps],
    }


def options_to_json(protocol: Protocol[Any]) -> dict[str, Any]:
    import msgspec

    return dict(json.loads(msgspec.json.encode(options_of(protocol), enc_hook=repr)))


def _digest(protocol: Protocol[Any]) -> str | None:
    source = source_of(protocol)
    return source and source.digest()


def format_trace(trace: Trace) -> str:
    """The JSON text, with one step a line."""
    document = trace_to_json(trace)
    steps = ",\n".join(f"    {json.dumps(step)}" for step in document.pop("steps"))
    head = "".join(
        f"  {json.dumps(key)}: {json.dumps(value)},\n" for key, value in document.items()
    )
    return f'{{\n{head}  "steps": [\n{steps}\n  ]\n}}\n'


def save_trace(trace: Trace, path: str | PathLike[str]) -> None:
    if not isinstance(trace, Trace):
        given = "None" if trace is None else f"a {type(trace).__name__}"
        raise InputError(
            f"save_trace needs a trace, and got {given}. `run` gives one, and so does the `trace` "
            "of a violated property; a property that holds has none."
        )
    write_whole(path, format_trace(trace))


def read_trace(
    path: str | PathLike[str],
    protocol: ProtocolLike | None = None,
    properties: PropertiesLike | None = None,
) -> Trace:
    """Re-executes a saved trace. A protocol that is not built in must be given."""
    try:
        document = json.loads(read_text(path, MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a trace, since it is not valid JSON: {error}.") from error
    return trace_from_json(document, protocol, properties)


@dataclasses.dataclass
class _SavedProtocol:
    name: str = registry.DEFAULT
    options: dict[str, Any] = dataclasses.field(default_factory=dict)
    built_in: bool = True
    file: str | None = None
    sha256: str | None = None
    properties: str | None = None  # the file of `--properties`


@dataclasses.dataclass
class _Saved:
    ring: list[int]
    steps: list[dict[str, Any]]
    protocol: _SavedProtocol = dataclasses.field(default_factory=_SavedProtocol)
    scenario: dict[str, Any] = dataclasses.field(default_factory=dict)
    violates: str | None = None
    loop: int | None = None


def trace_from_json(
    document: object, protocol: ProtocolLike | None = None, properties: PropertiesLike | None = None
) -> Trace:
    saved, scenario = _validate(document)
    loaded = load_protocol(_load(saved.protocol, protocol), properties=properties)
    if saved.protocol.properties and not added_to(loaded):
        raise InputError(
            "this trace was judged by properties of its own too. Name their file with "
            f"--properties {saved.protocol.properties}."
        )
    if saved.violates not in (None, *PROPERTIES, *(each.name for each in own_properties(loaded))):
        file = saved.protocol.properties
        raise InputError(
            f"the trace claims to violate {saved.violates}, and no property of that name is loaded."
            + (f" Name its file with --properties {file}." if file else "")
        )
    system = System(loaded, saved.ring, scenario)
    require_traceable(system)
    _allow_standard_leftovers(system)
    digest = _digest(loaded)
    edited = None not in (digest, saved.protocol.sha256) and digest != saved.protocol.sha256
    # The properties may have been mended since, as the protocol may.
    changed = edited or loaded.name != saved.protocol.name or bool(added_to(loaded))
    agenda, steps, departure = Agenda(system), [], None
    try:
        for number, wanted in enumerate(saved.steps, 1):
            step = _find(agenda, number, wanted)
            departure = departure or _difference(number, wanted, step)
            if departure and not changed:
                raise TraceRejected(departure)
            agenda.take(step)
            steps.append(step)
        trace = Trace(system, tuple(steps), saved.loop, saved.violates)
        _require_claims(trace)
        if departure and trace.violates is None:
            raise TraceRejected(departure)
    except TraceRejected as error:
        if not changed:
            raise
        raise ProtocolChanged(departure or str(error), Trace(system, tuple(steps))) from error
    return trace


def _allow_standard_leftovers(system: System) -> None:
    """In version 1, `stale` may leave these on a link whether or not the protocol sends them."""
    if system.scenario.allows("stale") and not system.protocol.defines("leftovers"):
        standard = (kind(id) for kind in (Election, Elected) for id in sorted(system.ring))
        system.leftovers = tuple(dict.fromkeys((*system.leftovers, *standard)))


def _load(saved: _SavedProtocol, given: ProtocolLike | None) -> Protocol[Any]:
    if given is None:
        # Opening a trace must never run code that the trace names.
        if not saved.built_in and saved.file is None:
            raise InputError(
                f"this trace is of {saved.name}, a node program or a class with no file. For a "
                "node, pipe in the .jsonl files that were saved beside the trace. For a class, "
                "pass it to checker.replay."
            )
        if not saved.built_in:
            raise InputError(
                f"this trace is of {saved.name}, which is not built in. "
                f"Name its file with --protocol {saved.file}."
            )
        return load_protocol(registry.find(saved.name), saved.options)
    loaded = load_protocol(given)
    own = options_to_json(loaded)
    return load_protocol(loaded, {x: v for x, v in saved.options.items() if own.get(x, v) != v})


def _require_claims(trace: Trace) -> None:
    if trace.loop is not None and not trace.loops_fairly():
        raise TraceRejected(f"the steps after step {trace.loop} are not a fair loop.")
    if trace.violates is not None and trace.violates not in trace.violations():
        raise TraceRejected(f"the trace claims to violate {trace.violates}, and does not.")


def _validate(document: object) -> tuple[_Saved, Scenario]:
    import msgspec

    require_format(document, FORMAT, VERSION, "this file", "a trace")
    try:
        saved = msgspec.convert(document, _Saved)
        if strays := saved.scenario.keys() - {field.name for field in dataclasses.fields(Scenario)}:
            raise InputError(f"the trace's scenario has the unknown key {min(strays)!r}.")
        faults = msgspec.convert(saved.scenario.get("faults", {}), dict[str, int])
        return saved, msgspec.convert(saved.scenario | {"faults": list(faults.items())}, Scenario)
    except msgspec.ValidationError as error:
        raise InputError(f"the trace is malformed: {error}.") from error


def _find(agenda: Agenda, number: int, saved: dict[str, Any]) -> Step:
    wanted = {key: saved[key] for key in _ACTION_KEYS if saved.get(key) is not None}
    kind, process = wanted.get("action"), wanted.get("process")

    whole = {key: value for key, value in wanted.items() if key != "choice"}

    def fits(action: Action) -> bool:
        return action.peer == wanted.get("peer") and action_to_json(action.whole) == whole

    if isinstance(kind, str) and isinstance(process, int | None):
        for step in agenda.possible(kind, process, fits, "crash_after" in wanted):
            if step.action.choice == wanted.get("choice"):
                return step
    options = agenda.options()
    allowed = "; ".join(describe_action(step.action) for step in options[:12]) or "nothing"
    raise TraceRejected(
        f"step {number}, {json.dumps(wanted)[:300]}, is not possible. "
        f"The model allows: {allowed}{'; and more' if len(options) > 12 else ''}."
    )


def _difference(number: int, saved: dict[str, Any], step: Step) -> str | None:
    actual = step_to_json(step)
    for key in ("rule", "state", "sends"):
        if key in saved and saved[key] != actual.get(key):
            return (
                f"at step {number} ({describe_action(step.action)}) the trace has {key} "
                f"{json.dumps(saved[key])[:300]}, and the model {json.dumps(actual.get(key))}."
            )
    return None
