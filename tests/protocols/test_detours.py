"""The list-collecting ring's three ways round a dead successor."""

import pytest

from checker import run
from tests.protocols.outcomes import broken, checked, leaders_known, rules, sends, story

LIST, RING = "ring-list", "2,4,6,8,10"
DETOURS = ["successor-list", "ring-repair", "restart"]


def from_4(detour, **conditions):
    return run(RING, protocol=LIST, options={"detour": detour}, initiators=[4], **conditions)


def test_the_worked_example():
    trace = from_4("successor-list", dead=[10])
    assert sends(trace) == [
        (4, "ELECTION([4])", 6),
        (6, "ELECTION([4,6])", 8),
        (8, "ELECTION([4,6,8])", 10),
        (8, "ELECTION([4,6,8])", 2),
        (2, "ELECTION([4,6,8,2])", 4),
        (4, "COORDINATOR(8, by 4)", 6),
        (6, "COORDINATOR(8, by 4)", 8),
        (8, "COORDINATOR(8, by 4)", 2),
        (2, "COORDINATOR(8, by 4)", 4),
    ]
    assert story(trace)[3] == "8 gets no acknowledgement from 10 for ELECTION([4,6,8])"
    only = checked(LIST, RING, {"detour": "successor-list"}, initiators=[4], dead=[10])
    assert only.interleavings == 1


def test_without_a_detour_a_dead_successor_stops_the_election():
    assert "termination" in broken(LIST, RING, initiators=[4], dead=[10])


@pytest.mark.parametrize("detour", DETOURS)
def test_each_detour_replaces_a_dead_leader(detour):
    options = {"detour": detour}
    assert not broken(LIST, 4, options, initiators=[1], dead=[4], leader=4)
    assert broken(LIST, 4, options, dead=[4], leader=4) == {"announce-once"}
    assert set(leaders_known(from_4(detour, dead=[10], leader=10)).values()) == {8}


@pytest.mark.parametrize("detour", DETOURS)
def test_the_last_survivor_elects_itself(detour):
    assert not broken(LIST, 2, {"detour": detour}, dead=[2])
    assert not broken(LIST, 1, {"detour": detour})


@pytest.mark.parametrize("k", range(1, 5))
def test_a_list_of_k_survives_k_minus_1_dead_in_a_row_and_no_more(k):
    def fails(dead):
        options = {"detour": "successor-list", "successors": k}
        return broken(LIST, "1,2,3,4,5,6", options, initiators=[1], dead=range(3, 3 + dead))

    assert not fails(k - 1)
    assert "termination" in fails(k)


def test_no_list_is_long_enough_for_one_crash_during_the_election():
    options = {"detour": "successor-list", "successors": 3}
    assert "termination" in broken(LIST, 3, options, initiators=[1], faults="crash")


def test_ring_repair_asks_the_others_and_links_to_the_one_that_answers():
    repair = [send for send in sends(from_4("ring-repair", dead=[10])) if "FOLLOWS" in send[1]]
    assert repair == [
        *((8, "WHO_FOLLOWS(10, 8)", to) for to in (2, 4, 6)),
        (2, "FOLLOWS(10, 2)", 8),
    ]


def test_restart_drops_the_list_and_elects_again():
    assert sends(from_4("restart", dead=[10]))[2:4] == [
        (8, "ELECTION([4,6,8])", 10),
        (8, "ELECTION([8])", 2),
    ]


@pytest.mark.parametrize("detour", DETOURS)
def test_two_dead_neighbours_stop_all_but_restart(detour):
    def fails(*dead):
        return "termination" in broken(LIST, RING, {"detour": detour}, initiators=[4], dead=dead)

    assert fails(8, 10) == (detour != "restart")
    assert not fails(6, 10)


@pytest.mark.parametrize("detour", DETOURS)
def test_a_crash_between_receiving_and_forwarding_loses_the_election(detour):
    trace = from_4(detour, script="crash 6 after 0 sends")
    assert set(leaders_known(trace).values()) == {None}
    assert "termination" in trace.violations()


@pytest.mark.parametrize("detour", DETOURS)
def test_another_process_announces_if_the_starter_dies_early(detour):
    trace = from_4(detour, script="2: crash 4")
    assert set(leaders_known(trace).values()) == {10}
    assert not trace.violations()


@pytest.mark.parametrize("detour", DETOURS)
def test_the_announcement_of_a_dead_starter_circles_unless_it_is_dropped(detour):
    trace = from_4(detour, script="7: crash 4")
    assert rules(trace)[5] == "announce"
    assert (trace.loop is not None) == (detour != "restart")
    assert set(leaders_known(trace).values()) == {10}


@pytest.mark.parametrize("detour", DETOURS)
def test_a_winner_that_dies_mid_lap_is_announced_all_the_same(detour):
    trace = from_4(detour, script="6: crash 10")
    assert set(leaders_known(trace).values()) == {8 if detour == "restart" else 10}


@pytest.mark.parametrize("detour", DETOURS)
def test_a_winner_that_dies_behind_the_announcement_goes_unnoticed(detour):
    assert set(leaders_known(from_4(detour, script="10: crash 10")).values()) == {10}


@pytest.mark.parametrize("detour", DETOURS)
def test_a_premature_timeout_cuts_a_live_process_out(detour):
    assert "maximality" in broken(LIST, 3, {"detour": detour}, initiators=[1], premature=1)


def test_sending_an_announcement_round_the_dead_is_not_a_second_announcement():
    assert not from_4("successor-list", script="7: crash 8").violations()
    assert not from_4("ring-repair", script="7: crash 8").violations()
