"""What is checked without being asked for, and what a failing report adds."""

import sys

import pytest

from checker import conform
from checker.conformance.marks import marks
from checker.conformance.settings import Settings
from checker.report.conformance import as_text, report
from tests.conformance import edits as e

SHOWS_EXIT = '"participant": node.participant', '"exited": node.leader is not None'
TELL_ALL = '[write(f"n{x}", {"type": "coordinator", "id": node.leader}) for x in node.peers]'
LEAVES = '        if body["type"] == "status" and node.leader is not None: break'
ONCE = e.SETTLE + e.RELAY, f"{e.SETTLE}return [body]"


@pytest.mark.parametrize(
    "changes",
    [
        ("if id == self.uid:", "if id is self.uid:"),
        ("self.uid = uid", "self.uid = uid % 256"),
        ("node.leader,", "node.leader or None,"),
        ("node.leader,", "None if node.leader == -1 else node.leader,"),
        ("if id > self.uid:", "if 0 < (id - self.uid) % 2**32 < 2**31:"),
        ("if id > self.uid:", "if id > max(self.uid, -1):"),
        e.on_receive("if id == 100: self.leader = 100"),
    ],
)
def test_a_bug_that_needs_awkward_ids_is_found(edited, changes):
    found = conform(edited(*changes), n=3)
    assert found.verdict == "violated"
    assert "fails only with ids such as" in repr(found)
    assert conform(edited(*changes), ids="9,10,100")


@pytest.mark.parametrize(
    ("protocol", "changes"),
    [
        ("bully", ("node.challenge()", f"node.leader = max(uids); {TELL_ALL}")),
        ("ring-list", ("self.pass_on(**message)", "pass")),
    ],
)
def test_the_best_node_is_also_dead(edited, protocol, changes):
    node = edited(*changes, of=f"{protocol.replace('-', '_')}.py")
    found = conform(node, protocol=protocol)
    assert found.verdict == "violated"
    assert "holds with --dead none" in repr(found)
    assert conform(node, protocol=protocol, dead="none")
    if protocol == "bully":  # the dead one is a wrong leader
        assert max(each.part for each in marks(found, found.usual_points)) == 0.25


def test_start_eventually_comes_whatever_the_status(edited):
    loses = edited(
        *e.ALWAYS_DISCARD,
        e.FRESH,
        f"{e.FRESH}; self.up = False",
        "def start(self):",
        "def start(self):\n        self.up = True",
        *e.on_receive("if not self.up: return []"),
    )
    assert conform(loses, n=2, everyone_starts=True)
    assert "termination" in conform(loses, n=2, start="eventually").traces
    assert conform(edited(*e.ALWAYS_DISCARD), n=3, start="eventually", skip="flag-reset")


def test_a_node_may_hold_its_input_until_it_starts(edited):
    node = edited(
        *(e.FRESH, f"{e.FRESH}; self.held = []"),
        *e.on_receive("if self.held is not None: self.held.append(body); return []"),
        *e.ALWAYS_DISCARD,
        'return [{"type": "election", "id": self.uid}]',
        "held, self.held = self.held, None\n"
        '        return sum(map(self.receive, held), [{"type": "election", "id": self.uid}])',
    )
    found = conform(node, n=3, start="eventually")
    assert (found.verdict, found.warnings) == ("holds", {})
    assert not conform(node, n=3, start="eventually", strict=True).properties[
        "max-never-suppressed"
    ]


def test_start_one_has_a_single_starter(edited):
    node = edited(*e.ALWAYS_REPLACE)
    assert conform(node, n=3).warnings
    assert not conform(node, n=3, start="one").warnings


def test_a_node_that_shows_exited_must_leave(edited):
    assert conform(edited(*SHOWS_EXIT, *ONCE), n=3).properties["exits"]
    only_the_winner = (
        '"participant": node.participant',
        '**({"exited": True} if node.leader == node.uid else {})',
    )
    assert conform(edited(*only_the_winner), n=2).traces.keys() >= {"exits"}
    assert conform(edited(*only_the_winner), n=2, skip="exits")
    assert "exits" not in conform(edited(), n=2).properties


def test_a_resettable_node_may_really_leave(edited):
    leaves = "flush=True)\n", f"flush=True)\n{LEAVES}\n"
    found = conform(edited(*SHOWS_EXIT, *ONCE, *leaves), n=2)
    assert (found.verdict, found.resettable) == ("holds", True)
    assert found.launches > 10


def test_a_key_that_is_nearly_ours_is_named(edited):
    found = conform(edited('"participant": node', '"exit": False, "participating": node'), n=1)
    assert 'Is "exited" meant?' in repr(found)
    assert 'Is "participant" meant?' in repr(found)


@pytest.mark.parametrize(
    ("changes", "name"),
    [(("= id, False", "= id, True"), "flag-reset"), (e.ENDLESS, "wire-protocol")],
)
def test_a_failure_on_a_ring_of_one_is_shown_on_a_real_ring_too(edited, changes, name):
    found = conform(edited(*changes))
    assert len(found.checks[name].trace.ring) == 1
    assert len(found.to_json()["on_a_real_ring"][name]["trace"]["ring"]) == 2
    assert "on ring 10,9" in as_text(report(found))


def test_a_crash_does_not_hide_a_wrong_leader(edited):
    crash = e.on_receive("assert (kind, id, self.uid) != ('elected', 9, 9)")
    found = conform(edited(*crash, *e.AS_TEXT))
    assert (found.misbehaviour.kind, found.properties["maximality"].verdict) == (
        "crash",
        "violated",
    )


def test_deep_runs_find_what_a_wide_search_does_not_reach(edited, monkeypatch):
    monkeypatch.setattr("checker.conformance.searching._HISTORIES_BEFORE_DEEP_RUNS", 50)
    node = edited(
        "if self.uid in ids:",
        "if self.uid == ids[0]:",
        "[*ids, self.uid]",
        "ids if self.uid in ids else [*ids, self.uid]",
        of="ring_list.py",
    )
    found = conform(
        node,
        protocol="ring-list",
        ring="1,2,3",
        faults="crash",
        max_messages=60,
        max_histories=20_000,
    )
    assert found.misbehaviour.kind == "message-budget"


def test_a_size_that_nobody_asked_for_may_be_left_out(edited, monkeypatch):
    monkeypatch.setattr("checker.conformance.trying._OPTIONAL_HISTORIES", 20)
    found = conform(edited())
    assert (found.verdict, found.to_json()["n"]) == ("holds", 4)
    assert "every ring of 1 to 4 " in found.scope
    assert "give --n 5" in repr(found)
    assert conform(edited(), n=5, max_histories=250).verdict == "inconclusive"


def test_a_size_that_is_left_out_is_sampled(edited, monkeypatch):
    monkeypatch.setattr("checker.conformance.trying._OPTIONAL_HISTORIES", 1)
    fifth = Settings().usual_ids[4:]
    found = conform(edited(*e.on_receive(f"if self.uid == {fifth[0]}: id = self.uid")))
    assert len(found.traces["maximality"].ring) == 5


@pytest.mark.parametrize(
    ("changes", "options"),
    [
        (
            ("id > self.uid", "id < self.uid", *e.NO_ANNOUNCEMENT),
            "--smallest-wins --no-announcement",
        ),
        (e.ALWAYS_DISCARD, "--everyone-starts"),
        (e.AS_TEXT, "--string-ids"),
        (e.NOT_PASSED_ON, "--no-announcement"),
        (("= id, False", "= id, True"), None),
    ],
)
def test_the_options_under_which_it_is_right_are_named(judge, edited, changes, options):
    assert judge(edited(*changes))["holds_with"] == options
    assert options is None or judge(edited(*changes), f"--n 3 {options}")["status"] == 0


def test_a_quoted_rule_follows_the_options(edited):
    found = conform(edited(), n=2, smallest_wins=True)
    assert "10 receives ELECTION(9)" in found.departure.reason
    assert "Rule forward: On ELECTION(x), x < me" in found.departure.reason
    assert "smallest" in found.properties["max-never-suppressed"].reason


CALLS = """
import json, sys
from examples.nodes.node import Node
calls = 0
for line in sys.stdin:
    source, name, body = json.loads(line).values()
    out, reply = [], {"type": body["type"] + "_ok", "in_reply_to": body["msg_id"]}
    if body["type"] == "init":
        node, calls, reply["resettable"] = Node(int(name[1:])), 0, True
    elif body["type"] == "status":
        reply["leader"] = node.leader
    else:
        out = node.start() if body["type"] == "start" else node.receive(body)
    print(json.dumps({"dest": source, "body": reply}), flush=True)
    for each in out:
        calls += 1
        print(json.dumps({"dest": "next", "body": each | {"msg_id": calls}}), flush=True)
"""


def test_a_node_may_take_each_line_for_a_remote_call(edited, nodes, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(nodes.parents[1]))
    found = conform([sys.executable, "-c", CALLS], n=4, strict=True)
    assert found
    assert found.histories < 2 * conform(edited(), n=4).histories


def test_concurrent_dispatch_is_named(edited):
    node = edited(
        "    for line in sys.stdin:\n",
        "    import threading, time\n    def handle(line):\n        global node, successor\n"
        "        time.sleep(0.005 * ('init' not in line and 'status' not in line))\n",
        "\n\nif __name__",
        "\n    for line in sys.stdin:\n"
        "        threading.Thread(target=handle, args=(line,)).start()\n\nif __name__",
    )
    assert "concurrent dispatch" in conform(node, n=2).misbehaviour.cause
