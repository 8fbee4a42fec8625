"""Calls a protocol's handlers, trusting nothing: each answer is checked, repeated and kept."""

import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, Literal, TypeAlias

from model.values import difference, quote, with_reactions
from model.vetting.answers import ValuesSeen, wrong_shape
from model.vetting.chance import draws_at_random
from model.vetting.fresh_copy import FreshCopy, NoCounterpart, fresh_copy
from model.vetting.hidden_state import Memory, is_ours
from model.vetting.own_calls import OwnCalls
from model.vetting.places import place_of
from spec.errors import HandlerFailed, InputError, ProtocolError
from spec.facts import ANOTHER
from spec.own import all_claimed
from spec.properties import Property
from spec.protocol import Either, Protocol, Reaction

# The name of a handler and its arguments, with the answer that it gave.
Answered: TypeAlias = tuple[tuple[Any, ...], Any]
# What some answer, or step that was judged, has shown. The first three are the kinds of `Meaning`.
Trait: TypeAlias = Literal[
    "candidate",
    "announcement",
    "other",
    "unknown message",
    "message epochs",
    "state epochs",
    "no flag",
    "reaction",
    "choice",
    "draw",
    "current candidate",
    "accepted write",
    "end",
]

_ADVICE = "A handler may depend only on its arguments"
_ADVICE_ON_A_FRESH_LOAD = (
    f"{_ADVICE}: not on earlier calls, on the order of a set, or on `is` where it means =="
)


class Handlers:
    """One protocol's answers. Safe to share between threads."""

    def __init__(self, protocol: Protocol[Any]) -> None:
        self.protocol = protocol
        self.shown: set[Trait] = set()
        self._answers: dict[tuple[Hashable, ...], Any] = {}
        self._lock = threading.Lock()
        # The tests hold our own protocols to these checks, so that no search has to.
        self._doubts = None if is_ours(type(protocol)) else _Doubts(protocol)
        self.own_calls = OwnCalls(protocol)
        if protocol.anonymous:
            self.ask = partial(_anonymously, self.ask)  # type: ignore[method-assign]

    @cached_property
    def claimed(self) -> list[Property]:
        """Found once, for all the rings that it is run on."""
        return all_claimed(self.protocol)

    def direct(self, handler: str) -> Callable[..., Any]:
        """The handler with nothing checked or kept, for long runs."""
        if self.protocol.anonymous:
            return partial(_anonymously, lambda name, *x: getattr(self.protocol, name)(*x), handler)
        unchecked: Callable[..., Any] = getattr(self.protocol, handler)
        return unchecked

    def ask(self, *question: Any) -> Any:
        """The answer of the handler named first to the arguments that follow."""
        try:
            return self._answers[question]
        except KeyError:
            pass
        with self._lock:
            answer = _call(self.protocol, question)
            if problem := wrong_shape(self.protocol, question[0], answer):
                raise HandlerFailed(f"{_cite(self.protocol, question)} {problem}.")
            if self._doubts:
                answer = self._doubts.vet(question, answer)
            self.note(question[0], answer)
            return self._answers.setdefault(question, answer)

    def ask_all_again(self) -> None:
        """Catches a handler or property whose answers depend on the calls made in between."""
        self.own_calls.ask_again()
        if self._doubts:
            with self._lock:
                self._doubts.ask_again(list(self._answers.items()))

    def note(self, handler: str, answer: Any) -> None:
        """Adds to `shown`. It is for the answers of direct calls too."""
        if handler == "meaning":
            self.shown.add(answer.kind if answer else "unknown message")
            if answer and answer.epoch:
                self.shown.add("message epochs")
        elif handler == "status":
            if answer.participant is None:
                self.shown.add("no flag")
            if answer.epoch:
                self.shown.add("state epochs")
        elif isinstance(answer, Reaction):
            self.shown.add("reaction")
        elif isinstance(answer, Either):
            self.shown.update(("reaction", "choice", "draw" if answer.weights else "choice"))

    @property
    def shows_epochs(self) -> bool:
        return not self.shown.isdisjoint(("state epochs", "message epochs"))


def _anonymously(ask: Callable[..., Any], handler: str, *arguments: Any) -> Any:
    """The model has a name for each process. An anonymous one is not told it."""
    if handler in ("meaning", "accepts", "leftovers"):
        return ask(handler, *arguments)
    name, *rest = arguments
    answer = ask(handler, None, *rest)
    if handler == "status" and answer.leader is not None:
        return answer._replace(leader=name if answer.leader else ANOTHER)
    return answer


class _Doubts:
    """The checks that only a user's code needs."""

    def __init__(self, protocol: Protocol[Any]) -> None:
        self._protocol = protocol
        self._values = ValuesSeen(protocol)
        self._memory = Memory(protocol)
        self._attributes = dict(vars(protocol))
        self._asked_again = 0

    def vet(self, question: tuple[Any, ...], answer: Any) -> Any:
        """The answer in the form in which to keep it."""
        answer = _detached(answer)
        if problem := self._values.objection(question[0], answer):
            raise ProtocolError(f"{_cite(self._protocol, question)} {problem}.")
        again = partial(_require_same, self._protocol, question, answer)
        if draws_at_random(partial(self._memory.require_same_answers, [again])):
            raise ProtocolError(
                f"the protocol is not deterministic: {_cite(self._protocol, question)} draws at "
                "random. Return a Draw of all that it might do instead."
            )
        return answer

    def ask_again(self, answered: list[Answered]) -> None:
        """A new call may have changed an old answer, so after one all are asked again."""
        new = answered[self._asked_again :]
        _examine(self._protocol, self._memory, answered[::-1] if new else [], _ADVICE)
        if new:
            with fresh_copy(self._protocol) as fresh:
                if fresh:
                    self._ask_afresh(fresh, new)
        self._asked_again = len(answered)

    def _ask_afresh(self, fresh: FreshCopy, answered: list[Answered]) -> None:
        """Backwards and a handler at a time, so that what was read late is now read early."""
        fresh.adopt(self._attributes)
        by_handler: dict[str, list[Answered]] = {}
        for question, answer in answered:
            with suppress(NoCounterpart):
                translated = fresh.translate(question), fresh.translate(answer)
                by_handler.setdefault(question[0], []).append(translated)
        in_order = [each for group in by_handler.values() for each in group]
        memory = Memory(fresh.protocol, fresh.modules)
        _examine(fresh.protocol, memory, in_order[::-1], _ADVICE_ON_A_FRESH_LOAD)


def _examine(
    protocol: Protocol[Any], memory: Memory, answered: list[Answered], advice: str
) -> None:
    asks = [partial(_require_same, protocol, *each, advice) for each in answered]
    memory.require_harmless(asks)


def _call(protocol: Protocol[Any], question: tuple[Any, ...]) -> Any:
    try:
        return getattr(protocol, question[0])(*question[1:])
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise HandlerFailed(f"{_cite(protocol, question)} raised: {place_of(error)}") from error


def _detached(answer: Any) -> Any:
    """A handler could keep the Reaction that it returns, and change it later."""
    if isinstance(answer, Reaction):
        return Reaction(answer.rule, answer.state, *answer.sends)
    if isinstance(answer, Either):
        return with_reactions(answer, map(_detached, answer.reactions))
    return answer


def _require_same(
    protocol: Protocol[Any], question: tuple[Any, ...], answer: Any, advice: str = _ADVICE
) -> None:
    again = _detached(_call(protocol, question))
    if question[0] == "merit" and type(again) is type(answer):
        differs = again < answer or answer < again  # a sort key need not have its own ==
    else:
        differs = difference(answer, again)
    if differs:
        raise ProtocolError(
            f"the protocol is not deterministic: {_cite(protocol, question)} gave "
            f"{quote(answer)} and then {quote(again)}. {advice}."
        )


def _cite(protocol: Protocol[Any], question: tuple[Any, ...]) -> str:
    arguments = ", ".join(map(quote, question[1:]))
    return f"{type(protocol).__name__}.{question[0]}({arguments[:400]})"
