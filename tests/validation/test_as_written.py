"""Logs that nobody wrote for us: other ids, nameless files, chatter, gaps and other rules."""

import json
import shlex

import pytest

from checker import InputError, replay
from checker.api.validate import validate
from tests.validation.logs import judge, random_logs, records, write

GOOD = {1: "<E2 >E2 <D2 =2 >D2", 2: ">E2 <E2 =2 >D2 <D2"}
PATTERN = r"(?P<event>send|receive) (?P<id>\S+) last=(?P<type>\d)"
NUMERIC = {"0": "election", "1": "elected"}
UUIDS = {id: f"{'09af'[id]}{id}c0ffee-1111-4222-8333-{9 - id:012}" for id in range(4)}


def text_logs(folder, ring, names=str, banner="", seed=1):
    """out1.txt and so on, clockwise."""
    for position, (id, log) in enumerate(random_logs(ring, seed, ("receive", "send")).items(), 1):
        lines = [f"{x['event']} {names(x['id'])} last={int(x['type'] == 'elected')}" for x in log]
        lines = [banner.format(names(id)), *lines]
        text = "".join(f"2026-03-01 10:00:00,123 - INFO - {line}\n" for line in lines)
        (folder / f"out{position}.txt").write_text(text)
    return folder


def read(folder, *patterns, **how):
    return validate(folder, patterns=[PATTERN, *patterns], rename=NUMERIC, **how)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("names", [UUIDS.get, ["a9", "ab", "b10", "b2"].__getitem__, str])
def test_a_description_reads_files_that_name_their_owners(tmp_path, cli, names, seed):
    text_logs(tmp_path, [2, 0, 3, 1], names, "this is {}", seed)
    (program := tmp_path / "ring.toml").write_text(
        f"[read]\nlog = ['{PATTERN}', 'this is (?P<node>\\S+)']\n"
        "rename = {0 = 'election', 1 = 'elected'}"
    )
    found = cli("validate", tmp_path, "--program", program, "--json").json
    assert (found["verdict"], str(found["leader"])) == ("holds", names(3))


@pytest.mark.parametrize("seed", range(6))
def test_files_without_owners_follow_the_ring(tmp_path, seed):
    text_logs(tmp_path, [2, 0, 3, 1], UUIDS.get, seed=seed)
    assert read(tmp_path, ring=",".join(UUIDS[id] for id in (2, 0, 3, 1))).leader == UUIDS[3]


def test_a_node_is_known_by_its_own_candidate_and_the_order_by_the_traffic(tmp_path):
    logs = {50: ">E50 <E60 >E60 <E70 >E70 <D70 >D70", 60: ">E60 <E70 >E70 <D70 >D70"}
    logs[70] = ">E70 <E50 <E60 <E70 >D70 <D70"
    for position, log in enumerate(logs.values(), 1):
        lines = ({k: v for k, v in x.items() if k != "node"} for x in records(0, log))
        (tmp_path / f"log{position}.txt").write_text("\n".join(map(json.dumps, lines)))
    result = validate(tmp_path)
    assert (result.verdict, result.ring) == ("holds", (50, 70, 60))


def test_text_ids_are_shown_as_written_and_saved_as_ranks(tmp_path, cli):
    (path := tmp_path / "run.csv").write_text(
        "node,event,message\nzoe,send,ELECTION(zoe)\namy,receive,ELECTION(zoe)\n"
    )
    output = cli("validate", path, "--save", tmp_path / "run.json")
    assert "node amy receives ELECTION(zoe) and never sends" in output.out
    assert "ring zoe,amy" in output.out
    assert [step.action.process for step in replay(tmp_path / "run.json").steps] == [2, 1]
    assert "node amy is not in the ring zoe,bob" in cli("validate", path, "--ring", "zoe,bob").err


def test_rotated_files_come_oldest_first_and_other_files_count(tmp_path):
    first = write(tmp_path, GOOD)[0]
    lines = first.read_text().splitlines(keepends=True)
    for suffix, part in ((".10", lines[:1]), (".2", lines[1:3]), ("", lines[3:])):
        first.with_name(first.name + suffix).write_text("".join(part))
    assert validate(tmp_path).verdict == validate(sorted(tmp_path.iterdir())).verdict == "holds"
    (tmp_path / "node-1.err").write_text("crowned")
    result = validate(tmp_path)
    assert (result.verdict, result.unread[0].place[-10:]) == ("inconclusive", "node-1.err")


@pytest.mark.parametrize(
    "line", ["I'm the boss", "Ich habe gewonnen", "👑 7", "7", "I am root", "role=1", "当选"]
)
def test_unknown_text_never_holds_until_its_pattern_is_pasted(tmp_path, line):
    text_logs(tmp_path, [7, 9], banner="Listening on ('::1', 9000)")
    assert read(tmp_path, ring=[7, 9]).verdict == "holds"
    with (tmp_path / "out1.txt").open("a", encoding="utf-8") as file:
        file.write(f"{line}\n{line.replace('7', '9')}\n")
    result = read(tmp_path, ring=[7, 9])
    assert (result.verdict, [each.count for each in result.unread]) == ("inconclusive", [2])
    pasted = shlex.split(result.unread[0].remedies[-1])[-1]
    assert read(tmp_path, pasted, ring=[7, 9]).verdict == "holds"


def test_the_pattern_that_is_offered_reads_a_second_leader(tmp_path):
    text_logs(tmp_path, [7, 9])
    with (tmp_path / "out1.txt").open("a") as file:
        file.write("10:00:01 the leader is node 7 now\n")
    pasted = shlex.split(read(tmp_path, ring=[7, 9]).unread[0].remedies[0])[-1]
    assert read(tmp_path, pasted, ring=[7, 9]).verdict == "violated"


def test_the_rest_of_a_line_counts(tmp_path):
    path = text_logs(tmp_path, [7, 9]) / "out1.txt"
    path.write_text(path.read_text().rstrip() + " so I rule\n")
    assert [each.example for each in read(tmp_path, ring=[7, 9]).unread] == ["so I rule"]


@pytest.mark.parametrize("event", ["send", "receive", "state", "exit"])
@pytest.mark.parametrize(
    ("more", "verdicts"),
    [
        ({"leader": 2, "level": "info", "to": "localhost:9000"}, {"holds"}),
        ({"leader": 1}, {"violated"}),
        ({"winner": 1}, {"violated"}),
        ({"leader": True}, {"violated"}),
        ({"leader": -1}, {"violated", "inconclusive"}),
        ({"leader": None}, {"violated", "inconclusive"}),
        ({"boss": 1}, {"inconclusive"}),
        ({"msg": "I took over"}, {"inconclusive"}),
    ],
)
def test_what_a_line_says_in_passing_counts(tmp_path, event, more, verdicts):
    log = list(records(1, "<E2 >E2 <D2 >D2 state exit"))
    [each for each in log if each["event"] == event][-1].update(more)
    assert judge(tmp_path, GOOD | {1: log}).verdict in verdicts


def test_ports_are_no_neighbours(tmp_path):
    logs = {id: [x | {"to": 9000 + id} for x in records(id, log)] for id, log in GOOD.items()}
    assert judge(tmp_path, logs).verdict == "holds"


def test_an_unread_line_may_be_the_missing_send(tmp_path):
    log = [*records(1, "<E2"), {"node": 1, "event": "pass", "type": "election", "id": 2}]
    logs = {1: log, 2: ">E2"}
    assert judge(tmp_path, logs).status == "unread"
    assert judge(tmp_path, logs, rename={"pass": "ignore"}).verdict == "violated"


@pytest.mark.parametrize(
    ("logs", "verdict"),
    [
        (GOOD | {2: ">E2 <E2 =2 >D2 exit"}, "holds"),
        (GOOD | {2: ">E2 =2 >D2 <D2"}, "holds"),
        (GOOD | {1: "<E2 >E2 =2 >D2"}, "holds"),
        ({1: "<E2 >E2 <D2 >D2", 2: ">E2 <E2 >D2 exit"}, "inconclusive"),
        (GOOD | {2: ">E2 >D2 <D2"}, "inconclusive"),
        (GOOD | {1: ">E1 " + GOOD[1]}, "inconclusive"),  # its link may have lost ELECTION(1)
        (GOOD | {1: "<E2 >E2 =1 >D2"}, "violated"),
    ],
)
def test_a_receipt_left_out(tmp_path, logs, verdict):
    assert judge(tmp_path, logs).verdict == verdict


def test_a_second_run_is_named(tmp_path):
    with pytest.raises(InputError, match="line 6: a second run"):
        judge(tmp_path, {id: f"{log} {log}" for id, log in GOOD.items()})


# Node 3 answers each smaller id with its own, and node 1 passes on only the first of those.
EAGER = {1: ">E1 <E3 >E3 <E3 <D3 =3 >D3", 3: ">E3 <E1 >E3 <E3 =3 >D3 <D3"}


def test_other_rules_with_a_right_outcome_hold_with_a_warning(tmp_path, cli):
    files = write(tmp_path, EAGER)
    output = cli("validate", *files)
    assert (output.status, "Warning: the rules are not the standard" in output.out) == (0, True)
    assert cli("validate", *files, "--strict").status == 1


@pytest.mark.parametrize(
    ("logs", "verdict"),
    [
        (EAGER | {3: EAGER[3].removesuffix("<D3")}, "holds"),
        (EAGER | {1: EAGER[1].replace("=3", "")}, "inconclusive"),
        (EAGER | {1: EAGER[1].replace("=3", "=1")}, "violated"),
        (EAGER | {1: "=3 " + EAGER[1]}, "violated"),
        ({1: ">E1 <E3 =3", 3: ">E3 <E1 =3"}, "violated"),
        ({1: ">E1 <E1 =1 >D1 <D1", 3: "<E1 >E1 <D1 =1 >D1"}, "violated"),
        (
            {2: ">E2 <E3 >E3 <D3 =3 >D3", 1: "<E2 <E3 >E3 <D3 =3 >D3", 3: ">E3 <E3 =3 >D3 <D3"},
            "violated",
        ),
    ],
    ids=[
        "last hop",
        "not shown",
        "two leaders",
        "a guess",
        "no lap",
        "the smaller",
        "a lost forward",
    ],
)
def test_other_rules_excuse_no_doubtful_outcome(tmp_path, logs, verdict):
    assert judge(tmp_path, logs).verdict == verdict


def test_a_line_without_a_node_belongs_to_the_one_that_its_file_names(tmp_path):
    for name, id in (("a1.log", 2), ("a2.log", 1)):
        lines = [json.dumps(x) for x in records(id, GOOD[id])] + ['{"event": "exit", "leader": 2}']
        (tmp_path / name).write_text("\n".join(lines))
    assert validate(tmp_path).verdict == "holds"


def test_an_id_on_an_exit_may_be_a_result(tmp_path):
    log = [*records(1, GOOD[1]), {"node": 1, "event": "exit", "value": 7}]
    assert judge(tmp_path, GOOD | {1: log}).verdict == "inconclusive"
