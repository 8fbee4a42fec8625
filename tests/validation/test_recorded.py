"""The runner's own logs: real ones are accepted, and altered ones are not."""

import json
import shutil

import pytest

import checker
from checker.network.launcher import ProcessRing
from model.files.protocol_loader import load_protocol
from model.files.trace_file import read_trace, save_trace
from model.scenario import Scenario
from model.system import System
from spec import InputError
from tests.network.conftest import ROOT

SAMPLE = ROOT / "examples/logs/fenced-failover"


def real_run(folder, protocol, initiators=None, **options):
    system = System(load_protocol(protocol, options), (3, 8, 2), Scenario(initiators=initiators))
    # A long tick, since a send that fails on a busy machine may really break these protocols.
    with ProcessRing(system, folder, tick=60) as ring:
        ring.settle(60)
    return ring.leader


@pytest.mark.parametrize(
    ("protocol", "initiators", "options"),
    [
        ("peterson", None, {}),
        ("franklin", None, {}),
        ("hirschberg-sinclair", None, {}),
        ("itai-rodeh", None, {"values": 2}),
        ("ring-list", (3,), {"detour": "successor-list"}),
        ("ring-list", (2,), {"detour": "ring-repair", "saving": "append-larger"}),
    ],
)
def test_the_boot_lines_name_the_protocol(tmp_path, protocol, initiators, options):
    leader = real_run(tmp_path, protocol, initiators, **options)
    result = checker.validate(tmp_path)
    assert (result.verdict, result.leader) == ("holds", leader)
    assert result.protocol.name == protocol
    assert all(getattr(result.protocol, name) == value for name, value in options.items())


def test_a_file_that_a_log_names_is_never_run(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(
        "from spec import franklin\nclass Mine(franklin.Franklin):\n    name = 'bully'\n"
    )
    real_run(tmp_path / "run", file)
    with pytest.raises(InputError, match="Name its file with --protocol"):
        checker.validate(tmp_path / "run")
    assert checker.validate(tmp_path / "run", protocol=file).verdict == "holds"


def test_a_failover_is_explained_and_its_trace_replays(tmp_path):
    result = checker.validate(SAMPLE)
    assert result.verdict == "holds" and "crash=" in result.scope and "pause=" in result.scope
    save_trace(result.trace(), tmp_path / "trace.json")
    assert read_trace(tmp_path / "trace.json").steps == result.trace().steps


def altered(folder, name, picks, change):
    """Changes the last line that has `picks` in a copy of the sample. Returns its place."""
    shutil.copytree(SAMPLE, folder, dirs_exist_ok=True)
    path = next(x for x in sorted(folder.glob(f"{name}.jsonl")) if picks in x.read_text())
    lines = path.read_text().splitlines()
    index = max(index for index, line in enumerate(lines) if picks in line)
    lines[index] = json.dumps(json.loads(lines[index]) | change)
    path.write_text("\n".join(lines) + "\n")
    return str(path), index + 1


@pytest.mark.parametrize(
    ("name", "picks", "change"),
    [
        ("node-*", '"send"', {"message": {"type": "claim", "epoch": 9, "id": 1, "votes": 3}}),
        ("node-*", '"send"', {"to": 7}),
        ("node-*", '"event": "leader"', {"leader": 7}),
        ("node-*", '"event": "leader"', {"epoch": 77}),
        ("node-*", '"receive"', {"epoch": 77}),
        ("node-*", '"receive"', {"rule": "vote"}),
        ("node-*", '"receive"', {"message": {"type": "claim", "epoch": 9, "id": 1, "votes": 3}}),
        ("node-*", '"event": "heartbeat"', {"message": {"type": "heartbeat", "leader": 7}}),
        ("node-*", '"timeout"', {"timer": "canvass", "watches": None}),
        ("node-*", '"recover"', {"epoch": 0, "stored": 0}),
        ("node-*", '"write"', {"token": 77}),
        ("resource", '"refuse-write"', {"event": "accept-write"}),
        ("resource", '"accept-write"', {"token": 77, "highest": 77}),
    ],
)
def test_an_altered_line_is_rejected_at_its_place(tmp_path, name, picks, change):
    place = altered(tmp_path, name, picks, change)
    result = checker.validate(tmp_path, ending="complete")
    assert (result.verdict, result.finding.place) == ("violated", place)


@pytest.mark.parametrize(
    ("change", "words"),
    [({"leader": 1}, "has no field"), ({"event": "won"}, "no event"), ({"from": []}, "not a line")],
)
def test_a_line_that_the_runner_would_not_write_is_refused(tmp_path, change, words):
    _, line = altered(tmp_path, "node-*", '"receive"', change)
    with pytest.raises(InputError, match=f"line {line}.* {words}"):
        checker.validate(tmp_path)


@pytest.mark.parametrize("name", ["node-1", "node-3", "resource"])
def test_a_missing_log_is_neither_a_pass_nor_a_violation(name):
    others = [path for path in SAMPLE.glob("*.jsonl") if path.stem != name]
    assert checker.validate(others).verdict == "inconclusive"


def written(folder, protocol, options, logs):
    for id, lines in logs.items():
        boot = {"event": "boot", "format": "ringcheck-log", "version": 1, "protocol": protocol}
        boot |= {"options": options, "ring": [1, 2], "successor": 3 - id}
        records = [{"time": 0, "node": id} | (boot if x == "boot" else x) for x in lines]
        (folder / f"node-{id}.jsonl").write_text("".join(json.dumps(x) + "\n" for x in records))
    return checker.validate(folder)


def lone_win(id):
    """Under majority=false: its peer is silent, and it elects itself."""
    election = {"type": "election", "epoch": 0, "id": id, "votes": 1}
    return [
        "boot",
        {"event": "start", "epoch": 0},
        {"event": "send", "to": 3 - id, "message": election},
        {"event": "timeout", "timer": "silence", "watches": 3 - id, "epoch": 0},
        {"event": "send-failed", "to": 3 - id, "message": election, "epoch": 1},
        {"event": "leader", "leader": id, "epoch": 1},
        {"event": "write", "token": 1},
    ]


def test_two_leaders_in_one_epoch_are_found_although_each_keeps_the_rules(tmp_path):
    result = written(tmp_path, "fenced-ring", {"majority": False}, {x: lone_win(x) for x in (1, 2)})
    assert result.properties["one-leader-an-epoch"].verdict == "violated"
    assert result.finding.place == (str(tmp_path / "node-2.jsonl"), 5)


def test_a_node_that_has_lost_its_storage_is_found(tmp_path):
    result = written(tmp_path, "fenced-ring", {"majority": False}, {1: lone_win(1) * 2})
    assert (result.verdict, result.finding.rule, result.finding.place.line) == (
        "violated",
        "storage",
        8,
    )


def test_a_kill_between_storing_and_logging_is_no_violation(tmp_path):
    lines = [*lone_win(1)[:4], "boot", {"event": "recover", "stored": 1, "epoch": 1}]
    result = written(tmp_path, "fenced-ring", {"majority": False}, {1: lines})
    assert result.finding.reason == "there is no log of node 2"


def test_a_bully_leader_that_is_killed_and_comes_back(tmp_path):
    def wins(id, time):
        return [
            {"time": time, "event": "timeout", "timer": "answer", "watches": None, "epoch": 0},
            {"event": "leader", "leader": id, "epoch": 0},
            {"event": "send", "to": 3 - id, "message": {"type": "coordinator", "id": id}},
        ]

    start, stop = {"event": "start", "epoch": 0}, {"time": 9, "event": "stop", "reason": "signal"}
    follow = {"event": "receive", "from": 2, "message": {"type": "coordinator", "id": 2}}
    follow |= {"time": 5, "epoch": 0}
    logs = {
        1: ["boot", follow, {"event": "leader", "leader": 2, "epoch": 0}, stop],
        2: ["boot", start, *wins(2, 1), "boot", start | {"time": 3}, *wins(2, 4), stop],
    }
    result = written(tmp_path, "bully", {}, logs)
    assert (result.verdict, result.leader) == ("holds", 2)
    assert "crash=1" in result.scope and "recover=1" in result.scope
