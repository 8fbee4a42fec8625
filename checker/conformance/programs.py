"""What can be checked: a command, or a Python class. Either runs in a process of its own."""

import json
import os
import shlex
import signal
import sys
import traceback
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn, TypeAlias

from checker.conformance.strays import MARK
from checker.conformance.wire import KIT, NEXT
from spec.errors import InputError

ProgramLike: TypeAlias = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | type


class Command:
    def __init__(self, words: Sequence[str], name: str = "") -> None:
        if not words or not words[0]:
            raise InputError("give the command that runs the node, as in `-- python node.py`.")
        self.words = list(words)
        self.name = name or shlex.join(words)

    def launch(self, pipes: tuple[int, int, int], mark: str) -> int:
        try:
            return os.posix_spawnp(
                self.words[0],
                self.words,
                {**os.environ, MARK: mark},
                file_actions=[(os.POSIX_SPAWN_DUP2, pipe, n) for n, pipe in enumerate(pipes)],
                setpgroup=0,  # not setsid, which some builds of Python lack
                setsigdef=(signal.SIGPIPE,),  # Python ignores it, and would pass that on
            )
        except OSError as error:
            advice = self._advice(error)
            raise InputError(f"cannot run {self.words[0]}: {error.strerror}.{advice}") from error

    def _advice(self, error: OSError) -> str:
        first = self.words[0]
        if os.path.isfile(first):  # noqa: PTH113 (Path.is_file raises on a long name)
            also = f", or write ./{first}" if os.sep not in first else ""
            return f" Name its interpreter first, as in `-- python {first}`{also}."
        if isinstance(error, FileNotFoundError) and " " in first:
            return " Give the command as separate words, without quotes around the whole."
        return ""

    def recipe(self, lines: Sequence[str]) -> str:
        """What to type, to give a fresh copy these lines."""
        return "\n".join([f"{self.name} <<'EOF'", *lines, "EOF"])


class NodeClass:
    """A class with `__init__(uid)`, `start()`, `receive(body)`, `leader` and maybe `participant`.

    The two methods return what they send: a body, several, or None.
    """

    def __init__(self, kind: type) -> None:
        if missing := [name for name in ("start", "receive") if not hasattr(kind, name)]:
            raise InputError(f"the class {kind.__name__} needs the method {missing[0]}.")
        self.kind = kind
        self.name = kind.__name__

    def launch(self, pipes: tuple[int, int, int], mark: str) -> int:
        # A fork takes any class, also one from a function or a notebook, and can be killed.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            return os.fork() or self._serve(pipes, mark)

    def _serve(self, pipes: tuple[int, int, int], mark: str) -> NoReturn:
        try:
            os.setsid()
            os.environ[MARK] = mark
            stdin, stdout, stderr = pipes
            for source, number in ((stdin, 0), (stderr, 1), (stderr, 2), (stdout, 3)):
                os.dup2(source, number)
            os.closerange(4, min(os.sysconf("SC_OPEN_MAX"), 1 << 16))
            sys.stdout = sys.stderr = os.fdopen(2, "w", 1, errors="backslashreplace")
            self._answer_lines()
            os._exit(0)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def _answer_lines(self) -> None:
        node: Any = None
        sends: Any
        out = os.fdopen(3, "w", 1)
        for line in os.fdopen(0):
            source, me, body = json.loads(line).values()
            kind, to = body["type"] if source == KIT else "", NEXT
            if kind == "init":
                node, sends = self.kind(body["uid"]), {"resettable": True}
            elif kind == "status":
                sends = {"leader": node.leader, "participant": getattr(node, "participant", None)}
            else:
                sends = node.start() if kind == "start" else node.receive(body)
            if kind in ("init", "status"):
                to, sends = KIT, {"type": f"{kind}_ok", "in_reply_to": body["msg_id"], **sends}
            for send in [sends] if isinstance(sends, dict) else sends or ():
                out.write(json.dumps({"src": me, "dest": to, "body": send}) + "\n")

    def recipe(self, lines: Sequence[str]) -> str:
        calls = []
        for source, _, body in (json.loads(line).values() for line in lines):
            if source != KIT:
                calls.append(f"node.receive({body!r})")
            elif body["type"] == "init":
                calls.append(f"node = {self.name}({body['uid']!r})")
            elif body["type"] == "start":
                calls.append("node.start()")
        return "\n".join(calls)


Program: TypeAlias = Command | NodeClass


def as_program(program: ProgramLike | Command) -> Program:
    """A string is split as a shell would split it."""
    if os.name != "posix":
        raise InputError("the conformance kit needs Linux, macOS or WSL.")
    if isinstance(program, Command):
        return program
    if isinstance(program, type):
        return NodeClass(program)
    if isinstance(program, str):
        try:
            return Command(shlex.split(program))
        except ValueError as error:
            raise InputError(f"cannot split the command {program!r}: {error}.") from error
    words = [program] if isinstance(program, os.PathLike) else program
    if not isinstance(words, Sequence):
        kind = type(program).__name__
        advice = (
            f"the class {kind} itself" if hasattr(program, "receive") else "a command or a class"
        )
        raise InputError(f"the program is an instance of {kind}. Give {advice}.")
    if strays := [word for word in words if not isinstance(word, str | os.PathLike)]:
        raise InputError(f"each word of a command is a string or a path, and {strays[0]!r} is not.")
    return Command([os.fspath(word) for word in words])
