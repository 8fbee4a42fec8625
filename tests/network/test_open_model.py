"""Two-way rings, anonymous processes and draws, in real processes."""

import json

import pytest

from checker.network.transport import VERSION, Hello, _line
from model.files.protocol_loader import load_protocol
from model.runs.execution import Execution
from model.scenario import Scenario
from model.system import System
from model.values import to_json
from tests.network.test_ring import launch_node


def taken_by_the_model(lab, protocol, ring):
    """Takes each node's logged steps in the model, each as soon as it can. Returns the end."""
    logs = {
        id: [x for x in lab.events(f"node-{id}") if x["event"] in ("start", "receive")]
        for id in ring
    }

    def is_next(step):
        action, logged = step.action, logs[step.process][0]
        side, message = action.via and action.via.value, to_json(action.message)
        fields = (logged.get(name) for name in ("rule", "side", "message", "choice", "chance"))
        return (step.rule, side, message, action.choice, step.handled.chance) == tuple(fields)

    execution = Execution(System(load_protocol(protocol), ring, Scenario(start="first")))
    while any(logs.values()):
        step = next(x for x in execution.options() if logs[x.process] and is_next(x))
        logs[step.process].pop(0)
        execution.take(step)
    return execution


@pytest.mark.parametrize(
    ("protocol", "ring"),
    [
        ("peterson", (3, 8, 2)),
        ("franklin", (1,)),
        ("franklin", (3, 8, 2, 6)),
        ("hirschberg-sinclair", (1, 2)),
        ("itai-rodeh", (3, 8, 2)),
    ],
)
def test_the_logs_are_a_whole_run_of_the_model(lab, protocol, ring):
    done = lab.run("ring", *ring, "--protocol", protocol, "--logs", ".", "--json")
    assert (done.returncode, done.stderr) == (0, "")
    assert not taken_by_the_model(lab, protocol, ring).options()
    leader = json.loads(done.stdout)["leader"]
    others = "another" if protocol == "itai-rodeh" else max(ring)
    known = {id: lab.events(f"node-{id}", "leader")[-1]["leader"] for id in ring}
    assert known == dict.fromkeys(ring, others) | {leader: leader}


def test_nodes_that_are_started_apart_keep_their_two_links_apart(lab):
    ports = {id: lab.port() for id in (1, 2)}
    for id in ports:
        launch_node(lab, id, ports, "--protocol", "franklin")
    lab.until(lambda: any(x.get("rule") == "finish" for x in lab.events("node-2")))
    assert not taken_by_the_model(lab, "franklin", (1, 2)).options()


@pytest.mark.parametrize(
    ("leads", "words"), [(True, "name 1 and 2"), (False, "ended with no leader")]
)
def test_anonymous_nodes_that_all_lead_or_all_follow_have_not_elected(lab, leads, words):
    (lab.folder / "alike.py").write_text(
        "from spec import Status, itai_rodeh\nclass Alike(itai_rodeh.ItaiRodeh):\n"
        f"    def status(self, me, state):\n        return Status({leads}, False)\n"
    )
    done = lab.run("ring", "1,2", "--protocol", "alike.py")
    assert done.returncode == 1 and words in done.stdout


def test_the_hello_of_a_one_way_link_has_no_side():
    assert json.loads(_line(Hello(VERSION, "net", 1, 2))) == {
        "version": 1,
        "network": "net",
        "sender": 1,
        "to": 2,
    }
