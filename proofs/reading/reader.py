"""Reads the rules from a protocol's handlers, by running them on symbolic ids.

It begins with the initial state, and runs every handler on every shape of state and of message
that a handler has produced, until no new shape turns up.
"""

import dataclasses
from functools import partial
from typing import Any, NamedTuple

from proofs.reading.calls import Calls, Unreadable
from proofs.reading.comparison import compare
from proofs.reading.rules import Case, Guard, Rules, Trigger, merged, rule_name
from proofs.reading.shapes import Layout, Shape, View, sets_in, view
from proofs.reading.symbols import Id, NegatedId, Path, Unsupported, every_path, name_of
from spec.protocol import Either, Meaning, Protocol, Reaction, Send, Setup, Status, Write

MAX_SHAPES = 64
MAX_IDS_IN_A_STATE = 3
MAX_SENDS = 4
_TRIGGERS: dict[str, Trigger] = {"candidate": "election", "announcement": "elected"}
_PLAIN_RING = (
    "knows",
    "knows_size",
    "anonymous",
    "acknowledged",
    "needs_majority",
    "starters_only",
)


class _Found(NamedTuple):
    """One path through a handler."""

    path: Path
    trigger: Trigger
    rule: str
    before: View
    after: View
    sends: tuple[tuple[Trigger, str], ...]
    place: str


def read_rules(protocol: Protocol[Any]) -> Rules:
    """The rules, which have been compared with concrete calls. Raises `Unreadable`."""
    reader = _Reader(protocol)
    try:
        rules, layout = reader.read()
    except Unsupported as error:
        raise Unreadable(reader.call.place, str(error)) from None
    compare(reader.call, rules, layout, reader.states, reader.messages)
    return rules.mirrored() if rules.smallest_wins else rules


class _Reader:
    def __init__(self, protocol: Protocol[Any]) -> None:
        self.call = Calls(protocol)
        self.states: list[Shape] = []
        self.messages: dict[Trigger, Shape] = {}
        self._shows_flag, self._smallest_wins = True, False
        self._has_sets = False
        self._epoch: int | None = None

    def read(self) -> tuple[Rules, Layout]:
        me = Id("me", Path(("me",), []))
        self._require_plain_ring(me)
        state = self.call("initial", me, Setup())
        if dataclasses.is_dataclass(state) and sets_in(state):
            self.call, self._has_sets = Calls(self.call.protocol, has_sets=True), True
            me._path.may_hash = True
        initial = self._view(me, state)
        found: list[_Found] = []
        done: list[tuple[Shape, Trigger]] = []
        while inputs := [pair for pair in self._inputs() if pair not in done]:
            for shape, trigger in inputs:
                names = ("me", *shape.ids) if trigger == "start" else ("x", "me", *shape.ids)
                found += filter(None, every_path(names, partial(self._follow, shape, trigger)))
            done += inputs
        layout = Layout([initial, *(seen for each in found for seen in (each.before, each.after))])
        known = [rule_name(str(name)) for name in self.call.protocol.rules]
        cases = merged(_case(layout, each) for each in found)
        cases.sort(key=lambda case: known.index(case.rule) if case.rule in known else len(known))
        first = _terms(layout, initial)
        about = self._shows_flag, layout.fields, self._smallest_wins, self._epoch or 0
        return Rules(layout.flags, layout.ids, first, tuple(cases), *about), layout

    def _inputs(self) -> list[tuple[Shape, Trigger]]:
        triggers: list[Trigger] = ["start", *self.messages]
        return [(state, trigger) for state in self.states for trigger in triggers]

    def _require_plain_ring(self, me: Id) -> None:
        for attribute in _PLAIN_RING:
            if (value := getattr(self.call.protocol, attribute)) != getattr(Protocol, attribute):
                raise Unreadable(
                    self.call.place_of(attribute),
                    f"it has {attribute} = {value!r}, and the proofs are about a ring of processes "
                    "that know only their successor and elect the largest of all",
                )
        if type(merit := self.call("merit", me)) not in (Id, NegatedId):
            raise Unsupported("the largest id wins or the smallest, so `merit` is `id` or `-id`")
        self._smallest_wins = type(merit) is NegatedId

    def _follow(self, shape: Shape, trigger: Trigger, path: Path) -> _Found | None:
        path.may_hash = self._has_sets
        me, state = Id("me", path), shape.filled(lambda name: Id(name, path))
        before = self._view(me, state)
        if trigger != "start":
            message = self.messages[trigger].filled(lambda _: Id("x", path))
            reaction = self.call("receive", me, state, message)
        elif type(may := self.call("can_start", me, state)) is not bool:
            raise Unsupported("`can_start` returns neither True nor False")
        elif may:
            reaction = self.call("start", me, state)
        else:
            return None
        place = self.call.place
        if isinstance(reaction, Either):
            raise Unsupported("it returns several reactions, and the proofs are about one a step")
        if type(reaction) is not Reaction or type(reaction.rule) is not str:
            raise Unsupported("it returns no Reaction(rule, state, *sends). Every branch needs one")
        if len(reaction.sends) > MAX_SENDS:
            raise Unsupported(f"it sends more than {MAX_SENDS} messages in one step")
        sends = tuple(self._sent(message, place) for message in reaction.sends)
        self.call.place = place
        after = self._view(me, reaction.state)
        return _Found(path, trigger, rule_name(reaction.rule), before, after, sends, place)

    def _view(self, me: Id, state: object) -> View:
        shape = Shape.of(state, me if self._has_sets else None)
        if shape not in self.states:
            self._admit(shape)
        if self.call("timers", me, state) != () or self.call("heartbeat", me, state) is not None:
            raise Unsupported("it has timers or heartbeats, and a step is a start or a delivery")
        status = self.call("status", me, state)
        if type(status) is not Status or not (status.leader is None or name_of(status.leader)):
            raise Unsupported("it gives a status whose leader is neither an id nor None")
        if self._epoch is None and type(status.epoch) is int:
            self._epoch = status.epoch
        if name_of(status.epoch) or status.epoch != self._epoch:
            raise Unsupported("it moves between epochs, and the proofs are about a single election")
        self._shows_flag &= status.participant is not None
        return view(status, state, me)

    def _admit(self, shape: Shape) -> None:
        self.states.append(shape)
        first = self.states[0]
        if (
            shape.kind is not first.kind
            or len(shape.fields) != len(first.fields)
            or shape.sets != first.sets
        ):
            raise Unsupported("it makes a state of another type than the initial one")
        if len(shape.ids) > MAX_IDS_IN_A_STATE:
            raise Unsupported(f"it makes a state that holds more than {MAX_IDS_IN_A_STATE} ids")
        if len(self.states) > MAX_SHAPES:
            raise Unsupported(
                f"apart from its ids the state takes over {MAX_SHAPES} values, as a counter does"
            )

    def _sent(self, message: object, place: str) -> tuple[Trigger, str]:
        self.call.place = place
        shape = Shape.of(message)
        meaning = None if shape.kind in (Send, Write) else self.call("meaning", message)
        if (
            type(meaning) is not Meaning
            or meaning.kind not in _TRIGGERS
            or (name := name_of(meaning.id)) is None
            or name_of(meaning.epoch)
            or meaning.epoch != self._epoch
            or len(shape.ids) != 1
            or self.messages.setdefault(_TRIGGERS[meaning.kind], shape) != shape
        ):
            raise Unreadable(
                place,
                f"it sends a {shape.kind.__name__} that the proofs do not know. They know one "
                "form of candidate and one of announcement, each with one process's id",
            )
        return _TRIGGERS[meaning.kind], name


def _terms(layout: Layout, seen: View) -> dict[str, str]:
    flags, ids = layout.split(seen)
    names = {variable: str(name_of(id)) for variable, id in ids.items()}
    return {flag: str(value).lower() for flag, value in flags.items()} | {
        variable: layout.aliases.get(name, name) for variable, name in names.items()
    }


def _case(layout: Layout, found: _Found) -> Case:
    def known_as(name: str) -> str:
        return layout.aliases.get(name, name)

    flags, _ = layout.split(found.before)
    guard: Guard = {
        (known_as(left), known_as(right)): signs
        for (left, right), signs in found.path.comparisons.items()
    }
    guard |= {flag: frozenset({value}) for flag, value in flags.items()}
    before = _terms(layout, found.before)
    updates = {
        variable: frozenset({term, variable} if before.get(variable) == term else {term})
        for variable, term in _terms(layout, found.after).items()
    }
    sends = tuple((kind, known_as(name)) for kind, name in found.sends)
    return Case(found.rule, found.trigger, guard, updates, sends, found.place)
