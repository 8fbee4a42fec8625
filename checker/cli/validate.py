"""`validate`: the logs of a real run, against the model."""

from typing import Any

import click

from checker.api.validate import validate
from checker.cli.exports import Exports, export_options
from checker.cli.options import (
    RingCommand,
    json_option,
    parse_options,
    protocol_options,
    scenario_options,
)
from checker.cli.output import show, show_json
from checker.exit_status import exit_status
from checker.report.validation import findings
from checker.report.verdicts import closing_line
from checker.validation.ids import written
from spec.protocol import Protocol


@click.command(cls=RingCommand)
@click.argument("logs", nargs=-1, required=True, metavar="LOG...")
@click.option("--ring", metavar="IDS", help="The ids, clockwise.  [default: as the logs show]")
@click.option(
    "--pattern",
    "patterns",
    multiple=True,
    metavar="REGEX",
    help="Read free text. Name the groups node, event, type, id, to, from. May be repeated.",
)
@click.option(
    "--rename",
    multiple=True,
    metavar="THEIRS=OURS,...",
    help="Map a field, event or message type of the logs to one of ours, or to `ignore`.",
)
@click.option(
    "--program",
    metavar="FILE.toml",
    help="Take the patterns and the renames from a program's description.",
)
@click.option("--strict", is_flag=True, help="Demand the standard rules, not just a right outcome.")
@click.option(
    "--ending",
    type=click.Choice(["unknown", "cut", "complete"], case_sensitive=False),
    default="unknown",
    show_default=True,
    help="Whether the logs may stop in mid-step, or the run was left to end.",
)
@scenario_options("channel", "skip")
@protocol_options
@export_options
@json_option
def command(
    logs: tuple[str, ...],
    rename: tuple[str, ...],
    protocol: Protocol[Any],
    conditions: dict[str, Any],
    exports: Exports,
    as_json: bool,
    **how: Any,
) -> int:
    """Find an interleaving that explains the logs of a real run, or the line that none can.

    LOG is a file or a folder of JSON Lines, CSV or, with --pattern, free text. An unfinished run
    is inconclusive.
    """
    source = click.get_current_context().get_parameter_source("protocol")
    named = None if source is click.core.ParameterSource.DEFAULT else protocol
    result = validate(logs, protocol=named, rename=parse_options(rename), **conditions, **how)
    lines = list(findings(result))
    if exports.wanted:
        exports.require_drawable(len(result.ring))
        traces = {"logs": result.trace()}
        key = [f"{rank} stands for {written(id)}." for id, rank in result.ranks.items()]
        exports.write(result.scope, result.verdict, traces, notes=lines + key, choices=False)
    if as_json:
        show_json(result.to_json())
    else:
        show(lines, closing_line(result.verdict, result.scope))
    return exit_status(result.verdict)
