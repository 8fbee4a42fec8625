"""Runs one process of any protocol, with real links, timers and storage.

It keeps to `model/parts/process.py`. A step is a handler, then stable storage, then the log, and
only then the sends. A plain timer stands for "nothing else is happening", so every step winds it up
again. One that watches a process is pushed back by whatever arrives from that process.
"""

import asyncio
import random
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from checker.network import transport
from checker.network.events import UNKNOWING, EventLog, effect_lines, side_field
from checker.network.server import Network, Server
from checker.network.storage import Storage
from checker.network.transport import Peer
from model.topology import Topology
from model.values import draw, to_json
from spec.errors import ProtocolError
from spec.protocol import (
    RIGHT,
    From,
    Message,
    Reaction,
    Response,
    Send,
    Side,
    Timer,
    Write,
)


class Standing(NamedTuple):
    leader: int | None  # ANOTHER if it is anonymous, and follows
    epoch: int
    busy: bool  # something is not yet acknowledged, or a timer that watches nobody is armed


def _senders(topology: Topology, me: int) -> list[Peer]:
    if topology.two_way:
        return [Peer(topology.neighbour(me, side), side) for side in Side]
    return [
        Peer(id) for id in (topology.ring if topology.addressed else [topology.predecessor[me]])
    ]


def _choice_fields(response: Response[Any], reaction: Reaction[Any]) -> dict[str, float]:
    """Which of a handler's several reactions it was, and how likely, as a saved trace has it."""
    if isinstance(response, Reaction):
        return {}
    choice = next(index for index, each in enumerate(response.reactions) if each is reaction)
    if weights := response.weights:
        return {"choice": choice, "chance": float(weights[choice] / sum(weights))}
    return {"choice": choice}


class Host(Server):
    def __init__(
        self,
        network: Network,
        me: int,
        log: EventLog,
        storage: Storage | None = None,
        on_standing: Callable[[Standing], None] | None = None,
        last_word: type | None = None,
    ) -> None:
        """After a message of the class `last_word` it ends, as soon as it owes nothing."""
        system = network.system
        super().__init__(network, me, _senders(system.topology, me), log)
        self.me, self._storage, self._on_standing = me, storage, on_standing
        self._setup = system.topology.briefing(me)[0]._replace(version=network.version)
        self._links: dict[Peer, transport.TcpLink] = {}
        self._chance = random.SystemRandom()  # no seed, which forked nodes would share
        self._timers: dict[Timer, asyncio.TimerHandle] = {}
        self._status = UNKNOWING
        self._standing: Standing | None = None
        self._state: Any = None
        self._last_word, self._finished = last_word, False

    def boot(self, port: int) -> None:
        system, me = self.network.system, self.me
        self.log.begin(
            **self.network.description(), port=port, successor=system.topology.successor[me]
        )
        if self._storage and self._storage.found:
            stored = self._storage.value
            response = self.ask("recover", me, stored, self._setup)
            self._step("recover", response, stored=to_json(stored))
        else:
            self._step(None, Reaction("", self.ask("initial", me, self._setup)))
            is_initiator = system.initiators is None or me in system.initiators
            if is_initiator and self.ask("can_start", me, self._state):
                self._step("start", self.ask("start", me, self._state))
        if self.protocol.defines("heartbeat"):
            self._beat(asyncio.get_running_loop().time())
        self._report()

    def receive(self, sender: int, message: Message, is_heartbeat: bool) -> None:
        response = self.ask("receive", self.me, self._state, message)
        for timer in [timer for timer in self._timers if timer.watches == sender]:
            self._arm(timer)
        if is_heartbeat and self._changes_nothing(response):
            return
        side = None
        if isinstance(message, From):
            side, message = message.side, message.message
        self._finished |= type(message) is self._last_word
        fields = {"from": sender, **side_field(side), "message": to_json(message)}
        self._step("heartbeat" if is_heartbeat else "receive", response, **fields)
        self._report()

    def _changes_nothing(self, response: Response[Any]) -> bool:
        return isinstance(response, Reaction) and response == Reaction(response.rule, self._state)

    def _step(self, event: str | None, response: Response[Any], **fields: Any) -> None:
        reaction = draw(response, self._chance)
        me, state = self.me, reaction.state
        self.forget_answers()
        sends = [self._address(send) for send in reaction.sends]
        if self._storage:
            self._storage.store(self.ask("stable", me, state))
        before, self._status, self._state = self._status, self.ask("status", me, state), state
        if event:
            rule = {"rule": reaction.rule} if reaction.rule else {}
            choice = _choice_fields(response, reaction)
            self.log.add(event, **fields, **rule, **choice, epoch=self._status.epoch)
        for line in effect_lines(before, self._status, sends):
            self.log.add(**line)
        self.log.flush()
        for to, message in sends:
            self._link(to).send(message)
        armed = self.ask("timers", me, state)
        for timer in self._timers.keys() - armed:
            self._timers.pop(timer).cancel()
        for timer in armed:
            if timer.watches is None or timer not in self._timers:
                self._arm(timer)

    def _address(self, send: Message) -> tuple[Peer, Message]:
        if isinstance(send, Write):
            return Peer(None), send
        system = self.network.system
        to, message = (send.to, send.message) if isinstance(send, Send) else (RIGHT, send)
        if isinstance(to, Side):
            side = to if system.topology.two_way else None
            return Peer(system.topology.neighbour(self.me, to), side), message
        if to not in system.members:
            raise ProtocolError(f"process {self.me} names {to!r}, which is not in the ring.")
        return Peer(to), message

    def _link(self, peer: Peer) -> transport.TcpLink:
        if peer not in self._links:
            to, side = peer
            network, port = self.network, self.network.ports[to]
            # As in the model, a write may take any time and never fails.
            may_fail = self.protocol.acknowledged and to is not None
            self._links[peer] = transport.TcpLink(
                transport.Hello(
                    transport.VERSION, network.label, self.me, to, side and side.opposite
                ),
                port,
                self.codec,
                network.patience if may_fail else None,
                partial(self.guarded, self._settled, to),
                partial(self.guarded, partial(self.log.write, "waiting", to=to, port=port)),
            )
        return self._links[peer]

    def _settled(self, to: int, message: Message, arrived: bool) -> None:
        if not arrived:
            response = self.ask("send_failed", self.me, self._state, to, message)
            self._step("send-failed", response, to=to, message=to_json(message))
        self._report()

    def _arm(self, timer: Timer) -> None:
        if timer in self._timers:
            self._timers[timer].cancel()
        self._timers[timer] = asyncio.get_running_loop().call_later(
            timer.length * self.network.tick, self.guarded, self._expire, timer
        )

    def _expire(self, timer: Timer) -> None:
        del self._timers[timer]
        sending = self.protocol.acknowledged and any(
            link.queue for to, link in self._links.items() if to.id is not None
        )
        if sending:  # a failed send comes first
            self._arm(timer)
            return
        response = self.ask("timeout", self.me, self._state, timer)
        self._step("timeout", response, timer=timer.name, watches=timer.watches)
        self._report()

    def _beat(self, due: float) -> None:
        loop = asyncio.get_running_loop()
        if loop.time() - due > self.network.patience:  # we were paused, and heard nobody
            for timer in list(self._timers):
                self._arm(timer)
        if (message := self.ask("heartbeat", self.me, self._state)) is not None:
            for peer in self._setup.peers:
                self._link(Peer(peer)).beat(message, self.network.patience)
        due = loop.time() + self.network.pulse
        loop.call_at(due, self.guarded, self._beat, due)

    def _report(self) -> None:
        busy = any(link.queue for link in self._links.values()) or any(
            timer.watches is None for timer in self._timers
        )
        standing = Standing(self._status.leader, self._status.epoch, busy)
        if self._on_standing and standing != self._standing:
            self._standing = standing
            self._on_standing(standing)
        if self._finished and not busy:
            self.end("finished")

    def close(self) -> None:
        for link in self._links.values():
            link.close()
