"""`check`: every interleaving of one ring, or of every ring of a size."""

from collections.abc import Iterable, Mapping
from typing import Any

from checker.explore.awkward_ids import search_size
from checker.explore.engines import EngineName
from checker.explore.progress import OnProgress
from checker.explore.result import CheckResult
from checker.explore.search import search
from checker.limits import MOST_STATES, Limits
from model.arguments import checked
from model.files.protocol_loader import PropertiesLike, ProtocolLike, load_protocol
from model.rings import Ring, as_ring
from model.scenario import Scenario
from spec import registry
from spec.errors import InputError

MAX_N = 16
MAX_RING = 500
MAX_WORKERS = 1024


@checked(Scenario)
def check(
    n: int | None = None,
    ring: str | Iterable[int] | None = None,
    *,
    ids: str | Iterable[int] | None = None,
    protocol: ProtocolLike = registry.DEFAULT,
    options: Mapping[str, Any] | None = None,
    properties: PropertiesLike | None = None,
    engine: EngineName = "auto",
    count: bool | None = None,
    reduce: bool = False,
    workers: int | None = None,
    spawn: bool = False,
    scheduler: str | None = None,
    max_states: int = MOST_STATES,
    max_memory: int | None = None,
    on_progress: OnProgress | None = None,
    **conditions: Any,
) -> CheckResult:
    """Checks every ring of the ids 1 to `n`, every ring of `ids`, or the one `ring`.

    `conditions` are the fields of `model.scenario.Scenario`. `count` asks for interleavings and
    messages, which are otherwise counted up to seven processes. With `n`, a protocol that is not
    built in also meets small rings of awkward ids. With `spawn`, workers are new processes where
    that is quicker, so a script needs the usual `if __name__ == "__main__"`.
    """
    members = members_of(n, ring, ids)
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"the number of workers must be from 1 to {MAX_WORKERS}.")
    loaded, scenario = load_protocol(protocol, options, properties), Scenario(**conditions)
    how: dict[str, Any] = {
        "limits": Limits(max_states, max_memory),
        "engine": engine,
        "count": count,
        "reduce": reduce,
        "workers": workers,
        "spawn": spawn,
        "scheduler": scheduler,
        "on_progress": on_progress,
    }
    if n is not None:
        return search_size(loaded, n, scenario, **how)
    return search(loaded, members, scenario, every_order=ring is None, **how)


def members_of(
    n: int | None, ring: str | Iterable[int] | None, ids: str | Iterable[int] | None = None
) -> Ring:
    """The ids that a check is about, if it is within reach."""
    if [n, ring, ids].count(None) != 2:
        raise InputError(
            "give either a size (--n) or a ring (--ring), or else the ids to arrange (--ids)."
        )
    if ring is None:
        members = range(1, n + 1) if n is not None else as_ring(ids or ())
        _require_in_reach(len(members) if n is None else n)
        return tuple(members)
    if isinstance(ring, set | frozenset):
        raise InputError("a set has no order. Give a list, or check every order with ids=.")
    if len(ordered := as_ring(ring)) > MAX_RING:
        raise InputError(f"a check is limited to {MAX_RING} processes. `run` takes larger rings.")
    return ordered


def _require_in_reach(n: int) -> None:
    if n < 1:
        raise InputError(f"a ring needs at least one process, and n is {n}.")
    if n > MAX_N:
        raise InputError(
            f"every ring of {n} is out of reach: there are {n - 1}! of them, and the limit is "
            f"n={MAX_N}. Use `prove`, which covers every size; or check one ring with --ring; "
            f"or watch one run with `run --n {n}`."
        )
