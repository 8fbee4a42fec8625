"""The ring that logs speak of."""

from array import array
from functools import cache
from itertools import permutations

from checker.validation.logs import LEADER, RECEIVE, SEND, Logs
from model.rings import Ring, format_ring
from spec.errors import InputError

_ASK = "Give the ids, clockwise, with --ring."
_HINT = (
    "If such a field is not a neighbour's id but, say, a port, drop it, as in "
    "--rename to=ignore,from=ignore."
)


_PORTS = range(1024, 65536)
_MOST_TO_ARRANGE = 8


def drop_ports(logs: Logs, ring: Ring | None) -> None:
    """Neighbours are ports if each looks like one, and none is a node."""
    nodes = {*(ring or ()), *logs.nodes, *logs.silent}
    far_ends = [set(link) - nodes for link in logs.links]
    if len(nodes) > 1 and far_ends and all(x and min(x) in _PORTS for x in far_ends):
        logs.links.clear()
        logs.assumed.append(
            "The neighbours that the logs name are taken as ports, and not checked."
        )


def drop_placeholders(logs: Logs, ring: Ring) -> None:
    """A leader of -1 or 0, where there is no such node, stands for none."""
    blanks = {(LEADER, id) for id in (-1, 0) if id not in ring}
    for node in logs.nodes.values() if logs.names_leaders else ():
        kept = [i for i, x in enumerate(node.events) if x[0] is not LEADER or x not in blanks]
        last = max((i for i, x in enumerate(node.events) if x[0] is LEADER), default=None)
        if last is not None and node.events[last] in blanks:
            node.events[last] = LEADER, None
            kept = sorted([*kept, last])
        node.events = [node.events[index] for index in kept]
        node.places = array("Q", (node.places[index] for index in kept))


def require_members(logs: Logs, ring: Ring) -> None:
    members = set(ring)
    shown = f"the ring {format_ring(ring)}" if len(ring) <= 30 else "the ring"
    for id, node in logs.nodes.items():
        if id not in members:
            where = f"{logs.place(node.places[0])}: " if node.places else ""
            raise InputError(f"{where}node {id} is not in {shown}.")
    for link, place in logs.links.items():
        if strangers := set(link) - members:
            raise InputError(f"{logs.place(place)}: {min(strangers)} is not in {shown}. {_HINT}")


def infer_ring(logs: Logs) -> Ring:
    """From the fields `to` and `from`. One link may be missing, since the others imply it."""
    successor: dict[int, int] = {}
    predecessor: dict[int, int] = {}
    for (sender, to), place in logs.links.items():
        if successor.setdefault(sender, to) != to or predecessor.setdefault(to, sender) != sender:
            raise InputError(
                f"{logs.place(place)}: the link from {sender} to {to} does not fit into one ring "
                f"with the earlier ones. {_ASK} {_HINT}"
            )
    logged = {*logs.nodes, *logs.silent}
    if len(logged) > 1 and logs.links and not any(logged.issuperset(x) for x in logs.links):
        link, place = next(iter(logs.links.items()))
        raise InputError(
            f"{logs.place(place)}: {min(set(link) - logged)} has no log, and nor has any other "
            f"neighbour that is named. {_ASK} {_HINT}"
        )
    ids = list(dict.fromkeys([*logs.nodes, *logs.silent, *successor, *predecessor]))
    if not successor and len(ids) <= 2 and _mentioned(logs) <= set(ids):
        return tuple(ids)
    if not successor and (found := _by_traffic(logs, ids)):
        logs.assumed.append("The order of the ring is worked out from what each node receives.")
        return found
    ring = [next((id for id in ids if id not in predecessor), ids[0])]
    while successor.get(ring[-1], ring[0]) != ring[0]:
        ring.append(successor[ring[-1]])
    if not successor and (absent := _mentioned(logs) - set(ids)):
        raise InputError(
            f"messages carry the id {min(absent)}, and there is no log of that node. Give the "
            f"logs of all nodes of one run. If these are all: {_ASK.lower()}"
        )
    if len(ring) < len(ids) or not successor:
        raise InputError(f"the logs do not show the order of the ring. {_ASK}")
    return tuple(ring)


def _by_traffic(logs: Logs, ids: list[int]) -> Ring | None:
    """An order in which each node receives what the one before sends, the files' if it fits."""
    nodes = [logs.node(id) for id in ids]
    if not all(node.has(RECEIVE) for node in nodes) or not _mentioned(logs) <= set(ids):
        return None
    sends = {node.id: node.sends() for node in nodes}
    receipts = {node.id: [x for kind, x in node.events if kind is RECEIVE] for node in nodes}

    @cache
    def feeds(sender: int, to: int) -> bool:
        # The receipt of a node's own id is often left out, and either log may stop early.
        both = sends[sender], receipts[to]
        sent, got = ([x for x in each if getattr(x, "id", None) != to] for each in both)
        return sent[: len(got)] == got[: len(sent)]

    for rest in permutations(ids[1:]) if len(ids) <= _MOST_TO_ARRANGE else [tuple(ids[1:])]:
        if all(map(feeds, (ids[0], *rest), (*rest, ids[0]))):
            return ids[0], *rest
    return None


def _mentioned(logs: Logs) -> set[int]:
    return {
        getattr(message, "id", node.id)
        for node in logs.nodes.values()
        for kind, message in node.events
        if kind in (SEND, RECEIVE)
    }
