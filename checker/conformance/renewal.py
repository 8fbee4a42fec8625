"""In a later election a node may still show the old leader. When has it learnt the result anew?

Its status cannot say, so each input is judged by what it did to the node while that knew no leader.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from checker.conformance.bodies import Body
from checker.conformance.history import NodeHistory
from checker.conformance.rule_comparison import RuleComparison


class Renewals:
    def __init__(self, histories: Sequence[NodeHistory], comparison: RuleComparison) -> None:
        self._histories, self._comparison = histories, comparison
        self._studied = 0
        # For each input: the leaders shown after it, and whether anything was sent.
        self._effects: dict[Hashable, set[tuple[int | None, bool]]] = defaultdict(set)
        self._decided: dict[NodeHistory, bool] = {}  # so that every search sees the same runs
        self.guessed: list[NodeHistory] = []

    def renews(self, history: NodeHistory, old: int) -> bool:
        """Whether the last step has told the node the result of the present election."""
        if history not in self._decided:
            known = self._evidence(history, old)
            self._decided[history] = self._guess(history) if known is None else known
        return self._decided[history]

    def _evidence(self, history: NodeHistory, old: int) -> bool | None:
        answer, (kind, received, _) = history.answer, history.last
        assert answer is not None
        if kind == "election":
            return False
        heard = self._is_announcement(received) if received and kind == "receive" else False
        if answer.leader != old or heard or any(self._is_announcement(b) for _, b in answer.sends):
            return True
        leads = old == history.me
        if leads and answer.participant and not answer.sends:
            return False
        effects = self._effects_of(history)
        leaders = {leader for leader, _ in effects}
        if leaders == {old}:
            # Any node is told to start, so only acting as it did then shows that it has won.
            return kind == "receive" or (old, bool(answer.sends)) in effects
        if leaders and old not in leaders:
            return False
        return None if heard is None or (leads and leaders) else False

    def _guess(self, history: NodeHistory) -> bool:
        self.guessed.append(history)
        shadow, rules = self._comparison.shadow(history), self._comparison.protocol
        me = self._comparison.ranked(history.me)
        return not shadow.in_step or rules.status(me, shadow.state).leader is not None

    def _is_announcement(self, body: Body) -> bool | None:
        """None for a body that is not standard."""
        standard = self._comparison.bodies.standard_form(body)
        if standard is None:
            return None
        meaning = self._comparison.protocol.meaning(standard)
        return meaning is not None and meaning.kind == "announcement"

    def _effects_of(self, history: NodeHistory) -> set[tuple[int | None, bool]]:
        fresh = self._histories[self._studied :]
        self._studied += len(fresh)
        for each in fresh:
            before = each.parent and each.parent.answer
            if each.answer and before and before.leader is None:
                self._effects[_occasion(each)].add((each.answer.leader, bool(each.answer.sends)))
        return self._effects[_occasion(history)]


def _occasion(history: NodeHistory) -> Hashable:
    """The node, its peers and its last input, whichever election that was in."""
    briefings = [x.last.detail for x in history.steps() if x.last.kind in ("init", "membership")]
    return history.me, briefings[-1], "start" if history.last.kind == "start" else history.last
