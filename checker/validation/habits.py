"""Ways of logging that make a right run look wrong: receipts late or left out, a second run."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from checker.validation.logs import LEADER, RECEIVE, SEND, START, Logs, NodeLog
from spec.protocol import Elected, Election, Message

ANY_NUMBER = sys.maxsize


def unlogged_receipts(log: NodeLog, inputs: Sequence[Message], others: int) -> frozenset[int]:
    """Where in `inputs` they are, if they are of the node's own id and at most `others` more."""
    logged = [message for kind, message in log.events if kind is RECEIVE]
    gaps, found = [], 0
    for index, message in enumerate(inputs):
        if found < len(logged) and logged[found] == message:
            found += 1
        else:
            gaps.append(index)
    foreign = sum(getattr(inputs[index], "id", None) != log.id for index in gaps)
    return frozenset(gaps if logged and found == len(logged) and foreign <= others else ())


def with_receipts(log: NodeLog, inputs: Sequence[Any]) -> NodeLog:
    """A copy that has each missing receipt just before the first event that needs it."""
    gaps = unlogged_receipts(log, inputs, ANY_NUMBER) if log.has(RECEIVE) else range(len(inputs))
    first = {message: index for index, message in reversed(list(enumerate(inputs)))}
    whole, taken = NodeLog(log.id), 0
    for kind, value in log.events:
        cause = _cause(log.id, kind, value)
        if type(cause) is Elected and cause not in first:  # some rules announce nothing
            cause = Election(cause.id)
        while taken in gaps and (kind is RECEIVE or taken <= first.get(cause, -1)):
            whole.events.append((RECEIVE, inputs[taken]))
            taken += 1
        whole.events.append((kind, value))
        taken += kind is RECEIVE
    # Candidates may be dropped in silence, but news of a leader must have left some mark.
    sends_only = not log.has(RECEIVE)
    while taken in gaps and (
        type(inputs[taken]) is Election or (sends_only and first[inputs[taken]] < taken)
    ):
        whole.events.append((RECEIVE, inputs[taken]))
        taken += 1
    return whole


def _cause(me: int, kind: str, value: Any) -> Message:
    """The message whose receipt leads to an event, or None if it needs none."""
    if kind is SEND and type(value) is Election:
        return None if value.id == me else value
    if kind is LEADER or (kind is SEND and type(value) is Elected):
        leader = value if kind is LEADER else value.id
        return Election(me) if leader == me else Elected(leader)
    return None


def with_receipts_first(logs: Logs) -> tuple[Logs, int] | None:
    """If receipts are logged after what they cause: the logs with them before, and one's place."""
    mended, moved = replace(logs, nodes={}), []
    for id, log in logs.nodes.items():
        order: list[int] = []
        effects: dict[Message, int] = {}  # where in `order`, since the last receipt
        received = set()
        for index, (kind, value) in enumerate(log.events):
            at = len(order)
            if kind is not RECEIVE:
                effects.setdefault(_cause(id, kind, value), at)
            elif type(value) in (Election, Elected):
                if value in effects and value not in received:
                    at = effects[value]
                    moved.append(log.places[index])
                received.add(value)
                effects.clear()
            order.insert(at, index)
        part = mended.node(id)
        part.events, part.exit = [log.events[index] for index in order], log.exit
        part.places.extend(log.places[index] for index in order)
    return (mended, min(moved)) if moved else None


def last_run(logs: Logs) -> tuple[Logs, int] | None:
    """If several nodes begin anew: the logs from there on, and that place."""
    last = replace(logs, nodes={})
    places: list[int] = []
    for id, log in logs.nodes.items():
        opening = (START, None) if log.has(START) else (SEND, Election(id))
        starts = [index for index, event in enumerate(log.events) if event == opening]
        cut = starts[-1] if len(starts) > 1 else 0
        part = last.node(id)
        part.events, part.places = log.events[cut:], log.places[cut:]
        places += log.places[cut : cut + 1] if cut else []
    return (last, min(places)) if len(places) > 1 else None


def first_run(logs: Logs) -> tuple[Logs, int] | None:
    """If every node begins anew after the announcement: the logs up to there, and that place."""
    first, places = replace(logs, nodes={}), []
    for id, log in logs.nodes.items():
        if (cut := _new_beginning(log)) is None:
            return None
        part = first.node(id)
        part.events, part.places = log.events[:cut], log.places[:cut]
        places.append(log.places[cut])
    return (first, min(places)) if places else None


def _new_beginning(log: NodeLog) -> int | None:
    is_over = False
    for index, (kind, value) in enumerate(log.events):
        if is_over and (
            kind is START or type(value) is Election or (kind, value) == (LEADER, None)
        ):
            return index
        is_over |= kind is SEND and type(value) is Elected
    return None
