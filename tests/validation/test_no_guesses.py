"""No verdict rests on a file's name, on a value that was dropped, or on a log that is missing."""

import json
import shutil
from itertools import permutations

import pytest

from checker import InputError
from checker.api.validate import validate
from tests.validation.logs import judge, random_logs, records, write
from tests.validation.test_as_written import EAGER, GOOD
from tests.validation.test_recorded import SAMPLE, real_run

THREE = {
    3: ">E3 <E2 <E3 =3 >D3 <D3",
    1: ">E1 <E3 >E3 <D3 =3 >D3",
    2: ">E2 <E1 <E3 >E3 <D3 =3 >D3",
}


def nameless(folder, logs, numbers=range(1, 9)):
    for number, log in zip(numbers, logs, strict=False):
        lines = records(0, log) if isinstance(log, str) else log
        bare = ({name: x for name, x in line.items() if name != "node"} for line in lines)
        (folder / f"log{number}.txt").write_text("\n".join(map(json.dumps, bare)))
    return folder


@pytest.mark.parametrize("order", list(permutations(THREE)))
def test_the_traffic_wins_against_numbers_in_names(tmp_path, order):
    nameless(tmp_path, [THREE[id] for id in order])
    assert validate(tmp_path, strict=True).verdict == "holds"
    assert validate(tmp_path, strict=True, ring="3,1,2").verdict == "holds"
    with (tmp_path / f"log{order.index(2) + 1}.txt").open("a") as file:
        file.write('\n{"event": "leader"}')
    assert validate(tmp_path).verdict == "violated"


@pytest.mark.parametrize("events", [("send",), ("send", "receive")])
def test_counted_files_never_make_a_right_run_violated(tmp_path, events):
    for seed, ring in enumerate(list(permutations((1, 2, 3, 4)))[::5]):
        logs = random_logs(list(ring), seed, events)
        for order in (ring, sorted(ring), ring[::-1]):
            nameless(tmp_path, [logs[id] for id in order])
            assert validate(tmp_path, ring=ring, strict=True).verdict != "violated", order


def test_a_name_that_may_be_a_count_or_an_id_decides_nothing(tmp_path):
    logs = ["<E4 >E4 <D4 >D4", ">E2 <E4 >E4 <D4 >D4", "<E2 >E2 <E4 >E4 <D4 >D4"]
    result = validate(nameless(tmp_path, [*logs, ">E4 <E2 <E4 >D4 <D4"]), strict=True)
    assert (result.verdict, "whose log" in result.unread[0].example) == ("inconclusive", True)


def test_a_name_that_is_an_id_and_contradicts_the_traffic_is_refused(tmp_path):
    with pytest.raises(InputError, match="named for 7, but puts 2 forward"):
        validate(nameless(tmp_path, THREE.values(), (3, 1, 7)))


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ({"event": "exit", "leader": 2, "winner": 1}, "inconclusive"),
        ({"event": "leader", "leader": 2, "winner": 1}, "inconclusive"),
        ({"event": "leader", "leader": 2, "id": 1}, "inconclusive"),
        ({"event": "state", "leader": 2, "coordinator": True}, "inconclusive"),
        ({"event": "state", "value": 1}, "inconclusive"),
        ({"event": "state", "action": "crowned", "leader": 2}, "inconclusive"),
        ({"event": "state", "id": 1, "leader": 2, "winner": "n2", "coordinator": False}, "holds"),
    ],
)
def test_no_second_value_is_dropped(tmp_path, line, verdict):
    log = [*records(1, GOOD[1]), {"node": 1} | line]
    assert judge(tmp_path, GOOD | {1: log}).verdict == verdict


@pytest.mark.parametrize(("ages", "verdict"), [("21", "holds"), ("12", "inconclusive")])
def test_rotation_before_the_suffix(tmp_path, ages, verdict):
    first = write(tmp_path, GOOD)[0]
    lines = first.read_text().splitlines(keepends=True)
    for age, line in zip(ages, ("".join(lines[:2]), lines[2]), strict=True):
        first.with_suffix(f".{age}.jsonl").write_text(line)
    first.write_text("".join(lines[3:]))
    assert validate(tmp_path).verdict == verdict


def test_no_leader_as_a_last_word_is_violated(tmp_path):
    none = {"node": 1, "event": "leader", "leader": None}
    files = write(tmp_path, GOOD | {1: [*records(1, "<E2 >E2 <D2"), none, *records(1, ">D2")]})
    files[0].write_text(files[0].read_text() + "Exiting\n")
    assert validate(files).verdict == "violated"


def test_the_real_cause_is_named(tmp_path):
    with pytest.raises(InputError, match="id 2, and there is no log of that node"):
        validate(write(tmp_path, {id: THREE[id] for id in (3, 1)}))
    with pytest.raises(InputError, match="line 2: a whole run begins here"):
        judge(tmp_path, {id: f">E{id} {log}" for id, log in THREE.items()})
    anew = str.maketrans("123", "456")
    with pytest.raises(InputError, match="a second run begins here"):
        validate(write(tmp_path, {id: f"{x} {x.translate(anew)}" for id, x in THREE.items()}))


@pytest.mark.parametrize(("id", "receipt"), [(1, "<D3"), (3, "<E3"), (3, "<E1")])
def test_other_rules_with_a_receipt_left_out_are_inconclusive(tmp_path, id, receipt):
    logs = EAGER | {id: EAGER[id].replace(receipt, "")}
    assert judge(tmp_path, logs).verdict == "inconclusive"
    assert judge(tmp_path, logs | {1: logs[1].replace("=3", "=1")}).verdict == "violated"


def test_a_missing_log_of_the_runner_is_named(tmp_path):
    real_run(tmp_path, "ring-list", (3,))
    (tmp_path / "node-3.jsonl").unlink()
    result = validate(tmp_path, ring="3,8,2")
    assert (result.verdict, result.finding.reason) == ("inconclusive", "there is no log of node 3")
    with pytest.raises(InputError, match="no log of node 3"):
        validate(tmp_path)


def test_another_file_among_the_runners_logs_is_named(tmp_path):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "node-1.json").write_text('{"format": "ringcheck-storage"}')
    (other := tmp_path / "node-1.out").write_text("I am the leader")
    result = validate(tmp_path)
    assert (result.verdict, [x.place for x in result.unread]) == ("inconclusive", [str(other)])
