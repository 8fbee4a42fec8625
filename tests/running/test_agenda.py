"""The agenda agrees with the plain execution, which works everything out afresh."""

import random

import pytest

from model.files.protocol_loader import load_protocol
from model.runs.agenda import Agenda
from model.runs.execution import Execution
from model.runs.narration import ACTIONS
from model.scenario import Scenario
from model.system import System
from spec.facts import Is


@pytest.mark.parametrize(
    ("protocol", "options", "conditions"),
    [
        ("chang-roberts", {}, {"faults": "loss,duplicate,pause,crash,recover,link"}),
        ("chang-roberts", {}, {"faults": "partition,join,leave", "channel": "unordered"}),
        ("epochs", {}, {"faults": "stale,duplicate-ids", "elections": 2, "start": "first"}),
        ("bully", {}, {"faults": "crash,recover,pause", "premature": 1}),
        ("ring-list", {"detour": "ring-repair"}, {"faults": "pause,loss,link", "dead": (2,)}),
        ("fenced-ring", {}, {"faults": "pause,partition,leave", "premature": 1}),
    ],
)
def test_on_random_walks(protocol, options, conditions):
    system = System(load_protocol(protocol, options), (3, 1, 2), Scenario(**conditions))
    for seed in range(8):
        chance, agenda, plain = random.Random(seed), Agenda(system), Execution(system)
        for _ in range(40):
            options = {step.action: step for step in plain.options()}
            due = {action: step for action, step in options.items() if step.obligatory}
            if chance.random() < 0.8:  # it must also catch up after several steps
                assert {
                    s.action: s for kind in ACTIONS for s in agenda.possible(kind, cut=True)
                } == options
                assert {step.action: step for step in agenda.due()} == due
                for kind in Is:
                    assert set(agenda.observation().all(kind)) == set(plain.observation().all(kind))
            if not options:
                break
            step = chance.choice(list((due if due and chance.random() < 0.7 else options).values()))
            agenda.take(step)
            plain.take(step)
