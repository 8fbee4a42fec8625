"""Drives the kernel: owns its memory, and answers it until it has news."""

import ctypes
from array import array
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from checker.explore import flags as f
from checker.explore.compiling.native import kernel
from checker.explore.explicit import job as j
from checker.explore.explicit.batch import Batch
from checker.explore.explicit.packing import Packing
from checker.explore.explicit.tables import Tables
from checker.explore.part_table import Lore, Relearn, TooManyFacts
from checker.limits import MOST_EDGES, max_depth, reserving_is_free
from model.system import System

_GROWTH = 256  # where unwritten pages cost nothing, arrays grow seldom and by much
_CHEAP_TO_REPACK = 600_000
_OVERFLOWS_A_BIT = 10
_FEW_ENTRIES = 4000
_STATES_AN_ENTRY = 50  # with fewer, filling the tables takes several times as long as the search


class Engine:
    """Searches rings of one set of ids, on one thread. `job` shows how far it has got."""

    _slots: "array[int]"

    def __init__(self, system: System, max_states: int, max_bytes: int, paired: bool) -> None:
        self._kernel = kernel()
        self.job = job = j.Job(max_states=max_states, max_bytes=max_bytes, paired=paired)
        self._address = ctypes.addressof(job)
        self._storer = ThreadPoolExecutor(1)
        job.ring_size, job.max_depth = len(system.ring), max_depth(len(system.ring))
        self.arrays: dict[str, NDArray[Any]] = {}
        self.lore = Lore()
        self.may_use_queues = False
        self.earlier_states = 0
        self.packing = Packing([])
        self._prepared: Batch | None = None
        self._growth = _GROWTH if reserving_is_free() else 1
        self._has_detail = False  # whether there are arrays for it
        self._allocate("levels", job.max_depth + 3, np.int64)
        self._allocate("culprits", f.MAX_PROPERTIES, np.int64)
        self._allocate("shortest", f.MAX_PROPERTIES, np.int64).fill(f.NEVER)
        job.table_room = len(self._allocate("table", 1 << j.SMALLEST_TABLE_BITS, np.uint32))
        self.use(system)

    def use(self, system: System, with_queues: bool = False) -> None:
        """Starts on empty tables, for a system whose parts differ from those before."""
        job = self.job
        self.out_of_facts, self._overflows = False, 0
        self.tables = tables = Tables(system, with_queues, self.lore)
        job.queues = tables.queues.nodes.ctypes.data if tables.queues else 0
        job.slot_count = count = len(self.tables.slots)
        job.state_count = job.edge_count = job.cursor = job.words = job.most_moves = 0
        job.stride = tables.stride
        self._allocate("route", 3 * count, np.int32)[:] = np.arange(3 * count)
        self._repack()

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
        if self.lore.draws:  # chances need every edge
            reduce, detail = False, True
        job.reduce, job.detail, job.phase = reduce, detail, j.BEGIN_RING
        job.state_count = job.edge_count = 0
        if detail and not self._has_detail:
            self._has_detail = True
            job.state_room = job.edge_room = 0  # so the kernel asks for new arrays
        self._prepared = None
        job.attention = f.CYCLIC | f.LIMITS | f.BOUNDS | f.WITHDRAWS_EVIDENCE * reduce

    def resume(self) -> int:
        """Runs until DONE, VIOLATED, RING_ENDED, CROWDED or STOPPED."""
        job = self.job
        job.fresh = 0
        while (news := self._run(j.GO_ON, self._batch)) in (j.MISSING, j.NO_ROOM, j.WIDE):
            if self._is_crowded():
                return j.CROWDED
            try:
                if news == j.MISSING:
                    self._fill(self._batch)
                    self._make_room()
                elif news == j.NO_ROOM:
                    self._grow()
                else:
                    self._store_and_prepare()
            except Relearn:
                self.use(self.tables.system, job.queues != 0)
                self.restart(reduce=job.reduce, detail=job.detail)
            except (MemoryError, TooManyFacts) as error:
                self.out_of_facts = isinstance(error, TooManyFacts)
                job.flags |= f.MEMORY_LIMIT
                job.phase = j.SORT
        return news

    def _is_crowded(self) -> bool:
        entries, job = len(self.tables.labels), self.job
        if not self.may_use_queues or job.queues or entries < _FEW_ENTRIES:
            return False
        states: int = self.earlier_states + job.total_states + job.state_count
        return entries * _STATES_AN_ENTRY > states

    def _run(self, command: int, batch: Batch) -> int:
        return self._kernel(command, self._address, batch.address)

    def _store_and_prepare(self) -> None:
        """Has the second thread store a wide batch, while this one prepares the next."""
        job, level_end = self.job, self._batch.fields.stop
        ready, self._prepared = self._prepared, None
        if ready is None or ready.fields.first != job.cursor:
            self._prepared = self._prepare(self._wide[0], job.cursor, level_end)
        else:
            first = job.cursor + ready.fields.taken
            stop = level_end if first < level_end else job.state_count
            spare = self._wide[ready is self._wide[0]]
            storing = self._storer.submit(self._run, j.STORE, ready)
            try:
                self._prepared = self._prepare(spare, first, stop) if first < stop else None
            finally:
                storing.result()
        self._make_room()

    def _prepare(self, batch: Batch, first: int, stop: int) -> Batch | None:
        batch.point_at(first, stop)
        while self._run(j.PREPARE, batch) == j.MISSING:
            self._fill(batch)
            if self._outgrown or self.job.stop:
                return None
        return batch

    def count(self) -> tuple[int, int, int] | None:
        """Least and most messages, and maximal runs, of an acyclic ring searched in detail."""
        job = self.job
        job.limbs = max(job.limbs, 1)
        while True:
            size = job.state_count * (2 + job.limbs)
            if 8 * size > job.max_bytes:
                return None
            try:
                tallies = self._allocate("tallies", size, np.int64)
            except MemoryError:
                return None
            if (reason := self._run(j.COUNT, self._batch)) != j.OVERFLOW:
                break
            job.limbs *= 2
        least, most, *limbs = tallies[: 2 + job.limbs].tolist()
        runs = sum(limb << (index * j.LIMB_BITS) for index, limb in enumerate(limbs))
        return (least, most, runs) if reason == j.DONE else None

    def escapes(self) -> bool:
        """Whether every run ends with probability 1, under any schedule, fair or not."""
        self._allocate("tallies", 3 * self.job.state_count, np.uint32)
        return self._run(j.ESCAPE, self._batch) == j.DONE

    def expectation(self) -> tuple[float, float] | None:
        """The least and most expected messages. It needs the order that `escapes` leaves."""
        self._allocate("chances", len(self.lore.chances) + 1, float)[:] = 1, *self.lore.chances
        values = self._allocate("expectations", 2 * self.job.state_count, float)
        values.fill(0)
        settled = self._run(j.EXPECT, self._batch) == j.DONE
        return (float(values[0]), float(values[1])) if settled else None

    def _allocate(self, name: str, size: int, kind: Any, keep: int = 0) -> NDArray[Any]:
        fresh = np.empty(size, kind)
        if keep and name in self.arrays:
            kept = self.arrays[name][:keep]
            fresh[: len(kept)] = kept
        self.arrays[name] = fresh
        setattr(self.job, name, fresh.ctypes.data)
        return fresh

    def _fill(self, batch: Batch) -> None:
        if self.tables.is_full:
            raise MemoryError
        self._publish(self.tables.fill(batch.take_misses()))

    def _publish(self, grown: Iterable[int]) -> None:
        """Points the kernel at the tables, which move as they grow."""
        job, tables, slots = self.job, self.tables, self._slots
        for number in grown:
            at, slot = number * j.SLOT_SIZE, tables.slots[number]
            slots[at + j.SLOT_CELLS] = slot.rows.buffer_info()[0]
            self._fits &= slot.largest_code <= slots[at + j.SLOT_MASK]
        job.records, job.effects = tables.records.buffer_info()[0], tables.effects.buffer_info()[0]
        job.reactions, job.reaction_bits = tables.reactions.address, tables.reactions.bits
        job.verdicts, job.verdict_bits = tables.verdicts.address, tables.verdicts.bits
        job.table_bytes = tables.size_in_bytes

    @property
    def _outgrown(self) -> bool:
        return not self._fits or self.tables.most_moves > self.job.most_moves

    def _make_room(self) -> None:
        """For codes that no longer fit their fields, and for states with more moves than before."""
        if not self._fits:
            self._overflows += 1
            self._repack()
        if self._outgrown:
            self.job.most_moves = 2 * self.tables.most_moves
            self._renew_batches()

    def _renew_batches(self) -> None:
        job = self.job
        self._batch, self._prepared = Batch(job, 0), None
        self._wide = [Batch(job, j.WIDE_BATCH) for _ in range(2 * job.paired)]

    def _repack(self) -> None:
        job = self.job
        # Hundreds of slots would otherwise overflow one by one, each at the cost of a repacking.
        codes = [slot.largest_code for slot in self.tables.slots]
        least = min(max(codes), 1 << self._overflows // _OVERFLOWS_A_BIT)
        packing = Packing([max(code, least) for code in codes])
        states = self.states() if job.state_count else None
        if packing.words != job.words:
            self._allocate_states(packing.words)
        before, self.packing = self.packing, packing
        if states is not None:
            packing.repack(states, before, self.states())
            job.phase = j.REHASH
        self._slots = array("q", [0]) * (job.slot_count * j.SLOT_SIZE)
        job.slots = self._slots.buffer_info()[0]
        for number, field in enumerate(packing.fields):
            self._slots[number * j.SLOT_SIZE : number * j.SLOT_SIZE + len(field)] = array(
                "q", field
            )
        self._renew_batches()
        self._fits = True
        self._publish(range(job.slot_count))

    def states(self) -> NDArray[np.int64]:
        job = self.job
        return self.arrays["states"][: job.state_count * job.words].reshape(-1, job.words)

    def _room_for(self, wanted: int, bytes_each: int) -> int:
        """More than is wanted: if that is free, up to what the memory limit could fill."""
        wanted += 2 * max(self.job.most_new, j.PIECE)
        room: int = min(wanted * self._growth, self.job.max_bytes // bytes_each)
        return max(room, wanted + wanted // 4)

    def _allocate_states(self, words: int) -> None:
        """Keeps the states if their width stays. If memory runs out, the job is still in order."""
        job = self.job
        room = self._room_for(job.state_count, 8 * words)
        job.state_room = min(job.state_room, room)
        self._allocate("offsets", room + 1, np.uint32, job.cursor + 1)
        self._allocate("marks", room * self._has_detail, np.int32, job.cursor * job.detail)
        kept = job.state_count * words if words == job.words else 0
        self._allocate("states", room * words, np.int64, kept)
        job.state_room, job.words = room, words

    def _grow(self) -> None:
        job = self.job
        if job.phase == j.REHASH:
            self._grow_table()
        elif job.state_count + job.most_new >= job.state_room:
            self._allocate_states(job.words)
        else:
            if job.edge_count + job.most_new > MOST_EDGES:
                raise MemoryError
            room = min(self._room_for(job.edge_count, 4), MOST_EDGES)
            self._allocate("edges", room, np.int32, job.edge_count)
            for name in ("edge_moves", "edge_sent"):
                self._allocate(name, room * self._has_detail, np.int32, job.edge_count * job.detail)
            job.edge_room = room

    def _grow_table(self) -> None:
        job = self.job
        job.table_room = len(self._allocate("table", 1 << job.table_bits, np.uint32))
        if job.state_count < _CHEAP_TO_REPACK:  # by now it shows which slots need the bits
            self._repack()
