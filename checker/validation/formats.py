"""Turns a file of JSON Lines, CSV or free text into numbered records, without holding it whole."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
from click import unstyle
from webencodings import decode

from checker.validation.logs import Logs, Place
from spec.errors import InputError

Records: TypeAlias = Iterator[tuple[int, dict[str, Any]]]

MAX_LINE = 1_000_000
_HEAD_LINES = 200  # the format must show within these
_SEPARATORS = ",;\t|"


def records(
    path: str, patterns: list[re.Pattern[str]], is_header: Callable[[list[str]], bool], logs: Logs
) -> Records:
    lines = _lines(path)
    if patterns:
        return _matches(path, lines, patterns, logs)
    head = list(islice(lines, _HEAD_LINES))
    for index, line in enumerate(head):
        if line.lstrip("[ \t\ufeff").startswith("{"):
            return _json_lines(path, chain(head, lines), logs)
        for separator in _SEPARATORS:
            if separator in line and is_header(names := _cells(line, separator)):
                rest = chain(head[index + 1 :], lines)
                return _rows(path, rest, index + 1, names, separator, logs)
    if any(map(str.strip, head)):
        raise InputError(
            f"{path} is neither JSON Lines nor CSV with a header such as node,event,type,id. "
            "For free text, give --pattern."
        )
    return iter(())


def _lines(path: str) -> Iterator[str]:
    try:
        with Path(path).open("rb") as file:
            encoding = decode(file.peek(4)[:4], "utf-8")[1].codec_info.name
            text = io.TextIOWrapper(file, encoding, errors="replace")
            line = text.readline(MAX_LINE).removeprefix("\ufeff")
            while line:
                if len(line) >= MAX_LINE - 1:
                    raise InputError(f"{path} has a line of over {MAX_LINE:,} characters.")
                yield unstyle(line) if "\x1b" in line else line
                line = text.readline(MAX_LINE)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error


def _cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []


def _json_lines(path: str, lines: Iterable[str], logs: Logs) -> Records:
    parse = msgspec.json.Decoder(dict[str, Any]).decode
    for number, line in enumerate(lines, 1):
        try:
            yield number, parse(line)
            continue
        except (msgspec.DecodeError, RecursionError):
            # An array with one object a line is as good, and so are logs joined with their BOMs.
            bare = line.lstrip("[ \t\ufeff").rstrip("], \t\n")
        if not bare.startswith("{"):
            if bare:
                logs.skipped["not JSON"] += 1
            continue
        try:
            found = msgspec.json.decode(f"[{bare}]", type=list[dict[str, Any]])
        except (msgspec.DecodeError, RecursionError) as error:
            if line.endswith("\n") or number == 1:
                raise InputError(
                    f"{path}, line {number}: {error}. Each event must be one JSON object on a "
                    "line of its own."
                ) from error
            logs.torn.append(Place(path, number))
        else:
            yield from ((number, record) for record in found)


def _rows(
    path: str, lines: Iterable[str], offset: int, names: list[str], separator: str, logs: Logs
) -> Records:
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    named = [name.strip().lower() for name in names if name.strip()]
    if len(set(named)) < len(named):
        raise InputError(f"{path}, line {offset}: two columns have the same name.")
    try:
        for row in rows:
            if len(row) > len(names) and any(map(str.strip, row[len(names) :])):
                raise csv.Error("the row has more cells than the header")
            if any(row) and row != names:
                yield offset + rows.line_num, dict(zip(names, row, strict=False))
    except csv.Error as error:
        raise InputError(f"{path}, line {offset + rows.line_num}: {error}.") from error


def _matches(
    path: str, lines: Iterable[str], patterns: list[re.Pattern[str]], logs: Logs
) -> Records:
    for number, line in enumerate(lines, 1):
        text = line.rstrip()
        for pattern in patterns:
            if match := pattern.search(text):
                yield number, match.groupdict()
                break
        else:
            if text:
                logs.skipped["no pattern matches"] += 1
