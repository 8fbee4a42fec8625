"""Logs that leave the standard rules: do they still show a right outcome?"""

from collections import deque
from collections.abc import Sequence

from checker.validation.logs import LEADER, RECEIVE, SEND, NodeLog
from model.large.onlooker import Onlooker, RunJudgement
from model.system import System
from spec.chang_roberts import State
from spec.protocol import Elected, Election


def states_leader(log: NodeLog) -> bool:
    return any(kind is LEADER and value is not None for kind, value in log.events)


def unconfirmed(leader: int, nodes: Sequence[NodeLog]) -> tuple[int, str] | None:
    """A node whose own words do not bear out the leader that the messages elect, and why."""
    speaker = next((x.id for x in nodes if x.id != leader and states_leader(x)), None)
    for node in nodes:
        back = range(len(node.events) - 1, -1, -1)
        last = next((index for index in back if node.events[index][0] is LEADER), None)
        if node.id == leader and node.disclaims > (0 if last is None else node.places[last]):
            return node.id, "wins by the messages, but its last word is that it does not lead"
        if last is not None and node.events[last][1] is None:
            return node.id, "logs that it has no leader, and names none after that"
        if last is None and node.id != leader and speaker is not None:
            return node.id, f"never names its leader, though node {speaker} does"
    return None


def judge_outcome(system: System, nodes: Sequence[NodeLog]) -> RunJudgement | None:
    """Asks the judge about the leaders that the nodes name, or else are told.

    None unless all that is sent arrives, in order, and no node loses a candidate.
    """
    if any(map(_loses_a_forward, nodes)) or not all(map(_hears_of_its_leader, nodes)):
        return None
    if any(map(_ends_without_leader, nodes)):
        return None
    status, ids = system.protocol.status, system.ring
    states = [State() for _ in nodes]
    statuses = list(map(status, ids, states))
    onlooker = Onlooker(system, statuses)
    inboxes: list[deque[object]] = [deque() for _ in nodes]
    stated, done = list(map(states_leader, nodes)), [0] * len(nodes)
    waiting, steps, sent = deque(range(len(nodes))), 0, 0
    while waiting:
        at = waiting.popleft()
        events, onward = nodes[at].events, (at + 1) % len(nodes)
        while done[at] < len(events):
            kind, value = events[done[at]]
            if kind is RECEIVE and not inboxes[at]:
                break
            if kind is RECEIVE and inboxes[at].popleft() != value:
                return None
            if kind is SEND:
                inboxes[onward].append(value)
                waiting.append(onward)
                sent += 1
            done[at], steps = done[at] + 1, steps + 1
            if kind is LEADER or (type(value) is Elected and (not stated[at] or kind is SEND)):
                states[at] = State(False, value if kind is LEADER else value.id)
                before, statuses[at] = statuses[at], status(ids[at], states[at])
                onlooker.step(steps, at, before, statuses[at], None, ())
    # Many a leader leaves without logging that its announcement has come home.
    is_quiet = all(list(x) in ([], [Elected(id)]) for id, x in zip(ids, inboxes, strict=True))
    if not is_quiet or done != [len(node.events) for node in nodes]:
        return None
    return onlooker.conclude(states, statuses, steps, True, sent, order_is_known=False)


def _ends_without_leader(log: NodeLog) -> bool:
    """Whether its last word, once the announcement has reached it, is that it has none."""
    is_told = denies = False
    for kind, value in log.events:
        is_told |= type(value) is Elected
        denies = is_told and value is None if kind is LEADER else denies
    return denies


def _loses_a_forward(log: NodeLog) -> bool:
    """A rule may drop a larger candidate only for a better one that the node has passed on."""
    sends, best = set(log.sends()), log.id
    for kind, value in log.events:
        if kind is SEND:
            best = max(best, value.id)
        elif kind is RECEIVE and type(value) is Election and value.id > best and value not in sends:
            return True
    return False


def _hears_of_its_leader(log: NodeLog) -> bool:
    """To name a leader before any word of it is a guess, however lucky."""
    heard = {None}
    for kind, value in log.events:
        if kind is RECEIVE:
            heard.add(value.id)
        elif kind is LEADER or type(value) is Elected:
            named = value if kind is LEADER else value.id
            if named not in heard:
                return False
    return True
