"""`run`: one schedule, step by step."""

from typing import Any

import click

from checker.cli.exports import Exports, export_options
from checker.cli.one_run import report_run
from checker.cli.options import RingCommand, json_option, protocol_options, scenario_options
from checker.running import run
from spec.protocol import Protocol


@click.command(cls=RingCommand)
@click.option("--ring", required=True, metavar="IDS", help="The ids, clockwise.")
@click.option("--seed", type=int, help="Take a random schedule.")
@protocol_options
@scenario_options(start="first")
@export_options
@json_option
def command(
    ring: str,
    seed: int | None,
    protocol: Protocol[Any],
    conditions: dict[str, Any],
    exports: Exports,
    as_json: bool,
) -> int:
    """Run one election, and show each step with its rule."""
    return report_run(run(ring, protocol=protocol, seed=seed, **conditions), exports, as_json)
