"""The first two passes over a batch: list the moves, and make the successors."""

from typing import Any

import numpy as np

from checker.explore import job as j
from checker.explore.kernel.intrinsics import int32s, int64s, times, top_bits
from checker.explore.kernel.queues import append, is_queue
from checker.explore.kernel.words import change_slot, code_in, compiled, hash_of


@compiled
def _miss(batch: Any, kind: int, first: int, second: int, third: int) -> None:
    if batch.miss_count < j.MAX_MISSES:
        misses, at = int64s(batch.misses), batch.miss_count * j.MISS_SIZE
        misses[at], misses[at + 1], misses[at + 2], misses[at + 3] = kind, first, second, third
        batch.miss_count += 1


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
        duty = cells[code_in(slots, slot, states, first_word) * j.CELL_SIZE] >> j.DUTY_SHIFT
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
            code = code_in(slots, slot, states, first_word)
            if is_queue(job, slot, queued):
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
        if is_queue(job, slot, queued):
            code = code_in(slots, slot, made, first_word)
            change = code ^ queues[code * j.QUEUE_SIZE + j.TAIL]
        change_slot(slots, slot, made, first_word, change)
        flags, sent = np.int64(records[move + j.FLAGS]), np.int64(records[move + j.SENT])
        # A move has at least one effect, if only an idle one: again, one branch less.
        effect, end = np.int64(records[move + j.FIRST_EFFECT]), records[move + j.END_EFFECT]
        chained = served = 0
        while True:
            slot = route[effects[effect]]
            code = code_in(slots, slot, made, first_word)
            if is_queue(job, slot, queued):
                longer = append(queues, code, effects[effect + 1])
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
            change_slot(slots, slot, made, first_word, answer & 0xFFFFFFFF)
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
def prepare(job: Any, batch: Any, words: int, queued: bool, wanted: int) -> None:
    """Adds pieces to the batch until it has `wanted` entries, or a table entry is missing."""
    made, hashes = int64s(batch.states), int64s(batch.hashes)
    batch.miss_count = 0
    while batch.first + batch.taken < batch.stop and max(batch.taken, batch.listed) < wanted:
        taken, listed = _list_moves(job, batch, words, queued)
        _make_successors(job, batch, words, queued, listed)
        if batch.miss_count:
            return
        for index in range(batch.listed, listed):
            hashes[index] = hash_of(made, index * words, words)
        batch.taken, batch.listed = taken, listed
