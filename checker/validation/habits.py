"""Ways of logging that make a right run look wrong: a receipt left out, a second run appended."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from checker.validation.logs import LEADER, RECEIVE, SEND, START, Logs, NodeLog
from spec.protocol import Elected, Election, Message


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


def with_receipts(log: NodeLog, inputs: Sequence[Message], gaps: frozenset[int]) -> NodeLog:
    """A copy that has each missing receipt just before the first event that needs it."""
    whole, taken = NodeLog(log.id), 0
    for kind, value in log.events:
        while taken in gaps and (kind is RECEIVE or _needs(log.id, kind, value, inputs[taken])):
            whole.events.append((RECEIVE, inputs[taken]))
            taken += 1
        whole.events.append((kind, value))
        taken += kind is RECEIVE
    return whole


def _needs(me: int, kind: str, value: Any, message: Any) -> bool:
    names_it = (kind, value) in ((LEADER, message.id), (SEND, Elected(message.id)))
    if message.id == me:
        return names_it and type(message) is Election
    return (kind, value) == (SEND, message) or (names_it and type(message) is Elected)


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
