"""Who runs jobs outside this process: new processes, or a Dask cluster. Either can be lost."""

import logging
import os
import signal
import sys
import threading
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from multiprocessing import parent_process
from multiprocessing.context import SpawnContext, SpawnProcess
from pathlib import Path
from typing import Any, TypeVar

from checker.collector import collect_seldom
from checker.stop_signals import STOP_SIGNALS
from checker.streams import secure_streams
from spec.errors import InputError

T = TypeVar("T")

_CONNECT_SECONDS = 10
_PATIENCE_SECONDS = 60  # with a cluster that has no workers, or does not answer
_CLOSE_SECONDS = 2


class CrewLost(Exception):
    """No more jobs can be run. The message is the cause, as a clause."""


class Crew(AbstractContextManager["Crew"]):
    """Leaving the `with` block drops the jobs that are under way."""

    @abstractmethod
    def threads(self) -> int:
        """How many jobs can run at once just now. May raise `CrewLost`."""

    @abstractmethod
    def submit(self, work: Callable[..., T], job: tuple[Any, ...]) -> Future[T]:
        """May raise `CrewLost`."""

    @abstractmethod
    def cause_of_loss(self, error: Exception) -> str | None:
        """Why a job ended in this error, as a clause. None if the job itself raised it."""


class ProcessCrew(Crew):
    def __init__(self, size: int) -> None:
        self._size, self._spawner = size, _Spawner()
        with _stop_signals_held():
            self._pool = ProcessPoolExecutor(size, self._spawner, _become_worker)

    def threads(self) -> int:
        return self._size

    def submit(self, work: Callable[..., T], job: tuple[Any, ...]) -> Future[T]:
        try:
            with _stop_signals_held():
                return self._pool.submit(work, *job)
        except RuntimeError as error:  # the pool is broken, or was shut down for that reason
            raise CrewLost(self._cause_of_death()) from error

    def cause_of_loss(self, error: Exception) -> str | None:
        return self._cause_of_death() if isinstance(error, BrokenExecutor) else None

    def _cause_of_death(self) -> str:
        self._pool.shutdown()  # after which each process has its exit code
        # The pool itself ends the survivors with SIGTERM.
        codes = {process.exitcode or 0 for process in self._spawner.made} - {-signal.SIGTERM}
        if (number := -min(codes, default=0)) <= 0:
            return "its worker was lost"
        hint = ", perhaps for lack of memory" * (number == signal.SIGKILL)
        return f"a worker process was killed by signal {number}{hint}"

    def __exit__(self, *_: object) -> None:
        for process in self._spawner.made:
            if process.is_alive():
                process.kill()
        self._pool.shutdown()


class _Spawner(SpawnContext):
    """Keeps the processes that it makes, which a pool does not show."""

    def __init__(self) -> None:
        self.made: list[SpawnProcess] = []

    def Process(self, **settings: Any) -> SpawnProcess:  # type: ignore[override]
        self.made.append(SpawnProcess(**settings))
        return self.made[-1]


@contextmanager
def _stop_signals_held() -> Iterator[None]:
    """A new process inherits this, so Ctrl-C gives no traceback while it starts."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _become_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports Ctrl-C, and ends us
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        # If a program that a job starts kept our pipes open, our death would go unnoticed.
        for descriptor in {int(each.name) for each in Path("/dev/fd").iterdir()} - {0, 1, 2}:
            with suppress(OSError):
                os.set_inheritable(descriptor, False)
    secure_streams()
    collect_seldom()
    sys.stdout = sys.stderr  # a `print` in a user's protocol is no part of the report
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed outright cannot end its workers."""
    if parent := parent_process():
        parent.join()
        os._exit(0)


class DaskCrew(Crew):
    _NO_SCHEDULER = "the Dask scheduler was lost"

    def __init__(self, address: str) -> None:
        """Connects, and waits for a first worker."""
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError(
                "--scheduler needs the dask extra: pip install 'dask[distributed]'"
            ) from error
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
        try:
            self._client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
        except OSError as error:
            self.__exit__()
            raise InputError(f"the Dask scheduler at {address} has no workers.") from error
        self._executor = self._client.get_executor(pure=False)
        self._had_workers = time.monotonic()

    def threads(self) -> int:
        with self._asking_scheduler():
            threads: int = sum(self._client.nthreads(callback_timeout=_PATIENCE_SECONDS).values())
        if threads:
            self._had_workers = time.monotonic()
        elif time.monotonic() - self._had_workers > _PATIENCE_SECONDS:
            raise CrewLost("every Dask worker was killed or stopped, and no other came")
        return threads

    def submit(self, work: Callable[..., T], job: tuple[Any, ...]) -> Future[T]:
        with self._asking_scheduler():
            future: Future[T] = self._executor.submit(work, *job)
        self._had_workers = time.monotonic()  # jobs are added only as others finish
        return future

    @contextmanager
    def _asking_scheduler(self) -> Iterator[None]:
        if self._client.status != "running":
            raise CrewLost(self._NO_SCHEDULER)
        try:
            yield
        except Exception as error:
            if isinstance(error, OSError) or self._client.status != "running":
                raise CrewLost(self._NO_SCHEDULER) from error
            raise

    def cause_of_loss(self, error: Exception) -> str | None:
        from distributed import KilledWorker

        if isinstance(error, KilledWorker):
            return "each Dask worker that ran it was killed, perhaps for lack of memory"
        return self._NO_SCHEDULER if isinstance(error, CancelledError) else None

    def __exit__(self, *_: object) -> None:
        from distributed.utils import silence_logging_cmgr

        # A client that is closed while it seeks a lost scheduler logs a traceback.
        with silence_logging_cmgr(logging.CRITICAL), suppress(OSError):
            self._client.close(_CLOSE_SECONDS)
