"""The list ring and Bully: peers, failed sends and virtual timers."""

import json
from functools import partial

import pytest

LIST = "--protocol ring-list"
BULLY = "--protocol bully"
CRASH = "--faults crash=1 --everyone-starts"
ON_LIST = "if self.uid in ids:"
BEGIN = 'self.pass_on(type="election", ids=[self.uid])'
RETRY = '"answered": {"announcement": 2}'


@pytest.fixture
def ring(edited):
    return partial(edited, of="ring_list.py")


@pytest.fixture
def bully(edited):
    return partial(edited, of="bully.py")


@pytest.mark.parametrize("options", ["", "--dead 100", "--dead 10,100", "--string-ids"])
def test_the_list_ring_example_keeps_the_rules(judge, ring, options):
    report = judge(ring(), f"{LIST} --strict {options}")
    assert (report["status"], report["warnings"]) == (0, [])


@pytest.mark.parametrize(
    "options",
    ["", CRASH, f"{CRASH} --elections 2 --n 2", "--dead 100"],
)
def test_the_bully_example_keeps_the_rules(judge, bully, options):
    report = judge(bully(), f"{BULLY} --strict {options}")
    assert (report["status"], report["variant"]) == (0, "bully")


def test_a_bully_node_that_recovers_starts(judge, bully):
    report = judge(bully(), f"{BULLY} --n 2 --dead 10 --faults recover")
    steps = report["violated"]["uniqueness"]["trace"]["steps"]
    assert [step["rule"] for step in steps if step["action"] == "recover"] == ["start"]
    assert report["variant"] == "bully"


def test_a_list_ring_variant_is_named(judge, ring):
    thrifty = ring(
        *(ON_LIST, "if self.uid == max(ids):"),
        *("[*ids, self.uid]", "[*ids, self.uid] if self.uid > max(ids) else ids"),
    )
    report = judge(thrifty, f"{LIST} --dead none")
    assert (report["status"], report["variant"]) == (0, "ring-list (saving=append-larger)")
    assert judge(thrifty, f"{LIST} --strict")["status"] == 1
    assert judge(thrifty, f"{LIST} --strict -o saving=append-larger")["status"] == 0


def test_having_started_taken_for_owning_the_list(judge, ring):
    node = ring(
        *("self.leader = None", "self.leader = None; self.started = False"),
        *(BEGIN, f"self.started = True; {BEGIN}"),
        *(ON_LIST, "if self.started:"),
        *("max(ids)", "max(*ids, self.uid)"),
    )
    trace = judge(node, f"{LIST} --ids 0,1,2")["violated"]["agreement"]["trace"]
    assert sorted(trace["ring"]) == [0, 1, 2]
    assert {step["process"] for step in trace["steps"] if step["action"] == "start"} >= {0, 1}


def test_announcement_stops_at_the_winner(judge, ring):
    node = ring("sender != self.uid", "winner != self.uid")
    broken = judge(node, f"{LIST} --ids 1,2,3")["violated"]["agreement"]
    assert len(broken["trace"]["ring"]) == 3
    assert "knows no leader" in broken["reason"]


def test_the_id_of_a_dead_candidate_circles_for_ever(judge, edited):
    skipping = edited(
        'node, successor = Node(body["uid"]), body["successor"]',
        'node, route = Node(body["uid"]), [*body["node_ids"][1:], body["node_id"]]',
        "            dest = successor\n",
        """            if body["type"] == "send_failed":
                route = [name for name in route if name != body["dest"]]
                print(json.dumps({"dest": route[0], "body": body["message"]}))
                continue
            dest = route[0]\n""",
    )
    assert judge(skipping, f"{LIST} --ring 1,2,3 --dead 3")["status"] == 0
    failure = judge(skipping, f"{LIST} --ring 1,2,3 --faults crash=1")["failure"]
    steps = failure["trace"]["steps"]
    (dead,) = (step["process"] for step in steps if step["action"] == "crash")
    assert failure["kind"] == "message-budget"
    assert steps[-1]["message"]["id"] == dead


def test_bully_without_a_timeout_after_an_answer(judge, bully):
    node = bully(RETRY, '"answered": {}')
    assert judge(node, BULLY)["status"] == 0
    trace = judge(node, f"{BULLY} {CRASH}")["violated"]["agreement"]["trace"]
    assert trace["ring"] == [9, 10]
    assert any(step.get("message", {}).get("type") == "answer" for step in trace["steps"])


def test_a_missing_timeout_takes_two_crashes_if_the_highest_announces_at_once(judge, bully):
    hasty = (
        "            node.challenge()",
        "            node.win() if uid > max(node.peers, default=-1) else node.challenge()",
    )
    twice = f"{BULLY} --faults crash=2 --everyone-starts"
    assert judge(bully(*hasty), twice)["status"] == 0
    assert "agreement" in judge(bully(*hasty, RETRY, '"answered": {}'), twice)["violated"]


def test_bully_that_announces_without_asking_higher_nodes(judge, bully):
    node = bully('"idle":\n                self.challenge()', '"idle":\n                self.win()')
    broken = judge(node, f"{BULLY} --ids 1,2,3")["violated"]["maximality"]
    assert broken["reason"] == "2 is recorded as leader, but 3 should win"


def test_bully_that_takes_an_old_answer_for_a_new_one(judge, bully):
    node = bully(
        *("self.leader = None", "self.leader = None; self.heard = False"),
        *('self.phase = "answered"', 'self.phase = "answered"; self.heard = True'),
        *('if name == "answer":', 'if name == "answer" and self.heard and self.leader:\n'
          '            self.phase = "idle"\n        elif name == "answer":'),
    )  # fmt: skip
    assert judge(node, f"{BULLY} {CRASH} --n 2")["status"] == 0
    trace = judge(node, f"{BULLY} {CRASH} --n 2 --elections 2")["violated"]["agreement"]["trace"]
    assert {"next-election", "crash"} <= {step["action"] for step in trace["steps"]}


def test_the_last_survivor_waits_for_a_peer(judge, bully, ring):
    lonely = bully("TIMERS[self.phase]", "TIMERS[self.phase] if self.peers else {}")
    assert judge(lonely, f"{BULLY} --n 2")["violated"]["termination"]["trace"]["ring"] == [9]
    shy = ring(
        "        self.send(self.route[0]", "        if self.route[1:]: self.send(self.route[0]"
    )
    assert judge(shy, f"{LIST} --n 2")["violated"]["termination"]["trace"]["ring"] == [9]


def test_a_timer_that_no_run_lets_fire_cannot_fail_a_node(judge, bully):
    node = bully('if name == "answer":', 'assert name == "answer"\n        if True:')
    assert judge(node, f"{BULLY} --n 2")["status"] == 0
    assert judge(node, f"{BULLY} --n 2 {CRASH}")["failure"]["kind"] == "crash"


def test_a_timer_that_fires_for_ever_fails(judge, bully):
    failure = judge(bully("self.win()", "pass"), BULLY)["failure"]
    assert (failure["kind"], failure["trace"]["ring"]) == ("message-budget", [9])


def test_an_unfair_run_is_not_held_against_a_node(judge, bully):
    """9 asks 10 again on each answer, until 100's announcement, which the run holds back, comes."""
    node = bully(
        '        if kind == "election":',
        """        if kind == "ping":
            self.tell(sender, "pong")
        elif kind == "pong":
            if self.leader is None: self.tell(sender, "ping")
        elif kind == "election":""",
        "            node.challenge()",
        '            node.win() if uid == 100 else uid == 9 and node.tell(10, "ping")',
    )
    report = judge(node, f"{BULLY} --ring 9,10,100 --everyone-starts")
    assert (report["status"], report["failure"]) == (3, None)
    assert "holds a message back" in report["incomplete"]


def test_a_limit_of_the_protocol_itself_is_said_to_be_one(judge, bully):
    report = judge(bully(), f"{BULLY} --n 2 --timers premature")
    assert "uniqueness" in report["violated"]
    assert any("built-in bully also violates uniqueness" in note for note in report["notes"])


@pytest.mark.parametrize(
    "fault", ["loss", "duplicate", "pause", "link", "partition", "join", "leave", "duplicate-ids"]
)
def test_under_each_fault_a_faithful_node_fares_as_the_protocol_does(judge, cli, edited, fault):
    report = judge(edited(), f"--ring 1,2 --faults {fault}")
    model = cli("--ring", "1,2", "--faults", fault, "--json").json["properties"]
    broken = {name for name, each in model.items() if each["verdict"] == "violated"}
    assert set(report["violated"]) == broken


@pytest.mark.parametrize(
    ("protocol", "fault"),
    [
        *(("bully", fault) for fault in ("loss", "pause", "partition", "join", "leave")),
        *(("ring-list", fault) for fault in ("duplicate", "join")),
    ],
)
def test_so_do_the_nodes_that_know_their_peers(edited, protocol, fault):
    from checker import check, conform

    node = edited(of=f"{protocol.replace('-', '_')}.py")
    found = conform(node, protocol=protocol, ring="1,2", faults=fault)
    model = check(ring="1,2", protocol=found.settings.standard, faults=fault)
    assert set(found.traces) == set(model.traces) & set(found.settings.claims)


def test_the_lines_of_the_extended_protocol(judge, bully, ring):
    inputs = judge(bully("self.win()", "1 / 0"), f"{BULLY} --ring 10,9")["failure"]["replay"]
    bodies = [json.loads(line)["body"] for line in inputs["inputs"][str(inputs["node"])]]
    assert bodies[0]["node_ids"] == ["n9", "n10"]
    assert bodies[-2] == {"type": "timeout", "msg_id": 3, "name": "answer"}
    failing = ring("self.pass_on(**message)", "1 / 0")
    lines = judge(failing, f"{LIST} --ring 1,2 --dead 2")["failure"]["replay"]["inputs"]["1"]
    assert json.loads(lines[0])["body"]["successor"] == "n2"
    assert json.loads(lines[-2])["body"] == {
        "type": "send_failed",
        "msg_id": 3,
        "dest": "n2",
        "message": {"type": "election", "ids": [1]},
    }


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (('{"answer": 1}', '{"answer": 500}'), "timers are malformed"),
        (("for uid in members if", "for uid in (9, 10) if"), "not in this ring"),
        (('f"n{uid}"', '"all"'), "no node"),
    ],
)
def test_bad_peers_and_timers_are_named(judge, bully, changes, words):
    assert words in judge(bully(*changes), BULLY)["failure"]["reason"]
