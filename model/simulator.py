"""Runs one schedule."""

import random
from collections.abc import Sequence

from model.execution import Execution, Step
from model.parts import Action
from model.system import System
from model.trace import Trace


def simulate(system: System, seed: int | None = None, max_steps: int = 10_000) -> Trace:
    """One run: the step that has waited longest goes first, or with a seed, any step may.

    It stops at an end, at a bound, when a fair loop closes, or after `max_steps`.
    """
    execution = Execution(system)
    chance = None if seed is None else random.Random(seed)
    steps: list[Step] = []
    waiting_since: dict[Action, int] = {}
    visited = {execution.state: 0}
    while len(steps) < max_steps and (options := _candidates(execution, chance is not None)):
        waiting_since = {s.action: waiting_since.get(s.action, len(steps)) for s in options}
        step = chance.choice(options) if chance else _oldest(system, options, waiting_since)
        if step.bound:
            break
        del waiting_since[step.action]
        execution.take(step)
        steps.append(step)
        first_visit = visited.setdefault(execution.state, len(steps))
        if first_visit < len(steps):
            lasso = Trace(system, tuple(steps), first_visit)
            if lasso.loops_fairly():
                return lasso
    return Trace(system, tuple(steps))


def _candidates(execution: Execution, with_faults: bool) -> list[Step]:
    return [
        step
        for step in execution.options()
        if with_faults
        or step.obligatory
        or (
            step.action.kind in ("start", "write", "next-election")
            and step.action.crash_after is None
        )
    ]


def _oldest(system: System, options: Sequence[Step], since: dict[Action, int]) -> Step:
    order = {id: index for index, id in enumerate(system.scenario.initiators or system.ring)}
    return min(
        options, key=lambda step: (since[step.action], order.get(step.action.process or 0, 0))
    )
