"""The integer tables that the kernel walks, filled from the model as the kernel asks."""

from array import array
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from checker.explore import flags as f
from checker.explore.explicit import job as j
from checker.explore.explicit.queues import Queues
from checker.explore.explicit.slots import WORD, QueueSlot, make_slots
from checker.explore.lookup import Lookup
from checker.explore.part_table import Entry, Lore, Numbering, SharedNumbers
from model.parts.part import Action, Handled
from model.system import System
from model.topology import NEXT_LINK, PREVIOUS_LINK, Address

_BYTES_AN_ENTRY = 600  # with the Python objects behind it


class Label(NamedTuple):
    """What a move's record stands for."""

    action: Action
    obligatory: bool
    handled: Handled | None  # known only if the process is in the move's own slot


class Tables:
    def __init__(self, system: System, with_queues: bool, lore: Lore) -> None:
        self.system = system
        self.vocabulary = SharedNumbers(system, lore)
        self.queues = Queues(system.scenario.link_limit(len(system.ring))) if with_queues else None
        self.slots = make_slots(system, self.vocabulary, self.queues)
        self._queue_slots = {n: x for n, x in enumerate(self.slots) if isinstance(x, QueueSlot)}
        self.most_moves = 0  # of any state
        # How many slots a process and the links into it take, if rings differ only in routing.
        self.stride = 3 if system.topology.two_way else 2 if with_queues else 1
        self.place = {
            address: (number, index)
            for number, slot in enumerate(self.slots)
            for address, index in slot.index.items()
        }
        self.records = array("i", [0] * j.RECORD_SIZE)  # record 0 stands for "nothing more"
        self.labels: dict[int, Label] = {}
        self.reactions = Lookup(2)
        self.verdicts = Lookup(j.CELL_SIZE)
        # A request is an effect, and the part of a slot that it is for.
        self._requests: Numbering[tuple[int, int]] = Numbering()
        self.effects = array("i")

    @property
    def is_full(self) -> bool:
        """Whether the next answers might not fit the fields of a key."""
        return max(len(self.labels), len(self.reactions), len(self._requests)) > j.MAX_ENTRIES

    @property
    def size_in_bytes(self) -> int:
        return (len(self.labels) + len(self.reactions)) * _BYTES_AN_ENTRY

    def decode(self, codes: Iterable[int]) -> dict[Address, Hashable]:
        return {
            address: part.values.listed[value]
            for slot, code in zip(self.slots, codes, strict=True)
            for address, part, value in zip(
                slot.addresses, slot.parts, slot.cell_of_code(code), strict=True
            )
        }

    def actions(self, number: int, code: int) -> list[Action]:
        """Of the moves of a cell, if it has been expanded."""
        about = self.slots[number].rows[code * j.CELL_SIZE]
        if about == WORD:
            return []
        count, first = divmod(about % (1 << j.DUTY_SHIFT), 1 << j.MOVES_SHIFT)
        return [self.labels[record].action.whole for record in range(first, first + count)]

    def fill(self, misses: Iterable[tuple[int, ...]]) -> set[int]:
        """Returns the slots that may have grown."""
        grown = set(self._queue_slots)
        for kind, first, second, third in misses:
            if kind == j.MISSING_REACTION:
                self._react(first, second, third)
                grown.add(first)
            elif kind == j.MISSING_MOVES:
                self._expand(first, second)
                grown.add(first)
            elif kind == j.MISSING_VERDICT:
                self._judge(first, second, third)
            else:
                raise MemoryError
        for slot in self._queue_slots.values():
            slot.cover_heads()
        return grown

    def _expand(self, number: int, code: int) -> None:
        slot = self.slots[number]
        cell = slot.cell_of_row(code)
        first, lowest = len(self.records) // j.RECORD_SIZE, j.NO_DUTY
        count = 0
        for index in range(len(slot.parts)):
            for move, after, entry in slot.moves(cell, index):
                duty = move.duty if move.obligatory else j.NO_DUTY
                record = self._record(number, code ^ slot.code_of(after), entry, move.tier, duty)
                self.labels[record] = Label(move.action, move.obligatory, entry.handled)
                count, lowest = count + 1, min(lowest, duty)
        if count > slot.most_moves:
            self.most_moves += count - slot.most_moves
            slot.most_moves = count
        slot.rows[code * j.CELL_SIZE] = first | count << j.MOVES_SHIFT | lowest << j.DUTY_SHIFT

    def _react(self, number: int, code: int, request: int) -> None:
        slot = self.slots[number]
        cell = slot.cell_of_row(code)
        index, effect = self._requests.listed[request]
        entry = slot.parts[index].react(cell[index], effect)
        settled = entry and slot.settle(cell, index, entry)
        change = code ^ slot.code_of(settled[0]) if settled else 0
        entry = settled[1] if settled else Entry(code, [], f.REFUSED, 0, None)
        plain = not (entry.effects or entry.flags or entry.sent)
        record = 0 if plain else self._record(number, change, entry, 0, 0)
        key = (number + 1) << j.KEY_SLOT_SHIFT | code << j.KEY_CODE_SHIFT | request
        self.reactions.add(key, (key, record << 32 | change))

    def _record(self, number: int, change: int, entry: Entry, tier: int, duty: int) -> int:
        first = len(self.effects)
        for address, effect in entry.effects:
            if address is NEXT_LINK or address is PREVIOUS_LINK:  # the kernel routes these
                target = len(self.slots) * (1 + (address is PREVIOUS_LINK)) + number
                index = int(self.stride == 1)  # in its receiver's slot, a link is second
            else:
                target, index = self.place[address]
            queued = self.queues and address is NEXT_LINK and self.queues.alone(effect)
            self.effects.extend((target, queued or self._requests[index, effect]))
        flags = entry.flags | tier << j.TIER_SHIFT
        self.records.extend((change, number, flags, entry.sent, first, len(entry.effects), duty, 0))
        return len(self.records) // j.RECORD_SIZE - 1

    def _judge(self, first: int, second: int, third: int) -> None:
        verdict = j.JUDGED | self.vocabulary.verdict(first | second << 64 | third << 128)
        self.verdicts.add(first ^ second ^ third, (verdict, first, second, third))
