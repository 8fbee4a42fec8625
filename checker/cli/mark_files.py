"""The files of marks that `conform` and `prove` can write."""

from collections.abc import Mapping
from pathlib import Path

from checker.report.gradescope import to_gradescope
from checker.report.marked import Marked
from model.files.text import write_whole


def write_marks(
    found: Marked,
    junit: Path | None,
    gradescope: Path | None,
    worths: Mapping[str, float],
) -> None:
    if junit:
        from checker.report.junit import to_junit

        write_whole(junit, to_junit(found))
    if gradescope:
        write_whole(gradescope, to_gradescope(found, worths))
