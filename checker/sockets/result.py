"""What the real runs of a program showed."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from checker.sockets import schedules
from checker.sockets.findings import SocketFinding, findings_of
from checker.sockets.recording import Judging, RecordedRun
from checker.verdicts import PropertyResult, Result, property_results
from model.rings import format_ring
from model.scenario import leaving_out
from model.text import counted

DEFAULT_TIMEOUT = 5
_STACK_TRACE = re.compile(r"^(?:Traceback \(most recent|Exception in thread)", re.MULTILINE)


@dataclass(repr=False)
class SocketResult(Result):
    description: str  # the file, as it was named
    command: str
    judging: Judging
    runs: list[RecordedRun]
    untried: int  # of the orders and schedules
    notes: list[str]
    seconds: float
    timeout: float
    warnings: dict[str, str] = field(default_factory=dict)
    findings: dict[str, SocketFinding] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.runs.sort(key=_plainest_first)
        for run in self.runs:
            for name, found in findings_of(run).items():
                if run.seen.schedule.kind != schedules.SPLIT or len(self.runs) == 1:
                    self.findings.setdefault(name, found)
                else:
                    self.warnings.setdefault("split-message", self._split_warning(found))
        self.warnings |= islice(self._crashes(), 1)
        if self.findings:  # then that run may have failed for the same cause
            self.warnings.clear()
        violations = {name: each.violation for name, each in self.findings.items()}
        traces = {x: each.run.trace for x, each in self.findings.items()}
        # After a failure no more rings are started, so how much has been covered is chance.
        is_partial = self.findings or self.doubts or self.untried
        doubt = "not violated in these runs" if is_partial else None
        judge = self.runs[0].trace.system.judge
        results = property_results(judge, violations, lambda _: doubt, traces)
        self.properties: dict[str, PropertyResult] = {
            name: each for name, each in results.items() if each.verdict != "not-applicable"
        }

    def _crashes(self) -> Iterator[tuple[str, str]]:
        for run in (run for run in self.runs if run.seen.schedule.kind != schedules.SPLIT):
            for me, node in zip(run.ring, run.seen.nodes, strict=True):
                console = node.output.get("console", "").strip()
                if node.status or (_STACK_TRACE.search(console) and "Interrupt" not in console):
                    last = "".join(console.splitlines()[-1:])[:200]
                    how = f"ends with status {node.status}" if node.status else "has an exception"
                    yield (
                        "crash",
                        (
                            f"The outcome is right, but node {me} {how}, after {last!r}. "
                            f"Repeat it: {self.repeat(run)}"
                        ),
                    )

    def _split_warning(self, found: SocketFinding) -> str:
        return (
            "It fails if a message is split across two reads, which TCP allows and loopback seldom "
            f"does. Repeat it: {self.repeat(found.run)}"
        )

    @property
    def usual_points(self) -> dict[str, float]:
        return usual_points(self.judging)

    @property
    def earned(self) -> set[str]:
        has_elected = any(
            run.seen.nodes[at].sent and run.leader_of(at) is not None
            for run in self.runs
            for at in range(len(run.ring))
        )
        is_judged = has_elected and self.findings and not self._unread
        return self.properties.keys() - self.findings.keys() if is_judged else set()

    @property
    def _unread(self) -> list[bytes]:
        whole = (run for run in self.runs if run.seen.ending != "endless")
        return [each for run in whole for node in run.seen.nodes for each in node.unread]

    @property
    def doubts(self) -> list[str]:
        endings, doubts = {run.seen.ending for run in self.runs}, []
        if "time" in endings:
            doubts.append("The time is up (--time-limit).")
        elif self.untried and not self.findings:
            doubts.append(
                f"{counted(self.untried, 'case')} never came about. Does each node show its id, "
                "and is that drawn at random?"
            )
        if "flood" in endings:
            doubts.append("A node wrote over a megabyte, and the rest of that was not read.")
        if unread := self._unread:
            doubts.append(
                f"These bytes match no pattern of `wire`: {unread[0][:200]!r}. Add one that reads "
                "them, or that passes over them with a group named ignore."
            )
        lines = (run.unread_outcome(at) for run in self.runs for at in range(len(run.ring)))
        doubts += (
            f"`log` reads no id in {line[:200]!r}, which may bear on the outcome. Give a pattern "
            "that does, or that passes over it with a group named ignore."
            for line in islice(filter(None, lines), not self.findings)
        )
        return doubts

    def remarks(self) -> Iterator[str]:
        sizes = Counter(len(run.ring) for run in self.runs)
        orders = {schedules.from_the_top(run.ranks) for run in self.runs if run.ranks}
        kinds = dict.fromkeys(run.seen.schedule.kind for run in self.runs)
        rings = ", ".join(f"{count} of {n}" for n, count in sorted(sizes.items()))
        tried = f"{counted(len(orders), 'order')} of ids; schedules: {', '.join(kinds)}"
        yield f"Rings: {rings}; {tried}"
        yield from (*self.doubts, *self.notes)

    @property
    def scope(self) -> str:
        sizes = sorted({len(run.ring) for run in self.runs})
        rings = " to ".join(map(str, dict.fromkeys((sizes[0], sizes[-1]))))
        declared = ", the smallest id wins" * self.judging.smallest_wins
        known = "; a node knows what was announced to it"
        known = "; output counts where `log` reads it" if self.judging.shows_leaders else known
        return (
            f"{counted(len(self.runs), 'real run')} of `{self.command}` on rings of {rings}, over "
            f"loopback TCP{declared}{leaving_out(self.judging.skip)}{known}"
        )

    def repeat(self, run: RecordedRun) -> str:
        """The command. Where the program draws its ids, the ring gives their order."""
        drawn = run.seen.nodes[0].given_id is None
        ring = run.ranks if drawn else run.ring
        where = [f"--ring={format_ring(ring)}"] if ring else ["--n", str(len(run.ring))]
        words = ["--program", self.description, *where, "--schedule", str(run.seen.schedule)]
        words += ["--smallest-wins"] * self.judging.smallest_wins
        words += ["--timeout", f"{self.timeout:g}"] * (self.timeout != DEFAULT_TIMEOUT)
        return f"python -m checker conform {shlex.join(words)}"

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "scope": self.scope,
            "runs": len(self.runs),
            "warnings": list(self.warnings),
            "notes": [*self.warnings.values(), *self.doubts, *self.notes],
            "properties": {
                name: each.to_json() | self._finding_json(name)
                for name, each in self.properties.items()
            },
        }

    def _finding_json(self, name: str) -> dict[str, Any]:
        if name not in self.findings:
            return {}
        run, _, at, what = self.findings[name]
        return {
            "schedule": str(run.seen.schedule),
            "node": run.names[at],
            "position": at,
            "what": what,
            "output": run.seen.nodes[at].output,
            "repeat": self.repeat(run),
        }


def usual_points(judging: Judging) -> dict[str, float]:
    return {each.name: 1.0 for each in judging.properties if each.name not in judging.skip}


def _plainest_first(run: RecordedRun) -> tuple[Any, ...]:
    kind, at = run.seen.schedule
    return schedules.KINDS.index(kind), len(run.ring), run.ranks or (), at
