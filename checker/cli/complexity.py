"""`complexity`: best, average and worst message counts."""

from typing import Any

import click

from checker.cli.figure_options import figure_options, require_outputs
from checker.cli.options import protocol_options
from checker.cli.output import EXIT_STATUS, progress_line, show, show_json, stdout
from checker.counting import EXACT_UP_TO, SAMPLES, SIZES, complexity
from checker.measuring import STARTERS
from checker.report.figures import complexity_csv, complexity_report
from checker.report.plots import plot_complexity


@click.command()
@figure_options(SIZES)
@protocol_options
@click.option(
    "--starters",
    type=click.Choice(list(STARTERS), case_sensitive=False),
    default="all",
    show_default=True,
    help="Who starts.",
)
@click.option(
    "--exact-up-to", default=EXACT_UP_TO, show_default=True, help="Run every ring up to this size."
)
@click.option("--samples", default=SAMPLES, show_default=True, help="Rings of each larger size.")
def command(plot: str | None, as_csv: bool, as_json: bool, **settings: Any) -> int:
    """Count the messages of the best, the average and the worst ring."""
    require_outputs(plot, as_csv, as_json)
    with progress_line() as update:
        result = complexity(on_progress=lambda text: update(lambda _: text), **settings)
    if plot:
        plot_complexity(result, plot)
    if as_json:
        show_json(result.to_json())
    elif as_csv:
        stdout().write(complexity_csv(result))
    else:
        show(complexity_report(result))
    return 0 if result.complete else EXIT_STATUS["inconclusive"]
