"""Checks and marks one submission, in a process that does nothing else meanwhile."""

import json
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from checker.api.conform import conform
from checker.conformance.marks import RULE, Mark, marks, total, worth
from checker.conformance.settings import Settings
from checker.conformance.strays import MARK
from checker.grading.languages import program_in, require_runnable
from checker.grading.submissions import Submission, Unfit, copy_into
from checker.report import conformance, gradescope
from checker.report.text import grid, plain

_PACKAGES = Path(__file__).parents[2]


class Assignment(NamedTuple):
    settings: dict[str, Any]  # of `conform`
    worths: dict[str, float]
    main: str | None

    @classmethod
    def of(cls, settings: dict[str, Any], points: Any, main: str | None) -> "Assignment":
        if main is not None:
            require_runnable(main)
        return cls(settings, worth(Settings(**settings), points), main)


class Graded(NamedTuple):
    submission: str
    verdict: str  # of `conform`, or why it was not run
    note: str
    marks: list[Mark]
    feedback: str
    gradescope: str

    @property
    def score(self) -> float:
        return total(self.marks)

    @property
    def max_score(self) -> float:
        return sum(each.max_score for each in self.marks)


def mark(submission: Submission, assignment: Assignment, place: Path, launch_mark: str) -> Graded:
    """Works in the empty folder `place`. All that it starts has `launch_mark`."""
    os.environ[MARK], os.environ["TMPDIR"] = launch_mark, str(place)
    try:
        program = program_in(place, copy_into(submission.path, place), assignment.main)
    except Unfit as unfit:
        graded = unchecked(submission, assignment, unfit)
    else:
        found = conform(program, **assignment.settings)
        marked = marks(found, assignment.worths)
        broken = [name for name, each in found.checks.items() if each.verdict == "violated"]
        note = ", ".join(dict.fromkeys([*broken, *found.warnings])) or found.incomplete or ""
        graded = Graded(
            submission.name,
            found.verdict,
            note + (f"; holds with {found.holds_with}" if found.holds_with else ""),
            marked,
            _feedback(submission, marked, conformance.report(found)),
            gradescope.to_gradescope(found, assignment.worths),
        )
    private = _private_paths(place, assignment)
    texts = graded.note, graded.feedback, graded.gradescope
    note, feedback, results = (_without(private, text) for text in texts)
    return graded._replace(note=note, feedback=feedback, gradescope=results)


def unchecked(submission: Submission, assignment: Assignment, unfit: Unfit) -> Graded:
    marked = [Mark(name, 0, most) for name, most in assignment.worths.items()]
    return Graded(
        submission.name,
        unfit.verdict,
        unfit.why.partition("\n")[0].rstrip(":"),
        marked,
        _feedback(submission, marked, [plain(unfit.why)]),
        gradescope.unchecked(unfit.why, assignment.worths),
    )


def _feedback(submission: Submission, marked: list[Mark], report: Iterable[Any]) -> str:
    most = sum(each.max_score for each in marked)
    rows = ((x.name, f"{x.score:g} of {x.max_score:g}", x.remark) for x in marked if x.max_score)
    head = plain(f"{submission.name}: {total(marked):g} of {most:g} points"), ""
    rule: tuple[Any, ...] = "", "How points are given:", *(plain(f"- {line}") for line in RULE)
    return conformance.as_text([*head, grid(rows, "", ">", ""), "", *report, *rule]) + "\n"


def _private_paths(place: Path, assignment: Assignment) -> list[str]:
    """The grader's folders, which a traceback or a compiler would name. The longest first."""
    files = (assignment.settings.get(key) for key in ("protocol", "properties"))
    own = (Path(x).absolute().parent for x in files if isinstance(x, str) and x.endswith(".py"))
    folders = {place, place.parent, Path.cwd(), Path.home(), _PACKAGES, *own}
    folders |= {Path(x).absolute() for x in (sys.prefix, sys.base_prefix, *sys.path)}
    paths = {str(x) for folder in folders for x in (folder, folder.resolve()) if x != x.parent}
    return sorted(paths | {json.dumps(path)[1:-1] for path in paths}, key=len, reverse=True)


def _without(paths: list[str], text: str) -> str:
    for path in paths:
        text = re.sub(rf"(?:file://)?{re.escape(path)}(?:/|(?![\w-]))", "", text)
    return text
