"""A "holds" is earned: by every command, and whatever the protocol leaves out."""

from dataclasses import dataclass, replace
from pathlib import Path

import pytest

import checker
from checker import InputError, check, fault_table, run_election
from model.leftovers import leftovers
from model.scenario import Scenario
from model.system import System
from spec import ChangRoberts, Elected, Election, Meaning, Protocol, Reaction, Send, State
from spec.bully import Bully, Coordinator
from spec.epochs import Epochs
from spec.fenced_ring import FencedRing
from spec.registry import built_in
from tests.core.generated import Edited
from tests.validation.logs import judge, random_logs


def verdicts(result):
    return {name: each.verdict for name, each in result.properties.items()}


class GivesUp(Bully):
    def timeout(self, me, state, timer):
        return Reaction("give-up", replace(state, phase="settled"))


class CrownsTheLargest(Bully):
    """Declares itself, and then falls in behind the largest member, dead or alive."""

    def timeout(self, me, state, timer):
        news = (Send(to, Coordinator(max(state._peers))) for to in (me, *state._peers))
        return Reaction("win", replace(state, phase="settled", leader=me), *news)


@pytest.mark.parametrize("down", [{"dead": [3]}, {"faults": "crash=1"}, {"faults": "pause=1"}])
def test_a_leader_from_before_that_is_down_has_not_been_elected(down):
    found = verdicts(check(3, protocol=GivesUp, leader=3, **down))
    assert (found["termination"], found["agreement"]) == ("violated", "violated")


@pytest.mark.parametrize("n", [3, 25])  # one for each simulator
def test_nor_in_a_single_run(n):
    ring = range(1, n + 1)
    assert "termination" in run_election(ring, protocol=GivesUp, leader=n, dead=[n]).violations
    assert run_election(ring, protocol="bully", leader=n, dead=[n])


@pytest.mark.parametrize("leader", [None, 3])
def test_one_that_was_dead_from_the_outset_is_nobody_to_follow(leader):
    result = check(3, protocol=CrownsTheLargest, dead=[3], leader=leader, initiators=[2])
    assert "all follow 3, which is not running" in result.properties["agreement"].reason


def test_a_leader_that_lives_or_comes_back_may_be_followed():
    assert check(3, protocol=GivesUp, leader=3)
    back = check(3, protocol="bully", leader=3, dead=[3], faults="recover=1")
    assert back.properties["termination"]


@dataclass(frozen=True)
class Token:
    won: bool
    id: int


class OwnMessages(ChangRoberts):
    def start(self, me, state):
        return self._translated(super().start(me, state))

    def receive(self, me, state, message):
        if not isinstance(message, Token):
            return Reaction("ignore", state)
        standard = (Elected if message.won else Election)(message.id)
        return self._translated(super().receive(me, state, standard))

    def _translated(self, usual):
        tokens = (Token(isinstance(each, Elected), each.id) for each in usual.sends)
        return Reaction(usual.rule, usual.state, *tokens)


class Explained(OwnMessages):
    def meaning(self, message):
        return Meaning("announcement" if message.won else "candidate", message.id)


def test_what_was_not_checked_does_not_hold(tmp_path):
    table = fault_table([OwnMessages], [], n=2)
    results = (
        check(2, protocol=OwnMessages, safety_only=True),
        run_election(3, protocol=OwnMessages),
        run_election(60, protocol=OwnMessages),
        checker.run(3, protocol=OwnMessages),
        table,
    )
    assert [result.verdict for result in results] == ["inconclusive"] * len(results)
    assert not table.is_decided
    assert check(2, protocol=Explained, safety_only=True)


def test_a_run_that_is_cut_at_the_last_epoch_leaves_safety_open():
    result = check(2, protocol="epochs", elections=3, max_epoch=2, safety_only=True)
    assert result.verdict == result.properties["uniqueness"].verdict == "inconclusive"
    assert check(2, protocol="epochs", elections=2, max_epoch=2, safety_only=True)


def test_leftovers_are_what_the_protocol_sends():
    system = System(Explained(), (1, 2), Scenario(faults="stale"))
    assert set(system.leftovers) == {Token(won, id) for won in (False, True) for id in (1, 2)}
    assert verdicts(check(3, protocol=Explained, faults="stale")) == verdicts(
        check(3, faults="stale")
    )


@pytest.mark.parametrize("name", sorted(set(built_in()) - {"epochs", "fenced-ring"}))
def test_no_built_in_list_of_leftovers_lacks_a_kind_of_message(name):
    own = built_in()[name]
    listed, derived = (
        leftovers(System(kind(), (1,)).handlers, frozenset((1, 2, 3)))
        for kind in (own, type("Heir", (own,), {}))
    )
    assert listed and listed == derived


def test_a_saved_leftover_that_the_protocol_never_sends_still_replays(tmp_path):
    class Listing(OwnMessages):
        name = "mine"

        def leftovers(self, ids):
            return (Elected(1),)

    class Deriving(OwnMessages):
        name = "mine"

    checker.save_trace(checker.run([1, 2], protocol=Listing, faults="stale"), tmp_path / "t.json")
    assert checker.replay(tmp_path / "t.json", Deriving).steps[0].action.message == Elected(1)


class Silent(Protocol):
    """All know the result without a word."""

    knows = "members"
    properties = ("uniqueness", "maximality", "termination", "agreement")

    def initial(self, me, setup):
        return State(False, max((me, *setup.peers)))

    def can_start(self, me, state):
        return not state.participant

    def start(self, me, state):
        return Reaction("start", State(True, state.leader))

    def receive(self, me, state, message):
        return Reaction("ignore", state)


@pytest.mark.parametrize("fault", ["loss", "duplicate", "stale"])
def test_a_fault_with_nothing_to_act_on_earns_nothing(fault):
    assert check(2, protocol=Silent)
    for result in (
        check(2, protocol=Silent, faults=fault),
        run_election(2, protocol=Silent, faults=fault),
        fault_table([Silent], [fault], n=2).rows[0].cells[fault],
    ):
        assert result.verdict == "inconclusive"
        assert f"{fault} never had anything to act on" in str(result)


@pytest.mark.parametrize(
    "mistaken",
    [
        lambda x, me: str(x) < str(me),
        lambda x, me: not x,
        lambda x, me: x % 256 < me % 256,
        lambda x, me: abs(x) < abs(me),
    ],
    ids=["text", "zero", "byte", "sign"],
)
@pytest.mark.parametrize("n", [2, 3, 5])
def test_awkward_ids_trip_what_one_to_n_lets_pass(mistaken, n):
    class Mistaken(ChangRoberts):
        def receive(self, me, state, message):
            if isinstance(message, Election) and mistaken(message.id, me):
                return Reaction("discard", state) if state.participant else self.start(me, state)
            return super().receive(me, state, message)

    assert check(ids=range(1, n + 1), protocol=Mistaken)
    result = check(n, protocol=Mistaken)
    assert result.verdict == "violated" and len(result.traces["termination"].ring) == min(n, 3)


def test_a_protocol_for_one_size_is_not_blamed_for_smaller_rings():
    class OfFour(Silent):
        def initial(self, me, setup):
            return super().initial(me, setup) if len(setup.peers) == 3 else State()

    assert check(4, protocol=OfFour) and not check(3, protocol=OfFour)


def test_a_handler_that_only_takes_small_ids_is_told_how_to_say_so(cli):
    class Indexed(ChangRoberts):
        def merit(self, id):
            return "-abc"[id]

    with pytest.raises(InputError, match=r"(?s)IndexError.*--ids 1,2,3"):
        check(3, protocol=Indexed)
    assert "every ring of the ids 4,7,9" in cli("--ids", "4,7,9").out


@pytest.mark.parametrize(
    ("conditions", "name", "words"),
    [
        ({"protocol": "epochs"}, "uniqueness", "leader in one epoch"),
        ({"faults": "pause"}, "maximality", "any id that has never failed"),
        ({"protocol": "fenced-ring"}, "flag-reset", "with a connected majority"),
        ({"safety_only": True}, "announce-once", "crosses no link twice"),
    ],
)
def test_the_sentence_is_the_one_that_was_judged(conditions, name, words):
    assert words in check(2, **conditions).properties[name].statement
    assert words not in check(2).properties[name].statement


def test_logs_that_keep_wrong_rules_do_not_hold(tmp_path):
    hasty = Edited((("discard", None, None, "x", None),))
    logs = random_logs([1, 2], 0, protocol=hasty, start="first")
    assert verdicts(judge(tmp_path, logs, protocol=hasty))["maximality"] == "violated"


def test_a_leader_that_the_protocol_ignores_is_bad_input():
    class Forgetful(Bully):
        def initial(self, me, setup):
            return super().initial(me, setup._replace(leader=None))

    for call in (check, run_election):
        with pytest.raises(InputError, match=r"setup\.leader"):
            call(3, protocol=Forgetful, leader=3, dead=[3])


def test_ids_break_ties_of_merit():
    class Level(ChangRoberts):
        def merit(self, id):
            return 0

    class LevelAndHasty(Level):
        def start(self, me, state):
            return Reaction("win", State(False, me), Elected(me))

    assert check(3, protocol=Level)
    assert check(3, protocol=LevelAndHasty, initiators=[1]).traces["maximality"]


def test_messages_without_epochs_cannot_be_judged_against_states_with_them():
    class Numbered(ChangRoberts):
        def status(self, me, state):
            return super().status(me, state)._replace(epoch=1)

    for result in check(3, protocol=Numbered), run_election(60, protocol=Numbered):
        assert result.verdict == "inconclusive"
        assert "the messages none" in result.properties["max-never-suppressed"].reason


def test_a_bare_send_and_a_named_one_take_the_same_link():
    class Twice(ChangRoberts):
        knows = "ring"

        def receive(self, me, state, message):
            usual = super().receive(me, state, message)
            again = [Send(me % 25 + 1, message)] * (usual.rule == "relay")
            return Reaction(usual.rule, usual.state, *usual.sends, *again)

    for how in ({}, {"keep_trace": True}):
        run = run_election(range(1, 26), protocol=Twice, initiators=[25], max_steps=28, **how)
        assert run.violations["announce-once"].step == 27


def test_nothing_holds_for_want_of_steps_or_candidates():
    class NoCandidates(ChangRoberts):
        def meaning(self, message):
            return Meaning("announcement" if isinstance(message, Elected) else "other", message.id)

    idle = check(3, protocol=Edited(guard="never"), safety_only=True)
    assert (idle.verdict, idle.doubts) == ("inconclusive", ["No process ever takes a step."])
    for result in check(3, protocol=NoCandidates), run_election(3, protocol=NoCandidates):
        assert result.verdict == "inconclusive" and "receives a candidate" in str(result)


@pytest.mark.parametrize(
    ("slip", "words"),
    [("message.id is me", "`is`"), ("random.random() > 1e-9 and message.id == me", "at random")],
)
def test_what_would_go_otherwise_on_a_real_network_is_refused(tmp_path, slip, words):
    text = (Path(__file__).parents[2] / "examples" / "my_ring.py").read_text()
    (tmp_path / "mine.py").write_text(text.replace("message.id == me", slip) + "import random")
    with pytest.raises(InputError, match=words):
        check(3, protocol=tmp_path / "mine.py")


def test_a_node_that_exits_without_its_leader_is_wrong(tmp_path):
    last_word = {"node": 1, "event": "exit", "leader": None}
    logs = random_logs([1, 2], 0)
    assert judge(tmp_path, logs) and not judge(tmp_path, logs | {1: [*logs[1], last_word]})


def test_nor_is_one_that_crashed_before_it_was_elected():
    run = run_election([1, 2, 3], protocol=CrownsTheLargest, initiators=[2], script="1: crash 3")
    assert "all follow 3" in run.violations["agreement"].reason


def test_a_lesser_process_may_not_beat_the_best_starter_for_having_failed():
    class Usurping(Bully):
        starters_only = True

        def recover(self, me, stable, setup):
            return self.timeout(me, self.initial(me, setup), None)

    run = run_election([1, 2, 3], protocol=Usurping, dead=[1], script="end: recover 1")
    assert "3 is the best starter" in run.violations["maximality"].reason


def test_the_announcement_of_an_old_leader_must_go_round_too():
    class Curt(Bully):
        properties = ("announce-once",)

    assert check(3, protocol=Curt, leader=3).traces["announce-once"]
    assert check(3, protocol=type("Quiet", (GivesUp,), {"properties": Curt.properties}), leader=3)


def test_without_a_majority_no_end_is_judged():
    class Cautious(Bully):
        needs_majority = True

    result = check(2, protocol=Cautious, dead=[2])
    assert result.verdict == "inconclusive" and "no end was judged" in result.doubts[0]
    assert "no fair run with a connected majority" in result.properties["termination"].statement


def test_a_large_run_refuses_a_late_slip_too():
    class Slipping(ChangRoberts):
        def meaning(self, message):
            return Meaning("candidate" if type(message) is Election else "elected", message.id)

    with pytest.raises(InputError, match="whose kind is"):
        run_election(60, protocol=Slipping)


def test_an_epoch_that_a_later_election_uses_again_has_two_leaders():
    class Reusing(Bully):
        properties = ("one-leader-an-epoch",)

        def start(self, me, state):
            return self.timeout(me, state, None)

    assert check(2, protocol=Reusing, start="one")
    assert check(2, protocol=Reusing, start="one", elections=2).verdict == "violated"


def test_candidates_that_all_seem_old_and_epochs_in_messages_alone_earn_nothing():
    class OldCandidates(Epochs):
        def meaning(self, message):
            usual = super().meaning(message)
            return usual._replace(epoch=0) if usual.kind == "candidate" else usual

    class Termless(Epochs):
        def status(self, me, state):
            return super().status(me, state)._replace(epoch=0)

    for protocol, words in (OldCandidates, "candidate of its epoch"), (Termless, "the states none"):
        for result in check(2, protocol=protocol), run_election(60, protocol=protocol):
            assert result.verdict == "inconclusive" and words in str(result)


def test_fencing_needs_a_write_to_judge():
    class Refusing(FencedRing):
        def accepts(self, highest, token):
            return False

    assert "accepts no write" in check(ring=(1, 2), protocol=Refusing).doubts[0]


def test_a_heartbeat_can_be_left_over():
    class Beating(Silent):
        def heartbeat(self, me, state):
            return Token(True, me)

        def receive(self, me, state, message):
            return Reaction("hear", State(True, state.leader))

    assert Token(True, 2) in System(Beating(), (1, 2), Scenario(faults="stale")).leftovers


def test_a_condition_on_ends_does_not_hold_where_no_run_owes_a_result():
    result = check(3, protocol="fenced-ring", dead=[2, 3])
    assert result.properties["uniqueness"]
    assert result.properties["termination"].verdict == "inconclusive"
