"""What is wrong, where, and by which rule."""

import json
from pathlib import Path

import pytest

from checker import InputError, replay
from checker.api.validate import validate
from tests.validation.logs import judge, records, write

EXAMPLES = Path(__file__).parents[2] / "examples" / "logs"
GOOD = {1: "<E2 >E2 <D2 =2 >D2", 2: "start >E2 <E2 =2 >D2 <D2"}


def where(result):
    found = result.finding
    return result.status, Path(found.place.file).name, found.place.line, found.rule


def test_a_forward_lost_while_the_socket_is_still_connecting(cli):
    output = cli("validate", EXAMPLES / "lost-forward.jsonl")
    assert output.status == 1
    assert "lost-forward.jsonl, line 3: node 1 receives ELECTION(2) and never sends" in output.out
    assert "Rule `forward`: On ELECTION(x), x > me" in output.out
    problem = cli("validate", EXAMPLES / "lost-forward.jsonl", "--json").json["problem"]
    assert (problem["line"], problem["node"], problem["rule"]) == (3, 1, "forward")


@pytest.mark.parametrize(
    ("logs", "node", "line", "rule", "words"),
    [
        ({1: "start >E1 <E2", 2: "start >E2 <E1"}, 1, 3, "forward", "never sends ELECTION(2)"),
        ({9: "<E10 >E9", 10: "start >E10"}, 9, 2, "forward", "must send ELECTION(10)"),
        ({1: "start >E1", 2: "<E1 >E1"}, 2, 2, "replace", "must send ELECTION(2)"),
        ({1: "start >E1", 2: "start >E2 <E1 >E2"}, 2, 4, "discard", "must send nothing"),
        (GOOD | {2: GOOD[2] + " >D2"}, 2, 7, "finish", "must send nothing"),
        (GOOD | {1: "<E2 >E2 >E2"}, 1, 3, "forward", "with no cause"),
        (GOOD | {1: "<E2 >E2 <D2 =1 >D2"}, 1, 4, "relay", "takes 1 as leader"),
        ({1: "<E2 >E2 start >E1", 2: "start >E2"}, 1, 3, "start", "participant=true"),
        (GOOD | {1: "<E7 >E7"}, 1, 1, "link", "the next message from 2 is ELECTION(2)"),
        (GOOD | {2: GOOD[2] + " <D2"}, 2, 7, "link", "no send in the log of 1"),
        ({1: "<E9 >E9", 2: ""}, 1, 1, "link", "no send in the log of 2"),
        ({1: "<E9 >E9", 2: "<E9 >E9"}, 1, 1, "causality", "before it can have been sent"),
        ({1: ">E9", 2: ">E9"}, 1, 1, "causality", "before it can have been sent"),
        (GOOD | {1: "<E2 >E2 exit", 2: "start >E2 <E2 >D2"}, 1, 3, "link", "exits without"),
        ({1: ">E2 exit", 2: ">E2 >D2"}, 1, 2, "relay", "exits without acting on ELECTED(2)"),
        ({9: ">E9", 10: ">E9"}, 10, 1, "replace", "must send ELECTION(10)"),
    ],
)
def test_a_wrong_run_is_named_by_file_line_and_rule(tmp_path, logs, node, line, rule, words):
    result = judge(tmp_path, logs)
    assert where(result) == ("wrong", f"node-{node}.jsonl", line, rule)
    assert words in result.finding.reason


@pytest.mark.parametrize(
    "logs",
    [
        {1: "", 2: "start >E2"},
        {1: "<E2 >E2", 2: "start >E2"},
        {1: "<E2 >E2", 2: "start >E2 <E2 >D2"},
        {1: "start >E1 <E2", 2: "start >E2"},  # in mid-step, and more is under way
        {1: "<E2", 2: "start >E2 <E2 >D2"},  # the forward did arrive
        {1: ">E2", 2: ">E2"},
    ],
)
def test_an_unfinished_run_is_inconclusive_unless_it_was_left_to_end(tmp_path, cli, logs):
    files = write(tmp_path, logs)
    output = cli("validate", *files)
    assert (output.status, "unfinished" in output.out) == (3, True)
    assert cli("validate", *files, "--ending", "complete").status == 1


def test_a_log_that_is_known_to_be_cut_may_stop_in_mid_step(tmp_path):
    logs = {1: "<E2", 2: "start >E2"}
    assert judge(tmp_path, logs, ending="cut").status == "unfinished"
    assert judge(tmp_path, logs | {1: "<E2 exit"}, ending="cut").status == "wrong"
    files = write(tmp_path, logs)
    with files[0].open("a") as file:
        file.write('{"node": 1, "event": "se')
    assert validate(files).status == "unfinished"


def test_a_missing_log_is_no_fault_of_the_others():
    files = [file for file in (EXAMPLES / "five-nodes").iterdir() if file.stem != "node-6"]
    result = validate(files)
    assert result.status == "unfinished"
    assert "missing" in result.finding.reason


def test_another_thread_may_log_the_sends_later(tmp_path):
    logs = {1: "<E2 <D2 >E1 >E2 >D2", 2: "<E1 >E2 <E2 >D2 <D2"}
    assert judge(tmp_path, logs).verdict == "holds"


def test_a_cut_log_in_which_everyone_might_have_been_woken_by_another(tmp_path):
    logs = {16: ">E16 >E18", 6: ">E6 >E16 >E18 >E8", 8: ">E8 >E6 >E16 >E18", 18: ">E18 >E8"}
    assert judge(tmp_path, logs, protocol="lelann").status == "unfinished"


def test_a_send_to_the_wrong_neighbour(tmp_path):
    logs = {1: [], 2: [], 3: [each | {"to": 2} for each in records(3, ">E3")]}
    assert where(judge(tmp_path, logs)) == ("wrong", "node-3.jsonl", 1, "ring")


def test_a_run_that_keeps_the_rules_and_elects_nobody_does_not_hold(tmp_path):
    result = judge(tmp_path, {1: "start >E1", 2: "<E1"}, protocol="always-discard")
    assert (result.verdict, result.finding.rule) == ("violated", "termination")


def test_the_rules_are_those_of_the_protocol_file(tmp_path):
    source = tmp_path / "vain.py"
    source.write_text(
        "from spec import *\n"
        "class Vain(ChangRoberts):\n"
        "    def receive(self, me, state, message):\n"
        "        return Reaction('crown', State(False, me))\n"
    )
    logs = {1: "start >E1 <E2", 2: "start >E2 <E1"}
    assert judge(tmp_path, logs, protocol=source).finding.rule == "uniqueness"
    assert judge(tmp_path, GOOD, protocol=source).finding.rule == "crown"


def test_rejected_logs_are_told_which_other_rules_they_fit(tmp_path):
    silent_winner = judge(tmp_path, {1: "<E2 >E2", 2: "start >E2 <E2"})
    assert silent_winner.verdict == "violated"
    assert "--protocol no-announcement" in silent_winner.notes[-1]
    overtaken = {1: "start >E1 <E2 >E2 <D2 >D2", 2: "start >E2 <E2 >D2 <E1 >E2 <D2"}
    overtaken = {1: overtaken[1] + " <E2 >E2 <D2 >D2", 2: overtaken[2] + " <E2 >D2 <D2"}
    assert "--channel unordered" in judge(tmp_path, overtaken).notes[0]
    assert judge(tmp_path, overtaken, channel="unordered").finding.rule == "announce-once"


def test_a_search_that_would_not_be_linear_gives_up(tmp_path):
    logs = {1: ">E1 " * 1500, 2: "<E1 " * 1500 + ">E9"}
    source = tmp_path / "restless.py"
    source.write_text(
        "from spec import *\n"
        "class Restless(ChangRoberts):\n"
        "    def can_start(self, me, state):\n"
        "        return True\n"
    )
    result = judge(tmp_path, logs, protocol=source)
    assert (result.status, result.verdict) == ("undecided", "inconclusive")


def test_the_interleaving_is_saved_and_replays(tmp_path, cli):
    saved, page = tmp_path / "run.json", tmp_path / "run.html"
    output = cli("validate", EXAMPLES / "five-nodes", "--save", saved, "--html", page, "--json")
    assert output.status == 0
    trace = replay(saved)
    assert (trace.leaders(), len(trace.steps)) == ([8], output.json["steps"])
    assert "<html" in page.read_text()
    assert cli("validate", EXAMPLES / "lost-forward.jsonl", "--save", saved).status == 1
    assert [step["rule"] for step in json.loads(saved.read_text())["steps"]] == ["start", "forward"]


@pytest.mark.parametrize(
    ("how", "words"),
    [
        ({"protocol": "bully"}, "bully is not one"),
        ({"protocol": "lelann"}, r"LeLann\.receive"),
        ({"channel": "unordered"}, "must log what it receives"),
    ],
)
def test_what_cannot_be_validated_is_refused(tmp_path, how, words):
    with pytest.raises(InputError, match=words):
        judge(tmp_path, {1: ">D2 >D2", 2: ">D2"}, **how)
