"""The options that `complexity` and `compare` share."""

import re
from collections.abc import Iterable

import click

from checker.cli.options import Decorator, json_option, stacked
from checker.report.plots import require_plottable
from spec.errors import InputError

MOST_SIZES = 200
_SIZE = re.compile(r"([1-9][0-9]{0,8})(?:(?:-|\.\.)([1-9][0-9]{0,8}))?")


def parse_sizes(text: str) -> list[int]:
    """Such as `3-8,100`."""
    sizes: list[int] = []
    for word in re.findall(r"[^\s,;]+", text):
        match = _SIZE.fullmatch(word)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else ()
        if not span:
            raise InputError(f"{word[:40]!r} is not a size. Write sizes as in --n 3-8,100,1000.")
        if len(sizes) + len(span) > MOST_SIZES:
            raise InputError(f"--n is limited to {MOST_SIZES} sizes.")
        sizes += span
    return sizes


def figure_options(default_sizes: Iterable[int]) -> Decorator:
    """Passes `sizes`, `seed`, `plot`, `as_csv` and `as_json`."""
    return stacked(
        click.option(
            "--n",
            "-n",
            "sizes",
            default=",".join(map(str, default_sizes)),
            show_default=True,
            metavar="SIZES",
            callback=lambda _context, _option, text: parse_sizes(text),
            help="Ring sizes, such as 3-8,100.",
        ),
        click.option("--seed", default=0, help="Draws the random rings."),
        click.option("--plot", metavar="FILE.svg|FILE.png", help="Also draw it."),
        click.option("--csv", "as_csv", is_flag=True, help="Print CSV, and nothing else."),
        json_option,
    )


def require_outputs(plot: str | None, as_csv: bool, as_json: bool) -> None:
    """Refuses before the work, not after."""
    if as_csv and as_json:
        raise InputError("choose one of --csv and --json.")
    if plot is not None:
        require_plottable(plot)
