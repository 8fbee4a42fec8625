"""A ring as it was seen, as a run of the model: so the one judge decides, and the page draws it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from string import punctuation
from typing import Any, NamedTuple

from checker.sockets.reading import NOBODY, Passage
from checker.sockets.ring_run import RingSeen
from model.files.protocol_loader import AddedProperties
from model.parts.part import Action
from model.runs.trace import Trace
from model.scenario import Scenario
from model.system import System
from spec import programs  # a property that this file named would always be claimed
from spec.own import ADDED
from spec.properties import AGREEMENT, MAXIMALITY, TERMINATION, UNIQUENESS, Property
from spec.protocol import Elected, Election, Message, Protocol, Reaction, Setup

OUTCOMES = UNIQUENESS, MAXIMALITY, TERMINATION, AGREEMENT
_INTEGER = re.compile(r"[-+]?[0-9]{1,100}")
_DENIAL = re.compile(r"\b(?:not?|false)\b|n't", re.IGNORECASE)
_SHORTENED = 4  # characters, at least
_NEVER = 10**12  # later than any event
_NO_LINK_BOUND = 1_000_000


class Judging(NamedTuple):
    """What a description and the options say about how runs are to be judged."""

    must_exit: bool
    shows_leaders: bool  # in its output. Otherwise a node knows what was announced to it
    smallest_wins: bool
    skip: tuple[str, ...]
    text_order: Callable[[str], Any] = str

    @property
    def properties(self) -> list[Property]:
        return [*OUTCOMES, *[programs.exits] * self.must_exit]


@dataclass(frozen=True)
class Observed:
    leader: int | None = None
    exited: bool = False
    _steps: int = 0


@dataclass
class _Turn:
    """One step of one node."""

    time: float
    received: Message
    rule: str
    sends: list[Message]


class Playback(Protocol[Observed]):
    """Each node does, step by step, what it was seen to do."""

    name = "socket program"
    properties = tuple(each.name for each in OUTCOMES)
    rules = {
        "start": "It sends its own id.",
        "receive": "A message is passed to it. What it sends next is put down to that.",
        "unreachable": "It takes no connection, so the message never gets there.",
    }

    def __init__(self, reactions: dict[int, list[Reaction[Observed]]], judging: Judging) -> None:
        self._reactions, self._sign = reactions, -1 if judging.smallest_wins else 1
        vars(self)[ADDED] = AddedProperties((programs.exits,) * judging.must_exit, None)

    def initial(self, me: int, setup: Setup) -> Observed:
        return self._reactions[me][0].state

    def _next(self, me: int, state: Observed) -> Reaction[Observed]:
        later = self._reactions[me][state._steps + 1 :]
        return later[0] if later else Reaction("unreachable", state)

    def can_start(self, me: int, state: Observed) -> bool:
        return self._next(me, state).rule == "start"

    def start(self, me: int, state: Observed) -> Reaction[Observed]:
        return self._next(me, state)

    def receive(self, me: int, state: Observed, message: Message) -> Reaction[Observed]:
        return self._next(me, state)

    def merit(self, id: int) -> int:
        return self._sign * id


class RecordedRun:
    def __init__(self, seen: RingSeen, judging: Judging) -> None:
        self.seen, self._judging = seen, judging
        self.names = [self._name_of(at) for at in range(len(seen.nodes))]  # None if it never shows
        self._numbers = self._numbered()
        self.ring = tuple(
            -at - 1 + min(self._numbers.values(), default=0)
            if name is None or name in self.names[:at]
            else self._numbers[name]
            for at, name in enumerate(self.names)
        )
        self.best = (min if judging.smallest_wins else max)(self.ring)
        turns = {me: self._turns(at) for at, me in enumerate(self.ring)}
        reactions = {me: self._reactions(at, turns[me]) for at, me in enumerate(self.ring)}
        in_order = sorted(
            ((x.time, me, x) for me in self.ring for x in turns[me]), key=lambda x: x[0]
        )
        actions = (
            Action("start", me) if x.received is None else Action("deliver", me, x.received)
            for _, me, x in in_order
        )
        scenario = Scenario(max_link=_NO_LINK_BOUND, skip=judging.skip)
        self.trace = Trace.of(System(Playback(reactions, judging), self.ring, scenario), actions)

    @property
    def ranks(self) -> tuple[int, ...] | None:
        """Of the ids, if they are all known and differ. 1 is the worst."""
        if None in self.names or len(set(self.names)) < len(self.names):
            return None
        worst_first = sorted(self.ring, reverse=self._judging.smallest_wins)
        return tuple(worst_first.index(id) + 1 for id in self.ring)

    def legend(self) -> str:
        """Where the numbers in the run are not the program's own ids."""
        strangers = ((me, x) for x, me in self._numbers.items() if me not in self.ring)
        pairs = [*zip(self.ring, self.names, strict=True), *strangers]
        return ", ".join(
            f"{me} is {x or 'a node that never showed its id'}" for me, x in pairs if x != str(me)
        )

    def _name_of(self, at: int) -> str | None:
        """As it was given, or as it says, or else the first id that it sends and never got."""
        node, arrivals = self.seen.nodes[at], self.seen.nodes[at - 1].sent
        if node.given_id is not None:
            return str(node.given_id)
        own = (x.id for x in node.sent if not (x.is_announcement or _is_passed_on(x, arrivals)))
        return node.said.owner or next(own, None)

    def _numbered(self) -> dict[str, int]:
        """Integers stand for themselves, and other ids for their places in the order."""
        names = {name for name in self.names if name is not None}
        if all(map(_INTEGER.fullmatch, names)):
            return {name: int(name) for name in names}
        return {x: place for place, x in enumerate(sorted(names, key=self._judging.text_order), 1)}

    def number(self, name: str) -> int:
        if name not in self._numbers:
            is_plain = _INTEGER.fullmatch(name) and all(map(_INTEGER.fullmatch, self._numbers))
            self._numbers[name] = (
                int(name) if is_plain else max(*self.ring, *self._numbers.values()) + 1
            )
        return self._numbers[name]

    def _message(self, passage: Passage) -> Message:
        return (Elected if passage.is_announcement else Election)(self.number(passage.id))

    def _turns(self, at: int) -> list[_Turn]:
        """A send is put down to the latest message passed to the node, or else to its start."""
        turns: list[_Turn] = []
        for each in self.seen.nodes[at - 1].sent:
            time = _NEVER + each.sent_at if each.passed_at is None else each.passed_at
            rule = "unreachable" if each.passed_at is None else "receive"
            latest = max([time, *(x.time for x in turns[-1:])])  # a link keeps its order
            turns.append(_Turn(latest, self._message(each), rule, []))
        has_stood = False
        for each in self.seen.nodes[at].sent:
            message, before = self._message(each), [x for x in turns if x.time < each.sent_at]
            stands = message == Election(self.ring[at]) and not has_stood
            has_stood |= stands
            if stands or not before:
                before.append(_Turn(each.sent_at - 0.5, None, "start", []))
                turns.insert(len(before) - 1, before[-1])
            before[-1].sends.append(message)
        return turns

    def _id_in(self, text: str) -> str | None:
        """A pattern may catch a full stop with it, and a long one may be cut short."""
        bare = text.strip(punctuation.replace("-", "")).lower()
        if _INTEGER.fullmatch(bare) and all(map(_INTEGER.fullmatch, filter(None, self.names))):
            return bare
        bare = bare.replace("-", "")
        for name in filter(None, self.names):
            plain = name.lower().replace("-", "")
            if plain == bare or (len(bare) >= _SHORTENED and plain.startswith(bare)):
                return name
        return None

    def _said(self, at: int) -> list[str | None]:
        """The ids that it names as leader, less a placeholder at first. None is the node itself."""
        texts = self.seen.nodes[at].said.leaders
        ids = [x and self._id_in(x) for x in texts if x is None or self._id_in(x)]
        return list(dropwhile(lambda x: x in ("-1", "0") and x not in self.names, ids))

    def leader_of(self, at: int) -> int | None:
        """If it names several, a wrong one is not made good by the right one."""
        node, arrivals = self.seen.nodes[at], self.seen.nodes[at - 1].sent
        heard = [x.id for x in arrivals if x.is_announcement and x.passed_at is not None]
        told = [x.id for x in node.sent if x.is_announcement]
        said = self._said(at)
        # To announce what nobody has announced to it, a node must believe it.
        issued = [x.id for x in node.sent if x.is_announcement and not _is_passed_on(x, arrivals)]
        names = [*said, *issued] if self._judging.shows_leaders else [*heard, *told]
        named = [self.ring[at] if x is None else self.number(x) for x in names]
        knows = named and not node.said.forgets
        return next((x for x in named if x != self.best), self.best if knows else None)

    def unread_outcome(self, at: int) -> str | None:
        """An unread line that could change the outcome, or a leader that is no id."""
        if self.ranks is None:
            return None
        for text in (x for x in self.seen.nodes[at].said.leaders if x and not self._id_in(x)):
            return text
        winner = re.escape(str(self.names[self.ring.index(self.best)]))
        for line in (x for x in self.seen.nodes[at].said.unread if not _DENIAL.search(x)):
            is_right = self.ring[at] == self.best or re.search(rf"(?<![\w-]){winner}\b", line)
            could_name = self.leader_of(at) is None and re.search("(?i)lead|winner|coord", line)
            if could_name or not is_right or NOBODY.search(line):
                return line
        return None

    def _reactions(self, at: int, turns: Sequence[_Turn]) -> list[Reaction[Observed]]:
        """The first stands for the outset."""
        leader, node = self.leader_of(at), self.seen.nodes[at]
        steps = [x for x in turns if x.rule != "unreachable"]
        hears = (
            n for n, x in enumerate(steps, 1) if Elected(leader or 0) in (x.received, *x.sends)
        )
        learns_at = next(hears, len(steps))

        def after(count: int) -> Observed:
            has_left = node.status is not None and count >= len(steps)
            return Observed(leader if count >= learns_at else None, has_left, count)

        taken = (Reaction(x.rule, after(count), *x.sends) for count, x in enumerate(turns, 1))
        return [Reaction("", after(0)), *taken]


def _is_passed_on(sent: Passage, arrivals: Sequence[Passage]) -> bool:
    return any(x[:2] == sent[:2] and x.sent_at < sent.sent_at for x in arrivals)
