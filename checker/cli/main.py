"""Finds the command, and turns its outcome into an exit status."""

import sys
from importlib import import_module
from itertools import takewhile
from typing import Any

import click

from checker.cli.lifetime import status_of
from checker.cli.output import remark, show_json
from checker.exit_status import BAD_INPUT
from spec.errors import InputError, ProtocolError, unknown_name

# Each is `command` in the module of its name, which is imported only when it is needed.
COMMANDS = (
    "check",
    "prove",
    "conform",
    "grade",
    "validate",
    "vectors",
    "run",
    "replay",
    "protocols",
    "assumptions",
    "complexity",
    "compare",
    "exercises",
    "example",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            raise unknown_name("command", cmd_name, COMMANDS)
        command: click.Command = import_module(f"checker.cli.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        given = [word.partition("=")[0] for word in takewhile(lambda word: word != "--", rest)]
        for option in command.params if command else ():
            # Click would keep the last value, and drop the others in silence.
            takes_one = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if takes_one and sum(map(given.count, option.opts)) > 1:
                raise InputError(f"{option.opts[0]} is given twice. Give it once.")
        return name, command, rest

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in ("-h", "--help", "--version")):
            args = ["check", *args]
        return super().parse_args(ctx, args)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ringcheck")
def cli() -> None:
    """Check, prove and test ring leader election. Without a command: `check`, as in `--n 5`.

    Exit status: 0 holds, 1 violated, 2 bad input, 3 inconclusive.
    """


def run(args: list[str] | None = None, group: click.Command = cli) -> int:
    """Runs one command line, and returns its exit status.

    Without `args` click reads the process's own, and only then expands wildcards on Windows.
    """
    return status_of(lambda: _dispatch(args, group))


def _run_to(error: Exception) -> dict[str, Any]:
    if not (isinstance(error, ProtocolError) and error.trace):
        return {}
    from model.files.trace_file import trace_to_json

    return {"trace": trace_to_json(error.trace)}


def _dispatch(args: list[str] | None, group: click.Command) -> int:
    try:
        return int(group.main(args, standalone_mode=False))
    except click.Abort as error:
        raise KeyboardInterrupt from error
    except SystemExit as error:
        if isinstance(error.__context__, BrokenPipeError):  # click answers any with status 1
            raise error.__context__ from None
        raise
    except (InputError, click.ClickException) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else str(error)
        remark(f"Error: {message}", "red")
        if "--json" in (sys.argv if args is None else args):
            show_json({"error": message, **_run_to(error)})
        return BAD_INPUT
