"""One search, from the question to the result."""

import dataclasses
import math
import time
from typing import Any

from checker.explore.engines import (
    EngineName,
    Searched,
    require_in_explicit_reach,
    search_here,
    shared_among,
)
from checker.explore.explicit.sweep import sweep
from checker.explore.progress import OnProgress
from checker.explore.result import CheckResult, result_of
from checker.explore.task import Task
from checker.limits import MOST_STATES, Limits, usable_cores
from model.handlers import Handlers
from model.judge import Judge
from model.rings import Ring
from model.runs.execution import Execution
from model.runs.failures import with_run
from model.runs.simulator import simulate
from model.runs.trace import Trace
from model.scenario import Scenario
from model.setting import GOAL_UNREACHED, NO_AIM, Aim, extras
from spec.errors import HandlerFailed, InputError
from spec.protocol import Protocol

COUNTED_UP_TO = 7
_SECONDS_FOR_A_FAILURE, _RUNS_FOR_A_FAILURE = 10, 5


def search(
    protocol: Protocol[Any],
    ids: Ring,
    scenario: Scenario,
    *,
    every_order: bool,
    aim: Aim = NO_AIM,
    deadline: float = math.inf,  # on the clock of `time.monotonic`
    limits: Limits | None = None,
    engine: EngineName = "auto",
    count: bool | None = None,
    reduce: bool = False,
    workers: int | None = None,
    spawn: bool = False,
    scheduler: str | None = None,
    on_progress: OnProgress | None = None,
) -> CheckResult:
    handlers, limits, notes = Handlers(protocol), limits or Limits(), []
    reads_states = Judge(handlers, ids, scenario).reads_states  # which show who sits where
    lacks = _why_rings_are_alike(protocol, scenario) if every_order and not reads_states else None
    if lacks:
        notes.append(f"The protocol has no {lacks}, so one search stands for every ring.")
    if engine == "symbolic" and (count or reduce or scheduler or limits.max_states < MOST_STATES):
        raise InputError(
            "--count, --reduce, --scheduler and --max-states are for the explicit engine."
        )
    obstacles = [extra.value for extra in extras(protocol, scenario)]
    if reads_states:
        obstacles.append("a property of your own may tell any two states apart")
    if reduce and obstacles:
        notes.append(f"Searched in full: the reduction does not apply, since {obstacles[0]}.")
        reduce = False
    if count or reduce:
        engine = "explicit"
    count = len(ids) <= COUNTED_UP_TO and engine != "symbolic" if count is None else count
    memory, source = limits.allowance()
    sweeps = every_order and not lacks
    task = Task(
        handlers, ids, sweeps, scenario, count, reduce, limits.max_states, memory, aim, source
    )
    task = dataclasses.replace(task, may_spawn=spawn)
    task.first_system.require_leader_known()
    threads = workers or usable_cores()
    try:
        if scheduler is None:
            searched = search_here(task, engine, threads, on_progress, deadline)
        else:
            from checker.explore.explicit.cluster import sweep_on_cluster

            require_in_explicit_reach(task)
            tally = sweep_on_cluster(task, scheduler, limits.max_memory, on_progress)
            searched = Searched("explicit", tally)
    except HandlerFailed as error:
        shortest = _with_shortest_run(shared_among(task, threads), threads)
        raise shortest or _with_any_run(task, error) from None
    tally = searched.tally
    handlers.shown |= tally.shown  # the workers of a cluster ask handlers of their own
    if not (tally.interrupted or tally.out_of_time):
        handlers.ask_all_again()
    if searched.engine == "explicit":
        task = shared_among(task, threads)
    result = result_of(task, tally, searched.engine, [*notes, *searched.notes])
    return dataclasses.replace(result, every_order=every_order)


def _why_rings_are_alike(protocol: Protocol[Any], scenario: Scenario) -> str | None:
    if protocol.knows == "members":
        return "ring order"
    # Even nameless processes differ by how far they sit from those that are given a role.
    has_roles = scenario.initiators or scenario.dead or scenario.leader is not None
    return "ids" if protocol.anonymous and not has_roles else None


def _with_shortest_run(task: Task, threads: int) -> HandlerFailed | None:
    """The failure of a handler that is nearest to the outset, if a short search finds one."""
    scenario = dataclasses.replace(task.scenario, safety_only=True)
    task = dataclasses.replace(
        task, scenario=scenario, aim=Aim(failure=True), count=False, reduce=False
    )
    try:
        tally = sweep(task, threads, deadline=time.monotonic() + _SECONDS_FOR_A_FAILURE)
    except HandlerFailed:  # outside any step
        return None
    if (witness := tally.witnesses.get(GOAL_UNREACHED.name)) is None:
        return None
    system = task.system(witness.ring)
    *steps, last = witness.trace(system, None).steps
    shortest = task.ring_count in (1, tally.rings)
    return with_run(last.breaks[0].step_failure, Trace(system, tuple(steps)), last.action, shortest)


def _with_any_run(task: Task, error: HandlerFailed) -> HandlerFailed:
    """Where the failure lies too deep for a search in breadth, single runs may still meet it."""
    try:
        Execution(task.first_system)
    except HandlerFailed:  # before any step
        return error
    try:
        for seed in None, *range(_RUNS_FOR_A_FAILURE):
            simulate(task.first_system, seed)
    except HandlerFailed as met:
        return met
    return HandlerFailed(f"{error}\nA short search found no run that leads there.")
