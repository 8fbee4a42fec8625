"""Explains one node's events by the rules, given what its predecessor sent.

A node has one link in, so its log and its predecessor's fix all but the steps that it does not
log: its start, and in a log of sends, its receipts. The search tries those.
A send may be logged later than its step, as when another thread does the sending.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from checker.validation.logs import LEADER, RECEIVE, SEND, START, NodeLog
from checker.validation.rules import DirectHandlers
from spec.protocol import Message, Reaction, Setup

# The message received (None for a start), how many it sent, its rule, the index of its event, and
# its new state followed by its sends, or None if it only passes the message on.
LocalStep: TypeAlias = tuple[Message, int, str, int, tuple[Any, ...] | None]

_WORK_AN_EVENT, _LEAST_WORK = 50, 10_000
_SNAGS = {SEND: "no-cause", LEADER: "other-leader", START: "guard"}


class TooAmbiguous(Exception):
    """The search would take more than linear time."""


class Snag(NamedTuple):
    """Why the rules cannot explain an event."""

    kind: str  # "other-send", or one of `_SNAGS`
    at: int  # the index of the event


@dataclass(slots=True)
class Explanation:
    log: NodeLog
    inputs: Sequence[Message]  # all that the predecessor's log sends
    receipts: bool  # whether the node logs what it receives
    steps: list[LocalStep]
    state: Any
    taken: int  # how many messages the steps receive
    sent: list[Message]  # what the steps send, and the log shows
    owed: list[Message]  # what they send after that
    snag: Snag | None

    def owing_step(self) -> LocalStep:
        """The step that sends the first of `owed`."""
        left = len(self.owed)
        for step in reversed(self.steps):
            left -= step[1]
            if left <= 0:
                return step
        raise AssertionError("nothing is owed")

    def unreceived(self, among: int | None = None) -> list[Message]:
        """Those of the inputs, or of the first `among`, that no step receives."""
        received = Counter(step[0] for step in self.steps)
        left = []
        for message in self.inputs[:among]:
            received[message] -= 1
            if received[message] < 0:
                left.append(message)
        return left


def explain(
    log: NodeLog,
    inputs: Sequence[Message],
    rules: DirectHandlers,
    starts_logged: bool,
    early: bool,
    gaps: frozenset[int] = frozenset(),  # the inputs whose receipts may be left out of the log
) -> Explanation:
    """The explanation that leaves nothing open, or else the one that gets furthest.

    A start that is not logged is a last resort, or if `early` the first choice. If other nodes
    log theirs, only a send that needs it at once is a reason to assume one.
    """
    me, events, end = log.id, log.events, len(log.events)
    can_start, receive = rules.can_start, rules.receive
    receipts = log.has(RECEIVE)
    may_start_before = {START}
    if not log.has(START):
        may_start_before |= {SEND} if starts_logged else {SEND, RECEIVE, LEADER}
    work = _LEAST_WORK + _WORK_AN_EVENT * (end + len(inputs))
    steps: list[LocalStep] = []
    sends: list[Message] = []
    # Where to resume: the event, the state, how many inputs are taken and sends shown, the lengths
    # of `steps` and `sends`, and whether to start there.
    choices = [(0, rules.initial(me, Setup()), 0, 0, 0, 0, False)]
    best, best_score = None, (-1, False, False, 0, False)
    while choices:
        at, state, taken, shown, step_count, send_count, starting = choices.pop()
        del steps[step_count:], sends[send_count:]
        resumed, snag = bool(best), None
        while True:
            if (work := work - 1) < 0:
                raise TooAmbiguous
            kind, value = events[at] if at < end else (None, None)
            if kind is SEND and shown < len(sends):
                if sends[shown] is not value and sends[shown] != value:
                    snag = Snag("other-send", at)
                    break
                at, shown = at + 1, shown + 1
                continue
            if kind is LEADER and rules.status(me, state).leader == value:
                at += 1
                continue
            if resumed:
                resumed = False
            elif kind in may_start_before and can_start(me, state):
                starting = kind is START or early
                choices.append((at, state, taken, shown, len(steps), len(sends), not starting))
            if starting:
                message, reaction, starting = None, rules.start(me, state), False
                advance = kind is START
            elif kind is RECEIVE and taken not in gaps:
                message, reaction, advance = value, receive(me, state, value), True
            else:
                reaction, advance = None, False
                if taken in gaps or (not receipts and taken < len(inputs)):
                    message = inputs[taken]
                    reaction = receive(me, state, message)
                if reaction is None or not _is_believable(reaction, kind, value, me, rules):
                    snag = Snag(_SNAGS[kind], at) if kind else None
                    break
            count = len(reaction.sends)
            passes_on = count == 1 and reaction.sends[0] is message and reaction.state == state
            change = None if passes_on else (reaction.state, *reaction.sends)
            steps.append((message, count, reaction.rule, at, change))
            sends += reaction.sends
            at, state, taken = at + advance, reaction.state, taken + (message is not None)
        is_even = snag is None and shown == len(sends)
        is_whole = is_even and (receipts or taken == len(inputs))
        lacks_input = snag is not None and snag.kind == "no-cause"
        if (score := (at, is_whole, is_even, taken, lacks_input)) > best_score:
            best_score, work = score, work - len(steps)
            sent, owed = sends[:shown], sends[shown:]
            best = Explanation(log, inputs, receipts, steps.copy(), state, taken, sent, owed, snag)
        if is_whole:
            break
    assert best is not None
    return best


def _is_believable(
    reaction: Reaction[Any], kind: str | None, value: Any, me: int, rules: DirectHandlers
) -> bool:
    """Whether an unlogged receipt may come before this event. If it sends, it must show."""
    if kind is SEND or kind is RECEIVE or not reaction.sends:
        return True
    return kind is LEADER and rules.status(me, reaction.state).leader == value
