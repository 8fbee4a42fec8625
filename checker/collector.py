"""Keeps the garbage collector from walking, again and again, objects that are all still in use."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_A_COLLECTION = 100_000  # imports and tables make many objects, and little garbage


def collect_seldom() -> None:
    """For a process that is all ours."""
    gc.set_threshold(_ALLOCATIONS_A_COLLECTION)


@contextmanager
def without_collection() -> Iterator[None]:
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # with the next line: makes them old, without a walk
        gc.unfreeze()
        if was_on:
            gc.enable()
