"""Runs independent jobs that hold the GIL: here, in new processes, or on a Dask cluster."""

import signal
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Executor,
    ProcessPoolExecutor,
    wait,
)
from contextlib import suppress
from multiprocessing import get_context
from typing import Any, TypeAlias, TypeVar

from checker.explore import native
from checker.explore.cluster import WORKERLESS_SECONDS, connect

T = TypeVar("T")
Jobs: TypeAlias = Sequence[tuple[Any, ...]]
OnProgress: TypeAlias = Callable[[int, int], None]  # jobs done, of how many

_TICK = 0.2


def fan_out(
    work: Callable[..., T],
    jobs: Jobs,
    processes: int,
    scheduler: str | None = None,
    on_progress: OnProgress | None = None,
) -> list[T | None]:
    """The result of each job, in order. None stands for one whose worker was lost."""
    report = on_progress or (lambda done, total: None)
    if scheduler is not None:
        with connect(scheduler) as client:
            from distributed import KilledWorker

            executor = client.get_executor(pure=False)
            return _collect(executor, work, jobs, report, client.nthreads, KilledWorker)
    if processes > 1:
        native.kernel()  # compiled once, and not by each process
        pool = ProcessPoolExecutor(processes, get_context("spawn"), _become_worker)
        try:
            return _collect(pool, work, jobs, report, lambda: True, BrokenExecutor)
        finally:
            pool.shutdown(cancel_futures=True)
    results: list[T | None] = []
    for job in jobs:
        results.append(work(*job))
        report(len(results), len(jobs))
    return results


def _become_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the parent reports Ctrl-C
    sys.stdout = sys.stderr  # a `print` in a user's protocol is no part of the report


def _collect(
    executor: Executor,
    work: Callable[..., T],
    jobs: Jobs,
    report: OnProgress,
    has_workers: Callable[[], object],
    lost: type[Exception],
) -> list[T | None]:
    pending = {executor.submit(work, *job): index for index, job in enumerate(jobs)}
    results: list[T | None] = [None] * len(jobs)
    had_workers = time.monotonic()
    while pending and time.monotonic() - had_workers < WORKERLESS_SECONDS:
        for future in wait(pending, _TICK).done:
            index = pending.pop(future)
            with suppress(lost, CancelledError):
                results[index] = future.result()
        with suppress(OSError):  # the scheduler itself is gone
            had_workers = time.monotonic() if has_workers() else had_workers
        report(len(jobs) - len(pending), len(jobs))
    return results
