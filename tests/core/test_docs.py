import re
from pathlib import Path

import pytest

import checker
from spec import ChangRoberts
from spec.properties import PROPERTIES
from spec.protocol import STANDARD_PROPERTIES

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "spec" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_prose_is_that_of_the_code():
    rules = (ROOT / "spec" / "README.md").read_text()
    assert all(f"| `{name}` | {text} |" in rules for name, text in ChangRoberts.rules.items())
    assert all(f"- {text}" in rules for text in ChangRoberts.assumptions)
    model = (ROOT / "docs" / "model.md").read_text()
    assert all(
        f"| `{name}` | {PROPERTIES[name].statement} |" in model for name in STANDARD_PROPERTIES
    )


def test_the_api_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs" / "usage.md").read_text(), re.S)[1], {})
    assert capsys.readouterr().out.startswith("(4, 1, 2, 3)")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("name", checker.__all__)
def test_each_public_name_exists_and_is_documented(name):
    assert callable(getattr(checker, name))
    assert any(re.search(rf"(`|checker\.){name}\b", page.read_text()) for page in PAGES)
