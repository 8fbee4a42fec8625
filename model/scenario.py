"""The conditions of a run: links, starts, faults and bounds."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

from model.arguments import require_fit
from model.rings import as_ids, format_ring
from spec.errors import InputError, unknown_name
from spec.protocol import Protocol

T = TypeVar("T")
Budgets: TypeAlias = tuple[tuple[str, int], ...]


class Fault(NamedTuple):
    does: str
    removes: str  # the assumption that it breaks


FAULTS = {
    "loss": Fault("a message is lost", "reliable delivery"),
    "duplicate": Fault("a message is delivered and also stays on its link", "reliable delivery"),
    "pause": Fault("a process stops, for a while or for good", "no crash"),
    "crash": Fault("a process stops and loses its memory, also in mid-step", "no crash"),
    "recover": Fault("a crashed process returns with its stable storage", "no crash"),
    "link": Fault("one link dies for good", "a known successor"),
    "partition": Fault("the ring splits, and each side closes its own ring", "one ring"),
    "join": Fault("a process that was outside at first joins", "stable membership"),
    "leave": Fault("a process leaves, and the ring closes behind it", "stable membership"),
    "stale": Fault("a message from an earlier election is still on a link", "reliable delivery"),
    "duplicate-ids": Fault("a process has the same id as another", "unique ordered ids"),
}
PREMATURE = "premature"
_WHO_STARTS = {
    "any": "any{} may start at any time",
    "first": "all{} start first",
    "eventually": "all{} start sooner or later",
    "one": "any one{} starts",
}
MAX_BUDGET = 1000


def as_budgets(faults: str | Mapping[str, int] | Iterable[tuple[str, int]]) -> Budgets:
    """Checked budgets, from a mapping or from text such as `loss=1,crash`."""
    if isinstance(faults, str):
        words = re.split(r"[\s,;]+", re.sub(r"\s*[=:]\s*", "=", faults.lower()))
        pairs = [_parse_budget(word) for word in words if word]
    else:
        try:
            given = faults.items() if isinstance(faults, Mapping) else faults
            pairs = [(str(name), budget) for name, budget in given]
        except (TypeError, ValueError):
            wanted = 'text such as "loss=1,crash=1", or a dict'
            raise InputError(f"faults is {wanted}, and not {faults!r}.") from None
    for name, budget in pairs:
        if name not in FAULTS:
            if name.startswith(("reorder", "unorder")):
                raise InputError("reordering is a kind of link: use --channel unordered.")
            raise unknown_name("fault", name, FAULTS)
        if type(budget) is not int or not 0 <= budget <= MAX_BUDGET:
            raise InputError(f"the budget of {name} must be a whole number from 0 to {MAX_BUDGET}.")
        if sum(name == other for other, _ in pairs) > 1:
            raise InputError(f"the fault {name} is given twice.")
    return tuple(sorted(pair for pair in pairs if pair[1]))


def _parse_budget(word: str) -> tuple[str, int]:
    name, given, budget = word.partition("=")
    if not given:
        return name, 1
    return name, int(budget) if re.fullmatch(r"[0-9]{1,9}", budget) else -1


def _as_initiators(ids: str | int | Iterable[int] | None) -> tuple[int, ...] | None:
    everyone = ids is None or (isinstance(ids, str) and ids.strip().lower() == "all")
    return None if ids is None or everyone else as_ids(ids)


def as_names(names: str | Iterable[str]) -> tuple[str, ...]:
    require_fit("skip", names, str | Iterable[str])
    text = names if isinstance(names, str) else ",".join(map(str, names))
    return tuple(dict.fromkeys(re.findall(r"[^\s,;]+", text)))


def _parse_timers(timers: str) -> int:
    match = re.fullmatch(r"accurate|premature(?:=([0-9]{1,3}))?", timers.strip().lower())
    if match is None:
        raise InputError(f"--timers is accurate, premature or premature=K, and not {timers!r}.")
    return 0 if match[0] == "accurate" else int(match[1] or 1)


class Spelling(NamedTuple):
    """How a field of `Scenario` is given, on the command line and as a keyword."""

    help: str
    metavar: str | None = None
    convert: Callable[[Any], Any] | None = None  # from any of the forms that it may be given in
    flag: str | None = None  # if the command line has another name for it
    parse: Callable[[str], Any] | None = None  # from the text of that flag
    repeats: bool = False


def _option(default: T, help: str, metavar: str | None = None, **more: Any) -> T:
    return field(default=default, metadata={Spelling: Spelling(help, metavar, **more)})


@dataclass(frozen=True)
class Scenario:
    """Each field is an option of the commands, and a keyword of the Python API."""

    channel: Literal["fifo", "unordered"] = _option("fifo", "Whether links keep messages in order.")
    start: Literal["any", "first", "eventually", "one"] = _option(
        "any",
        "Initiators start at any time or never, all at once, all sooner or later, or just one.",
    )
    initiators: tuple[int, ...] | None = _option(
        None, "Who may start.  [default: all]", "IDS", convert=_as_initiators
    )
    faults: tuple[tuple[str, int], ...] = _option(
        (), f"{', '.join(FAULTS)}.", "NAME=BUDGET,...", convert=as_budgets, repeats=True
    )
    premature: int = _option(
        0,
        "With premature, up to K timeouts (1 by default) come too early.  [default: accurate]",
        "accurate|premature[=K]",
        flag="timers",
        parse=_parse_timers,
    )
    dead: tuple[int, ...] = _option((), "Who is down from the outset.", "IDS", convert=as_ids)
    leader: int | None = _option(None, "A leader that all know at first.", "ID")
    elections: int = _option(1, "How many elections, one after another.")
    max_epoch: int = _option(6, "Cut runs past it.")
    max_link: int | None = _option(None, "Most messages on a link.  [default: 2n+8]")
    safety_only: bool = _option(False, "Ask nothing of ends, nor of endless runs.")
    skip: tuple[str, ...] = _option(
        (), "Leave these properties out.", "NAME,...", convert=as_names, repeats=True
    )

    def __post_init__(self) -> None:
        for each in fields(self):
            value = getattr(self, each.name)
            if convert := each.metadata[Spelling].convert:
                object.__setattr__(self, each.name, convert(value))
            else:
                require_fit(each.name, value, each.type)
        if min(self.elections, self.max_epoch, self.link_limit(1), self.premature + 1) < 1:
            raise InputError("elections and bounds must be at least 1, and budgets at least 0.")

    def allows(self, fault: str) -> bool:
        return fault in dict(self.faults)

    @property
    def budgets(self) -> Counter[str]:
        """Of the faults, premature timeouts among them."""
        return +Counter({**dict(self.faults), PREMATURE: self.premature})

    @property
    def has_failures(self) -> bool:
        """Whether a process can be down, paused, outside the ring or another's twin."""
        lapses = "pause", "crash", "join", "leave", "duplicate-ids"
        return bool(self.dead) or any(map(self.allows, lapses))

    @property
    def who_starts(self) -> str:
        who = "" if self.initiators is None else f" of {format_ring(self.initiators)}"
        return _WHO_STARTS[self.start].format(who)

    def link_limit(self, n: int) -> int:
        return 2 * n + 8 if self.max_link is None else self.max_link

    def require_sense(self, protocol: Protocol[Any], ids: Collection[int]) -> None:
        """Refuses a combination that would otherwise be ignored, or pass for want of runs."""
        if reason := self._nonsense(protocol, set(ids)):
            raise InputError(reason)

    def _nonsense(self, protocol: Protocol[Any], ids: set[int]) -> str | None:
        leaders = () if self.leader is None else (self.leader,)
        roles = {"initiator": self.initiators or (), "dead process": self.dead, "leader": leaders}
        for role, named in roles.items():
            if strangers := [id for id in named if id not in ids]:
                known = f", whose ids are {format_ring(sorted(ids))}" if len(ids) <= 30 else ""
                return f"{role} {strangers[0]} is not in the ring{known}."
        if not set(ids if self.initiators is None else self.initiators) - set(self.dead):
            return "no live process is an initiator, so nothing would ever happen."
        if self.allows("recover") and not (self.allows("crash") or self.dead):
            return "recover needs a process that is down: add crash=1 to --faults, or use --dead."
        for fault in ("partition", "join", "leave", "duplicate-ids"):
            if self.allows(fault) and len(ids) < 2:
                return f"the fault {fault} needs a ring of at least two."
        if protocol.anonymous and (self.leader is not None or self.allows("duplicate-ids")):
            return f"{protocol.name} has no ids, so --leader and duplicate-ids do not apply."
        if self.premature and not (protocol.defines("timers") or protocol.acknowledged):
            return f"{protocol.name} has no timers, so none can be premature."
        if self.elections > 1 and not protocol.defines("next_election"):
            return f"{protocol.name} holds a single election, so --elections does not apply."
        return None

    def describe(self) -> str:
        """The scope of a verdict, in words."""
        faults = ", ".join(f"{name}={budget}" for name, budget in self.faults)
        parts = [
            "FIFO links" if self.channel == "fifo" else "unordered links",
            self.who_starts,
            f"faults up to {faults}" if faults else "no faults",
            f"up to {self.premature} premature timeouts" if self.premature else "",
            f"{format_ring(self.dead)} dead from the outset" if self.dead else "",
            "" if self.leader is None else f"{self.leader} known as leader at the outset",
            f"up to {self.elections} elections" if self.elections > 1 else "",
            "safety only" if self.safety_only else "",
        ]
        return ", ".join(filter(None, parts)) + leaving_out(self.skip)


def leaving_out(skip: tuple[str, ...]) -> str:
    """The end of a scope."""
    return f", leaving out {' and '.join(skip)}" if skip else ""
