"""`grade`, the rule for points, and the Gradescope example."""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from checker import conform
from checker.cache import cache_folder
from checker.conformance.marks import RULE, marks, total, worth
from checker.grading.languages import program_in
from checker.grading.sheet import _as_text
from checker.grading.submissions import Unfit
from tests.conformance import edits as e

ROOT = Path(__file__).parents[2]
SMALLEST = "id > self.uid", "id < self.uid"
CROWNS_ITSELF = 'return [{"type": "election", "id": self.uid}]', "self.leader = self.uid; return []"
GUARDED = "def main(): sys.stdin\nif __name__ == '__main__':\n    sys.exit(main())"
KILLS = "os.kill(os.getppid(), 9); time.sleep(99)"
WORKS_ONLY_ALONE = e.on_receive("if id != self.uid: return []")


@pytest.mark.parametrize("points", ["", "termination=3,agreement=2"])
@pytest.mark.parametrize("style", [(), (*e.RENAMED, *e.NO_FLAG_SHOWN)])
def test_the_order_of_grades(edited, points, style):
    def share(*changes):
        found = conform(edited(*changes, *style), n=3)
        worths = worth(found.settings, points)
        return total(marks(found, worths)) / sum(worths.values())

    assert share() == 1
    assert share(*CROWNS_ITSELF, '"type": "elected"', '"type": "elected", "x": "election"') == 0
    assert share(*WORKS_ONLY_ALONE) == 0
    assert 0 < share(*SMALLEST) < 0.5 < share(*e.ENDLESS) < 1


def test_a_crash_a_hang_and_a_flood_cost_the_same(edited):
    def score(misdeed, *changes):
        at_the_end = e.on_receive(f"if self.leader == id == self.uid:\n            {misdeed}")
        found = conform(edited(*at_the_end, *changes), n=2, timeout=0.3)
        return total(marks(found, worth(found.settings)))

    flood = 'while True: write("next", body)'
    assert 2 < score("1 / 0") == score("while True: pass") == score(flood) < 8
    assert score(flood, "id > self.uid", "abs(id) > abs(self.uid)") < 2


def test_files_that_import_each_other(tmp_path):
    files = {"node.py": "import helper\nsys.stdin", "helper.py": "def f():\n    import node"}
    hand_in(tmp_path, files)
    assert program_in(tmp_path, list(map(Path, files)), None).name == "python3 node.py"


def test_a_second_bug_does_not_hide_a_wrong_leader(edited):
    by_size = "id > self.uid", "abs(id) > abs(self.uid)"
    found = conform(edited(*by_size, *e.ENDLESS))
    assert "maximality" in found.traces
    assert total(marks(found, worth(found.settings))) < 2


def test_the_manual_states_the_rule():
    manual = " ".join((ROOT / "docs" / "grading.md").read_text().split())
    assert all(line in manual for line in RULE)


def hand_in(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_a_class(cli, nodes, edited, tmp_path, program):
    for tool in "node", "javac", "cc":
        program(tool)
    right, pids = (nodes / "node.py").read_text(), tmp_path / "pids"
    leaves = f"print(os.getpid(), file=open({str(pids)!r}, 'a'), flush=True)"
    files = {
        "Zoe\u0308 Ng_17_file_/lab 2/src/node.py": right,
        "Zoe\u0308 Ng_17_file_/lab 2/test_node.py": "import node",
        "Zoe\u0308 Ng_17_file_/__MACOSX/._node.py": "x",
        "=1+1/ring.js": (nodes / "node.js").read_text(),
        "007/src/ring/Node.java": "package ring;\n" + (nodes / "Node.java").read_text(),
        "c/node.c": (nodes / "node.c").read_text(),
        "broken/node.c": "int main( {",
        "two/a.py": right,
        "two/b.py": right,
        "essay/essay.zip": "",
        "hangs/node.py": f"import os, time\n{leaves}\ntime.sleep(99)",
        "floods/node.py": "while True: print('x')",
        "raises/node.py": "import json; json.loads('')",
        "ends the grader/node.py": f"import os, time\n{leaves}\n{KILLS}",
        "loose.py": right,
    }
    hand_in(tmp_path / "class", files)
    sheet, before = tmp_path / "out.csv", sorted((tmp_path / "class").rglob("*"))
    output = cli("grade", tmp_path / "class", "--csv", sheet, "--n", 2, "--timeout", 2)
    rows = {row["submission"]: row for row in csv.DictReader(sheet.read_text().splitlines())}
    assert {name: (row["score"], row["verdict"]) for name, row in rows.items()} == {
        **dict.fromkeys(["Zoë Ng_17_file_", "'=1+1", "'007", "c", "loose.py"], ("8", "holds")),
        **dict.fromkeys(["hangs", "floods", "raises"], ("0", "violated")),
        "broken": ("0", "does not compile"),
        "two": ("0", "ambiguous"),
        "essay": ("0", "no program"),
        "ends the grader": ("0", "not graded"),
    }
    assert (output.status, {row["max_score"] for row in rows.values()}) == (3, {"8"})
    feedback = {x.stem: x.read_text() for x in (tmp_path / "out-feedback").iterdir()}
    assert len(feedback) == len(rows)
    assert "a.py, b.py" in feedback["two"]
    assert "JSONDecodeError" in feedback["raises"]
    for path in tempfile.gettempdir(), sys.base_prefix, ROOT:
        assert str(path) not in "".join(feedback.values())
    assert sorted((tmp_path / "class").rglob("*")) == before
    running = {x.pid for x in psutil.process_iter(["status"]) if x.info["status"] != "zombie"}
    assert not running & set(map(int, pids.read_text().split()))


@pytest.mark.parametrize(
    ("files", "main", "command"),
    [
        ({"a.py": "import wire", "wire.py": "sys.stdin"}, None, "python3 a.py"),
        ({"a.py": "sys.stdin", "plot.py": "print(1)"}, None, "python3 a.py"),
        ({"a.py": "sys.stdin", "b.py": "sys.stdin"}, "B.py", "python3 b.py"),
        ({"a.py": "sys.stdin", "b.js": "process.stdin"}, None, "ambiguous"),
        ({"v1/a.py": "sys.stdin", "v2/a.py": "sys.stdin"}, "a.py", "ambiguous"),
        ({"node.py": GUARDED, "demo.py": "import node"}, None, "python3 node.py"),
        ({"node.py": GUARDED, "run.py": "from node import main"}, None, "python3 run.py"),
        ({"x/r/__main__.py": "from .a import b", "x/r/a.py": "stdin"}, None, "python3 -m r"),
    ],
)
def test_which_file_is_the_program(tmp_path, files, main, command):
    hand_in(tmp_path, files)
    try:
        found = program_in(tmp_path, list(map(Path, files)), main).name
    except Unfit as unfit:
        found = unfit.verdict
    assert found == command


def test_names_stay_text():
    changed = "=A1", "+1", "-x", "@x", "\t=1", "007", "1e5", "3-4", "1234567890123456", "TRUE"
    assert [_as_text(name) for name in changed] == [f"'{name}" for name in changed]
    assert all(_as_text(name) == name for name in ("12345", "Ana-María", "4 Li"))


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["nowhere"], "no folder"),
        (["."], "0 submissions"),
        ([".", "--points", "terminaton=2"], "Did you mean"),
        ([".", "--main", "node.rb"], "ends in"),
        ([".", "--feedback", "."], "Name another"),
        ([".", "--csv", "no/such.csv"], "no folder"),
    ],
)
def test_bad_input(cli, tmp_path, monkeypatch, args, words):
    monkeypatch.chdir(tmp_path)
    output = cli("grade", *args)
    assert (output.status, words in output.err) == (2, True)


def test_the_autograder_builds_beside_an_older_python(nodes, tmp_path, program):
    """apt-get is stood in for. All else is real, and python3 fails as 3.10 would."""
    python, example = program("python3.11"), ROOT / "examples" / "autograder"
    stubs = {"apt-get": f'echo "$@" >> {tmp_path}/apt', "python3": "exit 1"}
    stubs["python3.11"] = f'grep -q python3.11-venv {tmp_path}/apt && PATH=$OLD exec {python} "$@"'
    hand_in(tmp_path / "bin", {name: f"#!/bin/sh\n{text}\n" for name, text in stubs.items()})
    for stub in (tmp_path / "bin").iterdir():
        stub.chmod(0o755)
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "source"]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    settings = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | {
        "AUTOGRADER": tmp_path,
        "RINGCHECK_CACHE": cache_folder(),
        "OLD": os.environ["PATH"],
        "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}",
    }
    hand_in(tmp_path, {"results/results.json": "", "submission/checker.py": "raise SystemExit"})
    shutil.copy(nodes / "node.py", tmp_path / "submission")
    for script in "setup.sh", "run_autograder":
        subprocess.run(["bash", example / script], cwd=tmp_path, env=settings, check=True)
    assert json.loads((tmp_path / "results" / "results.json").read_text())["score"] == 11
