"""The running copies of a program: launching them ahead, keeping them, and ending them all."""

import threading
import time
from collections import deque
from contextlib import suppress

import psutil

from checker.conformance.child import Child
from checker.conformance.misbehaviour import Misbehaviour, quote
from checker.conformance.programs import Program
from checker.conformance.strays import Descendants
from checker.limits import usable_cores

_MEMORY = 256_000_000  # for all copies together
_FEWEST, _MOST = 3, 48
_GRACE = 1.0  # seconds to exit in, and then as long again for its children


class Closed(Exception):
    """The check is over, and nothing more is launched."""


class Pool:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.launches = 0
        self.room = _FEWEST  # how many copies may wait at the end of a history
        self._spares_wanted = 0
        self._spares: deque[Child] = deque()
        self._running: set[Child] = set()
        self._descendants = Descendants()
        self._closed = False
        self._lock = threading.RLock()

    def plan_for_many(self, sample: Child) -> None:
        """A launch costs most, and is the same for any history: so all cores launch ahead."""
        size = _MEMORY
        with suppress(psutil.Error):
            root = psutil.Process(sample.pid)
            usage = (each.memory_info() for each in (root, *root.children(recursive=True)))
            size = sum(each.rss - getattr(each, "shared", 0) for each in usage)
        copies = min(max(_MEMORY // max(size, 1), _FEWEST), _MOST)
        self._spares_wanted = min(usable_cores(), copies // 3)
        self.room = copies - self._spares_wanted

    def fresh(self) -> Child:
        with self._lock:
            if self._closed:
                raise Closed
            while len(self._spares) <= self._spares_wanted:
                self.launches += 1
                mark = f"{self._descendants.mark}-{self.launches}"
                self._spares.append(Child(self.program.launch, mark))
                self._running.add(self._spares[-1])
            return self._spares.popleft()

    def discard(self, child: Child) -> None:
        with self._lock:
            child.stop()
            self._running.discard(child)

    def wind_down(self, children: list[Child]) -> None:
        """Ends their input, and gives them a moment to exit."""
        while self._spares:
            self.discard(self._spares.pop())
        for child in children:
            child.end_input()
        deadline = time.monotonic() + _GRACE
        for child in children:
            child.drain(deadline)

    def require_no_orphans(self, children: list[Child]) -> None:
        marks = {child.mark for child in children if child.has_exited}
        deadline = time.monotonic() + _GRACE
        while orphans := [
            process for process, mark in self._descendants.running() if mark in marks
        ]:
            if time.monotonic() > deadline:
                with suppress(psutil.Error):
                    raise Misbehaviour(
                        "leaves-children",
                        f"exited and left {quote(' '.join(orphans[0].cmdline()))} running",
                        "End all child processes when stdin ends. If a build tool left it, build "
                        "first and name the built program. The kit has now ended it.",
                    )
            time.sleep(0.05)

    def kill_all(self) -> None:
        """Any thread may call this, which wakes one that waits for an answer."""
        with self._lock:
            self._closed = True
            # Their descendants are listed first: an orphan no longer shows whose it was.
            doomed: list[psutil.Process] = []
            for child in self._running:
                if not child.has_exited:
                    with suppress(psutil.Error):
                        doomed += psutil.Process(child.pid).children(recursive=True)
            for child in self._running:
                child.kill()
        self._descendants.kill(*doomed)

    def close(self) -> None:
        for child in list(self._running):
            self.discard(child)
