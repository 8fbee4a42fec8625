"""What was not read, by shape.

No list could hold every way to claim the lead, so the burden is the other way round. Text is
passed over only if all of it is known to be about time, logging or connections.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

from checker.validation.logs import EXIT, Logs, Place
from checker.validation.vocabulary import STOP, Vocabulary
from model.text import counted

_PLUMBING = """
    trace debug info notice warn warning thread mainthread t z utc pm ms s seconds
    jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun
    node process id uuid uid pid my i am is on at to from for with in of and as
    listen listening bound port address host localhost tcp udp socket server client
    connect connected connecting connection accepted established incoming outgoing refused
    retry retrying waiting next previous neighbor neighbour successor predecessor peer
    start started starting initialized initialised
    up ready closed closing shutting down bye launcher finished signal
"""
_ORDINARY_FIELDS = """
    time timestamp ts t date datetime asctime at elapsed clock lamport seq sequence line lineno
    level levelname severity logger thread threadname ospid port addr address ip
    format version protocol epoch msgid inreplyto
"""
PLUMBING, ORDINARY_FIELDS = frozenset(_PLUMBING.split()), frozenset(_ORDINARY_FIELDS.split())
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_VALUE = re.compile(rf"{_UUID}|\b(?=[a-f]*[0-9])[0-9a-f]{{6,}}\b|[0-9]+", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+|[^\x00-\x7f]")
_TOKEN = re.compile(rf"(?P<value>{_VALUE.pattern})|(?P<word>[^\W\d_]+)|\s+|.", re.IGNORECASE)
_LOGGER = re.compile(r"(?<=[-:\[|]) ?(?:root|main|__main__) ?(?=[-:\]|])")
_CLOCK = re.compile(r"\W*[0-9]+[-:/][0-9][-0-9:/., TZ]*\W*")
_MOST_SHAPES, _MOST_SHOWN, _LONGEST = 200, 10, 300


@dataclass
class UnreadShape:
    place: str
    example: str
    remedies: list[str]
    count: int  # of lines; 0 for a field or a file
    may_be_event: bool  # so that a fault may only seem to be one


def unread_file(path: str) -> UnreadShape:
    remedies = ["name the files to read, in place of their folder"]
    return UnreadShape(path, "all of it", remedies, 0, True)


class Unread:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.shapes: dict[str, UnreadShape] = {}

    def is_plumbing(self, text: str, also: frozenset[str] = frozenset()) -> bool:
        words = {word.lower() for word in _WORD.findall(_VALUE.sub(" ", _LOGGER.sub("", text)))}
        if not words:  # a number on its own may be the result
            return not _VALUE.search(text) or bool(re.search(r"[0-9][.:][0-9]", text))
        return words - also <= PLUMBING and words.isdisjoint(self._vocabulary.renamed - also)

    def text(self, place: Place, text: str, whole: bool = True) -> None:
        """A line, or what the patterns leave of one."""
        text = text[clock.end() :] if (clock := _CLOCK.match(text)) and whole else text
        text = text.strip()[:_LONGEST]
        if known := self.shapes.get(key := _VALUE.sub("0", text)):
            known.count += 1
            return
        plain, reading = self._patterns(text)
        remedies = [f"to read it: --pattern {shlex.quote(reading)}"] * bool(reading and whole)
        remedies.append(f"to pass over it: --pattern {shlex.quote(f'(?P<ignore>{plain})')}")
        self.add(
            key, UnreadShape(str(place), text, remedies, 1, whole and self._may_be_event(text))
        )

    def word(
        self, place: Place, sort: str, word: str, choices: str | None, is_line: bool = False
    ) -> None:
        """An event or a field that has no meaning yet."""
        remedies = [f"to read it: --rename {shlex.quote(word[:40])}={choices}"]
        if choices is None:
            remedies = ["if it tells who leads: log an id, or true or false, as `leader` instead"]
        remedies.append(f"to pass over it: --rename {shlex.quote(f'{word[:40]}=ignore')}")
        example = f"the {sort} `{word[:40]}`"
        self.add(example, UnreadShape(str(place), example, remedies, int(is_line), is_line))

    def repeated(self, place: Place, name: str) -> None:
        """A name that one JSON object has twice, with different values."""
        if self._vocabulary.columns([name]):
            example = f"the first of two values of `{name[:40]}`"
            self.add(example, UnreadShape(str(place), example, ["log each field once"], 1, True))

    def add(self, key: str, shape: UnreadShape) -> None:
        if key not in self.shapes and len(self.shapes) >= _MOST_SHAPES:
            key, shape.example = "", "lines of yet other shapes"
        if (known := self.shapes.setdefault(key, shape)) is not shape:
            known.count += shape.count
            known.may_be_event |= shape.may_be_event

    def _may_be_event(self, text: str) -> bool:
        known = self._vocabulary
        words = _WORD.findall(text)
        # That a node has ended explains no fault.
        is_step = any(known.event(x) not in (None, EXIT, STOP) or x.isupper() for x in words)
        return is_step or bool(_VALUE.search(text))

    def _patterns(self, text: str) -> tuple[str, str]:
        """One that matches lines like this, and the same with a guess at the groups, if any."""
        known, plain, named = self._vocabulary, [], []
        groups: set[str] = set()
        expected = None  # what the last telling word says that the next value is
        for token in _TOKEN.finditer(text):
            part, group = re.sub(r"([.^$*+?{}\[\]\\|()])", r"\\\1", token[0]), None
            if token["value"]:
                part = r"\d+" if token[0].isdecimal() else "[0-9a-f-]+"
                group, expected = expected, None
            elif token[0].isspace():
                part = r"\s+"
            elif word := token["word"]:
                column = next(iter(known.columns([word])), None)
                if known.event(word) in ("send", "receive") and "event" not in groups:
                    group = "event"
                elif known.message_word(word) and "event" in groups and "type" not in groups:
                    group, expected = "type", "id"
                elif column and column not in ("event", "message") and expected != "leader":
                    expected = "id" if expected == "id" and "id" not in groups else column
            plain.append(part)
            named.append(f"(?P<{group}>{part})" if group and group not in groups else part)
            groups |= {group} if group else set()
        readable = "leader" in groups or {"event", "id"} <= groups
        return "".join(plain), "".join(named) * readable


@dataclass(kw_only=True)
class ReadLogs(Logs):
    """With what the reading left over."""

    unread: Unread
    excuses: list[UnreadShape] = field(default_factory=list)  # may explain a fault, and hide none


def describe(shapes: list[UnreadShape]) -> Iterator[str]:
    if shapes:
        yield "This was not read, and may bear on the outcome:"
    for each in shapes[:_MOST_SHOWN]:
        times = f" ({counted(each.count, 'line')})" * (each.count > 1)
        yield f"  {each.place}: {each.example}{times}"
        yield from (f"    {remedy}" for remedy in each.remedies)
    if len(shapes) > _MOST_SHOWN:
        yield f"  and {counted(len(shapes) - _MOST_SHOWN, 'more shape')}"
