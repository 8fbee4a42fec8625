"""What each handler may return."""

import math
from collections.abc import Hashable, Iterator
from enum import Enum
from fractions import Fraction
from typing import Any

from model.values import difference, flaw, quote, require_printable
from model.vetting.spelling import misspelt_field
from spec.facts import ANOTHER
from spec.protocol import (
    Either,
    From,
    Meaning,
    Protocol,
    Reaction,
    Send,
    Side,
    Status,
    Timer,
    Write,
)

MAX_SENDS = 10_000
MAX_CHOICES = 1_000
MAX_TIMER_LENGTH = 100
_REACTIONS = frozenset({"start", "receive", "timeout", "send_failed", "recover", "reconfigure"})
_KINDS = ("candidate", "announcement", "other")


def wrong_shape(protocol: Protocol[Any], handler: str, answer: Any) -> str | None:
    """What is wrong with an answer, as the rest of a sentence that begins with the call."""
    wanted: str | None = None
    match handler:
        case _ if handler in _REACTIONS and isinstance(answer, Either):
            return _wrong_choice(protocol, answer)
        case _ if handler in _REACTIONS:
            return _wrong_reaction(protocol, answer)
        case "can_start" | "accepts" if not isinstance(answer, bool):
            wanted = "True or False"
        case "status":
            wanted = _wanted_status(answer, protocol.anonymous)
        case "meaning" if answer is not None:
            wanted = _wanted_meaning(answer, protocol.anonymous)
        case "timers":
            wanted = _wanted_timers(answer, protocol.names_peers)
        case "heartbeat" if answer is False or isinstance(answer, Send | Write | Reaction):
            wanted = "a bare message, which goes to every peer, or None"
        case "leftovers" if type(answer) is not tuple or not all(map(_is_message, answer)):
            wanted = "a tuple of bare messages"
    return wanted and f"returned {quote(answer)}, not {wanted}"


def _is_message(value: object) -> bool:
    return value is not None and not isinstance(value, Send | Write | From)


def _is_id_or_none(value: object) -> bool:
    return value is None or value is ANOTHER or type(value) is int  # True is an int too, but no id


def _wanted_status(answer: Any, anonymous: bool) -> str | None:
    if anonymous and not (isinstance(answer, Status) and isinstance(answer.leader, bool | None)):
        return "a Status whose leader is True (it leads), False (another does) or None"
    if not isinstance(answer, Status) or not (anonymous or _is_id_or_none(answer.leader)):
        return "a Status whose leader is an id or None"
    if not isinstance(answer.participant, bool | None):
        return "a Status whose participant is True, False or None"
    return None if type(answer.epoch) is int else "a Status whose epoch is an integer"


def _wanted_meaning(answer: Any, anonymous: bool) -> str | None:
    if not isinstance(answer, Meaning):
        return "a Meaning or None"
    if answer.kind not in _KINDS:
        return 'a Meaning whose kind is "candidate", "announcement" or "other"'
    if not _is_id_or_none(answer.id) or (
        answer.id is None and answer.kind != "other" and not anonymous
    ):
        return "a Meaning with an integer id"
    if not _is_id_or_none(answer.issuer):
        return "a Meaning whose issuer is an id or None"
    return None if type(answer.epoch) is int else "a Meaning whose epoch is an integer"


def _wanted_timers(answer: Any, names_peers: bool) -> str | None:
    if type(answer) is not tuple:
        return "a tuple of Timers"
    for timer in answer:
        if not isinstance(timer, Timer) or not isinstance(timer.name, str | Enum):
            return "a tuple of Timers whose names are text"
        if type(timer.length) is not int or not 1 <= timer.length <= MAX_TIMER_LENGTH:
            return f"a tuple of Timers with whole lengths from 1 to {MAX_TIMER_LENGTH}"
        if not _is_id_or_none(timer.watches):
            return "a tuple of Timers that each watch an id or None"
        if timer.watches is not None and not names_peers:
            return 'Timers that watch nobody: watching needs knows = "ring" or "members"'
    if len({(timer.name, timer.watches) for timer in answer}) < len(answer):
        return "Timers that differ in their name or in whom they watch"
    return None


def _wrong_choice(protocol: Protocol[Any], choice: Either[Any]) -> str | None:
    count, weights = len(choice.reactions), choice.weights
    if not 1 <= count <= MAX_CHOICES:
        return f"returned a choice of {count:,} reactions, and not of 1 to {MAX_CHOICES:,}"
    if weights is not None and not (
        len(weights) == count
        and all(type(each) in (int, float, Fraction) and 0 < each < math.inf for each in weights)
    ):
        return f"returned a Draw with the weights {quote(weights)}. Each reaction needs one above 0"
    return next(filter(None, (_wrong_reaction(protocol, x) for x in choice.reactions)), None)


def _wrong_reaction(protocol: Protocol[Any], answer: Any) -> str | None:
    if not isinstance(answer, Reaction) or not isinstance(answer.rule, str):
        hint = ". Does every branch return one?" if answer is None else ""
        if isinstance(answer, list | tuple) and any(isinstance(x, Reaction) for x in answer):
            hint = ". For several, return Either(*reactions) or Draw(*reactions)"
        return f"returned {quote(answer)}, not a Reaction(rule, state, *sends){hint}"
    if len(answer.sends) > MAX_SENDS:
        return f"sent more than {MAX_SENDS} messages in one step"
    for send in answer.sends:
        if isinstance(send, Send):
            if isinstance(send.to, Side) != (protocol.knows == "neighbours"):
                return f'sent {quote(send)}. Send takes a side if and only if knows = "neighbours"'
            if protocol.knows == "successor":
                return 'used Send, which needs knows = "ring" or "members"'
            if type(send.to) not in (int, Side) or not _is_message(send.message):
                return f"sent {quote(send)}, not a Send(id, message)"
        elif isinstance(send, Write):
            if not protocol.guards_resource:
                return 'used Write, which needs "fencing" among its properties'
            if type(send.token) is not int:
                return f"sent {quote(send)}, whose token is not an integer"
        elif isinstance(send, From):
            return "sent the From that it received. Send the message inside it"
        elif send is None:
            return "sent None. To send nothing, leave the message out"
        elif protocol.knows == "members":
            return 'sent to its successor, but has none under knows = "members"'
    return None


class ValuesSeen:
    """The values in a user's answers so far.

    Every table of ours finds a value by `==`. So two values that are equal but differ, as True
    and 1 do, would be taken for each other, and such a pair is refused.
    """

    def __init__(self, protocol: Protocol[Any]) -> None:
        self._first: dict[tuple[str, Hashable], Hashable] = {}
        self._best_merit: list[Any] = []
        self._reads_fields = not protocol.defines("status")

    def objection(self, handler: str, answer: Any) -> str | None:
        """What speaks against the values in an answer of the right shape."""
        if handler == "merit":
            return self._against_merit(answer)
        for role, value in _values_in(handler, answer):
            try:
                if problem := self._against(role, value):
                    return problem
            except RecursionError:
                return _unfit("it is nested too deeply")
        return None

    def _against(self, role: str, value: Any) -> str | None:
        try:
            first = self._first[role, value]
        except Exception:  # it is new, or cannot even be looked up
            return self._admit(role, value)
        if not (parts := difference(first, value)):
            return None
        if problem := flaw(value):
            return _unfit(problem)
        return (
            f"gave the {role} {quote(value)}, and {quote(first)} came before. Python takes them "
            f"for equal, though one has {quote(parts[1])} where the other has {quote(parts[0])}. "
            "Keep to one type in each place, and prefer Enum to IntEnum and StrEnum"
        )

    def _admit(self, role: str, value: Any) -> str | None:
        if problem := flaw(value):
            return _unfit(problem)
        require_printable(value)
        self._first[role, value] = value
        if role == "state" and self._reads_fields and (slip := misspelt_field(value)):
            return (
                f"gave a state with the field `{slip[0]}`, and the properties read `{slip[1]}`. "
                "Rename it, or define `status`"
            )
        return None

    def _against_merit(self, merit: Any) -> str | None:
        try:
            hash(merit)
            self._best_merit = [max([*self._best_merit, merit])]
            [best] = self._best_merit
            # Neither NaN nor sets are in a line, though `<` takes them.
            is_partial = isinstance(merit, frozenset) and not merit <= best
            if not (merit < merit or merit != merit or is_partial):
                return None
        except Exception as error:
            return f"returned {quote(merit)}, which cannot be hashed and ordered: {error}"
        return f"returned {quote(merit)}, which cannot be ordered"


def _values_in(handler: str, answer: Any) -> Iterator[tuple[str, Any]]:
    """Each value with its role. Only values of one role ever meet in a table."""
    match handler:
        case _ if isinstance(answer, Either):
            for reaction in answer.reactions:
                yield from _values_in(handler, reaction)
        case _ if handler in _REACTIONS:
            yield "state", answer.state
            for send in answer.sends:
                yield "message", send.message if isinstance(send, Send) else send
        case "initial" | "next_election":
            yield "state", answer
        case "stable":
            yield "stable value", answer
        case "heartbeat":
            yield "message", answer
        case "leftovers":
            yield from (("message", message) for message in answer)
        case "timers":
            yield from (("timer name", timer.name) for timer in answer)


def _unfit(problem: str) -> str:
    return (
        f"returned a value that cannot be part of a state: {problem}. "
        "Use frozen dataclasses, tuples and frozensets"
    )
