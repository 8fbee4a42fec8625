"""The worked examples and the counts of Chang-Roberts, and what each variant changes."""

from fractions import Fraction
from itertools import permutations

import pytest

from checker import run
from spec.epochs import Elected, Election, Epochs, InEpoch
from spec.protocol import Reaction, Setup
from tests.protocols.outcomes import broken, checked, leaders_known, messages, rules, sent

STANDARD = "chang-roberts"


def rings(n):
    return [(n, *rest) for rest in permutations(range(1, n))]


@pytest.mark.parametrize(
    ("ring", "starters", "elections"),
    [
        ("3,8,2,6,5", [3], 6),
        ("3,8,2,6,5", [3, 6, 5], 11),
        ("4,1,7,3,6", [1], 6),
        ("4,1,7,3,6", None, 12),
    ],
)
def test_worked_examples_count_the_same_on_every_schedule(ring, starters, elections):
    assert sent(STANDARD, ring, initiators=starters) == {"election": elections, "elected": 5}
    assert messages(STANDARD, ring, initiators=starters, start="first") == (elections + 5,) * 2


@pytest.mark.parametrize("n", range(1, 6))
def test_when_all_start_ascending_is_best_and_descending_worst(n):
    best, worst = 2 * n - 1, n * (n + 1) // 2
    assert sent(STANDARD, range(1, n + 1)) == {"election": best, "elected": n}
    assert sent(STANDARD, range(n, 0, -1)) == {"election": worst, "elected": n}
    assert messages(STANDARD, n, start="first") == (best + n, worst + n)


@pytest.mark.parametrize("n", range(1, 6))
def test_when_all_start_the_mean_is_n_times_the_harmonic_number(n):
    mean = Fraction(sum(sent(STANDARD, ring)["election"] for ring in rings(n)), len(rings(n)))
    assert mean == n * sum(Fraction(1, k) for k in range(1, n + 1))
    assert n != 5 or mean == Fraction(137, 12)


def test_the_upper_bound_needs_ordered_links():
    assert messages(STANDARD, 4, start="first", channel="unordered") == (11, 38)


@pytest.mark.parametrize("n", range(1, 6))
@pytest.mark.parametrize("channel", ["fifo", "unordered"])
def test_one_starter_costs_at_most_3n_minus_1(n, channel):
    totals = [messages(STANDARD, n, initiators=[id], channel=channel) for id in range(1, n + 1)]
    assert max(most for _, most in totals) == 3 * n - 1


@pytest.mark.parametrize(
    ("variant", "fails"),
    [
        ("no-flag", {"announce-once"}),
        ("always-discard", {"termination", "agreement", "flag-reset", "announce-once"}),
        ("unguarded-start", {"announce-once"}),
        ("late-clear", set()),
        ("ignore-after-leader", set()),
        ("no-announcement", {"agreement", "flag-reset"}),
        ("endless-announcement", {"termination", "announce-once"}),
        ("epochs", set()),
    ],
)
def test_what_each_variant_breaks_without_faults(variant, fails):
    assert broken(variant, 4) == fails


@pytest.mark.parametrize("n", range(1, 5))
def test_without_the_flag_every_start_is_announced(n):
    # Each starter's message runs on to the largest id, and from there once round.
    expected = {"election": n * n + n * (n - 1) // 2, "elected": n * n}
    assert sent("no-flag", range(1, n + 1)) == expected
    assert messages("no-flag", n, start="first") == (sum(expected.values()),) * 2


def test_always_discarding_needs_the_largest_to_start():
    assert not broken("always-discard", 4, start="first")
    assert not broken("always-discard", 4, start="first", initiators=[4])
    assert "termination" in broken("always-discard", 4, start="first", initiators=[1, 2, 3])


def test_an_unguarded_start_announces_twice_on_a_fifo_ring_of_two():
    trace = checked("unguarded-start", 2).traces["announce-once"]
    assert rules(trace).count("win") == 2
    assert not broken("unguarded-start", 2, start="first")


def test_the_late_winner_keeps_its_flag_until_the_announcement_is_back():
    trace = run("1,2,3", protocol="late-clear", initiators=[3])
    flags = [state.process(3).state.participant for state in trace.walk()]
    assert rules(trace) == ["start", "forward", "forward", "win", "relay", "relay", "finish"]
    assert flags == [False] + [True] * 6 + [False]


def test_ignoring_elections_after_the_leader_mends_unordered_links():
    assert broken(STANDARD, 4, channel="unordered") == {"announce-once", "flag-reset"}
    assert not broken("ignore-after-leader", 4, channel="unordered")


def test_without_an_announcement_only_the_winner_knows():
    trace = run("1,2,3", protocol="no-announcement")
    assert leaders_known(trace) == {1: None, 2: None, 3: 3}
    assert checked("no-announcement", 3).properties["announce-once"].verdict == "not-applicable"


def test_an_endless_announcement_is_shown_as_a_loop():
    trace = checked("endless-announcement", 3).traces["termination"]
    assert rules(trace)[trace.loop :] == ["relay"] * 3


def test_epochs_reject_the_stale_traffic_that_fools_the_standard_rules():
    assert {"uniqueness", "maximality"} <= broken(STANDARD, 3, faults="stale")
    assert not broken("epochs", 3, faults="stale=2")


def test_epochs_hold_one_election_after_another():
    assert not broken("epochs", 3, elections=3, faults="stale")
    trace = run("1,2,3", protocol="epochs", elections=3)
    assert [step.handled.reaction.state.epoch for step in trace.steps if step.rule == "win"] == [
        1,
        2,
        3,
    ]


def test_epochs_do_not_mend_reordering_within_one_election():
    assert broken("epochs", 2, channel="unordered") == {"announce-once"}


def test_a_run_cut_at_the_epoch_bound_is_no_pass():
    result = checked("epochs", 2, elections=3, max_epoch=2)
    assert result.properties["termination"].verdict == "inconclusive"


def test_a_newer_epoch_clears_the_flag_and_the_leader():
    reaction = Epochs().receive(5, InEpoch(True, 9, 1), Election(3, 2))
    assert reaction == Reaction("replace", InEpoch(True, None, 2), Election(5, 2))


def test_the_epoch_survives_a_crash():
    epochs = Epochs()
    state = epochs.recover(5, epochs.stable(5, InEpoch(True, 9, 3)), Setup()).state
    assert state == InEpoch(False, None, 3)
    assert epochs.receive(5, state, Elected(9, 2)).rule == "reject"
