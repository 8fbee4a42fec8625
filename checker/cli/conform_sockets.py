"""`conform --program`: real rings of a socket program."""

import dataclasses
import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from checker.cache import cache_folder
from checker.cli.exports import Exports
from checker.cli.mark_files import write_marks
from checker.cli.output import progress_line, show, show_json
from checker.conformance.marks import with_points
from checker.exit_status import exit_status
from checker.report.sockets import socket_report
from checker.sockets.result import usual_points
from model.files.text import make_folder
from spec.errors import InputError


def check_sockets(
    description: str,
    schedule: str | None,
    settings: dict[str, Any],
    mark_files: tuple[Path | None, Path | None],
    points: str,
    exports: Exports,
    as_json: bool,
) -> int:
    from checker.api.conform_program import conform_program, prepare

    judging = prepare(description, skip=settings.get("skip", ()))[2]
    worths = with_points(usual_points(judging), points)
    with progress_line() as update:
        found = conform_program(
            description,
            schedule=schedule,
            on_progress=lambda done: update(lambda _: f"{done:,} rings have run"),
            **settings,
        )
    write_marks(found, *mark_files, worths)
    if found.findings and not exports.html:
        name = hashlib.sha256(str(Path(description).resolve()).encode()).hexdigest()[:8]
        with suppress(InputError):  # the report is of use without a page
            page = make_folder(cache_folder() / "pages") / f"program-{name}.html"
            exports = dataclasses.replace(exports, html=page)
    legends = {
        f"In the run of {x}, {y}." for x, each in found.findings.items() if (y := each.run.legend())
    }
    exports.write(
        found.scope,
        found.verdict,
        found.traces or {"sample": found.runs[-1].trace},
        properties=found.checks,
        notes=[*found.remarks(), *found.warnings.values(), *sorted(legends)],
        choices=False,
    )
    if as_json:
        show_json(found.to_json())
    else:
        show(socket_report(found, str(exports.html or "")))
    return exit_status(found.verdict)
