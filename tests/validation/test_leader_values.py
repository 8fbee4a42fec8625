"""What stands in a log for the leader is not always an id."""

import pytest

from checker import InputError
from checker.api.validate import validate
from tests.validation.logs import judge, records
from tests.validation.test_as_written import NUMERIC, PATTERN, UUIDS

RUN = {5: "<E8 >E8 <D8 >D8", 8: ">E8 <E8 >D8 <D8"}


@pytest.mark.parametrize("empty", ["", "-", "None"])
@pytest.mark.parametrize(
    ("follower", "verdict"), [("....", "inconclusive"), ("..8.", "inconclusive"), ("..88", "holds")]
)
def test_an_empty_leader_counts_where_others_fill_it_in(tmp_path, empty, follower, verdict):
    logs = {
        id: [
            line | {"leader": mark.replace(".", empty)}
            for line, mark in zip(records(id, RUN[id]), marks, strict=True)
        ]
        for id, marks in {5: follower, 8: "..88"}.items()
    }
    assert judge(tmp_path, logs).verdict == verdict


def ending_with(field, values):
    return {
        id: [*records(id, RUN[id]), {"node": id, "event": "state", field: value}]
        for id, value in zip(RUN, values, strict=True)
    }


@pytest.mark.parametrize(
    ("flags", "verdict"), [((0, 1), "inconclusive"), ((1, 1), "violated"), ((1, 0), "violated")]
)
def test_one_and_zero_may_be_truth_values(tmp_path, flags, verdict):
    assert judge(tmp_path, ending_with("leader", flags)).verdict == verdict


def test_a_role_is_not_offered_as_a_leader(tmp_path):
    (field,) = judge(tmp_path, ending_with("status", ("follower", "leader"))).unread
    assert [x for x in field.remedies if "--rename" in x] == [
        "to pass over it: --rename status=ignore"
    ]


def saying(folder, low, high, leader):
    lines = [f"receive {high} last=0", f"send {high} last=0"]
    lines += [f"receive {high} last=1", f"send {high} last=1"]
    (folder / "a.log").write_text("\n".join([*lines, f"Leader is {leader}"]))
    (folder / "b.log").write_text("\n".join(lines[index] for index in (1, 0, 3, 2)))
    patterns = [PATTERN, r"Leader is (?P<leader>\S+)"]
    return validate(folder, ring=[low, high], patterns=patterns, rename=NUMERIC).verdict


@pytest.mark.parametrize("word", ["me", "decided to", UUIDS[2][:8], UUIDS[2].replace("-", "")])
def test_a_word_that_is_no_id_is_refused(tmp_path, word):
    with pytest.raises(InputError, match=r"line 5: the leader .* is no node's id.*--pattern"):
        saying(tmp_path, UUIDS[1], UUIDS[2], word)


@pytest.mark.parametrize(("low", "high"), [(5, 8), (UUIDS[1], UUIDS[2])])
def test_an_exclamation_mark_is_no_part_of_an_id(tmp_path, low, high):
    assert saying(tmp_path, low, high, f"{high}!") == "holds"
    assert saying(tmp_path, low, high, f"{low}!") == "violated"
