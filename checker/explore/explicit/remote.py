"""Searches batches of rings in another process: a worker of a cluster, or a helper here."""

import dataclasses
import threading
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import suppress
from typing import Any

from checker.crews import CrewLost, ProcessCrew
from checker.explore import flags as f
from checker.explore.explicit.job import Job
from checker.explore.explicit.worker import Worker
from checker.explore.tally import Tally
from checker.explore.task import Task
from checker.limits import Limits
from checker.parallel import Portable
from model.handlers import Handlers

_kept = threading.local()


def packed(task: Task, max_memory: int | None) -> tuple[Portable, dict[str, Any]]:
    fields = {field.name: getattr(task, field.name) for field in dataclasses.fields(task)[1:]}
    return Portable.of(task.handlers.protocol), fields | {"max_bytes": max_memory}


def search_batch(
    key: object, protocol: Portable, fields: dict[str, Any], first: int, stop: int
) -> Tally:
    """A thread keeps its tables for as long as the key stays the same."""
    if getattr(_kept, "key", None) != key:
        _kept.key = _kept.worker = None  # frees the memory of an earlier sweep
        _kept.memory = Limits(max_memory=fields["max_bytes"]).allowance()
        task = Task(Handlers(protocol.load()), **fields | {"max_bytes": _kept.memory.bytes})
        _kept.key, _kept.worker = key, Worker(task)
    worker: Worker = _kept.worker
    worker.forget_counterexamples()  # batches come in any order
    tally = worker.search(first, stop)
    worker.task.handlers.ask_all_again()
    if tally.flags & f.MEMORY_LIMIT and not tally.out_of_facts:
        size, source = _kept.memory
        tally.lost = f"A ring needs more than {size / 1e6:,.0f} MB a thread ({source})."
    return tally


class HelperProcess:
    """Stands in for a `Worker` where each ring has tables of its own.

    Filling those is most of the work then, and it holds the GIL.
    """

    def __init__(self, task: Task) -> None:
        self.job = Job()  # shows no progress within a batch
        self._task, self._packed = task, packed(task, task.max_bytes)
        self._crew, self._ending = ProcessCrew(1), threading.Lock()

    def search(self, first: int, stop: int) -> Tally:
        with suppress(BrokenExecutor, CancelledError, CrewLost):
            with self._ending:
                done = self._crew.submit(search_batch, ((first, stop), *self._packed, first, stop))
            return done.result()
        return Tally(interrupted=True) if self.job.stop else Worker(self._task).search(first, stop)

    def stop(self) -> None:
        with self._ending:
            self.job.stop = True
            self._crew.__exit__()
