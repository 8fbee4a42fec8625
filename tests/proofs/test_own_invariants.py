"""`prove --invariants`, as a student and a teacher meet it."""

import csv
import json
import textwrap
from pathlib import Path

import pytest

from checker import InputError, prove
from tests.proofs.right_edits import Roles

EXAMPLE = (Path(__file__).parents[2] / "examples" / "my_invariants.py").read_text()
WEAK = EXAMPLE.replace("ring.pos(v) <= p", "ring.pos(v) >= 0")
STEP_ONE = """
@invariant
def passed_on(ring, p):
    if p != 0 and ring.received_election(p, ring.max_id):
        return ring.sent_election(p, ring.max_id)
"""
THREE = "max-never-suppressed,no-smaller-return,uniqueness"


def clause(body, parameters="ring, p"):
    return f"\n@invariant\ndef mine({parameters}):\n{textwrap.indent(body, '    ')}\n"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "mine.py").write_text(text)
        return tmp_path / "mine.py"

    return save


def test_three_clauses_prove_safety(saved, tmp_path):
    result = prove(invariants=saved(EXAMPLE), out=tmp_path / "out", solver="cvc5")
    assert result
    assert list(result.properties) == ["no-smaller-return", "uniqueness", "maximality"]
    assert len([line for line in EXAMPLE.partition("proves\n")[2].splitlines() if line]) <= 15


def test_the_three_ways_to_fall_short_are_told_apart(saved, cli, tmp_path):
    file, page = saved(WEAK + clause("return not ring.state(p).participant")), tmp_path / "p.html"
    report = cli("prove", "--invariants", file, "--json", "--html", page).json
    false, unkept = (
        report["clauses"][f"my.{x}"] for x in ("mine", "only_the_largest_is_announced")
    )
    assert (false["verdict"], len(false["trace"]["steps"])) == ("violated", 1)
    assert "the rule win does not keep it" in unkept["reason"]
    assert unkept["failures"][0]["model"]["after"]
    assert "suppose" in page.read_text()
    gap = report["properties"]["no-smaller-return"]
    assert report["clauses"]["my.origin"]["verdict"] == "holds"
    assert "not enough" in gap["reason"]
    assert gap["failures"][0]["model"]["before"]
    assert "on a ring of one process" in cli("prove", "--invariants", file).out


@pytest.mark.parametrize(
    "text",
    [
        "",
        clause("return True"),
        clause("return False"),
        clause("return ring.n < 0 or p < 0"),
        clause("return ring.leader(p) in (None, ring.max_id)"),  # the theorem itself
        clause("return ring.n <= 4"),  # true of every ring that is tried
    ],
)
def test_nothing_is_earned_by_assuming(saved, text):
    result = prove(invariants=saved(text), theorems=THREE)
    assert not any(result.properties.values())


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("return ring.leader(p) == ring.max_id", "violated"),  # None is no id
        ("return ring.leader(p) is None or ring.state(p).leader >= ring.id(p)", "holds"),
        ("return ring.leader(p) != ring.id(p) or p == 0", "holds"),
        ("w = ring.after(p)\nif w == 0:\n    return p == ring.n - 1\nreturn w == p + 1", "holds"),
        ("return 0 <= ring.delivered(p) <= ring.sent(p)", "holds"),
        ("return ring.sent(p) <= 2", "violated"),
        ("return -p <= 0 and p > -1", "holds"),
        ("return origin(ring, p, ring.id(p))", "holds"),
    ],
)
def test_a_clause_means_what_its_python_does(saved, body, verdict):
    assert prove(invariants=saved(EXAMPLE + clause(body))).clauses["my.mine"].verdict == verdict


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (clause("return p <= ring.max_id"), "line 4: a number cannot be compared so with an id"),
        (clause("return ring.sent_electoin(p, p)"), "Did you mean sent_election"),
        (clause("return ring.state(p).flag"), "unknown field"),
        (clause("return all(q for q in ring)"), "There are no loops"),
        (clause("return ring.leader(p)"), "is an id. Compare it"),
        (clause("return True", "p, q"), "a clause takes `ring`"),
        (clause("return mine(ring, p)"), "calls itself"),
        (EXAMPLE + clause("return not origin(ring, p, ring.id(p))"), "may return nothing"),
        (clause("return ("), "line 4"),
        (clause("return True") * 2, "two functions are called mine"),
        ("def forgotten(ring): return True", "Put @invariant above it"),
        ("import os\nos.remove('x')", "holds only imports"),
        ("proves('unique')", "unknown theorem"),
        (clause("return True"), "names no theorem"),
    ],
)
def test_a_mistake_is_named(saved, text, message):
    with pytest.raises(InputError, match=message):
        prove(invariants=saved(text))


def test_a_field_of_ones_own(saved):
    knows = clause("return (ring.state(p).role == Role.ASLEEP) == (ring.sent(p) == 0)")
    wrong = clause("return ring.state(p).role != Role.BEATEN").replace("mine", "wrong")
    unset = clause("return ring.state(p).boss is None or ring.state(p).role != Role.BEATEN")
    file = saved(knows + wrong + unset.replace("mine", "unset"))
    clauses = prove(Roles, invariants=file, theorems="uniqueness").clauses
    assert [name for name, each in clauses.items() if each.trace] == ["my.wrong"]
    assert clauses["my.unset"]


def test_marks(cli, saved, tmp_path):
    files = {"a": EXAMPLE + STEP_ONE, "b": WEAK + STEP_ONE, "c": "", "d": "def"}
    for name, text in files.items():
        (tmp_path / "class" / name).mkdir(parents=True)
        (tmp_path / "class" / name / "proof.py").write_text(text)
    sheet = tmp_path / "g.csv"
    assert cli("grade", tmp_path / "class", "--theorems", THREE, "--csv", sheet).status == 0
    rows = csv.DictReader(sheet.read_text("utf-8-sig").splitlines())
    assert [row["score"] for row in rows] == ["3", "1", "0", "0"]
    marks = "--gradescope", tmp_path / "r.json", "--junit", tmp_path / "r.xml"
    cli("prove", "--invariants", saved(files["b"]), "--theorems", THREE, *marks)
    assert json.loads((tmp_path / "r.json").read_text())["score"] == 1
    assert "the rule win breaks" in (tmp_path / "r.xml").read_text()
