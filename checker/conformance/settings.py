"""What a conformance check is asked to do, and what follows from that."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from checker.conformance.families import Family, family_of
from checker.conformance.naming import AWKWARD_IDS, DEFAULT_IDS, Naming, Uid, parse_uids
from checker.explore.search import search
from model.arguments import require_fit
from model.files.protocol_loader import PropertiesLike, ProtocolLike, load_protocol
from model.rings import Ring
from model.scenario import Scenario, as_budgets, as_names, leaving_out
from spec import registry
from spec.chang_roberts import ChangRoberts
from spec.errors import InputError, unknown_name
from spec.own import OwnProperty, own_properties
from spec.programs import exits
from spec.properties import (
    AGREEMENT,
    ANNOUNCE_ONCE,
    FLAG_RESET,
    MAX_NEVER_SUPPRESSED,
    NO_SMALLER_RETURN,
    claims_but,
    reported,
)
from spec.protocol import Protocol
from spec.variants import NoAnnouncement

MAX_N = len(DEFAULT_IDS)
SMALL = 3
_LONGEST_WAIT = 7 * 24 * 3600
_NO_LINK_BOUND = 1_000_000  # the message budget does that job
_NEED_TWO = ("partition", "join", "leave", "duplicate-ids")


class Trial(NamedTuple):
    """One search: the rings of some ids, under some conditions."""

    ids: Ring
    scenario: Scenario
    every_order: bool
    purpose: Literal["usual", "awkward ids", "best dead"] = "usual"
    optional: bool = False  # nobody asked for so large a ring, so it may be left unfinished


@dataclass(frozen=True)
class Settings:
    n: int | None = None
    ids: str | Iterable[Uid] | None = None  # a ring of k has the first k
    ring: str | Iterable[Uid] | None = None  # this ring alone
    protocol: ProtocolLike = registry.DEFAULT
    options: Mapping[str, Any] | None = None  # of the protocol whose rules are the standard
    properties: PropertiesLike | None = None
    skip: str | Iterable[str] = ()
    strict: bool = False
    # What the program's author declares.
    smallest_wins: bool = False
    best_among_starters: bool = False
    string_ids: bool = False
    everyone_starts: bool = False
    no_announcement: bool = False
    # The conditions.
    start: Literal["idle", "anytime", "eventually", "one"] = "idle"
    elections: int = 1
    channel: Literal["fifo", "unordered"] = "fifo"
    faults: str | Mapping[str, int] | Iterable[tuple[str, int]] = ""
    premature: int = 0
    dead: str | Iterable[Uid] | None = None  # by default nobody, and then perhaps the best
    # The limits.
    timeout: float = 5  # seconds for one answer
    time_limit: float = 300  # seconds for the whole search
    max_messages: int | None = None  # of one node in one run
    max_histories: int = 100_000
    max_memory: int = 500_000_000  # bytes, for the search

    def __post_init__(self) -> None:
        for each in dataclasses.fields(self):
            require_fit(each.name, getattr(self, each.name), each.type)
        if reason := self._nonsense() or self._clash_with_the_protocol():
            raise InputError(reason)
        known = [x.name for x in (*reported(self.standard), *own_properties(self.standard), exits)]
        if strangers := [name for name in self.skipped if name not in known]:
            raise unknown_name("property to skip", strangers[0], known)
        # A protocol without a second election still lets a program have one.
        once = dataclasses.replace(self.scenario(self.usual_ids), elections=1)
        once.require_sense(self.standard, self.usual_ids)
        if missing := set(self.scenario_faults) & set(_NEED_TWO) if self.size < 2 else None:
            raise InputError(f"the fault {min(missing)} needs a ring of at least two.")

    def _nonsense(self) -> str | None:
        if self.ring is not None and (self.n, self.ids) != (None, None):
            return "--ring names one ring, so it does not go with --n or --ids."
        if not 1 <= self.size <= MAX_N:
            return f"the kit checks rings of 1 to {MAX_N} nodes, and not of {self.size}."
        if self.size > len(self._uids):
            return f"a ring of {self.size} needs {self.size} ids, and --ids has {len(self._uids)}."
        if not all(0 < seconds <= _LONGEST_WAIT for seconds in (self.timeout, self.time_limit)):
            return "--timeout and --time-limit are seconds: more than 0, and at most a week."
        if min(self.max_histories, 1 if self.max_messages is None else self.max_messages) < 1:
            return "--max-messages and --max-histories must be at least 1."
        if self.strict and self.best_among_starters:
            return "--strict demands the standard rules, which elect the best id, starter or not."
        if self.everyone_starts and self.start != "idle":
            return f"--everyone-starts has all start first, so --start {self.start} does not apply."
        if "stale" in self.scenario_faults:
            return "the fault stale needs old messages, and the kit cannot make up a program's own."
        return None

    def _clash_with_the_protocol(self) -> str | None:
        protocol = self.family.protocol
        if self.no_announcement and type(protocol) is not ChangRoberts:
            return "--no-announcement applies only to chang-roberts."
        if not self.naming.is_plain and (protocol.anonymous or protocol.defines("merit")):
            return f"{protocol.name} says itself who should win, so its ids stay plain integers."
        if protocol.anonymous and (self.elections > 1 or self.best_among_starters):
            return f"{protocol.name} has no ids, so --elections and a best starter do not apply."
        return None

    @cached_property
    def family(self) -> Family:
        return family_of(load_protocol(self.protocol, self.options, self.properties))

    @cached_property
    def scenario_faults(self) -> dict[str, int]:
        return dict(as_budgets(self.faults))

    @cached_property
    def skipped(self) -> tuple[str, ...]:
        return as_names(self.skip)

    @cached_property
    def _uids(self) -> tuple[Uid, ...]:
        given = self.ids if self.ring is None else self.ring
        return DEFAULT_IDS if given is None else parse_uids(given)

    @property
    def _sizes(self) -> tuple[int, int]:
        """The largest ring that must be finished, and the largest to try."""
        if self.n is not None:
            return self.n, self.n
        if self._uids is not DEFAULT_IDS:
            return len(self._uids), len(self._uids)
        return (SMALL, SMALL) if self.is_hostile else self.family.sizes  # faults multiply histories

    @property
    def size(self) -> int:
        return self._sizes[1]

    @property
    def _awkward_ids(self) -> list[Ring]:
        if self._uids is not DEFAULT_IDS or self.family.protocol.anonymous:
            return []
        return [ids[: self.size] for ids in AWKWARD_IDS]

    @cached_property
    def naming(self) -> Naming:
        uids = dict.fromkeys(self._uids[: self.size] + sum(self._awkward_ids, ()))
        return Naming(tuple(uids), self.string_ids, self.smallest_wins)

    @property
    def usual_ids(self) -> Ring:
        return self.naming.ids[: self.size]

    @cached_property
    def dead_ids(self) -> Ring:
        if not self.dead or (isinstance(self.dead, str) and self.dead.strip().lower() == "none"):
            return ()
        known = {str(self.naming.uid(id)): id for id in self.usual_ids}
        names = [str(uid) for uid in parse_uids(self.dead)]
        if strangers := [name for name in names if name not in known]:
            raise InputError(f"dead node {strangers[0]} is not among the ids {','.join(known)}.")
        return tuple(known[name] for name in names)

    @property
    def is_hostile(self) -> bool:
        """Whether the conditions may be more than the protocol itself can stand."""
        has_dead = self.dead and str(self.dead).strip().lower() != "none"
        return bool(self.scenario_faults or self.premature or has_dead or self.channel != "fifo")

    @cached_property
    def standard(self) -> Protocol[Any]:
        """The protocol whose rules the program is compared with."""
        if self.no_announcement:
            return load_protocol(NoAnnouncement, properties=self.properties)
        return self.family.standard(self.size, self.is_hostile or self.dead is None)

    @cached_property
    def claims(self) -> tuple[str, ...]:
        """The built-in properties that apply."""
        waived = [*self.family.waived(self.standard)]
        if self.best_among_starters:
            waived += NO_SMALLER_RETURN, MAX_NEVER_SUPPRESSED
        if self.no_announcement:
            waived += AGREEMENT, FLAG_RESET
        return claims_but(self.standard, *waived)

    @cached_property
    def own(self) -> list[OwnProperty]:
        """The message bound of a built-in protocol is one of its rules, and no outcome."""
        found = own_properties(self.standard)
        asked = (x for x in found if not x.is_built_in or self.strict)
        return [each for each in asked if each.kind != "expected_bound"]

    @property
    def asked(self) -> list[str]:
        names = (*self.claims, *(each.name for each in self.own))
        return [name for name in names if name not in self.skipped]

    def only_warns(self, name: str) -> bool:
        """Whether a breach of the property means no more than extra traffic."""
        return name == ANNOUNCE_ONCE.name and not self.strict

    def is_a_means(self, name: str) -> bool:
        """Whether it only says how candidates travel, so that right outcomes make up for it."""
        outcomes = (x.name for x in reported(self.standard) if not x.is_lemma)
        has_outcomes = not any(each in self.skipped for each in outcomes)
        means = NO_SMALLER_RETURN.name, MAX_NEVER_SUPPRESSED.name
        return name in means and has_outcomes and not self.strict

    def merit(self, id: int) -> Any:
        return self.standard.merit(id) if self.naming.is_plain else self.naming.merit(id)

    def trials(self) -> Iterator[Trial]:
        """The smallest first, and those that may be left unfinished last."""
        orders = self.ring is None and not self.standard.anonymous
        usual = [
            Trial(ids, self.scenario(ids), orders, optional=len(ids) > self._sizes[0])
            for ids in (_beginnings(self.usual_ids) if self.ring is None else [self.usual_ids])
            if ids == self.usual_ids or self._can_elect(ids)
        ]
        yield from (trial for trial in usual if not trial.optional)
        calm = dataclasses.replace(usual[0].scenario, faults=(), premature=0, dead=(), elections=1)
        for ids in self._awkward_ids:
            for some in _beginnings(ids[: self.family.sizes[0] - 1]):
                yield Trial(some, calm, orders, "awkward ids")
        if self.dead is None and self.family.addressed and self._replaces_the_dead(calm):
            fewest = SMALL if self.standard.needs_majority else 2
            for ids in (trial.ids for trial in usual if len(trial.ids) >= fewest):
                best = max(ids, key=lambda id: (self.merit(id), id))
                yield Trial(ids, dataclasses.replace(calm, dead=(best,)), orders, "best dead")
        yield from (trial for trial in usual if trial.optional)

    def _can_elect(self, ids: Ring) -> bool:
        live = len(set(ids) - set(self.dead_ids))
        return 2 * live > len(ids) * self.standard.needs_majority

    def _replaces_the_dead(self, calm: Scenario) -> bool:
        """Whether the protocol's own rules still elect with the best process dead."""
        if self.family.is_taught:
            return True
        ids = tuple(range(1, SMALL + 1))
        dead = dataclasses.replace(calm, dead=(max(ids, key=self.standard.merit),), skip=())
        return bool(search(self.standard, ids, dead, every_order=True, count=False))

    def scenario(self, ids: Ring) -> Scenario:
        """The conditions, less those that a ring of only these ids has no room for."""
        dead = tuple(id for id in self.dead_ids if id in ids)
        faults = dict(self.scenario_faults)
        for fault in _NEED_TWO if len(ids) < 2 else ():
            faults.pop(fault, None)
        if self.dead_ids and not dead and "crash" not in faults:
            faults.pop("recover", None)
        start: Any = self.start if self.start in ("eventually", "one") else "any"
        return Scenario(
            channel=self.channel,
            start="first" if self.everyone_starts else start,
            faults=tuple(faults.items()),
            premature=self.premature,
            dead=dead,
            elections=self.elections,
            max_link=_NO_LINK_BOUND,
            skip=tuple(name for name in self.skipped if name in self.claims),
        )

    def budget(self, n: int) -> int:
        """How many messages and timeouts one node may have in one run."""
        return self.max_messages or self.family.budget(n) * self.elections

    def describe(self) -> str:
        """The conditions and the declarations, in words."""
        scenario = dataclasses.replace(self.scenario(self.usual_ids), skip=())
        wording = {
            "the smallest id wins": self.smallest_wins,
            "the best starter wins": self.best_among_starters,
            "ids are strings": self.naming.are_text,
            "no announcement": self.no_announcement,
            "start offered whatever the status": self.start == "anytime",
            "the standard rules demanded": self.strict,
        }
        declared = (text for text, is_declared in wording.items() if is_declared)
        return ", ".join([scenario.describe(), *declared]) + leaving_out(self.skipped)


def _beginnings(ids: Ring) -> list[Ring]:
    return [ids[:size] for size in range(1, len(ids) + 1)]
