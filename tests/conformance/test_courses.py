"""JUnit, Gradescope, saved runs, the pytest helper and the autograder."""

import json
import shlex
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from checker.testing import ConformanceWarning, assert_conforms
from examples.nodes.node import Node
from spec.errors import InputError
from tests.conformance import edits as e


@pytest.fixture
def grade(cli, tmp_path):
    def call(command, *options):
        path = tmp_path / "results.json"
        cli("conform", "--n", 3, "--gradescope", path, *options, "--", *command)
        results = json.loads(path.read_text())
        return results["score"], {test["name"]: test for test in results["tests"]}

    return call


def test_credit_is_for_each_property(grade, edited):
    score, tests = grade(edited(*e.NOT_PASSED_ON), "--points", "Termination = 3; agreement=2")
    lost = {name for name, test in tests.items() if test["status"] == "failed"}
    assert lost == {"agreement", "flag-reset", "announce-once"}
    assert (score, sum(test["max_score"] for test in tests.values())) == (7.7, 11)
    assert "violated on ring 100,9,10" in tests["agreement"]["output"]


def test_what_was_not_shown_costs_a_right_node_nothing(grade, edited, nodes):
    assert grade(edited())[0] == 8
    assert grade(edited(), "--strict")[0] == 9
    score, tests = grade(edited(*e.RENAMED, *e.NO_FLAG_SHOWN))
    assert score == 8
    assert 'add "participant"' in tests["flag-reset"]["output"]
    assert grade(edited(*e.ALWAYS_REPLACE))[0] == 8
    assert grade([sys.executable, nodes / "starter.py"])[0] == 0


def test_a_crash_costs_what_it_hides(grade, edited):
    _, tests = grade(edited(*e.on_receive("assert self.uid != 100")))
    earned = {name for name, test in tests.items() if test["score"]}
    assert earned == {"uniqueness", "maximality", "no-smaller-return", "max-never-suppressed"}
    assert "AssertionError" in tests["wire-protocol"]["output"]


@pytest.mark.parametrize(
    ("changes", "totals"),
    [
        ((), ["9", "0", "0", "0"]),
        (e.NOT_PASSED_ON, ["9", "2", "0", "1"]),
        (e.on_receive(r"print('<a>&\x00\uffff]]>')"), ["9", "1", "8", "0"]),
    ],
)
def test_junit(cli, edited, tmp_path, changes, totals):
    cli("conform", "--n", 3, "--junit", tmp_path / "out.xml", "--", *edited(*changes))
    suite = ElementTree.parse(tmp_path / "out.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == totals
    times = [float(case.get("time")) for case in suite.iter("testcase")]
    assert 0 < sum(times) == pytest.approx(float(suite.get("time")), abs=0.01)
    assert all("do it again" in failure.text for failure in suite.iter("failure"))


def test_a_saved_run_comes_with_lines_to_pipe(cli, edited, tmp_path):
    saves = "--save", tmp_path / "bug.json", "--save-traces", tmp_path / "all runs"
    out = cli("conform", "--n", 2, *saves, "--", *edited(*e.AS_TEXT)).out
    (line,) = (line for line in out.splitlines() if line.startswith("Saved maximality"))
    again = subprocess.run(line.partition(": ")[2], shell=True, capture_output=True, text=True)
    assert json.loads(again.stdout.splitlines()[-2])["body"] == {"type": "election", "id": 9}
    assert json.loads((tmp_path / "bug.json").read_text())["ring"] == [10, 9]
    assert (tmp_path / "bug.n10.jsonl").exists()
    assert ".jsonl" in cli("replay", tmp_path / "bug.json").err


@pytest.mark.parametrize("changes", [(), e.AS_TEXT, e.ENDLESS, e.at_launch("1 / 0")])
def test_the_page_and_the_diagrams_are_written(cli, edited, tmp_path, changes):
    paths = {f"--{kind}": tmp_path / kind for kind in ("html", "itf", "mermaid", "shiviz")}
    args = [word for pair in paths.items() for word in pair]
    assert cli("conform", "--n", 3, *args, "--", *edited(*changes)).status == bool(changes)
    assert all(path.exists() for path in paths.values())
    assert "wire-protocol" in paths["--html"].read_text()


def test_the_helper_takes_a_command(edited):
    assert assert_conforms(shlex.join(edited()), n=2).variant == "chang-roberts"
    with pytest.raises(AssertionError, match="maximality is violated on ring 10,9"):
        assert_conforms(edited(*e.AS_TEXT), n=2)
    with pytest.raises(AssertionError, match="inconclusive"):
        assert_conforms(edited(), max_histories=5)
    with pytest.warns(ConformanceWarning):
        assert_conforms(edited(*e.ALWAYS_REPLACE), n=2)


def test_the_helper_takes_a_class():
    class Chatty(Node):
        def start(self):
            print("starting")
            return super().start()[0]

    class Forgetful(Node):
        def receive(self, body):
            return super().receive(body) if body["id"] >= self.uid else None

    assert_conforms(Chatty, n=4, strict=True)
    with pytest.raises(AssertionError, match=r"node = Forgetful\(10\)\nnode.receive\("):
        assert_conforms(Forgetful, n=2)
    with pytest.raises(InputError, match="needs the method start"):
        assert_conforms(dict)


@pytest.mark.parametrize(
    ("program", "keywords", "words"),
    [
        (Node, {"dead": 100}, "dead is text or a list"),
        (Node, {"n": "3"}, "n is a whole number"),
        (Node, {"strict": "no"}, "True or False"),
        (Node, {"timeout": None}, "timeout is a number"),
        (Node, {"timers": "accurate"}, "premature=K"),
        (Node, {"junit": "out.xml"}, "to_junit"),
        (Node, {"stritc": True}, "Did you mean strict"),
        (Node(3), {}, "the class Node itself"),
        (["node", 3], {}, "3 is not"),
    ],
)
def test_the_helper_names_a_wrong_argument(program, keywords, words):
    with pytest.raises(InputError, match=words):
        assert_conforms(program, **keywords)


def test_a_class_that_raises_or_hangs_is_contained():
    class Raises(Node):
        def start(self):
            raise KeyError("lost")

    class Hangs(Node):
        def start(self):
            while True:
                pass

    with pytest.raises(AssertionError, match="KeyError: 'lost'"):
        assert_conforms(Raises)
    with pytest.raises(AssertionError, match="no answer within"):
        assert_conforms(Hangs, timeout=0.5)
