"""The protocol-by-fault table, and `fenced-ring` under faults."""

import json
import sys
from pathlib import Path

from benchmarks.timing import Benchmark, Cost, checker


def _cells(measured: Cost) -> str:
    rows = json.loads(measured.output)["protocols"].values()
    cells = [cell for row in rows for cell in row["cells"].values()]
    return f"{len(cells)} cells, {sum(cell['states'] for cell in cells):,} states"


def _states(measured: Cost) -> str:
    states = json.loads(measured.output)["states"]
    return f"{states:,} states, {states / measured.seconds:,.0f} a second"


def cases(folder: Path) -> list[Benchmark]:
    one_row = ("assumptions", "--protocol", "chang-roberts", "--json", "--n")
    fenced = ("--protocol", "fenced-ring", "--no-count", "--json", "--faults", "crash", "--n")
    return [
        Benchmark(
            "assumptions, the default table", checker("assumptions", "--json"), "30 s", 0, _cells
        ),
        Benchmark("assumptions, Chang-Roberts to n=3", checker(*one_row, 3), detail=_cells),
        Benchmark("assumptions, Chang-Roberts to n=4", checker(*one_row, 4), detail=_cells),
        Benchmark("fenced-ring with a crash, n=3", checker(*fenced, 3), detail=_states),
        Benchmark("fenced-ring with a crash, n=4", checker(*fenced, 4), detail=_states),
        Benchmark(
            "fenced-ring with a crash, n=5", checker(*fenced, 5), "220,000 a second", 0, _states
        ),
        Benchmark(
            "fenced-ring, every fault and pair of faults, n=3",
            [sys.executable, "-m", "benchmarks.fenced_pairs"],
            detail=lambda measured: measured.output.splitlines()[-1],
        ),
    ]
