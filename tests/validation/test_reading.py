"""Logs as people write and save them."""

import json

import pytest

from checker.api.validate import validate
from checker.validation import formats, reading
from tests.validation.test_findings import EXAMPLES

CSV = (EXAMPLES / "run.csv").read_text()
PATTERN = r"Node (?P<node>\d+) (?P<event>sent|received) (?P<message>\S+)"
ROWS = [
    (2, "send", "election", 1),
    (1, "receive", "election", 2),
    (1, "send", "election", 2),
    (2, "receive", "election", 1),
    (2, "send", "elected", 1),
    (1, "receive", "elected", 2),
    (1, "send", "elected", 2),
    (2, "receive", "elected", 1),
]
JSONL = "".join(
    json.dumps({"node": n, "event": e, "type": t, "id": 2}) + "\n" for n, e, t, _ in ROWS
)


def read(tmp_path, content, **how):
    path = tmp_path / "run.log"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    result = validate(path, **how)
    return result.verdict, result.events, result.leader


@pytest.mark.parametrize(
    "args",
    [
        ["five-nodes"],
        ["run.csv"],
        ["console.log", "--ring", "3,8,2", "--pattern", PATTERN],
        ["sends-only", "--ring", "3,8,2"],
    ],
)
def test_the_examples_hold(cli, args):
    found = cli("validate", EXAMPLES / args[0], *args[1:], "--json").json
    assert (found["verdict"], found["leader"]) == ("holds", 8)


@pytest.mark.parametrize("text", [CSV, JSONL], ids=["csv", "jsonl"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"Started on port 7003\n\n{text}",
        lambda text: text.upper(),
        lambda text: text.rstrip(),
        lambda text: text.replace("send", "\x1b[32msend\x1b[0m"),
    ],
)
def test_the_way_of_saving_does_not_matter(tmp_path, text, saved):
    assert read(tmp_path, saved(text)) == read(tmp_path, text)
    assert read(tmp_path, text)[0] == "holds"


@pytest.mark.parametrize("separator", [";", "\t", "|", ", ", " | "])
def test_other_separators(tmp_path, separator):
    assert read(tmp_path, CSV.replace(",", separator)) == read(tmp_path, CSV)


def _maelstrom(node, event, kind, peer):
    src, dest = (node, peer) if event == "send" else (peer, node)
    return {"op": event, "src": f"n{src}", "dest": f"n{dest}", "body": {"type": kind, "id": 2}}


@pytest.mark.parametrize(
    "shape",
    [
        _maelstrom,
        lambda n, e, t, p: {"nodeId": n, "type": e, "msg": {"type": t, "value": "2", "at": [n]}},
        lambda n, e, t, p: {"Process": f"P{n}", "action": e, "message": f"{t.upper()}(2)"},
        lambda n, e, t, p: {"rank": n, "dir": e, "kind": t.replace("ted", "TED"), "uid": 2.0},
        lambda n, e, t, p: {"node": n, "event": e, "message": t, "candidate": 2, "pid": 4711},
    ],
)
def test_common_names_need_no_option(tmp_path, shape):
    text = "".join(json.dumps(shape(*row)) + "\n" for row in ROWS)
    assert read(tmp_path, text) == ("holds", 8, 2)


def test_an_array_with_an_object_a_line_or_all_on_one(tmp_path):
    for joint in (",\n", ","):
        assert read(tmp_path, f"[{joint.join(JSONL.splitlines())}]") == ("holds", 8, 2)


def test_other_words_can_be_renamed(tmp_path):
    text = JSONL.replace("node", "who").replace("send", "emit").replace("elected", "crown")
    text += '{"who": 1, "event": "emit", "type": "ping"}\n'
    rename = {"who": "node", "emit": "send", "crown": "elected", "ping": "ignore"}
    assert read(tmp_path, text, rename=rename) == ("holds", 8, 2)


def test_several_patterns_in_either_spelling(tmp_path):
    text = "".join(f"{n}> {t} 2 {e}\n" if n == 1 else f"{e} {t}=2 @{n}\n" for n, e, t, _ in ROWS)
    patterns = [
        r"(?<node>\d)> (?<type>\w+) (?<id>\d) (?<event>\w+)",
        r"(?P<event>\w+) (?P<message>\S+) @(?P<node>\d)",
    ]
    assert read(tmp_path, text, patterns=patterns) == ("holds", 8, 2)


def test_skipped_lines_are_counted_and_unread_ones_shown_as_text(tmp_path, cli):
    (path := tmp_path / "run.jsonl").write_text(JSONL + 'bye\n{"node": 1, "event": "\\u001b[2J"}\n')
    output = cli("validate", path, path)
    assert output.status == 3
    assert "Lines skipped: 1 about" in output.out
    assert "the event `\\x1b[2J`" in output.out


TEXT = "".join(f"Node {n} {'sent' if e == 'send' else 'received'} {t}(2)\n" for n, e, t, _ in ROWS)


def test_all_the_events_on_a_line_are_read(tmp_path):
    assert read(tmp_path, TEXT.replace("\n", " "), patterns=[PATTERN]) == ("holds", 8, 2)
    extra = TEXT.rstrip() + " Node 1 sent ELECTED(1)"
    assert read(tmp_path, extra, patterns=[PATTERN])[0] == "violated"


def test_what_was_not_read_can_be_read_or_passed_over(tmp_path):
    claim = JSONL + '{"node": 1, "event": "elected", "leader": 1}\n'
    assert read(tmp_path, claim, rename={"elected": "leader"})[0] == "violated"
    drop = JSONL + '{"node": 1, "event": "drop", "type": "election", "id": 1}\n'
    assert read(tmp_path, drop, rename={"drop": "ignore"})[0] == "holds"
    text = f"{TEXT}Node 2 is the leader\n"
    assert read(tmp_path, text, patterns=[PATTERN, "(?P<ignore>is the leader)"])[0] == "holds"


@pytest.mark.parametrize(
    ("content", "verdict"),
    [
        ('{"node": 1, "event": "exit"}\n' + JSONL, "violated"),
        (JSONL + '{"node": 1, "event": "exit", "leader": 1}\n', "violated"),
        (JSONL + '{"node": 1, "event": "exit", "leader": 2}\n', "holds"),
        (JSONL + '{"node": 1, "event": "se', "inconclusive"),
    ],
    ids=["goes on", "wrong last word", "right last word", "breaks off"],
)
def test_how_a_log_ends_counts(tmp_path, content, verdict):
    assert read(tmp_path, content)[0] == verdict


SEND = '{"node": 1, "event": "send", "type": "election", "id": 1}\n'
BOOT = '{"node": 1, "event": "boot", "format": "ringcheck-log", "version": 1}\n'


@pytest.mark.parametrize(
    ("content", "args", "words"),
    [
        ("", [], "no event"),
        (TEXT.rstrip() + "Node", ["--pattern", PATTERN], "text left over"),
        (TEXT.rstrip() + "Node 1 sent ELECTED(1)", ["--pattern", PATTERN], "joined on one line"),
        (JSONL + '{"node": 1, "ev', ["--ending", "complete"], "line 9 breaks off"),
        ("Node 1 sent ELECTION(1)\n", [], "give --pattern"),
        ("\x00\x01\x02" * 99, [], "no event"),
        (SEND + '{"node": 1,\n' + SEND, [], "line 2"),
        (SEND + '{"a":' * 100_000 + "\n", [], "line 2"),
        ("x" * formats.MAX_LINE, [], "a line of over"),
        (SEND.replace('"id": 1', '"id": "abc"'), [], "line 1: 'abc' is not an id"),
        (SEND.replace('"id": 1', '"id": 1.5'), [], "'1.5' is not an id"),
        (SEND.replace('"id"', '"who"'), [], "--rename NAME=id"),
        (SEND.replace("election", "probe"), [], "--rename probe=election"),
        (SEND.replace('"node": 1, ', ""), [], "names no node"),
        (SEND.replace("send", "receive"), [], "no send"),
        (SEND + SEND.replace("1", "2") + SEND.replace("1", "3"), [], "--ring"),
        (SEND, ["--ring", "2,3"], "node 1 is not in the ring"),
        (SEND.replace("}", ', "to": 51}'), ["--ring", "1,2"], "51 is not in the ring"),
        (SEND.replace("}", ', "to": 2}') + SEND.replace("}", ', "to": 3}'), [], "one ring"),
        (SEND, ["--rename", "a=snet"], "Did you mean"),
        (SEND, ["--pattern", "("], "not a regular expression"),
        (SEND, ["--pattern", "(?P<evnt>a)"], "Did you mean event"),
        (SEND, ["--pattern", "send"], "needs a group"),
        ("hello", ["--pattern", "(?P<type>zzz)"], "(?P<ignore>hello)"),
        ("node,event,type,id\n1,send,election,1,000\n", [], "line 2: the row has more cells"),
        ("node,event,id,ID\n", [], "same name"),
        (BOOT.replace('"version": 1', '"version": 2') + SEND, [], "version 2"),
        (BOOT + SEND + BOOT, [], "boots again"),
    ],
    ids=lambda value: str(value)[-30:].encode().hex(),
)
def test_bad_input_names_its_cause(tmp_path, cli, content, args, words):
    (path := tmp_path / "run.log").write_text(content)
    output = cli("validate", path, *args)
    assert output.status == 2
    assert words in output.err


def test_missing_files_and_empty_folders(tmp_path, cli):
    assert "cannot read" in cli("validate", tmp_path / "none.log").err
    assert "has no file" in cli("validate", tmp_path).err


def test_the_limit_on_events(cli, monkeypatch):
    monkeypatch.setattr(reading, "MAX_EVENTS", 20)
    assert "more than 20 events" in cli("validate", EXAMPLES / "five-nodes").err
