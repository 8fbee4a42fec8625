import sys
from itertools import count
from pathlib import Path

import pytest

NODES = Path(__file__).resolve().parents[2] / "examples" / "nodes"


@pytest.fixture
def nodes():
    return NODES


@pytest.fixture
def edited(tmp_path):
    """The command of an example node with some of its text replaced: `edited(old, new, ...)`."""
    numbers = count()

    def make(*edits, of="node.py"):
        source = (NODES / of).read_text()
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            assert old in source, old
            source = source.replace(old, new)
        path = tmp_path / f"edited{next(numbers)}.py"
        path.write_text(source)
        return [sys.executable, "-S", str(path)]

    return make


@pytest.fixture
def judge(cli):
    """Runs `conform --json`. Returns its report, with the exit status as `status`."""

    def call(command, options="--n 3"):
        output = cli("conform", "--json", *options.split(), "--", *command)
        assert output.status != 2, output.err
        report = output.json
        violated = {k: v for k, v in report["properties"].items() if v["verdict"] == "violated"}
        return report | {"status": output.status, "violated": violated}

    return call
