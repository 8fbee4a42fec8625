"""Whose a log is, where its events name no node."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from checker.validation.ids import number_id
from checker.validation.logs import LEADER, RECEIVE, SEND, Logs, NodeLog
from model.rings import Ring
from spec.errors import InputError

ITSELF = object()  # as a leader: the node that logs it


@dataclass
class LogSource:
    """A file, with those that were rotated out of it."""

    name: str
    log: NodeLog = field(default_factory=lambda: NodeLog(0))  # the events that name no node
    links: dict[tuple[str, int], int] = field(default_factory=dict)  # by `to` or `from`
    owner: int | None = None  # as a line names it
    named: set[int] = field(default_factory=set)  # the nodes of its other events

    @property
    def number(self) -> int | None:
        numbers = re.findall(r"[0-9]+", Path(self.name).stem)
        return number_id(numbers[0]) if len(numbers) == 1 else None

    def own_candidate(self) -> int | None:
        """The first id that it sends without having received it."""
        received = set()
        for kind, message in self.log.events if self.log.has(RECEIVE) else ():
            if kind is RECEIVE:
                received.add(getattr(message, "id", None))
            elif kind is SEND and getattr(message, "id", None) not in received:
                return getattr(message, "id", None)
        return None


def hand_out(logs: Logs, sources: list[LogSource], ring: Ring | None, text_ids: bool) -> None:
    """Gives each file's nameless events to a node."""
    nameless = [each for each in sources if each.log.events or each.log.exit is not None]
    for each in nameless:
        if each.owner is None and len(each.named) == 1:
            (each.owner,) = each.named
    by_name = not text_ids and _numbers_are_ids(sources, nameless, ring)
    guesses = [
        each.owner
        if each.owner is not None
        else each.number
        if by_name and each.number is not None
        else each.own_candidate()
        if len(sources) > 1
        else None
        for each in nameless
    ]
    if ring and not by_name and len(nameless) == len(ring) > 1 and set(guesses) != set(ring):
        turns = (ring[turn:] + ring[:turn] for turn in range(len(ring)))
        best = max(turns, key=lambda ids: sum(x == y for x, y in zip(ids, guesses, strict=True)))
        guesses = [id if x.owner is None else x.owner for x, id in zip(nameless, best, strict=True)]
    for source, me in zip(nameless, guesses, strict=True):
        if me is None:
            raise InputError(
                f"{source.name}: an event names no node. Log a field `node`, read the line that "
                "names the owner with a pattern such as 'I am (?P<node>\\S+)', or give one file "
                "a node in the order of --ring."
            )
        if source.owner is None and me != source.number:
            logs.assumed.append(f"{source.name} is taken as the log of {me}.")
        _merge(logs.node(me), source.log)
        for (end, peer), place in source.links.items():
            logs.links.setdefault((me, peer) if end == "to" else (peer, me), place)
    for each in sources if len(sources) > 1 else ():
        silent = each.number if each.owner is None and by_name else each.owner
        if silent is not None and not each.named and not each.log.events:
            logs.silent.add(silent)


def _numbers_are_ids(
    sources: list[LogSource], nameless: list[LogSource], ring: Ring | None
) -> bool:
    """Or else they only count the files, as in log1.txt and log2.txt."""
    if any(each.owner not in (None, each.number) for each in sources):
        return False
    numbers = {each.number for each in nameless}
    if ring:
        return numbers <= set(ring) or len(nameless) != len(ring)
    if numbers not in ({*range(len(numbers))}, {*range(1, len(numbers) + 1)}):
        return True
    return {each.own_candidate() for each in nameless} <= {None, *(x.number for x in sources)}


def _merge(node: NodeLog, more: NodeLog) -> None:
    events = [(LEADER, node.id) if each[1] is ITSELF else each for each in more.events]
    if node.events:
        merged = zip([*node.places, *more.places], node.events + events, strict=True)
        ordered = sorted(merged, key=lambda each: each[0])
        del more.places[:]
        more.places.extend(place for place, _ in ordered)
        events = [event for _, event in ordered]
    node.events, node.places = events, more.places
    node.exit = more.exit if node.exit is None else node.exit
    node.leaderless = node.leaderless or more.leaderless
