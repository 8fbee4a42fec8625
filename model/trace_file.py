"""Traces as versioned JSON, and replaying them through the model."""

import dataclasses
import json
from os import PathLike
from typing import Any

from model.execution import Execution, Step
from model.files import read_text, write_whole
from model.loading import ProtocolLike, is_built_in, load_protocol, options_of, source_of
from model.narration import describe_action
from model.parts import Action
from model.scenario import Scenario
from model.system import System
from model.trace import Trace
from model.values import to_json
from spec import registry
from spec.errors import InputError

FORMAT = "ringcheck-trace"
VERSION = 1
MAX_BYTES = 100_000_000
_ACTION_KEYS = ("action", *Action._fields[1:])


class TraceRejected(Exception):
    """A well-formed trace that the model does not allow."""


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
        sends = to_json(reaction.sends[: step.action.crash_after])
        encoded |= {"rule": reaction.rule, "state": state, "sends": sends}
    return encoded


def trace_to_json(trace: Trace) -> dict[str, Any]:
    protocol = trace.system.protocol
    described: dict[str, Any] = {"name": protocol.name, "options": options_of(protocol)}
    if not is_built_in(protocol):
        source = source_of(protocol)
        described |= {"built_in": False, "file": source and source.path}
    scenario = trace.system.scenario
    conditions = {name: to_json(value) for name, value in dataclasses.asdict(scenario).items()}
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


def format_trace(trace: Trace) -> str:
    """The JSON text, with one step a line."""
    document = trace_to_json(trace)
    steps = ",\n".join(f"    {json.dumps(step)}" for step in document.pop("steps"))
    head = "".join(
        f"  {json.dumps(key)}: {json.dumps(value)},\n" for key, value in document.items()
    )
    return f'{{\n{head}  "steps": [\n{steps}\n  ]\n}}\n'


def save_trace(trace: Trace, path: str | PathLike[str]) -> None:
    write_whole(path, format_trace(trace))


def replay(path: str | PathLike[str], protocol: ProtocolLike | None = None) -> Trace:
    """Re-executes a saved trace. A protocol that is not built in must be given."""
    try:
        document = json.loads(read_text(path, MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a trace, since it is not valid JSON: {error}.") from error
    return trace_from_json(document, protocol)


@dataclasses.dataclass
class _SavedProtocol:
    name: str = registry.DEFAULT
    options: dict[str, Any] = dataclasses.field(default_factory=dict)
    built_in: bool = True
    file: str | None = None


@dataclasses.dataclass
class _Saved:
    ring: list[int]
    steps: list[dict[str, Any]]
    protocol: _SavedProtocol = dataclasses.field(default_factory=_SavedProtocol)
    scenario: dict[str, Any] = dataclasses.field(default_factory=dict)
    violates: str | None = None
    loop: int | None = None


def trace_from_json(document: object, protocol: ProtocolLike | None = None) -> Trace:
    saved, scenario = _validate(document)
    if protocol is None:
        # Opening a trace must never run code that the trace names.
        if not saved.protocol.built_in:
            raise InputError(
                f"this trace is of {saved.protocol.name}, which is not built in. "
                f"Name its file with --protocol {saved.protocol.file or 'FILE.py'}."
            )
        protocol = registry.find(saved.protocol.name)
    system = System(load_protocol(protocol, saved.protocol.options), saved.ring, scenario)
    execution = Execution(system)
    steps = tuple(_retake(execution, number, step) for number, step in enumerate(saved.steps, 1))
    trace = Trace(system, steps, saved.loop, saved.violates)
    if trace.loop is not None and not trace.loops_fairly():
        raise TraceRejected(f"the steps after step {trace.loop} are not a fair loop.")
    if trace.violates is not None and trace.violates not in trace.violations():
        raise TraceRejected(f"the trace claims to violate {trace.violates}, and does not.")
    return trace


def _validate(document: object) -> tuple[_Saved, Scenario]:
    import msgspec

    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f'this is not a trace: it lacks "format": "{FORMAT}".')
    if document.get("version") != VERSION:
        raise InputError(
            f"the trace has version {document.get('version')!r}, and this release reads version "
            f"{VERSION}. A newer release of ringcheck may read it."
        )
    try:
        saved = msgspec.convert(document, _Saved)
        if strays := saved.scenario.keys() - {field.name for field in dataclasses.fields(Scenario)}:
            raise InputError(f"the trace's scenario has the unknown key {min(strays)!r}.")
        faults = msgspec.convert(saved.scenario.get("faults", {}), dict[str, int])
        return saved, msgspec.convert(saved.scenario | {"faults": list(faults.items())}, Scenario)
    except msgspec.ValidationError as error:
        raise InputError(f"the trace is malformed: {error}.") from error


def _retake(execution: Execution, number: int, saved: dict[str, Any]) -> Step:
    wanted = {key: saved[key] for key in _ACTION_KEYS if saved.get(key) is not None}
    options = execution.options()
    step = next((step for step in options if action_to_json(step.action) == wanted), None)
    if step is None:
        allowed = "; ".join(describe_action(step.action) for step in options[:12]) or "nothing"
        raise TraceRejected(
            f"step {number}, {json.dumps(wanted)[:300]}, is not possible. "
            f"The model allows: {allowed}{'; and more' if len(options) > 12 else ''}."
        )
    actual = step_to_json(step)
    for key in ("rule", "state", "sends"):
        if key in saved and saved[key] != actual.get(key):
            raise TraceRejected(
                f"at step {number} ({describe_action(step.action)}) the trace has {key} "
                f"{json.dumps(saved[key])[:300]}, and the model {json.dumps(actual.get(key))}."
            )
    execution.take(step)
    return step
