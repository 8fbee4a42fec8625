"""The kernel: a breadth-first search over integer tables, compiled by Numba.

States are stored whole. The hash table holds only their numbers, with spare hash bits as a first
filter. Every edge is kept, so that a topological sort can tell whether there is a cycle.

The search takes a batch of states through three passes: list the moves, make the successors, store
them. Only the last changes the graph, so when a table entry is missing the kernel returns, Python
fills it in, and the first two passes start over. For the same reason one thread can prepare a batch
while another stores the one before.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from checker.explore import job as j
from checker.explore.intrinsics import int32s, int64s, prefetch, times, top_bits, uint32s

F = TypeVar("F", bound=Callable[..., Any])
_NO_NEWS = -1


def compiled(function: F) -> F:
    """Without Numba's runtime, so that the machine code stands alone."""
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, numba.njit(error_model="numpy", forceinline=True, **options)(function))


@compiled
def _hash(words: Any, first: int, count: int) -> Any:
    mixed = 0
    for index in range(first, first + count):
        mixed = times(mixed ^ words[index], j.MULTIPLIER)
        mixed ^= top_bits(mixed, 32)
    return times(mixed, j.MULTIPLIER)


@compiled
def _miss(batch: Any, kind: int, first: int, second: int, third: int) -> None:
    if batch.miss_count < j.MAX_MISSES:
        misses, at = int64s(batch.misses), batch.miss_count * j.MISS_SIZE
        misses[at], misses[at + 1], misses[at + 2], misses[at + 3] = kind, first, second, third
        batch.miss_count += 1


@compiled
def _code(slots: Any, slot: int, states: Any, first_word: int) -> Any:
    at = slot * j.SLOT_SIZE
    word = states[first_word + slots[at + j.SLOT_WORD]]
    return top_bits(word, slots[at + j.SLOT_SHIFT]) & slots[at + j.SLOT_MASK]


@compiled
def _change(slots: Any, slot: int, states: Any, first_word: int, change: Any) -> None:
    at = slot * j.SLOT_SIZE
    states[first_word + slots[at + j.SLOT_WORD]] ^= change << slots[at + j.SLOT_SHIFT]


@compiled
def _verdict(job: Any, batch: Any, first: int, second: int, third: int) -> Any:
    verdicts, mask = int64s(job.verdicts), (1 << job.verdict_bits) - 1
    index = top_bits(times(first ^ second ^ third, j.MULTIPLIER), 64 - job.verdict_bits)
    while True:
        at = index * j.CELL_SIZE
        if verdicts[at] == 0:
            _miss(batch, j.MISSING_VERDICT, first, second, third)
            return 0
        if (verdicts[at + 1] ^ first) | (verdicts[at + 2] ^ second) | (verdicts[at + 3] ^ third):
            index = (index + 1) & mask
        else:
            return verdicts[at]


@compiled
def _is_queue(job: Any, slot: int, queued: bool) -> Any:
    return queued and slot & 1 and slot < 2 * job.ring_size


@compiled
def _bucket(queue: int, last: int) -> Any:
    """Near the parent, so that the table takes memory only as the queues do."""
    row = (queue + top_bits(times(last, j.MULTIPLIER), 48)) & (j.MAX_QUEUES - 1)
    return row * j.QUEUE_SIZE + j.BUCKET


@compiled
def _longer(queues: Any, queue: int, last: int) -> Any:
    """The queue with one more message, or 0 if it has not been made."""
    found = queues[_bucket(queue, last)] if queue else last
    while found:
        at = found * j.QUEUE_SIZE
        if queues[at + j.PARENT] == queue and queues[at + j.LAST] == last:
            break
        found = queues[at + j.NEXT]
    return found


@compiled
def _append(queues: Any, queue: int, last: int) -> Any:
    """Makes the longer queue, and first its tails. 0 if there is no room."""
    while True:
        longer = _longer(queues, queue, last)
        count = queues[j.NEXT]
        if longer or count == j.MAX_QUEUES:
            return longer
        parent = queue
        while not _longer(queues, queues[parent * j.QUEUE_SIZE + j.TAIL], last):
            parent = queues[parent * j.QUEUE_SIZE + j.TAIL]
        old, new, bucket = parent * j.QUEUE_SIZE, count * j.QUEUE_SIZE, _bucket(parent, last)
        queues[new + j.HEAD] = queues[old + j.HEAD]
        queues[new + j.TAIL] = _longer(queues, queues[old + j.TAIL], last)
        queues[new + j.PARENT], queues[new + j.LAST] = parent, last
        queues[new + j.LENGTH] = queues[old + j.LENGTH] + 1
        queues[new + j.NEXT], queues[bucket] = queues[bucket], count
        queues[j.NEXT] = count + 1


@compiled
def _ample_slot(job: Any, first_word: int) -> int:
    """The slot whose moves a reduced search follows: any with a most urgent duty would be sound.

    Going against the flow from the first process drains each link before more is put on it.
    """
    slots, states, size = int64s(job.slots), int64s(job.states), job.ring_size
    ring = int32s(job.rings + 4 * job.ring_index * size)
    chosen, lowest = -1, j.NO_DUTY
    for position in range(size, 0, -1):
        slot = ring[position if position < size else 0]
        cells = int64s(slots[slot * j.SLOT_SIZE + j.SLOT_CELLS])
        duty = cells[_code(slots, slot, states, first_word) * j.CELL_SIZE] >> j.DUTY_SHIFT
        if duty < lowest:
            chosen, lowest = slot, duty
    return chosen


@compiled
def _list_moves(job: Any, batch: Any, words: int, queued: bool) -> tuple[int, int]:
    """Takes one more piece of states. Returns the batch's counts of states and moves with it."""
    slots, states = int64s(job.slots), int64s(job.states)
    moves, origins = int32s(batch.moves), int32s(batch.origins)
    verdicts, duties = int64s(batch.verdicts), int32s(batch.duties)
    cursor, slot_count, reduce = batch.first, job.slot_count, job.reduce
    taken, listed = batch.taken, batch.listed
    available, enough = min(batch.stop - cursor, taken + j.PIECE), listed + j.PIECE
    while taken < available and listed < enough:
        first_word = (cursor + taken) * words
        ample = _ample_slot(job, first_word) if reduce else -1
        facts0 = facts1 = facts2 = 0
        for slot in range(slot_count):
            cells = int64s(slots[slot * j.SLOT_SIZE + j.SLOT_CELLS])
            code = _code(slots, slot, states, first_word)
            if _is_queue(job, slot, queued):
                code = int32s(job.queues)[code * j.QUEUE_SIZE + j.HEAD]
            at = code * j.CELL_SIZE
            about = cells[at]
            facts0 |= cells[at + 1]
            facts1 |= cells[at + 2]
            facts2 |= cells[at + 3]
            if about == j.UNEXPANDED:
                _miss(batch, j.MISSING_MOVES, slot, code, 0)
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
        verdicts[taken] = _verdict(job, batch, facts0, facts1, facts2)
        duties[taken] = j.NO_DUTY
        taken += 1
    return taken, listed


@compiled
def _make_successors(job: Any, batch: Any, words: int, queued: bool, listed: int) -> None:
    slots, states, made = int64s(job.slots), int64s(job.states), int64s(batch.states)
    records, effects, route = int32s(job.records), int32s(job.effects), int32s(job.route)
    moves, origins = int32s(batch.moves), int32s(batch.origins)
    all_flags, all_sent = int32s(batch.flags), int32s(batch.sent)
    duties, chain, reactions = int32s(batch.duties), int32s(batch.chain), int64s(job.reactions)
    queues = int32s(job.queues)
    cursor, drop, mask = batch.first, 64 - job.reaction_bits, (1 << job.reaction_bits) - 1
    for index in range(batch.listed, listed):
        origin, move, first_word = origins[index], moves[index] * j.RECORD_SIZE, index * words
        for word in range(words):
            made[first_word + word] = states[(cursor + origin) * words + word]
        slot, change = records[move + j.SLOT], np.int64(records[move + j.CHANGE])
        if _is_queue(job, slot, queued):
            code = _code(slots, slot, made, first_word)
            change = code ^ queues[code * j.QUEUE_SIZE + j.TAIL]
        _change(slots, slot, made, first_word, change)
        flags, sent = np.int64(records[move + j.FLAGS]), np.int64(records[move + j.SENT])
        # A move has at least one effect, if only an idle one: again, one branch less.
        effect, end = np.int64(records[move + j.FIRST_EFFECT]), records[move + j.END_EFFECT]
        chained = served = 0
        while True:
            slot = route[effects[effect]]
            code = _code(slots, slot, made, first_word)
            if _is_queue(job, slot, queued):
                longer = _append(queues, code, effects[effect + 1])
                if not longer:
                    _miss(batch, j.MISSING_QUEUE, 0, 0, 0)
                flags |= j.LINK_BOUND * (
                    queues[longer * j.QUEUE_SIZE + j.LENGTH] > queues[j.LENGTH]
                )
                answer = code ^ longer
            else:
                key = (
                    (slot + 1) << j.KEY_SLOT_SHIFT | code << j.KEY_CODE_SHIFT | effects[effect + 1]
                )
                at = top_bits(times(key, j.MULTIPLIER), drop)
                while reactions[2 * at] != key and reactions[2 * at] != 0:
                    at = (at + 1) & mask
                if reactions[2 * at] != key:
                    _miss(batch, j.MISSING_REACTION, slot, code, effects[effect + 1])
                    break
                answer = reactions[2 * at + 1]
            _change(slots, slot, made, first_word, answer & 0xFFFFFFFF)
            record = (answer >> 32) * j.RECORD_SIZE
            if record:
                flags |= records[record + j.FLAGS]
                sent += records[record + j.SENT]
                if flags & j.REFUSED:
                    break
                if records[record + j.FIRST_EFFECT] < records[record + j.END_EFFECT]:
                    chain[chained] = record
                    chained += 1
            effect += 2
            if effect == end:
                if served == chained:
                    break
                effect = records[chain[served] + j.FIRST_EFFECT]
                end = records[chain[served] + j.END_EFFECT]
                served += 1
        all_flags[index] = flags | records[move + j.TIER] << j.TIER_SHIFT
        all_sent[index] = sent
        if not flags & j.REFUSED:
            duties[origin] = min(duties[origin], records[move + j.DUTY])


@compiled
def _prepare(job: Any, batch: Any, words: int, queued: bool, wanted: int) -> None:
    """Adds pieces to the batch until it has `wanted` entries, or a table entry is missing."""
    made, hashes = int64s(batch.states), int64s(batch.hashes)
    batch.miss_count = 0
    while batch.first + batch.taken < batch.stop and max(batch.taken, batch.listed) < wanted:
        taken, listed = _list_moves(job, batch, words, queued)
        _make_successors(job, batch, words, queued, listed)
        if batch.miss_count:
            return
        for index in range(batch.listed, listed):
            hashes[index] = _hash(made, index * words, words)
        batch.taken, batch.listed = taken, listed


@compiled
def _blame(job: Any, properties: int, state: int, length: int) -> None:
    shortest, culprits = int64s(job.shortest), int64s(job.culprits)
    for bit in range(j.MAX_PROPERTIES):
        if (properties >> bit) & 1 and length < shortest[bit]:
            shortest[bit], culprits[bit] = length, state
            job.fresh |= 1 << bit


@compiled
def _judge_states(job: Any, batch: Any) -> None:
    verdicts, duties = int64s(batch.verdicts), int32s(batch.duties)
    for index in range(batch.taken):
        verdict, at_rest = verdicts[index], duties[index] == j.NO_DUTY
        broken = (verdict >> j.ALWAYS_SHIFT | verdict * at_rest) & j.PROPERTY_BITS
        if broken:
            _blame(job, broken, job.cursor + index, job.depth)
        if job.detail:
            int32s(job.marks)[job.cursor + index] = verdict | j.AT_REST * at_rest


@compiled
def _store(job: Any, batch: Any, words: int) -> None:
    _judge_states(job, batch)
    states, made, hashes = int64s(job.states), int64s(batch.states), int64s(batch.hashes)
    table, offsets, edges = uint32s(job.table), uint32s(job.offsets), int32s(job.edges)
    origins, all_flags, duties = int32s(batch.origins), int32s(batch.flags), int32s(batch.duties)
    cursor, count, edge, detail = job.cursor, job.state_count, job.edge_count, job.detail
    taken, bits, base = batch.taken, job.table_bits, job.table
    mask = (1 << bits) - 1
    tag_mask = 0xFFFFFFFF ^ mask
    for index in range(taken):
        offsets[cursor + index + 1] = 0
    for index in range(batch.listed):
        prefetch(base + 4 * top_bits(hashes[index + j.PREFETCH_DISTANCE], 64 - bits))
        origin, flags = origins[index], all_flags[index] & ((1 << j.TIER_SHIFT) - 1)
        if all_flags[index] >> j.TIER_SHIFT > duties[origin]:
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
            int32s(job.edge_moves)[edge] = int32s(batch.moves)[index]
            int32s(job.edge_sent)[edge] = int32s(batch.sent)[index]
        edge += 1
        offsets[cursor + origin + 1] = edge
    for index in range(cursor, cursor + taken):
        offsets[index + 1] = max(offsets[index + 1], offsets[index])
    job.cursor, job.state_count, job.edge_count = cursor + taken, count, edge


@compiled
def _work_on(job: Any, batch: Any, words: int, queued: bool, wanted: int, store: bool) -> None:
    if wanted:
        _prepare(job, batch, words, queued, wanted)
    if store and not batch.miss_count:
        _store(job, batch, words)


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
    first, apart = job.ring_index * size, job.queues != 0  # whether a link has its own slot
    for position in range(size):  # after the slots and the idle one come the links out of each
        sender, receiver = ring[first + position], ring[first + (position + 1) % size]
        route[job.slot_count + 1 + (sender << apart)] = (receiver << apart) + apart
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
def _find_batch(job: Any, batch: Any) -> int:
    """Points the batch at the next states, if all is set for them, or else changes the phase."""
    levels = int64s(job.levels)
    if job.cursor == levels[job.depth + 1] < job.state_count:
        job.depth += 1
        levels[job.depth + 1] = job.state_count
    if job.cursor < job.state_count:
        job.flags |= _limit_reached(job)
    if job.cursor == job.state_count or job.flags & j.LIMITS:
        job.phase = j.SORT
        return _NO_NEWS
    wide = job.paired and job.state_count - job.cursor > j.WIDE_FRONTIER
    job.most_new = j.WIDE_BATCH * wide + j.PIECE + job.most_moves
    states = job.state_count + job.most_new
    if states >= job.state_room or job.edge_count + job.most_new > job.edge_room:
        return j.NO_ROOM
    # A table that fits the cache can afford to be emptier.
    if states << (2 if job.table_bits < 19 else 1) > 1 << job.table_bits:
        job.table_bits += 2 if job.table_bits < 23 else 1
        job.phase = j.REHASH
        return _NO_NEWS
    batch.first, batch.stop, batch.taken, batch.listed = job.cursor, levels[job.depth + 1], 0, 0
    return j.WIDE if wide else _NO_NEWS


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
        if done + 16 < ready:  # this order jumps about in memory
            prefetch(job.offsets + 4 * order[done + 16])
            prefetch(job.edges + 4 * offsets[order[done + 8]])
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


@compiled
def _advance(job: Any, batch: Any) -> int:
    """Goes on from `job.phase` until there is news, or a batch to work on."""
    while job.ring_index < job.ring_count:
        if job.stop:
            return j.STOPPED
        if job.fresh:
            return j.VIOLATED
        if job.phase == j.BEGIN_RING:
            _begin_ring(job)
            job.phase = j.REHASH
        elif job.phase == j.REHASH:
            if 1 << job.table_bits > job.table_room:
                return j.NO_ROOM
            _rehash(job)
            job.phase = j.SEARCH
        elif job.phase == j.SEARCH:
            news = _find_batch(job, batch)
            if job.phase == j.SEARCH:
                return news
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


def run(command: int, job: Any, batch: Any) -> int:
    """The entry point."""
    if command == j.COUNT:
        return _count(job)
    wanted = j.WIDE_BATCH if command == j.PREPARE else int(command == j.GO_ON)
    while True:
        if command == j.GO_ON:
            news = _advance(job, batch)
            if news != _NO_NEWS:
                return news
        if job.words == 2 and not job.queues:  # the usual case, worth a copy with constants
            _work_on(job, batch, 2, False, wanted, command != j.PREPARE)
        else:
            _work_on(job, batch, job.words, job.queues != 0, wanted, command != j.PREPARE)
        if batch.miss_count:
            return j.MISSING
        if command != j.GO_ON:
            return j.DONE
