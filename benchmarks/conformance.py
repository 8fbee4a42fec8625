"""`conform`: nodes that can be reset, nodes that must be launched anew, and a node that fails."""

import json
import shutil
import sys
from pathlib import Path

from benchmarks.timing import ROOT, Benchmark, Cost, checker

NODES = ROOT / "examples" / "nodes"
SOCKETS = ROOT / "examples" / "sockets"
_HABITS = (
    ("", ""),
    ('"elected"', '"result"'),
    (', "participant": node.participant', ""),
    ('"resettable": True', '"resettable": False'),
    ("id > self.uid", "id < self.uid"),
    ("id > self.uid", "str(id) > str(self.uid)"),
    ("if id == self.uid:", "if id is self.uid:"),
    ("[] if id == self.uid else [body]", "[body]"),
    ("[] if self.participant else self.start()", "[]"),
    ('body["id"]', 'body["uid"]'),
)


def _asked(measurement: Cost) -> str:
    report = json.loads(measurement.output)
    return "{histories:,} histories, {launches:,} launches, {states:,} states".format(**report)


def _runs(measurement: Cost) -> str:
    return f"{json.loads(measurement.output)['runs']} real runs"


def _case(work: str, options: str, *program: object, goal: str = "", status: int = 0) -> Benchmark:
    command = checker("conform", "--json", *options.split(), "--", *program)
    return Benchmark(f"conform, {work}", command, goal, status, _asked)


def _class(folder: Path, source: str) -> Benchmark:
    for number in range(100):
        (place := folder / f"student {number}").mkdir(parents=True)
        (place / "node.py").write_text(source.replace(*_HABITS[number % len(_HABITS)]))
    command = checker("grade", folder, "--csv", folder.with_suffix(".csv"))
    work = "grade, 100 Python submissions, 60 of them wrong"
    return Benchmark(work, command, "under 90 s", 0, lambda cost: cost.output.splitlines()[-3])


def cases(folder: Path) -> list[Benchmark]:
    python = sys.executable
    endless = folder / "endless.py"
    source = (NODES / "node.py").read_text()
    endless.write_text(source.replace("[] if id == self.uid else [body]", "[body]"))
    faults = "--protocol bully --faults crash=1 --everyone-starts"
    found = [
        _case("resettable Python node, n=5", "", python, NODES / "node.py", goal="under 2 s"),
        _case("resettable Python node, n=6", "--n 6", python, NODES / "node.py"),
        _case("resettable Python node, n=7", "--n 7", python, NODES / "node.py"),
        _case("a node that sends for ever", "", python, endless, status=1),
        _case("list ring, n=4", "--protocol ring-list --n 4", python, NODES / "ring_list.py"),
        _case("Bully with a crash, n=3", faults, python, NODES / "bully.py"),
    ]
    found.append(_class(folder / "class", source))
    for language in "python", *["java"] * bool(shutil.which("javac")):
        command = checker("conform", "--json", "--program", SOCKETS / f"{language}.toml")
        work = f"conform --program, the {language.title()} example"
        found.append(Benchmark(work, command, "under 20 s", 0, _runs))
    if shutil.which("node"):
        anew = "node", NODES / "node.js", "--no-reset"
        found.append(_case("JavaScript node launched anew, n=5", "", *anew, goal="under 8 s"))
    return found
