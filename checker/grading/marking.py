"""Checks and marks one submission, in a process that does nothing else meanwhile."""

import json
import os
import re
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from checker.api.conform import conform
from checker.api.conform_program import conform_program, prepare
from checker.api.prove import prove
from checker.conformance.marks import RULE, Mark, marks, total, with_points, worth
from checker.conformance.settings import Settings
from checker.conformance.strays import MARK
from checker.grading.languages import clauses_in, folder_for, program_in, require_runnable
from checker.grading.submissions import Submission, Unfit
from checker.proving.result import ProofResult
from checker.report import conformance, gradescope, proofs
from checker.report.marked import RULE_FOR_PROOFS, Marked
from checker.report.sockets import socket_report
from checker.report.text import grid, plain
from checker.sockets.result import SocketResult, usual_points
from model.files.copying import copy_into
from spec.errors import InputError

_PACKAGES = Path(__file__).parents[2]


class Assignment(NamedTuple):
    settings: dict[str, Any]  # of `conform`, or with a description, of `conform_program`
    worths: dict[str, float]
    main: str | None
    description: Path | None
    theorems: tuple[str, ...] = ()  # if there are any, each submission is a file of invariants

    @classmethod
    def of(
        cls, settings: dict[str, Any], points: Any, main: str | None, description: Path | None
    ) -> "Assignment":
        if description:
            judging = prepare(description, skip=settings.get("skip", ()))[2]
            return cls(settings, with_points(usual_points(judging), points), main, description)
        if main is not None:
            require_runnable(main)
        return cls(settings, worth(Settings(**settings), points), main, None)

    @classmethod
    def of_proofs(
        cls, settings: dict[str, Any], points: Any, main: str | None, theorems: tuple[str, ...]
    ) -> "Assignment":
        for name in settings.keys() - {"protocol", "options", "channel"}:
            raise InputError(f"--{name.replace('_', '-')} does not go with --theorems.")
        with tempfile.NamedTemporaryFile() as empty:  # a mistake of the teacher's shows now
            usual = prove(invariants=empty.name, theorems=theorems, **settings).usual_points
        return cls(settings, with_points(usual, points), main, None, theorems)

    @property
    def rule(self) -> tuple[str, ...]:
        return RULE_FOR_PROOFS if self.theorems else RULE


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
    (work := place / "work").mkdir()
    os.environ[MARK] = launch_mark
    os.environ["TMPDIR"] = tempfile.tempdir = str(place)
    try:
        found, report = _checked(submission, assignment, work)
    except Unfit as unfit:
        graded = unchecked(submission, assignment, unfit)
    else:
        marked = marks(found, assignment.worths)
        graded = Graded(
            submission.name,
            found.verdict,
            _note(found),
            marked,
            _feedback(submission, assignment, marked, report),
            gradescope.to_gradescope(found, assignment.worths),
        )
    private = _private_paths(work, assignment)
    texts = graded.note, graded.feedback, graded.gradescope
    note, feedback, results = (_without(private, text) for text in texts)
    return graded._replace(note=note, feedback=feedback, gradescope=results)


def _checked(
    submission: Submission, assignment: Assignment, work: Path
) -> tuple[Marked, Iterable[Any]]:
    try:
        files = copy_into(submission.path, work)
    except InputError as error:
        raise Unfit("unreadable", f"It was not run, since {error}") from error
    if assignment.theorems:
        file = work / clauses_in(work, files, assignment.main)
        try:
            proof = prove(invariants=file, theorems=assignment.theorems, **assignment.settings)
        except InputError as error:
            raise Unfit("unreadable", str(error)) from error
        return proof, proofs.report(proof, {})
    if assignment.description is None:
        found = conform(program_in(work, files, assignment.main), **assignment.settings)
        return found, conformance.report(found)
    folder = work / folder_for(prepare(assignment.description)[0], files, assignment.main)
    try:
        runs = conform_program(assignment.description, folder=folder, **assignment.settings)
    except InputError as error:
        raise Unfit("does not fit", f"It could not be run in a ring, since {error}") from error
    return runs, socket_report(runs)


def _note(found: Marked) -> str:
    broken = [name for name, each in found.checks.items() if each.verdict == "violated"]
    note = ", ".join(dict.fromkeys([*broken, *found.warnings])) or " ".join(found.doubts)
    if isinstance(found, ProofResult):
        return ", ".join(name for name, each in found.checks.items() if not each)
    if isinstance(found, SocketResult):
        return note
    remarks = (
        note or found.incomplete,
        found.holds_with and f"holds with {found.holds_with}",
        found.given_up and f"rings of {found.given_up} were only sampled",
    )
    return "; ".join(str(each) for each in remarks if each)


def unchecked(submission: Submission, assignment: Assignment, unfit: Unfit) -> Graded:
    marked = [Mark(name, 0, most) for name, most in assignment.worths.items()]
    return Graded(
        submission.name,
        unfit.verdict,
        unfit.why.partition("\n")[0].rstrip(":"),
        marked,
        _feedback(submission, assignment, marked, [plain(unfit.why)]),
        gradescope.unchecked(unfit.why, assignment.worths),
    )


def _feedback(
    submission: Submission, assignment: Assignment, marked: list[Mark], report: Iterable[Any]
) -> str:
    most = sum(each.max_score for each in marked)
    rows = ((x.name, f"{x.score:g} of {x.max_score:g}", x.remark) for x in marked if x.max_score)
    head = plain(f"{submission.name}: {total(marked):g} of {most:g} points"), ""
    rule: tuple[Any, ...] = (
        "",
        "How points are given:",
        *(plain(f"- {line}") for line in assignment.rule),
    )
    return conformance.as_text([*head, grid(rows, "", ">", ""), "", *report, *rule]) + "\n"


def _private_paths(place: Path, assignment: Assignment) -> list[str]:
    """The grader's folders, which a traceback or a compiler would name. The longest first."""
    files = (assignment.settings.get(key) for key in ("protocol", "properties"))
    own = (Path(x).absolute().parent for x in files if isinstance(x, str) and x.endswith(".py"))
    folders = {place, place.parent, place.parents[1], Path.cwd(), Path.home(), _PACKAGES, *own}
    folders |= {assignment.description.parent} if assignment.description else set()
    folders |= {Path(x).absolute() for x in (sys.prefix, sys.base_prefix, *sys.path)}
    paths = {str(x) for folder in folders for x in (folder, folder.resolve()) if x != x.parent}
    return sorted(paths | {json.dumps(path)[1:-1] for path in paths}, key=len, reverse=True)


def _without(paths: list[str], text: str) -> str:
    text = re.sub(r"[^\s\"']*/ringcheck-\w+/(?:\d+-\d+|program)/", "", text)  # a node's own copy
    for path in paths:
        text = re.sub(rf"(?:file://)?{re.escape(path)}(?:/|(?![\w-]))", "", text)
    return text
