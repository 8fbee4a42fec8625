"""Compares the rules that were read with what the handlers do on ordinary ints."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from proofs.reading.calls import Calls, Unreadable
from proofs.reading.rules import Local, RuleOutcome, Rules, Trigger, rule_name
from proofs.reading.shapes import Layout, Shape, view
from proofs.reading.symbols import orders
from spec.protocol import Setup

# Small ids with 0 among them; and ids of both signs, where equal ones are different objects.
_SCALES: tuple[Callable[[int], int], ...] = (int, lambda rank: (rank - 1) * 10**12 + 7)


def compare(
    call: Calls,
    rules: Rules,
    layout: Layout,
    states: Iterable[Shape],
    messages: Mapping[Trigger, Shape],
) -> None:
    """Tries each shape of state with each input, on every order of the ids that they hold."""
    handlers = _Concrete(call, rules, layout, messages)
    triggers: list[Trigger] = ["start", *messages]
    for scale in _SCALES:
        me = scale(0)
        flags, ids = handlers.local(me, call("initial", me, Setup()))
        terms = {flag: str(value).lower() for flag, value in flags.items()}
        if terms | {name: "me" for name in ids if ids[name] == me} != rules.initial:
            raise Unreadable(call.place, f"the initial state of process {me} is not the one read")
        for shape in states:
            for order in filter(shape.is_possible, orders(("x", "me", *shape.ids))):
                ids = {name: scale(rank) for name, rank in order.items()}
                me, x, state = ids["me"], ids["x"], shape.filled(ids.__getitem__)
                before = handlers.local(me, state)
                for trigger in triggers:
                    read = rules.outcomes(trigger, me, before, x)
                    if not handlers.agree(read, trigger, me, state, x):
                        raise Unreadable(
                            handlers.place(trigger, me, state, x),
                            f"on {trigger} with me={me}, x={x} and {state}, it does not do what "
                            "it does on symbolic ids. A handler may depend only on its arguments, "
                            "and only on the order of the ids in them",
                        )


class _Concrete:
    def __init__(
        self, call: Calls, rules: Rules, layout: Layout, messages: Mapping[Trigger, Shape]
    ) -> None:
        self._call, self._rules, self._layout, self._messages = call, rules, layout, messages
        self._protocol = call.protocol

    def local(self, me: int, state: object) -> Local:
        return Local(*self._layout.split(view(self._protocol.status(me, state), state, me)))

    def agree(self, read: list[RuleOutcome], trigger: Trigger, me: int, state: Any, x: int) -> bool:
        try:
            if trigger != "start":
                reaction: Any = self._protocol.receive(me, state, self._message(trigger, x))
            elif self._protocol.can_start(me, state):
                reaction = self._protocol.start(me, state)
            else:
                return not read
            done = rule_name(reaction.rule), self.local(me, reaction.state), reaction.sends
        except Exception:
            return False
        return [done] == [
            (
                rule,
                (after.flags, self._rules.held(after)),
                tuple(self._message(*send) for send in sends),
            )
            for rule, after, sends in read
        ]

    def place(self, trigger: Trigger, me: int, state: object, x: int) -> str:
        if trigger != "start":
            self._call("receive", me, state, self._message(trigger, x))
        elif self._call("can_start", me, state):
            self._call("start", me, state)
        return self._call.place

    def _message(self, trigger: Trigger, id: int) -> Any:
        return self._messages[trigger].filled(lambda _: id)
