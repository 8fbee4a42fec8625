"""`grade`: a sheet of grades and a feedback file each, for a folder of submissions."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from checker.cli.conform_options import (
    description_option,
    points_option,
    require_for_sockets,
    settings_options,
)
from checker.cli.exports import require_safe_outputs
from checker.cli.options import RingCommand, json_option
from checker.cli.output import announce_compiling, progress_line, show, show_json
from checker.exit_status import exit_status
from checker.grading.classroom import NOT_GRADED, grade
from checker.grading.marking import Graded
from checker.grading.sheet import feedback_names, to_csv
from checker.report.text import grid, verdict_text
from model.files.text import make_folder, write_whole
from model.text import counted
from spec.errors import InputError

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command(cls=RingCommand)
@click.argument("folder", type=click.Path(path_type=Path), metavar="DIR")
@click.option("--csv", "sheet", type=_FILE, help="Write a row for each submission.")
@click.option(
    "--feedback",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write a file for each here.  [default: beside the sheet]",
)
@click.option("--gradescope", type=_FILE, help="DIR is one submission: write its results.json.")
@click.option("--main", metavar="FILE", help="The file to run.  [default: the one program]")
@click.option("--workers", type=int, help="Submissions at once.  [default: the cores and one]")
@click.option(
    "--theorems", default="", metavar="NAME,...", help="Mark invariants that prove these."
)
@description_option
@points_option
@settings_options
@json_option
def command(
    folder: Path,
    sheet: Path | None,
    feedback: Path | None,
    gradescope: Path | None,
    description: str | None,
    settings: dict[str, Any],
    as_json: bool,
    **how: Any,
) -> int:
    """Check and mark each submission in DIR, in Python, JavaScript, Java or C.

    The programs run with your rights: this is no sandbox. The exit status is 0 once each has its
    grade, whatever that is.
    """
    require_safe_outputs()
    if description is not None:
        require_for_sockets(settings)
    feedback = feedback or (sheet and sheet.with_name(f"{sheet.stem}-feedback"))
    if feedback and feedback.resolve() == folder.resolve():
        raise InputError("--feedback names the folder of the submissions. Name another.")
    if feedback and not (feedback.is_dir() or (feedback.parent.is_dir() and not feedback.exists())):
        raise InputError(f"cannot create the folder {feedback}.")  # before the work, not after it
    announce_compiling()
    with progress_line() as update:
        rows = grade(
            folder,
            program=description,
            single=bool(gradescope),
            ignore=[path for path in (sheet, feedback) if path],
            on_progress=lambda done, of: update(lambda _: f"{done:,} of {of:,} are graded"),
            **how,
            **settings,
        )
    for row, name in zip(rows, feedback_names(rows), strict=True):
        if feedback:
            write_whole(make_folder(feedback) / name, row.feedback)
    if sheet:
        write_whole(sheet, to_csv(rows))
    if gradescope:
        write_whole(gradescope, rows[0].gradescope)
    if as_json:
        show_json({"submissions": list(map(_to_json, rows))})
    else:
        table = (
            (x.submission, f"{x.score:g} of {x.max_score:g}", verdict_text(x.verdict), x.note)
            for x in rows
        )
        tally = ", ".join(
            f"{n:,} {verdict}" for verdict, n in Counter(x.verdict for x in rows).items()
        )
        written = [f"Wrote {path}." for path in (sheet, feedback, gradescope) if path]
        show(
            grid(table, "submission", "score>", "verdict", ""),
            "",
            f"{counted(len(rows), 'submission')}: {tally}.",
            written,
        )
    return exit_status("inconclusive" if any(x.verdict == NOT_GRADED for x in rows) else "holds")


def _to_json(row: Graded) -> dict[str, Any]:
    named = {x: getattr(row, x) for x in ("submission", "score", "max_score", "verdict", "note")}
    return named | {"scores": {each.name: each.score for each in row.marks}}
