"""One running copy of a program, and its three pipes. No call here waits without a limit."""

import os
import selectors
import signal
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import TypeAlias

import psutil

from checker.conformance.misbehaviour import Misbehaviour, quote

# Starts the program in its own process group, on these three descriptors and with this mark in its
# environment. Returns its process id.
Launcher: TypeAlias = Callable[[tuple[int, int, int], str], int]

MAX_LINE_BYTES = 64_000
MAX_STDERR_BYTES = 64_000_000
STDERR_BYTES_A_LINE = 128_000  # more, for each line that it is given
_TAIL_BYTES, _TAIL_LINES = 2000, 12
_LAST_LINES = 100
_CHUNK = 1 << 16
_PATIENCE = 1.0  # seconds for a program to react to the end of its input


class Child:
    is_known_to_hang = False  # then no time is spent on finding out why

    def __init__(self, launcher: Launcher, mark: str) -> None:
        (stdin, self._stdin), (self._stdout, stdout), (self._stderr, stderr) = (
            os.pipe() for _ in range(3)
        )
        self._open = {self._stdin, self._stdout, self._stderr}
        self._selector = selectors.PollSelector()
        try:
            self.pid = launcher((stdin, stdout, stderr), mark)
        except BaseException:
            self._close(*self._open)
            raise
        finally:
            for theirs in (stdin, stdout, stderr):
                os.close(theirs)
        self.mark = mark
        self._status: int | None = None
        self._unsent = self._partial = self._tail = b""
        self._lines: deque[bytes] = deque()
        self._stderr_allowance = MAX_STDERR_BYTES
        os.set_blocking(self._stdin, False)
        for pipe in (self._stdout, self._stderr):
            self._selector.register(pipe, selectors.EVENT_READ)

    def give(self, lines: bytes) -> None:
        self._stderr_allowance += STDERR_BYTES_A_LINE * lines.count(b"\n")
        self._unsent += lines
        self._write()

    def next_line(self, deadline: float, timeout: float) -> bytes:
        """The next line of stdout. `timeout` is what the deadline is called in a complaint."""
        while not self._lines:
            if len(self._partial) > MAX_LINE_BYTES:
                break
            if self._stdout not in self._open:
                raise self._ended()
            if time.monotonic() > deadline:
                raise self._silent(timeout)
            self._pump(deadline - time.monotonic())
            if self._stderr_allowance < 0:
                raise Misbehaviour(
                    "flood",
                    f"floods stderr, past the limit of {MAX_STDERR_BYTES // 10**6} MB",
                    "Is it printing in an endless loop?",
                )
        line = self._lines.popleft() if self._lines else self._partial
        if len(line) > MAX_LINE_BYTES:
            raise Misbehaviour(
                "flood",
                f"wrote a line past the limit of {MAX_LINE_BYTES:,} bytes: {quote(line)}",
                "Is it printing in an endless loop, or does a message keep growing?",
            )
        return line

    def waiting_lines(self) -> list[bytes]:
        """What it has written to stdout by now, and nobody has asked for."""
        self._pump(0)
        lines = [line for line in self._lines if line.strip()]
        self._lines.clear()
        return lines

    def end_input(self) -> None:
        self._unsent = b""
        self._close(self._stdin)

    def drain(self, deadline: float) -> None:
        """Waits until it exits, but not past the deadline, and not through a flood."""
        while not self.has_exited and time.monotonic() < deadline:
            if len(self._partial) > MAX_LINE_BYTES or len(self._lines) > _LAST_LINES:
                return
            self._pump(0.005)
        self._pump(0)

    @property
    def has_exited(self) -> bool:
        # It is not reaped until it is stopped, so that its id cannot pass to another process.
        try:
            return bool(psutil.Process(self.pid).status() == psutil.STATUS_ZOMBIE)
        except psutil.NoSuchProcess:
            return True

    @property
    def stderr_tail(self) -> str:
        return "\n".join(self._tail.decode(errors="replace").splitlines()[-_TAIL_LINES:])

    def kill(self) -> None:
        """Ends it, and all in its process group. Any thread may call this."""
        if self._status is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

    def stop(self) -> int:
        """Ends it and frees its pipes. Returns its exit status, or minus its signal."""
        if self._status is None:
            self.kill()
            self._status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
            self._pump(0)
            self._close(*self._open)
        return self._status

    def _ended(self) -> Misbehaviour:
        self.drain(time.monotonic() + _PATIENCE)
        if not self.has_exited:
            return Misbehaviour("crash", "closed its stdout", "Keep it open until stdin ends.")
        status = self.stop()
        how = f"exited with status {status}"
        if status < 0:
            how = f"was ended by signal {-status} ({signal.strsignal(-status)})"
        last = f", after writing {quote(self._partial)}" if self._partial.strip() else ""
        cause = "It must go on reading lines until stdin ends. Does its main loop stop early?"
        if status:
            cause = "It crashed, or did not launch. Its stderr, or the lines below, may show why."
        return Misbehaviour("crash", f"{how} before it answered{last}", cause)

    def _silent(self, timeout: float) -> Misbehaviour:
        if self.has_exited:  # something that it started holds its stdout open
            return self._ended()
        if self.is_known_to_hang:
            return Misbehaviour("hang", f"hangs again: it gave no answer in {timeout:g} s", "")
        what = f"gave no answer within the limit of {timeout:g} s (--timeout)"
        if self._partial.strip():
            what += f", and left the line {quote(self._partial)} unfinished"
            return Misbehaviour("no-flush", what, "End each message with a newline, and flush.")
        self.end_input()
        self.drain(time.monotonic() + _PATIENCE)
        if self._lines and self._lines[0].lstrip().startswith(b"{"):
            return Misbehaviour(
                "no-flush",
                f"{what}, and wrote {quote(self._lines[0])} only when its input ended",
                "Flush stdout after each line: print(..., flush=True), fflush(stdout). And read "
                "stdin line by line, not to its end.",
            )
        cause = "It hangs: is it in an endless loop, or does it neither reply nor flush stdout?"
        return Misbehaviour("hang", what, cause)

    def _pump(self, seconds: float) -> None:
        for key, _ in self._selector.select(max(seconds, 0)):
            if key.fd == self._stdin:
                self._write()
            elif not (data := os.read(key.fd, _CHUNK)):
                self._close(key.fd)
            elif key.fd == self._stderr:
                self._stderr_allowance -= len(data)
                self._tail = (self._tail + data)[-_TAIL_BYTES:]
            else:
                *whole, self._partial = (self._partial + data).split(b"\n")
                self._lines += whole

    def _write(self) -> None:
        if self._stdin not in self._open:
            return
        try:
            self._unsent = self._unsent[os.write(self._stdin, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:  # what it wrote before it went says more than this does
            self.end_input()
        if self._unsent and self._stdin not in self._selector.get_map():
            self._selector.register(self._stdin, selectors.EVENT_WRITE)
        elif not self._unsent and self._stdin in self._selector.get_map():
            self._selector.unregister(self._stdin)

    def _close(self, *pipes: int) -> None:
        for pipe in self._open.intersection(pipes):
            self._open.remove(pipe)
            if pipe in self._selector.get_map():
                self._selector.unregister(pipe)
            os.close(pipe)
