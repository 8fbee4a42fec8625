from fractions import Fraction

import pytest

from checker import run
from tests.protocols.outcomes import broken, checked, leaders_known, messages, rules, sent, story


@pytest.mark.parametrize("n", range(1, 5))
def test_with_accurate_timeouts_it_elects(n):
    assert not broken("bully", n)


def test_it_replaces_a_dead_leader():
    assert not broken("bully", 4, dead=[4], leader=4)
    trace = run("1,2,3,4", protocol="bully", initiators=[1], dead=[4], leader=4)
    assert leaders_known(trace) == {1: 3, 2: 3, 3: 3}


def test_one_premature_timeout_gives_two_leaders():
    assert broken("bully", 2, premature=1) == {"uniqueness", "maximality", "agreement"}


@pytest.mark.parametrize("n", range(2, 6))
def test_the_best_case_is_linear_and_the_worst_quadratic(n):
    assert messages("bully", n, initiators=[n]) == (n - 1, n - 1)
    assert messages("bully", n, initiators=[1]) == (n * n - 1, n * n - 1)
    pairs = n * (n - 1) // 2
    assert sent("bully", range(1, n + 1), initiators=[1]) == {
        "election": pairs,
        "answer": pairs,
        "coordinator": n - 1,
    }


@pytest.mark.parametrize("n", [2, 5, 9])
def test_one_starter_at_random_costs_about_a_third_of_n_squared(n):
    ids = range(1, n + 1)
    total = sum(sum(sent("bully", ids, initiators=[id]).values()) for id in ids)
    assert Fraction(total, n) == Fraction(n * n - 1, 3) + n - 1


def test_a_start_while_the_announcement_travels_sets_off_a_second_election():
    assert messages("bully", 4) == (3, 24)


def test_one_that_was_answered_starts_again_if_the_answerer_dies():
    trace = run("1,2", protocol="bully", initiators=[1], script="4: crash 2")
    assert list(filter(None, rules(trace))) == ["start", "take-over", "yield", "retry", "win"]
    assert trace.leaders() == [1]


def test_a_winner_that_crashes_while_announcing_leaves_some_in_the_dark():
    result = checked("bully", 3, faults="crash")
    assert set(result.traces) == {"agreement"}
    assert "crashes after 1 of its sends" in story(result.traces["agreement"])[1]


def test_a_leader_that_returns_bullies_its_successor_while_that_still_leads():
    trace = checked("bully", 2, dead=[2], faults="recover").traces["uniqueness"]
    assert "2 recovers" in story(trace) and trace.leaders() == [1, 2]


def test_it_holds_one_election_after_another():
    assert not broken("bully", 3, elections=2)


@pytest.mark.parametrize("protocol", ["chang-roberts", "ring-list", "bully"])
def test_neither_a_ring_nor_bully_survives_a_partition(protocol):
    assert "uniqueness" in broken(protocol, 2, faults="partition")
    assert run("1,2,3,4,5,6", protocol=protocol, script="partition 1,2,3").leaders() == [3, 6]


def test_news_of_a_departure_is_no_start_of_an_election():
    assert not broken("bully", 3, faults="leave")
