"""The list-collecting ring."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from spec.detours import Follows, Neighbours, Route, Successors, WhoFollows
from spec.errors import InputError
from spec.protocol import Meaning, Message, Protocol, Reaction, Setup
from spec.ring_list_rules import rules_with
from spec.variants import properties_without

DEFAULT_SUCCESSORS = 2


@dataclass(frozen=True, slots=True)
class Election:
    ids: tuple[int, ...]  # the starter first
    time: int | None = None  # with the starter, the election's id; only under election-ids

    def __str__(self) -> str:
        when = "" if self.time is None else f", time {self.time}"
        return f"ELECTION([{','.join(map(str, self.ids))}]{when})"

    def to_json(self) -> dict[str, Any]:
        """Without an unused time, which would count towards the size of every message."""
        when = {} if self.time is None else {"time": self.time}
        return {"type": "election", "ids": list(self.ids), **when}


@dataclass(frozen=True, slots=True)
class Coordinator:
    id: int
    sender: int

    def __str__(self) -> str:
        return f"COORDINATOR({self.id}, by {self.sender})"


@dataclass(frozen=True, slots=True)
class Best:
    """The one message of the single circuit."""

    id: int
    starter: int

    def __str__(self) -> str:
        return f"BEST({self.id}, for {self.starter})"


@dataclass(frozen=True, slots=True)
class Member:
    leader: int | None = None
    may_start: bool = True
    finished: bool = False  # has learnt the result of an election
    # What taming remembers: the ids sent on (merge), the best starter joined (priority), or the
    # (time, starter) of each election joined (election-ids).
    seen: frozenset[Any] = frozenset()
    route: Route | None = None  # None is the ring's own link


def _option(default: Any, help: str) -> Any:
    return field(default=default, metadata={"help": help})


@dataclass(frozen=True)
class RingList(Protocol[Member]):
    """ELECTION collects every id in a list, and whoever finds itself on it announces the largest.

    A process starts at most once, and only before it has taken any part; with `late-start`, until
    it has learnt the result. A leader known from earlier does not keep it from starting. There is
    no participant flag. Untamed, each starter's election goes round and is announced.

    Messages on a one-way ring never meet, so under `merge` a process merges an arriving list with
    those that it has already sent on. Under `election-ids`, "first to finish" is what each process
    sees first. Under `ring-repair` only the process behind the gap knows that it follows the dead
    one. Under `restart` the timeout is that of the acknowledgement.
    """

    taming: Literal["none", "merge", "priority", "election-ids", "single-coordinator"] = _option(
        "none", "How concurrent elections are tamed."
    )
    saving: Literal["none", "append-larger", "single-circuit"] = _option(
        "none", "A way to send less."
    )
    detour: Literal["none", "successor-list", "ring-repair", "restart"] = _option(
        "none", "The way round a successor that does not acknowledge."
    )
    successors: int | None = _option(
        None, f"The length of the successor list: {DEFAULT_SUCCESSORS} unless given."
    )
    late_start: bool = _option(False, "Whether one that has passed an election on may still start.")

    name = "ring-list"

    def __post_init__(self) -> None:
        if reason := self._nonsense():
            raise InputError(reason)
        if self.detour == "successor-list" and self.successors is None:
            object.__setattr__(self, "successors", DEFAULT_SUCCESSORS)

    def _nonsense(self) -> str | None:
        if self.successors is not None and self.detour != "successor-list":
            return "successors is the length of the successor list: add -o detour=successor-list."
        if self.successors is not None and self.successors < 1:
            return f"a successor list holds at least 1 process, and not {self.successors}."
        if self.taming == "none":
            return None
        clash = f"taming={self.taming} does not go with"
        if self.saving == "single-circuit":
            return f"{clash} saving=single-circuit, which has no list and no announcement to tame."
        if self.detour == "restart":
            return f"{clash} detour=restart: it would suppress the election that a restart begins."
        if (self.taming, self.saving) == ("election-ids", "append-larger"):
            return f"{clash} saving=append-larger: its second lap would be ignored as a duplicate."
        return None

    @cached_property
    def knows(self) -> Literal["successor", "ring"]:  # type: ignore[override]
        return "ring" if self.acknowledged else "successor"

    @cached_property
    def acknowledged(self) -> bool:  # type: ignore[override]
        return self.detour != "none"

    @cached_property
    def rules(self) -> Mapping[str, str]:  # type: ignore[override]
        return rules_with(self.taming, self.saving, self.detour)

    @cached_property
    def assumptions(self) -> tuple[str, ...]:  # type: ignore[override]
        crashes = (
            "A process crashes only before the election, and only a dead one fails to acknowledge."
            if self.acknowledged
            else "No process crashes."
        )
        gaps = {
            "successor-list": [f"Fewer than {self.successors} processes in a row are dead."],
            "ring-repair": ["No two neighbours are dead."],
        }
        return (
            "The processes form one ring, and each knows its successor.",
            "Ids are unique and ordered; the largest wins.",
            "Each message is delivered once.",
            crashes,
            *gaps.get(self.detour, []),
            "No process joins or leaves.",
        )

    @cached_property
    def properties(self) -> tuple[str, ...]:  # type: ignore[override]
        # There is no flag, and no message that stands for a single candidate.
        silent = ["announce-once"] if self.saving == "single-circuit" else []
        return properties_without(
            "flag-reset", "no-smaller-return", "max-never-suppressed", *silent
        )

    def initial(self, me: int, setup: Setup) -> Member:
        return Member(setup.leader, route=self._route(me, setup.peers))

    def _route(self, me: int, peers: tuple[int, ...]) -> Route | None:
        clockwise = (*peers, me)
        if self.detour == "ring-repair":
            return Neighbours((me, *peers)[-1], clockwise[0], frozenset(peers))
        return Successors(clockwise[: self.successors]) if self.acknowledged else None

    def can_start(self, me: int, state: Member) -> bool:
        return state.may_start

    def start(self, me: int, state: Member) -> Reaction[Member]:
        return self._begin("start", me, replace(state, may_start=False))

    def _begin(self, rule: str, me: int, state: Member) -> Reaction[Member]:
        if self.saving == "single-circuit":
            return _send(rule, state, Best(me, me))
        time = None
        if self.taming == "election-ids":
            time = 1 + max((time for time, _ in state.seen), default=0)
        return self._join(rule, state, Election((me,), time))

    def receive(self, me: int, state: Member, message: Message) -> Reaction[Member]:
        match message:
            case Election():
                return self._on_election(me, state, message)
            case Coordinator(x, sender) if sender == me:
                return Reaction("finish", _told(state, x))
            case Coordinator() if self.taming == "election-ids" and state.finished:
                return Reaction("ignore", state)
            case Coordinator(x):
                return _send("relay", _told(state, x), message)
            case Best(x, starter) if starter == me:
                return Reaction("learn", _told(state, x))
            case Best(x, starter):
                return _send("compare", self._took_part(state), Best(max(x, me), starter))
        assert isinstance(state.route, Neighbours) and isinstance(message, WhoFollows | Follows)
        return _routed(state, state.route.receive(me, message))

    def _on_election(self, me: int, state: Member, election: Election) -> Reaction[Member]:
        ids, thrifty = election.ids, self.saving == "append-larger"
        came_round = me == max(ids) if thrifty else me in ids
        if rule := self._suppression(state, election, came_round):
            return Reaction(rule, state)
        if came_round:
            return _send("announce", _told(state, max(ids)), Coordinator(max(ids), me))
        rule, ids = ("forward", ids) if thrifty and me < max(ids) else ("append", (*ids, me))
        if self.taming == "merge" and state.seen:
            rule, ids = "merge", (*ids, *sorted(state.seen.difference(ids)))
        return self._join(rule, state, Election(ids, election.time))

    def _suppression(self, state: Member, election: Election, came_round: bool) -> str | None:
        """The rule by which taming stops this election here, if it does."""
        starter = election.ids[0]
        match self.taming:
            case "merge" if not came_round and state.seen.issuperset(election.ids):
                return "absorb"
            case "priority" if any(starter < joined for joined in state.seen):
                return "drop"
            case "election-ids" if state.finished:
                return "ignore"
            case "election-ids" if not came_round and (election.time, starter) in state.seen:
                return "ignore"
            case "single-coordinator" if came_round and state.finished:
                return "withhold"
        return None

    def _join(self, rule: str, state: Member, election: Election) -> Reaction[Member]:
        starter, seen = election.ids[0], state.seen
        match self.taming:
            case "merge":
                seen = frozenset(election.ids)
            case "priority":
                seen = frozenset([max([starter, *seen])])
            case "election-ids":
                seen |= {(election.time, starter)}
        return _send(rule, self._took_part(replace(state, seen=seen)), election)

    def _took_part(self, state: Member) -> Member:
        return state if self.late_start else replace(state, may_start=False)

    def send_failed(self, me: int, state: Member, to: int, message: Message) -> Reaction[Member]:
        assert state.route is not None
        if self.detour == "restart" and isinstance(state.route, Successors):
            return self._begin("restart", me, replace(state, route=state.route.without(to)))
        return _routed(state, state.route.failed(me, to, message))

    def reconfigure(self, me: int, state: Member, setup: Setup) -> Reaction[Member]:
        held = state.route.held if isinstance(state.route, Neighbours) else ()
        return _send("update", replace(state, route=self._route(me, setup.peers)), *held)

    def next_election(self, me: int, state: Member) -> Member:
        # Logical time runs on from one election to the next.
        seen = state.seen if self.taming == "election-ids" else frozenset()
        return Member(seen=seen, route=state.route)

    def meaning(self, message: Message) -> Meaning:
        if isinstance(message, Coordinator):
            return Meaning("announcement", message.id, issuer=message.sender)
        return Meaning("other")

    def leftovers(self, ids: tuple[int, ...]) -> tuple[Message, ...]:
        if self.saving == "single-circuit":
            return tuple(Best(id, id) for id in ids)
        time = 0 if self.taming == "election-ids" else None
        return (*(Election((id,), time) for id in ids), *(Coordinator(id, id) for id in ids))


def _told(state: Member, leader: int) -> Member:
    return replace(state, leader=leader, may_start=False, finished=True)


def _send(rule: str, state: Member, *messages: Message) -> Reaction[Member]:
    if state.route is None:
        return Reaction(rule, state, *messages)
    return _routed(state, state.route.send(rule, *messages))


def _routed(state: Member, routing: Reaction[Route]) -> Reaction[Member]:
    return Reaction(routing.rule, replace(state, route=routing.state), *routing.sends)
