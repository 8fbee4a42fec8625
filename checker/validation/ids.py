"""Ids as logs write them. The model takes integers, so a text id is spelt out as a long one."""

import re
from collections.abc import Iterable
from typing import Any

from model.rings import MAX_ID_DIGITS, Ring, as_ring
from spec.errors import InputError

MAX_TEXT_BYTES = 80
_FIRST_TEXT = 1 << 8 * MAX_TEXT_BYTES  # beyond any id that is a number
_SPELT_OUT = re.compile(rf"[0-9]{{{len(str(_FIRST_TEXT))},}}")
_NUMERAL = re.compile(
    rf"(?:[a-z]+[-_ #]?)?(?P<n>[0-9]{{1,{MAX_ID_DIGITS}}})"
    rf"|(?P<signed>[+-]?[0-9]{{1,{MAX_ID_DIGITS}}})(?:[.,]0{{1,2}})?",
    re.IGNORECASE,
)
_TEXT = re.compile(r"(?![0-9]+\.[0-9]*$)\w[\w.:@-]*")


class NotANumber(InputError):
    """The ids may be text."""


def number_id(value: object) -> int:
    """8, "8", "8.0", "n8" and "node-8" are all 8."""
    if type(value) is int:
        return value
    text = str(value).strip()
    if text.isdecimal() and len(text) <= MAX_ID_DIGITS:
        return int(text)
    if match := _NUMERAL.fullmatch(text.replace("\N{MINUS SIGN}", "-")):
        return int(match["n"] or match["signed"])
    # Punctuation that a pattern took along, as in `8.` or `(8)`, does not make a number text.
    if (bare := text.strip("\"'()[],;.:!")) != text:
        return number_id(bare)
    raise NotANumber(f"{text[:40]!r} is not an id like the others, such as 8 or n8")


def text_id(value: object) -> int:
    """The integers are in the order of the texts."""
    text = str(value).strip().strip("\"'(){}[],;.:!")
    if not _TEXT.fullmatch(text) or len(text.encode()) > MAX_TEXT_BYTES:
        raise InputError(
            f"{text[:40]!r} is not an id. An id is an integer, or one word of up to "
            f"{MAX_TEXT_BYTES} bytes"
        )
    return _FIRST_TEXT + int.from_bytes(text.encode().ljust(MAX_TEXT_BYTES, b"\0"))


def is_text(id: int) -> bool:
    return _FIRST_TEXT <= id < 2 * _FIRST_TEXT


def written(id: Any) -> Any:
    """The text of a text id. Anything else stays as it is."""
    if type(id) is not int or not is_text(id):
        return id
    return (id - _FIRST_TEXT).to_bytes(MAX_TEXT_BYTES).rstrip(b"\0").decode(errors="replace")


def as_written(sentence: str) -> str:
    return _SPELT_OUT.sub(lambda digits: str(written(int(digits[0][:1000]))), sentence)


def is_number(value: object) -> bool:
    try:
        number_id(value)
    except NotANumber:
        return False
    return True


def read_ring(ring: str | Iterable[int | str]) -> Ring:
    given = ring if isinstance(ring, str) else list(ring)
    if isinstance(given, str) and re.search(r"[^\W\d]", given):
        given = re.findall(r"[^\s,;\[\](){}]+", re.sub(r"-+>|=>|→", " ", given))
    if isinstance(given, str) or not any(isinstance(id, str) for id in given):
        return as_ring(given)  # type: ignore[arg-type]
    read = number_id if all(map(is_number, given)) else text_id
    return as_ring([read(id) for id in given])
