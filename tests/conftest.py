import json
import os
import shutil
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from checker.cli.main import run

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


class Output(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs a command line in this process: `cli("--n", 3, "--json")`."""

    def call(*args):
        capsys.readouterr()
        status = run([str(arg) for arg in args])
        return Output(status, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def program():
    """The path of an outside program. A missing one skips the test, except in CI."""

    def find(name):
        if not shutil.which(name):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return shutil.which(name)

    return find
