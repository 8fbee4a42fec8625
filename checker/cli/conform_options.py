"""The options that set up a conformance check, for `conform` and `grade`."""

import functools
from typing import Any

import click
from click.core import ParameterSource

from checker.cli.options import (
    Command,
    Decorator,
    choice_option,
    parse_options,
    properties_option,
    scenario_options,
    stacked,
)
from checker.conformance.settings import Settings
from spec.errors import InputError

_MB = 1_000_000
_DECLARATIONS = {
    "smallest-wins": "The smallest id is to win.",
    "best-among-starters": "The best id of those that start is to win.",
    "string-ids": "Ids are strings, and rank as text.",
    "everyone-starts": "Every node starts before any message arrives.",
    "no-announcement": "Only the winner has to learn the result.",
}


def _limit(name: str, help: str) -> Decorator:
    default = getattr(Settings, name.replace("-", "_"))
    kind = int if name.startswith("max") else float
    return click.option(f"--{name}", type=kind, default=default, show_default=True, help=help)


points_option = click.option(
    "--points", default="", metavar="PROPERTY=N,...", help="What each is worth.  [default: 1]"
)

description_option = click.option(
    "--program",
    "description",
    metavar="FILE.toml",
    help="Run real rings of the socket program that this describes.",
)
_FOR_SOCKETS = "n", "ring", "smallest_wins", "skip", "timeout", "time_limit"


def require_for_sockets(settings: dict[str, Any]) -> None:
    if strays := [name for name in settings if name not in _FOR_SOCKETS]:
        flag = {"options": "option", "premature": "timers"}.get(strays[0], strays[0])
        raise InputError(f"--{flag.replace('_', '-')} does not go with --program.")


def settings_options(command: Command) -> Command:
    """Passes those that were given as `settings`, the keywords of `checker.conform`."""

    @click.option(
        "--n",
        "-n",
        type=int,
        help="Rings of up to N.  [default: 5; 4 with --program; 3 with faults or peers]",
    )
    @click.option(
        "--ids", metavar="IDS", help="Integers or words.  [default: 9,10,100,0,25,7,64,...]"
    )
    @click.option("--ring", metavar="IDS", help="Only this ring.")
    @click.option(
        "--protocol", default=Settings.protocol, show_default=True, metavar="NAME|FILE.py"
    )
    @click.option(
        "-o", "--option", multiple=True, metavar="NAME=VALUE", help="Of the standard rules."
    )
    @click.option("--strict", is_flag=True, help="Demand the standard rules, step by step.")
    @stacked(
        *(click.option(f"--{name}", is_flag=True, help=h) for name, h in _DECLARATIONS.items())
    )
    @choice_option(
        "--start",
        ("idle", "anytime", "eventually", "one"),
        "A node may be told to start: while idle, at any time, surely at some time, or alone.",
    )
    @scenario_options("elections", "channel", "faults", "premature", "skip")
    @properties_option
    @click.option(
        "--dead", metavar="IDS|none", help="Who is down.  [default: with peers, also the best]"
    )
    @_limit("timeout", "Seconds for one answer, or with --program, that a ring may sleep.")
    @_limit("time-limit", "Seconds for the whole search.")
    @_limit("max-messages", "Most messages of one node in one run.  [default: 10(n+1) on a ring]")
    @_limit("max-histories", "Most histories to ask about.")
    @click.option(
        "--max-memory",
        default=Settings.max_memory // _MB,
        show_default=True,
        help="MB for the search.",
    )
    @functools.wraps(command)
    def wrapped(option: tuple[str, ...], conditions: dict[str, Any], **rest: Any) -> int:
        settings = {name: rest.pop(name) for name in Settings.__dataclass_fields__ if name in rest}
        settings |= conditions | {"max_memory": settings["max_memory"] * _MB}
        source = click.get_current_context().get_parameter_source
        given = {k: v for k, v in settings.items() if source(k) is ParameterSource.COMMANDLINE}
        return command(
            settings=given | ({"options": parse_options(option)} if option else {}), **rest
        )

    return wrapped
