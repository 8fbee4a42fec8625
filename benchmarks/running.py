"""`run` and `replay`."""

import json
from pathlib import Path

from benchmarks.timing import Benchmark, Cost, checker, measure, python
from model.rings import make_ring

# Start-up would drown a ring of 1,000, so this times only the runs, of 100,000 processes in all.
_WITHOUT_START_UP = """
import time
from checker.api.run import run_election
from model.rings import make_ring
rings = [make_ring({n}, seed=seed) for seed in range(100_000 // {n})]
began = time.perf_counter()
messages = sum(run_election(ring).messages.total() for ring in rings)
print(f"{{(time.perf_counter() - began) / messages * 1e6:.2f}} µs a message")
"""


def _steps(measurement: Cost) -> str:
    return f"{json.loads(measurement.output)['steps']:,} steps"


def _run(work: str, *arguments: object, goal: str = "") -> Benchmark:
    return Benchmark(work, checker(*arguments, "--json"), goal, detail=_steps)


def cases(folder: Path) -> list[Benchmark]:
    file = folder / "ring.txt"
    file.write_text("\n".join(map(str, make_ring(100_000, seed=2))))
    found = [
        _run("`run --ring 3,8,2,6,5`", "run", "--ring", "3,8,2,6,5"),
        _run("`run --n 10000`", "run", "--n", 10_000),
        _run("`run --n 100000`", "run", "--n", 100_000, goal="under 5 s"),
        _run("`run --n 100000 --seed 1`", "run", "--n", 100_000, "--seed", 1, goal="under 5 s"),
        _run("`run --ring-file` of 100,000", "run", "--ring-file", file, goal="under 5 s"),
        _run(
            "`run --n 30` of `fenced-ring`, whose leader crashes, saved",
            *("run", "--n", 30, "--protocol", "fenced-ring", "--script", "end: crash 30"),
            *("--save", folder / "failover.json"),
            goal="under 10 s",
        ),
    ]
    found += [
        Benchmark(
            f"runs on {100_000 // n} ring(s) of {n:,}",
            python(_WITHOUT_START_UP.format(n=n)),
            "the same cost a message",
            detail=lambda measurement: measurement.output.strip(),
        )
        for n in (1_000, 100_000)
    ]
    for n in (100, 1_000):
        trace = folder / f"run-{n}.json"
        measure(checker("run", "--n", n, "--save", trace))
        found.append(_run(f"`replay` of a run on {n:,} processes", "replay", trace))
    return found
