"""Whether an entry says what the model's step does."""

import json
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

from checker.network.events import UNKNOWING, effect_lines
from checker.network.transport import Peer
from checker.validation.diagnosis import LogFinding
from checker.validation.recorded.entries import LogEntry
from checker.validation.recorded.modelled import ModelledRun
from model.parts.part import RESOURCE
from model.parts.step import Step


class Departure(Exception):
    """The logs say what the model cannot do."""

    def __init__(self, entry: LogEntry, rule: str, what: str) -> None:
        who = "the resource" if entry.owner is None else f"node {entry.owner}"
        self.entry = entry
        self.finding = LogFinding("wrong", rule, f"{who} {what}", entry.owner, entry.place)


class NotYet(Departure):
    """The model cannot do it now. It may, once the other logs have caught up."""


def shown(value: Any) -> str:
    return json.dumps(value)[:200]


def chosen(entry: LogEntry, steps: list[Step]) -> Step:
    """Of the reactions that a handler has, the one that was logged."""
    choice = entry.fields.get("choice")
    for step in steps:
        if step.action.choice == choice:
            return step
    raise Departure(entry, "choice", f"logs the choice {shown(choice)}, which its handler lacks")


def require_same_step(run: ModelledRun, entry: LogEntry, step: Step, named: bool = True) -> None:
    """Without `named`, the rule may go by another name."""
    assert entry.owner is not None and step.handled
    rule, after = step.handled.reaction.rule, run.status(entry.owner, step)
    expected = {"epoch": after.epoch, "chance": step.handled.chance}
    for name, value in (expected | ({"rule": rule} if named else {})).items():
        if (logged := entry.fields.get(name, value)) != value:
            what = f"logs the {name} {shown(logged)}, and the model has {shown(value)}"
            raise Departure(entry, rule, what)
    before = UNKNOWING if step.kind == "recover" else run.status(entry.owner)
    sends = [(Peer(at.id, at.side and at.side.opposite), message) for at, message in step.pushes]
    require_effects(entry, rule, effect_lines(before, after, sends))


def require_effects(entry: LogEntry, rule: str, expected: Iterable[dict[str, Any]]) -> None:
    for logged, line in zip_longest(entry.effects, expected):
        if logged is None:
            raise Departure(entry, rule, f"does not log {shown(line)} in this step")
        if logged.fields != line:
            instead = shown(line) if line else "nothing more in this step"
            raise Departure(
                logged, rule, f"logs {shown(logged.fields)}, and the model has {instead}"
            )


def require_same_write(run: ModelledRun, entry: LogEntry, step: Step) -> None:
    logged, highest = entry.fields, step.changes[RESOURCE]
    if (entry.event, logged["highest"]) != (step.rule, highest):
        raise Departure(
            entry,
            "resource",
            f"logs `{entry.event}` of token {logged['token']} with highest {logged['highest']}, "
            f"and the model has `{step.rule}` with highest {highest}",
        )
