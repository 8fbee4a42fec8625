"""`vectors`: test cases as JSON, for an implementation in any language."""

from pathlib import Path
from typing import Any

import click

from checker.api import vectors
from checker.cli.exports import require_safe_outputs
from checker.cli.options import json_option, protocol_options
from checker.cli.output import remark, show_raw
from model.files.text import write_whole
from model.rings import format_ring
from model.text import counted
from spec.protocol import Protocol


@click.command()
@click.option(
    "--n",
    default=vectors.DEFAULT_SIZE,
    show_default=True,
    help="Runs for every ring of 1 to N nodes.",
)
@click.option(
    "--ids",
    help=f"A ring of k has the first k.  [default: {format_ring(vectors.IDS)}, and awkward ones]",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to this file.  [default: stdout]",
)
@click.option("--schema", is_flag=True, help="Give the JSON Schema of the vectors instead.")
@protocol_options
@json_option
def command(
    n: int, ids: str | None, out: Path | None, schema: bool, protocol: Protocol[Any], as_json: bool
) -> int:
    """Give single steps for every rule, and runs that take every transition of small rings."""
    require_safe_outputs()
    if schema:
        text, what = vectors.schema(), "the schema"
    else:
        made = vectors.make_vectors(n, ids=ids, protocol=protocol)
        text = vectors.format_vectors(made)
        what = f"{counted(len(made['steps']), 'step')} and {counted(len(made['runs']), 'run')}"
        if unused := made["rules"].keys() - {step["rule"] for step in made["steps"]}:
            remark(f"No step has these rules, which no such run uses: {', '.join(sorted(unused))}.")
    if out:
        write_whole(out, text)
        remark(f"Wrote {what} to {out}.")
    if as_json or not out:
        show_raw(text)
    return 0
