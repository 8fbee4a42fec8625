"""Accurate timers wait for the ring; premature ones need not."""

import pytest

from checker import InputError, check
from tests.faults.probes import Alarms, Hand, Watching, hand, reachable


def test_an_accurate_timer_fires_exactly_when_no_message_or_shorter_timer_can():
    everywhere = reachable(hand(Alarms()))
    for ring in map(Hand, everywhere):
        armed = [id for id in (1, 2) if "rang" not in ring.state(id)]
        expected = [] if ring.offers("deliver") else armed[:1]
        assert [action.process for action in ring.offers("timeout")] == expected
        assert ("timeout" in ring.due()) == bool(expected)
        assert not ring.offers("early-timeout")
    assert len(everywhere) > 50


def test_an_armed_timer_can_fire_too_early_at_every_point_and_never_has_to():
    unspent = reachable(hand(Alarms(), premature=1), lambda s: s.action.kind != "early-timeout")
    for ring in map(Hand, unspent):
        armed = [id for id in (1, 2) if "rang" not in ring.state(id)]
        assert [action.process for action in ring.offers("early-timeout")] == armed
        assert "early-timeout" not in ring.due()


def test_premature_timeouts_have_a_budget():
    for budget in (1, 2):
        ring = hand(Alarms(), premature=budget).do("early-timeout", 2, timer="alarm")
        assert ring.state(2) == ("rang",)
        assert len(ring.offers("early-timeout")) == budget - 1


@pytest.mark.parametrize("fault", ["pause", "crash"])
def test_a_stopped_process_has_no_timers_and_holds_up_nobody(fault):
    ring = hand(Alarms(), faults=fault, premature=1).do(fault, 1)
    assert [a.process for a in ring.offers("timeout") + ring.offers("early-timeout")] == [2, 2]


def test_a_message_for_a_paused_process_holds_no_timer_back():
    ring = hand(Alarms(), faults="pause").do("pause", 3).do("start", 2)
    assert ring.due() == {"timeout"}


def test_a_watch_is_pushed_back_for_as_long_as_heartbeats_arrive():
    ring = hand(Watching(), faults="link")
    assert not ring.due()  # and heartbeats that change nothing are no pending work
    assert not ring.do("link", 3, peer=1).due()
    assert hand(Watching(), premature=1).offers("early-timeout")


@pytest.mark.parametrize(
    ("fault", "fields"),
    [
        ("crash", {"process": 3}),
        ("pause", {"process": 3}),
        ("link", {"process": 1, "peer": 3}),
        ("partition", {"side": (1,)}),
    ],
)
def test_a_watch_must_fire_once_they_stop(fault, fields):
    assert hand(Watching(), faults=fault).do(fault, **fields).due() == {"timeout"}


def test_a_watch_fires_when_a_running_process_stops_beating():
    ring = hand(Watching()).do("start", 3).do("deliver", 1, "a", 3).do("deliver", 1, "b", 3)
    assert ring.due() == {"timeout"}


def test_premature_timers_are_refused_where_there_are_none():
    with pytest.raises(InputError, match="no timers"):
        check(2, premature=1)


def test_a_run_cut_at_the_epoch_bound_is_no_pass_for_termination():
    result = check(3, protocol="fenced-ring", faults="crash", max_epoch=1)
    assert result.properties["termination"].verdict == "inconclusive"
    assert "epochs up to 1" in result.scope


def test_epochs_are_bounded_within_each_membership():
    assert check(2, protocol="fenced-ring", faults="leave", max_epoch=1).verdict == "holds"
    result = check(3, protocol="fenced-ring", faults="join,crash", max_epoch=1)
    assert result.verdict == "inconclusive"
