"""Copies a user's folder, so that a program that runs in it changes nothing of theirs."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from spec.errors import InputError

MAX_FILES, MAX_BYTES = 5_000, 100_000_000
_LITTER = "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"


def is_litter(path: Path) -> bool:
    return path.name.startswith(".") or path.name in _LITTER


def copy_into(source: Path, target: Path) -> list[Path]:
    """Of a folder, or of one file. Returns the files' relative paths."""
    copied: list[Path] = []
    root, size = source if source.is_dir() else source.parent, 0
    try:
        for file in _files(source, target) if source.is_dir() else [source]:
            size += file.stat().st_size
            if len(copied) == MAX_FILES or size > MAX_BYTES:
                limits = f"{MAX_FILES:,} files or {MAX_BYTES // 10**6} MB"
                raise InputError(f"the program's folder has more than {limits}.")
            copied.append(file.relative_to(root))
            (target / copied[-1]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, target / copied[-1])
    except OSError as error:
        raise InputError(f"the program's files cannot be copied: {error.strerror}.") from error
    return copied


def _files(folder: Path, target: Path) -> Iterator[Path]:
    """Not through links, which could lead to another's work, nor in a virtual environment."""
    for place, folders, names in os.walk(folder):
        inside = (Path(place, name) for name in sorted(folders))
        folders[:] = [
            x.name
            for x in inside
            if not (is_litter(x) or x == target or (x / "pyvenv.cfg").exists())
        ]
        files = (Path(place, name) for name in sorted(names))
        yield from (x for x in files if x.is_file() and not (x.is_symlink() or is_litter(x)))
