"""The ring that logs speak of."""

from checker.validation.logs import RECEIVE, SEND, Logs
from model.rings import Ring, format_ring
from spec.errors import InputError

_ASK = "Give the ids, clockwise, with --ring."
_HINT = (
    "If such a field is not a neighbour's id but, say, a port, drop it, as in "
    "--rename to=ignore,from=ignore."
)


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
    ring = [next((id for id in ids if id not in predecessor), ids[0])]
    while successor.get(ring[-1], ring[0]) != ring[0]:
        ring.append(successor[ring[-1]])
    if len(ring) < len(ids) or not successor:
        raise InputError(f"the logs do not show the order of the ring. {_ASK}")
    return tuple(ring)


def _mentioned(logs: Logs) -> set[int]:
    return {
        getattr(message, "id", node.id)
        for node in logs.nodes.values()
        for kind, message in node.events
        if kind in (SEND, RECEIVE)
    }
