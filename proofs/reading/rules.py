"""A protocol's rules as data: what symbolic execution finds, with no Python left in it."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, TypeAlias

from proofs.reading.symbols import ANY_SIGN, Signs, sign

Trigger: TypeAlias = Literal["start", "election", "elected"]
# A flag, with the values that it may have; or two ids, with the ways in which they may compare.
Guard: TypeAlias = dict[str | tuple[str, str], Signs]
_EITHER: Signs = frozenset({False, True})


def identifier(text: str) -> str:
    """A name that is safe in a script and in a document. Different texts stay different."""
    return re.sub(r"[^A-Za-z0-9_-]", lambda match: f"${ord(match[0]):x}$", text)


def text_of(identifier: str) -> str:
    return re.sub(r"\$(\w+)\$", lambda match: chr(int(match[1], 16)), identifier)


def rule_name(text: str) -> str:
    """As safe, and easier to read. Two rules that end up with one name count as one."""
    return re.sub(r"[^A-Za-z0-9_-]+", "_", text)[:60] or "unnamed"


class Local(NamedTuple):
    """The state of one process. An id means nothing unless its flag says that it is set."""

    flags: dict[str, bool]
    ids: dict[str, int]


class Case(NamedTuple):
    """One branch of a rule. Ids go by name: `me`, `x` (the one received), or a variable's."""

    rule: str
    trigger: Trigger
    guard: Guard
    # Of each variable, the terms that its new value equals. Its own name means "unchanged".
    # An id that is not set afterwards is left out.
    updates: dict[str, frozenset[str]]
    sends: tuple[tuple[Trigger, str], ...]
    place: str

    def applies(self, trigger: Trigger, flags: Mapping[str, bool], ids: Mapping[str, int]) -> bool:
        def seen(key: str | tuple[str, str]) -> int:
            return flags[key] if isinstance(key, str) else sign(ids[key[0]], ids[key[1]])

        return trigger == self.trigger and all(seen(k) in kept for k, kept in self.guard.items())

    def new(self, variable: str) -> str:
        terms = self.updates.get(variable, {variable})
        return variable if variable in terms else min(terms)


class RuleOutcome(NamedTuple):
    rule: str
    after: Local
    sends: tuple[tuple[Trigger, int], ...]


class StateField(NamedTuple):
    """How the variables stand for one field of a process's state."""

    flags: dict[str, str]  # for each value but None, as Python writes it
    id: str | None  # the variable, if it may hold an id


class Rules(NamedTuple):
    """Here the larger id is always the better. Where the smallest wins, ids are mirrored."""

    flags: tuple[str, ...]
    ids: dict[str, str]  # each variable that holds an id, with the flag that says it is set
    initial: dict[str, str]
    cases: tuple[Case, ...]
    shows_flag: bool
    fields: dict[str, StateField]
    smallest_wins: bool
    epoch: int  # the one that all stay in

    def mirrored(self) -> "Rules":
        def turned(guard: Guard) -> Guard:
            return {
                key: kept if isinstance(key, str) else frozenset(-each for each in kept)
                for key, kept in guard.items()
            }

        return self._replace(cases=tuple(x._replace(guard=turned(x.guard)) for x in self.cases))

    def mirror(self, id: int, size: int) -> int:
        """Between a real id in a ring of 1 to `size` and the one in these rules, either way."""
        return size + 1 - id if self.smallest_wins else id

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(case.rule for case in self.cases))

    @property
    def most_sends(self) -> int:
        return max([1, *(len(case.sends) for case in self.cases)])

    def held(self, local: Local) -> dict[str, int]:
        """The ids that are set."""
        return {name: id for name, id in local.ids.items() if local.flags[self.ids[name]]}

    def outcomes(self, trigger: Trigger, me: int, before: Local, x: int) -> list[RuleOutcome]:
        """What the rules do with actual ids: one outcome, or none for a start that is barred."""
        ids = dict.fromkeys(self.ids, 0) | before.ids | {"me": me, "x": x}
        truth = before.flags | {"true": True, "false": False}
        found = []
        for case in self.cases:
            if case.applies(trigger, before.flags, ids):
                flags = {name: truth[case.new(name)] for name in self.flags}
                held = {name: ids[case.new(name)] for name in self.ids}
                sends = tuple((kind, ids[name]) for kind, name in case.sends)
                found.append(RuleOutcome(case.rule, Local(flags, held), sends))
        return found


def merged(cases: Iterable[Case]) -> list[Case]:
    """Joins the cases that do the same and whose guards differ in one place, while any do."""
    result = list(cases)
    keys = list(dict.fromkeys(key for case in result for key in case.guard))
    while True:
        before = len(result)
        for key in reversed(keys):
            result = _merged_on(key, result)
        if len(result) == before:
            return result


def _merged_on(key: str | tuple[str, str], cases: list[Case]) -> list[Case]:
    everything = _EITHER if isinstance(key, str) else ANY_SIGN
    groups: dict[object, list[Case]] = {}
    for case in cases:
        rest = {other: kept for other, kept in case.guard.items() if other != key}
        alike = groups.setdefault(
            (case.rule, case.trigger, case.sends, frozenset(rest.items())), []
        )
        for index, other in enumerate(alike):
            shared = case.updates.keys() & other.updates.keys()
            common = {name: case.updates[name] & other.updates[name] for name in shared}
            if all(common.values()):
                kept = case.guard.get(key, everything) | other.guard.get(key, everything)
                guard = rest if kept == everything else rest | {key: kept}
                updates = other.updates | case.updates | common
                alike[index] = other._replace(guard=guard, updates=updates)
                break
        else:
            alike.append(case)
    return [case for alike in groups.values() for case in alike]
