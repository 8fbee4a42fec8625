"""Each engine checks the other."""

import threading
from collections import Counter

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from checker import InputError, ProtocolError, check
from checker.explore import engines
from checker.explore.explicit.remote import HelperProcess
from checker.explore.explicit.sweep import _Sweep
from model.files.trace_file import trace_from_json, trace_to_json
from spec import ChangRoberts, Elected, Reaction, always, message_bound
from tests.core.generated import (
    ANNOUNCE_AGAIN,
    Choosing,
    Edited,
    ImpatientNamed,
    ImpatientTwoWay,
    Named,
    TwoWay,
    change,
    edit,
    guards,
    protocols,
    rings,
    route,
    rule,
    several,
)

EXAMPLES = 150
FAULTS = "loss", "duplicate", "pause", "crash", "recover"
budgets = st.dictionaries(st.sampled_from(FAULTS), st.integers(1, 2), max_size=2)
_rules = several(edit, 0, 2), guards
_free_choices = several(st.tuples(rule, st.none(), several(st.tuples(*change), 1, 2)), 1, 2)
one_way = protocols | st.builds(Choosing, *_rules, _free_choices) | st.just(ChangRoberts())
_choices = st.just(()) | _free_choices
more_links = st.one_of(
    *(st.builds(x, *_rules, _choices, several(route, 0, 2)) for x in (TwoWay, ImpatientTwoWay)),
    *(st.builds(x, *_rules, _choices, rule) for x in (Named, ImpatientNamed)),
)


def descending(n):
    return list(range(n, 0, -1))


def bound_of(most):
    @message_bound
    def few(n):
        return most

    return few


@st.composite
def questions(draw, protocols):
    ring, faults = draw(rings(4)), draw(budgets)
    ring = ring[: 3 if faults else 4]
    if "recover" in faults:
        faults["crash"] = 1
    return {
        draw(st.sampled_from(["ring", "ids"])): ring,
        "protocol": draw(protocols),
        "faults": faults,
        "start": draw(st.sampled_from(["any", "any", "eventually", "one", "first"])),
        "initiators": draw(st.sampled_from([None, None, ring[:1], ring[-2:]])),
        "max_link": draw(st.sampled_from([2, 4, 6])),
        "properties": draw(st.none() | st.integers(0, 16).map(lambda most: [bound_of(most)])),
    }


def compare(question):
    """Returns what was at stake."""
    explicit = check(**question, engine="explicit", max_states=20_000, count=False)
    if explicit.states >= 20_000:
        reject()
    symbolic = check(**question, engine="symbolic")
    for aspect in "verdict", "states", "transitions", "doubts", "incomplete":
        assert getattr(symbolic, aspect) == getattr(explicit, aspect), aspect
    for name, found in symbolic.properties.items():
        expected = explicit.properties[name]
        assert found.verdict == expected.verdict, name
        if found.trace:
            assert trace_to_json(found.trace) == trace_to_json(expected.trace), name
    if symbolic.engine == "explicit":
        return [symbolic.notes[-1].partition("since ")[2]]
    return [(name, found.verdict) for name, found in symbolic.properties.items()]


@pytest.mark.parametrize("family", [one_way, more_links], ids=["one way", "more links"])
def test_the_engines_agree(family):
    seen = Counter()

    @settings(max_examples=EXAMPLES)
    @given(questions(family))
    def agree(question):
        seen.update(compare(question))

    agree()
    for name in "uniqueness", "termination", "agreement", "few":
        assert seen[name, "holds"] and seen[name, "violated"], name
    assert any("loop" in each for each in seen)


@pytest.mark.parametrize("family", [one_way, more_links], ids=["one way", "more links"])
def test_its_own_counterexamples_replay(family, monkeypatch):
    monkeypatch.setattr("checker.explore.engines._STATES_IN_SECONDS", 0)
    monkeypatch.setattr("checker.explore.engines._STATES_FOR_A_SHORTER_RUN", 1)
    replayed = []

    @settings(max_examples=EXAMPLES // 2)
    @given(questions(family))
    def replay(question):
        explicit = check(**question, engine="explicit", max_states=20_000, count=False)
        if explicit.incomplete:
            reject()
        result = check(**question, engine="symbolic")
        assert result.traces.keys() == explicit.traces.keys()
        for name, trace in result.traces.items():
            again = trace_from_json(trace_to_json(trace), result.protocol)
            assert name in again.violations()
            if len(trace.steps) > len(explicit.traces[name].steps):
                assert "may not be a shortest" in result.notes[0]
                replayed.append(name)

    replay()
    assert replayed


@pytest.mark.parametrize(
    ("question", "states"),
    [
        ({"n": 10}, 23_187_023_174),
        ({"ring": descending(17)}, 132_745_182_741),
        ({"ring": descending(30)}, 518_670_814_435_607_496_342),
        ({"n": 5, "protocol": "bully"}, 30_893_426),
        ({"n": 8, "protocol": "peterson"}, 42_550_016),
    ],
)
def test_known_sizes(question, states):
    result = check(**question)
    assert (result.engine, result.verdict, result.states) == ("symbolic", "holds", states)


@pytest.mark.parametrize("protocol", ["bully", "franklin", "hirschberg-sinclair", "lelann"])
def test_the_engines_agree_on_the_built_in_protocols(protocol):
    assert isinstance(compare({"ring": [3, 1, 2], "protocol": protocol})[0], tuple)


def test_a_small_job_is_searched_state_by_state():
    result = check(5)
    assert (result.engine, result.to_json()["engine"]) == ("explicit", "explicit")
    assert result.interleavings


def test_a_counterexample_far_beyond_single_states():
    result = check(ring=descending(40), faults={"crash": 1})
    assert (result.engine, result.verdict) == ("symbolic", "violated")
    for name, trace in result.traces.items():
        assert name in trace_from_json(trace_to_json(trace)).violations()


def test_what_sets_cannot_decide_goes_to_the_explicit_engine():
    @always
    def calm(ring):
        return len(ring.in_flight) < 3

    looping = Edited((("finish", *ANNOUNCE_AGAIN),))
    for how, reason in ({"properties": [calm]}, "your own"), ({"protocol": looping}, "loop"):
        result = check(3, engine="symbolic", **how)
        assert (result.engine, result.verdict) == ("explicit", "violated")
        assert reason in result.notes[0]


def test_a_sweep_that_only_sets_can_reach_is_refused_without_them():
    with pytest.raises(InputError, match=r"limit is n=13.*can overtake"):
        check(14, channel="unordered")


def test_too_little_memory_is_inconclusive():
    result = check(13, max_memory=20_000_000)
    assert (result.verdict, result.engine) == ("inconclusive", "symbolic")
    assert "20 MB" in result.incomplete


def test_a_handler_that_fails_comes_with_its_run():
    class Brittle(ChangRoberts):
        def receive(self, me, state, message) -> Reaction:
            assert (me, message.id) != (1, 9)
            return super().receive(me, state, message)

    with pytest.raises(InputError, match="9 starts"):
        check(ring=[9, *range(1, 9)], protocol=Brittle)


def test_ctrl_c_is_inconclusive():
    def interrupt(progress):
        raise KeyboardInterrupt

    result = check(13, on_progress=interrupt)
    assert (result.verdict, result.incomplete) == ("inconclusive", "Interrupted.")


def test_a_first_try_that_has_met_each_violation_is_not_repeated(monkeypatch):
    question = {"ring": descending(4), "protocol": "no-flag"}
    explicit = check(**question, engine="explicit")
    monkeypatch.setattr("checker.explore.engines._FIRST_TRY_A_RING", explicit.states * 9 // 10)
    sweep, sweeps = engines.sweep, []
    monkeypatch.setattr(engines, "sweep", lambda *args: sweeps.append(1) or sweep(*args))
    result = check(**question)
    assert (result.engine, len(sweeps)) == ("symbolic", 1)
    for name, trace in explicit.traces.items():
        assert trace_to_json(result.traces[name]) == trace_to_json(trace)


def test_a_reduction_that_does_not_apply_leaves_the_choice_of_engine_open():
    assert check(8, faults="loss", safety_only=True, reduce=True).engine == "symbolic"


def test_sets_refuse_a_limit_on_single_states():
    with pytest.raises(InputError, match="--max-states"):
        check(3, engine="symbolic", max_states=100)


@pytest.mark.parametrize("killed", [False, True])
def test_a_helper_process_changes_no_result_even_if_it_is_killed(monkeypatch, killed):
    question = {
        "n": 4,
        "protocol": "fenced-ring",
        "options": {"majority": False},
        "faults": "crash",
    }
    alone = check(**question, workers=1)
    helped, help, work = threading.Event(), HelperProcess.search, _Sweep.work

    def noted(self, first, stop):
        tally = help(self, first, stop)
        if killed:
            self._crew._spawner.made[0].kill()
        if stop:
            helped.set()
        return tally

    def first_waits(self, is_first):
        assert not is_first or helped.wait(60)
        work(self, is_first)

    monkeypatch.setattr(HelperProcess, "search", noted)
    monkeypatch.setattr(_Sweep, "work", first_waits)
    assert check(**question, workers=2, spawn=True).to_json() == alone.to_json()


def test_a_handler_that_fails_deep_in_a_large_ring_comes_with_a_run(monkeypatch):
    class Deep(ChangRoberts):
        def receive(self, me, state, message):
            assert (me, message) != (2, Elected(20))
            return super().receive(me, state, message)

    monkeypatch.setattr("checker.explore.search._SECONDS_FOR_A_FAILURE", 0)
    with pytest.raises(ProtocolError, match="AssertionError") as failure:
        check(ring=descending(20), protocol=Deep)
    assert failure.value.trace.leaders() == [20]


def test_sets_tell_any_number_of_facts_apart():
    result = check(ring=range(1, 49), faults="crash")
    assert (result.engine, result.incomplete) == ("symbolic", None)
    assert result.properties["uniqueness"] and not result.properties["termination"]
