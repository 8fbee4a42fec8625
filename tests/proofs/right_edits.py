"""Right edits of Chang-Roberts, with other fields, rules and traffic. `prove` must fit each."""

from dataclasses import dataclass, replace
from enum import Enum

from spec import ChangRoberts, Elected, Election, Protocol, Reaction, State, Status


class StandsFirst(ChangRoberts):
    """A process that is woken sends its own id, and then deals with the message."""

    def receive(self, me, state, message):
        usual = super().receive(me, state, message)
        if usual.rule == "forward" and not state.participant:
            return Reaction("wake", usual.state, Election(me), message)
        return usual


class ClearsOnlyTheLosers(ChangRoberts):
    """The winner changes nothing until its announcement is back, and the others ignore the late."""

    def receive(self, me, state, message):
        if isinstance(message, Election) and state.leader is not None:
            return Reaction("late", state)
        if message == Election(me):
            return Reaction("announce", state, Elected(me))
        return super().receive(me, state, message)


class SilentFinish(ChangRoberts):
    """The winner ignores its own announcement, and one rule sends the larger of two ids."""

    def receive(self, me, state, message):
        if message == Elected(me):
            return Reaction("ignore", state)
        if isinstance(message, Elected) or message.id == me:
            return super().receive(me, state, message)
        if message.id < me and state.participant:
            return Reaction("discard", state)
        return Reaction("send", State(True), Election(max(me, message.id)))


@dataclass(frozen=True)
class Sent:
    participant: bool = False
    leader: int | None = None
    has_sent: bool = False


class SendsOnce(Protocol):
    """A flag that is never cleared guards the start and the replacement."""

    def initial(self, me, setup):
        return Sent()

    def can_start(self, me, state):
        return not state.has_sent

    def start(self, me, state):
        return Reaction("start", Sent(True, None, True), Election(me))

    def receive(self, me, state, message):
        if isinstance(message, Elected):
            return Reaction("learn", Sent(False, message.id, True), *[message] * (message.id != me))
        if message.id == me:
            return Reaction("win", replace(state, leader=me), Elected(me))
        if message.id > me:
            return Reaction("forward", Sent(True, state.leader, True), message)
        return Reaction("drop", state) if state.has_sent else self.start(me, state)


class Role(Enum):
    ASLEEP, CANDIDATE, BEATEN, LEADER, FOLLOWER = range(5)


@dataclass(frozen=True)
class InRole:
    role: Role = Role.ASLEEP
    boss: int | None = None


class Roles(Protocol):
    """Only a candidate can win."""

    def initial(self, me, setup):
        return InRole()

    def status(self, me, state):
        return Status(state.boss, state.role in (Role.CANDIDATE, Role.BEATEN))

    def can_start(self, me, state):
        return state.role is Role.ASLEEP

    def start(self, me, state):
        return Reaction("stand", InRole(Role.CANDIDATE), Election(me))

    def receive(self, me, state, message):
        if isinstance(message, Elected):
            if state.role is Role.LEADER:
                return Reaction("done", state)
            return Reaction("follow", InRole(Role.FOLLOWER, message.id), message)
        if message.id > me:
            return Reaction("yield", InRole(Role.BEATEN), message)
        if state.role is Role.ASLEEP:
            return self.start(me, state)
        if message.id == me and state.role is Role.CANDIDATE:
            return Reaction("win", InRole(Role.LEADER, me), Elected(me))
        return Reaction("drop", state)


@dataclass(frozen=True)
class Favouring:
    favourite: int
    participant: bool = False
    leader: int | None = None


class RecordsItsFavourite(Protocol):
    """On the announcement a process records the best id that it has seen, and not the one sent."""

    def initial(self, me, setup):
        return Favouring(me)

    def can_start(self, me, state):
        return not state.participant and state.leader is None

    def start(self, me, state):
        return Reaction("start", replace(state, participant=True), Election(me))

    def receive(self, me, state, message):
        best = state.favourite
        if isinstance(message, Elected):
            return Reaction("learn", Favouring(best, False, best), *[message] * (best != me))
        if message.id == me:
            return Reaction("win", state, Elected(me))
        if message.id > best:
            return Reaction("adopt", Favouring(message.id, True), message)
        return Reaction("drop", state) if state.participant else self.start(me, state)


@dataclass(frozen=True)
class Worded:
    mode: str = "idle"
    leader: int | None = None


class SmallestByMerit(Protocol):
    """The smallest wins, ids are compared through `merit`, and the mode is a word."""

    def initial(self, me, setup):
        return Worded()

    def merit(self, id):
        return -id

    def status(self, me, state):
        return Status(state.leader, state.mode == "voting")

    def can_start(self, me, state):
        return state.mode == "idle"

    def start(self, me, state):
        return Reaction("start", Worded("voting"), Election(me))

    def receive(self, me, state, message):
        if isinstance(message, Elected):
            return Reaction("learn", Worded("done", message.id), *[message] * (message.id != me))
        if message.id == me:
            return Reaction("win", Worded("voting", me), Elected(me))
        if self.merit(message.id) > self.merit(me):
            return Reaction("forward", Worded("voting"), message)
        return self.start(me, state) if state.mode == "idle" else Reaction("drop", state)


@dataclass(frozen=True)
class Passive:
    participant: bool = False
    leader: int | None = None
    passive: bool = False


class PassiveRelays(Protocol):
    """A beaten process passes on whatever comes, without looking."""

    def initial(self, me, setup):
        return Passive()

    def can_start(self, me, state):
        return state == Passive()

    def start(self, me, state):
        return Reaction("start", Passive(True), Election(me))

    def receive(self, me, state, message):
        if isinstance(message, Elected):
            known = Passive(False, message.id, state.passive)
            return Reaction("learn", known, *[message] * state.passive)
        if state.passive or message.id > me:
            return Reaction("relay", replace(state, participant=False, passive=True), message)
        if message.id == me:
            return Reaction("win", Passive(False, me), Elected(me))
        return Reaction("drop", state) if state.participant else self.start(me, state)


@dataclass(frozen=True)
class Remembering:
    participant: bool = False
    leader: int | None = None
    last: int | None = None


class DropsRepeats(Protocol):
    """It remembers the last candidate, and drops one that is no better."""

    def initial(self, me, setup):
        return Remembering()

    def can_start(self, me, state):
        return not state.participant and state.leader is None

    def start(self, me, state):
        return Reaction("start", replace(state, participant=True), Election(me))

    def receive(self, me, state, message):
        if isinstance(message, Election) and state.last is not None and message.id <= state.last:
            return Reaction("stale", state)
        usual = ChangRoberts().receive(me, State(state.participant, state.leader), message)
        last = message.id if isinstance(message, Election) else state.last
        after = Remembering(usual.state.participant, usual.state.leader, last)
        return Reaction(usual.rule, after, *usual.sends)


@dataclass(frozen=True)
class Announcing:
    participant: bool = False
    leader: int | None = None
    announced: bool = False
    initiator: bool = False


class AnnouncesOnce(Protocol):
    """A flag, and not the id, stops the announcement. Another notes who began."""

    def initial(self, me, setup):
        return Announcing()

    def can_start(self, me, state):
        return not (state.participant or state.announced)

    def start(self, me, state):
        return Reaction("start", Announcing(True, initiator=True), Election(me))

    def receive(self, me, state, message):
        if isinstance(message, Elected) or message.id == me:
            done = Announcing(False, message.id, True, state.initiator)
            return Reaction("settle", done, *[Elected(message.id)] * (not state.announced))
        if message.id < me and state.participant:
            return Reaction("drop", state)
        return Reaction("pass", replace(state, participant=True), Election(max(me, message.id)))


RIGHT_EDITS = (
    StandsFirst,
    ClearsOnlyTheLosers,
    SilentFinish,
    SendsOnce,
    Roles,
    RecordsItsFavourite,
    SmallestByMerit,
    PassiveRelays,
    DropsRepeats,
    AnnouncesOnce,
)
