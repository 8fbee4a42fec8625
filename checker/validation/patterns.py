"""A user's regular expressions, for lines of a log and for messages on the wire."""

import re

from checker.validation.vocabulary import FIELDS, IGNORE, Vocabulary
from spec.errors import InputError, unknown_name


def compile_pattern(pattern: str, vocabulary: Vocabulary) -> re.Pattern[str]:
    # Most other languages write a named group as (?<name>...).
    pythonic = re.sub(r"(?<!\\)\(\?<(?=[A-Za-z_])", "(?P<", pattern)
    try:
        compiled = re.compile(pythonic, re.IGNORECASE)
    except (re.error, RecursionError, OverflowError) as error:
        raise InputError(f"--pattern is not a regular expression: {error}.") from error
    for name in compiled.groupindex:
        if not vocabulary.columns([name]) and name not in ("time", IGNORE):
            raise unknown_name("group in --pattern", name, FIELDS)
    groups = {*compiled.groupindex, *vocabulary.columns(compiled.groupindex)}
    if not groups & {"event", "type", "message", "leader", "node", IGNORE}:
        raise InputError(
            "--pattern needs a group named event, type, message, leader or node: (?P<type>\\w+)."
        )
    return compiled
