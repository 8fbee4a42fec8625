"""`replay`: a saved trace, through the model again."""

import click

from checker.cli.exports import Exports, export_options
from checker.cli.one_run import report_run
from checker.cli.options import json_option
from model.trace_file import TraceRejected, replay
from spec.errors import InputError


@click.command()
@click.argument("file")
@click.option("--protocol", metavar="NAME|FILE.py", help="Needed if the trace is of your own.")
@export_options
@json_option
def command(file: str, protocol: str | None, exports: Exports, as_json: bool) -> int:
    """Re-execute a saved trace, and reject it if the model does not allow it."""
    try:
        trace = replay(file, protocol)
    except TraceRejected as error:
        raise InputError(f"the model rejects {file}: {error}") from error
    return report_run(trace, exports, as_json)
