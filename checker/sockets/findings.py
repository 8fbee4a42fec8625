"""What is wrong with one run, and which node did not do what."""

from typing import NamedTuple

from checker.sockets.recording import RecordedRun
from model.judge import Violation
from model.values import show
from spec.programs import exits
from spec.properties import AGREEMENT, TERMINATION
from spec.protocol import Election

_SILENT = "did not name the leader"


class SocketFinding(NamedTuple):
    run: RecordedRun
    violation: Violation
    position: int  # of the node that is most to blame
    what: str  # a phrase whose subject is that node


def findings_of(run: RecordedRun) -> dict[str, SocketFinding]:
    found = run.trace.violations()
    if run.seen.ending != "rest":  # so its last state is no end
        found = {name: each for name, each in found.items() if each.kind == "safety"}
    if run.seen.ending == "endless" and TERMINATION in run.trace.system.judge.asked:
        reason = "the traffic does not stop"
        found[TERMINATION.name] = Violation("liveness", reason, len(run.trace.steps))
    blamed = {name: SocketFinding(run, x, *_blame(run, name, x)) for name, x in found.items()}
    return {
        name: each
        for name, each in blamed.items()
        if not (each.what == _SILENT and run.unread_outcome(each.position))
    }


def _blame(run: RecordedRun, name: str, violation: Violation) -> tuple[int, str]:
    nodes, places = run.seen.nodes, range(len(run.ring))
    leaders = [run.leader_of(at) for at in places]
    if violation.kind == "safety":
        if stopped := _stops_the_best(run):
            return stopped
        wrong = next((at for at in places if leaders[at] not in (None, run.best)), 0)
        return wrong, f"took {leaders[wrong]} as the leader"
    if run.seen.ending == "endless":
        busiest = max(places, key=lambda at: len(nodes[at].sent))
        return busiest, f"had sent {len(nodes[busiest].sent):,} messages when the ring was stopped"
    for at in (at for at in places if nodes[at].status and leaders[at] is None):
        return at, f"ended with status {nodes[at].status} before it knew the leader"
    if stopped := _stops_the_best(run):
        return stopped
    if name == exits.name:
        return next(at for at in places if nodes[at].status is None), "did not exit"
    top = run.ring.index(run.best)
    clockwise = [*places[top:], *places[:top]]
    unaware = next((at for at in clockwise if leaders[at] is None), top)
    if name == AGREEMENT.name and not any(x.is_announcement for x in nodes[unaware - 1].sent):
        return (unaware - 1) % len(nodes), "did not send the announcement on"
    return unaware, _SILENT


def _stops_the_best(run: RecordedRun) -> tuple[int, str] | None:
    """The first node, from the best one on, that did not send the best candidate."""
    top, n = run.ring.index(run.best), len(run.ring)
    if run.leader_of(top) == run.best:
        return None
    for at in ((top + step) % n for step in range(n)):
        node = run.seen.nodes[at]
        if not any(not x.is_announcement and run.number(x.id) == run.best for x in node.sent):
            if not node.has_connected:
                return at, "did not connect to its successor"
            if at != top and not node.has_listened:
                return at, "did not take its predecessor's connection"
            return at, f"did not {'send' if at == top else 'pass on'} {show(Election(run.best))}"
    return None
