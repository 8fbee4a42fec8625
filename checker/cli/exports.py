"""The files that a command can write beside its report."""

import functools
import hashlib
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from checker.cli.options import Command
from checker.explore.cache import cache_folder
from model.files import make_folder, write_whole
from model.loading import source_of
from model.trace import Trace
from model.trace_file import format_trace
from spec.errors import InputError


@dataclass(frozen=True)
class Exports:
    save: Path | None  # one trace
    save_traces: Path | None  # a folder for all

    def write(self, title: str, verdict: str, traces: Mapping[str, Trace]) -> dict[str, str]:
        """Writes what was asked for. Returns, for each trace, a line that says how to replay it."""
        if self.save and traces:
            shortest = min(traces.values(), key=lambda trace: len(trace.steps))
            write_whole(self.save, format_trace(shortest))
        return {name: self._keep(name, trace) for name, trace in traces.items()}

    def _keep(self, name: str, trace: Trace) -> str:
        text, stem = format_trace(trace), re.sub(r"[^\w=-]+", "_", name)
        if self.save_traces:
            path = make_folder(self.save_traces) / f"{stem}.json"
            write_whole(path, text)
        elif trace.violates is None:
            return ""
        else:
            digest = hashlib.sha256(text.encode()).hexdigest()[:8]
            try:
                path = make_folder(cache_folder() / "traces") / f"{stem}-{digest}.json"
                write_whole(path, text)
            except InputError:
                return "To replay it, save it first with --save-traces DIR."
        source = source_of(trace.system.protocol)
        own = ["--protocol", source.path] if source else []
        return f"Replay it: python -m checker replay {shlex.join([str(path), *own])}"


def export_options(command: Command) -> Command:
    """Passes `exports`."""

    @click.option(
        "--save",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Save the trace as JSON: of several counterexamples, the shortest.",
    )
    @click.option(
        "--save-traces",
        type=click.Path(file_okay=False, path_type=Path),
        help="Save every trace in this folder.",
    )
    @functools.wraps(command)
    def wrapped(save: Path | None, save_traces: Path | None, **rest: Any) -> int:
        return command(exports=Exports(save, save_traces), **rest)

    return wrapped
