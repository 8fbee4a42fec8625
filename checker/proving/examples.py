"""A solver's example in real ids: as tables, and as a run that the page can draw."""

import re
from dataclasses import make_dataclass
from functools import partial
from typing import Any

from model.parts.part import Action
from model.runs.trace import Trace
from model.scenario import Scenario
from model.system import System
from proofs.invariants.theory import Theory
from proofs.solving.prover import Failure
from proofs.solving.refuting import Model
from proofs.solving.states import TheoryState
from proofs.writeup import notation
from spec.properties import UNIQUENESS
from spec.protocol import Elected, Election, Message, Protocol, Reaction, Setup

_KINDS = {"election": Election, "elected": Elected}


def real_id(theory: Theory, state: TheoryState, id: int) -> int:
    return theory.rules.mirror(id, len(state.ids))


def ring_of(theory: Theory, state: TheoryState) -> tuple[int, ...]:
    return tuple(real_id(theory, state, id) for id in state.ids)


def step_of(theory: Theory, model: Model) -> str | None:
    if model.move is None:
        return None
    (actor, trigger, x), real = model.move, partial(real_id, theory, model.before)
    does = "starts" if trigger == "start" else f"receives {notation.message(trigger, real(x))}"
    return f"{real(model.before.ids[actor])} {does}"


def _fields(theory: Theory, state: TheoryState, p: int) -> dict[str, Any]:
    rules, local = theory.rules, state.local(theory, p)
    held = {name: real_id(theory, state, id) for name, id in rules.held(local).items()}
    flags = {name: value for name, value in local.flags.items() if name not in rules.ids.values()}
    return flags | {name: held.get(name) for name in rules.ids}


def processes(theory: Theory, state: TheoryState) -> list[dict[str, Any]]:
    real, listed = partial(real_id, theory, state), []
    for p, id in enumerate(state.ids):
        sent = [notation.message(kind, real(x)) for kind, x in state.sent(p)]
        listed.append(
            {
                "id": real(id),
                "state": _fields(theory, state, p),
                "sent": sent,
                "can_arrive": sent[max(state.delivered(p), 0) :],
                "received": [notation.message(kind, real(x)) for kind, x in state.received(p)],
            }
        )
    return listed


class Supposed(Protocol[Any]):
    """Each process is put into its state, and then one takes the step."""

    name = "the solver's example"
    properties = (UNIQUENESS.name,)
    rules = {"suppose": "Suppose this state, and these messages under way. No run need lead here."}

    def __init__(self, blank: Any, script: dict[int, list[Reaction[Any]]]) -> None:
        self._blank, self._script = blank, script

    def initial(self, me: int, setup: Setup) -> Any:
        return self._blank

    def can_start(self, me: int, state: Any) -> bool:
        return bool(state._steps < len(self._script[me]))

    def start(self, me: int, state: Any) -> Reaction[Any]:
        return next(iter(self._script[me][state._steps :]), Reaction("not shown", state))

    def receive(self, me: int, state: Any, message: Message) -> Reaction[Any]:
        return self.start(me, state)


def as_a_run(failure: Failure, model: Model) -> Trace:
    theory, before = failure.theory, model.before
    real, ring = partial(real_id, theory, before), ring_of(theory, before)
    names = {name: re.sub(r"\W+", "_", name) for name in _fields(theory, before, 0)}
    kind = make_dataclass("State", [*dict.fromkeys(names.values()), "_steps"], frozen=True)

    def state(of: TheoryState, p: int, steps: int) -> Any:
        return kind(**{names[x]: y for x, y in _fields(theory, of, p).items()}, _steps=steps)

    script, actions = {}, [Action("start", me) for me in ring]
    for p, me in enumerate(ring):
        under_way = before.sent(p)[max(before.delivered(p), 0) :]
        sends = (_KINDS[each](real(x)) for each, x in under_way)
        script[me] = [Reaction("suppose", state(before, p, 1), *sends)]
    if model.move and model.after:
        p, trigger, x = model.move
        (outcome,) = theory.rules.outcomes(trigger, before.ids[p], before.local(theory, p), x)
        sends = (_KINDS[each](real(id)) for each, id in outcome.sends)
        script[ring[p]].append(Reaction(outcome.rule, state(model.after, p, 2), *sends))
        given = () if trigger == "start" else (_KINDS[trigger](real(x)),)
        actions.append(Action("deliver" if given else "start", ring[p], *given))
    blank = kind(**dict.fromkeys(names.values()) | {"participant": False}, _steps=0)
    scenario = Scenario("unordered")
    return Trace.of(System(Supposed(blank, script), ring, scenario), actions)
