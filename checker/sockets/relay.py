"""One link: takes what a node sends, and passes it on when and how the schedule says."""

import asyncio
import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from checker.network.transport import HOST

MAX_BYTES = 1_000_000  # on one link
_PACE = 0.03  # seconds between two messages, so that they come in two reads
_RETRY = 0.02


@dataclass(eq=False)
class Piece:
    """What came in one read, or one line of that. The times count the ring's events."""

    data: bytes
    sent_at: int
    passed_at: int | None = None


@dataclass(eq=False)
class Connection:
    sender: asyncio.StreamWriter
    receiver: asyncio.StreamWriter | None = None
    pieces: list[Piece] = field(default_factory=list)


class _Waiting(NamedTuple):
    connection: Connection
    piece: Piece | None  # None opens the connection, and then closes it


class Relay:
    def __init__(
        self,
        bound: socket.socket,
        port: int,
        times: "count[int]",
        on_activity: Callable[[bool], None],
    ) -> None:
        """`port` is the receiver's. `on_activity` is told whether the sender itself has acted."""
        self._bound, self._port, self._times, self._on_activity = bound, port, times, on_activity
        self.connections: list[Connection] = []
        self.size = 0
        self.has_reached = False  # whether the receiver has ever taken a connection
        self.is_receiver_gone: Callable[[], bool] = lambda: False
        self.joins = self.splits = False  # of what is passed on next
        self.flowing, self.rest_of_split = asyncio.Event(), asyncio.Event()
        self.flowing.set()
        self._queue: deque[_Waiting] = deque()
        self._has_work = asyncio.Event()
        self._server: asyncio.Server | None = None
        self._tasks = [asyncio.create_task(self._pass_on())]

    async def listen(self) -> None:
        """Until then, a connection is refused."""
        self._server = await asyncio.start_server(self._accept, sock=self._bound)

    @property
    def waiting(self) -> int:
        return sum(each.piece is not None for each in self._queue)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.connections.append(connection := Connection(writer))
        self._enqueue(connection, None)
        self._tasks.append(asyncio.create_task(self._take(reader, connection)))

    async def _take(self, reader: asyncio.StreamReader, connection: Connection) -> None:
        with suppress(OSError):
            while self.size <= MAX_BYTES and (data := await reader.read(1 << 16)):
                self.size += len(data)
                for line in data.splitlines(keepends=True) if data.isascii() else [data]:
                    connection.pieces.append(Piece(line, next(self._times)))
                    self._enqueue(connection, connection.pieces[-1])
        self._enqueue(connection, None)

    def _enqueue(self, connection: Connection, piece: Piece | None) -> None:
        self._queue.append(_Waiting(connection, piece))
        self._has_work.set()
        self._on_activity(True)

    async def _pass_on(self) -> None:
        while await self._has_work.wait():
            connection, piece = self._queue[0]
            if piece is None and connection.receiver is None:
                await self._connect(connection)
            elif await self.flowing.wait() and (receiver := connection.receiver):
                with suppress(OSError):
                    await self._write(receiver, connection) if piece else receiver.write_eof()
            self._queue.popleft()
            if not self._queue:
                self._has_work.clear()

    async def _connect(self, connection: Connection) -> None:
        while not self.is_receiver_gone():
            try:
                reader, connection.receiver = await asyncio.open_connection(HOST, self._port)
            except OSError:
                await asyncio.sleep(_RETRY)
            else:
                self.has_reached = True
                self._tasks.append(asyncio.create_task(self._pass_back(reader, connection)))
                return
        connection.sender.close()

    async def _write(self, receiver: asyncio.StreamWriter, connection: Connection) -> None:
        pieces = [self._queue[0].piece]
        while self.joins and len(self._queue) > 1 and self._queue[1].connection is connection:
            if self._queue[1].piece is None:
                break
            self._queue.popleft()
            pieces.append(self._queue[0].piece)
        data = b""
        for piece in filter(None, pieces):
            data, piece.passed_at = data + piece.data, next(self._times)
        if self.splits:
            receiver.write(data[: len(data) // 2])
            await self.rest_of_split.wait()
            data = data[len(data) // 2 :]
        self.joins = self.splits = False
        if not receiver.is_closing():
            receiver.write(data)
        self._on_activity(False)
        await asyncio.sleep(_PACE)

    async def _pass_back(self, reader: asyncio.StreamReader, connection: Connection) -> None:
        """Acknowledgements, if the program has any, and the receiver's hanging up."""
        with suppress(OSError):
            while (data := await reader.read(1 << 16)) and not connection.sender.is_closing():
                connection.sender.write(data)
                await connection.sender.drain()
        with suppress(OSError):
            connection.sender.write_eof()

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        if self._server:
            self._server.close()
        for each in self.connections:
            for end in filter(None, (each.sender, each.receiver)):
                end.transport.abort()
