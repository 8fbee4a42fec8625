"""`conform`: model-checks a node program in any language."""

import shlex
from pathlib import Path
from typing import Any

import click

from checker.api.conform import conform
from checker.cli.conform_options import (
    description_option,
    points_option,
    require_for_sockets,
    settings_options,
)
from checker.cli.conform_sockets import check_sockets
from checker.cli.exports import Exports, export_options
from checker.cli.mark_files import write_marks
from checker.cli.options import (
    RingCommand,
    json_option,
)
from checker.cli.output import announce_compiling, prints_to_stderr, progress_line, show, show_json
from checker.conformance.marks import worth
from checker.conformance.programs import as_program
from checker.conformance.result import RULES, Conformance
from checker.conformance.settings import Settings
from checker.exit_status import exit_status
from checker.report import conformance
from model.files.text import write_whole
from spec.errors import InputError

_FILE = click.Path(dir_okay=False, path_type=Path)


class _ConformCommand(RingCommand):
    """Notices options of the kit among the program's words, where they have no effect."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        typed = list(args)
        rest = super().parse_args(ctx, args)
        program = ctx.params["program"]
        ours = {name for param in self.get_params(ctx) for name in param.opts if name[0] == "-"}
        strays = [word for word in program if word.partition("=")[0] in ours]
        if strays and "--" not in typed[: -len(program)]:
            raise InputError(
                f"{strays[0]} comes after the command, so it would go to the node. Put the kit's "
                "options first, then --, then the command."
            )
        ctx.params["strays"] = [word for word in strays if word.startswith("--")]
        return rest


@click.command(cls=_ConformCommand, context_settings={"allow_interspersed_args": False})
@click.argument("program", nargs=-1, metavar="-- COMMAND...")
@description_option
@click.option("--schedule", metavar="KIND:POSITION", help="With --program, only this one.")
@settings_options
@click.option("--junit", type=_FILE, help="Write JUnit XML.")
@click.option("--gradescope", "results", type=_FILE, help="Write Gradescope's results.json.")
@points_option
@export_options
@json_option
def command(
    program: tuple[str, ...],
    strays: list[str],
    description: str | None,
    schedule: str | None,
    settings: dict[str, Any],
    junit: Path | None,
    results: Path | None,
    points: str,
    exports: Exports,
    as_json: bool,
) -> int:
    """Check a node program, in any language, over every interleaving.

    With --program, run real rings of a program that speaks TCP instead.

    The program runs with your rights: this is no sandbox.
    """
    if points and not results:
        raise InputError("--points is for --gradescope FILE.")
    if exports.graph:
        raise InputError("--graph needs a protocol to search. Use it with check or run.")
    if description is not None:
        if program:
            raise InputError("--program names the command itself, so give none after --.")
        require_for_sockets(settings)
        return check_sockets(
            description, schedule, settings, (junit, results), points, exports, as_json
        )
    if schedule is not None:
        raise InputError("--schedule is for --program FILE.toml.")
    as_program(program)
    worths = worth(Settings(**settings), points)

    announce_compiling()
    with progress_line() as update, prints_to_stderr():
        found = conform(
            program,
            on_progress=lambda n, asked: update(lambda _: f"Rings of {n}: {asked:,} histories"),
            **settings,
        )
    found.notes += [
        f"{word} comes after --, so it went to the node and not to the kit, whose options go first."
        for word in strays
    ]
    write_marks(found, junit, results, worths)
    saved = _export(found, exports) if exports.wanted else []
    if as_json:
        show_json(found.to_json())
    else:
        show(saved, conformance.report(found))
    return exit_status(found.verdict)


def _export(found: Conformance, exports: Exports) -> list[str]:
    """Writes the files asked for, and each node's lines beside a trace. Says how to replay."""
    traces, checks = found.traces, found.checks
    notes = [*found.remarks(), *found.warnings.values()]
    if found.variant:
        notes.append(conformance.variant_line(found))
    if found.departure:
        notes.append(f"It first leaves the standard rules where {found.departure.reason}.")
    # A departure that fails nothing must not be taken for the shortest counterexample.
    traces = {
        name: trace for name, trace in traces.items() if name != RULES or name in checks
    } or traces
    exports.write(
        found.scope,
        found.verdict,
        traces,
        system=found.system,
        properties=checks,
        notes=notes,
        choices=False,
    )
    paths = [(name, exports.save_traces / name) for name in traces] if exports.save_traces else []
    if exports.save and exports.save.is_file() and traces:
        shortest = min(traces, key=lambda name: len(traces[name].steps))
        paths.append((shortest, exports.save.with_suffix("")))
    lines = []
    for name, stem in paths:
        inputs, culprit = found.replays[name]
        for id, given in inputs.items():
            write_whole(f"{stem}.n{id}.jsonl", "".join(f"{line}\n" for line in given))
        if culprit is not None:
            file = shlex.quote(f"{stem}.n{culprit}.jsonl")
            lines.append(f"Saved {name}, with each node's lines: {found.program.name} < {file}")
    return lines
