"""The result of a conformance check, for the terminal and as plain text."""

import io
from collections.abc import Iterable, Iterator

from rich.console import Console, RenderableType
from rich.text import Text

from checker.conformance.result import RULES, WIRE, Conformance, Incident, on_a_real_ring, on_ring
from checker.report.text import plain
from checker.report.traces import counterexample, shown_as, steps_table
from checker.report.verdicts import closing_line, properties_table
from model.runs.trace import Trace

_MOST_STEPS = 30
_STEPS_OF_A_LONG_RUN = 14


def report(found: Conformance) -> Iterator[RenderableType]:
    yield from map(plain, found.remarks())
    yield ""
    yield properties_table(found.checks)
    shown: set[str] = set()
    runs: dict[object, str] = {}
    for name, each in found.checks.items():
        repeats_failure = name != WIRE and found.failure and each.trace is found.failure.trace
        if each.verdict == "violated" and name != RULES and not repeats_failure:
            yield ""
            yield from details(found, name, shown, runs)
    # The rules are no measure of a program that is right in a way of its own.
    is_right = found.holds_with or (found.has_own_algorithm and found.verdict == "holds")
    if found.departure and (found.settings.strict or not is_right):
        yield ""
        yield from details(found, RULES, shown, runs)
    yield ""
    if found.variant:
        yield plain(variant_line(found))
    for warning in found.warnings.values():
        yield plain(f"Warning: {warning}", "yellow")
    yield closing_line(found.verdict, found.scope)


def variant_line(found: Conformance) -> str:
    rules = "the variant" if found.departure else "the standard rules,"
    return f"Each step that it was asked about matches {rules} {found.variant}."


def details(
    found: Conformance, name: str, shown: set[str], runs: dict[object, str]
) -> Iterator[RenderableType]:
    """One failure. The `runs` and the recipes that are `shown` already are only referred to."""
    each = found.checks.get(name)
    if name == RULES and found.departure:
        reason, trace, _ = found.departure
        style, same_as = (
            "bold red" if found.settings.strict else "bold",
            shown_as(name, trace, runs),
        )
        where = f" at the end of the run for {same_as}" if same_as else on_ring(trace)
        yield plain(f"It first leaves the standard rules{where}:", style)
        yield from _steps(None if same_as else trace)
        yield plain(f"{reason}.")
    elif each is not None:
        misbehaves = found.failure and each.reason == found.failure.reason
        yield from _incident(
            name, (misbehaves and found.failure) or Incident(each.reason, each.trace), runs
        )
    yield from _recipe(found, name, shown)
    if sequel := found.sequels.get(name):
        yield ""
        yield from _incident(name, sequel, runs)
        yield from _recipe(found, on_a_real_ring(name), shown)


def _incident(name: str, incident: Incident, runs: dict[object, str]) -> Iterator[RenderableType]:
    reason, trace, how = incident
    same_as = shown_as(name, trace, runs)
    if how:
        yield plain(f"The program fails{on_ring(trace)}:", "bold red")
        yield from _steps(trace)
        yield plain(f"What is wrong: {reason}.")
        yield plain(how.cause)
        if how.stderr:
            yield plain("The end of its stderr:")
            yield plain("\n".join(f"  {line}" for line in how.stderr.splitlines()), "dim")
    elif same_as:
        yield plain(f"{name} is violated by the same run as {same_as}:", "bold red")
        yield plain(f"What is wrong: {reason}.")
    elif trace:
        yield from counterexample(name, trace, reason)
    else:
        yield plain(f"{name} is violated: {reason}.", "bold red")


def _recipe(found: Conformance, name: str, shown: set[str]) -> Iterator[RenderableType]:
    recipe = "\n".join(found.recipes(name))
    if recipe in shown:
        yield plain(f"The lines for node {found.replays[name].culprit} are those above.")
    elif recipe:
        shown.add(recipe)
        yield plain(recipe)


def _steps(trace: Trace | None) -> Iterator[RenderableType]:
    if trace is None or not trace.steps:
        return
    if len(trace.steps) <= _MOST_STEPS:
        yield steps_table(trace)
    else:
        yield steps_table(Trace(trace.system, trace.steps[:_STEPS_OF_A_LONG_RUN]))
        yield plain(f"... and so on, to step {len(trace.steps):,}.")


def as_text(items: Iterable[RenderableType]) -> str:
    text = io.StringIO()
    console = Console(file=text, width=120, color_system=None, force_jupyter=False)
    for item in items:
        console.print(item, soft_wrap=isinstance(item, Text))
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())
