"""Drives the kernel: owns its memory, and answers it until it has news."""

import ctypes
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from checker.explore import job as j
from checker.explore.limits import MOST_EDGES, max_depth
from checker.explore.native import kernel
from checker.explore.packing import Packing
from checker.explore.part_table import TooManyFacts
from checker.explore.tables import Tables
from model.system import System

_GROWTH = 16  # pages that are never written cost nothing, so arrays grow seldom and by much


class Engine:
    """Searches rings of one set of ids, on one thread. `job` shows how far it has got."""

    def __init__(self, system: System, max_states: int, max_bytes: int) -> None:
        self._kernel = kernel()
        self.job = job = j.Job(max_states=max_states, max_bytes=max_bytes)
        job.ring_size, job.max_depth = len(system.ring), max_depth(len(system.ring))
        self.arrays: dict[str, NDArray[Any]] = {}
        self.out_of_facts = False
        self._misses = array("Q", [0]) * (j.MAX_MISSES * j.MISS_SIZE)
        job.misses = self._misses.buffer_info()[0]
        self._allocate("levels", job.max_depth + 3, np.int64)
        self._allocate("culprits", j.MAX_PROPERTIES, np.int64)
        self._allocate("shortest", j.MAX_PROPERTIES, np.int64).fill(j.NEVER)
        self._allocate("batch_verdicts", j.BATCH, np.int64)
        self._allocate("batch_duties", j.BATCH, np.int32)
        job.table_room = len(self._allocate("table", 1 << j.SMALLEST_TABLE_BITS, np.uint32))
        self.use(system)

    def use(self, system: System) -> None:
        """Starts on empty tables, for a system whose parts differ from those before."""
        job = self.job
        self.tables = Tables(system)
        job.slot_count = count = len(self.tables.slots)
        job.state_count = job.edge_count = job.cursor = job.words = job.most_moves = 0
        self._allocate("route", 2 * count + 1, np.int32)[:] = np.arange(2 * count + 1)
        self._allocate("chain", count + 8, np.int32)
        self._repack()
        self._publish()

    def begin(self, rings: Sequence[Sequence[int]], *, reduce: bool, detail: bool) -> None:
        """Queues rings, each as the ranks of its ids in ring order."""
        job = self.job
        self.arrays["rings"] = np.array(rings, np.int32)
        job.rings, job.ring_count = self.arrays["rings"].ctypes.data, len(rings)
        job.ring_index = job.total_states = job.total_edges = 0
        self.restart(reduce=reduce, detail=detail)

    def restart(self, *, reduce: bool, detail: bool) -> None:
        """Searches the ring at `job.ring_index` from its beginning."""
        job = self.job
        job.reduce, job.detail, job.phase = reduce, detail, j.BEGIN_RING
        job.state_count = job.edge_count = 0
        job.attention = j.CYCLIC | j.LIMITS | j.BOUNDS | j.WITHDRAWS_EVIDENCE * reduce

    def resume(self) -> int:
        """Runs until DONE, VIOLATED, RING_ENDED or STOPPED."""
        job, address = self.job, ctypes.addressof(self.job)
        job.fresh = 0
        while (reason := self._kernel(address)) in (j.MISSING, j.NO_ROOM):
            try:
                self._fill() if reason == j.MISSING else self._grow()
            except (MemoryError, TooManyFacts) as error:
                self.out_of_facts = isinstance(error, TooManyFacts)
                job.flags |= j.MEMORY_LIMIT
                job.phase = j.SORT
        return reason

    def count(self) -> tuple[int, int, int] | None:
        """Least and most messages, and maximal runs, of the acyclic ring just searched in detail."""
        job = self.job
        job.phase, job.limbs = j.COUNT, max(job.limbs, 1)
        while True:
            size = job.state_count * (2 + job.limbs)
            if 8 * size > job.max_bytes:
                return None
            tallies = self._allocate("tallies", size, np.int64)
            if (reason := self._kernel(ctypes.addressof(job))) != j.OVERFLOW:
                break
            job.limbs *= 2
        least, most, *limbs = tallies[: 2 + job.limbs].tolist()
        runs = sum(limb << (index * j.LIMB_BITS) for index, limb in enumerate(limbs))
        return (least, most, runs) if reason == j.DONE else None

    def _allocate(self, name: str, size: int, kind: Any, keep: int = 0) -> NDArray[Any]:
        fresh = np.empty(size, kind)
        if keep and name in self.arrays:
            kept = self.arrays[name][:keep]
            fresh[: len(kept)] = kept
        self.arrays[name] = fresh
        setattr(self.job, name, fresh.ctypes.data)
        return fresh

    def _fill(self) -> None:
        if self.tables.is_full:
            raise MemoryError
        words = iter(self._misses[: self.job.miss_count * j.MISS_SIZE])
        self.tables.fill(dict.fromkeys(zip(*[words] * j.MISS_SIZE, strict=True)))
        self._publish()

    def _publish(self) -> None:
        """Points the kernel at the tables, which move as they grow."""
        job, tables = self.job, self.tables
        most_moves, fits = 0, True
        for number, slot in enumerate(tables.slots):
            at = number * j.SLOT_SIZE
            self._slots[at + j.SLOT_CELLS] = slot.rows.buffer_info()[0]
            fits &= len(slot.cells) <= self._slots[at + j.SLOT_MASK] + 1
            most_moves += slot.most_moves
        job.records, job.effects = tables.records.buffer_info()[0], tables.effects.buffer_info()[0]
        job.reactions, job.reaction_bits = tables.reactions.address, tables.reactions.bits
        job.verdicts, job.verdict_bits = tables.verdicts.address, tables.verdicts.bits
        job.table_bytes = tables.size_in_bytes
        if not fits:
            self._repack()
            self._publish()
        elif most_moves > job.most_moves:
            job.most_moves = most_moves
            self._allocate_batch()

    def _allocate_batch(self) -> None:
        size = j.BATCH + self.job.most_moves + 2
        for name in ("moves", "origins", "flags", "sent"):
            self._allocate(f"batch_{name}", size, np.int32)
        self._allocate("batch_hashes", size, np.int64)
        self._allocate("batch_states", size * self.job.words, np.int64)

    def _repack(self) -> None:
        job = self.job
        packing = Packing([len(slot.cells) for slot in self.tables.slots])
        if job.state_count:
            moved = packing.repack(self.states(), self.packing).ravel()
            self.arrays["states"] = moved
            job.phase = j.REHASH
        self.packing, job.words = packing, packing.words
        self._slots = array("q", [0]) * ((job.slot_count + 1) * j.SLOT_SIZE)
        job.slots = self._slots.buffer_info()[0]
        for number, field in enumerate(packing.fields):
            self._slots[number * j.SLOT_SIZE : number * j.SLOT_SIZE + len(field)] = array(
                "q", field
            )
        self._allocate_batch()
        self._allocate_states()

    def states(self) -> NDArray[np.int64]:
        job = self.job
        return self.arrays["states"][: job.state_count * job.words].reshape(-1, job.words)

    def _room_for(self, wanted: int, bytes_each: int) -> int:
        """The limit divided by a power of the growth, so that the last copy is a small one."""
        wanted += 2 * (j.BATCH + self.job.most_moves)
        room: int = self.job.max_bytes // bytes_each
        while room // _GROWTH >= wanted:
            room //= _GROWTH
        return max(room, wanted + wanted // 8)

    def _allocate_states(self) -> None:
        job = self.job
        room = self._room_for(job.state_count, 8 * job.words)
        self._allocate("states", room * job.words, np.int64, job.state_count * job.words)
        self._allocate("offsets", room + 1, np.uint32, job.cursor + 1)
        self._allocate("marks", room, np.int32, job.cursor * job.detail)
        job.state_room = room

    def _grow(self) -> None:
        job = self.job
        most_new = j.BATCH + job.most_moves
        if job.state_count + most_new >= job.state_room:
            self._allocate_states()
        elif job.edge_count + most_new > job.edge_room:
            if job.edge_count + most_new > MOST_EDGES:
                raise MemoryError
            room = min(self._room_for(job.edge_count, 4), MOST_EDGES)
            self._allocate("edges", room, np.int32, job.edge_count)
            for name in ("edge_moves", "edge_sent"):
                self._allocate(name, room, np.int32, job.edge_count * job.detail)
            job.edge_room = room
        else:
            wanted = 4 << job.table_bits
            if 2 * wanted > job.max_bytes:
                raise MemoryError
            job.table_room = len(self._allocate("table", wanted, np.uint32))
