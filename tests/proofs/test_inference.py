"""Invariants that `prove` finds by itself. The benchmarks have the other right edits."""

import inspect
import random

import pytest

from checker import check, prove
from checker.proving.attempts import Attempts
from model.files.protocol_loader import load_protocol
from model.scenario import Scenario
from proofs.reading.calls import Unreadable
from proofs.reading.reader import read_rules
from spec import ChangRoberts, Elected, Election, Reaction, State, lelann
from spec.protocol import STANDARD_PROPERTIES
from tests.proofs.right_edits import SmallestByMerit, StandsFirst


def proved(result):
    return {name for name, each in result.properties.items() if each}


def test_what_is_found_is_a_file_that_proves_the_same(tmp_path):
    found = prove(SmallestByMerit, out=tmp_path, solver="cvc5")
    assert proved(found) >= set(STANDARD_PROPERTIES)
    assert "ring.value(p, i) > ring.value(p, j)" in found.inferred  # ids fall, as they get better
    again = prove(SmallestByMerit, invariants=tmp_path / "invariants.py")
    assert again
    assert proved(again) == proved(found)


def test_everyone_may_have_to_start():
    assert prove("always-discard", start="first")
    assert "termination" in prove("always-discard").traces


def test_two_sends_in_a_step_fit_the_standard_invariant():
    result = prove(StandsFirst)
    assert (result.verdict, result.inferred) == ("holds", None)


def test_one_epoch_is_one_election():
    result = prove("epochs", channel="unordered")
    assert proved(result) >= {"uniqueness", "maximality"}
    assert "within epoch 1" in result.scope


def test_lelann_is_safe():
    result = prove("lelann", skip="termination,agreement,flag-reset")
    assert proved(result) == {"max-never-suppressed", "uniqueness", "maximality"}


@pytest.mark.parametrize(
    "use",
    [
        "min(seen)",
        "max(seen, key=lambda x: -x)",
        "[x for x in seen][0]",
        "me if len(seen) > 2 else max(seen)",
        "me if max(seen) in state.seen else max(seen)",
        "me if message.id in frozenset(seen) else max(seen)",
        "{me, message.id}.pop()",
        "me if state.seen == {me} else max(seen)",
    ],
)
def test_no_other_use_of_a_set_is_read(ring_file, use):
    source = inspect.getsource(lelann).replace("max(seen)", use)
    with pytest.raises(Unreadable, match="with a set of ids"):
        read_rules(load_protocol(ring_file(source)))


def test_a_bound_that_does_not_fit_is_not_held_against_a_protocol():
    result = prove("no-flag", skip="termination,agreement,announce-once")
    assert (result.verdict, result.properties["message-bound"].verdict) == (
        "holds",
        "not-applicable",
    )


@pytest.mark.parametrize("seed", range(2))
def test_nothing_is_proved_that_check_refutes(seed):
    chance = random.Random(seed)
    edited = chance.choice(["forward", "replace", "discard", "win", "relay", "finish"])
    flag, records, sends = chance.random() < 0.5, chance.randrange(3), chance.randrange(4)

    class Mutant(ChangRoberts):
        def receive(self, me, state, message):
            usual = super().receive(me, state, message)
            if usual.rule != edited:
                return usual
            leader = (usual.state.leader, state.leader, message.id)[records]
            sent = (usual.sends, (), (Election(me),), (Elected(message.id),))[sends]
            return Reaction(edited, State(flag, leader), *sent)

    # `prove` itself would see the bug, and infer nothing.
    attempts = Attempts(Mutant(), read_rules(Mutant()), Scenario(), seed)
    proof = attempts._inferred(attempts._follow(attempts._models)).proof
    refuted = {name for n in (1, 2, 3, 4) for name in check(n, protocol=Mutant).traces}
    assert refuted
    assert not [name for name in refuted if proof.findings[name].script]
