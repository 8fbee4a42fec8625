"""Runs the `console` blocks of the pages, in order, and finds each line that they show."""

import io
import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def squeezed(text):
    return " ".join(text.split())


@pytest.mark.parametrize("page", ["tutorial", "running", "complexity", "exercises"])
def test_the_commands_print_what_the_page_shows(cli, tmp_path, monkeypatch, page):
    text = (ROOT / "docs" / f"{page}.md").read_text()
    blocks = "".join(re.findall(r"```console\n(.*?)```", text, re.DOTALL))
    commands = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks, re.MULTILINE)
    assert len(commands) == text.count("\n$ ") > 2
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for command, shown in commands:
        assert command.startswith("python -m checker ")
        monkeypatch.setattr("sys.stdin", io.StringIO("\n" * 100))
        status, out, err = cli(*shlex.split(command)[3:])
        assert status in (0, 1), err
        rest = squeezed(out)
        for line in filter(lambda line: line not in ("", "..."), map(squeezed, shown.splitlines())):
            assert line in rest, command
            rest = rest.partition(line)[2]
