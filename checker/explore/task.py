"""What to search: one ring, or every ring of some ids, addressed by rank."""

from dataclasses import dataclass
from functools import cached_property

from model.handlers import Handlers
from model.rings import Ring, arrangements, count_rings
from model.scenario import Scenario
from model.setting import NO_AIM, Aim
from model.system import System


@dataclass(frozen=True)
class Task:
    handlers: Handlers
    ids: Ring
    every_order: bool
    scenario: Scenario
    count: bool  # interleavings and messages
    reduce: bool
    max_states: int
    max_bytes: int  # for one worker
    aim: Aim = NO_AIM
    memory_source: str = ""  # what sets `max_bytes`
    # If only shorter counterexamples than these are of interest: their lengths, by property.
    to_beat: dict[str, int] | None = None
    may_spawn: bool = False  # processes, where threads would wait for each other

    def system(self, ring: Ring) -> System:
        return System(self.handlers, ring, self.scenario, self.aim)

    @cached_property
    def first_system(self) -> System:
        return self.system(self.ring_of(self.orders(0, 1)[0]))

    @property
    def ring_count(self) -> int:
        return count_rings(len(self.ids)) if self.every_order else 1

    def orders(self, first: int, stop: int) -> list[Ring]:
        """Rings by rank, each id given as its place among the sorted ids."""
        if self.every_order:
            return list(arrangements(range(len(self.ids)), first, stop))
        place = {id: index for index, id in enumerate(sorted(self.ids))}
        top = self.ids.index(max(self.ids))  # the reduction does best with the largest first
        return [tuple(place[id] for id in self.ids[top:] + self.ids[:top])]

    def ring_of(self, order: Ring) -> Ring:
        ids = sorted(self.ids)
        return tuple(ids[place] for place in order) if self.every_order else self.ids
