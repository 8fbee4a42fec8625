"""`complexity`, `compare` and `exercises`."""

from pathlib import Path

from benchmarks.timing import Case, checker


def cases(folder: Path) -> list[Case]:
    seeds = [word for seed in range(10) for word in ("--seed", seed)]
    return [
        Case("`complexity`", checker("complexity"), "under 5 s"),
        Case("`complexity --plot`", checker("complexity", "--plot", folder / "complexity.svg")),
        *(Case(f"`complexity --n {n}`", checker("complexity", "--n", n)) for n in (100, 1_000)),
        Case("`compare`", checker("compare"), "under 5 s"),
        Case("`compare --plot`", checker("compare", "--plot", folder / "compare.png")),
        *(Case(f"`compare --n {n}`", checker("compare", "--n", n)) for n in (30, 300)),
        Case("`exercises --key`", checker("exercises", "--key")),
        Case("`exercises --key` for ten students", checker("exercises", "--key", *seeds)),
    ]
