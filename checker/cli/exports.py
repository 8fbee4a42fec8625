"""The files that a command can write beside its report."""

import functools
import hashlib
import os
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from checker.cache import cache_folder
from checker.cli.options import Command, stacked
from checker.cli.output import remark
from model.files.protocol_loader import added_to, source_of
from model.files.text import make_folder, write_whole
from model.files.trace_file import format_trace
from model.runs.trace import Trace
from model.system import System
from spec.errors import InputError

if TYPE_CHECKING:
    from checker.report.page import MatrixCell
    from checker.verdicts import PropertyResult

_GRAPH_FORMS = {".dot": "dot", ".gv": "dot", ".graphml": "graphml"}


@dataclass(frozen=True)
class Exports:
    save: Path | None = None  # one trace
    save_traces: Path | None = None  # a folder for all
    html: Path | None = None
    itf: Path | None = None
    shiviz: Path | None = None
    mermaid: Path | None = None
    graph: Path | None = None

    @property
    def wanted(self) -> bool:
        return any(astuple(self))

    def require_drawable(self, n: int) -> None:
        """Lets a command refuse before its work a ring that `write` would refuse after it."""
        if self.html or self.shiviz or self.mermaid or self.graph:
            from checker.report.drawing import require_few_processes

            require_few_processes(n)

    def write(
        self,
        title: str,
        verdict: str,
        traces: Mapping[str, Trace],
        *,
        properties: Mapping[str, "PropertyResult"] | None = None,
        notes: Iterable[str] = (),
        matrix: Mapping[str, Mapping[str, "MatrixCell"]] | None = None,
        system: System | None = None,
        drawn_too: Mapping[str, Trace] | None = None,
        choices: bool = True,
    ) -> dict[str, str]:
        """Writes what was asked for. Returns, for each trace, a line that says how to replay it.

        `properties`, `notes`, `matrix` and `drawn_too` go on the page. The examples of `properties`
        are kept and drawn beside the traces, and stand in where there are none. Without either, a
        run of `system` is drawn. Without `choices`, the protocol is asked about only these runs.
        """
        examples = {name: x.example for name, x in (properties or {}).items() if x.example}
        foremost = traces or examples
        if self.save and foremost:
            write_whole(self.save, format_trace(_shortest(foremost)))
        commands = {name: self._keep(name, x) for name, x in {**traces, **examples}.items()}
        if self.save and not foremost:
            remark(f"There is no trace, so {self.save} is not written.")
        if not (self.html or self.itf or self.shiviz or self.mermaid or self.graph):
            return commands

        from checker.report.drawing import sample
        from checker.report.page.document import page

        try:
            shown = sample(system) if system and not foremost else foremost
            texts = dict(self._formats(shown, choices))
            if self.html:
                runs = {**shown, **(drawn_too or {})}
                texts[self.html] = page(title, verdict, runs, properties, notes, matrix, choices)
        except InputError as error:
            raise InputError(f"{error} (The verdict itself is: {verdict}.)") from error
        for path, text in texts.items():
            write_whole(path, text)
        for path in filter(None, (self.itf, self.shiviz, self.mermaid, self.graph)):
            if not shown:
                remark(f"There is no trace, so {path} is not written.")
            elif not traces and path != self.graph:
                what = "the example of a property" if examples else "a sample run"
                remark(f"There is no counterexample, so {path} holds {what}.")
        return commands

    def _formats(self, traces: Mapping[str, Trace], choices: bool) -> Iterator[tuple[Path, str]]:
        from checker.report.itf import to_itf
        from checker.report.mermaid import to_mermaid
        from checker.report.shiviz import to_shiviz

        if not traces:
            return
        trace = _shortest(traces)
        for path, form in (self.itf, to_itf), (self.shiviz, to_shiviz), (self.mermaid, to_mermaid):
            if path:
                yield path, form(trace)
        if self.graph:
            if not choices:
                raise InputError("--graph needs a protocol to search. Use it with check or run.")
            from checker.report.graph_files import format_graph_of

            yield self.graph, format_graph_of(trace.system, _GRAPH_FORMS[self.graph.suffix.lower()])

    def _keep(self, name: str, trace: Trace) -> str:
        if not self.save_traces and trace.violates is None:
            return ""
        text, stem = format_trace(trace), re.sub(r"[^\w=-]+", "_", name)
        if self.save_traces:
            path = make_folder(self.save_traces) / f"{stem}.json"
            _require_no_input("--save-traces", path)
            write_whole(path, text)
        else:
            digest = hashlib.sha256(text.encode()).hexdigest()[:8]
            try:
                path = make_folder(cache_folder() / "traces") / f"{stem}-{digest}.json"
                write_whole(path, text)
            except InputError:
                return "To replay it, save it first with --save-traces DIR."
        source = source_of(trace.system.protocol)
        own = ["--protocol", source.path] if source else []
        if (added := added_to(trace.system.protocol)) and added.source:
            own += "--properties", added.source.path
        return f"Replay it: python -m checker replay {shlex.join([str(path), *own])}"


def _shortest(traces: Mapping[str, Trace]) -> Trace:
    return min(traces.values(), key=lambda trace: len(trace.steps))


_FILE_OPTIONS = {
    "save": "Save the trace as JSON: of several counterexamples, the shortest.",
    "html": "Write an interactive page that works offline.",
    "itf": "Write the trace in the Informal Trace Format.",
    "shiviz": "Write the trace as a log for ShiViz.",
    "mermaid": "Write the trace as a Mermaid sequence diagram.",
    "graph": "Write the ring's state graph to FILE.dot or FILE.graphml.",
}


def require_safe_outputs() -> None:
    """Refuses before the work what could otherwise fail, or destroy a file, only after it.

    The outputs are the running command's options of the type `click.Path(dir_okay=False)`.
    """
    context, taken = click.get_current_context(), dict[str, str]()
    for option in context.command.params:
        given = context.params.get(option.name or "")
        if given is None or not isinstance(option.type, click.Path) or option.type.dir_okay:
            continue
        name, path = option.opts[0], Path(given)
        if not path.name:
            raise InputError(f"{name} needs the name of a file.")
        if not os.path.isdir(path.parent):  # noqa: PTH112 (Path.is_dir raises on a long name)
            raise InputError(f"cannot write {path}: there is no folder {path.parent}.")
        if (first := taken.setdefault(os.path.realpath(path), name)) != name:
            raise InputError(f"{first} and {name} both name {path}.")
        _require_no_input(name, path)


def _require_no_input(option: str, path: Path) -> None:
    if not os.path.isfile(path):  # noqa: PTH113
        return
    for what, source in _inputs(as_trace=option in ("--save", "--save-traces")):
        if os.path.isfile(source) and path.samefile(source):  # noqa: PTH113
            raise InputError(f"{option} would replace {path}, which is {what}. Name another file.")
    # A protocol or a node may import any module, and no output is Python.
    if ".py" in (path.suffix.lower(), path.resolve().suffix.lower()):
        raise InputError(f"{option} would replace the Python file {path}. Name another file.")


def _inputs(as_trace: bool) -> Iterator[tuple[str, str]]:
    """The files that the running command reads. A replayed trace may be saved again as a trace."""
    given = click.get_current_context().params
    if isinstance(protocol := given.get("protocol"), str) and protocol.lower().endswith(".py"):
        yield "the protocol", protocol
    if given.get("properties"):
        yield "the file of properties", given["properties"]
    if given.get("invariants"):
        yield "the file of invariants", given["invariants"]
    if given.get("description"):
        yield "the program's description", given["description"]
    if given.get("ring_file"):
        yield "the ring file", given["ring_file"]
    if given.get("file") and not as_trace:
        yield "the trace to replay", given["file"]
    if given.get("logs"):
        from checker.validation.files import log_files

        yield from (("a log to validate", log) for log in log_files(given["logs"]))
    if words := given.get("program"):
        parts = (part for word in words for part in re.split(r"""[\s='"]+""", word))
        for word in (*words, *parts, shutil.which(words[0]) or ""):
            yield "a part of the node's command", word


def export_options(command: Command) -> Command:
    """Passes `exports`."""
    file = click.Path(dir_okay=False, path_type=Path)

    @stacked(*(click.option(f"--{o}", type=file, help=text) for o, text in _FILE_OPTIONS.items()))
    @click.option(
        "--save-traces",
        type=click.Path(file_okay=False, path_type=Path),
        help="Save every trace in this folder.",
    )
    @functools.wraps(command)
    def wrapped(save_traces: Path | None, **rest: Any) -> int:
        paths = {name: path for name in _FILE_OPTIONS if (path := rest.pop(name))}
        require_safe_outputs()
        if (graph := paths.get("graph")) and graph.suffix.lower() not in _GRAPH_FORMS:
            raise InputError(f"--graph writes FILE.dot or FILE.graphml, and not {graph}.")
        return command(exports=Exports(save_traces=save_traces, **paths), **rest)

    return wrapped
