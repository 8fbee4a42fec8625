"""A node's state is all that has happened to it. Whatever it hides follows from that."""

from collections.abc import Collection
from dataclasses import dataclass, field

from checker.conformance.misbehaviour import Misbehaviour
from checker.conformance.wire import Input, Reply


@dataclass(eq=False, slots=True)
class NodeHistory:
    number: int
    me: int
    parent: "NodeHistory | None"
    last: Input
    lines: bytes  # for the last input; none where a new election is called
    members: Collection[int]  # of the rings for which it was first asked
    answer: Reply | None = None
    failure: Misbehaviour | None = None
    spent: int = 0  # of the message budget
    children: dict[Input, "NodeHistory"] = field(default_factory=dict)

    def steps(self) -> list["NodeHistory"]:
        """Its beginnings that end in a line for the program, shortest first."""
        steps: list[NodeHistory] = []
        step: NodeHistory | None = self
        while step:
            if step.lines:
                steps.append(step)
            step = step.parent
        return steps[::-1]

    def firings(self, timer: str) -> int:
        fired = Input("timeout", detail=timer)
        return sum(step.last == fired for step in self.steps())

    def transcript(self) -> list[str]:
        """The exact lines that bring a fresh copy of the program here."""
        return b"".join(step.lines for step in self.steps()).decode().splitlines()
