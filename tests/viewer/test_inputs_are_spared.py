"""No output replaces a file that the command reads."""

from pathlib import Path

import pytest

from checker import run, save_trace
from tests.running.protocols import MY_RING


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("logs").mkdir()
    for name in ("mine.py", "helper.py"):
        Path(name).write_text(MY_RING)
    for name in ("ring.csv", "run.json", "logs/a.jsonl", "node.sh"):
        Path(name).write_text("3,1,2\n")
    Path("link.svg").symlink_to("mine.py")
    save_trace(run(3), "trace.json")


@pytest.mark.parametrize(
    "line",
    [
        "check --n 2 --protocol mine.py --html mine.py",
        "check --n 2 --protocol mine.py --itf link.svg",
        "check --n 2 --protocol mine.py --save helper.py",
        "prove --protocol mine.py --html logs/../mine.py",
        "assumptions --protocol mine.py --html mine.py",
        "vectors --protocol mine.py --out mine.py",
        "run --ring-file ring.csv --save ./ring.csv",
        "run --ring-file run.json --save-traces .",
        "replay trace.json --mermaid trace.json",
        "validate logs/a.jsonl --shiviz logs/a.jsonl",
        "validate logs --html logs/a.jsonl",
        "conform --junit node.sh -- sh node.sh",
        "conform --gradescope node.sh -- ./node.sh",
        "complexity --n 3 --protocol mine.py --plot link.svg",
        "compare bully,mine.py --n 3 --plot link.svg",
    ],
)
def test_is_refused_and_nothing_changes(cli, line):
    before = contents()
    status, _, err = cli(*line.split())
    assert status == 2
    assert "would replace" in err
    assert contents() == before


def test_an_earlier_output_is_replaced_and_a_trace_may_be_saved_again(cli):
    assert cli("replay", "trace.json", "--save", "trace.json", "--itf", "run.json").status == 0
    assert "in_flight" in Path("run.json").read_text()
    assert cli("replay", "trace.json").status == 0
