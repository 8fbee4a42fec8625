import json
from collections import deque
from pathlib import Path

import jsonschema
import pytest

from checker import check
from checker.api import vectors
from reference import node

SAMPLE = Path(__file__).with_name("version-1.json")
VALIDATOR = jsonschema.Draft202012Validator(json.loads(vectors.schema()))


@pytest.fixture(scope="module")
def made():
    return json.loads(vectors.format_vectors(vectors.make_vectors(4, ids=vectors.IDS)))


def apply(me, state, given, on_message=node.on_message):
    before = node.Node(me, **state)
    after, sends = node.on_start(before) if given["type"] == "start" else on_message(before, given)
    return {"participant": after.participant, "leader": after.leader}, sends


def failures(steps, on_message):
    return {
        step["rule"]
        for step in steps
        if apply(step["node"], step["before"], step["input"], on_message)
        != (step["after"], step["sends"])
    }


def test_the_reference_passes_single_steps_for_every_rule(made):
    assert {step["rule"] for step in made["steps"]} == {*made["rules"], None}
    assert failures(made["steps"], node.on_message) == set()


def test_comparing_ids_as_text_fails_a_step(made):
    def as_text(before, body):
        if body["type"] == "election" and str(body["id"]) < str(before.uid):
            body = {"type": "election", "id": before.uid - 1}
        return node.on_message(before, body)

    assert failures(made["steps"], as_text) == {"forward"}


def test_the_runs_take_every_transition_that_the_explorer_counts(made):
    taken = {size: set() for size in range(1, 5)}
    for run in made["runs"]:
        ring = run["ring"]
        states = dict(zip(ring, run["initial"], strict=True))
        links = {id: deque() for id in ring}
        for step in run["steps"]:
            me, given = step["node"], step["input"]
            taken[len(ring)].add(repr((states, links, me, given)))
            assert given["type"] == "start" or given == links[me].popleft()
            states[me], sends = apply(me, states[me], given)
            assert (states[me], sends) == (step["after"], step["sends"])
            links[ring[(ring.index(me) + 1) % len(ring)]].extend(sends)
        assert run["ended"]
        assert not any(links.values())
        assert {state["leader"] for state in states.values()} == {max(ring)}
    assert {n: len(each) for n, each in taken.items()} == {n: check(n=n).transitions for n in taken}


@pytest.mark.parametrize("protocol", ["chang-roberts", "lelann", "epochs", "endless-announcement"])
def test_the_output_fits_the_schema(cli, protocol):
    found = cli("vectors", "--n", 2, "--protocol", protocol).json
    VALIDATOR.validate(found)
    assert {run["ended"] for run in found["runs"]} == {protocol != "endless-announcement"}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda found: found.update(version=2),
        lambda found: found["steps"][0].pop("before"),
        lambda found: found["steps"][0]["sends"][0].pop("id"),
        lambda found: found["steps"][0]["after"].update(leader="9"),
        lambda found: found["runs"][0]["steps"][0].update(rule=None),
    ],
)
def test_the_schema_rejects_what_is_malformed(spoil):
    found = json.loads(SAMPLE.read_text())
    assert VALIDATOR.is_valid(found)
    spoil(found)
    assert not VALIDATOR.is_valid(found)


def test_the_stored_sample_is_what_this_release_writes(cli, tmp_path):
    output = cli("vectors", "--n", 1, "--ids", "9,10,100", "--out", tmp_path / "out.json")
    assert (output.status, output.out) == (0, "")
    assert (tmp_path / "out.json").read_text() == SAMPLE.read_text()


def test_the_schema_is_a_schema(cli):
    found = cli("vectors", "--schema").json
    jsonschema.Draft202012Validator.check_schema(found)
    assert found == VALIDATOR.schema


def test_other_ids_and_the_rules_that_they_leave_out(cli):
    output = cli("vectors", "--n", 1, "--ids", "7")
    assert output.json["runs"][0]["ring"] == [7]
    assert "discard, forward, relay, replace" in output.err


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["--n", 0], "from 1 to 5"),
        (["--n", 6], "from 1 to 5"),
        (["--ids", "1,1,2"], "more than once"),
        (["--protocol", "bully"], "bully is not one"),
        (["--n", 4], "Try a smaller --n"),
    ],
)
def test_bad_input(cli, monkeypatch, args, words):
    monkeypatch.setattr(vectors, "MAX_TRANSITIONS", 200)
    output = cli("vectors", *args)
    assert (output.status, words in output.err) == (2, True)


def test_by_default_awkward_ids_follow_the_usual_ones(made):
    runs = vectors.make_vectors()["runs"]
    assert runs[0] == made["runs"][0]
    winners = {max(run["ring"]) for run in runs if len(run["ring"]) > 1}
    assert {0, -1, 1000} <= winners
