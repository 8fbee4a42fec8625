"""The largest sweep, and the largest random ring, that each protocol has decided in a minute."""

import json
from collections.abc import Callable, Iterable, Iterator

from benchmarks.rivals import shuffled
from benchmarks.timing import checker, measure

PROTOCOLS = (
    "chang-roberts",
    "lelann",
    "ring-list",
    "bully",
    "peterson",
    "franklin",
    "hirschberg-sinclair",
    "itai-rodeh -o values=2",
    "fenced-ring",
)
COLUMNS = "Sweep", "with a crash", "Random ring", "with a crash"
_SECONDS = 60
_SWEEPS = range(3, 17)
_RINGS = (*range(3, 13), 14, 16, 20, 24, 32, 48, 64, 100, 200, 500)


def cells(protocol: str) -> Iterator[str]:
    def ring(n: int) -> list[str]:
        return ["--ring", ",".join(map(str, shuffled(n)))]

    for sizes, where in (_SWEEPS, lambda n: ["--n", str(n)]), (_RINGS, ring):
        for faults in [], ["--faults", "crash"]:
            yield _largest(sizes, where, ["--protocol", *protocol.split(), *faults])


def _largest(sizes: Iterable[int], where: Callable[[int], list[str]], options: list[str]) -> str:
    """Leaves out a size that would take over a minute if times grew as they last did."""
    reached, before = "", None
    for n in sizes:
        command = checker(*where(n), *options, "--no-count", "--reference-n", 0, "--json")
        cost = measure(["timeout", str(_SECONDS), *command], status=None)
        result = json.loads(cost.output or "{}")
        if result.get("verdict") not in ("holds", "violated") or result["incomplete"]:
            break
        reached = f"{n} ({cost.seconds:.1f} s{', sets' * (result['engine'] == 'symbolic')})"
        if before and cost.seconds**2 / before > _SECONDS:
            break
        before = cost.seconds
    return reached
