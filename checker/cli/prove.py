"""`prove`: the properties for every ring size."""

from pathlib import Path
from typing import Any

import click

from checker.api.prove import prove
from checker.cli.exports import Exports, export_options
from checker.cli.options import choice_option, json_option, protocol_options, scenario_options
from checker.cli.output import announce_compiling, show, show_json
from checker.exit_status import exit_status
from checker.proving.examples import as_a_run
from checker.report import proofs
from spec.errors import InputError

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@protocol_options
@scenario_options("channel", "skip")
@choice_option("--start", ("any", "first"), "Any may start at any time, or all do at the outset.")
@click.option("--invariants", metavar="FILE.py", help="Use only the clauses in this file.")
@click.option("--theorems", default="", metavar="NAME,...", help="In place of those that it names.")
@choice_option("--solver", ("z3", "cvc5"), "With cvc5, it checks every script again after z3.")
@click.option("--seed", default=0, help="z3's random seed.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write the SMT-LIB scripts and the write-up into this folder.",
)
@click.option("--force", is_flag=True, help="Replace the files of an earlier proof in that folder.")
@click.option("--junit", type=_FILE, help="Write JUnit XML.")
@click.option("--gradescope", type=_FILE, help="Write Gradescope's results.json.")
@export_options
@json_option
def command(
    exports: Exports,
    as_json: bool,
    junit: Path | None,
    gradescope: Path | None,
    conditions: dict[str, Any],
    **how: Any,
) -> int:
    """Prove the properties for rings of every size, from the protocol's handlers.

    Where the standard invariant does not fit, another is inferred. With --channel unordered, only
    theorems of safety are tried.
    """
    if how["force"] and how["out"] is None:
        raise InputError("--force is about the files of --out DIR, which is not given.")
    announce_compiling()
    result = prove(**conditions, **how)
    if junit or gradescope:
        from checker.cli.mark_files import write_marks

        write_marks(result, junit, gradescope, {})
    supposed = {
        names[0]: as_a_run(failure, failure.model)
        for failure, names in (proofs.stuck(result).values() if exports.html else ())
        if failure.model and names[0] not in result.traces
    }
    commands = exports.write(
        result.scope,
        result.verdict,
        result.traces,
        properties=result.checks,
        notes=[f"The steps for {x} are the solver's example, and no real run." for x in supposed],
        drawn_too=supposed,
        choices=not supposed,
    )
    if as_json:
        show_json(proofs.to_json(result))
    else:
        show(proofs.report(result, commands))
    return exit_status(result.verdict)
