"""Finds the processes that descend from a launch, by a mark in their environment."""

import os
import secrets
import time
from contextlib import suppress

import psutil

MARK = "RINGCHECK_LAUNCH"
_GRACE = 1.0  # seconds


class Descendants:
    """Of the launches whose marks begin with `mark`. One that is marked itself passes that on."""

    def __init__(self) -> None:
        self.mark = os.environ.get(MARK, "") + secrets.token_hex(8)
        self._older = set(psutil.pids())

    def running(self) -> list[tuple[psutil.Process, str]]:
        found = []
        for pid in set(psutil.pids()) - self._older:
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                if (mark := process.environ().get(MARK, "")).startswith(self.mark):
                    found.append((process, mark))
        return found

    def kill(self, *others: psutil.Process) -> None:
        deadline, doomed = time.monotonic() + _GRACE, list(others)
        while doomed := doomed + [process for process, _ in self.running()]:
            for process in doomed:
                with suppress(psutil.Error):
                    process.kill()
            doomed = []
            if time.monotonic() > deadline:
                break
