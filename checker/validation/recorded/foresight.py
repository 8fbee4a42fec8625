"""What the rest of the logs says of each link.

A log does not say that a message stayed on its link after it had arrived, or after its sender had
given it up. That shows only later, when it fails or arrives after all.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from math import inf

from checker.validation.recorded.entries import LogEntry, Recording
from model.topology import Address, Topology
from spec.protocol import RIGHT, Side

_HORIZON = 50  # entries; only a run of equal messages needs more than one


def link_of(topology: Topology, entry: LogEntry) -> Address | None:
    """None if it is about no link, or about one that the ring does not have."""
    fields, me = entry.fields, entry.owner
    side = Side(fields["side"]) if "side" in fields else None
    if entry.event in ("receive", "heartbeat"):
        sender, to, side = fields["from"], me, side and side.opposite
    elif entry.event in ("send", "send-failed"):
        sender, to = me, fields["to"]
    else:
        return None
    if sender not in topology.successor or to not in topology.successor:
        return None
    if topology.two_way != bool(side):
        return None
    assert to is not None
    link = topology.link(sender, to, side or RIGHT)
    return link if topology.sender_on(link) == sender else None


class Foresight:
    def __init__(self, topology: Topology, recording: Recording) -> None:
        self._topology = topology
        self._coming: dict[tuple[str, Address | None], deque[LogEntry]] = defaultdict(deque)
        for entry in chain.from_iterable(recording.logs.values()):
            for each in (entry, *entry.effects):
                self._queue(each).append(each)

    def _queue(self, entry: LogEntry) -> deque[LogEntry]:
        return self._coming[entry.event, link_of(self._topology, entry)]

    def passed(self, entry: LogEntry) -> None:
        for each in (entry, *entry.effects):
            self._queue(each).popleft()

    def coming(self, event: str, link: Address) -> Sequence[LogEntry]:
        return self._coming[event, link]

    def needs(
        self, wanted: Iterable[LogEntry], link: Address, kept: Sequence[str], dropped: Sequence[str]
    ) -> bool:
        """Whether more of `wanted` can happen if the link holds `kept` than if `dropped`."""
        soon = list(islice(wanted, _HORIZON))
        return self._served(soon, link, kept) > self._served(soon, link, dropped)

    def _served(self, wanted: list[LogEntry], link: Address, held: Sequence[str]) -> int:
        later = ((each.time, each.text) for each in self.coming("send", link))
        offers: Iterator[tuple[float, str]] = chain(((-inf, text) for text in held), later)
        for count, entry in enumerate(wanted):
            text = entry.text
            if next((time for time, sent in offers if sent == text), inf) > entry.time:
                return count
        return len(wanted)
