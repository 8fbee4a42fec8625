"""Holds a user's own properties to the rule for handlers: the arguments alone fix the answer.

A property is asked once for all states that look alike, and in no order that a run has. One that
remembers would be wrong both ways. There can be millions of calls, so only a sample is repeated.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import FrozenInstanceError
from functools import partial
from numbers import Real
from typing import Any

from model.values import quote
from model.vetting.chance import draws_at_random
from model.vetting.hidden_state import Memory
from model.vetting.places import place_of
from spec.errors import ProtocolError
from spec.own import ADVICE_ON_MEMORY, OwnProperty, RingState, own_properties
from spec.protocol import Protocol

_SAMPLE = 500  # so many first calls are repeated, and from then on one in so many
_SHOWN_LINES = 40


class NotShown(BaseException):
    """A property reached for a part of a ring that was left out. Gets past `except Exception`."""


class OwnCalls:
    """Made before any property is called, so that it sees all that they change."""

    def __init__(self, protocol: Protocol[Any]) -> None:
        own = [each for each in own_properties(protocol) if not each.is_built_in]
        self._memory = Memory(protocol, properties=own) if own else None
        self._calls: Counter[str] = Counter()
        self._answers_met: set[tuple[str, bool]] = set()
        self._first: list[Callable[[], None]] = []
        self._latest: deque[Callable[[], None]] = deque(maxlen=_SAMPLE)
        self._has_news = False

    def call(self, each: OwnProperty, *arguments: Any) -> Any:
        answer = _call(each, arguments)
        # What is no truth value or number cannot be compared, and the judge refuses it.
        if self._memory and (is_truth_value(answer) or is_number(answer)):
            self._has_news = True
            calls = self._calls[each.name] = self._calls[each.name] + 1
            early = calls <= _SAMPLE or (each.name, not answer) not in self._answers_met
            if early or calls % _SAMPLE == 0:
                self._answers_met.add((each.name, not answer))
                again = partial(_require_same, each, arguments, answer)
                (self._first if early else self._latest).append(again)
                if draws_at_random(partial(self._memory.require_same_answers, [again])):
                    raise ProtocolError(
                        f"the property {each.name} is not deterministic: it draws at random. "
                        "Let it judge all that it is given, and depend on nothing else."
                    )
        return answer

    def ask_again(self) -> None:
        """Only while no other thread calls a property."""
        if self._memory and self._has_news:
            self._memory.require_harmless([*self._first, *self._latest][::-1])
            self._has_news = False


def failure(each: OwnProperty, what: str, arguments: Iterable[object]) -> ProtocolError:
    shown = "".join(f"\n{_shown(argument)}" for argument in arguments)
    return ProtocolError(f"the property {each.name} {what}.{shown and ' It was given:'}{shown}")


def is_truth_value(answer: object) -> bool:
    """NumPy has a bool of its own. Anything else is more likely a slip."""
    return type(answer).__name__ in ("bool", "bool_")


def is_number(answer: object) -> bool:
    return isinstance(answer, Real) and not isinstance(answer, bool) and answer == answer


def _call(each: OwnProperty, arguments: tuple[Any, ...]) -> Any:
    try:
        return each.function(*(map(each.lens, arguments) if each.lens else arguments))
    except (Exception, SystemExit) as error:
        what = f"raised: {place_of(error)}"
        if isinstance(error, FrozenInstanceError):
            what += f". {ADVICE_ON_MEMORY}"
        raise failure(each, what, arguments) from error


def _require_same(each: OwnProperty, arguments: tuple[Any, ...], answer: Any) -> None:
    with suppress(NotShown):  # it got by without that part before
        again = _call(each, arguments)
        if (is_truth_value(again) or is_number(again)) and again == answer:
            return
    raise ProtocolError(
        f"the property {each.name} is not deterministic: it gave {quote(answer)}, and answers "
        f"differently when asked again. {ADVICE_ON_MEMORY}."
    )


def _shown(argument: object) -> str:
    if not isinstance(argument, RingState):
        return f"  {quote(argument)}"
    lines = [f"ring.ids = {argument.ids}"]
    lines += [f"ring.states[{id}] = {quote(state)}" for id, state in argument.states.items()]
    lines.append(f"ring.in_flight = {quote(argument.in_flight)}")
    return "\n".join(f"  {line}" for line in lines[:_SHOWN_LINES])
