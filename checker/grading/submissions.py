"""The submissions in a folder, and their files, as learning platforms unpack them."""

import os
import shutil
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from model.text import printable
from spec.errors import InputError

MAX_SUBMISSIONS = 5_000
MAX_FILES, MAX_BYTES = 5_000, 100_000_000  # of one submission
_LITTER = ("__MACOSX", "__pycache__")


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
        entries = [x for x in folder.iterdir() if not _is_litter(x) and x.resolve() not in spared]
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {error.strerror}.") from error
    if not 1 <= len(entries) <= MAX_SUBMISSIONS:
        raise InputError(
            f"{folder} has {len(entries):,} submissions, not 1 to {MAX_SUBMISSIONS:,}."
        )
    return sorted(map(submission_at, entries), key=lambda each: (each.name.casefold(), each.path))


def _is_litter(path: Path) -> bool:
    return path.name.startswith(".") or path.name in (*_LITTER, "Thumbs.db", "desktop.ini")


def copy_into(source: Path, target: Path) -> list[Path]:
    """So that a program changes nothing that was handed in. Returns the files' relative paths."""
    copied: list[Path] = []
    root, size = source if source.is_dir() else source.parent, 0
    try:
        for file in _files(source) if source.is_dir() else [source]:
            size += file.stat().st_size
            if len(copied) == MAX_FILES or size > MAX_BYTES:
                limits = f"{MAX_FILES:,} files or {MAX_BYTES // 10**6} MB"
                raise Unfit("too large", f"It has more than {limits}.")
            copied.append(file.relative_to(root))
            (target / copied[-1]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, target / copied[-1])
    except OSError as error:
        raise Unfit("unreadable", f"Its files cannot be read: {error.strerror}.") from error
    return copied


def _files(folder: Path) -> Iterator[Path]:
    """Not through links, which could lead to another's work, nor in a virtual environment."""
    for place, folders, names in os.walk(folder):
        inside = (Path(place, name) for name in sorted(folders))
        folders[:] = [x.name for x in inside if not (_is_litter(x) or (x / "pyvenv.cfg").exists())]
        files = (Path(place, name) for name in sorted(names))
        yield from (x for x in files if x.is_file() and not (x.is_symlink() or _is_litter(x)))
