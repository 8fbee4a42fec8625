"""Programs that break the wire protocol fail with the cause named, and leave nothing running."""

import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.conformance import edits as e

PRINT = 'print(json.dumps({"src": message["dest"], "dest": dest, "body": each}), flush=True)'
LATE = f"""line = {PRINT[6:-13]}
            later = __import__("threading").Timer(0.1, print, [line], {{"flush": True}})
            later.start() if dest == "next" else print(line, flush=True)"""
COIN = "__import__('os').urandom(8).hex()"
NONCE = '"id": self.uid}', f'"id": self.uid, "nonce": {COIN}}}'


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def spawning(pids, **how):
    child = f"__import__('subprocess').Popen(['sleep', '60'], **{how})"
    return e.at_launch(f"print({child}.pid, file=open({str(pids)!r}, 'a'), flush=True)")


@pytest.mark.parametrize(
    ("changes", "kind", "words"),
    [
        (e.on_receive("1 / 0"), "crash", ["status 1", "ZeroDivisionError"]),
        (e.on_receive("sys.exit()"), "crash", ["status 0", "main loop"]),
        (e.on_receive("import os; os.kill(os.getpid(), 9)"), "crash", ["signal 9"]),
        (e.at_launch("import nowhere"), "crash", ["ModuleNotFoundError"]),
        (e.on_receive("print('got', id)"), "bad-output", ["`got 9`", "debugging"]),
        (e.on_receive("print(body)"), "bad-output", ["json.dumps"]),
        (e.on_receive("print(json.dumps(body))"), "bad-output", ["lacks", "dest"]),
        (e.on_receive("print('[' * 5000)"), "bad-output", ["not a JSON object"]),
        (e.on_receive("sys.stdout.buffer.write(bytes([255, 10]))"), "bad-output", ["not a JSON"]),
        (("each})", "each}, indent=1)"), "bad-output", ["one line"]),
        (("dest = successor", "dest = 'n10'"), "bad-output", ["not its successor"]),
        (('"leader": node.leader, ', ""), "bad-output", ["lacks", "null"]),
        ((e.FRESH, "self.leader = 'none'"), "bad-output", ["not an id"]),
        (('body["msg_id"]', "7"), "bad-output", ["in_reply_to"]),
        (('"resettable": True}]', '"resettable": True}][1:]'), "bad-output", ["answered init"]),
        (e.on_receive("while True: print('x' * 999, end='')"), "flood", ["64,000 bytes"]),
        (e.on_receive("while True: print()"), "flood", ["1,000 lines"]),
        (e.on_receive("while True: sys.stderr.write('x' * 99999)"), "flood", ["stderr", "64 MB"]),
        ((e.WIN, f"{e.WIN} * 5000"), "flood", ["elected"]),
        ((PRINT, LATE), "late-output", ["late", "one line at a time"]),
        ((PRINT, LATE, *e.NOT_RESETTABLE), "late-output", ["late", "one line at a time"]),
        (NONCE, "not-deterministic", ["nonce"]),
        ((*NONCE, *e.NOT_RESETTABLE), "not-deterministic", ["nonce"]),
        (
            (
                e.FRESH,
                "pass",
                "class Node:",
                "class Node:\n    leader = None",
                e.WIN,
                f"Node.leader = id; {e.WIN}",
            ),
            "not-deterministic",
            ["must clear all of its state"],
        ),
    ],
)
def test_the_cause_is_named(judge, edited, changes, kind, words):
    report = judge(edited(*changes), "--n 2")
    failure = report["failure"]
    said = " ".join(failure[key] for key in ("reason", "cause", "stderr"))
    assert report["status"] == 1
    # Late output that lands in another step can only be seen as a second answer.
    assert failure["kind"] == kind or (kind, failure["kind"]) == (
        "late-output",
        "not-deterministic",
    )
    assert all(word in said for word in (words if failure["kind"] == kind else ["late"])), said
    assert "holds" not in {each["verdict"] for each in report["properties"].values()}


def test_a_hang_names_the_limit(judge, edited):
    failure = judge(edited(*e.on_receive("import time; time.sleep(60)")), "--timeout 1")["failure"]
    assert (failure["kind"], len(failure["trace"]["steps"])) == ("hang", 2)
    assert "1 s (--timeout)" in failure["reason"]


def test_a_missing_flush_is_told_from_a_hang(judge, edited, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    failure = judge(edited(", flush=True", ""), "--timeout 0.5")["failure"]
    assert failure["kind"] == "no-flush"
    assert "init_ok" in failure["reason"]


def test_a_crash_comes_with_its_ring_its_run_and_its_lines(judge, edited):
    node = edited(*e.on_receive("assert (self.uid, id) != (10, 100)"))
    failure = judge(node, "")["failure"]
    assert (failure["trace"]["ring"], len(failure["trace"]["steps"])) == ([100, 10, 9], 2)
    lines = "\n".join(failure["replay"]["inputs"]["10"]) + "\n"
    assert (
        "AssertionError" in subprocess.run(node, input=lines, capture_output=True, text=True).stderr
    )


@pytest.mark.parametrize(
    "changes",
    [
        ("flush=True", "flush=True, end='\\r\\n\\n'"),
        e.at_launch("sys.stdout.buffer.write(bytes([239, 187, 191]))"),
        e.on_receive("print('chatter ' * 12000, file=sys.stderr)"),
        ("    main()", "    main(); print('bye')"),
        ("    main()", "    main(); __import__('time').sleep(60)"),
        ('"body": each', f'"body": dict(sorted(each.items(), key=lambda _: {COIN}))'),
    ],
)
def test_harmless_habits_pass(judge, edited, changes):
    assert judge(edited(*changes), "--n 2 --strict")["status"] == 0


@pytest.mark.parametrize("how", [{}, {"start_new_session": True}])
def test_children_that_are_left_fail_and_are_ended(judge, edited, tmp_path, how):
    report = judge(edited(*spawning(tmp_path / "pids", **how)), "--n 1")
    assert (report["status"], report["failure"]["kind"]) == (1, "leaves-children")
    assert "sleep 60" in report["failure"]["reason"]
    assert not any(alive(int(pid)) for pid in (tmp_path / "pids").read_text().split())


def test_a_wrapper_is_no_leftover(judge, edited):
    assert judge(["sh", "-c", '"$@"; true', "sh", *edited()], "--n 2")["status"] == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_kit_ends_the_program(edited, tmp_path, number):
    pids = tmp_path / "pids"
    note = f"print(__import__('os').getpid(), file=open({str(pids)!r}, 'a'), flush=True)"
    node = edited(*e.on_receive(f"{note}; __import__('time').sleep(90)"))
    kit = subprocess.Popen(
        [sys.executable, "-m", "checker", "conform", "--timeout", "80", "--", *node],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while kit.poll() is None and not (pids.exists() and pids.read_text()):
        time.sleep(0.02)
    kit.send_signal(number)
    assert kit.wait(40) == 3
    assert not alive(int(pids.read_text().split()[0]))


@pytest.mark.parametrize(
    ("options", "limit"),
    [
        ("--max-histories 30", "--max-histories"),
        ("--n 7 --max-memory 1", "--max-memory"),
        ("--n 9 --time-limit 0.3", "--time-limit"),
    ],
)
def test_a_limit_is_no_pass(judge, edited, options, limit):
    report = judge(edited(), f"{options} --strict")
    assert (report["status"], report["variant"], report["violated"]) == (3, None, {})
    assert report["incomplete"].endswith(f"({limit}).")


def test_control_codes_stay_text(cli, edited):
    out = cli("conform", "--", *edited(*e.on_receive("print('\\x1b[2J[red]')"))).out
    assert "\\x1b[2J[red]" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["--", "no-such-program"], "cannot run no-such-program"),
        (["--", "python node.py"], "separate words"),
        (["--", __file__], "interpreter"),
        ([], "give the command"),
        (["--n", "0", "--", "x"], "1 to 10"),
        (["--n", "3", "--ids", "1,2", "--", "x"], "needs 3 ids"),
        (["--ids", "a,b,a", "--", "x"], "twice"),
        (["--ring", "1,2", "--n", "2", "--", "x"], "does not go with"),
        (["--protocol", "buly", "--", "x"], "Did you mean bully"),
        (["--faults", "crahs", "--", "x"], "Did you mean crash"),
        (["--faults", "stale", "--", "x"], "cannot make up"),
        (["--timers", "premature", "--", "x"], "no timers"),
        (["--dead", "5", "--", "x"], "not among the ids"),
        (["--timeout", "nan", "--", "x"], "seconds"),
        (["--max-memory", "0", "--", "x"], "must be positive"),
        (["--strict", "--best-among-starters", "--", "x"], "standard rules"),
        (["--protocol", "bully", "--no-announcement", "--", "x"], "only to chang-roberts"),
        (["--points", "termination=2", "--", "x"], "--gradescope"),
        (["--gradescope", "r.json", "--points", "terminaton=2", "--", "x"], "Did you mean"),
        (["--junit", "no/such/folder.xml", "--", "x"], "no folder"),
    ],
)
def test_bad_input_is_exit_2(cli, args, words):
    output = cli("conform", *args)
    assert output.status == 2
    assert words in output.err
