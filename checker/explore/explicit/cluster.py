"""Shares a task's rings among the workers of a Dask cluster, in batches addressed by rank."""

import uuid

from checker.crews import CrewLost, DaskCrew
from checker.explore import flags as f
from checker.explore.explicit.remote import packed, search_batch
from checker.explore.explicit.sweep import InOrder, batches
from checker.explore.progress import OnProgress
from checker.explore.tally import Tally
from checker.explore.task import Task
from checker.parallel import Lost, as_finished

_LARGEST_BATCH = 4096


def sweep_on_cluster(
    task: Task, address: str, max_memory: int | None, on_progress: OnProgress | None
) -> Tally:
    shared = uuid.uuid4().hex, *packed(task, max_memory)
    results = InOrder()
    try:
        with DaskCrew(address) as crew:
            size = min(max(task.ring_count // (32 * max(crew.threads(), 1)), 1), _LARGEST_BATCH)
            jobs = ((batch, (*shared, *batch)) for batch in batches(task.ring_count, size))
            for finished in as_finished(crew, search_batch, jobs):
                for batch, tally in finished.items():
                    if isinstance(tally, Lost):  # the next batches would fare no better
                        raise CrewLost(tally.cause)
                    results.add(*batch, tally)
                if results.total.ends_the_sweep:
                    break
                if on_progress:
                    on_progress(results.progress(task.ring_count))
    except KeyboardInterrupt:
        return results.interrupted()
    except CrewLost as error:
        results.total.lost = f"A batch has no result, since {error}."
    if results.total.lost:
        results.total.flags &= ~f.MEMORY_LIMIT  # or the report would name this machine's limit
    return results.total
