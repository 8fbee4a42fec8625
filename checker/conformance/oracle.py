"""Every history that has been asked about, with the program's answer."""

import math
import threading
import time
from collections.abc import Collection

from checker.conformance.history import NodeHistory
from checker.conformance.interview import Interview, Unreliable
from checker.conformance.misbehaviour import Misbehaviour
from checker.conformance.pool import Closed, Pool
from checker.conformance.programs import Program
from checker.conformance.settings import Settings
from checker.conformance.wire import Input, Wire

_MAX_STORED_BYTES = 50_000_000
_SLOW_FAILURES = "hang", "no-flush", "flood"


class Oracle:
    """Asks on demand, for as long as it `is_open`. After that it knows only what it has asked."""

    def __init__(self, program: Program, settings: Settings) -> None:
        self.settings = settings
        self.wire = Wire(settings)
        self.pool = Pool(program)
        self.histories: list[NodeHistory] = []
        self.failed: list[NodeHistory] = []
        self.unreliable: Unreliable | None = None
        self.limit: str | None = None  # the one that was reached, in words
        self.budget = 0
        self._members: Collection[int] = ()
        self.forgives = False  # whether it stays open after a failure that cost little time
        self.ration_ends = math.inf  # on the clock of `time.monotonic`
        self._ration = self._pause_at = math.inf  # in histories
        self._most_failures: float = 0
        self._roots: dict[tuple[int, Input], NodeHistory] = {}
        self._interview = Interview(self.pool, self.wire, settings.timeout)
        self.deadline = time.monotonic() + settings.time_limit
        self._lock = threading.Lock()

    @property
    def is_open(self) -> bool:
        stopped = self.limit or self.unreliable or self.is_paused or self.is_spent
        return len(self.failed) < self._most_failures and not stopped

    @property
    def is_paused(self) -> bool:
        return len(self.histories) >= self._pause_at

    @property
    def is_spent(self) -> bool:
        return len(self.histories) >= self._ration or time.monotonic() > self.ration_ends

    def ration(self, histories: int, seconds: float) -> None:
        """Allows so much more, for work that can be left unfinished."""
        self._ration, self.ration_ends = len(self.histories) + histories, time.monotonic() + seconds

    @property
    def resettable(self) -> bool:
        return bool(self._interview.resettable)

    def open(self, ids: Collection[int], pause_after: float = math.inf) -> None:
        """For rings of `ids`. Failures are slow, so it closes when their number has doubled."""
        self.budget = self.settings.budget(len(ids))
        self._members = ids
        self._most_failures = math.inf if self.forgives else 2 * len(self.failed) + 1
        self._pause_at = len(self.histories) + pause_after

    def is_out_of_time(self) -> bool:
        if late := time.monotonic() > self.deadline:
            self.limit = f"The check took more than {self.settings.time_limit:g} s (--time-limit)."
        return late

    def after(
        self, me: int, parent: NodeHistory | None, given: Input, ask: bool
    ) -> NodeHistory | None:
        """`parent` and one input more. None if that is not known, and is not to be asked."""
        known = parent.children.get(given) if parent else self._roots.get((me, given))
        if known or not (ask and self.is_open):
            return known
        with self._lock:
            try:
                return self._ask(me, parent, given)
            except Unreliable as error:
                self.unreliable = error
            except Closed:
                pass
        return None

    def _ask(self, me: int, parent: NodeHistory | None, given: Input) -> NodeHistory:
        silent = given.kind == "election"
        lines = b"" if silent else self.wire.lines(me, given)
        history = NodeHistory(len(self.histories), me, parent, given, lines, self._members)
        history.spent = parent.spent if parent else 0
        if silent and parent and parent.answer:
            history.answer = parent.answer._replace(sends=())
        else:
            try:
                history.answer = self._interview.ask(history)
                history.spent += len(history.answer.sends) + (given.kind in ("timeout", "draw"))
                self._require_thrift(history)
            except Misbehaviour as failure:
                history.failure = failure.with_traceback(None)
                self.failed.append(history)
                if failure.kind in _SLOW_FAILURES:
                    self._most_failures = min(self._most_failures, len(self.failed) + 1)
        self.histories.append(history)
        if parent:
            parent.children[given] = history
        else:
            self._roots[me, given] = history
        self._note_limits()
        return history

    def _require_thrift(self, history: NodeHistory) -> None:
        if history.spent <= self.budget:
            return
        steps = history.steps()
        timed = any(step.last.kind == "timeout" for step in steps)
        cause = "It seems to send for ever. Does every message stop somewhere, even if nodes die?"
        if timed and history.last.kind == "timeout":
            cause = "A timer seems to fire for ever. Is it armed again each time, to no effect?"
        elif self.settings.family.knows == "successor" and history.spent > 1.5 * len(steps):
            cause = "Its messages multiply. Does one branch fall through into another?"
        what = "messages and timeouts" if timed else "messages"
        raise Misbehaviour(
            "message-budget",
            f"went past the budget of {self.budget} {what} a node in one run (--max-messages)",
            cause,
        )

    def _note_limits(self) -> None:
        if len(self.histories) >= (most := self.settings.max_histories):
            self.limit = f"The nodes have more than {most:,} histories (--max-histories)."
        elif self.wire.bodies.stored_bytes > _MAX_STORED_BYTES:
            self.limit = f"The distinct messages fill more than {_MAX_STORED_BYTES // 10**6} MB."

    def audit(
        self, suspicious: Collection[NodeHistory], small: int, used: int
    ) -> Misbehaviour | None:
        """Asks again in another order, and lets the program exit. Returns what it left behind.

        The verdict rests on the `used` first histories. Where each costs a launch, only the `small`
        first are asked again. The beginnings of the others have been, on the way to each branch.
        """
        if not self.unreliable:
            with self._lock:
                try:
                    self._ask_again(self.histories[: used if self.resettable else small])
                    self._interview.finish(suspicious)
                except Unreliable as error:
                    self.unreliable = error
                except Misbehaviour as failure:
                    return failure
        return None

    def _ask_again(self, histories: list[NodeHistory]) -> None:
        answered = [each for each in histories if each.answer and each.lines]
        beginnings = {each.parent for each in answered}
        ask = self._interview.ask_afresh
        for history in reversed(answered):
            if history not in beginnings and not (self.limit or self.is_out_of_time()):
                ask(history)
                if self.resettable:
                    ask = self._interview.ask  # type: ignore[assignment]

    def close(self) -> None:
        self._most_failures = 0
        self.pool.kill_all()
        with self._lock:
            self.pool.close()
