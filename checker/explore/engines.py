"""Which engine searches: decided from the structure of the model, and from how a start goes."""

import dataclasses
import math
from collections.abc import Collection
from typing import Any, Literal, NamedTuple, TypeAlias

from checker.explore import flags as f
from checker.explore.explicit.sweep import sweep
from checker.explore.progress import OnProgress
from checker.explore.tally import Tally, Witness
from checker.explore.task import Task
from checker.limits import MOST_STATES
from model.rings import Ring
from model.setting import NO_AIM, Extra
from spec.errors import InputError

EngineName: TypeAlias = Literal["auto", "explicit", "symbolic"]

LARGEST_EXPLICIT_SWEEP = 13
_SETS_FROM = 8  # processes. Below that, the explicit engine has the first try
_FIRST_TRY_A_RING, _FIRST_TRY_IN_ALL = 1_000_000, 20_000_000  # states
_RINGS_IN_HOURS = math.factorial(10)  # of the explicit engine
_LOCAL_FAULTS = ("loss", "duplicate", "pause", "crash", "recover")
_STATES_IN_SECONDS = 40_000_000  # about what the explicit engine searches in a few
_STATES_FOR_A_SHORTER_RUN = 1_000_000


class Searched(NamedTuple):
    engine: Literal["explicit", "symbolic"]
    tally: Tally
    notes: tuple[str, ...] = ()


def _why_not_as_sets(task: Task) -> str | None:
    system, scenario = task.first_system, task.scenario
    protocol = system.protocol
    obstacles = system.extras(Extra.MORE_LINKS, Extra.FAULTS, Extra.OWED_STARTS, Extra.TIMERS)
    for obstacle, reason in (
        *((True, extra.value) for extra in obstacles),
        (scenario.start == "first", "each delivery waits for every start"),
        (scenario.budgets.keys() - _LOCAL_FAULTS, "a fault changes the ring, a link or a timer"),
        (scenario.allows("pause") and protocol.defines("timers"), "timers fire during a pause"),
        (
            protocol.acknowledged or protocol.defines("heartbeat"),
            "a process notices another's state",
        ),
        (task.every_order and system.depends_on_order, "each process knows the ring's order"),
        (system.judge.reads_states, "a property of your own needs single states"),
        (any(x.kind == "expected_bound" for x in system.judge.own), "expectations need the graph"),
    ):
        if obstacle:
            return reason
    return None


def search_here(
    task: Task, engine: EngineName, threads: int, on_progress: OnProgress | None, deadline: float
) -> Searched:
    def one_by_one(task: Task, *notes: str) -> Searched:
        require_in_explicit_reach(task, *notes)
        tally = sweep(shared_among(task, threads), threads, on_progress, deadline)
        return Searched("explicit", tally, notes)

    # A limit on states, an aim and a deadline are for a search that goes outwards from the start.
    outwards = task.max_states < MOST_STATES or task.aim != NO_AIM or deadline < math.inf
    is_small = engine == "auto" and len(task.ids) < _SETS_FROM
    obstacle, met = _why_not_as_sets(task), {}
    if engine == "explicit" or (engine == "auto" and outwards) or (is_small and obstacle):
        return one_by_one(task)
    if is_small:
        few = min(_FIRST_TRY_A_RING, _FIRST_TRY_IN_ALL // task.ring_count)
        first_try = one_by_one(dataclasses.replace(task, max_states=few))
        if not first_try.tally.flags & f.STATE_LIMIT:
            return first_try
        met = first_try.tally.witnesses
    found = obstacle or _as_sets(task, engine == "symbolic", on_progress)
    if isinstance(found, Tally):
        return _with_shorter_runs(task, found, met, threads)
    return one_by_one(task, f"The symbolic engine left this to the explicit one, since {found}.")


def _as_sets(task: Task, insist: bool, on_progress: OnProgress | None) -> Tally | str:
    """Or else why the explicit engine will do better."""
    from checker.explore.symbolic.alphabet import MOST_LETTERS, Undecidable
    from checker.explore.symbolic.sweep import sweep_as_sets

    # Where each ring has messages of its own, as with lists, sets save nothing.
    most_messages = MOST_LETTERS // 2 if insist else 500 + 4 * len(task.ids) ** 2
    try:
        tally = sweep_as_sets(task, most_messages, on_progress)
    except Undecidable as reason:
        return str(reason)
    if tally.flags & f.MEMORY_LIMIT and not insist and task.ring_count <= _RINGS_IN_HOURS:
        return "the sets outgrow the memory"
    return tally


def require_in_explicit_reach(task: Task, *notes: str) -> None:
    if task.every_order and (n := len(task.ids)) > LARGEST_EXPLICIT_SWEEP:
        limit = (
            f"every ring of {n} is out of the explicit engine's reach: there are {n - 1}! of them, "
            f"and its limit is n={LARGEST_EXPLICIT_SWEEP}."
        )
        raise InputError(" ".join((limit, *notes)))


def shared_among(task: Task, threads: int) -> Task:
    return dataclasses.replace(task, max_bytes=task.max_bytes // min(threads, task.ring_count))


def _with_shorter_runs(task: Task, tally: Tally, met: dict[str, Witness], threads: int) -> Searched:
    """A set does not know how far its states are from the outset. The explicit engine does.

    `met` are the counterexamples that it has found already.
    """
    task, witnesses = dataclasses.replace(task, count=False), tally.witnesses
    is_small = tally.states <= _STATES_IN_SECONDS

    def shorten(**part: Any) -> bool:
        """Returns whether no shorter run is left in that part of the task."""
        found = sweep(shared_among(dataclasses.replace(task, **part), threads), threads)
        tally.interrupted |= found.interrupted
        for name in found.witnesses.keys() & witnesses.keys():
            if found.witnesses[name].length <= witnesses[name].length:
                witnesses[name] = found.witnesses[name]
        return not (found.interrupted or found.flags & f.LIMITS & ~f.DEPTH_LIMIT)

    def shorten_on(ring: Ring, names: Collection[str], max_states: int) -> bool:
        lengths = {name: witnesses[name].length for name in names}
        return shorten(ids=ring, every_order=False, max_states=max_states, to_beat=lengths)

    if task.ring_count == 1:
        witnesses |= met
        longer = witnesses.keys() - met.keys()
        most = MOST_STATES if is_small else _STATES_FOR_A_SHORTER_RUN
        shortest = not longer or shorten_on(task.first_system.ring, longer, most)
    elif not (shortest := not witnesses or (is_small and shorten())):
        for ring in dict.fromkeys(each.ring for each in witnesses.values()):
            if not tally.interrupted:
                shorten_on(ring, witnesses, _STATES_FOR_A_SHORTER_RUN)
    note = "In so large a space, a counterexample may not be a shortest one."
    return Searched("symbolic", tally, () if shortest else (note,))
