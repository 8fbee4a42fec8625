"""What a protocol means for a node program: what the wire carries, and which rules are known."""

import dataclasses
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import product
from typing import Any

from model.files.protocol_loader import load_protocol
from model.handlers import Handlers
from model.runs.simulator import simulate
from model.system import System
from spec import bully, registry, ring_list, variants
from spec.chang_roberts import ChangRoberts
from spec.errors import InputError
from spec.properties import ANNOUNCE_ONCE, Property
from spec.protocol import Elected, Election, Protocol

_SAMPLE_RING, _SAMPLE_STEPS = (2, 3, 1), 500


class Family:
    """Any protocol. Three that courses teach say below what more is known of them."""

    is_taught = False
    starts_on_recovery = False

    def __init__(self, protocol: Protocol[Any]) -> None:
        self.protocol = protocol
        self.knows, self.acknowledged = protocol.knows, protocol.acknowledged

    @property
    def addressed(self) -> bool:
        return self.knows in ("ring", "members")

    @property
    def has_timers(self) -> bool:
        return self.addressed or self.protocol.defines("timers")

    @property
    def sizes(self) -> tuple[int, int]:
        """The largest ring that is always checked, and the largest that is tried."""
        if self.addressed or self.protocol.anonymous:
            return 3, 3
        return (4, 5) if self.knows == "successor" else (3, 4)

    @cached_property
    def _sample(self) -> tuple[tuple[type, ...], bool]:
        handlers = Handlers(self.protocol)
        runs = (simulate(System(handlers, _SAMPLE_RING), seed, _SAMPLE_STEPS) for seed in range(3))
        sent = (
            x for run in runs for step in run.steps for at, x in step.pushes if at.id is not None
        )
        kinds = dict.fromkeys(type(x) for x in sent if dataclasses.is_dataclass(x))
        return tuple(kinds), handlers.shows_epochs

    @property
    def messages(self) -> tuple[type, ...]:
        """Those whose JSON forms are the standard bodies."""
        return self._sample[0]

    @property
    def has_epochs(self) -> bool:
        return not self.is_taught and self._sample[1]

    def standard(self, n: int, hostile: bool) -> Protocol[Any]:
        """The rules that a program is compared with."""
        return self.protocol

    def variants(self, n: int) -> Iterator[Protocol[Any]]:
        return iter(())

    def waived(self, standard: Protocol[Any]) -> tuple[Property, ...]:
        """The properties that are not asked of a program."""
        return ()

    def budget(self, n: int) -> int:
        """Several times what the most wasteful correct node sends in one election."""
        if self.addressed:
            return 15 + 5 * n * n
        return 10 * (n + 1) * (1 if self.knows == "successor" else 3)


class _ChangRoberts(Family):
    is_taught = True
    messages = (Election, Elected)

    def variants(self, n: int) -> Iterator[Protocol[Any]]:
        kinds: list[type[Protocol[Any]]] = [ChangRoberts, *registry.defined_in(variants)]
        return map(load_protocol, kinds)


class _RingList(Family):
    is_taught = True
    messages = (ring_list.Election, ring_list.Coordinator)

    def __init__(self, protocol: Protocol[Any]) -> None:
        super().__init__(protocol)
        self.knows, self.acknowledged = "ring", True

    def standard(self, n: int, hostile: bool) -> Protocol[Any]:
        # A program is told all its peers, so the plain way round the dead is to try each in turn.
        if hostile and not self.protocol.acknowledged:
            return load_protocol(self.protocol, {"detour": "successor-list", "successors": n})
        return self.protocol

    def variants(self, n: int) -> Iterator[Protocol[Any]]:
        choices = {
            field.name: (False, True) if field.type is bool else field.type.__args__  # type: ignore[union-attr]
            for field in dataclasses.fields(ring_list.RingList)
            if field.name != "successors"
        }
        plainest_first = sorted(
            product(*choices.values()), key=lambda row: sum(v not in ("none", False) for v in row)
        )
        for row in plainest_first:
            options: dict[str, Any] = dict(zip(choices, row, strict=True))
            for length in range(n, 0, -1) if options["detour"] == "successor-list" else [None]:
                with suppress(InputError):  # not all options go together
                    yield ring_list.RingList(**options, successors=length)

    def waived(self, standard: Protocol[Any]) -> tuple[Property, ...]:
        # Untamed, each starter's election is announced, by design.
        return (ANNOUNCE_ONCE,) if getattr(standard, "taming", "") == "none" else ()

    def budget(self, n: int) -> int:
        return 10 * (n + 1)


class _Bully(Family):
    is_taught = starts_on_recovery = True
    messages = (Election, bully.Answer, bully.Coordinator)


_TAUGHT = {ChangRoberts: _ChangRoberts, ring_list.RingList: _RingList, bully.Bully: _Bully}


def family_of(protocol: Protocol[Any]) -> Family:
    return _TAUGHT.get(type(protocol), Family)(protocol)
