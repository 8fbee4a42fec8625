"""A trace for the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.padding import Padding

from checker.report.text import grid, plain
from checker.teaching.chance import chance_of, choice_remark
from model.rings import describe_ring
from model.runs.narration import describe_action, describe_changes, describe_state
from model.runs.trace import Trace
from model.text import counted


def steps_table(trace: Trace) -> RenderableType:
    rows = []
    for index, step in enumerate(trace.steps):
        if index == trace.loop:
            rows.append(["", plain("from here on, for ever:", "bold"), "", ""])
        changes = "; ".join(describe_changes(step)) or ("nothing" if step.handled else "")
        what = describe_action(step.action)
        what += "" if chance_of(step) is None else choice_remark(step)
        rows.append([index + 1, what, plain(step.rule or "", "cyan"), changes])
    return grid(rows, "step>", "what happens", "rule", "what changes")


def counterexample(name: str, trace: Trace, reason: str) -> Iterator[RenderableType]:
    length = counted(len(trace.steps), "step")
    yield plain(f"{name} is violated on {describe_ring(trace.ring)}, in {length}:", "bold red")
    if trace.steps:
        yield steps_table(trace)
    yield plain(f"What is wrong: {reason}. The ring is then:")
    yield Padding(plain(describe_state(trace.final())), (0, 0, 0, 2), expand=False)


def shown_as(name: str, trace: Trace | None, runs: dict[object, str]) -> str | None:
    """The earlier check whose run is this one."""
    if trace is None:
        return None
    actions = (step.action for step in trace.steps)
    first = runs.setdefault((trace.ring, trace.system.scenario, trace.loop, *actions), name)
    return None if first == name else first
