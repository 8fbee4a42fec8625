"""What real programs do: which of it is accepted, which earns a warning, and which fails."""

import json
import subprocess

import pytest

from tests.conformance import edits as e

MESSAGE_PROPERTIES = ("announce-once", "no-smaller-return", "max-never-suppressed")
ONE_SHAPE = (
    *('"type": "election", "id": self.uid', '"type": "election", "id": self.uid, "won": False'),
    *('"type": "elected", "id": id', '"type": "election", "id": id, "won": True'),
    *('kind == "elected"', 'body["won"]'),
)
UNTIL_KNOWN = (
    e.SETTLE + e.RELAY,
    f"knew = self.leader == id\n            {e.SETTLE}return [] if knew else [body]",
)
NEVER_RESET = (
    *(e.FRESH, f"{e.FRESH}; self.done = False"),
    *(e.RELAY, f"if self.done: return []\n            self.done = True\n            {e.RELAY}"),
)
FORWARD_UNFLAGGED = "self.participant = True\n            return [body]", "return [body]"
UUIDS = "7c9e6679-7425-40de-944b-e07fc1f90ae7,16fd2706-8baf-433b-82eb-8c7fada847da,f47ac10b-58cc"


@pytest.mark.parametrize(
    ("changes", "options", "variant"),
    [
        (("id > self.uid", "id < self.uid"), "--smallest-wins --strict", "chang-roberts"),
        ((), "--string-ids --strict", "chang-roberts"),
        ((), f"--ids {UUIDS} --strict", "chang-roberts"),
        (e.RENAMED, "--strict", "chang-roberts"),
        (ONE_SHAPE, "", "chang-roberts"),
        (e.NO_FLAG_SHOWN, "", "chang-roberts"),
        (e.LATE_CLEAR, "", "late-clear"),
        ((*e.LATE_CLEAR, *e.RENAMED), "", "late-clear"),
        (UNTIL_KNOWN, "", "chang-roberts"),
        (e.NO_ANNOUNCEMENT, "--no-announcement --strict", "no-announcement"),
        (e.ALWAYS_DISCARD, "--everyone-starts", "chang-roberts"),
        ((), "--elections 2 --strict", "chang-roberts"),
        ((*e.RENAMED, *e.NO_FLAG_SHOWN), "--elections 2", "chang-roberts"),
    ],
)
def test_accepted(judge, edited, changes, options, variant):
    report = judge(edited(*changes), f"--n 3 {options}")
    assert (report["status"], report["warnings"], report["violated"]) == (0, [], {})
    assert report["variant"] == variant


def test_best_among_starters_has_to_be_declared(judge, edited):
    passive = edited(
        *(e.FRESH, f"{e.FRESH}; self.stood = False"),
        *("def start(self):", "def start(self):\n        self.stood = True"),
        *("id > self.uid", "id > self.uid or not self.stood"),
    )
    assert judge(passive, "--n 3 --best-among-starters")["status"] == 0
    assert "maximality" in judge(passive)["violated"]
    assert "maximality" in judge(edited(), "--n 2 --best-among-starters")["violated"]


def test_what_is_not_shown_is_not_checked(judge, edited):
    properties = judge(edited(e.WIN, f"{e.WIN} * 2", *ONE_SHAPE, *e.NO_FLAG_SHOWN))["properties"]
    unchecked = {name for name, each in properties.items() if each["verdict"] == "not-checked"}
    assert unchecked == {"flag-reset", *MESSAGE_PROPERTIES}


@pytest.mark.parametrize(
    ("changes", "warning", "variant"),
    [
        ((*e.ALWAYS_REPLACE, *e.NO_FLAG_SHOWN), "announce-once", "no-flag"),
        ((*e.ALWAYS_REPLACE, *e.RENAMED), "extra-traffic", "no-flag"),
        (FORWARD_UNFLAGGED, "announce-once", None),
        ((e.WIN, f"{e.WIN} * 2"), "announce-once", None),
    ],
)
def test_extra_traffic_warns_and_fails_only_if_strict(judge, edited, changes, warning, variant):
    report = judge(edited(*changes))
    assert (report["status"], report["verdict"], report["variant"]) == (0, "holds", variant)
    assert warning in report["warnings"]
    assert judge(edited(*changes), "--n 3 --strict")["status"] == 1


@pytest.mark.parametrize(
    ("changes", "options", "broken", "ring", "steps"),
    [
        (e.AS_TEXT, "", "maximality", [10, 9], 3),
        ((*e.AS_TEXT, *e.RENAMED, *e.NOT_RESETTABLE), "--n 2", "maximality", [10, 9], 3),
        (e.NOT_PASSED_ON, "", "agreement", [100, 9, 10], 5),
        (e.ALWAYS_DISCARD, "", "termination", [10, 9], 2),
        (e.NO_ANNOUNCEMENT, "", "agreement", [10, 9], 3),
        (NEVER_RESET, "--elections 2", "agreement", [100, 9, 10], 13),
        ((*NEVER_RESET, *e.NO_FLAG_SHOWN), "--elections 2", "agreement", [100, 9, 10], 13),
        (("= id, False", "= id, True"), "", "flag-reset", [9], 3),
        (("id > self.uid", "id and id > self.uid"), "--ids -1,0 --n 2", "termination", [0, -1], 3),
        (e.on_receive("self.leader = self.uid"), "", "uniqueness", [10, 9], 3),
        (("id > self.uid", "True"), "", "no-smaller-return", [10, 9], 3),
        (e.AS_TEXT, "", "max-never-suppressed", [10, 9], 2),
    ],
)
def test_a_bug_is_shown_on_the_smallest_ring(judge, edited, changes, options, broken, ring, steps):
    report = judge(edited(*changes), options if "--n " in options else f"--n 3 {options}")
    trace = report["violated"][broken]["trace"]
    assert (report["status"], trace["ring"], len(trace["steps"])) == (1, ring, steps)


def test_a_flag_that_is_never_reset_needs_a_second_election(judge, edited):
    assert judge(edited(*NEVER_RESET))["status"] == 0


def test_a_node_that_refuses_a_second_election_does_not_pass_for_two(judge, edited):
    node = edited("def start(self):", "def start(self):\n        if self.leader: return []")
    assert "termination" in judge(node, "--n 2 --elections 2")["violated"]


def test_custom_bodies_do_not_hide_a_second_announcement_that_dies(judge, edited):
    node = edited(*NEVER_RESET, *e.RENAMED, *e.NO_FLAG_SHOWN)
    assert "agreement" in judge(node, "--n 3 --elections 2")["violated"]


def test_bodies_that_the_first_election_does_not_explain_leave_agreement_open(judge, edited):
    rounds = (
        *(e.FRESH, f"{e.FRESH}; self.wins = 0"),
        *(e.WIN, 'self.wins += 1; return [{"type": "elected", "id": id, "round": self.wins}]'),
    )
    assert judge(edited(*rounds), "--n 3 --elections 2")["status"] == 0
    report = judge(edited(*FORWARD_UNFLAGGED, *rounds), "--n 2 --elections 2")
    assert report["status"] == 3
    assert "Show leader null" in report["properties"]["agreement"]["reason"]


@pytest.mark.parametrize("shown", [(), e.NO_FLAG_SHOWN, e.RENAMED])
def test_a_silent_winner_must_win_the_second_election_too(judge, edited, shown):
    options = "--n 2 --elections 2 --no-announcement"
    deaf = "def start(self):", "def start(self):\n        if self.leader: return []"
    assert "termination" in judge(edited(*e.NO_ANNOUNCEMENT, *deaf, *shown), options)["violated"]
    assert judge(edited(*e.NO_ANNOUNCEMENT, *shown), options)["status"] == 0


def test_custom_bodies_are_judged_as_the_messages_they_stand_for(judge, edited):
    properties = judge(edited(*ONE_SHAPE), "--n 3 --string-ids")["properties"]
    assert {properties[name]["verdict"] for name in MESSAGE_PROPERTIES} == {"holds"}
    assert "announce-once" in judge(edited(*e.ALWAYS_REPLACE, *e.RENAMED))["violated"]


def test_a_number_for_no_leader_is_told_to_be_null(judge, edited):
    report = judge(edited(e.FRESH, "self.leader = -1"))
    assert '"leader":null' in report["failure"]["cause"]
    assert "holds" not in {each["verdict"] for each in report["properties"].values()}


def test_a_run_that_breaks_several_properties_is_printed_once(cli, edited):
    out = cli("conform", "--n", 2, "--", *edited(*e.ALWAYS_DISCARD)).out
    assert out.count("what happens") < out.count("What is wrong")
    assert "by the same run as termination" in out


def test_an_option_after_the_command_is_not_lost_in_silence(cli, edited):
    refused = cli("conform", *edited(), "--n", 2)
    assert (refused.status, "would go to the node" in refused.err) == (2, True)
    assert "--strict comes after --" in cli("conform", "--n", 1, "--", *edited(), "--strict").out
    assert cli("conform", "--n", 1, *edited()).status == 0


def test_an_endless_announcement_passes_nothing(judge, edited):
    report = judge(edited(*e.ENDLESS), "")
    assert (report["status"], report["variant"]) == (1, "endless-announcement")
    assert "budget of 20 messages" in report["violated"]["termination"]["reason"]
    assert "holds" not in {each["verdict"] for each in report["properties"].values()}


def test_an_announcement_that_falls_through_multiplies(judge, edited):
    node = edited(e.RELAY, 'return [body, *self.receive({"type": "election", "id": id})]')
    report = judge(node, "")
    assert (report["status"], report["failure"]["kind"]) == (1, "message-budget")
    assert "multiply" in report["failure"]["cause"]
    assert "termination" in report["violated"]


def test_hidden_state_is_not_merged_away(judge, edited):
    """It counts messages, which its status does not show, and swallows the fourth."""
    counting = e.on_receive("self.seen += 1\n        if self.seen == 4: return []")
    node = edited(e.FRESH, f"{e.FRESH}; self.seen = 0", *counting)
    assert judge(node, "--n 3")["status"] == 0
    assert len(judge(node, "--n 4")["violated"]["agreement"]["trace"]["ring"]) == 4


def test_start_anytime_tests_the_guard(judge, edited):
    report = judge(edited(), "--n 2 --start anytime --strict")
    assert report["status"] == 1
    assert "does nothing on start" in report["departure"]["reason"]


def test_a_departure_names_the_step_and_the_rule(judge, edited):
    departure = judge(edited(*FORWARD_UNFLAGGED))["departure"]
    assert departure["trace"]["steps"][-1]["rule"] == "breaks forward"
    assert departure["reason"].startswith(
        "9 receives ELECTION(10), and it shows participant false, where the rules have true. "
        "Rule forward:"
    )


def test_the_printed_lines_show_the_bug_again(cli, edited):
    out = cli("conform", "--n", 2, "--", *edited(*e.AS_TEXT)).out
    recipe = out.split("do it again:\n")[1].split("\nEOF")[0] + "\nEOF\n"
    lines = subprocess.run(["sh"], input=recipe, capture_output=True, text=True).stdout.splitlines()
    assert json.loads(lines[-2]) == {
        "src": "n10",
        "dest": "next",
        "body": {"type": "election", "id": 9},
    }
    assert "breaks " in out
    assert "checker replay" not in out


def test_the_report_is_the_same_on_every_run(cli, edited):
    node = edited(*e.AS_TEXT)
    assert cli("conform", "--n", 3, "--", *node).out == cli("conform", "--n", 3, "--", *node).out


def test_it_counts_the_runs_of_the_model(edited):
    from checker import check, conform

    found = conform(edited(), n=4)
    result = check(ids=found.usual_trials[-1].ids, protocol=found.system.protocol)
    assert (result.interleavings, result.messages) == (86_986, (8, 14))


def test_one_launch_for_each_maximal_history(edited):
    from checker import conform

    found = conform(edited(*e.NOT_RESETTABLE), n=4)
    maximal = sum(not each.children for each in found.system.protocol.oracle.histories)
    assert found.verdict == "holds"
    assert maximal <= found.launches <= maximal + 6 + 16  # asked again, and launched ahead
