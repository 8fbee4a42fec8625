"""A ring election that can be leant on: epochs, a majority, fencing and a membership version.

An election is two laps. ELECTION finds the largest id that can be reached, as in Chang-Roberts,
and binds nobody. CLAIM then asks each process to promise the next epoch, which it does only once.
Two majorities share a process, so an epoch has at most one leader. The epoch is the fencing token.
Heartbeats spread the result, and show who is alive.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from spec.protocol import Meaning, Message, Protocol, Reaction, Send, Setup, Status, Timer, Write

# Each membership version has epochs of its own: majorities of two memberships need not overlap.
EPOCHS_A_VERSION = 10**9
MOST_DOUBLINGS = 3
LONGEST_STAGGER = 10


@dataclass(frozen=True, slots=True)
class Election:
    """Puts `id` forward to lead after `epoch`. `votes` processes have passed it on."""

    epoch: int
    id: int
    votes: int


@dataclass(frozen=True, slots=True)
class Claim:
    """Asks for `epoch` on behalf of `id`. `votes` processes have promised it."""

    epoch: int
    id: int
    votes: int


@dataclass(frozen=True, slots=True)
class Heartbeat:
    """`leader` is given only if the sender is that leader, or hears it."""

    sender: int
    epoch: int
    leader: int | None


Lap: TypeAlias = Election | Claim


@dataclass(frozen=True, slots=True)
class State:
    peers: tuple[int, ...]  # clockwise
    version: int
    epoch: int
    leader: int | None = None
    relay: int | None = None  # the peer through which a silent leader is followed
    role: Literal["idle", "backing", "standing", "claiming"] = "idle"
    silent: frozenset[int] = frozenset()  # the peers whose heartbeats have stopped
    repeats: int = 0


Step: TypeAlias = Reaction[State]


def _mechanism(does: str) -> bool:
    return field(default=True, metadata={"help": f"{does}; false takes that out"})


@dataclass(frozen=True)
class FencedRing(Protocol[State]):
    """Survives crashes, pauses and partitions: a majority elects, and a token fences the past."""

    epochs: bool = _mechanism("each election takes a new epoch")
    stable_storage: bool = _mechanism("the epoch survives a crash")
    majority: bool = _mechanism("a leader needs the votes of more than half of the members")
    fencing: bool = _mechanism("the resource refuses a token older than one it has accepted")
    membership_version: bool = _mechanism("each membership has epochs of its own")

    name = "fenced-ring"
    knows = "ring"
    acknowledged = True
    needs_majority = True
    properties = (
        "uniqueness",
        "termination",
        "agreement",
        "flag-reset",
        "one-leader-an-epoch",
        "fencing",
    )
    assumptions = (
        "Ids are unique and ordered.",
        "Each process is told the members, and a version number names one membership only.",
        "Stable storage survives a crash.",
        "The guarded resource checks the token of every write.",
        "To elect: a lap can reach a majority, and timeouts are at last long enough.",
    )
    rules = {
        "start": "With no leader, and a majority heard: stand, and send ELECTION(me).",
        "repeat": "No leader came in time: double the wait, and stand again.",
        "forward": "On ELECTION(x), x > me: back x, add a vote, and pass it on in the later epoch.",
        "replace": "On ELECTION(x), x < me, not standing: stand.",
        "suppress": "On ELECTION while standing higher or hearing a leader: do nothing.",
        "suppress-stale": "On ELECTION or CLAIM of a past epoch or another membership: do nothing.",
        "claim": "On ELECTION(me) with a majority: take the next epoch and send CLAIM(me).",
        "promise": "On CLAIM of a later epoch: store the epoch, add a vote and pass it on.",
        "complete": "On CLAIM(me) with a majority: lead, and write with the epoch as token.",
        "no-majority": "On ELECTION(me) or CLAIM(me) with too few votes: wait, to repeat.",
        "skip": "No acknowledgement: send to the next process that is heard.",
        "take-over": "An ELECTION cannot reach its candidate: stand.",
        "abandon": "A CLAIM cannot reach its candidate: drop it.",
        "follow": "On a HEARTBEAT that names a leader of this epoch or a later one: record it.",
        "suspect": "A peer's heartbeats stop: route round it, and forget a leader known from it.",
        "leader-gone": "On a HEARTBEAT of my leader or relay that no longer names it: forget it.",
        "heartbeat": "On any other HEARTBEAT: its sender is alive.",
        "boot": "On coming up: read the epoch from stable storage, and know no leader.",
        "reconfigure": "On a new membership: move to its epochs, and know no leader.",
    }

    def initial(self, me: int, setup: Setup) -> State:
        version = setup.version if self.membership_version else 0
        return State(setup.peers, version, version * EPOCHS_A_VERSION, setup.leader)

    def stable(self, me: int, state: State) -> int | None:
        return state.epoch if self.stable_storage else None

    def recover(self, me: int, stable: Any, setup: Setup) -> Step:
        return Reaction("boot", self._afresh(me, stable or 0, setup))

    def reconfigure(self, me: int, state: State, setup: Setup) -> Step:
        return Reaction("reconfigure", self._afresh(me, state.epoch, setup))

    def _afresh(self, me: int, epoch: int, setup: Setup) -> State:
        state = self.initial(me, setup)
        return replace(state, epoch=max(epoch, state.epoch), leader=None)

    def can_start(self, me: int, state: State) -> bool:
        return state.role == "idle" and self._wants_election(state)

    def _wants_election(self, state: State) -> bool:
        return state.leader is None and self._hears_enough(state)

    def _hears_enough(self, state: State) -> bool:
        return self._enough(state, 1 + len(state.peers) - len(state.silent))

    def _enough(self, state: State, votes: int) -> bool:
        # A process that boots with an outdated membership must not count by it.
        current = (state.epoch + 1) // EPOCHS_A_VERSION == state.version
        return current and (2 * votes > 1 + len(state.peers) or not self.majority)

    def start(self, me: int, state: State) -> Step:
        return self._stand("start", me, state)

    def _stand(self, rule: str, me: int, state: State) -> Step:
        return self._send(rule, me, replace(state, role="standing"), Election(state.epoch, me, 1))

    def receive(self, me: int, state: State, message: Message) -> Step:
        assert isinstance(message, Election | Claim | Heartbeat)
        if isinstance(message, Heartbeat):
            return self._on_heartbeat(me, state, message)
        if isinstance(message, Election) and message.id > me and _is_behind(state, message.epoch):
            # A larger candidate would otherwise never learn of an epoch that found no leader.
            message = replace(message, epoch=state.epoch)
        if not _is_current(state, message.epoch) or message.id not in (me, *state.peers):
            return Reaction("suppress-stale", state)
        if message.id == me:
            return self._on_return(me, state, message)
        if isinstance(message, Election):
            return self._on_election(me, _entering(state, message.epoch), message)
        if message.epoch == state.epoch and self.epochs:
            return Reaction("suppress-stale", state)
        promised = replace(_leaderless(state), epoch=message.epoch, role="backing")
        return self._send("promise", me, promised, replace(message, votes=message.votes + 1))

    def _on_election(self, me: int, state: State, election: Election) -> Step:
        if _vouches_for(state) is not None:
            return Reaction("suppress", state)
        state = _leaderless(state)
        if election.id > me:
            backed = replace(election, votes=election.votes + 1)
            return self._send("forward", me, replace(state, role="backing"), backed)
        # One that hears too few has no timer, so its own lap, if lost, would never be repeated.
        if state.role in ("standing", "claiming") and self._hears_enough(state):
            return Reaction("suppress", state)
        return self._stand("replace", me, state)

    def _on_return(self, me: int, state: State, lap: Lap) -> Step:
        awaited = "standing" if isinstance(lap, Election) else "claiming"
        if state.role != awaited or (isinstance(lap, Claim) and lap.epoch != state.epoch):
            return Reaction("suppress-stale", state)
        state = replace(state, epoch=lap.epoch)
        if not self._enough(state, lap.votes):
            return Reaction("no-majority", replace(state, role="backing"))
        if isinstance(lap, Claim):
            return Reaction("complete", _following(state, me, state.epoch), Write(state.epoch))
        epoch = state.epoch + 1 if self.epochs else state.epoch
        claiming = replace(state, epoch=epoch, role="claiming")
        return self._send("claim", me, claiming, Claim(epoch, me, 1))

    def _send(self, rule: str, me: int, state: State, lap: Lap, skipped: int = 0) -> Step:
        """To the next process that is heard, but never past the candidate."""
        # A process that hears too few may be the deaf one, and must not cut the lap short.
        avoided = state.silent if self._hears_enough(state) else frozenset()
        for peer in state.peers[skipped:]:
            if peer == lap.id or peer not in avoided:
                return Reaction(rule, state, Send(peer, lap))
        return self._on_return(me, state, lap) if lap.id == me else Reaction("abandon", state)

    def send_failed(self, me: int, state: State, to: int, message: Message) -> Step:
        assert isinstance(message, Election | Claim)
        if message.epoch != state.epoch or state.leader is not None or to not in state.peers:
            return Reaction("suppress-stale", state)
        if to != message.id:
            return self._send("skip", me, state, message, state.peers.index(to) + 1)
        if isinstance(message, Election) and state.role == "backing":
            return self._stand("take-over", me, state)
        return Reaction("abandon", state)

    def heartbeat(self, me: int, state: State) -> Heartbeat:
        return Heartbeat(me, state.epoch, _vouches_for(state))

    def _on_heartbeat(self, me: int, state: State, beat: Heartbeat) -> Step:
        if beat.sender in state.silent:
            state = replace(state, silent=state.silent - {beat.sender})
        if beat.sender == state.leader:
            state = replace(state, relay=None)
        disowned = beat.sender == _informant(state) and beat.leader != state.leader
        if disowned and beat.epoch >= state.epoch:
            return Reaction("leader-gone", _leaderless(state))
        # Hearsay counts only from a leader that is silent here, or it could go round for ever.
        credible = beat.leader == beat.sender or beat.leader in state.silent
        news = beat.epoch > state.epoch or state.leader is None
        if credible and news and beat.leader != me and _is_current(state, beat.epoch):
            relay = None if beat.sender == beat.leader else beat.sender
            following = _following(state, beat.leader, beat.epoch)
            return Reaction("follow", replace(following, relay=relay))
        return Reaction("heartbeat", state)

    def timers(self, me: int, state: State) -> tuple[Timer, ...]:
        heard = [peer for peer in state.peers if peer not in state.silent]
        watches = tuple(Timer("silence", 1, peer) for peer in heard)
        if not self._wants_election(state):
            return watches
        # Against storms: larger ids go first, and each repeat doubles the wait.
        stagger = min(sum(peer > me for peer in heard), LONGEST_STAGGER)
        name = "start" if state.role == "idle" else "repeat"
        return (*watches, Timer(name, (2 + stagger) << state.repeats))

    def timeout(self, me: int, state: State, timer: Timer) -> Step:
        if timer.watches is not None:
            if timer.watches == _informant(state):
                state = _leaderless(state)
            return Reaction("suspect", replace(state, silent=state.silent | {timer.watches}))
        if timer.name == "start":
            return self.start(me, state)
        repeats = min(state.repeats + 1, MOST_DOUBLINGS)
        return self._stand("repeat", me, replace(state, repeats=repeats))

    def accepts(self, highest: int, token: int) -> bool:
        return token >= highest or not self.fencing

    def status(self, me: int, state: State) -> Status:
        return Status(state.leader, state.role != "idle", state.epoch)

    def meaning(self, message: Message) -> Meaning:
        if isinstance(message, Election):
            return Meaning("candidate", message.id, message.epoch)
        return Meaning("other")

    def leftovers(self, ids: tuple[int, ...]) -> tuple[Message, ...]:
        """Of epoch 0, in which every run begins, and with all the votes that could mislead."""
        laps = [kind(0, id, len(ids)) for kind in (Election, Claim) for id in ids]
        return (*laps, *(Heartbeat(id, 0, None) for id in ids))


def _is_current(state: State, epoch: int) -> bool:
    return epoch >= state.epoch and epoch // EPOCHS_A_VERSION == state.version


def _is_behind(state: State, epoch: int) -> bool:
    """Whether `epoch` is an earlier one of this version, and the present one has no leader."""
    return state.leader is None and state.version * EPOCHS_A_VERSION <= epoch < state.epoch


def _vouches_for(state: State) -> int | None:
    return state.leader if state.relay is None else None


def _informant(state: State) -> int | None:
    return state.leader if state.relay is None else state.relay


def _leaderless(state: State) -> State:
    return replace(state, leader=None, relay=None)


def _entering(state: State, epoch: int) -> State:
    return state if epoch == state.epoch else replace(_leaderless(state), epoch=epoch, role="idle")


def _following(state: State, leader: int | None, epoch: int) -> State:
    return replace(state, epoch=epoch, leader=leader, role="idle", repeats=0)
