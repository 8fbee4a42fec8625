"""Values that were read as a leader, and may be something else."""

from array import array

from checker.validation.ids import is_text, written
from checker.validation.logs import LEADER, SEND
from checker.validation.unread import ReadLogs, UnreadShape
from model.rings import Ring
from spec.errors import InputError
from spec.protocol import Elected


def set_aside_flags(logs: ReadLogs, ring: Ring) -> None:
    """1 at the winner and 0 elsewhere may be truth values, or else wrong ids."""
    values: set[str] = set()
    claims: dict[int, int] = {}
    for node in logs.nodes.values() if logs.names_leaders else ():
        for place, (kind, value) in zip(node.places, node.events, strict=True):
            if kind is LEADER and value is not None:
                if (text := str(written(value))) not in ("0", "1"):
                    return
                values.add(text)
                if text == "1":
                    claims[node.id] = place
    if len(claims) != 1 or (1 in ring and "0" not in values):
        return
    ((winner, place),) = claims.items()
    if winner == 1 or (SEND, Elected(winner)) not in logs.nodes[winner].events:
        return
    for node in logs.nodes.values():
        kept = [index for index, (kind, _) in enumerate(node.events) if kind is not LEADER]
        node.events = [node.events[index] for index in kept]
        node.places = array("Q", (node.places[index] for index in kept))
    said = "a leader of 1 or 0, which may be a truth value or an id"
    remedy = "log the leader's id, or true or false"
    logs.unread.add(said, UnreadShape(str(logs.place(place)), said, [remedy], 0, False))


def require_known_leaders(logs: ReadLogs, ring: Ring) -> None:
    """Any word passes for a text id, so one that nothing else mentions was probably misread."""
    if not logs.names_leaders or not any(map(is_text, ring[:1])):
        return
    carried = (getattr(x, "id", None) for node in logs.nodes.values() for _, x in node.events)
    known = {None, *ring, *carried}
    for node in logs.nodes.values():
        for place, (kind, value) in zip(node.places, node.events, strict=True):
            if kind is LEADER and value not in known:
                raise InputError(
                    f"{logs.place(place)}: the leader {written(value)!r} is no node's id, such as "
                    f"{written(ring[0])}. Log the id as the messages have it, or give a --pattern "
                    "that captures just that, or one that passes over the line: '(?P<ignore>...)'."
                )
