"""Tells a message that nobody could have sent from one whose sender's log stops early."""

from collections.abc import Collection, Iterable, Sequence

from checker.validation.explaining import Explanation
from checker.validation.rules import Rules
from spec.protocol import Message

_MAX_WORK = 1_000_000


class Continuation:
    """What the nodes may go on to send after their logs end. It errs towards "may"."""

    def __init__(self, nodes: Sequence[Explanation], rules: Rules, starved: Collection[int]):
        """`starved` are the positions whose logs need more than their predecessors' send."""
        self._nodes, self._rules, self._starved = nodes, rules, starved
        self._work = _MAX_WORK

    def may_reach(self, index: int, message: Message) -> bool:
        """Whether `message`, or with None any message, may yet be sent to a starved node."""
        chain = []
        for back in range(1, len(self._nodes) + 1):
            upstream = (index - back) % len(self._nodes)
            node = self._nodes[upstream]
            if node.log.exit is not None:
                break
            if upstream != index and upstream in self._starved:
                return True  # its state is not known
            chain.append(node)
        coming: set[Message] = set()
        for node in reversed(chain):
            # What the starved node does after the message cannot be a cause of the message.
            is_asker = node is self._nodes[index]
            coming = set(node.owed) if is_asker else self._future(node, coming)
        return self._work < 0 or (bool(coming) if message is None else message in coming)

    def _future(self, node: Explanation, coming: Iterable[Message]) -> set[Message]:
        rules, me = self._rules, node.log.id
        inputs = {*node.unreceived(), *coming}
        sends, seen, pending = set(node.owed), {node.state}, [node.state]
        while pending and self._work >= 0:
            state = pending.pop()
            reactions = [rules.receive(me, state, message) for message in inputs]
            reactions += [rules.start(me, state)] if rules.can_start(me, state) else []
            self._work -= len(reactions)
            for reaction in reactions:
                sends.update(reaction.sends)
                if reaction.state not in seen:
                    seen.add(reaction.state)
                    pending.append(reaction.state)
        return sends
