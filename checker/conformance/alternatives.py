"""Finds other declarations under which a program that fails is right."""

import dataclasses
from collections.abc import Iterator
from contextlib import closing, nullcontext
from itertools import combinations
from typing import Any

from checker.conformance.examination import Examination
from checker.conformance.oracle import Oracle
from checker.conformance.result import Conformance
from checker.conformance.searching import Searcher
from spec.errors import InputError
from spec.properties import AGREEMENT, MAXIMALITY

_HISTORIES, _SECONDS = 5_000, 10  # for all of them together
_STARTS: tuple[dict[str, Any], ...] = (
    {"start": "eventually"},
    {"everyone_starts": True},
    {"start": "one"},
)


def holds_with(found: Conformance, oracle: Oracle) -> str | None:
    """The fewest options to add, as they are typed. Each is checked in full."""
    how = found.misbehaviour
    if found.verdict != "violated" or found.fails_only_with_more or oracle.limit:
        return None
    if oracle.unreliable or (how and how.kind != "message-budget"):
        return None
    oracle.forgives = False
    oracle.ration(_HISTORIES, _SECONDS)
    for changes in sorted(_candidates(found), key=len):
        if oracle.is_spent:
            break
        try:
            settings = dataclasses.replace(found.settings, **changes)
        except InputError:  # they do not go with those that were given
            continue
        # Other ids are other lines, to which the answers are not known.
        is_same = settings.naming.are_text == found.settings.naming.are_text
        with nullcontext(oracle) if is_same else closing(Oracle(found.program, settings)) as asked:
            if not is_same:
                asked.ration(_HISTORIES, _SECONDS)
            searcher = Searcher(asked, settings, None)
            if Examination(Conformance(found.program, settings), searcher).would_hold():
                return " ".join(_typed(name, value) for name, value in changes.items())
    return None


def _candidates(found: Conformance) -> Iterator[dict[str, Any]]:
    """Only those that bear on what went wrong."""
    settings, broken = found.settings, found.traces.keys()
    flags = ["smallest_wins", "best_among_starters"] * (MAXIMALITY.name in broken)
    flags += ["no_announcement"] * (AGREEMENT.name in broken)
    flags = [name for name in flags if not getattr(settings, name)]
    starts = () if settings.everyone_starts or settings.start != "idle" else _STARTS
    for size in range(len(flags) + 1):
        for declared in (dict.fromkeys(names, True) for names in combinations(flags, size)):
            for start in {}, *starts:
                # With one starter as the best, a node that crowns itself would be right.
                is_empty = start.get("start") == "one" and "best_among_starters" in declared
                if (declared or start) and not is_empty:
                    yield declared | start
    if MAXIMALITY.name in broken and not settings.naming.are_text:
        yield {"string_ids": True}


def _typed(name: str, value: object) -> str:
    return f"--{name.replace('_', '-')}" + ("" if value is True else f" {value}")
