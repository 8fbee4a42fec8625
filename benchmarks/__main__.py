"""Prints the tables of docs/performance.md: `python -m benchmarks [AREA...]`."""

import json
import sys
import tempfile
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

import click

from benchmarks import cluster, reach, rivals
from benchmarks.timing import Benchmark, Cost, checker, measure

_CASES = (
    "search",
    "sets",
    "protocols",
    "assumptions",
    "proofs",
    "conformance",
    "validation",
    "network",
    "running",
    "teaching",
    "exports",
)
_AREAS = ("peers", "storm", "cluster", "reach", *_CASES)
_REPEAT_BELOW_SECONDS = 4
_REPEAT_SPIN_BELOW_SECONDS = 20


def _row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def _header(*cells: str) -> None:
    print()
    _row(*cells)
    _row(*["---"] * len(cells))


def _cost(measured: Cost | None) -> str:
    return f"{measured.seconds:.2f} s, {measured.megabytes:,.0f} MB" if measured else ""


def _race_peers(folder: Path) -> None:
    _header("Work", "States", "ringcheck", "Spin", "Speed ratio", "Goal", "Rumur", "Speed ratio")
    for race in rivals.races():
        ours = rivals.ours(race, runs=5)
        spin = rivals.spin(race, folder, runs=1)
        if spin.seconds < _REPEAT_SPIN_BELOW_SECONDS:
            spin = rivals.spin(race, folder, runs=3)
        rumur = rivals.rumur(race, folder)
        states = json.loads(ours.output)["states"]
        for theirs in [rivals.states_in(peer.output) for peer in (spin, rumur) if peer]:
            # Spin also stores the few states in which it arranges the rings.
            if not race.reduce and not 0 <= theirs - states <= 1000 * race.every_order:
                raise RuntimeError(f"{race.work}: {states} states here, and {theirs} in a peer")
        ratios = [f"{peer.seconds / ours.seconds:.1f}" if peer else "" for peer in (spin, rumur)]
        against_spin = _cost(spin), ratios[0], race.goal
        _row(race.work, f"{states:,}", _cost(ours), *against_spin, _cost(rumur), ratios[1])


def _race_storm() -> None:
    _header("Work", "States", "ringcheck", "Storm", "Speed ratio", "Goal")
    race = rivals.AGAINST_STORM
    ours, storm = rivals.ours(race, runs=5), rivals.storm(race)
    states = json.loads(ours.output)["states"]
    if states != int(storm.output):
        raise RuntimeError(f"{race.work}: {states} states here, and {storm.output} in Storm")
    ratio = f"{storm.seconds / ours.seconds:.1f}"
    _row(race.work, f"{states:,}", _cost(ours), _cost(storm), ratio, race.goal)


def _time(area: str, cases: Iterable[Benchmark]) -> None:
    _header(area.capitalize(), "Time, memory", "Goal", "Notes")
    for case in cases:
        measured = measure(case.command, status=case.status)
        if measured.seconds < _REPEAT_BELOW_SECONDS:
            measured = measure(case.command, status=case.status, runs=3)
        _row(case.work, _cost(measured), case.goal, case.detail(measured) if case.detail else "")


@click.command()
@click.argument("areas", nargs=-1, type=click.Choice(_AREAS))
def main(areas: tuple[str, ...]) -> None:
    """Time every command, and race the peers. Run it on an idle machine."""
    if sys.platform != "linux":
        raise click.ClickException("the benchmarks read peak memory as Linux reports it.")
    measure(checker("--n", 2))  # warms the caches
    with tempfile.TemporaryDirectory() as scratch:
        for area in areas or _AREAS:
            folder = Path(tempfile.mkdtemp(dir=scratch))
            if area == "peers":
                _race_peers(folder)
            elif area == "storm":
                _race_storm()
            elif area == "reach":
                _header("Reach", *reach.COLUMNS)
                for protocol in reach.PROTOCOLS:
                    _row(f"`{protocol}`", *reach.cells(protocol))
            elif area == "cluster":
                with cluster.running_cases() as cases:
                    _time(area, cases)
            else:
                _time(area, import_module(f"benchmarks.{area}").cases(folder))


if __name__ == "__main__":
    main()
