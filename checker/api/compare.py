"""`compare`: protocols side by side, each figure measured from a timed run."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from checker.api.run_result import Run
from checker.teaching.measuring import Sizes, as_sizes, has_drawn, listed_protocols, lockstep_system
from model.arguments import checked
from model.files.protocol_loader import ProtocolLike, describe_protocol, load_protocol
from model.handlers import Handlers
from model.large.round_simulator import Clock, RoundSimulator
from model.parts.part import Action
from model.rings import make_ring
from model.system import System
from model.values import fields_of, to_json
from spec.errors import InputError
from spec.protocol import Message, Reaction, Send, Side, Write

PROTOCOLS = ("chang-roberts", "no-flag", "lelann", "ring-list", "bully")
SIZES = (10, 100)
STARTS = ("lowest", "all")
DELAY_MS, TIMEOUT_MS = 10.0, 100.0
MAX_N = 10_000
MAX_MS = 3_600_000
_TICKS_A_MS = 1000  # time is counted in whole microseconds, so that equal times are equal
_MOST_SIZES_KEPT = 50_000
_MARK = 10**15


class Measurement(NamedTuple):
    """Of one run. If it did not end, `cut` says why, and it has no figures."""

    protocol: str
    n: int
    starters: str
    messages: int | None = None
    bytes: int | None = None
    rounds: int | None = None
    time_ms: float | None = None
    peak_burst: int | None = None
    peak_fan_out: int | None = None
    routing_state: int | None = None
    leader: int | None = None
    violated: tuple[str, ...] = ()
    undecided: tuple[str, ...] = ()
    cut: str | None = None
    draws: bool = False  # whether the figures are one sample of the protocol's draws


@dataclass(frozen=True)
class Comparison:
    order: str
    seed: int
    delay_ms: float
    timeout_ms: float
    dead_leader: bool
    rows: tuple[Measurement, ...]

    @property
    def complete(self) -> bool:
        return not any(row.cut or row.undecided for row in self.rows)

    def to_json(self) -> dict[str, Any]:
        rows = [row._asdict() for row in self.rows]
        return fields_of(self) | {"complete": self.complete, "rows": rows}


@checked()
def compare(
    protocols: ProtocolLike | Iterable[ProtocolLike] = PROTOCOLS,
    sizes: Sizes = SIZES,
    *,
    starters: str | Iterable[str] = STARTS,
    order: str = "random",
    seed: int = 0,
    delay_ms: float = DELAY_MS,
    timeout_ms: float = TIMEOUT_MS,
    dead_leader: bool = False,
    on_progress: Callable[[str], None] | None = None,
) -> Comparison:
    """Runs each protocol on the same ring of each size, with every message taking `delay_ms`."""
    sizes = as_sizes(sizes, MAX_N)
    if not (1 / _TICKS_A_MS <= delay_ms <= MAX_MS and 1 / _TICKS_A_MS <= timeout_ms <= MAX_MS):
        raise InputError(f"the delay and the timeout are from 0.001 to {MAX_MS:,} ms.")
    clock = Clock(round(delay_ms * _TICKS_A_MS), round(timeout_ms * _TICKS_A_MS))
    rivals = [Handlers(load_protocol(protocol)) for protocol in listed_protocols(protocols)]
    for protocol in (rival.protocol for rival in rivals):
        if protocol.acknowledged and clock.timeout < 2 * clock.delay:
            raise InputError(
                f"an acknowledgement takes two delays, so {describe_protocol(protocol)} would "
                "give up on every message. Raise --timeout, or see what happens with "
                "`run --timers premature`."
            )
    names = _distinct([describe_protocol(rival.protocol) for rival in rivals])
    starters = list(dict.fromkeys([starters] if isinstance(starters, str) else starters))
    jobs = [
        (name, start, lockstep_system(rival, ring, start, dead_leader))
        for ring in (make_ring(n, order, seed) for n in sizes)
        for start in starters
        for name, rival in zip(names, rivals, strict=True)
    ]
    if not jobs:
        raise InputError("give at least one protocol, and one choice of starters.")
    rows = tuple(_measure(*job, clock, seed, on_progress or (lambda _: None)) for job in jobs)
    for rival in rivals:
        rival.ask_all_again()
    return Comparison(order, seed, delay_ms, timeout_ms, dead_leader, rows)


def _distinct(names: list[str]) -> list[str]:
    """Two files may give their protocols one name."""
    return [
        f"{name} #{names[: index + 1].count(name)}" if names.count(name) > 1 else name
        for index, name in enumerate(names)
    ]


def _measure(
    name: str,
    starters: str,
    system: System,
    clock: Clock,
    seed: int,
    on_progress: Callable[[str], None],
) -> Measurement:
    n, meter = len(system.ring), _Meter(system)
    loop = RoundSimulator(system, clock=clock, on_step=meter.note, draws=(seed, n))
    known = max(map(meter.routing_state, system.ring))
    on_progress(f"{name}, n={n:,}")
    tally = loop.run(on_progress=lambda steps: on_progress(f"{name}, n={n:,}: {steps:,} steps"))
    run = Run.of_tally(system, tally)
    if run.cut:
        storm = "it holds one election after another; try a longer --timeout"
        cut = storm if tally.cut == "epoch" else run.cut
        return Measurement(
            name,
            n,
            starters,
            violated=run.violated,
            undecided=run.unsettled,
            cut=cut,
            draws=has_drawn(system.handlers),
        )
    return Measurement(
        name,
        n,
        starters,
        tally.messages.total(),
        meter.bytes,
        tally.rounds,
        tally.time / _TICKS_A_MS,
        max(meter.sent_at.values(), default=0),
        meter.fan_out,
        max([known, *map(len, meter.receivers.values())]),
        run.leader,
        run.violated,
        run.unsettled,
        draws=has_drawn(system.handlers),
    )


class _Meter:
    def __init__(self, system: System) -> None:
        self.system = system
        self.bytes = self.fan_out = 0
        self.sent_at: Counter[int] = Counter()
        self.receivers: dict[int | None, set[int]] = defaultdict(set)
        self._sizes: dict[Message, int] = {}

    def note(self, time: int, action: Action, reaction: Reaction[Any]) -> None:
        topology, me, sent = self.system.topology, action.process, 0
        assert me is not None
        for send in reaction.sends:
            if isinstance(send, Send):
                to = topology.neighbour(me, send.to) if isinstance(send.to, Side) else send.to
                send = send.message
            elif isinstance(send, Write):
                continue
            else:
                to = topology.successor[me]
            self.receivers[me].add(to)
            self.bytes += self._size(send)
            sent += 1
        if sent:
            self.sent_at[time] += sent
            self.fan_out = max(self.fan_out, sent)

    def _size(self, message: Message) -> int:
        if (size := self._sizes.get(message)) is None:
            if len(self._sizes) > _MOST_SIZES_KEPT:
                self._sizes.clear()
            size = self._sizes[message] = len(msgspec.json.encode(to_json(message)))
        return size

    def routing_state(self, me: int) -> int:
        """How many of its peers a process keeps at the outset.

        They are the ids that turn up in its state when its peers are given ids seen nowhere else.
        """
        if not self.system.topology.addressed:
            return 0
        setup, _ = self.system.topology.briefing(me)
        marked = tuple(peer + _MARK for peer in setup.peers)
        state = self.system.handlers.ask("initial", me, setup._replace(peers=marked))
        return len(_integers(state).intersection(marked))


def _integers(value: object) -> set[int]:
    if dataclasses.is_dataclass(value):
        value = tuple(fields_of(value).values())
    if isinstance(value, tuple | frozenset):
        return set().union(*map(_integers, value))
    return {value} if type(value) is int else set()
