"""Turns a file of JSON Lines, CSV or free text into numbered records, without holding it whole."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
from click import unstyle
from webencodings import decode

from checker.validation.logs import Place
from checker.validation.unread import ReadLogs
from checker.validation.vocabulary import IGNORE, Vocabulary
from spec.errors import InputError

Records: TypeAlias = Iterator[tuple[int, dict[str, Any]]]

ORDINARY = "about connections or logging"
MAX_LINE = 1_000_000
_HEAD_LINES = 200  # the format must show within these
_SEPARATORS = ",;\t|"
_LETTER = re.compile(r"[A-Za-z\x80-\U0010ffff]")
_LETTER_OR_DIGIT = re.compile(r"[0-9A-Za-z\x80-\U0010ffff]")
_NO_DIGITS = bytes.maketrans(b"123456789", b"0" * 9)
_MOST_REMEMBERED = 10_000
_MOST_ON_A_LINE = 1000


def records(
    path: str, patterns: list[re.Pattern[str]], vocabulary: Vocabulary, logs: ReadLogs
) -> Records:
    lines = _lines(path)
    if any(IGNORE not in each.groupindex or len(each.groupindex) > 1 for each in patterns):
        return _matches(path, enumerate(lines, 1), patterns, logs)

    head = list(islice(lines, _HEAD_LINES))
    for index, line in enumerate(head):
        if line.lstrip("[ \t\ufeff").startswith("{"):
            return _json_lines(path, chain(head, lines), patterns, logs)
        for separator in _SEPARATORS:
            if separator in line and vocabulary.is_header(names := _cells(line, separator)):
                for number, title in enumerate(head[:index], 1):
                    stray(Place(path, number), title, patterns, logs)
                rest = chain(head[index + 1 :], lines)
                return _rows(path, rest, index + 1, names, separator, logs)
    return _matches(path, enumerate(chain(head, lines), 1), patterns, logs)


def stray(place: Place, text: str, patterns: list[re.Pattern[str]], logs: ReadLogs) -> None:
    """Text beside the records is no event, but may not be lost either."""
    ignoring = [each for each in patterns if IGNORE in each.groupindex]
    for _ in _matches(place.file, [(place.line, text)], ignoring, logs):
        logs.unread.text(place, text)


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


def _json_lines(
    path: str, lines: Iterable[str], patterns: list[re.Pattern[str]], logs: ReadLogs
) -> Records:
    parse = msgspec.json.Decoder(dict[str, Any]).decode
    for number, line in enumerate(lines, 1):
        try:
            record = parse(line)
            # The parser keeps only the last of two equal names. Counting them is cheap.
            spare = line.count('":') - len(record)
            if spare and spare != sum([len(x) for x in record.values() if type(x) is dict]):
                _note_repeated_names(Place(path, number), line, logs)
            yield number, record
            continue
        except (msgspec.DecodeError, RecursionError):
            # An array with one object a line is as good, and so are logs joined with their BOMs.
            bare = line.lstrip("[ \t\ufeff").rstrip("], \t\n")
        if not bare.startswith("{"):
            stray(Place(path, number), line, patterns, logs)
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
            if bare.count('":') != sum(map(len, found)):
                _note_repeated_names(Place(path, number), f"[{bare}]", logs)
            yield from ((number, record) for record in found)


def _note_repeated_names(place: Place, text: str, logs: ReadLogs) -> None:
    def compare(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        kept = dict(pairs)
        for name, value in pairs:
            if value != kept[name]:
                logs.unread.repeated(place, name)
        return kept

    with suppress(ValueError, RecursionError):  # the line has been parsed once already
        json.loads(text, object_pairs_hook=compare)


def _rows(
    path: str, lines: Iterable[str], offset: int, names: list[str], separator: str, logs: ReadLogs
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
    path: str, lines: Iterable[tuple[int, str]], patterns: list[re.Pattern[str]], logs: ReadLogs
) -> Records:
    plumbing: set[bytes] = set()  # a logger's prefix differs only in its digits
    for number, line in lines:
        if not (text := line.rstrip()):
            continue
        found: list[re.Match[str]] = []
        left = [(0, len(text))]
        while left:  # threads that share a stream may put several events on a line
            start, end = left.pop()
            for pattern in patterns:
                if (match := pattern.search(text, start, end)) and match[0]:
                    found.append(match)
                    # Bare numbers before a match are a clock. After it, they may be a value.
                    if _LETTER.search(text, start, match.start()):
                        left.append((start, match.start()))
                    if _LETTER_OR_DIGIT.search(text, match.end(), end):
                        left.append((match.end(), end))
                    break
            else:
                part = text[start:end]
                if (shape := part.encode().translate(_NO_DIGITS)) not in plumbing:
                    if not logs.unread.is_plumbing(part):
                        logs.unread.text(Place(path, number), part, whole=not found)
                        continue
                    if len(plumbing) < _MOST_REMEMBERED:
                        plumbing.add(shape)
                if not found:
                    logs.skipped[ORDINARY] += 1
            if len(found) > _MOST_ON_A_LINE:
                raise InputError(f"{path}, line {number} has over {_MOST_ON_A_LINE:,} events.")
        for match in sorted(found, key=re.Match.start):
            record = match.groupdict("")
            if record.get(IGNORE):
                logs.skipped[IGNORE] += 1
            else:
                yield number, record
