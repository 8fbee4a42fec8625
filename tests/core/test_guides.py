"""Saves each file of the guides, runs the commands under it, and finds each line that they show."""

import re
import shlex
from pathlib import Path

import pytest

import spec
from spec import Protocol

DOCS = Path(__file__).parents[2] / "docs"
PAGES = {name: (DOCS / f"{name}.md").read_text() for name in ("your-protocol", "properties")}
STATUSES = {"Verdict: violated": 1, "Error:": 2, "Verdict: inconclusive": 3}


def blocks(language, text):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def squeezed(text):
    return " ".join(text.split())


def sections():
    for page, text in PAGES.items():
        for section in text.split("\n## "):
            if "```console" in section:
                yield pytest.param(page, section, id=f"{page}: {section.splitlines()[0]}")


@pytest.mark.parametrize(("page", "section"), list(sections()))
def test_the_commands_do_what_the_guide_says(cli, tmp_path, monkeypatch, page, section):
    monkeypatch.chdir(tmp_path)
    for code in blocks("python", PAGES[page]):
        if named := re.match(r"# (\w+\.py)\n", code):
            Path(named[1]).write_text(code)
    session = "".join(blocks("console", section))
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        assert command.startswith("python -m checker ")
        status, out, err = cli(*shlex.split(command)[3:])
        stated = next((each for words, each in STATUSES.items() if words in shown), 0)
        assert status == stated, (command, out, err)
        rest = squeezed(err if status == 2 else out)
        for line in filter(lambda line: line not in ("", "..."), map(squeezed, shown.splitlines())):
            assert line in rest, (command, out, err)
            rest = rest.partition(line)[2]


@pytest.mark.parametrize("page", PAGES)
def test_each_file_is_used_and_all_other_code_runs(page):
    commands = "".join(blocks("console", PAGES[page]))
    for code in blocks("python", PAGES[page]):
        if named := re.match(r"# (\w+\.py)\n", code):
            assert f" {named[1]}" in commands
        else:
            exec(code, {})


def test_the_guides_cover_the_whole_interface():
    derived = {"defines", "guards_resource", "names_peers"}
    for_proofs = {"invariant", "proves"}
    only_for_types = {
        "InputError",
        "ProtocolError",
        "Message",
        "Response",
        "RingState",
        "Side",
        "StepTaken",
    }
    names = {*vars(Protocol), *spec.__all__} - derived - only_for_types - for_proofs
    text = "".join(PAGES.values())
    assert {x for x in names if x[0] != "_" and not re.search(rf"[`@( ]{x}[`(.,]", text)} == set()
