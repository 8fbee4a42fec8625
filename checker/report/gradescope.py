"""A conformance check or a proof as Gradescope's `results.json`, with credit for each property."""

import json
from collections.abc import Mapping
from typing import Any

from checker.conformance.marks import Mark, marks, total, with_points
from checker.conformance.result import Conformance
from checker.report.conformance import as_text, variant_line
from checker.report.marked import Marked, explanation, rule_of
from checker.report.text import plain
from checker.verdicts import scope_after


def to_gradescope(found: Marked, points: str | Mapping[str, float] | None = None) -> str:
    marked = marks(found, with_points(found.usual_points, points))
    lines = [f"Verdict: {found.verdict}{scope_after(found.verdict, found.scope)}", *found.remarks()]
    lines += [variant_line(found)] if isinstance(found, Conformance) and found.variant else []
    lines += [f"Warning: {warning}" for warning in found.warnings.values()]
    lines += "", "How points are given:", *(f"- {line}" for line in rule_of(found))
    tests = [_test(each, explanation(found, each.name)) for each in marked]
    return _document(total(marked), as_text(map(plain, lines)), tests)


def unchecked(why: str, worths: Mapping[str, float]) -> str:
    """For a submission that could not be run."""
    return _document(0, why, [_test(Mark(name, 0, most), "") for name, most in worths.items()])


def _document(score: float, output: str, tests: list[dict[str, Any]]) -> str:
    document = {"score": score, "output": output, "output_format": "text", "tests": tests}
    return json.dumps(document, indent=2) + "\n"


def _test(mark: Mark, output: str) -> dict[str, Any]:
    return {
        "name": mark.name,
        "score": mark.score,
        "max_score": mark.max_score,
        "status": "passed" if mark.part == 1 else "failed",
        "output": "\n".join(filter(None, (mark.remark, output))),
        "output_format": "text",  # a program's own output is quoted, and must not become markup
    }
