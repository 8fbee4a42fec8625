"""Puts histories to the program, on as few launches as it can, and holds it to its answers."""

import time
from collections.abc import Collection
from contextlib import suppress

from checker.conformance.bodies import Body
from checker.conformance.child import Child
from checker.conformance.history import NodeHistory
from checker.conformance.misbehaviour import CONCURRENT, Misbehaviour, late_output, quote
from checker.conformance.pool import Pool
from checker.conformance.wire import ANY_REQUEST, Destination, Reply, Wire, envelope

MAX_LINES_A_STEP = 1000
LAUNCH_ALLOWANCE = 3  # times the timeout, for the first answer
_LINGER, _PAUSE = 0.25, 0.03  # seconds
_AFTER_A_HANG = 0.25  # seconds for a step. The verdict is known, and other bugs are still sought
_PACED_STEPS, _HURRIED_TRIES = 12, 3
_RESET_ADVICE = ' It says "resettable": a later init must clear all of its state.'


class Unreliable(Exception):
    """The program's answers cannot be trusted, the earlier ones included."""

    def __init__(self, history: NodeHistory, failure: Misbehaviour) -> None:
        self.history = history
        self.failure = failure


class Interview:
    def __init__(self, pool: Pool, wire: Wire, timeout: float) -> None:
        self.pool = pool
        self.wire = wire
        self.timeout = timeout
        self.resettable: bool | None = None  # not known before its first answer
        self._has_hung = False
        self._outlives_its_exit: bool | None = None  # whether it can be reset after "exited"
        # The copies that wait at the end of a history, least recently used first.
        self._waiting: dict[NodeHistory, Child] = {}

    def ask(self, history: NodeHistory) -> Reply:
        """The answer to the last step of a history, whose earlier steps have theirs."""
        steps = history.steps()
        if len(steps) > 1 and steps[-2] in self._waiting:
            child, steps = self._take(steps[-2]), steps[-1:]
        elif self.resettable and self._waiting:
            child = self._take(next(iter(self._waiting)))
        else:
            return self._put(self.pool.fresh(), steps, used=False)
        try:
            return self._put(child, steps, used=True)
        except Misbehaviour as failure:
            if not self.resettable or failure.kind == "hang":
                raise
            # An earlier history may be to blame. If not, this fails too, with a cleaner stderr.
            answer = self._put(self.pool.fresh(), history.steps(), used=False)
            raise self._two_ways(history, failure.what, str(answer), failure.stderr) from failure

    def ask_afresh(self, history: NodeHistory) -> None:
        """Asks an answered history of a copy that has seen nothing else."""
        self._put(self.pool.fresh(), history.steps(), used=False)

    def finish(self, suspicious: Collection[NodeHistory]) -> None:
        """Lets the copies exit. A failed run may be due to late output, so that is waited for."""
        for history in suspicious:
            self.ask_afresh(history)
        if suspicious:
            time.sleep(_LINGER)
        children = list(self._waiting.values())
        self.pool.wind_down(children)
        for history, child in self._waiting.items():
            for line in child.waiting_lines():
                with suppress(Misbehaviour):  # a farewell that is no message does no harm
                    if not self.wire.is_receipt(*envelope(line)):
                        raise Unreliable(history, self._with_tail(child, late_output(line)))
        self._waiting.clear()
        self.pool.require_no_orphans(children)

    def _take(self, history: NodeHistory) -> Child:
        child = self._waiting.pop(history)
        self._require_silence(child, history)
        return child

    def _require_silence(self, child: Child, history: NodeHistory) -> None:
        for line in child.waiting_lines():
            try:
                if self.wire.is_receipt(*envelope(line)):
                    continue
                failure = late_output(line)
            except Misbehaviour as error:
                failure = error
            raise Unreliable(history, self._with_tail(child, failure))

    def _put(self, child: Child, steps: list[NodeHistory], used: bool) -> Reply:
        child.give(b"".join(step.lines for step in steps))
        for step in steps:
            timeout = self.timeout * (1 if used or step.parent else LAUNCH_ALLOWANCE)
            if self._has_hung and step.parent and step.answer is None:
                timeout, child.is_known_to_hang = min(timeout, _AFTER_A_HANG), True
            try:
                answer = self._read(child, step, timeout, used)
            except Misbehaviour as failure:
                self._has_hung |= failure.kind == "hang"
                self._with_tail(child, failure)
                if failure.kind == "late-output":
                    raise Unreliable(step, failure) from None
                if step.answer is None:
                    failure.cause += _RESET_ADVICE * (used and not step.parent)
                    raise
                two_ways = self._two_ways(step, str(step.answer), failure.what, failure.stderr)
                raise two_ways from failure
            if step.answer not in (None, answer):
                self.pool.discard(child)
                raise self._two_ways(step, str(step.answer), str(answer), child.stderr_tail)
        if self.resettable is None:
            self.resettable = answer.resettable
            if not answer.resettable:
                self.pool.plan_for_many(child)
        if answer.exited and self.resettable and not self._outlives_its_exit:
            if self._outlives_its_exit is None:
                self._outlives_its_exit = self._answers_init(child, steps[-1].steps()[0])
            self.pool.discard(child)
        else:
            self._keep(steps[-1], child)
        return answer

    def _answers_init(self, child: Child, init: NodeHistory) -> bool:
        child.give(init.lines)
        try:
            self._read(child, init, self.timeout, used=True)
        except Misbehaviour:
            return False
        return True

    def _read(self, child: Child, step: NodeHistory, timeout: float, used: bool) -> Reply:
        deadline = time.monotonic() + timeout
        awaits_init, resettable = step.parent is None, False
        sends: list[tuple[Destination, Body]] = []
        is_called = False  # whether it takes its inputs for remote calls
        for _ in range(MAX_LINES_A_STEP):
            line = child.next_line(deadline, timeout)
            if not line.strip():
                continue
            read = self.wire.read(step.me, line)
            if read is None:
                is_called = True
            elif isinstance(read, bool):
                if not awaits_init:
                    raise late_output(line)
                awaits_init, resettable = False, read
            elif awaits_init and used:
                raise late_output(line) if not isinstance(read, Reply) else _no_init_ok(line)
            elif not isinstance(read, Reply):
                _require_allowed(step, read[0], line)
                sends.append(read)
            elif awaits_init:
                raise _no_init_ok(line)
            else:
                self._require_sense(step, read, line)
                if is_called and self.wire.family.knows == "successor":
                    sends = [(to, self._unnumbered(step.me, body)) for to, body in sends]
                return read._replace(sends=tuple(sends), resettable=resettable)
        raise Misbehaviour(
            "flood",
            f"floods stdout, past the limit of {MAX_LINES_A_STEP:,} lines in one step. The last "
            f"was {quote(line) if line.strip() else 'empty'}",
            "Is it sending in an endless loop?",
        )

    def _unnumbered(self, me: int, body: Body) -> Body:
        """A call's number only routes its reply, which is dropped. Each would be a new history."""
        sent = body.to_json()
        return (
            self.wire.bodies.sent_by(me, sent | {"msg_id": ANY_REQUEST})
            if "msg_id" in sent
            else body
        )

    def _require_sense(self, step: NodeHistory, reply: Reply, line: bytes) -> None:
        if any(x.watches not in (None, *step.members) for x in reply.timers):
            what = f"watches a node that is not in this ring, in {quote(line)}"
            raise Misbehaviour("bad-output", what, "Take the peers from node_ids in init.")
        if step.parent is not None:
            return
        if reply.draw:
            what = f"asks for a draw straight after init, in {quote(line)}"
            raise Misbehaviour("bad-output", what, "Draw when start or a message arrives.")
        # A node that is told its peers may see at once that it has won.
        if reply.leader is not None and not (
            self.wire.family.addressed and reply.leader == step.me
        ):
            raise Misbehaviour(
                "bad-output",
                f"shows leader {reply.leader} straight after init, in {quote(line)}",
                'While no leader is known, write "leader":null, and not -1, 0 or its own id.',
            )

    def _keep(self, history: NodeHistory, child: Child) -> None:
        if history in self._waiting:
            self.pool.discard(self._waiting.pop(history))
        if len(self._waiting) >= self.pool.room:
            done = filter(_looks_finished, self._waiting)
            self.pool.discard(self._take(next(done, None) or next(iter(self._waiting))))
        self._waiting[history] = child

    def _with_tail(self, child: Child, failure: Misbehaviour) -> Misbehaviour:
        self.pool.discard(child)
        failure.stderr = child.stderr_tail
        return failure

    def _two_ways(self, history: NodeHistory, first: str, second: str, stderr: str) -> Unreliable:
        cause = (
            "An answer may depend only on the lines since init: no clock, random number, process "
            "id or file. Output that comes late, as under concurrent dispatch, looks the same."
        ) + _RESET_ADVICE * bool(self.resettable)
        if self._needs_time(history):
            cause = f"With a pause after each line, its answers are steady. {CONCURRENT}"
        what = f"is not deterministic: given the same lines, it once {first}, and once {second}"
        failure = Misbehaviour("not-deterministic", what, cause)
        failure.stderr = stderr
        return Unreliable(history, failure)

    def _needs_time(self, history: NodeHistory) -> bool:
        """Whether fresh copies agree while the lines come slowly, and differ when they do not."""
        slowly = self._replies(history, _PAUSE)
        steady = slowly is not None and slowly == self._replies(history, _PAUSE)
        return steady and any(self._replies(history, 0) != slowly for _ in range(_HURRIED_TRIES))

    def _replies(self, history: NodeHistory, pause: float) -> list[Reply] | None:
        child, replies = self.pool.fresh(), []
        try:
            for step in history.steps()[:_PACED_STEPS]:
                for line in step.lines.splitlines(keepends=True):
                    child.give(line)
                    time.sleep(pause * (1 if step.parent else LAUNCH_ALLOWANCE))
                replies.append(self._read(child, step, self.timeout * LAUNCH_ALLOWANCE, used=False))
        except Misbehaviour:
            return None
        finally:
            self.pool.discard(child)
        return replies


def _looks_finished(history: NodeHistory) -> bool:
    """It knows its leader, and is not a winner whose announcement has yet to come back."""
    answer = history.answer
    if answer is None or answer.leader is None:
        return False
    return not (answer.leader == history.me and answer.sends)


def _no_init_ok(line: bytes) -> Misbehaviour:
    return Misbehaviour(
        "bad-output",
        f"wrote {quote(line)} without having answered init",
        f"Reply init_ok to each init. If it does, the reply was overtaken. {CONCURRENT}",
    )


def _require_allowed(step: NodeHistory, to: Destination, line: bytes) -> None:
    if step.parent is None:
        cause = "Send nothing until start or a message arrives: the kit decides who starts."
        raise Misbehaviour("bad-output", f"sent {quote(line)} on init", cause)
    if isinstance(to, int) and to not in step.members:
        what = f"sent {quote(line)} to a node that is not in this ring"
        raise Misbehaviour("bad-output", what, "Take the peers from node_ids in init.")
