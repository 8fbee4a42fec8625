"""A clock that runs only while a ring's processes wait. A busy machine does not move it."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

TICK = 0.05  # seconds
_SPINNING = 0.3  # seconds of computing with nothing to show, after which that counts as waiting
_STARTING_UP = 5.0  # the same, before a node has done anything


class ProcessGroups:
    """Which processes each node has. One look serves all rings."""

    def __init__(self) -> None:
        self._members: dict[int, list[int]] = {}

    def refresh(self) -> None:
        self._members = defaultdict(list)
        for pid in psutil.pids():
            with suppress(OSError):
                self._members[os.getpgid(pid)].append(pid)

    def of(self, leader: int) -> list[int]:
        return self._members.get(leader) or [leader]


def _computed(pids: Iterable[int]) -> float:
    seconds = 0.0
    for pid in pids:
        with suppress(psutil.Error):
            seconds += sum(psutil.Process(pid).cpu_times()[:4])
    return seconds


def _wants_to_run(pid: int) -> bool:
    with suppress(OSError, psutil.Error):
        if sys.platform != "linux":
            return psutil.Process(pid).status() == psutil.STATUS_RUNNING
        # Linux gives each thread a state of its own, and psutil shows only the first's.
        threads = (x / "stat" for x in Path(f"/proc/{pid}/task").iterdir())
        return any(x.read_bytes().rpartition(b") ")[2][:1] in b"RD" for x in threads)
    return False


class IdleClock:
    """Of one ring: how long it has waited since anything last happened."""

    def __init__(self, groups: ProcessGroups) -> None:
        self._groups = groups
        self.seconds = self.longest = 0.0
        self.is_busy = self._is_fresh = True  # fresh if it was reset since the last look
        self._computed_before: dict[int, float] = {}

    def reset(self, counts: bool = True) -> None:
        """`counts` if a node has acted of itself, so that the wait was its own."""
        self.longest = max(self.longest, self.seconds * counts)
        self.seconds, self._is_fresh = 0, True
        self._computed_before.clear()

    def tick(self, nodes: Iterable[tuple[int, bool]], seconds: float) -> None:
        """For each node, its first process and whether it has done anything yet."""
        self.is_busy = any(self._is_busy(*node) for node in nodes)
        self.seconds += (TICK if self._is_fresh else seconds) * (not self.is_busy)
        self._is_fresh = False

    def _is_busy(self, leader: int, is_up: bool) -> bool:
        pids = self._groups.of(leader)
        if not any(map(_wants_to_run, pids)):
            return False
        seconds = _computed(pids)
        in_vain = seconds - self._computed_before.setdefault(leader, seconds)
        return in_vain < (_SPINNING if is_up else _STARTING_UP)
