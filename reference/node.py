"""A Chang-Roberts node, written apart from `spec` so that comparing the two means something.

It does no I/O and imports nothing of ours. A runner gives it inputs, and sends what it returns to
the successor. Messages are the JSON bodies of the wire protocol.
"""

from typing import Any, NamedTuple

Body = dict[str, Any]


class Node(NamedTuple):
    uid: int
    participant: bool = False
    leader: int | None = None


def is_idle(node: Node) -> bool:
    return node.leader is None and not node.participant


def on_start(node: Node) -> tuple[Node, list[Body]]:
    # A second candidacy would come round after the first had won, and win again.
    if not is_idle(node):
        return node, []
    return _put_forward(node, node.uid)


def on_message(node: Node, body: Body) -> tuple[Node, list[Body]]:
    uid = body["id"]
    if body["type"] == "elected":
        onward = [] if uid == node.uid else [{"type": "elected", "id": uid}]
        return Node(node.uid, False, uid), onward
    if uid == node.uid:
        return Node(uid, False, uid), [{"type": "elected", "id": uid}]
    # A participant has already sent something at least as large as its own id.
    if uid < node.uid and node.participant:
        return node, []
    return _put_forward(node, max(uid, node.uid))


def _put_forward(node: Node, candidate: int) -> tuple[Node, list[Body]]:
    return Node(node.uid, True, node.leader), [{"type": "election", "id": candidate}]
