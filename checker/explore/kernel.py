"""The kernel: a breadth-first search over integer tables, compiled by Numba.

States are stored whole. The hash table holds only their numbers, with spare hash bits as a first
filter. Every edge is kept, so that a topological sort can tell whether there is a cycle.

The search takes a batch of states through three passes: list the moves, make the successors, store
them. Only the last changes anything, so when a table entry is missing the kernel returns, Python
fills it in, and the batch starts over.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from checker.explore import job as j
from checker.explore.intrinsics import int32s, int64s, prefetch, times, top_bits, uint32s

F = TypeVar("F", bound=Callable[..., Any])
JOB = numba.from_dtype(np.dtype(j.Job))
GO_ON = -1


def compiled(function: F) -> F:
    """Without Numba's runtime, so that the machine code stands alone."""
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, numba.njit(error_model="numpy", forceinline=True, **options)(function))


@compiled
def _hash(words: Any, first: int, count: int) -> int:
    mixed: int = 0
    for index in range(first, first + count):
        mixed = times(mixed ^ words[index], j.MULTIPLIER)
        mixed ^= top_bits(mixed, 32)
    mixed = times(mixed, j.MULTIPLIER)
    return mixed


@compiled
def _miss(job: Any, kind: int, first: int, second: int, third: int) -> None:
    if job.miss_count < j.MAX_MISSES:
        misses, at = int64s(job.misses), job.miss_count * j.MISS_SIZE
        misses[at], misses[at + 1], misses[at + 2], misses[at + 3] = kind, first, second, third
        job.miss_count += 1


@compiled
def _code(slots: Any, slot: int, states: Any, first_word: int) -> Any:
    at = slot * j.SLOT_SIZE
    word = states[first_word + slots[at + j.SLOT_WORD]]
    return top_bits(word, slots[at + j.SLOT_SHIFT]) & slots[at + j.SLOT_MASK]


@compiled
def _change(slots: Any, slot: int, states: Any, first_word: int, change: int) -> None:
    at = slot * j.SLOT_SIZE
    states[first_word + slots[at + j.SLOT_WORD]] ^= change << slots[at + j.SLOT_SHIFT]


@compiled
def _verdict(job: Any, first: int, second: int, third: int) -> Any:
    verdicts, mask = int64s(job.verdicts), (1 << job.verdict_bits) - 1
    index = top_bits(times(first ^ second ^ third, j.MULTIPLIER), 64 - job.verdict_bits)
    while True:
        at = index * j.CELL_SIZE
        if verdicts[at] == 0:
            _miss(job, j.MISSING_VERDICT, first, second, third)
            return 0
        if (verdicts[at + 1] ^ first) | (verdicts[at + 2] ^ second) | (verdicts[at + 3] ^ third):
            index = (index + 1) & mask
        else:
            return verdicts[at]


@compiled
def _ample_slot(job: Any, first_word: int) -> int:
    """The one slot whose moves a reduced search follows: one with the most urgent duty."""
    slots, states, ring = int64s(job.slots), int64s(job.states), int32s(job.rings)
    chosen, lowest = -1, j.NO_DUTY
    for position in range(job.ring_size):
        slot = ring[job.ring_index * job.ring_size + position]
        cells = int64s(slots[slot * j.SLOT_SIZE + j.SLOT_CELLS])
        duty = cells[_code(slots, slot, states, first_word) * j.CELL_SIZE] >> j.DUTY_SHIFT
        if duty < lowest:
            chosen, lowest = slot, duty
    return chosen


@compiled
def _list_moves(job: Any, words: int) -> tuple[int, int]:
    """Takes states of one depth until the batch is full. Returns how many, and how many moves."""
    slots, states = int64s(job.slots), int64s(job.states)
    moves, origins = int32s(job.batch_moves), int32s(job.batch_origins)
    verdicts, duties = int64s(job.batch_verdicts), int32s(job.batch_duties)
    cursor, slot_count, reduce = job.cursor, job.slot_count, job.reduce
    available = min(int64s(job.levels)[job.depth + 1] - cursor, j.BATCH)
    taken = listed = 0
    while taken < available and listed < j.BATCH:
        first_word = (cursor + taken) * words
        ample = _ample_slot(job, first_word) if reduce else -1
        facts0 = facts1 = facts2 = 0
        for slot in range(slot_count):
            cells = int64s(slots[slot * j.SLOT_SIZE + j.SLOT_CELLS])
            code = _code(slots, slot, states, first_word)
            at = code * j.CELL_SIZE
            about = cells[at]
            facts0 |= cells[at + 1]
            facts1 |= cells[at + 2]
            facts2 |= cells[at + 3]
            if about == j.UNEXPANDED:
                _miss(job, j.MISSING_MOVES, slot, code, 0)
                continue
            count = (about & ((1 << j.DUTY_SHIFT) - 1)) >> j.MOVES_SHIFT
            if ample >= 0:
                count *= slot == ample
            # Two are written whatever the count, which spares an unpredictable branch.
            moves[listed], moves[listed + 1] = about, about + 1
            origins[listed] = origins[listed + 1] = taken
            for extra in range(2, count):
                moves[listed + extra], origins[listed + extra] = about + extra, taken
            listed += count
        verdicts[taken] = _verdict(job, facts0, facts1, facts2)
        duties[taken] = j.NO_DUTY
        taken += 1
    return taken, listed


@compiled
def _make_successors(job: Any, words: int, listed: int) -> None:
    slots, states, made = int64s(job.slots), int64s(job.states), int64s(job.batch_states)
    records, effects, route = int32s(job.records), int32s(job.effects), int32s(job.route)
    moves, origins = int32s(job.batch_moves), int32s(job.batch_origins)
    all_flags, all_sent = int32s(job.batch_flags), int32s(job.batch_sent)
    duties, chain, reactions = int32s(job.batch_duties), int32s(job.chain), int64s(job.reactions)
    cursor, drop, mask = job.cursor, 64 - job.reaction_bits, (1 << job.reaction_bits) - 1
    for index in range(listed):
        origin, move, first_word = origins[index], moves[index] * j.RECORD_SIZE, index * words
        for word in range(words):
            made[first_word + word] = states[(cursor + origin) * words + word]
        _change(slots, records[move + j.SLOT], made, first_word, records[move + j.CHANGE])
        flags, sent = np.int64(records[move + j.FLAGS]), np.int64(records[move + j.SENT])
        # A move has at least one effect, if only an idle one: again, one branch less.
        effect, end = np.int64(records[move + j.FIRST_EFFECT]), records[move + j.END_EFFECT]
        queued = served = 0
        while True:
            slot = route[effects[effect]]
            code = _code(slots, slot, made, first_word)
            key = (slot + 1) << j.KEY_SLOT_SHIFT | code << j.KEY_CODE_SHIFT | effects[effect + 1]
            at = top_bits(times(key, j.MULTIPLIER), drop)
            while reactions[2 * at] != key and reactions[2 * at] != 0:
                at = (at + 1) & mask
            if reactions[2 * at] != key:
                _miss(job, j.MISSING_REACTION, slot, code, effects[effect + 1])
                break
            _change(slots, slot, made, first_word, reactions[2 * at + 1] & 0xFFFFFFFF)
            record = (reactions[2 * at + 1] >> 32) * j.RECORD_SIZE
            if record:
                flags |= records[record + j.FLAGS]
                sent += records[record + j.SENT]
                if flags & j.REFUSED:
                    break
                if records[record + j.FIRST_EFFECT] < records[record + j.END_EFFECT]:
                    chain[queued] = record
                    queued += 1
            effect += 2
            if effect == end:
                if served == queued:
                    break
                effect = records[chain[served] + j.FIRST_EFFECT]
                end = records[chain[served] + j.END_EFFECT]
                served += 1
        all_flags[index], all_sent[index] = flags, sent
        if not flags & j.REFUSED:
            duties[origin] = min(duties[origin], records[move + j.DUTY])


@compiled
def _blame(job: Any, properties: int, state: int, length: int) -> None:
    shortest, culprits = int64s(job.shortest), int64s(job.culprits)
    for bit in range(j.MAX_PROPERTIES):
        if (properties >> bit) & 1 and length < shortest[bit]:
            shortest[bit], culprits[bit] = length, state
            job.fresh |= 1 << bit


@compiled
def _judge_states(job: Any, taken: int) -> None:
    verdicts, duties = int64s(job.batch_verdicts), int32s(job.batch_duties)
    for index in range(taken):
        verdict, at_rest = verdicts[index], duties[index] == j.NO_DUTY
        broken = (verdict >> j.ALWAYS_SHIFT | verdict * at_rest) & j.PROPERTY_BITS
        if broken:
            _blame(job, broken, job.cursor + index, job.depth)
        if job.detail:
            int32s(job.marks)[job.cursor + index] = verdict | j.AT_REST * at_rest


@compiled
def _store_successors(job: Any, words: int, taken: int, listed: int) -> None:
    states, made, hashes = int64s(job.states), int64s(job.batch_states), int64s(job.batch_hashes)
    table, offsets, edges = uint32s(job.table), uint32s(job.offsets), int32s(job.edges)
    moves, origins, records = (
        int32s(job.batch_moves),
        int32s(job.batch_origins),
        int32s(job.records),
    )
    all_flags, duties = int32s(job.batch_flags), int32s(job.batch_duties)
    cursor, count, edge, detail = job.cursor, job.state_count, job.edge_count, job.detail
    bits, base = job.table_bits, job.table
    mask = (1 << bits) - 1
    tag_mask = 0xFFFFFFFF ^ mask
    for index in range(listed):
        hashes[index] = _hash(made, index * words, words)
        prefetch(base + 4 * top_bits(hashes[index], 64 - bits))
    for index in range(taken):
        offsets[cursor + index + 1] = 0
    for index in range(listed):
        origin, flags = origins[index], all_flags[index]
        if records[moves[index] * j.RECORD_SIZE + j.TIER] > duties[origin]:
            continue
        if flags:
            if flags & j.REFUSED:
                continue
            job.flags |= flags & ~j.PROPERTY_BITS
            _blame(job, flags & j.PROPERTY_BITS, cursor + origin, job.depth + 1)
            if flags & j.BOUNDS:
                if detail:
                    int32s(job.marks)[cursor + origin] |= flags & j.BOUNDS
                continue
        at, tag = top_bits(hashes[index], 64 - bits), hashes[index] & tag_mask
        while True:
            entry = np.int64(table[at])
            if entry == 0:
                target = count
                count += 1
                table[at] = tag | count
                for word in range(words):
                    states[target * words + word] = made[index * words + word]
                break
            if entry & tag_mask == tag:
                target, difference = (entry & mask) - 1, 0
                for word in range(words):
                    difference |= states[target * words + word] ^ made[index * words + word]
                if difference == 0:
                    break
            at = (at + 1) & mask
        edges[edge] = target
        if detail:
            int32s(job.edge_moves)[edge] = moves[index]
            int32s(job.edge_sent)[edge] = int32s(job.batch_sent)[index]
        edge += 1
        offsets[cursor + origin + 1] = edge
    for index in range(cursor, cursor + taken):
        offsets[index + 1] = max(offsets[index + 1], offsets[index])
    job.cursor, job.state_count, job.edge_count = cursor + taken, count, edge


@compiled
def _expand_batch(job: Any, words: int) -> None:
    job.miss_count = 0
    taken, listed = _list_moves(job, words)
    _make_successors(job, words, listed)
    if job.miss_count == 0:
        _judge_states(job, taken)
        _store_successors(job, words, taken, listed)


@compiled
def _rehash(job: Any) -> None:
    table, states, words, bits = uint32s(job.table), int64s(job.states), job.words, job.table_bits
    mask, count = (1 << bits) - 1, job.state_count
    for at in range(mask + 1):
        table[at] = 0
    for state in range(count):
        if job.stop:
            return
        if state + 16 < count:
            prefetch(
                job.table + 4 * top_bits(_hash(states, (state + 16) * words, words), 64 - bits)
            )
        mixed = _hash(states, state * words, words)
        at = top_bits(mixed, 64 - bits)
        while table[at]:
            at = (at + 1) & mask
        table[at] = (mixed & (0xFFFFFFFF ^ mask)) | (state + 1)


@compiled
def _begin_ring(job: Any) -> None:
    ring, route, size = int32s(job.rings), int32s(job.route), job.ring_size
    first = job.ring_index * size
    for position in range(size):  # after the slots and the idle one come the links out of each
        route[job.slot_count + 1 + ring[first + position]] = ring[first + (position + 1) % size]
    for word in range(job.words):
        int64s(job.states)[word] = 0  # every slot begins with its cell 0
    job.state_count, job.edge_count, job.cursor, job.depth, job.flags = 1, 0, 0, 0, 0
    job.table_bits, job.give_up_at = j.SMALLEST_TABLE_BITS, j.NEVER
    int64s(job.levels)[0], int64s(job.levels)[1] = 0, 1
    uint32s(job.offsets)[0] = 0


@compiled
def _limit_reached(job: Any) -> int:
    if job.flags & j.LINK_BOUND and job.give_up_at == j.NEVER:
        job.give_up_at = max(2 * job.state_count, j.STATES_PAST_BOUND)
    used = job.table_bytes + (4 << job.table_bits) + job.edge_count * (4 + 8 * job.detail)
    used += job.state_count * (8 * job.words + 4 + 4 * job.detail)
    flags: int = (
        j.STATE_LIMIT * (job.state_count > job.max_states)
        | j.MEMORY_LIMIT * (used > job.max_bytes)
        | j.DEPTH_LIMIT * (job.depth > job.max_depth)
        | j.GAVE_UP * (job.state_count > job.give_up_at)
    )
    return flags


@compiled
def _search(job: Any) -> int:
    levels, most_new = int64s(job.levels), j.BATCH + job.most_moves
    while job.cursor < job.state_count and not job.stop:
        if job.cursor == levels[job.depth + 1]:
            job.depth += 1
            levels[job.depth + 1] = job.state_count
        job.flags |= _limit_reached(job)
        if job.flags & j.LIMITS:
            break
        states = job.state_count + most_new
        if states >= job.state_room or job.edge_count + most_new > job.edge_room:
            return j.NO_ROOM
        # A table that fits the cache can afford to be emptier.
        if states << (2 if job.table_bits < 19 else 1) > 1 << job.table_bits:
            bits = job.table_bits + (2 if job.table_bits < 23 else 1)
            if 1 << bits > job.table_room:
                return j.NO_ROOM
            job.table_bits, job.phase = bits, j.REHASH
            return GO_ON
        if job.words == 2:  # the usual width, worth a copy in which it is a constant
            _expand_batch(job, 2)
        else:
            _expand_batch(job, job.words)
        if job.miss_count:
            return j.MISSING
        if job.fresh:
            return j.VIOLATED
    job.phase = j.SORT
    return GO_ON


@compiled
def _sort(job: Any) -> None:
    """Kahn's algorithm, in the memory of the hash table. The order lands in its second half."""
    offsets, edges, count = uint32s(job.offsets), int32s(job.edges), job.state_count
    waiting, order = uint32s(job.table), uint32s(job.table + 4 * count)
    for state in range(job.cursor, count):  # those that a limit left unexpanded
        offsets[state + 1] = job.edge_count
    for state in range(count):
        waiting[state] = 0
    for edge in range(job.edge_count):
        waiting[edges[edge]] += 1
    order[0] = 0
    done, ready = 0, np.int64(waiting[0] == 0)
    while done < ready and not job.stop:
        state = order[done]
        done += 1
        for edge in range(offsets[state], offsets[state + 1]):
            target = edges[edge]
            left = waiting[target] - 1
            waiting[target], order[ready] = left, target
            ready += left == 0
    if ready < count:
        job.flags |= j.CYCLIC


@compiled
def _count(job: Any) -> int:
    """For each state: the least and most messages on the way to an end, and the maximal runs."""
    offsets, edges, sent = uint32s(job.offsets), int32s(job.edges), int32s(job.edge_sent)
    order, marks = uint32s(job.table + 4 * job.state_count), int32s(job.marks)
    tallies, width = int64s(job.tallies), 2 + job.limbs
    for index in range(job.state_count - 1, -1, -1):
        if job.stop:
            return j.STOPPED
        state = order[index]
        at = state * width
        is_end = marks[state] & j.AT_REST and marks[state] & j.OWES_RESULT
        tallies[at], tallies[at + 1] = (0, 0) if is_end else (j.NEVER, -j.NEVER)
        for limb in range(2, width):
            tallies[at + limb] = limb == 2 and offsets[state] == offsets[state + 1]
        for edge in range(offsets[state], offsets[state + 1]):
            after, carry = edges[edge] * width, 0
            tallies[at] = min(tallies[at], tallies[after] + sent[edge])
            tallies[at + 1] = max(tallies[at + 1], tallies[after + 1] + sent[edge])
            for limb in range(2, width):
                carry += tallies[at + limb] + tallies[after + limb]
                tallies[at + limb] = carry & ((1 << j.LIMB_BITS) - 1)
                carry >>= j.LIMB_BITS
            if carry:
                return j.OVERFLOW
    return j.DONE


def run(job: Any) -> int:
    """The entry point. Goes on from `job.phase` until it has something to tell Python."""
    if job.phase == j.COUNT:
        return _count(job)
    while job.ring_index < job.ring_count:
        if job.stop:
            return j.STOPPED
        if job.phase == j.BEGIN_RING:
            _begin_ring(job)
            job.phase = j.REHASH
        elif job.phase == j.REHASH:
            _rehash(job)
            job.phase = j.SEARCH
        elif job.phase == j.SEARCH:
            reason = _search(job)
            if reason != GO_ON:
                return reason
        else:
            _sort(job)
            if job.stop:
                return j.STOPPED
            if job.detail or job.flags & job.attention:
                return j.RING_ENDED
            job.total_states += job.state_count
            job.total_edges += job.edge_count
            job.ring_index += 1
            job.state_count, job.edge_count, job.phase = 0, 0, j.BEGIN_RING
    return j.DONE


def compile_to_llvm() -> tuple[str, str]:
    """The kernel as LLVM IR, and the name of its entry point there."""
    signature = numba.types.int64(JOB)  # a record is passed as its address
    function = numba.cfunc(signature, error_model="numpy", _nrt=False)(run)
    return function.inspect_llvm(), function.native_name
