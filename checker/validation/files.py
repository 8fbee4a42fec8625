"""Which files are logs, and in which order rotated ones were written."""

import re
from collections.abc import Iterable
from os import PathLike, fspath
from pathlib import Path

from checker.validation.unread import ReadLogs
from spec.errors import InputError

_SUFFIXES = (".jsonl", ".ndjson", ".csv", ".tsv", ".log", ".txt")
_ROTATED = re.compile(r"(?P<base>.+\.[a-z]+)\.(?:(?P<age>[0-9]{1,4})|(?P<date>[0-9][-0-9_T]+))")
_ROTATED_WITHIN = re.compile(
    r"(?P<stem>.+)\.(?:(?P<age>[0-9]{1,4})|(?P<date>[0-9][-0-9_T]+))(?P<suffix>\.[a-z]+)"
)


def log_files(paths: Iterable[str | PathLike[str]]) -> list[str]:
    """In the order given, but that what was rotated out of a file comes just before it."""
    files: dict[Path, str] = {}
    for given in (fspath(path) for path in paths):
        found = [given]
        if Path(given).is_dir():
            inside = (str(each) for each in _inside(given) if not each.is_dir())
            found = [each for each in inside if unrotated(each).lower().endswith(_SUFFIXES)]
            if not found:
                raise InputError(
                    f"the folder {given} has no file ending in {', '.join(_SUFFIXES)}."
                )
        for file in found:
            files.setdefault(Path(file).resolve(), file)
    families: dict[str, list[str]] = {}
    for file in files.values():
        families.setdefault(unrotated(file), []).append(file)
    return [file for family in families.values() for file in sorted(family, key=_oldest_first)]


def files_left_out(
    given: Iterable[str | PathLike[str]], read: Iterable[str | PathLike[str]]
) -> list[str]:
    known = {Path(each).resolve() for each in read}
    inside = (x for path in given if Path(path).is_dir() for x in _inside(fspath(path)))
    return [str(x) for x in inside if x.resolve() not in known and x.exists() and x.stat().st_size]


def in_doubtful_order(logs: ReadLogs, given: list[str]) -> list[str]:
    """The files of a node, if neither the user nor a fixed custom gives their order."""
    for node in logs.nodes.values():
        if node.places and logs.place(node.places[0]).file != logs.place(node.places[-1]).file:
            files = list(dict.fromkeys(logs.place(each).file for each in node.places))
            is_chosen = len(set(map(unrotated, files))) == 1 or set(files) <= set(given)
            # Some loggers count x.1.log, x.2.log from the oldest, and some from the newest.
            ages = [x for x in map(_rotation, files) if x and x.re is _ROTATED_WITHIN and x["age"]]
            if not is_chosen or len(ages) > 1:
                return files
    return []


def _inside(folder: str) -> list[Path]:
    """With log2 before log10."""
    shown = (each for each in Path(folder).iterdir() if not each.name.startswith("."))
    return sorted(shown, key=lambda x: re.sub(r"[0-9]+", lambda n: n[0].zfill(20), x.name))


def _rotation(path: str) -> re.Match[str] | None:
    # Without a node.log beside them, node.1.log and node.2.log are the logs of two nodes.
    if (match := _ROTATED_WITHIN.fullmatch(path)) and Path(_base(match)).is_file():
        return match
    match = _ROTATED.fullmatch(path)
    return match if match and _base(match).endswith(_SUFFIXES) else None


def _base(rotated: re.Match[str]) -> str:
    return rotated["base"] if rotated.re is _ROTATED else rotated["stem"] + rotated["suffix"]


def unrotated(path: str) -> str:
    return _base(match) if (match := _rotation(path)) else path


def _oldest_first(path: str) -> tuple[bool, int, str]:
    match = _rotation(path)
    return (False, -int(match["age"] or 0), match["date"] or "") if match else (True, 0, "")
