"""Reads a program's bytes and its output, by the patterns of its description."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from string import punctuation
from typing import NamedTuple

from checker.sockets.relay import Connection
from checker.validation.description import Reading
from checker.validation.logs import LEADER
from checker.validation.patterns import compile_pattern
from checker.validation.vocabulary import IGNORE, Vocabulary
from spec.chang_roberts import ChangRoberts
from spec.errors import InputError

ANNOUNCES = "elected"
_NO_LEADER = "none", "null", "nil", "undefined", "unknown", ""
_OF_THE_OUTCOME = re.compile(
    r"lead(?!er.?election)|win(?!dow)|won|elected|coordinator|chosen|master", re.IGNORECASE
)
NOBODY = re.compile(r"\b(?:none|null|nil|undefined|unknown)\b|(?<!\w)-1\b", re.IGNORECASE)
_QUOTED_SOURCE = re.compile(r'^ +File ".*\n {4}.*', re.MULTILINE)  # in a Python traceback
_SAYS_SOMETHING = re.compile(r"[A-Za-z0-9]{2}")


class Passage(NamedTuple):
    """One message on a link."""

    is_announcement: bool
    id: str
    sent_at: int
    passed_at: int | None


class Said(NamedTuple):
    """What a node's output says."""

    owner: str | None
    leaders: list[str | None]  # None is the node itself
    forgets: bool  # whether it ends by naming no leader, having named one
    unread: list[str]  # lines that may be about the outcome, and that no pattern reads


class ProgramReader:
    def __init__(self, reading: Reading) -> None:
        self._words = words = Vocabulary(ChangRoberts(), reading.rename)
        self._renamed = reading.rename  # a type may be bytes that the vocabulary takes for blanks
        self._wire = [compile_pattern(each, words) for each in reading.wire_patterns]
        self._log = [compile_pattern(each, words) for each in reading.log_patterns]
        if not self._wire:
            raise InputError(
                "the description needs `wire` under [read]: a pattern for one message."
            )
        for each in self._wire:
            if (
                IGNORE not in each.groupindex
                and {"type", "id"} - words.columns(each.groupindex).keys()
            ):
                raise InputError(f"the wire pattern {each.pattern!r} needs the groups type and id.")
        names = {LEADER, *(word.lower() for word in reading.rename if words.event(word) == LEADER)}
        self.shows_leaders = any(name in x.pattern.lower() for x in self._log for name in names)

    def _fields(self, match: re.Match[str]) -> dict[str, str]:
        given = {name: text for name, text in match.groupdict().items() if text is not None}
        return {field: given[names[0]] for field, names in self._words.columns(given).items()}

    def passages(self, connections: Iterable[Connection]) -> tuple[list[Passage], list[bytes]]:
        """The messages of one link in their order, and what no pattern reads."""
        found: list[Passage] = []
        unread: list[bytes] = []
        for pieces in (connection.pieces for connection in connections):
            stream = b"".join(piece.data for piece in pieces).decode("latin-1")
            ends = list(accumulate(len(piece.data) for piece in pieces))
            matches = list(_in_order(self._wire, stream))
            for match in matches:
                last = pieces[bisect_left(ends, match.end())]
                if (word := self._message_word(match)) != IGNORE:
                    id = self._fields(match).get("id", "").strip()
                    found.append(Passage(word == ANNOUNCES, id, last.sent_at, last.passed_at))
            if "\n" in stream:  # a line may be written in several parts
                ends = list(accumulate(map(len, stream.splitlines(keepends=True))))
            unread += (text.encode("latin-1") for text in _unmatched(stream, ends, matches))
        return sorted(found, key=lambda passage: passage.sent_at), unread

    def _message_word(self, match: re.Match[str]) -> str:
        if match.groupdict().get(IGNORE) is not None:
            return IGNORE
        theirs = self._fields(match).get("type", "")
        if (word := self._words.message_word(self._renamed.get(theirs, theirs))) not in (
            "election",
            ANNOUNCES,
            IGNORE,
        ):
            raise InputError(
                f"a message has the type {theirs[:40]!r}. Say under [read] what that is, as in "
                f'rename = {{ "{theirs[:40]}" = "election" }}, or "elected", or "ignore".'
            )
        return str(word)

    def said(self, output: Mapping[str, str]) -> Said:
        owners: list[str] = []
        leaders: list[str | None] = []
        forgets, unread = False, []
        for text in output.values():
            named: list[str | None] = []
            for line in _QUOTED_SOURCE.sub("", text).splitlines():
                if not (matches := list(_in_order(self._log, line))) and _OF_THE_OUTCOME.search(
                    line
                ):
                    unread += [line.strip()] * bool(named or not NOBODY.search(line))
                for fields in (
                    self._fields(x) for x in matches if x.groupdict().get(IGNORE) is None
                ):
                    owners += [fields["node"]] if "node" in fields else []
                    if "leader" in fields or self._words.event(fields.get("event")) == LEADER:
                        named.append(fields.get("leader", fields.get("id")))
            real = [x for x in named if x is None or x.lower().strip(punctuation) not in _NO_LEADER]
            forgets |= real[-1:] not in ([], named[-1:])
            leaders += real
        return Said(next(iter(owners), None), leaders, forgets, unread)


def _in_order(patterns: list[re.Pattern[str]], text: str) -> Iterator[re.Match[str]]:
    """Where two overlap, the earlier in the text wins, and then the earlier pattern."""
    found = (match for each in patterns for match in each.finditer(text) if match[0])
    end = 0
    for match in sorted(found, key=re.Match.start):
        if match.start() >= end:
            end = match.end()
            yield match


def _unmatched(stream: str, ends: list[int], matches: list[re.Match[str]]) -> Iterator[str]:
    touched = {
        index
        for match in matches
        for index in range(bisect_left(ends, match.start() + 1), bisect_left(ends, match.end()) + 1)
    }
    for index, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
        if index not in touched and _SAYS_SOMETHING.search(stream, start, end):
            yield stream[start:end]
