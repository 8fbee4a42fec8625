"""What `complexity` and `compare` share: the run that they measure."""

from checker.running import Run
from model.event_loop import require_in_reach
from model.handlers import Handlers
from model.rings import Ring
from model.scenario import Scenario
from model.system import System
from spec.errors import InputError, unknown_name

STARTERS = {
    "all": "all start at once",
    "lowest": "only the lowest id starts",
    "highest": "only the highest id starts",
}


def lockstep_system(
    handlers: Handlers, ring: Ring, starters: str, dead_leader: bool = False
) -> System:
    """With `dead_leader` the largest id is down, and the starters are chosen from the rest."""
    if starters not in STARTERS:
        raise unknown_name("choice of starters", starters, STARTERS)
    if dead_leader and len(ring) < 2:
        raise InputError("--dead-leader needs a ring of at least two.")
    dead = (max(ring),) if dead_leader else ()
    initiators = None
    if starters != "all":
        initiators = ((min if starters == "lowest" else max)(set(ring).difference(dead)),)
    system = System(handlers, ring, Scenario(start="first", initiators=initiators, dead=dead))
    require_in_reach(system)
    return system


def problems(run: Run) -> tuple[str, ...]:
    """The properties that the run violates."""
    return tuple(name for name, each in run.properties.items() if each.violation)
