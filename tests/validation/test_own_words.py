"""A node's silence is no pass, and its way of logging is no fault."""

import pytest

from checker.api.validate import validate
from tests.validation.logs import judge, records, write
from tests.validation.test_as_written import EAGER, GOOD, read, text_logs
from tests.validation.test_no_guesses import THREE


def without(logs, *words):
    return {
        id: " ".join(x for x in log.split() if not x.startswith(words)) for id, log in logs.items()
    }


def test_a_follower_that_alone_names_no_leader_is_named(tmp_path):
    mute = without(THREE, "=")
    result = judge(tmp_path, THREE | {1: mute[1]}, ending="complete")
    assert (result.verdict, result.finding.node) == ("inconclusive", 1)
    result = judge(tmp_path, mute | {3: THREE[3]})
    assert (result.verdict, "assumed" in result.notes[0]) == ("holds", True)


@pytest.mark.parametrize("event", ["receive", "leader", "exit"])
@pytest.mark.parametrize(("id", "verdict"), [(1, "holds"), (2, "inconclusive")])
def test_only_a_follower_may_end_by_saying_that_it_does_not_lead(tmp_path, event, id, verdict):
    logs = without(GOOD, "=")
    log = list(records(id, logs[id] + f" {event}" * (event != "receive")))
    log[-1]["leader"] = False
    assert judge(tmp_path, logs | {id: log}).verdict == verdict


@pytest.mark.parametrize(
    ("logs", "verdict"),
    [
        (GOOD | {2: ">E2 =2 <E2 >D2 <D2"}, "inconclusive"),
        (GOOD | {1: "<E2 >E2 =2 <D2 >D2"}, "holds"),
        ({1: ">E2 <E2 =2 >D2 <D2", 2: ">E2 =2 >D2 <E2 <D2"}, "inconclusive"),
        (EAGER | {1: EAGER[1].replace("<D3 =3", "=3 <D3")}, "holds"),
        (GOOD | {1: "<E2 >E2 =1 <D2 >D2"}, "violated"),
        (without(EAGER, "<"), "inconclusive"),
        (without(EAGER, "<E"), "inconclusive"),
        (without(THREE, "<E"), "inconclusive"),
        (without(EAGER, "<") | {1: ">E1 >E3 =1 >D3"}, "violated"),
    ],
)
def test_receipts_that_are_late_or_left_out(tmp_path, logs, verdict):
    assert judge(tmp_path, logs, ending="complete").verdict == verdict


def test_a_missing_log_is_no_fault_in_a_complete_run(tmp_path):
    files = write(tmp_path, THREE)
    for gone, id in zip(files, THREE, strict=True):
        result = validate([x for x in files if x != gone], ring="3,1,2", ending="complete")
        assert (result.verdict, result.finding.node) == ("inconclusive", id)


def test_a_number_after_a_match_is_not_dropped(tmp_path):
    path = text_logs(tmp_path, [7, 9]) / "out1.txt"
    path.write_text(path.read_text() + "leader is 9 -> 7\n")
    result = read(tmp_path, r"leader is (?P<leader>\d+)", ring=[7, 9])
    assert (result.verdict, result.unread[0].example) == ("inconclusive", "-> 7")


@pytest.mark.parametrize(("first", "verdict"), [(1, "inconclusive"), (2, "holds")])
def test_a_name_twice_in_one_object(tmp_path, first, verdict):
    files = write(tmp_path, GOOD)
    files[0].write_text(files[0].read_text().replace('"leader":', f'"leader": {first}, "leader":'))
    assert validate(files).verdict == verdict
