"""The Bully election, in which everyone knows everyone."""

from dataclasses import dataclass, replace
from typing import Literal

from spec.protocol import (
    Election,
    Meaning,
    Message,
    Protocol,
    Reaction,
    Send,
    Setup,
    Status,
    Timer,
)
from spec.variants import properties_without


@dataclass(frozen=True, slots=True)
class Answer:
    """Tells a challenger that `id`, which is higher, is alive and takes over."""

    id: int


@dataclass(frozen=True, slots=True)
class Coordinator:
    """Announces that `id` has won."""

    id: int


@dataclass(frozen=True, slots=True)
class Contender:
    phase: Literal["idle", "challenging", "answered", "settled"]
    leader: int | None
    _peers: tuple[int, ...]

    @property
    def electing(self) -> bool:
        return self.phase in ("challenging", "answered")


# Whoever answered needs one timeout of its own to win, so the wait for it must be longer.
_TIMERS = {"challenging": (Timer("answer", 1),), "answered": (Timer("announcement", 2),)}


class Bully(Protocol[Contender]):
    """A starter challenges all higher ids, and whoever hears no answer in time announces itself.

    The highest id also waits out its timeout, although it has nobody to challenge. A process
    starts by itself only before it has taken any part, even if it knows a leader from earlier:
    that is how a dead leader is noticed. A challenge makes it start unless its own election is
    under way, and so does coming up. It keeps its old leader until a new one is announced, and
    believes any announcement, also one from a lower id.
    """

    name = "bully"
    assumptions = (
        "Every process knows every other, and can reach it directly.",
        "Ids are unique and ordered; the largest wins.",
        "Each message between running processes is delivered.",
        "Timeouts are accurate: only a dead process fails to answer in time.",
        "A process that has crashed stays down, and none joins.",
        "Someone starts after the last crash.",
    )
    rules = {
        "start": "On its own decision: send ELECTION(me) to all higher ids, and await an answer.",
        "take-over": "On ELECTION(x), with no election under way: send ANSWER(me) to x, and start.",
        "answer": "On ELECTION(x), with an election under way: send ANSWER(me) to x.",
        "yield": "On ANSWER(x), while awaiting one: await the announcement.",
        "ignore": "On ANSWER(x), otherwise: do nothing.",
        "win": "When no answer comes in time: be the leader and send COORDINATOR(me) to all.",
        "retry": "When no announcement comes in time: start again.",
        "follow": "On COORDINATOR(x): record x, and await nothing more.",
        "boot": "On coming up: start.",
        "update": "On a change of membership: note the new members.",
    }
    # The three that are left out speak of messages that travel round a ring.
    properties = properties_without("announce-once", "no-smaller-return", "max-never-suppressed")
    knows = "members"

    def initial(self, me: int, setup: Setup) -> Contender:
        return Contender("idle", setup.leader, setup.peers)

    def can_start(self, me: int, state: Contender) -> bool:
        return state.phase == "idle"

    def start(self, me: int, state: Contender) -> Reaction[Contender]:
        return _challenge("start", me, state)

    def receive(self, me: int, state: Contender, message: Message) -> Reaction[Contender]:
        match message:
            case Election(x) if state.electing:
                return Reaction("answer", state, Send(x, Answer(me)))
            case Election(x):
                return _challenge("take-over", me, state, Send(x, Answer(me)))
            case Answer() if state.phase == "challenging":
                return Reaction("yield", replace(state, phase="answered"))
            case Coordinator(x):
                return Reaction("follow", replace(state, phase="settled", leader=x))
            case _:
                return Reaction("ignore", state)

    def timers(self, me: int, state: Contender) -> tuple[Timer, ...]:
        return _TIMERS.get(state.phase, ())

    def timeout(self, me: int, state: Contender, timer: Timer) -> Reaction[Contender]:
        if state.phase == "answered":
            return _challenge("retry", me, state)
        announcements = (Send(peer, Coordinator(me)) for peer in state._peers)
        return Reaction("win", replace(state, phase="settled", leader=me), *announcements)

    def recover(self, me: int, stable: None, setup: Setup) -> Reaction[Contender]:
        return _challenge("boot", me, self.initial(me, setup))

    def reconfigure(self, me: int, state: Contender, setup: Setup) -> Reaction[Contender]:
        return Reaction("update", replace(state, _peers=setup.peers))

    def next_election(self, me: int, state: Contender) -> Contender:
        return replace(state, phase="idle", leader=None)

    def status(self, me: int, state: Contender) -> Status:
        return Status(state.leader, state.electing)

    def meaning(self, message: Message) -> Meaning:
        if isinstance(message, Coordinator):
            return Meaning("announcement", message.id)
        return Meaning("other")

    def leftovers(self, ids: tuple[int, ...]) -> tuple[Message, ...]:
        # The highest id never challenges, and the lowest never answers.
        return (*map(Election, ids[:-1]), *map(Answer, ids[1:]), *map(Coordinator, ids))


def _challenge(rule: str, me: int, state: Contender, *first: Send) -> Reaction[Contender]:
    challenges = (Send(peer, Election(me)) for peer in state._peers if peer > me)
    return Reaction(rule, replace(state, phase="challenging"), *first, *challenges)
