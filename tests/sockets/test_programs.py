"""`conform --program`, on edits of the Python example."""

import csv
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from checker import InputError, conform_program

EXAMPLES = Path(__file__).parents[2] / "examples" / "sockets"
PYTHON = f"{shlex.quote(sys.executable)} -S"
LINES = "server.accept()[0].makefile()"
ONE_READ = LINES, "iter(lambda peer=server.accept()[0]: peer.recv(999).decode(), '')"
SMALLEST = "id > me", "id < me"
NO_RETRY = "time.sleep(0.1)", "raise"
LINGERS = "        break", "        time.sleep(99 * (id != me))\n        break"
SAYS = 'print(f"The leader is {id}")'
DRAWS = "me, port, next_port = map(int, sys.argv[1:])"
DRAWS = DRAWS, f"{DRAWS.replace('me, ', '')}\nme = __import__('random').getrandbits(60)"


def replaced(text, edits):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text, old
        text = text.replace(old, new)
    return text


@pytest.fixture
def described(tmp_path):
    def make(*edits, toml=(), folder="program"):
        (place := tmp_path / folder).mkdir(parents=True, exist_ok=True)
        (place / "tcp_node.py").write_text(replaced((EXAMPLES / "tcp_node.py").read_text(), edits))
        text = (EXAMPLES / "python.toml").read_text().replace("python3", PYTHON)
        (place / "ring.toml").write_text(replaced(text, toml))
        return place / "ring.toml"

    return make


def check(description, **options):
    return conform_program(description, **{"n": 2, "timeout": 0.2} | options)


def test_a_right_program_holds_on_a_busy_machine(described):
    spin = [sys.executable, "-S", "-c", "while True: pass"]
    load = [subprocess.Popen(spin) for _ in range(3 * min(os.cpu_count(), 4))]
    try:
        found = check(described(SAYS, f"sum(range(3_000_000)); {SAYS}"), timeout=0.01)
    finally:
        for each in load:
            each.kill()
            each.wait()
    assert (found.verdict, found.warnings) == ("holds", {})
    assert f"{len(found.runs)} real runs" in found.scope
    assert "interleaving" not in repr(found)


def test_every_order_of_drawn_ids_is_covered(described):
    found = check(described(*DRAWS, toml=("$id ", "")), n=3)
    rotations = {run.ranks[at:] + run.ranks[:at] for run in found.runs for at in range(3)}
    assert found
    assert rotations >= {(3, 2, 1), (3, 1, 2), (2, 1)}


@pytest.mark.parametrize(
    ("edits", "name", "kind", "what"),
    [
        (SMALLEST, "maximality", "together", "did not pass on ELECTION(10)"),
        (("id > me", "str(id) > str(me)"), "maximality", "together", "did not pass on"),
        ((SAYS, SAYS.replace("{id}", "{me}")), "uniqueness", "together", "took 9 as the leader"),
        ((SAYS, f"if id == me: {SAYS}"), "agreement", "together", "did not name the leader"),
        (LINGERS, "exits", "together", "did not exit"),
        (NO_RETRY, "termination", "late-link", "ended with status 1"),
        (("if id != me:", "if True:", "break", "continue"), "termination", "together", "had sent"),
    ],
)
def test_a_bug_is_named(described, edits, name, kind, what):
    found = check(described(*edits), n=None, ring="10,9", schedule=kind)
    report = found.to_json()["properties"][name]
    assert report["schedule"].startswith(kind)
    assert what in report["what"]


def test_a_failure_comes_with_a_page_and_a_command_that_repeats_it(described, cli):
    first = cli("conform", "--program", described(*ONE_READ), "--n", "2", "--timeout", "0.2")
    said = " ".join(first.out.split())
    assert first.status == 1
    assert "arrive in one read" in said
    assert Path(first.out.split("The page: ")[1].splitlines()[0]).stat().st_size
    repeat = shlex.split(first.out.split("Repeat it: python -m checker ")[1].splitlines()[0])
    again = cli(*repeat, "--json")
    assert (again.status, again.json["runs"]) == (1, 1)


def test_a_split_message_only_warns(described):
    reads = "iter(lambda peer=server.accept()[0]: peer.recv(999).decode(), '')"
    found = check(described(LINES, f"(x for read in {reads} for x in read.splitlines())"))
    assert (found.verdict, list(found.warnings)) == ("holds", ["split-message"])


def test_what_is_declared_is_allowed(described):
    late = {"n": None, "ring": "10,9", "schedule": "late-node:1"}
    assert check(described(*SMALLEST), smallest_wins=True, **late)
    assert check(described(*NO_RETRY, toml=("exits", "retries = false\nexits")), **late)
    assert check(described(*LINGERS, toml=("exits = true", "")), **late)
    enter = "successor = connect()", "input(); successor = connect()"
    assert check(described(*enter, toml=("exits", 'stdin = "\\n"\nexits')), **late)


def test_what_comes_after_a_sleep_is_seen(described):
    def outcome(line):
        late = "        break", f"        if id != me: time.sleep(0.9); {line}\n        break"
        return check(described(*late, toml=("exits = true", "")), n=None, ring="10,9")

    assert "uniqueness" in outcome(SAYS.replace("{id}", "{me}")).findings
    assert list(outcome("1 / 0").warnings) == ["crash"]
    assert outcome("print('state=LEADER')").verdict == "inconclusive"


def test_the_last_word_counts_and_an_unread_one_is_no_silence(described):
    anything = r"is (?P<id>\d+)", r"is (?P<id>\w+)"
    forgets = described(SAYS, f"{SAYS}; print('The leader is None')", toml=anything)
    assert "agreement" in check(forgets, n=None, ring="10,9").findings
    other_words = described(SAYS, f"{SAYS} if id == me else print('New leader:', id)")
    assert check(other_words, n=None, ring="10,9").verdict == "inconclusive"


@pytest.mark.parametrize(
    ("says", "verdict"),
    [
        (f"print('The leader is -1'); {SAYS}", "holds"),
        ("print('The leader is node', id)", "inconclusive"),
        (f"{SAYS}; print('Final leader: None')", "inconclusive"),
    ],
)
def test_what_is_no_id_is_no_wrong_leader(described, says, verdict):
    loose = described(SAYS, says, toml=(r"is (?P<id>\d+)", r"is (?P<id>\S+)"))
    assert check(loose, n=None, ring="10,9").verdict == verdict


def test_a_full_stop_and_types_that_are_bytes(described):
    edits = '{id}")', '{id}.")', '"ELECTION"', '"\\x00"', '"ELECTED"', '"\\x01"'
    rename = 'rename = { "\\u0000" = "election", "\\u0001" = "elected" }\nlog ='
    toml = "ELECTION|ELECTED", r"[\x00\x01]", r"is (?P<id>\d+)", r"is (?P<id>\S+)", "log =", rename
    assert check(described(*edits, toml=toml), n=None, ring="10,9")


def test_unread_traffic_never_holds(described):
    chatty = 'send("ELECTION", me)', 'send("ELECTION", me); send("HELLO", -1)'
    found = check(described(*chatty, "id > me", "id > me > 0"), n=None, ring="10,9")
    assert found.verdict == "inconclusive"
    assert "HELLO -1" in repr(found)


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        (("tcp_node.py", "node.py"), "(?s)no node connected.*can't open file"),
        (("$port $next", "0 $next", "exits", "stdin = '$port'\nexits"), r"listened on \$port"),
        (("ELECTION|ELECTED", "VOTE"), "match no pattern of `wire`: b'ELECTION"),
        (("$port ", "$prot "), "prot"),
        (("(?P<id>\\d+)']\nlog", "']\nlog"), "needs the groups type and id"),
        (("exits", "build = 'echo oops; false'\nexits"), "(?s)the build fails.*oops"),
        (("[read]", "[files]\n'../x' = ''\n[read]"), "outside it"),
    ],
)
def test_a_wrong_description_gets_help(described, toml, message):
    with pytest.raises(InputError, match=message):
        check(described(toml=toml), n=None, ring="10,9")


def test_ctrl_c_leaves_nothing(described):
    sleeps = described("successor = connect()", "time.sleep(99)")
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "checker", "conform", "--program", sleeps]
        kit = psutil.Popen(command, env=os.environ | {"TMPDIR": scratch}, cwd=EXAMPLES.parents[1])
        while len(nodes := kit.children(recursive=True)) < 2:
            assert kit.poll() is None
            time.sleep(0.05)
        kit.send_signal(signal.SIGINT)
        assert kit.wait(60) == 3
        alive = psutil.wait_procs(nodes, timeout=0.5)[1]
        assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
        assert not any(Path(scratch).iterdir())


def test_the_java_example(program):
    program("javac")
    assert conform_program(EXAMPLES / "java.toml", ring="1,2", schedule="joined:0")


def test_a_class(described, cli, tmp_path):
    for name, edits in {"a/lab 1": (), "b": SMALLEST, "c": ("import sys", "import")}.items():
        described(*edits, folder=f"class/{name}").unlink()
    options = "--program", described(), "--n", "2", "--timeout", "0.2"
    assert cli("grade", tmp_path / "class", "--csv", tmp_path / "g.csv", *options).status == 0
    rows = csv.DictReader((tmp_path / "g.csv").read_text("utf-8-sig").splitlines())
    assert [(row["verdict"], float(row["score"]) / 5) for row in rows] == [
        ("holds", 1),
        ("violated", pytest.approx(0.2, abs=0.1)),
        ("does not fit", 0),
    ]
    assert not any(str(tmp_path) in x.read_text() for x in (tmp_path / "g-feedback").iterdir())
