"""`check`: the main job."""

from dataclasses import replace
from typing import Any, get_args

import click

from checker.api.check import check, members_of
from checker.cli.exports import Exports, export_options
from checker.cli.options import (
    RingCommand,
    choice_option,
    json_option,
    properties_option,
    protocol_options,
    scenario_options,
)
from checker.cli.output import announce_compiling, search_progress, show, show_json
from checker.cli.side_checks import MAX_REFERENCE_SIZE, side_checks
from checker.crosscheck.reference_node import DEFAULT_SIZE
from checker.exit_status import exit_status
from checker.explore.engines import EngineName
from checker.explore.search import COUNTED_UP_TO
from checker.limits import MOST_STATES
from checker.report import verdicts
from model.scenario import Scenario
from model.system import System
from spec.protocol import Protocol

_DEFAULT_N = 5


@click.command(cls=RingCommand)
@click.option("--n", "-n", type=int, help=f"Every ring of the ids 1 to N.  [default: {_DEFAULT_N}]")
@click.option("--ring", metavar="IDS", help="One ring, clockwise, such as 3,8,2,6,5.")
@click.option("--ids", metavar="IDS", help="Every ring of just these ids.")
@protocol_options
@properties_option
@scenario_options()
@choice_option("--engine", get_args(EngineName), "Search single states, or sets of them.")
@click.option("--reduce", is_flag=True, help="Skip orders of steps that cannot change a verdict.")
@click.option(
    "--count/--no-count",
    default=None,
    help=f"Count interleavings and messages.  [default: up to {COUNTED_UP_TO} processes]",
)
@click.option(
    "--reference-n",
    type=click.IntRange(0, MAX_REFERENCE_SIZE),
    help=f"Check the reference node at this size; 0 skips it.  [default: at most {DEFAULT_SIZE}]",
)
@click.option("--workers", type=int, help="Threads.  [default: one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Share the rings out on a Dask cluster.")
@click.option("--max-states", default=MOST_STATES, help="Most states of one ring.")
@click.option("--max-memory", type=int, metavar="MB", help="[default: half of what is free]")
@export_options
@json_option
def command(
    n: int | None,
    ring: str | None,
    protocol: Protocol[Any],
    conditions: dict[str, Any],
    reference_n: int | None,
    max_memory: int | None,
    exports: Exports,
    as_json: bool,
    **how: Any,
) -> int:
    """Check every interleaving of one ring, or of all rings of a size."""
    if n is None and ring is None and how["ids"] is None:
        n = _DEFAULT_N
    members = members_of(n, ring, how["ids"])
    # Of all the rings, the page shows one in mixed order.
    system = System(
        protocol, members if ring else members[::2] + members[1::2], Scenario(**conditions)
    )
    exports.require_drawable(len(members))
    announce_compiling()
    memory = None if max_memory is None else max_memory * 1_000_000
    with search_progress() as progress:
        how |= {"max_memory": memory, "spawn": True, "on_progress": progress}
        result = check(n, ring, protocol=protocol, **how, **conditions)
    sides = side_checks(result, reference_n)
    whole = replace(result, properties=result.properties | sides)
    verdict, properties, coverage = whole.verdict, whole.properties, list(result.remarks())
    commands = exports.write(
        result.scope,
        verdict,
        whole.traces,
        properties=properties,
        notes=coverage,
        system=system,
    )
    if as_json:
        show_json(
            result.to_json() | {k: v.to_json() for k, v in sides.items()} | {"verdict": verdict}
        )
    else:
        show(
            coverage,
            "",
            verdicts.properties_table(properties),
            verdicts.examples(whole.examples),
            verdicts.counterexamples(properties, commands),
            "",
            verdicts.closing_line(verdict, result.scope),
        )
    return exit_status(verdict)
