"""Shares a task's rings among threads. The kernel releases the GIL, so they run side by side."""

import gc
import math
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from checker.explore.explicit.worker import Worker
from checker.explore.progress import OnProgress, Progress
from checker.explore.tally import Tally
from checker.explore.task import Task

if TYPE_CHECKING:
    from checker.explore.explicit.remote import HelperProcess

_TICK = 0.1
_HEAD_START = 0.1  # of the first thread. A small task is over before the others would be of use
_GRACE = 0.5  # for a thread to stop, which one stuck in a handler never does
_SELDOM = 200_000, 50, 100  # the tables only grow, and collecting them took half the time


def batches(rings: int, size: int) -> Iterator[tuple[int, int]]:
    """Ranges of ranks."""
    return ((first, min(first + size, rings)) for first in range(0, rings, size))


class InOrder:
    """Adds up tallies by rank, so that the result does not depend on who finished first."""

    def __init__(self) -> None:
        self.total = Tally()
        self._next = 0
        self._early: dict[int, tuple[int, Tally]] = {}

    def add(self, first: int, stop: int, tally: Tally) -> None:
        self._early[first] = stop, tally
        while self._next in self._early and not self.total.ends_the_sweep:
            self._next, ready = self._early.pop(self._next)
            self.total.add(ready)

    def progress(self, rings: int) -> Progress:
        tallies = [self.total, *(tally for _, tally in self._early.values())]
        return Progress(sum(t.rings for t in tallies), rings, sum(t.states for t in tallies))

    def interrupted(self) -> Tally:
        """All that was covered, gaps or not."""
        for _, tally in self._early.values():
            self.total.add(tally)
        self.total.interrupted = True
        return self.total


class _Sweep:
    def __init__(self, task: Task, threads: int) -> None:
        self.task = task
        self.paired = threads >= 2 * task.ring_count
        self.batches = batches(task.ring_count, min(max(task.ring_count // (64 * threads), 1), 512))
        self.results = InOrder()
        self.workers: list[Worker | HelperProcess] = []
        self.error: BaseException | None = None
        self.lock = threading.Lock()
        self.over = threading.Event()

    def work(self, is_first: bool) -> None:
        if self.over.wait(0 if is_first else _HEAD_START):
            return
        try:
            worker = self._hire(is_first)
            while not self.over.is_set():
                with self.lock:
                    batch = next(self.batches, None)
                if batch is None:
                    return
                tally = worker.search(*batch)
                with self.lock:
                    self.results.add(*batch, tally)
                    total = self.results.total
                    if total.ends_the_sweep or total.rings == self.task.ring_count:
                        self.over.set()
            worker.stop()  # if it was hired too late to be told
        except BaseException as error:
            self.error = self.error or error
            self.over.set()

    def _hire(self, is_first: bool) -> "Worker | HelperProcess":
        if is_first or not (self.task.may_spawn and self.task.first_system.depends_on_order):
            self.workers.append(worker := Worker(self.task, self.paired))
            return worker
        from checker.explore.explicit.remote import HelperProcess

        self.workers.append(helper := HelperProcess(self.task))
        helper.search(0, 0)  # so that no batch waits for it to start
        return helper

    def progress(self) -> Progress:
        with self.lock:
            done, rings, states, _ = self.results.progress(self.task.ring_count)
        jobs = [worker.job for worker in self.workers]
        states += sum(job.total_states + job.state_count for job in jobs)
        return Progress(done + sum(job.ring_index for job in jobs), rings, states)


def sweep(
    task: Task, threads: int, on_progress: OnProgress | None = None, deadline: float = math.inf
) -> Tally:
    """Searches every ring of the task. Ctrl-C or the deadline gives what was covered so far."""
    shared = _Sweep(task, threads)
    pool = [
        threading.Thread(target=shared.work, args=(number == 0,), daemon=True)
        for number in range(min(threads, task.ring_count))
    ]
    interrupted, late, thresholds = False, False, gc.get_threshold()
    try:
        gc.set_threshold(*_SELDOM)
        for thread in pool:
            thread.start()
        while not (shared.over.wait(_TICK) or (late := time.monotonic() > deadline)):
            if on_progress:
                on_progress(shared.progress())
    except KeyboardInterrupt:
        interrupted = True
    finally:
        if thresholds != _SELDOM:  # or else another sweep was under way, and will restore them
            gc.set_threshold(*thresholds)
        shared.over.set()
        for worker in shared.workers:
            worker.stop()
    for thread in pool:
        if thread.is_alive():
            thread.join(_GRACE / len(pool))
    if shared.error:
        raise shared.error
    with shared.lock:
        if late:
            return replace(shared.results.interrupted(), interrupted=False, out_of_time=True)
        return shared.results.interrupted() if interrupted else shared.results.total
