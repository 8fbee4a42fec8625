"""The result of a check, for the terminal."""

from collections.abc import Iterator, Mapping

from rich.console import RenderableType
from rich.text import Text

from checker.report.text import grid, plain, verdict_text
from checker.report.traces import counterexample, shown_as, steps_table
from checker.verdicts import PropertyResult, Verdict, scope_after
from model.rings import format_ring
from model.runs.trace import Trace
from model.text import counted


def properties_table(properties: Mapping[str, PropertyResult]) -> RenderableType:
    rows = ((name, verdict_text(each.verdict), each.summary) for name, each in properties.items())
    return grid(rows, "", "", "")


def counterexamples(
    properties: Mapping[str, PropertyResult], commands: Mapping[str, str]
) -> Iterator[RenderableType]:
    """Each failing run, with the command that replays it. A run is shown only once."""
    shown: dict[object, str] = {}
    for name, each in properties.items():
        if trace := each.trace:
            yield ""
            if first := shown_as(name, trace, shown):
                yield plain(f"{name} is violated by the same run as {first}:", "bold red")
                yield plain(f"What is wrong: {each.reason}.")
            else:
                yield from counterexample(name, trace, each.reason)
            yield plain(commands.get(name, ""))


def closing_line(verdict: Verdict, scope: str) -> Text:
    return Text.assemble("Verdict: ", verdict_text(verdict), plain(scope_after(verdict, scope)))


def examples(runs: Mapping[str, Trace]) -> Iterator[RenderableType]:
    for name, trace in runs.items():
        length = counted(len(trace.steps), "step")
        yield ""
        yield plain(f"{name} is true on ring {format_ring(trace.ring)}, after {length}:", "bold")
        if trace.steps:
            yield steps_table(trace)
