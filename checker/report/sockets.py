"""The real runs of a socket program, for the terminal and as plain text."""

from collections.abc import Iterator

from rich.console import RenderableType

from checker.report.text import plain
from checker.report.traces import steps_table
from checker.report.verdicts import closing_line, properties_table
from checker.sockets.result import SocketResult
from checker.sockets.schedules import LATE_LINK, LATE_NODE
from model.rings import format_ring
from model.runs.trace import Trace

_MOST_STEPS, _MOST_LINES, _LONGEST_LINE = 30, 15, 300


def socket_report(found: SocketResult, page: str = "") -> Iterator[RenderableType]:
    yield from map(plain, found.remarks())
    yield ""
    yield properties_table(found.checks)
    shown: dict[int, str] = {}
    for name in (name for name in found.checks if name in found.findings):
        first = shown.setdefault(id(found.findings[name].run), name)
        yield ""
        if first == name:
            yield from failure(found, name)
        else:
            yield plain(f"{name} is violated by the same run as {first}:", "bold red")
            yield plain(_what_is_wrong(found, name))
    yield ""
    yield from (plain(f"Warning: {warning}", "yellow") for warning in found.warnings.values())
    if page:
        yield plain(f"The page: {page}")
    yield closing_line(found.verdict, found.scope)


def failure(found: SocketResult, name: str) -> Iterator[RenderableType]:
    run, _, at, _ = found.findings[name]
    schedule, trace, node = run.seen.schedule, run.trace, run.seen.nodes[at]
    how = schedule.describe(f"node {run.ring[schedule.at]}")
    yield plain(f"{name} is violated on ring {format_ring(run.ring)}, when {how}:", "bold red")
    if legend := run.legend():
        yield plain(f"Here {legend}.")
    if trace.steps:
        yield steps_table(Trace(trace.system, trace.steps[:_MOST_STEPS]))
    if len(trace.steps) > _MOST_STEPS:
        yield plain(f"... and so on, to step {len(trace.steps):,}.")
    yield plain(_what_is_wrong(found, name))
    if schedule.kind in (LATE_LINK, LATE_NODE) and not node.has_connected:
        yield plain(
            "A connection was refused at first. If a node need not try again, put "
            "`retries = false` in the description."
        )
    if node.status is None and not node.sent:
        yield plain('If it waits for Enter, put `stdin = "\\n"` in the description.')
    elif node.status is None and not node.said.leaders and found.judging.shows_leaders:
        yield plain("If it writes its leader to a file, it must flush that.")
    for place, text in node.output.items():
        lines = (line[:_LONGEST_LINE] for line in text.strip().splitlines()[-_MOST_LINES:])
        yield plain(f"The end of its {place}:")
        yield plain("\n".join(f"  {line}" for line in lines), "dim")
    if not node.output:
        yield plain("It printed and wrote nothing.")
    yield plain(f"Repeat it: {found.repeat(run)}")


def _what_is_wrong(found: SocketResult, name: str) -> str:
    run, violation, at, what = found.findings[name]
    return f"What is wrong: {violation.reason}. Node {run.ring[at]}, at position {at}, {what}."
