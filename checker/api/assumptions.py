"""`assumptions`: which property of which protocol each fault breaks, and on how small a ring."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, get_args, get_origin, get_type_hints

from checker.explore.awkward_ids import search_size
from checker.explore.compiling import native
from checker.explore.engines import LARGEST_EXPLICIT_SWEEP
from checker.explore.result import CheckResult
from checker.limits import Limits, usable_cores
from checker.parallel import Lost, Portable, fan_out
from checker.teaching.measuring import listed_protocols
from checker.verdicts import Judged, PropertyResult, Result, Verdict
from model.arguments import checked
from model.files.protocol_loader import (
    PropertiesLike,
    ProtocolLike,
    added_to,
    describe_protocol,
    load_protocol,
)
from model.files.trace_file import trace_from_json, trace_to_json
from model.runs.trace import Trace
from model.scenario import FAULTS, Scenario, as_names, leaving_out
from spec import registry
from spec.errors import InputError, ProtocolError, unknown_name
from spec.own import all_claimed, own_properties
from spec.protocol import Protocol

DEFAULT_N = 3
MAX_STATES = 20_000_000
NO_FAULT = "none"
_ALL = "every property"


class Column(NamedTuple):
    name: str
    removes: str  # the assumption
    conditions: Mapping[str, Any]
    base: str | None = NO_FAULT  # what fails in that column is not this fault's doing


def _fault_column(name: str) -> Column:
    if name == "recover":
        return Column(name, FAULTS[name].removes, {"faults": "crash=1,recover=1"}, "crash")
    return Column(name, FAULTS[name].removes, {"faults": f"{name}=1"})


COLUMNS = {
    column.name: column
    for column in (
        Column(NO_FAULT, "nothing", {}, None),
        Column("unordered", "order", {"channel": "unordered"}),
        *map(_fault_column, FAULTS),
        Column("premature", "accurate timeouts", {"premature": 1}),
    )
}


class Breach(NamedTuple):
    """A broken property, on the smallest ring that breaks it."""

    property: str
    kind: Literal["safety", "liveness"]
    n: int
    reason: str
    trace: dict[str, Any] | None  # as JSON, which can travel. None where no one run shows it
    inherited: bool = False  # it is broken without this fault too

    def covers(self, other: "Breach") -> bool:
        """Whether `other` is no news beside this one: the same property, and no graver."""
        return self.property == other.property and (self.kind == "safety" or other.kind != "safety")


@dataclass(frozen=True, repr=False)
class Cell(Judged):
    breaches: tuple[Breach, ...] = ()  # the gravest first
    open: Mapping[str, str] = field(default_factory=dict)  # why a property is undecided
    unchecked: tuple[str, ...] = ()  # those of `open` that the protocol shows too little for
    refusal: str | None = None  # why the fault makes no sense here
    states: int = 0

    @property
    def has_trace(self) -> bool:
        return bool(self.breaches and self.breaches[0].trace)

    @property
    def result(self) -> PropertyResult:
        statement = "every property of the protocol, within these bounds"
        if self.breaches:
            worst = self.breaches[0]
            reason = f"{worst.property} ({worst.kind}) from n={worst.n}"
            return PropertyResult("violated", statement, reason)
        if self.refusal:
            return PropertyResult("not-applicable", statement, self.refusal)
        if self.open:
            return PropertyResult("inconclusive", statement, next(iter(self.open.values())))
        return PropertyResult("holds", statement)

    @property
    def verdict(self) -> Verdict:
        return self.result.verdict

    def lines(self) -> Iterable[str]:
        return self.result.lines()


@dataclass(frozen=True)
class Row:
    protocol: Protocol[Any]
    cells: dict[str, Cell]

    @property
    def label(self) -> str:
        return describe_protocol(self.protocol)

    def trace(self, fault: str) -> Trace:
        """The run that shows a failing cell's gravest breach."""
        return trace_from_json(self.cells[fault].breaches[0].trace, self.protocol)


@dataclass(frozen=True, repr=False)
class FaultTable(Result):
    rows: tuple[Row, ...]
    columns: tuple[Column, ...]
    n: int
    common: Scenario  # the conditions of every cell

    @cached_property
    def properties(self) -> dict[str, PropertyResult]:  # type: ignore[override]
        """One for each cell."""
        cells = ((row.label, *pair) for row in self.rows for pair in row.cells.items())
        return {f"{label} under {fault}": cell.result for label, fault, cell in cells}

    @property
    def scope(self) -> str:
        return (
            f"every ring of 1 to {self.n} processes, one fault a run "
            f"(`recover` follows one crash), epochs up to {self.common.max_epoch}; "
            f"{self.common.who_starts}{leaving_out(self.common.skip)}"
        )

    @property
    def is_decided(self) -> bool:
        """Whether each cell was searched in full, or shows what its fault breaks even so."""
        cells = (cell for row in self.rows for cell in row.cells.values())
        return all(not c.open or any(not b.inherited for b in c.breaches) for c in cells)


@checked()
def fault_table(
    protocols: ProtocolLike | Iterable[ProtocolLike] | None = None,
    faults: str | Iterable[str] | None = None,
    *,
    n: int = DEFAULT_N,
    properties: PropertiesLike | None = None,
    start: Any = Scenario.start,
    max_epoch: int = Scenario.max_epoch,
    skip: str | Iterable[str] = (),
    max_states: int = MAX_STATES,
    workers: int | None = 1,
    scheduler: str | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> FaultTable:
    """Checks each protocol under each fault, on every ring of 1 to `n` processes.

    More than one worker means new processes (None is one a core), so a script that asks for them
    needs the usual `if __name__ == "__main__"`.
    """
    if not 2 <= n <= LARGEST_EXPLICIT_SWEEP:
        raise InputError(
            f"the table needs a largest ring from 2 to {LARGEST_EXPLICIT_SWEEP}, and n is {n}."
        )
    if workers is not None and workers < 1:
        raise InputError("the number of workers must be at least 1.")
    loaded = (
        family() if protocols is None else list(map(load_protocol, listed_protocols(protocols)))
    )
    columns, common = (
        _columns([faults] if isinstance(faults, str) else faults),
        Scenario(start=start, max_epoch=max_epoch, skip=as_names(skip)),
    )
    loaded = [load_protocol(each, properties=properties) for each in loaded]
    labels = [describe_protocol(protocol) for protocol in loaded]
    if repeated := next((label for label in labels if labels.count(label) > 1), None):
        raise InputError(f"the protocol {repeated} is given twice.")
    processes = min(workers or usable_cores(), usable_cores())
    if (added := added_to(loaded[0]) if loaded else None) and not added.source:
        processes = 1  # a function cannot travel without its file
    limits = Limits(max_states, sharers=processes)
    jobs = [(Portable.of(each), column, n, common, limits) for each in loaded for column in columns]
    native.kernel()  # compiled once, and not by each process
    cells = (
        Cell(open={_ALL: found.cause}) if isinstance(found, Lost) else found
        for found in fan_out(_search, jobs, processes, scheduler, on_progress)
    )
    rows = [_row(each, {column.name: next(cells) for column in columns}) for each in loaded]
    return FaultTable(tuple(rows), columns, n, common)


def family() -> list[Protocol[Any]]:
    """Every built-in protocol, and beside it each single choice of an option that has choices."""
    members = []
    for kind in registry.built_in().values():
        members.append(plain := load_protocol(kind))
        for name, hint in get_type_hints(kind).items():
            if get_origin(hint) is Literal and name in getattr(kind, "__dataclass_fields__", ()):
                others = (value for value in get_args(hint) if value != getattr(plain, name))
                members += [load_protocol(kind, {name: value}) for value in others]
    return members


def _columns(faults: Iterable[str] | None) -> tuple[Column, ...]:
    """Those asked for, and those that they are compared with."""
    wanted: set[str | None] = {NO_FAULT}
    for name in COLUMNS if faults is None else faults:
        if name not in COLUMNS:
            raise unknown_name("fault", name, COLUMNS)
        wanted |= {name, COLUMNS[name].base}
    return tuple(column for column in COLUMNS.values() if column.name in wanted)


def _search(
    portable: Portable, column: Column, largest: int, common: Scenario, limits: Limits
) -> Cell:
    """One cell. Rings grow to the largest, or until a limit is met."""
    protocol = portable.load()
    sizes = [n for n in range(1, largest + 1) if not _refusal(protocol, column, n)]
    if not sizes:
        return Cell(refusal=_refusal(protocol, column, largest))
    breaches: dict[tuple[str, str], Breach] = {}
    undecided: dict[str, str] = {}
    unchecked: set[str] = set()
    sought = {each.name for each in own_properties(protocol) if each.kind == "sometimes"}
    sighted: set[str] = set()
    states = 0
    for n in sizes:
        try:
            results = _checks(protocol, n, breaches, replace(common, **column.conditions), limits)
        except ProtocolError as error:
            if column.base is None:
                raise
            undecided = (
                dict.fromkeys(
                    (each.name for each in all_claimed(protocol)),
                    f"at n={n}: {str(error).splitlines()[0]}",
                )
                | undecided
            )
            break
        states += max((result.states for result in results), default=0)
        for result, name, each in ((r, *pair) for r in results for pair in r.properties.items()):
            if each.example:
                sighted.add(name)
            # That something is never true takes a whole search of every size to show.
            too_soon = name in sought and (n < sizes[-1] or name in undecided)
            if each.violation and not (too_soon or name in sighted):
                size, saved = (
                    len(each.trace.ring) if each.trace else n,
                    trace_to_json(each.trace) if each.trace else None,
                )
                breach = Breach(name, each.violation.kind, size, each.reason, saved)
                breaches.setdefault((name, breach.kind), breach)
            elif each.verdict == "inconclusive" and (n == largest or not result.vacuities):
                undecided.setdefault(name, f"at n={n}: {result.incomplete or each.reason}")
            elif each.verdict == "not-checked" and each.required:
                undecided.setdefault(name, each.reason)
                unchecked.add(name)
        if any(result.incomplete for result in results):
            break
        if n == largest and results and results[0].doubts:  # smaller rings may leave it idle
            undecided[_ALL] = results[0].doubts[0]
    decided = {name for name, _ in breaches} | sighted
    undecided = {name: why for name, why in undecided.items() if name not in decided}
    return Cell(tuple(breaches.values()), undecided, tuple(sorted(unchecked)), None, states)


def _refusal(protocol: Protocol[Any], column: Column, n: int) -> str | None:
    try:
        Scenario(**column.conditions).require_sense(protocol, range(1, n + 1))
    except InputError as error:
        return str(error)
    return None


def _checks(
    protocol: Protocol[Any],
    n: int,
    known: Collection[tuple[str, str]],
    scenario: Scenario,
    limits: Limits,
) -> list[CheckResult]:
    """The searches of one size that can still add to the `known` (property, kind) pairs."""

    def search(safety_only: bool) -> CheckResult:
        conditions = replace(scenario, safety_only=safety_only)
        result = search_size(protocol, n, conditions, count=False, workers=1, limits=limits)
        if result.interrupted:
            raise KeyboardInterrupt
        return result

    broken = {name for name, _ in known}
    asked = [each for each in all_claimed(protocol) if each.name not in scenario.skip]
    if known and all(x.safety_half and not x.at_end for x in asked if x.name not in broken):
        return [search(True)] if any(each.safety_half for each in asked) else []
    full = search(False)
    # A check gives each property's shortest trace, and a longer one may break its safety half.
    hides_safety = any(
        violation.kind == "liveness" and (each.name, "safety") not in known
        for each in all_claimed(protocol)
        if each.always and (violation := full.properties[each.name].violation)
    )
    return [full, search(True)] if hides_safety else [full]


def _row(protocol: Protocol[Any], found: Mapping[str, Cell]) -> Row:
    """Marks what each fault merely inherits, and puts the gravest of its own breaches first."""
    cells, rank = {}, [each.name for each in all_claimed(protocol)].index
    costs = {each.name for each in own_properties(protocol) if not each.reads_states}
    for name, cell in found.items():
        base = found.get(COLUMNS[name].base or "", Cell()).breaches
        marked = [
            breach._replace(inherited=any(old.covers(breach) for old in base))
            for breach in cell.breaches
        ]
        marked.sort(
            key=lambda b: (b.inherited, b.property in costs, b.kind != "safety", rank(b.property))
        )
        cells[name] = replace(cell, breaches=tuple(marked))
    return Row(protocol, cells)
