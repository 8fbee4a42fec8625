"""Times whole processes."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process
    output: str


class Benchmark(NamedTuple):
    """One row of the table. A module of cases has `cases(folder)`, and makes its inputs there."""

    work: str
    command: Sequence[str]
    goal: str = ""
    status: int = 0  # the exit status that shows it did the work
    detail: Callable[[Cost], str] | None = None  # more figures, read from the output


def checker(*args: object) -> list[str]:
    return [sys.executable, "-m", "checker", *map(str, args)]


def python(code: str) -> list[str]:
    return [sys.executable, "-c", code]


def measure(
    command: Sequence[str], folder: Path = ROOT, status: int | None = 0, runs: int = 1
) -> Cost:
    """The run with the median time. A `status` of None accepts any."""
    measurements = [_once(command, folder, status) for _ in range(runs)]
    return statistics.median_low(measurements)


def _once(command: Sequence[str], folder: Path, status: int | None) -> Cost:
    # Byte code is part of a warm cache, as it is after `pip install`.
    settings = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile("w+") as out, tempfile.NamedTemporaryFile("r") as peak:
        # GNU time, since the peak of our own child would include this process's memory.
        timed = ["time", "--quiet", "--format=%M", f"--output={peak.name}", *command]
        began = time.perf_counter()
        child = subprocess.run(timed, cwd=folder, env=settings, stdout=out, stderr=subprocess.PIPE)
        seconds = time.perf_counter() - began
        if status not in (None, child.returncode):
            raise RuntimeError(
                f"{command} exited with {child.returncode}: {child.stderr[-2000:]!r}"
            )
        out.seek(0)
        return Cost(seconds, int(peak.read()) * 1024 / 1e6, out.read())
