"""The reference node, the example nodes, and the starter as the manual fills it in."""

import re
import subprocess
import sys

import pytest

REFERENCE = [sys.executable, "-m", "reference"]


@pytest.mark.parametrize("options", ["", "--n 3 --start anytime", "--n 3 --elections 2"])
def test_the_reference_passes_strictly(judge, options):
    report = judge(REFERENCE, f"--strict {options}")
    assert (report["status"], report["variant"]) == (0, "chang-roberts")
    assert {each["verdict"] for each in report["properties"].values()} == {"holds"}


@pytest.mark.parametrize("line", ["hello", "[]", '{"src":"c0","body":{"type":"start"}}'])
def test_the_reference_names_a_bad_line(line):
    done = subprocess.run(REFERENCE, input=f"\n{line}\n", capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith("Error: line 2 ")


def test_python(judge, nodes):
    assert judge([sys.executable, nodes / "node.py"], "--strict")["status"] == 0


def test_javascript(judge, nodes, program):
    command = [program("node"), nodes / "node.js"]
    assert judge(command, "--strict --timeout 20")["status"] == 0
    report = judge([*command, "--no-reset"], "--n 2 --strict --timeout 20")
    assert (report["status"], report["resettable"]) == (0, False)


def test_java(judge, nodes, program, tmp_path):
    subprocess.run([program("javac"), "-d", tmp_path, nodes / "Node.java"], check=True)
    assert judge([program("java"), "-cp", tmp_path, "Node"], "--strict --timeout 20")["status"] == 0


def test_c(judge, nodes, program, tmp_path):
    flags = ["-Wall", "-Wextra", "-Werror"]
    subprocess.run([program("gcc"), *flags, "-o", tmp_path / "node", nodes / "node.c"], check=True)
    assert judge([tmp_path / "node"], "--strict")["status"] == 0


def test_the_starter_fails_until_it_is_filled_in(judge, nodes, tmp_path):
    assert "termination" in judge([sys.executable, nodes / "starter.py"])["violated"]
    manual = (nodes.parents[1] / "docs" / "conformance.md").read_text()
    (handlers,) = re.findall(r"```python\n(def on_start.*?)```", manual, re.DOTALL)
    source = (nodes / "starter.py").read_text()
    filled = tmp_path / "node.py"
    filled.write_text(re.sub(r"def on_start.*(?=# The rest)", handlers, source, flags=re.DOTALL))
    assert judge([sys.executable, filled], "--strict")["status"] == 0


def test_the_dialogue_in_the_manual(nodes):
    manual = (nodes.parents[1] / "docs" / "wire-protocol.md").read_text()
    given, wanted = (re.findall(rf"^    {mark} (.*\n)", manual, re.MULTILINE) for mark in "><")
    done = subprocess.run(REFERENCE, input="".join(given), capture_output=True, text=True)
    assert wanted
    assert done.stdout.replace(" ", "") == "".join(wanted)
