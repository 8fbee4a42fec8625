"""What the nodes logged, whatever the format."""

from array import array
from collections import Counter
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, Final, NamedTuple, TypeAlias

START: Final = "start"
SEND: Final = "send"
RECEIVE: Final = "receive"
LEADER: Final = "leader"
EXIT: Final = "exit"

Event: TypeAlias = tuple[str, Any]  # its kind, and the message or the leader's id


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


class NodeLog:
    """One node's events, in its own order."""

    __slots__ = ("blank", "disclaims", "events", "exit", "id", "leaderless", "places")

    def __init__(self, id: int) -> None:
        self.id = id
        self.events: list[Event] = []
        self.places = array("Q")  # of each event, as `Logs.pack` gives it
        self.exit: int | None = None  # the place where it ended of its own accord
        self.leaderless: int | None = None  # the place of its last word on the leader, if "none"
        self.blank = 0  # the last place where a send or receipt leaves `leader` empty
        self.disclaims = 0  # the last place where it says that it does not lead

    def has(self, kind: str) -> bool:
        return kind in map(itemgetter(0), self.events)

    def sends(self) -> list[Any]:
        return [message for kind, message in self.events if kind is SEND]


@dataclass
class Logs:
    files: list[str] = field(default_factory=list)
    nodes: dict[int, NodeLog] = field(default_factory=dict)
    links: dict[tuple[int, int], int] = field(default_factory=dict)  # the first place of each
    torn: list[Place] = field(default_factory=list)  # last lines that break off
    silent: set[int] = field(default_factory=set)  # have a file of their own, with no event
    booted: set[int] = field(default_factory=set)  # in the reference runner's own format
    skipped: Counter[str] = field(default_factory=Counter)  # lines that are no event, by sort
    names_leaders: bool = False
    tracking: set[str] = field(default_factory=set)  # kinds of event that also name a leader
    guessed: bool = False  # whose log a file is
    assumed: list[str] = field(default_factory=list)  # what the logs leave to be worked out

    def node(self, id: int) -> NodeLog:
        if id not in self.nodes:
            self.nodes[id] = NodeLog(id)
        return self.nodes[id]

    @property
    def event_count(self) -> int:
        return sum(len(node.events) for node in self.nodes.values())

    @staticmethod
    def pack(file_number: int, line: int) -> int:
        return file_number << 40 | line

    def place(self, packed: int) -> Place:
        file_number, line = divmod(packed, 1 << 40)
        return Place(self.files[file_number], line)
