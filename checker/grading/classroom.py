"""Grades submissions side by side. Each seat has a process of its own, which can be lost alone."""

import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Generator, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from checker.api.prove import theorem_names
from checker.conformance.settings import Settings
from checker.conformance.strays import Descendants
from checker.crews import ProcessCrew
from checker.explore.compiling import native
from checker.grading.marking import Assignment, Graded, mark, unchecked
from checker.grading.submissions import Submission, Unfit, submission_at, submissions_in
from checker.limits import usable_cores
from model.arguments import checked
from spec.errors import InputError

TIME_LIMIT = 120  # seconds for one submission
NOT_GRADED = "not graded"  # through no known fault of the submission
_TICK = 0.2


@checked(Settings)
def grade(
    folder: str | os.PathLike[str],
    *,
    points: str | Mapping[str, float] | None = None,
    program: str | os.PathLike[str] | None = None,
    theorems: str | Iterable[str] = (),
    main: str | None = None,
    single: bool = False,
    ignore: Collection[Path] = (),
    workers: int | None = None,
    on_progress: Callable[[int, int], None] | None = None,
    **settings: Any,
) -> list[Graded]:
    """Each entry of `folder` is a submission, or with `single`, the folder itself is.

    `settings` are those of `conform`, or with `program`, of `conform_program`. With `theorems`,
    each submission is a file of invariants. It starts new processes, so a script needs the usual
    `if __name__ == "__main__"`.
    """
    if os.name != "posix":
        raise InputError("grading needs Linux, macOS or WSL.")
    if workers is not None and workers < 1:
        raise InputError("the number of workers must be at least 1.")
    description = None if program is None else Path(program).absolute()
    if named := theorem_names(theorems):
        if description:
            raise InputError("--theorems does not go with --program.")
        assignment = Assignment.of_proofs(settings, points, main, named)
    else:
        assignment = Assignment.of({"time_limit": TIME_LIMIT} | settings, points, main, description)
    root = Path(folder).absolute()
    if not root.is_dir():
        raise InputError(f"there is no folder {folder}.")
    waiting = (
        [submission_at(root)] if single else submissions_in(root, [*ignore, description or root])
    )
    native.kernel()  # compiled once, and not by each process
    done: dict[Submission, Graded] = {}
    # One more than the cores, since a seat waits while its program hangs.
    with closing(_side_by_side(waiting[::-1], assignment, workers or usable_cores() + 1)) as seats:
        for finished in seats:
            done |= finished
            if on_progress:
                on_progress(len(done), len(waiting))
    return [done[submission] for submission in waiting]


def _side_by_side(
    waiting: list[Submission], assignment: Assignment, size: int
) -> Generator[dict[Submission, Graded], None, None]:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        free = [stack.enter_context(_Seat(scratch)) for _ in range(min(size, len(waiting)))]
        busy: dict[Future[Graded], _Seat] = {}
        while waiting or busy:
            while waiting and free:
                seat = free.pop()
                busy[seat.begin(waiting.pop(), assignment)] = seat
            finished = {}
            for future in wait(busy, _TICK, FIRST_COMPLETED).done:
                free.append(seat := busy.pop(future))
                finished[seat.submission] = seat.end(future, assignment)
            yield finished


class _Seat:
    def __init__(self, scratch: Path) -> None:
        self._scratch, self._crew, self._descendants = scratch, ProcessCrew(1), Descendants()

    def begin(self, submission: Submission, assignment: Assignment) -> Future[Graded]:
        self.submission, self._place = submission, Path(tempfile.mkdtemp(dir=self._scratch))
        job = submission, assignment, self._place, self._descendants.mark
        return self._crew.submit(mark, job)

    def end(self, future: Future[Graded], assignment: Assignment) -> Graded:
        try:
            return future.result()
        except InputError as error:  # such as a property that raises on what this one sends
            why = f"It could not be checked: {str(error).splitlines()[0]}"
        except Exception as error:
            why = f"It could not be checked: {self._crew.cause_of_loss(error) or repr(error)}."
            self._crew.__exit__()
            self._crew = ProcessCrew(1)
        finally:
            self._descendants.kill()
            shutil.rmtree(self._place, ignore_errors=True)
        return unchecked(self.submission, assignment, Unfit(NOT_GRADED, why))

    def __enter__(self) -> "_Seat":
        return self

    def __exit__(self, *_: object) -> None:
        self._crew.__exit__()
        self._descendants.kill()
