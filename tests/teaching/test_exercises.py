import shlex

import pytest

from checker.api.exercises.questions import exercises


def test_the_standard_sheet_has_the_known_answers():
    facts = {each.name: each.answer().facts for each in exercises()}
    assert len(facts) == 10
    assert facts["invariant"]["proved"] == [
        "max-never-suppressed",
        "no-smaller-return",
        "uniqueness",
    ]
    assert facts["one-starter"] == {"leader": 7, "election": 6, "elected": 5, "replaced_by": [7]}
    assert (facts["all-start"]["election"], facts["all-start"]["elected"]) == (12, 5)
    assert (facts["worst-order"]["worst_ring"], facts["worst-order"]["worst"]) == (
        (7, 6, 4, 3, 1),
        15,
    )
    assert facts["no-flag"]["violated"] == ["announce-once"]
    assert facts["never-suppressed"] == {"rules": {"forward": 8, "win": 2}, "proof": "holds"}
    assert (facts["pause"]["stuck"], facts["pause"]["safety"]) == (["ELECTION(7)"], [])
    assert facts["partition"]["leaders"] == [7, 9]
    assert "maximality" in facts["epochs"]["violated"]
    assert facts["epochs"]["epochs"] == "holds"
    assert facts["bully"]["bully"]["messages"] == 99


@pytest.mark.parametrize("seed", [1, "Ada"])
def test_the_commands_show_what_the_key_says(cli, seed):
    sheet = {each.name: each for each in exercises(seed)}

    def tried(name, number=0):
        words = shlex.split(sheet[name].commands[number].replace(" --step", ""))
        assert words[:3] == ["python", "-m", "checker"]
        return cli(*words[3:], "--json").json, sheet[name].answer().facts

    for name in ("one-starter", "all-start", "no-flag"):
        shown, facts = tried(name)
        assert shown["messages"]["total"] == facts["election"] + facts["elected"]
    for name in ("pause", "partition"):
        shown, facts = tried(name)
        assert shown["leaders"] == facts["leaders"]
        assert set(facts["safety"]) <= set(shown["violations"])
    shown, facts = tried("worst-order")
    assert shown["rows"][0]["election"]["worst"] == facts["worst"]
    shown, facts = tried("epochs")
    assert set(shown["violations"]) == set(facts["violated"])
    assert tried("epochs", 1)[0]["verdict"] == facts["epochs"]
    shown, facts = tried("bully")
    assert [row["time_ms"] for row in shown["rows"]] == [row["time_ms"] for row in facts.values()]


def test_every_sheet_makes_the_point_of_its_exercises():
    for seed in range(40):
        first, pause, partition = (each.answer().facts for each in exercises(seed, [1, 6, 7]))
        assert first["replaced_by"][-1] == first["leader"]
        assert pause["stuck"]
        assert (pause["leaders"], pause["safety"]) == ([], [])
        assert "uniqueness" in partition["safety"]


def test_each_student_gets_other_rings_and_always_the_same():
    assert len({exercises(seed)[0].question for seed in range(100)}) == 100
    assert exercises(" ada  LEE")[0].question == exercises("Ada Lee")[0].question
    assert exercises("7")[0].question == exercises(7)[0].question


def test_answers_come_only_on_request(cli):
    assert "Answer:" not in cli("exercises").out
    assert "answer" not in cli("exercises", "--json").json["sheets"][0]["exercises"][0]
    worked = cli("exercises", "all-start", "--answer").out
    assert "12 ELECTION and 5 ELECTED" in worked
    assert "7 receives ELECTION(1)" in worked


def test_the_key_of_a_class(cli):
    sheets = cli("exercises", 1, 2, "--seed", "a", "--seed", "b", "--key", "--json").json["sheets"]
    assert [sheet["seed"] for sheet in sheets] == ["a", "b"]
    assert sheets[1]["exercises"][0]["facts"] == exercises("b")[0].answer().facts


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["11"], "from 1 to 10"), (["epoch"], "Did you mean epochs"), (["--seed", " "], "is empty")],
)
def test_bad_input(cli, arguments, cause):
    status, _, err = cli("exercises", *arguments)
    assert status == 2
    assert cause in err


@pytest.mark.parametrize(
    ("words", "numbers"),
    [("1,2", [1, 2]), ("1-3", [1, 2, 3]), ("1, 2 - 3", [1, 2, 3]), ("no-flag,8..9,4", [4, 8, 9])],
)
def test_lists_and_ranges(cli, words, numbers):
    (sheet,) = cli("exercises", *words.split(), "--json").json["sheets"]
    assert [each["number"] for each in sheet["exercises"]] == numbers
    assert [each.number for each in exercises(which=words)] == numbers


@pytest.mark.parametrize(("word", "cause"), [("3-1", "Write 1-3"), ("8-12", "from 1 to 10")])
def test_bad_ranges(cli, word, cause):
    status, _, err = cli("exercises", word)
    assert status == 2
    assert cause in err
