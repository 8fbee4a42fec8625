"""Chang-Roberts, with participant flags and an announcement."""

from dataclasses import dataclass

from spec.protocol import Elected, Election, Message, Protocol, Reaction, Setup


@dataclass(frozen=True, slots=True)
class State:
    participant: bool = False
    leader: int | None = None


class ChangRoberts(Protocol[State]):
    """Candidates travel clockwise, and only the largest gets all the way round."""

    name = "chang-roberts"
    assumptions: tuple[str, ...] = (
        "The processes form one ring, and each knows its successor.",
        "Ids are unique and ordered; the largest wins.",
        "Each message is delivered once, in the order of sending.",
        "No process crashes, joins or leaves.",
        "A process starts only while it is no participant and knows no leader.",
    )
    rules = {
        "start": "On its own decision: become a participant and send ELECTION(me).",
        "forward": "On ELECTION(x), x > me: become a participant and send ELECTION(x).",
        "replace": "On ELECTION(x), x < me, not a participant: become one and send ELECTION(me).",
        "discard": "On ELECTION(x), x < me, a participant: do nothing.",
        "win": "On ELECTION(me): be the leader, clear the flag and send ELECTED(me).",
        "relay": "On ELECTED(x), x != me: record x, clear the flag and send ELECTED(x).",
        "finish": "On ELECTED(me): record me and clear the flag.",
    }

    def initial(self, me: int, setup: Setup) -> State:
        return State(leader=setup.leader)

    def can_start(self, me: int, state: State) -> bool:
        return not state.participant and state.leader is None

    def start(self, me: int, state: State) -> Reaction[State]:
        return Reaction("start", State(True, state.leader), Election(me))

    def receive(self, me: int, state: State, message: Message) -> Reaction[State]:
        match message:
            case Election(x) if x > me:
                return Reaction("forward", State(True, state.leader), message)
            case Election(x) if x < me and not state.participant:
                return Reaction("replace", State(True, state.leader), Election(me))
            case Election(x) if x < me:
                return Reaction("discard", state)
            case Election():
                return Reaction("win", State(False, me), Elected(me))
            case Elected(x) if x != me:
                return Reaction("relay", State(False, x), message)
            case _:
                return Reaction("finish", State(False, me))
