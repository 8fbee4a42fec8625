"""The submissions in a folder, and their files, as learning platforms unpack them."""

import unicodedata
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from model.files.copying import is_litter
from model.text import printable
from spec.errors import InputError

MAX_SUBMISSIONS = 5_000


class Submission(NamedTuple):
    name: str
    path: Path  # a folder, or one file


class Unfit(Exception):
    """A submission cannot be checked."""

    def __init__(self, verdict: str, why: str) -> None:
        self.verdict, self.why = verdict, why


def submission_at(path: Path) -> Submission:
    name = " ".join(printable(unicodedata.normalize("NFC", path.name)).splitlines())
    return Submission(name, path)


def submissions_in(folder: Path, ours: Collection[Path]) -> list[Submission]:
    """Each entry is one, so that none is passed over in silence. `ours` are the outputs."""
    spared = {path.resolve() for path in ours}
    try:
        entries = [x for x in folder.iterdir() if not is_litter(x) and x.resolve() not in spared]
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {error.strerror}.") from error
    if not 1 <= len(entries) <= MAX_SUBMISSIONS:
        raise InputError(
            f"{folder} has {len(entries):,} submissions, not 1 to {MAX_SUBMISSIONS:,}."
        )
    return sorted(map(submission_at, entries), key=lambda each: (each.name.casefold(), each.path))
