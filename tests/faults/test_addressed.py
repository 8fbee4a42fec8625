"""Faults where processes name each other, have stable storage and wait for acknowledgements."""

import pytest

from checker import state_graph
from model.parts.handling import FAILURES, RECEIPTS
from spec import Reaction
from spec.facts import Is
from tests.faults.probes import Acknowledged, Diary, Talkative, hand, reachable


def started(protocol=Acknowledged, **conditions):
    """Process 3 has sent "a" and "b" to process 1."""
    return hand(protocol(), **conditions).do("start", 3)


@pytest.mark.parametrize(("sends", "arrive"), [(0, ()), (1, ("a",))])
def test_a_crash_in_mid_step_keeps_what_was_stored_and_the_sends_before_it(sends, arrive):
    ring = hand(Diary(), faults="crash,recover").do("start", 3, crash_after=sends)
    assert ring.link(3, 1) == arrive
    assert not ring.offers("crash")
    assert ring.do("recover", 3).state(3) == ("booted", ("started",), (1, 2), 0)


@pytest.mark.parametrize("kind", ["start", "timeout", "early-timeout", *RECEIPTS, *FAILURES])
def test_every_kind_of_step_can_be_cut_before_each_send(kind):
    conditions = {"faults": "crash,loss,duplicate,pause", "premature": 1}
    ring = hand(Talkative(), (2, 1), **conditions)
    if kind == "timeout":
        ring.do("pause", 1)
    elif kind not in ("start", "heartbeat"):
        ring.do("start", 2)
    if kind in ("send-failed", "overdue"):
        ring.do("pause", 1)
    whole = ring.offers(kind)[0]
    for sends in (0, 1):
        step = ring.execution.option(whole._replace(crash_after=sends))
        assert (len(step.pushes), step.obligatory) == (sends, False)
        ring_after = ring.execution.copy()
        ring_after.take(step)
        assert ring_after.process(whole.process).condition == "down"


def test_coming_up_and_learning_the_membership_can_be_cut_too():
    hand(Talkative(), faults="crash,recover", dead=(1,)).do("recover", 1, crash_after=1)
    ring = hand(Talkative(), faults="crash=2,join").do("absent", 1).do("join", 1, crash_after=1)
    assert (ring.link(1, 1), ring.link(1, 2)) == (("x",), ())
    ring.do("membership", 2, crash_after=0)


def test_a_crash_can_come_before_each_send_of_a_step_that_is_met_late():
    class Floods(Diary):
        def receive(self, me, state, message):
            return Reaction("flood", state, *"cdefghi" * (message == "b"))

    graph = state_graph([1, 2], protocol=Floods(), faults="crash", initiators=[1])
    floods = (step for *_, step in graph.edges(data="step") if step.input == "b")
    assert {len(step.sends) for step in floods} == set(range(8))


def test_members_learn_of_a_change_in_steps_of_their_own_which_must_happen():
    ring = hand(Diary(), faults="leave").do("leave", 1)
    assert (ring.state(2), ring.due()) == ((), {"membership"})
    assert ring.do("membership", 2).state(2) == (((3,), 1),)
    assert ring.state(3) == ()


def test_learning_the_membership_begins_no_election():
    ring = hand(Diary(), faults="leave", initiators=(1,)).do("leave", 1).do("membership", 2)
    assert not ring.execution.observation().owes_a_result


def test_a_process_comes_up_with_the_present_membership():
    ring = hand(Diary(), faults="crash,recover,leave").do("crash", 2).do("leave", 1)
    assert ring.do("recover", 2).state(2) == ("booted", (), (3,), 1)
    ring = hand(Diary(), faults="join").do("absent", 2).do("join", 2)
    assert ring.state(2) == ("booted", None, (3, 1), 1)


def test_a_partition_cuts_both_ways_and_may_heal():
    ring = started(Diary, faults="partition").do("partition", side=(1,))
    dead = {(at.sender, at.id) for at, link in ring.execution.links() if link.dead}
    assert (dead, ring.link(3, 1)) == ({(3, 1), (1, 3), (2, 1), (1, 2)}, ())
    assert not ring.due()
    assert ring.do("heal").do("start", 1).link(1, 2) == ("a", "b")
    assert not ring.offers("heal")


@pytest.mark.parametrize("link_first", [True, False])
def test_healing_does_not_mend_a_dead_link(link_first):
    ring = hand(Diary(), faults="partition,link")
    faults = [lambda: ring.do("link", 1, peer=3), lambda: ring.do("partition", side=(1,))]
    for fault in faults if link_first else reversed(faults):
        fault()
    assert ring.do("heal").do("start", 3).link(3, 1) == ()


def test_only_links_between_two_processes_die_or_hold_leftovers():
    ring = hand(Diary(), faults="link,stale")
    for kind in ("link", "stale"):
        ends = [(action.peer, action.process) for action in ring.offers(kind)]
        assert sorted(ends) == [(1, 2), (1, 3), (2, 1), (2, 3), (3, 1), (3, 2)]


def test_a_twin_keeps_its_address():
    ring = hand(Diary(), faults="duplicate-ids").do("duplicate-ids", 1, peer=2).do("start", 3)
    assert ring.do("deliver", 1, "a", 3).state(1) == ("a",)
    assert (ring.execution.process(1).me, ring.state(2)) == (2, ())


def test_no_send_fails_without_a_fault():
    for execution in reachable(hand(Acknowledged(), (2, 1))):
        assert not {step.action.kind for step in execution.options()} & set(FAILURES)


@pytest.mark.parametrize(
    ("fault", "fields"),
    [("crash", (1,)), ("pause", (1,)), ("link", (1, None, 3)), ("leave", (1,))],
)
def test_a_sender_must_learn_that_a_message_cannot_arrive(fault, fields):
    ring = started(faults=fault).do(fault, *fields)
    assert "send-failed" in ring.due()
    assert not ring.offers("deliver")
    ring.do("send-failed", 3, "a", 1).do("send-failed", 3, "b", 1)
    assert (ring.state(3)[1:], ring.link(3, 1)) == (("a to 1 failed", "b to 1 failed"), ())


def test_a_lost_message_is_noticed_and_never_arrives():
    ring = started(faults="loss")
    assert not ring.offers("loss")
    ring.do("loss-noticed", 3, "a", 1)
    assert (ring.state(3)[-1], ring.link(3, 1)) == ("a to 1 failed", ("b",))


@pytest.mark.parametrize("channel", ["fifo", "unordered"])
@pytest.mark.parametrize(
    ("kind", "conditions"),
    [("ack-lost", {"faults": "loss=2"}), ("early-send-failed", {"premature": 2})],
)
def test_a_message_can_arrive_although_its_sender_gave_up_once(kind, conditions, channel):
    ring = started(channel=channel, **conditions).do(kind, 3, "a", 1)
    assert [action.message for action in ring.offers(kind)] == ["b"]
    ring.do("deliver", 1, "a", 3).do("deliver", 1, "b", 3)
    assert (ring.state(3)[1:], ring.state(1)) == (("a to 1 failed",), ("a", "b"))


def test_a_paused_process_can_wake_to_a_message_that_its_sender_gave_up_on():
    ring = started(faults="pause").do("pause", 1).do("overdue", 3, "a", 1)
    ring.do("send-failed", 3, "b", 1)
    assert not ring.due()
    assert ring.do("resume", 1).do("deliver", 1, "a", 3).state(1) == ("a",)
    assert not started(faults="pause").offers("overdue")


def test_nobody_is_told_of_a_failure_that_it_does_not_wait_for():
    reborn = started(faults="crash=2,recover").do("crash", 3).do("recover", 3).do("crash", 1)
    leftover = hand(Acknowledged(), faults="stale,crash").do("stale", 1, "old", 3).do("crash", 1)
    for ring in reborn, leftover:
        assert ring.due() == {"deliver"}


def test_a_result_is_owed_only_by_a_connected_majority():
    def owes(ring):
        return ring.execution.observation().owes_a_result

    ring = hand("fenced-ring", faults="link,crash").do("start", 3)
    assert owes(ring.do("link", 2, peer=3))  # 3 still reaches 2, through 1
    assert not owes(ring.do("crash", 1))
    split = hand("fenced-ring", faults="partition").do("start", 3).do("partition", side=(2,))
    assert owes(split)
    assert split.execution.observation().ids(Is.INACTIVE) == {2}
    assert not split.do("heal").execution.observation().ids(Is.INACTIVE)
