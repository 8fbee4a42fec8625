"""The list-collecting ring without faults: its counts, tamings and savings."""

from itertools import combinations

import pytest

from checker import run
from spec.ring_list import Election, Member, RingList
from tests.protocols.outcomes import broken, checked, leaders_known, messages, rules, sends, sent

LIST = "ring-list"
LARGER, CIRCUIT = {"saving": "append-larger"}, {"saving": "single-circuit"}


@pytest.mark.parametrize("n", range(1, 6))
def test_one_starter_costs_2n(n):
    for starter in range(1, n + 1):
        assert messages(LIST, n, initiators=[starter]) == (2 * n, 2 * n)
        assert not broken(LIST, n, initiators=[starter])


@pytest.mark.parametrize("n", range(1, 5))
def test_when_all_start_there_are_n_squared_elections_and_as_many_coordinators(n):
    assert sent(LIST, range(n, 0, -1)) == {"election": n * n, "coordinator": n * n}
    assert messages(LIST, n, start="first") == (2 * n * n, 2 * n * n)


@pytest.mark.parametrize("k", range(1, 5))
def test_k_starters_give_k_announcements_of_one_winner(k):
    for starters in combinations((3, 8, 2, 6), k):
        trace = run("3,8,2,6", protocol=LIST, initiators=starters)
        assert rules(trace).count("announce") == k
        assert set(leaders_known(trace).values()) == {8}
    conditions = {"initiators": range(1, k + 1), "start": "first"}
    assert messages(LIST, 4, **conditions) == (8 * k, 8 * k)
    assert broken(LIST, 4, **conditions) == ({"announce-once"} if k > 1 else set())


def test_it_does_not_need_ordered_links():
    assert broken(LIST, 3, channel="unordered") == {"announce-once"}


@pytest.mark.parametrize("taming", ["merge", "election-ids", "single-coordinator"])
def test_three_tamings_still_announce_twice_on_a_ring_of_two(taming):
    trace = checked(LIST, 2, {"taming": taming}).traces["announce-once"]
    assert rules(trace).count("announce") == 2
    assert broken(LIST, 4, {"taming": taming}) == {"announce-once"}


@pytest.mark.parametrize(
    ("taming", "total"),
    [("none", 32), ("merge", 32), ("single-coordinator", 32), ("election-ids", 20)],
)
def test_when_all_start_only_election_ids_of_those_three_save_anything(taming, total):
    assert messages(LIST, 4, {"taming": taming}, start="first") == (total, total)


@pytest.mark.parametrize("channel", ["fifo", "unordered"])
def test_priority_converges_on_one_announcement(channel):
    assert not broken(LIST, 4, {"taming": "priority"}, channel=channel)


def test_priority_needs_that_nobody_starts_after_joining():
    assert broken(LIST, 2, {"taming": "priority", "late-start": True}) == {"announce-once"}


@pytest.mark.parametrize("taming", ["merge", "single-coordinator"])
def test_two_tamings_converge_once_only_the_winner_announces(taming):
    assert not broken(LIST, 4, LARGER | {"taming": taming})


def test_merging_sends_both_lists_on_as_one():
    merging, state = RingList(taming="merge"), Member(seen=frozenset({7, 5}))
    assert merging.receive(5, state, Election((2, 3))).sends == (Election((2, 3, 5, 7)),)
    assert merging.receive(5, state, Election((7,))).sends == ()


def test_election_ids_ignore_duplicates():
    once = {"initiators": [1], "faults": "duplicate"}
    assert broken(LIST, 3, **once) == {"announce-once"}
    assert not broken(LIST, 3, {"taming": "election-ids"}, **once)


def test_logical_time_runs_on_into_the_next_election():
    options = {"taming": "election-ids"}
    trace = run("1,2", protocol=LIST, options=options, initiators=[1], elections=2)
    first = [message for _, message, _ in sends(trace) if message.startswith("ELECTION([1],")]
    assert first == ["ELECTION([1], time 1)", "ELECTION([1], time 2)"]
    assert not broken(LIST, 3, options, initiators=[1], elections=2)


def test_appending_only_larger_ids_shortens_the_list_but_adds_messages():
    trace = run("3,8,2,6,5", protocol=LIST, options=LARGER, initiators=[3])
    assert [message for _, message, _ in sends(trace)] == [
        "ELECTION([3])",
        *["ELECTION([3,8])"] * 5,
        *["COORDINATOR(8, by 8)"] * 5,
    ]
    assert not broken(LIST, 4, LARGER, initiators=[1])
    assert messages(LIST, 4, LARGER, initiators=[4]) == (8, 8)
    assert messages(LIST, 4, LARGER, initiators=[1]) == (9, 11)


@pytest.mark.parametrize("n", range(1, 6))
def test_the_single_circuit_saves_n_messages(n):
    assert messages(LIST, n, CIRCUIT, initiators=[1]) == (n, n)


def test_after_a_single_circuit_only_the_starter_knows_the_winner():
    trace = run("3,8,2,6,5", protocol=LIST, options=CIRCUIT, initiators=[3])
    assert leaders_known(trace) == {3: 8, 8: None, 2: None, 6: None, 5: None}
    assert broken(LIST, 4, CIRCUIT, initiators=[1]) == {"termination", "agreement"}
    assert not broken(LIST, 4, CIRCUIT, start="first")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("successors=2", "add -o detour=successor-list"),
        ("detour=restart,successors=3", "add -o detour=successor-list"),
        ("detour=successor-list,successors=0", "at least 1"),
        ("detour=successor-list,successors=many", "successors=many"),
        ("taming=merge,saving=single-circuit", "no list and no announcement"),
        ("taming=priority,detour=restart", "suppress the election"),
        ("taming=election-ids,saving=append-larger", "ignored as a duplicate"),
        ("taming=merj", "Did you mean merge?"),
        ("tamming=merge", "Did you mean taming"),
    ],
)
def test_options_that_make_no_sense_are_refused(cli, options, reason):
    result = cli("--n", 2, "--protocol", LIST, "-o", options)
    assert result.status == 2 and reason in result.err
