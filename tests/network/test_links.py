"""Links and timers, against what the model assumes of them."""

import asyncio
import json
import time
from dataclasses import dataclass

import pytest

from checker.network.events import EventLog
from checker.network.host import Host
from checker.network.server import Network
from checker.network.storage import Storage
from checker.network.transport import VERSION, Hello, Inbox, Peer, TcpLink, listen
from model.files.codec import Codec
from model.system import System
from spec import ChangRoberts, Election, InputError, Protocol, Reaction, Send, Timer

CODEC = Codec(ChangRoberts())


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.005)


class Pair:
    def __init__(self, listener, patience=None):
        self.got, self.settled = [], []
        self.inbox = Inbox("net", 2, [Peer(1)], CODEC, self.deliver, pytest.fail)
        hello, port = Hello(VERSION, "net", 1, 2), listener.getsockname()[1]
        self.link = TcpLink(
            hello, port, CODEC, patience, lambda *all: self.settled.append(all), list
        )

    def deliver(self, sender, message, is_heartbeat):
        self.got.append(message)
        return True


def test_each_message_arrives_once_and_in_order_though_connections_break():
    class Breaking(Pair):
        def deliver(self, *args):
            if len(self.got) % 3 == 0:  # after the receipt, and before its acknowledgement
                self.link._disconnect()
            return super().deliver(*args)

    async def scenario(listener):
        pair, messages = Breaking(listener), [Election(id) for id in range(20)]
        for message in messages:
            pair.link.send(message)
        async with await pair.inbox.open(listener):
            await until(lambda: len(pair.settled) == 20)
            pair.link.close()
        assert pair.got == messages

    asyncio.run(scenario(listen()))


def test_a_message_reported_as_failed_does_not_arrive_after_the_pause():
    async def scenario(listener):
        pair = Pair(listener, patience=0.05)
        pair.link.send(Election(1))  # into a socket that nobody reads yet
        await until(lambda: pair.settled)
        assert pair.settled == [(Election(1), False)]
        async with await pair.inbox.open(listener):
            pair.link.beat(Election(2), 60)
            await until(lambda: pair.got)
            pair.link.close()
        assert pair.got == [Election(2)]

    asyncio.run(scenario(listen()))


@dataclass(frozen=True)
class Watching:
    count: int = 0
    leader: int | None = None


class Watcher(Protocol[Watching]):
    """1 sends to 2 and watches it."""

    name, knows, acknowledged = "watcher", "members", True

    def initial(self, me, setup):
        return Watching()

    def can_start(self, me, state):
        return me == 1

    def start(self, me, state):
        return Reaction("start", Watching(1), Send(2, "hello"))

    def receive(self, me, state, message):
        return Reaction("hear", state)

    def send_failed(self, me, state, to, message):
        return Reaction("failed", state)

    def heartbeat(self, me, state):
        return "alive"

    def timers(self, me, state):
        return (Timer("silence", 2, 2),) if state.count == 1 else ()

    def timeout(self, me, state, timer):
        return Reaction("suspect", Watching(2))

    def stable(self, me, state):
        return state.count


@pytest.fixture
def watchers(lab):
    with listen() as one, listen() as two:
        listeners = {1: one, 2: two}
        ports = {id: each.getsockname()[1] for id, each in listeners.items()}
        network = Network(System(Watcher(), [1, 2]), ports, given_tick=0.2)

        def serve(id, storage=None):
            stable = storage and Storage(storage, network, id, not storage.exists())
            host = Host(network, id, EventLog(lab.folder / f"{id}.jsonl", id), stable)
            return host, asyncio.create_task(host.serve(listeners[id]))

        yield serve


def test_heartbeats_hold_a_watch_timer_back_until_they_stop(lab, watchers):
    async def scenario():
        (watched, ending), _ = watchers(2), watchers(1)
        await asyncio.sleep(0.6)
        time.sleep(0.6)  # both are paused: the silence is the watcher's own
        await asyncio.sleep(0.2)
        assert not lab.events(1, "timeout")
        assert not lab.events(1, "heartbeat")  # they changed nothing, so they were no steps
        watched.end("signal")
        await ending
        await until(lambda: lab.events(1, "timeout"))

    asyncio.run(scenario())
    assert [each["rule"] for each in lab.events(1, "timeout")] == ["suspect"]


def test_a_send_to_a_silent_peer_fails_before_any_timer_fires(lab, watchers):
    async def scenario():
        _running = watchers(1)
        await until(lambda: lab.events(1, "timeout"))

    asyncio.run(scenario())
    kinds = [each["event"] for each in lab.events(1)]
    assert kinds == ["boot", "start", "send", "send-failed", "timeout"]


def test_a_step_that_cannot_be_stored_sends_nothing(lab, watchers, monkeypatch):
    path, store = lab.folder / "1.json", Storage.store

    def failing(storage, value):
        if value == 1:
            (lab.folder / ".1.json.draft").mkdir()
        store(storage, value)

    async def scenario():
        _running = watchers(2)
        with pytest.raises(InputError, match="cannot write"):
            await watchers(1, path)[1]
        await asyncio.sleep(0.1)

    monkeypatch.setattr(Storage, "store", failing)
    asyncio.run(scenario())
    assert json.loads(path.read_text())["value"] == 0
    assert not lab.events(1, "send") + lab.events(2, "receive")
