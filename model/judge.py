"""The one judge: whether a state, a step or an end breaks a property.

The explorer, both simulators, the page and the log validator all ask here.
"""

import math
import sys
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, Literal, NamedTuple

from model.handlers import Handlers
from model.scenario import Scenario
from model.values import quote
from model.vetting.own_calls import failure, is_number, is_truth_value
from spec.errors import InputError, unknown_name
from spec.facts import Fact, Observation
from spec.history import History, StepView, current_candidate, remember
from spec.own import (
    OwnKind,
    OwnProperty,
    RingState,
    StepTaken,
    own_properties_in,
)
from spec.properties import Property, Terms, reported
from spec.protocol import ranking

SKIPPED = "it was left out with --skip"
_LARGEST = sys.float_info.max


class Violation(NamedTuple):
    kind: Literal["safety", "liveness"]
    reason: str
    step: int  # how many steps it takes to show


Violations = dict[Property, Violation]


class StateJudgement:
    """Of one state. Each answer is worked out when it is first asked for."""

    def __init__(self, judge: "Judge", seen: Observation, ring: RingState | None) -> None:
        self._judge, self._properties, self.seen, self.ring = judge, judge.properties, seen, ring

    def _false(self, kind: OwnKind) -> dict[Property, str]:
        own = [each for each in self._judge.own if each.kind == kind] if self.ring else []
        return {
            x: f"this is false: {x.sentence}" for x in own if not self._judge.answer(x, self.ring)
        }

    @cached_property
    def broken(self) -> dict[Property, str]:
        """What being in this state breaks, and why."""
        reasons = ((each, each.always(self.seen)) for each in self._properties if each.always)
        return {each: reason for each, reason in reasons if reason} | self._false("always")

    @cached_property
    def unmet(self) -> dict[Property, str]:
        """What a run breaks that ends in this state, or comes back to it for ever."""
        owed = self._properties if self.seen.owes_a_result else ()
        reasons = ((each, each.at_end(self.seen)) for each in owed if each.at_end)
        # A user's own are not excused: they can see for themselves who is down.
        own = self._false("at_end") if self.seen.may_be_an_end else {}
        return {each: reason for each, reason in reasons if reason} | own

    @property
    def unmet_if_endless(self) -> dict[Property, str]:
        """What a fair run breaks that comes back to this state for ever."""
        found = {
            each: f"the run never ends, and on every lap {x}" for each, x in self.unmet.items()
        }
        if not self.seen.excused:
            found |= {x: "the run never ends" for x in self._properties if x.forbids_endless_runs}
        return found

    def passing(self, step: int) -> Violations:
        """By a run that is here after so many steps."""
        return {each: Violation("safety", reason, step) for each, reason in self.broken.items()}

    def ending(self, step: int) -> Violations:
        return {
            each: Violation("liveness", f"nothing more has to happen, and {reason}", step)
            for each, reason in self.unmet.items()
        }

    def looping(self, step: int) -> Violations:
        endless = self.unmet_if_endless.items()
        return {each: Violation("liveness", reason, step) for each, reason in endless}


class Judge:
    def __init__(
        self,
        handlers: Handlers,
        members: Collection[int],
        scenario: Scenario,
        instead: Property | None = None,  # of all that the protocol claims
    ) -> None:
        self._handlers, self._members, self._scenario = handlers, members, scenario
        self.protocol = handlers.protocol
        self.claimed = [instead] if instead else handlers.claimed
        kept = self.claimed if instead else self._without_skipped()
        halves = (each.safety_half for each in kept)
        # Those that are asked for, in the form in which they are judged.
        self.asked = list(filter(None, halves)) if scenario.safety_only else kept
        self.own = own_properties_in(self.asked)
        self.properties = [each for each in self.asked if each not in self.own]  # those over facts
        self.reads_states = any(each.reads_states for each in self.own)
        self.minds_every_end = any(each.kind == "at_end" for each in self.own)
        self.minds_the_best = any(each.minds_the_best for each in kept)
        self.remembers_leaders = any(each.remembers_leaders for each in kept)
        self._remembers = any(each.remembers_announcements for each in kept)

    def _without_skipped(self) -> list[Property]:
        names = {each.name: each for each in (*reported(self.protocol), *self.claimed)}
        if strangers := [name for name in self._scenario.skip if name not in names]:
            raise unknown_name("property to skip", strangers[0], names)
        if kept := [each for each in self.claimed if each.name not in self._scenario.skip]:
            return kept
        raise InputError("no property is left to check.")

    def observe(self, facts: Iterable[Fact]) -> Observation:
        return Observation(self.protocol, self._members, set(facts))

    def state(self, seen: Observation, ring: RingState | None = None) -> StateJudgement:
        """Without `ring`, a user's own properties are left out."""
        return StateJudgement(self, seen, ring)

    def answer(self, each: OwnProperty, *arguments: Any) -> bool:
        """Whether a user's own property is true of a state or a step."""
        answer = self._handlers.own_calls.call(each, *arguments)
        if each.kind == "at_end":
            self._handlers.shown.add("end")
        if not is_truth_value(answer):
            hint = ". Does every branch return one?" * (answer is None)
            raise failure(each, f"returned {quote(answer)}, not True or False{hint}", arguments)
        return bool(answer)

    def transition(
        self, before: StateJudgement, step: StepTaken, after: StateJudgement, number: int
    ) -> Violations:
        """The user's own properties that a step breaks."""
        return {
            each: Violation("safety", f"this is false: {each.sentence}", number)
            for each in self.own
            if each.kind == "each_step" and not self.answer(each, before.ring, step, after.ring)
        }

    @cached_property
    def bounds(self) -> dict[OwnProperty, float]:
        """The most messages that each bound allows on this ring, over all elections."""
        n, call = len(self._members), self._handlers.own_calls.call
        bounds = {each: call(each, n) for each in self.own if not each.reads_states}
        for each, most in bounds.items():
            if not is_number(most):
                raise failure(each, f"returned {quote(most)} for n={n}, not a number", ())
        totals = {each: most * self._scenario.elections for each, most in bounds.items()}
        # A bound such as 2**n can be too large for a float.
        return {each: x if x == math.inf else min(x, _LARGEST) for each, x in totals.items()}

    def traffic(self, sent: float, step: int, kind: OwnKind = "message_bound") -> Violations:
        """The bounds that so many messages pass."""
        count = "ever more" if sent == math.inf else f"{sent:,.10g}"
        count += " message is" if count == "1" else " messages are"
        verb = "sent" if kind == "message_bound" else "expected under the worst schedule"
        return {
            each: Violation("safety", f"{count} {verb}, and the bound is {float(most):,.10g}", step)
            for each, most in self.bounds.items()
            if each.kind == kind and sent > most
        }

    def step(self, history: History, view: StepView) -> tuple[History, tuple[Property, ...]]:
        """What is remembered of a process after its step, and what the step breaks."""
        if current_candidate(view) is not None:
            self._handlers.shown.add("current candidate")
        breaks = (x for x in self.properties if x.each_step and x.each_step(history, view))
        return remember(history, view, self._remembers), tuple(breaks)

    def write(self, highest: int, token: int) -> tuple[Property, ...]:
        """What the resource breaks by accepting a token."""
        self._handlers.shown.add("accepted write")
        return tuple(x for x in self.properties if x.each_write and x.each_write(highest, token))

    def why_not_asked(self, each: Property) -> str | None:
        if each in self.asked:
            return None
        return SKIPPED if each.name in self._scenario.skip else "only safety was asked for"

    def beyond_one_run(self, sighted: Collection[str]) -> list[OwnProperty]:
        """Those that a run cannot refute, and has not confirmed."""
        kinds = "sometimes", "expected_bound"
        return [each for each in self.own if each.kind in kinds and each.name not in sighted]

    def why_unchecked(self, each: Property) -> str | None:
        """What the protocol has failed to show so far, of what the property needs."""
        shown = self._handlers.shown
        if each.needs == "flag" and "no flag" in shown:
            return "the state has no field `participant`: add it, or define `status`"
        if each.needs == "meanings" and "unknown message" in shown:
            return "some messages are not spec.Election or spec.Elected: define their `meaning`"
        if each.needs == "meanings" and ("state epochs" in shown) != ("message epochs" in shown):
            if "state epochs" in shown:
                return "the states have epochs and the messages none: give them in `meaning`"
            return "the messages have epochs and the states none: give them in `status`"
        return None

    def why_unearned(self, each: Property) -> str | None:
        """Why a property that a whole search or run has not violated still does not hold."""
        of_ends = isinstance(each, OwnProperty) and each.kind == "at_end"
        return "no end was reached" if of_ends and "end" not in self._handlers.shown else None

    def require_no_memory(self) -> None:
        """Refuses a user's own property that has remembered anything so far."""
        self._handlers.own_calls.ask_again()

    def vacuities(self, ever_owed: bool = True, ever_moved: bool = True) -> list[str]:
        """The ways in which all that was judged so far may hold for want of anything to judge."""
        shown = self._handlers.shown
        if "reaction" not in shown or not ever_moved:
            return ["No process ever takes a step."]
        if not ever_owed and (excused := [x.name for x in self.properties if x.at_end]):
            return [
                "No run owes a result, as without a majority, so no end was judged for "
                f"{', '.join(excused)}."
            ]
        needs = (
            ("current candidate", "No process receives a candidate of its epoch", "minds_the_best"),
            ("accepted write", "The resource accepts no write", "each_write"),
        )
        checked = [each for each in self.properties if not self.why_unchecked(each)]
        return [
            f"{lack}, so there is nothing to judge for {', '.join(idle)}."
            for trait, lack, concerns in needs
            if trait not in shown
            and (idle := [each.name for each in checked if getattr(each, concerns)])
        ]

    def upheld(self, violations: Violations) -> dict[str, Violation]:
        """By name. A message of unknown meaning may be the very one that seems to be missing."""
        return {
            each.name: violation
            for each, violation in violations.items()
            if not (each.needs == "meanings" and self.why_unchecked(each))
        }

    @cached_property
    def _has_own_merit(self) -> bool:
        ids = sorted(self._members) if self.protocol.defines("merit") else []
        return sorted(ids, key=ranking(self.protocol)) != ids

    def statement(self, each: Property) -> str:
        """The sentence that is judged, in the light of what the protocol has shown so far."""
        terms = Terms(
            "state epochs" in self._handlers.shown,
            self._scenario.has_failures,
            self._has_own_merit,
            self.protocol.needs_majority,
            "draw" in self._handlers.shown,
            self._scenario.elections > 1,
        )
        return next((asked for asked in self.asked if asked == each), each).worded(terms)


def broken_by_step(properties: Iterable[Property], step: int) -> Violations:
    return {each: Violation("safety", each.step_failure, step) for each in properties}
