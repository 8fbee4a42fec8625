"""The grades as a spreadsheet, and a name for each feedback file."""

import csv
import io
import re
from collections.abc import Sequence

from checker.grading.marking import Graded

# What a spreadsheet would run as a formula, or turn into another number, a date or a truth value.
_NOT_TEXT = re.compile(
    r"\s*[-=+@].*|(?![1-9]\d{0,10}$)[\d\s.,:/%$-]+|[\d.]+e[-+]?\d+|true|false", re.I | re.S
)
_LONGEST_STEM = 200  # bytes


def feedback_names(rows: Sequence[Graded]) -> list[str]:
    """Distinct also where a disk does not tell upper case from lower."""
    names: dict[str, str] = {}
    for row in rows:
        stem = re.sub(r'[\\/:*?"<>|]', "_", row.submission).encode()[:_LONGEST_STEM]
        name = f"{stem.decode(errors='ignore')}.txt"
        while name.casefold() in names:
            name = f"{name.removesuffix('.txt')}_.txt"
        names[name.casefold()] = name
    return list(names.values())


def to_csv(rows: Sequence[Graded]) -> str:
    """It begins with a byte-order mark, without which Excel garbles accents."""
    text = io.StringIO("\ufeff")
    text.seek(1)
    sheet = csv.writer(text)
    checks = [each.name for each in rows[0].marks if each.max_score]
    sheet.writerow(
        ["row", "submission", "score", "max_score", "verdict", "note", "feedback", *checks]
    )
    for number, (row, file) in enumerate(zip(rows, feedback_names(rows), strict=True), 1):
        scores = (f"{each.score:g}" for each in row.marks if each.max_score)
        totals = f"{row.score:g}", f"{row.max_score:g}"
        words = map(_as_text, (row.verdict, row.note, file))
        sheet.writerow([number, _as_text(row.submission), *totals, *words, *scores])
    return text.getvalue()


def _as_text(cell: str) -> str:
    return f"'{cell}" if _NOT_TEXT.fullmatch(cell) else cell
