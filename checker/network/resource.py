"""The guarded resource: takes or refuses each write by the protocol's own `accepts`."""

from typing import cast

from checker.network.events import EventLog
from checker.network.server import Network, Server
from checker.network.storage import Storage
from checker.network.transport import Peer
from spec.protocol import Message, Write

NAME = "resource"


class Resource(Server):
    def __init__(self, network: Network, log: EventLog, storage: Storage) -> None:
        super().__init__(network, None, [Peer(id) for id in network.system.ring], log)
        self._storage = storage
        self._highest = cast(int, storage.value) if storage.found else 0

    def boot(self, port: int) -> None:
        self._storage.store(self._highest)
        self.log.begin(**self.network.description(), port=port, highest=self._highest)

    def receive(self, sender: int, message: Message, is_heartbeat: bool) -> None:
        if not isinstance(message, Write) or not isinstance(message.token, int):
            self._garbage("a message that is not a write")
            return
        self.forget_answers()
        accepted = self.ask("accepts", self._highest, message.token)
        if accepted:
            self._highest = max(self._highest, message.token)
            self._storage.store(self._highest)
        fields = {"from": sender, "token": message.token, "highest": self._highest}
        self.log.write("accept-write" if accepted else "refuse-write", **fields)
