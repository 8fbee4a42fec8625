"""Verdicts: how evidence becomes one for each property, and how those add up to a result's."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, TypeAlias

from model.files.protocol_loader import is_built_in
from model.files.trace_file import trace_to_json
from model.judge import Judge, Violation
from model.runs.trace import Trace
from model.text import printable
from spec.properties import Property, reported

Verdict: TypeAlias = Literal["holds", "violated", "inconclusive", "not-applicable", "not-checked"]
UNFINISHED = "not violated in what was searched"
_BEYOND_ONE_RUN = "one run cannot decide it"
NOT_CLAIMED = "this protocol does not claim it"


def overall(verdicts: Iterable[Verdict]) -> Verdict:
    """One failure decides. Otherwise all that applies must hold, and something must apply."""
    seen = set(verdicts) - {"not-applicable"}
    return "violated" if "violated" in seen else "holds" if seen == {"holds"} else "inconclusive"


class Judged(ABC):
    """Has a verdict, is true only if that is "holds", and prints as a short report."""

    # How a notebook draws it. The layer that can draw sets this.
    draw: ClassVar[Callable[[Any], str] | None] = None

    @abstractmethod
    def lines(self) -> Iterable[str]: ...

    def __bool__(self) -> bool:
        return bool(self.verdict == "holds")  # type: ignore[attr-defined]

    def __repr__(self) -> str:
        return printable("\n".join(self.lines()))

    def _repr_html_(self) -> str | None:
        return Judged.draw(self) if Judged.draw else None


@dataclass(frozen=True, repr=False)
class PropertyResult(Judged):
    verdict: Verdict
    statement: str
    reason: str = ""  # for any verdict but "holds"
    trace: Trace | None = None
    violation: Violation | None = None
    example: Trace | None = field(default=None, kw_only=True)  # of a `sometimes` that holds
    required: bool = field(default=True, kw_only=True)  # or else the result's verdict leaves it out

    @property
    def summary(self) -> str:
        return self.reason or self.statement

    def lines(self) -> Iterable[str]:
        yield f"{self.verdict}: {self.summary}"

    def to_json(self) -> dict[str, Any]:
        encoded: dict[str, Any] = {"verdict": self.verdict, "statement": self.statement}
        if self.reason:
            encoded["reason"] = self.reason
        if self.violation:
            encoded["kind"] = self.violation.kind
        if self.trace:
            encoded["trace"] = trace_to_json(self.trace)
        if self.example:
            encoded["example"] = trace_to_json(self.example)
        return encoded


class Result(Judged):
    """What every command that gives a verdict returns."""

    properties: dict[str, PropertyResult]

    @property
    @abstractmethod
    def scope(self) -> str:
        """What the verdict is about."""

    @property
    def checks(self) -> dict[str, PropertyResult]:
        """What decides the verdict: the properties, and whatever else the command looks at."""
        return self.properties

    @property
    def doubts(self) -> list[str]:
        """Why "holds" would not be earned, even if every check held."""
        return []

    @property
    def verdict(self) -> Verdict:
        verdicts = [each.verdict for each in self.checks.values() if each.required]
        return overall([*verdicts, "inconclusive"] if self.doubts else verdicts)

    @property
    def earned(self) -> set[str]:
        """The checks that deserve their points, where the verdict is not "holds"."""
        return {name for name, each in self.checks.items() if each}

    @property
    def traces(self) -> dict[str, Trace]:
        return {name: each.trace for name, each in self.checks.items() if each.trace}

    @property
    def examples(self) -> dict[str, Trace]:
        return {name: each.example for name, each in self.checks.items() if each.example}

    def remarks(self) -> Iterable[str]:
        """What was covered, in a few lines."""
        return self.doubts

    def lines(self) -> Iterable[str]:
        yield f"{self.verdict}{scope_after(self.verdict, self.scope)}"
        yield from self.remarks()
        listed = {name: x for name, x in self.checks.items() if x.verdict != "not-applicable"}
        width = max(map(len, listed), default=0)
        yield from (f"  {name:{width}}  {each}" for name, each in listed.items())


def scope_after(verdict: Verdict, scope: str) -> str:
    return f"{' for' if verdict == 'holds' else '. Scope:'} {scope}."


def idle_fault(name: str) -> str:
    return f"The fault {name} never had anything to act on, so nothing is known of it."


def property_results(
    judge: Judge,
    violations: Mapping[str, Violation],
    why_open: Callable[[Property], str | None],
    traces: Mapping[str, Trace] | None = None,
    beyond: Collection[Property] = (),  # those that only a search can decide
) -> dict[str, PropertyResult]:
    """`why_open` says why a property that nothing violated may still be false."""
    judge.require_no_memory()

    def result(each: Property) -> PropertyResult:
        statement = judge.statement(each)
        if each not in judge.claimed:
            return PropertyResult("not-applicable", statement, NOT_CLAIMED)
        if reason := judge.why_not_asked(each) or (each in beyond and _BEYOND_ONE_RUN):
            return PropertyResult("not-checked", statement, reason, required=False)
        if violation := violations.get(each.name):
            trace = (traces or {}).get(each.name)
            return PropertyResult("violated", statement, violation.reason, trace, violation)
        if lack := judge.why_unchecked(each):
            return PropertyResult("not-checked", statement, lack)
        if doubt := why_open(each) or judge.why_unearned(each):
            return PropertyResult("inconclusive", statement, doubt)
        return PropertyResult("holds", statement)

    listed = dict.fromkeys([*reported(judge.protocol), *judge.claimed])
    return {each.name: result(each) for each in listed}


def lemma_advice(judge: Judge, results: Mapping[str, PropertyResult]) -> list[str]:
    """For a user's protocol that elects rightly, and merely does not work as Chang-Roberts does."""
    failing = [
        each for each in judge.asked if results[each.name].required and not results[each.name]
    ]
    if is_built_in(judge.protocol) or not failing or not all(each.is_lemma for each in failing):
        return []
    names = ",".join(each.name for each in failing)
    return [
        "All that does not hold is about how Chang-Roberts works, and not about who is elected. If "
        f"yours works otherwise, give --skip {names}, or leave that out of its `properties`."
    ]
