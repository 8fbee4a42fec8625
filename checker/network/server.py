"""What the processes of one network agree on, and what nodes and the resource have in common."""

import asyncio
import signal
import socket
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from checker.network.events import EventLog
from checker.network.transport import Inbox, Peer
from model.files.codec import Codec
from model.files.protocol_loader import source_of
from model.files.trace_file import options_to_json
from model.handlers import Handlers
from model.setting import runs_on_ids_alone
from model.system import System
from spec.protocol import Message

MAX_GARBAGE_EVENTS = 100


@dataclass(frozen=True)
class Network:
    system: System  # the protocol, the ring and the initiators
    ports: Mapping[int | None, int]  # by id; None is the resource
    name: str = ""  # only processes with the same name talk to each other
    given_tick: float | None = None
    version: int = 0  # of the membership

    @property
    def label(self) -> str:
        return f"{self.system.protocol.name} {self.name}".strip()

    def description(self) -> dict[str, Any]:
        """For a `boot` line: all that `validate` needs to build the same ring in the model."""
        protocol = self.system.protocol
        optional = {"options": options_to_json(protocol), "membership": self.version}
        fields: dict[str, Any] = {"protocol": protocol.name}
        fields |= {name: value for name, value in optional.items() if value}
        if source_of(protocol):
            fields["built_in"] = False
        # A plain ring shows in its successors, and a long one would repeat itself in every log.
        if not runs_on_ids_alone(protocol):
            fields["ring"] = self.system.ring
        return fields

    @property
    def tick(self) -> float:
        """The seconds of a timer of length 1. By default a large ring gets more time.

        Heartbeats go between all pairs, and one machine has to carry them all.
        """
        return self.given_tick or max(1, len(self.system.ring) ** 2 / 200)

    @property
    def patience(self) -> float:
        """How long a sender waits for an acknowledgement."""
        return self.tick / 2

    @property
    def pulse(self) -> float:
        """The time between heartbeats."""
        return self.tick / 5


class Server(ABC):
    """A process with a port and a log. Each step runs to its end before another begins."""

    def __init__(
        self, network: Network, me: int | None, senders: Collection[Peer], log: EventLog
    ) -> None:
        self.network, self.log = network, log
        self.protocol = network.system.protocol
        self.codec = Codec(self.protocol)
        self._inbox = Inbox(network.label, me, senders, self.codec, self._deliver, self._garbage)
        self._garbage_events = 0
        self.forget_answers()

    @abstractmethod
    def boot(self, port: int) -> None: ...

    @abstractmethod
    def receive(self, sender: int, message: Message, is_heartbeat: bool) -> None: ...

    def forget_answers(self) -> None:
        """`Handlers` keeps every answer, which a process that runs for months must not."""
        self.ask = Handlers(self.protocol).ask

    def guarded(self, step: Callable[..., None], *args: Any) -> bool:
        """Takes the step unless the process is stopping. A step that fails stops it."""
        if self._ending.done():
            return False
        try:
            step(*args)
        except Exception as error:
            self._ending.set_exception(error)
            return False
        return True

    def _deliver(self, sender: int, message: Message, is_heartbeat: bool) -> bool:
        return self.guarded(self.receive, sender, message, is_heartbeat)

    def _garbage(self, reason: str) -> None:
        self._garbage_events += 1
        if self._garbage_events <= MAX_GARBAGE_EVENTS:
            self.guarded(lambda: self.log.write("garbage", reason=reason))

    def end(self, reason: str) -> None:
        if not self._ending.done():
            self._ending.set_result(reason)

    async def serve(
        self, listener: socket.socket, timeout: float | None = None, lifeline: int | None = None
    ) -> str:
        """Runs until there is a reason to end: `finished`, `signal`, `timeout` or `launcher`.

        The last is the end of the pipe `lifeline`, which comes however the launcher dies.
        """
        loop = asyncio.get_running_loop()
        self._ending: asyncio.Future[str] = loop.create_future()
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, self.end, "signal")
        if lifeline is not None:
            loop.add_reader(lifeline, self.end, "launcher")
        if timeout is not None:
            loop.call_later(timeout, self.end, "timeout")
        self.guarded(self.boot, listener.getsockname()[1])
        server = await self._inbox.open(listener)
        try:
            reason = await self._ending
        finally:
            server.close()
            self.close()
        self.log.write("exit" if reason == "finished" else "stop", reason=reason)
        return reason

    def close(self) -> None:  # noqa: B027
        """Lets go of what `boot` and the steps have opened."""
