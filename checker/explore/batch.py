"""The memory for one batch of states and their successors."""

import ctypes
from collections.abc import Iterable

import numpy as np

from checker.explore import job as j


class Batch:
    def __init__(self, job: j.Job, wanted: int) -> None:
        """The kernel goes past `wanted` successors by at most one piece and one state."""
        size = wanted + j.PIECE + job.most_moves + j.PREFETCH_DISTANCE
        self._arrays = {
            **{
                n: np.empty(size, np.int32) for n in ("duties", "moves", "origins", "flags", "sent")
            },
            **{name: np.empty(size, np.int64) for name in ("verdicts", "hashes")},
            "states": np.empty(size * job.words, np.int64),
            "chain": np.empty(job.slot_count + 8, np.int32),
            "misses": np.empty((j.MAX_MISSES, j.MISS_SIZE), np.uint64),
        }
        self.fields = j.Batch(**{name: array.ctypes.data for name, array in self._arrays.items()})
        self.address = ctypes.addressof(self.fields)

    def point_at(self, first: int, stop: int) -> None:
        fields = self.fields
        fields.first, fields.stop, fields.taken, fields.listed = first, stop, 0, 0

    def misses(self) -> Iterable[tuple[int, ...]]:
        return dict.fromkeys(map(tuple, self._arrays["misses"][: self.fields.miss_count].tolist()))
