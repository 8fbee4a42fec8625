"""The fields of a state. Each holds the code of a cell: the values of one group of parts."""

from array import array
from collections.abc import Sequence

from checker.explore.cells import Cell, Cells
from checker.explore.explicit import job as j
from checker.explore.explicit.queues import Queues
from checker.explore.part_table import MAX_FACTS, Numbering, SharedNumbers, TooManyFacts
from model.system import System
from model.topology import Address
from spec.protocol import LEFT, RIGHT

WORD = (1 << 64) - 1


class Slot(Cells):
    def __init__(self, addresses: Sequence[Address], system: System, words: SharedNumbers) -> None:
        super().__init__(addresses, system, words)
        self.cells: Numbering[Cell] = Numbering()
        self.rows = array("Q")
        self.most_moves = 0
        self.code_of((0,) * len(addresses))

    @property
    def largest_code(self) -> int:
        return len(self.cells) - 1

    def code_of(self, cell: Cell) -> int:
        code = self.cells[cell]
        if code * j.CELL_SIZE == len(self.rows):
            facts = 0
            for part, value in zip(self.parts, cell, strict=True):
                facts |= part.facts[value]
            if facts >> MAX_FACTS:
                raise TooManyFacts
            self.rows.extend((WORD, facts & WORD, facts >> 64 & WORD, facts >> 128))
        return code

    def cell_of_row(self, row: int) -> Cell:
        return self.cells.listed[row]

    def cell_of_code(self, code: int) -> Cell:
        return self.cells.listed[code]


class QueueSlot(Slot):
    """A link whose code is one of `Queues`. It has a row for each head, and none for each value."""

    def __init__(self, link: Address, system: System, words: SharedNumbers, queues: Queues) -> None:
        super().__init__([link], system, words)
        self.queues = queues
        self.cover_heads()

    @property
    def largest_code(self) -> int:
        return j.MAX_QUEUES - 1

    def cover_heads(self) -> None:
        missing = len(self.queues.pushes) - len(self.rows) // j.CELL_SIZE
        self.rows.extend((WORD, 0, 0, 0) * missing)

    def code_of(self, cell: Cell) -> int:
        return 0

    def cell_of_row(self, row: int) -> Cell:
        return self._after([self.queues.pushes.listed[row]] if row else [])

    def cell_of_code(self, code: int) -> Cell:
        return self._after(list(self.queues.contents(code)))

    def _after(self, pushes: list[int]) -> Cell:
        value = 0
        for push in pushes:
            entry = self.parts[0].react(value, push)
            assert entry is not None
            value = entry.value
        return (value,)


def make_slots(system: System, words: SharedNumbers, queues: Queues | None) -> list[Slot]:
    """The processes come first, by rising id, each on a one-way ring with the link into it.

    That link shares the process's slot, so that a delivery needs two look-ups, or has the next one.
    Where a process has more links, their combinations would be too many to tabulate.
    """
    slots: list[Slot] = []
    for address in system.parts:
        if address.kind == "process" and system.topology.two_way:
            links = (Address("link", address.id, side=side) for side in (LEFT, RIGHT))
            slots += (Slot([each], system, words) for each in (address, *links))
        elif address.kind == "process" and not system.topology.addressed:
            link = Address("link", address.id)
            slots.append(Slot([address] if queues else [address, link], system, words))
            if queues:
                slots.append(QueueSlot(link, system, words, queues))
        elif address.kind != "link" or system.topology.addressed:
            slots.append(Slot([address], system, words))
    return slots
