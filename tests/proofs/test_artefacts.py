"""The written files: current, accepted by both solvers, and no danger to the user's own."""

import re
import sys
from pathlib import Path

import pytest
import z3

import proofs
from checker.api.prove import prove
from checker.proving import attempts
from model.files.folder import write_folder
from proofs.solving import solvers
from proofs.writeup.artefacts import FILE_NAMES, artefacts
from spec import InputError

COMMITTED = Path(proofs.__file__).parent / "chang-roberts"
SCRIPTS = [name for name in FILE_NAMES if name.endswith(".smt2")]


def without_versions(text):
    return re.sub(r"\b(z3|cvc5) \d[\w.]*", r"\1", text)


def expected(text):
    answers = re.findall(r'^\(echo ".+: expect (\w+)"\)$', text, re.MULTILINE)
    assert len(answers) == text.count("(check-sat)") > 0
    return answers


def test_the_committed_files_are_current(standard):
    fresh = artefacts("chang-roberts", standard.proof, ["z3 0", "cvc5 0"])
    assert sorted(fresh) == sorted(path.name for path in COMMITTED.iterdir())
    assert "The actor does (" not in fresh["proof.md"], "a rule and a clause lack a written reason"
    for name, text in fresh.items():
        committed = (COMMITTED / name).read_text(encoding="utf-8")
        assert without_versions(committed) == without_versions(text), (
            "run: python -m checker prove --solver cvc5 --out proofs/chang-roberts --force"
        )


@pytest.mark.parametrize("name", SCRIPTS)
def test_both_solvers_run_a_committed_script(name):
    text, context = (COMMITTED / name).read_text(), z3.Context()
    output = z3.Z3_eval_smtlib2_string(context.ref(), text).splitlines()
    assert output[1::2] == expected(text)
    assert solvers.cvc5_answers(text) == expected(text)
    assert set(expected(text)) == {"sat" if name == "satisfiable.smt2" else "unsat"}


def test_cvc5_must_agree(monkeypatch, standard, tmp_path):
    monkeypatch.setattr(attempts, "prove_rules", lambda *_, **__: standard.proof)
    monkeypatch.setattr(solvers, "cvc5_answers", lambda text: ["unknown"] * len(expected(text)))
    result = prove(solver="cvc5", out=tmp_path)
    assert result.verdict == "inconclusive"
    assert "cvc5 answers unknown" in result.properties["agreement"].reason
    assert "proved on" not in (tmp_path / "proof.md").read_text(encoding="utf-8")


def test_a_missing_cvc5_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "cvc5", None)
    status, _, err = cli("prove", "--solver", "cvc5")
    assert status == 2
    assert "pip install '.[cvc5]'" in err


def test_a_changed_file_is_replaced_only_by_force(tmp_path):
    texts, ours = {"a": "new", "b": "new"}, ["a", "b", "stale"]
    for name in ("b", "stale", "essay"):
        (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=r"b, stale\. Nothing was written"):
        write_folder(tmp_path, texts, ours, force=False)
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == dict.fromkeys(
        ("b", "stale", "essay"), "old"
    )
    write_folder(tmp_path, texts, ours, force=True)
    write_folder(tmp_path, texts, ours, force=False)  # the same again changes nothing
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == texts | {"essay": "old"}


def test_a_folder_in_the_way_stops_even_force(tmp_path):
    (tmp_path / "b").mkdir()
    with pytest.raises(InputError, match="in the way"):
        write_folder(tmp_path, {"a": "", "b": ""}, ["a", "b"], force=True)
    assert not (tmp_path / "a").exists()
