"""`run`: one schedule."""

from collections.abc import Iterable, Mapping
from typing import Any

from model.loading import ProtocolLike, load_protocol
from model.scenario import Scenario
from model.simulator import simulate
from model.system import System
from model.trace import Trace
from spec import registry


def run(
    ring: str | Iterable[int],
    *,
    protocol: ProtocolLike = registry.DEFAULT,
    options: Mapping[str, Any] | None = None,
    seed: int | None = None,
    **conditions: Any,
) -> Trace:
    """Runs an election. Unless told otherwise, the initiators all start before any delivery."""
    scenario = Scenario(**{"start": "first", **conditions})
    return simulate(System(load_protocol(protocol, options), ring, scenario), seed)
