"""Whose a log is, where its events name no node."""

import re
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path

from checker.validation.ids import number_id
from checker.validation.logs import LEADER, RECEIVE, SEND, NodeLog
from checker.validation.unread import ReadLogs, UnreadShape
from model.rings import Ring
from spec.errors import InputError
from spec.protocol import Elected

ITSELF = object()  # as a leader: the node that logs it
_MOST_TO_ARRANGE = 5
_NAME_IT = (
    "Log a field `node`, or read the line that names the owner with a pattern such as "
    "'I am (?P<node>\\S+)'"
)

_Owners = tuple[int | None, ...]  # of the files that have nameless events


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
        """The first id that it puts forward without having received it."""
        received = set()
        for kind, message in self.log.events:
            id = getattr(message, "id", None)
            if kind is RECEIVE:
                received.add(id)
            elif kind is SEND and id not in received and type(message) is not Elected:
                return id
        return None


def hand_out(logs: ReadLogs, sources: list[LogSource], ring: Ring | None, text_ids: bool) -> None:
    """Gives each file's nameless events to a node."""
    nameless = [each for each in sources if each.log.events or each.log.exit is not None]
    for each in nameless:
        if each.owner is None and len(each.named) == 1:
            (each.owner,) = each.named
    by_name = not text_ids and all(each.owner in (None, each.number) for each in sources)
    owners: _Owners = tuple(each.owner for each in nameless)
    if None in owners:
        clues = _Clues(nameless, ring, {*logs.nodes, *owners}, len(sources) == 1)
        owners, is_guess = clues.owners(by_name)
        by_name &= all(x.number in (None, me) for x, me in zip(nameless, owners, strict=True))
        said = "whose log each file is: the traffic leaves it open"
        doubt = UnreadShape(nameless[0].name, said, [_NAME_IT], 0, True)
        if is_guess:
            logs.guessed = True
            logs.unread.add(said, doubt)
        elif clues.has_rivals:
            logs.excuses.append(doubt)
    for source, me in zip(nameless, owners, strict=True):
        if me is None:
            raise InputError(
                f"{source.name}: an event names no node. {_NAME_IT}, or give one file a node in "
                "the order of --ring."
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


class _Clues:
    """The traffic comes first. File names and the order of files only fill in what it leaves."""

    def __init__(
        self, files: list[LogSource], ring: Ring | None, known: set[int | None], alone: bool
    ) -> None:
        self.files, self.ring = files, ring or ()
        self.has_rivals = False  # the files would fit the ring in another order too
        self.claims: dict[int, list[int]] = {}  # which files put an id forward
        members = set(self.ring)
        for index, each in enumerate(files):
            id = each.own_candidate() if each.owner is None else None
            # A file on its own may hold the events of all nodes.
            is_telling = not alone or (each.number is not None and each.log.has(RECEIVE))
            if is_telling and id is not None and id not in known and (not ring or id in members):
                self.claims.setdefault(id, []).append(index)
        sole = {indices[0]: id for id, indices in self.claims.items() if len(indices) == 1}
        self.shown = self._filled(tuple(sole.get(index) for index in range(len(files))))
        numbers = {each.number for each in files}
        self.may_count = numbers in ({*range(len(files))}, {*range(1, len(files) + 1)})

    def owners(self, by_name: bool) -> tuple[_Owners, bool]:
        """With whether the verdict would rest on a guess."""
        numbers = (each.number for each in self.files)
        names = tuple(id if x is None else x for x, id in zip(numbers, self.shown, strict=True))
        is_whole = len(self.files) == len(self.ring) > 1
        by_name &= any(each.number is not None for each in self.files)
        by_name &= not is_whole or set(names) <= set(self.ring)
        fits = by_name and self._fits(names)
        if fits and not (self.may_count and is_whole):
            return names, self.may_count and self._numbers_matter(names)
        if by_name and not fits and not self.may_count:
            self._refuse_a_conflict(names)
        if not is_whole:
            return self.shown, False
        in_order = self._in_ring_order()
        options = [names] * fits + [in_order] * self._fits(in_order)
        others = list(filter(self._fits, self._arrangements()))
        if not options and not others:
            return (self.shown, False) if None not in self.shown else (in_order, True)
        scores = {each: self._links_that_fit(each) for each in (*options, *others)}
        most = max(scores.values())
        best = [each for each, score in scores.items() if score == most]
        rivals = [each for each in best if self._events(each) != self._events(best[0])]
        self.has_rivals = bool(rivals)
        return best[0], any(best[0] not in options or each in options for each in rivals)

    def _filled(self, owners: _Owners) -> _Owners:
        pairs = zip(self.files, owners, strict=True)
        return tuple(id if each.owner is None else each.owner for each, id in pairs)

    def _fits(self, owners: _Owners) -> bool:
        """Whether each id is put forward by its own node."""
        present = set(owners)

        def may_be_passed_on(id: int, index: int) -> bool:  # for a node whose log is missing
            is_larger = id not in present and id > (owners[index] or 0)
            return is_larger and not self.may_count and not self.files[index].log.has(RECEIVE)

        return all(
            any(owners[index] == id for index in indices)
            or (
                (not present.isdisjoint([*self.claims, *self.ring]))
                and all(may_be_passed_on(id, index) for index in indices)
            )
            for id, indices in self.claims.items()
        )

    def _numbers_matter(self, names: _Owners) -> bool:
        """Nodes that only pass ids on can be swapped, unless such an id lies between theirs."""
        unsure = {
            number: each
            for each, number, id in zip(self.files, names, self.shown, strict=True)
            if id is None and number is not None and not each.links
        }
        low, high = min(unsure, default=0), max(unsure, default=0)
        ids = (getattr(x, "id", None) for each in unsure.values() for _, x in each.log.events)
        return low < high and any(id is not None and low < id < high for id in ids)

    def _refuse_a_conflict(self, names: _Owners) -> None:
        """Numbers that are no ids at all, such as ports, are simply passed over."""
        if {each.number for each in self.files}.isdisjoint([*self.claims, *self.ring]):
            return
        id, index = next(
            (id, indices[0])
            for id, indices in self.claims.items()
            if all(names[index] != id for index in indices)
        )
        raise InputError(
            f"{self.files[index].name} is named for {names[index]}, but puts {id} forward as its "
            f"own id. If it is the log of {names[index]}, that is a fault. {_NAME_IT}."
        )

    def _in_ring_order(self) -> _Owners:
        """The files may begin anywhere in the ring."""
        pinned = ((index, id) for index, id in enumerate(self.shown) if id in self.ring)
        index, id = next(pinned, (0, self.ring[0]))
        turn = (self.ring.index(id) - index) % len(self.ring)
        return self._filled(self.ring[turn:] + self.ring[:turn])

    def _arrangements(self) -> list[_Owners]:
        spare = sorted(set(self.ring).difference(self.shown))
        if len(spare) > _MOST_TO_ARRANGE or len(spare) != self.shown.count(None):
            return []
        orders = map(iter, permutations(spare))
        return [tuple(next(x) if id is None else id for id in self.shown) for x in orders]

    def _links_that_fit(self, owners: _Owners) -> int:
        files, count = dict(zip(owners, self.files, strict=True)), 0
        for sender, to in zip(self.ring, self.ring[1:] + self.ring[:1], strict=True):
            if sender in files and to in files:
                receipts = [x for kind, x in files[to].log.events if kind is RECEIVE]
                count += receipts == files[sender].log.sends()
                count += (("to", to) in files[sender].links) + (("from", sender) in files[to].links)
        return count

    def _events(self, owners: _Owners) -> dict[int | None, object]:
        return {id: each.log.events for id, each in zip(owners, self.files, strict=True)}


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
    node.blank = max(node.blank, more.blank)
    node.disclaims = max(node.disclaims, more.disclaims)
    node.leaderless = node.leaderless or more.leaderless
