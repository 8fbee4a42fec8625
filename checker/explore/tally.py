"""What the search of some rings found, as plain data that adds up in any grouping."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from checker.explore import flags as f
from model.handlers import Trait
from model.parts.part import Action
from model.rings import Ring
from model.runs.execution import Execution
from model.runs.trace import Trace
from model.system import System


class Witness(NamedTuple):
    """A counterexample. The least is the one to show: the shortest, then of the earliest ring."""

    length: int
    rank: int
    ring: Ring
    choices: tuple[int, ...]  # which of the model's options each step takes
    loop: int | None

    @classmethod
    def of(cls, system: System, rank: int, actions: list[Action], loop: int | None) -> "Witness":
        execution, choices = Execution(system), []
        for action in actions:
            options = execution.options()
            choices.append([step.action for step in options].index(action))
            execution.take(options[choices[-1]])
        return cls(len(actions), rank, system.ring, tuple(choices), loop)

    def trace(self, system: System, violates: str | None) -> Trace:
        execution, steps = Execution(system), []
        for choice in self.choices:
            steps.append(execution.options()[choice])
            execution.take(steps[-1])
        return Trace(system, tuple(steps), self.loop, violates)


@dataclass
class Tally:
    rings: int = 0  # searched to the end
    states: int = 0
    transitions: int = 0
    flags: int = 0
    counted_rings: int = 0
    runs: int = 0
    least: int = f.NEVER
    most: int = -f.NEVER
    expected_rings: int = 0  # whose expected messages are known
    least_expected: float = math.inf
    most_expected: float = -math.inf
    unreduced_rings: int = 0  # searched in full although a reduction was asked for
    interrupted: bool = False
    out_of_time: bool = False
    lost: str = ""  # why a cluster left some rings unsearched, as a sentence
    looks_unbounded: bool = False
    out_of_facts: bool = False
    shown: frozenset[Trait] = frozenset()
    struck: frozenset[str] = frozenset()  # the faults that happened in some run
    witnesses: dict[str, Witness] = field(default_factory=dict)

    @property
    def ends_the_sweep(self) -> bool:
        return self.interrupted or bool(self.flags & f.LIMITS)

    def offer(self, name: str, witness: Witness) -> None:
        if name not in self.witnesses or witness[:2] < self.witnesses[name][:2]:
            self.witnesses[name] = witness

    def count(self, least: int, most: int, runs: int) -> None:
        self.counted_rings += 1
        self.runs += runs
        self.least, self.most = min(self.least, least), max(self.most, most)

    def expect(self, least: float, most: float) -> None:
        self.expected_rings += 1
        self.least_expected = min(self.least_expected, least)
        self.most_expected = max(self.most_expected, most)

    def add(self, other: "Tally") -> None:
        for name, theirs in vars(other).items():
            if name == "flags" or isinstance(theirs, bool | frozenset):
                setattr(self, name, getattr(self, name) | theirs)
            elif name.startswith(("least", "most")):
                pick = min if name.startswith("least") else max
                setattr(self, name, pick(getattr(self, name), theirs))
            elif name != "witnesses":
                setattr(self, name, getattr(self, name) + theirs)
        for name, witness in other.witnesses.items():
            self.offer(name, witness)
