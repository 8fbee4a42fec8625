"""fenced-ring in real processes, judged by their logs.

No test assumes who wins or when: on a loaded machine any timeout may come early.
"""

import json
import re
from collections import defaultdict

import pytest

import checker
from tests.network.conftest import PATIENCE

RING = (1, 2, 3)


class Cluster:
    def __init__(self, lab, *options, tick=0.4):
        self.lab, self.nodes, self.tick = lab, {}, tick
        self.ports, self.resource_port = [lab.port() for _ in RING], lab.port()
        self.common = ["--ring", "1,2,3", "--protocol", "fenced-ring", *options]
        for id in RING:
            self.start(id)

    def _launch(self, name, *args):
        files = ["--log", f"{name}.jsonl", "--storage", f"{name}.json"]
        files += [] if (self.lab.folder / f"{name}.json").exists() else ["--first-boot"]
        return self.lab.launch(*args, *self.common, *files)

    def start(self, id, cut_off_from=None):
        """It is given a port for `cut_off_from` on which nobody listens."""
        known = [self.lab.port() if x == cut_off_from else self.ports[x - 1] for x in RING]
        ports = ["--ports", ",".join(map(str, known)), "--resource", self.resource_port]
        self.nodes[id] = self._launch(f"node-{id}", "node", id, *ports, "--tick", self.tick)

    def start_resource(self):
        self.resource = self._launch("resource", "resource", "--port", self.resource_port)

    def kill(self, id):
        self.nodes[id].kill()
        self.nodes[id].wait()

    def stop(self):
        for process in (*self.nodes.values(), self.resource):
            process.terminate()
        for process in (*self.nodes.values(), self.resource):
            process.wait()

    def belief(self, id):
        """The leader and epoch that the node has logged since it last came up."""
        for event in reversed(self.lab.events(f"node-{id}")):
            if event["event"] in ("leader", "boot"):
                return event.get("leader"), event.get("epoch")
        return None, None

    def agreed(self, among=RING, after=0):
        """Waits until those named follow one of themselves, in an epoch past `after`."""

        def agreement():
            (leader, epoch), *others = set(map(self.belief, among))
            return not others and leader in among and epoch > after and (leader, epoch)

        return self.lab.until(agreement)

    def leaders_by_epoch(self):
        leaders = defaultdict(set)
        for id in RING:
            for event in self.lab.events(f"node-{id}", "leader"):
                leaders[event["epoch"]] |= {event["leader"]} - {None}
        return leaders

    def assert_safe(self):
        assert max(map(len, self.leaders_by_epoch().values())) == 1
        tokens = self.tokens("accept-write")
        assert tokens == sorted(tokens)

    def tokens(self, kind):
        return [event["token"] for event in self.lab.events("resource", kind)]


def without(id):
    return [other for other in RING if other != id]


def test_a_killed_leader_is_replaced_and_returns_with_its_epoch(lab):
    cluster = Cluster(lab)
    cluster.start_resource()
    leader, epoch = cluster.agreed()
    cluster.kill(leader)
    stored = json.loads((lab.folder / f"node-{leader}.json").read_text())["value"]
    assert stored >= epoch
    _, later = cluster.agreed(without(leader), after=epoch)
    cluster.start(leader)
    lab.until(lambda: lab.events(f"node-{leader}", "recover"))
    assert lab.events(f"node-{leader}", "recover")[0]["epoch"] == stored
    cluster.agreed(after=later - 1)
    lab.until(lambda: max(cluster.tokens("accept-write"), default=0) >= later)
    rules = {event.get("rule") for id in RING for event in lab.events(f"node-{id}")}
    assert {"start", "suspect", "claim", "promise", "complete", "follow"} <= rules
    cluster.assert_safe()


@pytest.mark.parametrize("fencing", [True, False])
def test_a_paused_leader_wakes_with_a_stale_token(lab, fencing):
    # The resource is not up yet, so the first leader's write is still on its way when it pauses.
    cluster = Cluster(lab, "-o", f"fencing={str(fencing).lower()}")
    leader, epoch = cluster.agreed()
    cluster.nodes[leader].suspend()
    _, later = cluster.agreed(without(leader), after=epoch)
    cluster.start_resource()
    lab.until(lambda: max(cluster.tokens("accept-write"), default=0) >= later)
    # It has to remember the token through a crash of its own.
    cluster.resource.kill()
    cluster.resource.wait()
    cluster.start_resource()
    cluster.nodes[leader].resume()
    lab.until(lambda: epoch in cluster.tokens("accept-write") + cluster.tokens("refuse-write"))
    cluster.agreed(after=later - 1)
    if fencing:
        assert epoch in cluster.tokens("refuse-write")
        cluster.assert_safe()
    else:
        with pytest.raises(AssertionError):
            cluster.assert_safe()


@pytest.mark.parametrize("storage", [True, False])
def test_an_epoch_is_not_used_again_after_all_have_crashed(lab, storage):
    cluster = Cluster(lab, "-o", f"stable-storage={str(storage).lower()}")
    leader, epoch = cluster.agreed()
    for id in RING:
        cluster.kill(id)
    for id in without(leader):
        cluster.start(id)
    lab.until(lambda: all(lab.events(f"node-{id}", "recover") for id in without(leader)))
    recovered = {lab.events(f"node-{id}", "recover")[0]["epoch"] for id in without(leader)}
    _, again = cluster.agreed(without(leader))
    if storage:
        assert again > epoch
        cluster.assert_safe()
    else:
        assert recovered == {0}
        assert again != epoch or len(cluster.leaders_by_epoch()[epoch]) == 2


def test_a_ring_that_stays_prints_the_successor_of_a_paused_leader(lab):
    stay = "--protocol", "fenced-ring", "--stay", "--tick", 0.3, "--timeout", PATIENCE
    launcher = lab.launch("ring", *RING, *stay)
    children = {child.pid: child for child in lab.children(launcher, len(RING) + 1)}

    def printed(pattern):
        return next(found for line in launcher.stderr if (found := re.match(pattern, line)))

    pids = dict(printed(r"node (\d): pid (\d+)").groups() for _ in RING)
    old = printed(r"Leader: (\d)")[1]
    children[int(pids[old])].suspend()
    assert printed(rf"Leader: (\d).* known to 2 of 3\. Paused: {old}\.")[1] != old
    children[int(pids[old])].resume()
    assert printed(r"Leader: .* known to 3 of 3\.$")


def test_the_model_accepts_a_run_with_kills_pauses_a_refused_write_and_a_poll(lab):
    cluster = Cluster(lab, tick=0.1)
    leader, epoch = cluster.agreed()
    cluster.nodes[leader].suspend()
    _, later = cluster.agreed(without(leader), after=epoch)
    cluster.start_resource()
    lab.until(lambda: max(cluster.tokens("accept-write"), default=0) >= later)
    cluster.nodes[leader].resume()
    lab.until(lambda: cluster.tokens("refuse-write"))
    for id in RING:
        cluster.kill(id)
    # 1 hears 3 and cannot reach it, so each of its laps fails, until it polls.
    cluster.start(1, cut_off_from=3)
    cluster.start(3)
    lab.until(lambda: any(x["message"]["type"] == "poll" for x in lab.events("node-1", "send")))
    cluster.kill(1)
    cluster.start(1)
    cluster.start(2)
    lab.until(lambda: len(lab.events("node-1", "recover")) > 1 and lab.events("node-2", "recover"))
    cluster.agreed(after=later)
    cluster.stop()
    result = checker.validate(lab.folder)
    # On a busy machine the nodes may be stopped in the midst of yet another election.
    assert result.status == "complete" or result.finding.reason.startswith("the logs end"), result
    taken = {step.kind for step in result.whole.steps} | {step.rule for step in result.whole.steps}
    assert {"crash", "pause", "recover", "refuse-write", "canvass"} <= taken
