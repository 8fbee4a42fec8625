"""What an earlier election may have left on a link."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache

from model.handlers import Handlers
from model.parts.assembly import assemble
from model.parts.step import enabled
from model.rings import Ring, arrangements
from model.setting import Setting
from spec.errors import ProtocolError
from spec.protocol import Message

_EVERY_ORDER_UP_TO = 4  # processes
_MOST_STATES = 1_000  # of one ring


@lru_cache(maxsize=8)
def leftovers(handlers: Handlers, members: frozenset[int]) -> tuple[Message, ...]:
    """The protocol's own list, or else what it sends. They are the same for every order."""
    protocol, ids = handlers.protocol, tuple(sorted(members))
    listed = handlers.ask("leftovers", ids) if protocol.defines("leftovers") else ()
    if "leftovers" in vars(type(protocol)):
        return tuple(listed)
    # A list that it inherits knows nothing of the kinds of message that it adds.
    known = set(map(type, listed))
    sent = dict.fromkeys(each for each in _sent(handlers, ids) if type(each) not in known)
    kinds = list(dict.fromkeys(map(type, sent)))
    return (*listed, *sorted(sent, key=lambda message: kinds.index(type(message))))


def _sent(handlers: Handlers, ids: Ring) -> Iterator[Message]:
    # Any process may have won before, and each does when it is alone.
    for id in ids:
        with suppress(ProtocolError):  # not every protocol is written for a ring of one
            yield from _sent_on(Setting(handlers, (id,)))
    rings: Collection[Ring] = [ids, ids[::-1]]
    if len(ids) <= _EVERY_ORDER_UP_TO:
        rings = list(arrangements(ids))
    for ring in rings:
        yield from _sent_on(Setting(handlers, ring))


def _sent_on(setting: Setting) -> Iterator[Message]:
    """Depth first, so that a search that is cut short has still seen elections to their ends."""
    parts = assemble(setting)
    pending = [{address: part.initial() for address, part in parts.items()}]
    seen = set[object]()
    while pending and len(seen) < _MOST_STATES:
        values = pending.pop()
        if (state := tuple(values.values())) in seen:
            continue
        seen.add(state)
        moves = {address: part.moves(values[address]) for address, part in parts.items()}
        for step in enabled(setting, parts, values, moves.__getitem__):
            if not step.bound:
                yield from (message for link, message in step.pushes if link.kind == "link")
                yield from [step.action.message] * (step.kind == "heartbeat")
                pending.append(values | step.changes)
