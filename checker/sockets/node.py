"""One running node, in a folder of its own, and all that it prints or writes there."""

import asyncio
import os
import shutil
import signal
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from string import Template

from click import unstyle
from webencodings import decode

from checker.conformance.strays import MARK
from checker.validation.description import ProgramDescription

MAX_OUTPUT = 1_000_000  # bytes of the console, and of each file
_MOST_FILES = 200


class RunningNode:
    def __init__(
        self, description: ProgramDescription, master: Path, folder: Path, names: Mapping[str, int]
    ) -> None:
        self.folder, self._master = folder, master
        self.process: subprocess.Popen[bytes] | None = None
        self.has_flooded = False
        self._console, self._terminal = bytearray(), -1
        self._command, self._typed = (
            Template(text).safe_substitute(names)
            for text in (description.command, description.stdin)
        )
        shutil.copytree(master, folder)
        for name, text in description.files.items():
            path = folder / Template(name).safe_substitute(names)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(Template(text).safe_substitute(names), "utf-8")
        self._at_first = self._stamps()

    def launch(self, mark: str) -> None:
        # On a terminal a program flushes each line, as it does for its author.
        self._terminal, theirs = os.openpty()
        try:
            self.process = subprocess.Popen(
                ["sh", "-c", self._command],
                cwd=self.folder,
                env=os.environ | {MARK: mark, "PYTHONDONTWRITEBYTECODE": "1"},
                stdin=subprocess.PIPE,
                stdout=theirs,
                stderr=theirs,
                process_group=0,
            )
        finally:
            os.close(theirs)
        os.set_blocking(self._terminal, False)
        asyncio.get_running_loop().add_reader(self._terminal, self._listen)

    def _listen(self) -> None:
        try:
            data = os.read(self._terminal, 1 << 16)
        except BlockingIOError:
            return
        except OSError:  # as a terminal says that its other end has closed
            data = b""
        self._console += data
        self.has_flooded |= len(self._console) > MAX_OUTPUT
        if self.has_flooded or not data:
            asyncio.get_running_loop().remove_reader(self._terminal)

    def type(self) -> None:
        if self.process and self.process.stdin and self._typed:
            os.set_blocking(self.process.stdin.fileno(), False)
            with suppress(OSError):
                os.write(
                    self.process.stdin.fileno(), self._typed.encode().removesuffix(b"\n") + b"\n"
                )

    @property
    def status(self) -> int | None:
        """It is not reaped until it is stopped, so that its id cannot pass to another process."""
        if self.process is None or self.process.returncode is not None:
            return self.process.returncode if self.process else None
        ended = os.waitid(os.P_PID, self.process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return ended.si_status * (1 if ended.si_code == os.CLD_EXITED else -1) if ended else None

    def signal(self, number: int) -> None:
        if self.process and self.process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, number)

    def output(self) -> dict[str, str]:
        """By where it went. What an earlier run had left in a file is not part of it."""
        found = {"console": bytes(self._console)}
        changed = [
            name for name, stamp in self._stamps().items() if self._at_first.get(name) != stamp
        ]
        for name in sorted(changed)[:_MOST_FILES]:
            with suppress(OSError), (self.folder / name).open("rb") as file:
                old = (self._master / name).read_bytes() if (self._master / name).is_file() else b""
                data = file.read(len(old) + MAX_OUTPUT + 1)
                found[name] = data.removeprefix(old)
                self.has_flooded |= len(found[name]) > MAX_OUTPUT
        texts = {name: unstyle(decode(data, "utf-8")[0]) for name, data in found.items()}
        return {name: text for name, text in texts.items() if text.strip() and "\0" not in text}

    def _stamps(self) -> dict[str, tuple[int, int]]:
        stamps = {}
        for place, _, names in os.walk(self.folder):
            for path in (Path(place, name) for name in names):
                with suppress(OSError):
                    if path.is_file():
                        about = path.stat()
                        stamps[str(path.relative_to(self.folder))] = (
                            about.st_size,
                            about.st_mtime_ns,
                        )
        return stamps

    def close(self) -> None:
        self.signal(signal.SIGKILL)
        if self.process and self.process.stdin:
            self.process.wait()
            self.process.stdin.close()
        if self._terminal >= 0:
            asyncio.get_running_loop().remove_reader(self._terminal)
            os.close(self._terminal)
        shutil.rmtree(self.folder, ignore_errors=True)
