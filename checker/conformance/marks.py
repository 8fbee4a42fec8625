"""The rule by which a check becomes points."""

import math
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from checker.conformance.result import usual_points_of
from checker.conformance.settings import Settings
from checker.verdicts import Result
from model.runs.trace import Trace
from spec.errors import InputError, unknown_name
from spec.programs import exits
from spec.properties import MAXIMALITY, TERMINATION, UNIQUENESS

RULE = (
    "If the verdict is holds, you get every point. A warning costs nothing.",
    "Otherwise a property earns its points if no run breaks it. A crash, a hang or endless "
    "sending costs termination, and whatever it keeps from being seen.",
    "Nothing is earned unless, on a ring of two or more, a message is sent and a leader is named.",
    "If any run has a wrong leader, or two, all points count a quarter.",
    "A property that only warns, or that cannot be checked, earns the same share as the others.",
)
_WITH_A_WRONG_LEADER = 0.25


class Mark(NamedTuple):
    name: str
    part: float  # of its points
    max_score: float
    remark: str = ""  # why, where the check's own verdict does not say

    @property
    def score(self) -> float:
        return round(self.part * self.max_score, 2)


def worth(settings: Settings, points: str | Mapping[str, float] | None = None) -> dict[str, float]:
    return with_points(usual_points_of(settings), points)


def with_points(
    usual: dict[str, float], points: str | Mapping[str, float] | None
) -> dict[str, float]:
    if isinstance(points, Mapping):
        points = ",".join(f"{name}={number}" for name, number in points.items())
    return usual | _parse_points(points or "", usual)


def _parse_points(text: str, names: Collection[str]) -> dict[str, float]:
    """From text such as `termination=3,agreement=2`."""
    points = {}
    for pair in re.findall(r"[^\s,;]+", re.sub(r"\s*[=:]\s*", "=", text)):
        name, _, number = pair.partition("=")
        name = name if name in names else name.lower()
        if name not in names:
            raise unknown_name("graded check", name, names)
        if name in points:
            raise InputError(f"the points for {name} are given twice.")
        if not re.fullmatch(r"[0-9]*\.?[0-9]+", number) or not math.isfinite(float(number)):
            raise InputError(f"give the points for {name} as a number, as in {name}=2.")
        points[name] = float(number)
    return points


def marks(found: Result, worths: Mapping[str, float]) -> list[Mark]:
    checks, earned = found.checks, found.earned
    if found:
        return [Mark(name, 1, most) for name, most in worths.items()]
    hidden = [name for name in worths if not checks[name].required]
    judged = sum(most for name, most in worths.items() if name not in hidden)
    share = sum(worths[name] for name in earned & worths.keys()) / (judged or 1)
    is_wrong = any(each.name in found.traces for each in (UNIQUENESS, MAXIMALITY))
    is_wrong |= any(_follows_the_dead(x.trace) for x in checks.values() if x.trace and x.required)

    def mark(name: str, most: float) -> Mark:
        part, remark = float(name in earned), ""
        if name in hidden:
            part, remark = share, RULE[4]
        elif part and not checks[name]:
            remark = "No run breaks it, as far as the runs go."
        elif checks[name] and not part and name == TERMINATION.name and exits.name in found.traces:
            remark = "A node does not exit, and that costs termination."
        elif checks[name] and not part:
            remark = RULE[1] if earned else RULE[2]
        elif checks[name].verdict == "inconclusive":
            remark = "A failure or a limit kept this from being seen."
        if is_wrong and part:
            part, remark = part * _WITH_A_WRONG_LEADER, f"{remark} {RULE[3]}".strip()
        return Mark(name, part, most, remark)

    return [mark(name, most) for name, most in worths.items()]


def _follows_the_dead(run: Trace) -> bool:
    states = (step.handled.reaction.state for step in run.steps if step.handled)
    return any(getattr(state, "leader", None) in run.system.scenario.dead for state in states)


def total(marked: Collection[Mark]) -> float:
    return round(math.fsum(each.score for each in marked), 2)
