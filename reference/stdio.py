"""The reference node on stdin and stdout, in the wire protocol of the conformance kit."""

import json
import sys
from typing import Any

from reference.node import Body, Node, on_message, on_start


class Speaker:
    """Turns each line's envelope into the envelopes that answer it."""

    def __init__(self) -> None:
        self.node: Node | None = None
        self.name = self.successor = ""

    def answer(self, source: str, body: Body) -> list[dict[str, Any]]:
        if body["type"] == "init":
            self.node = Node(body["uid"])
            self.name, self.successor = body["node_id"], body["successor"]
            return self._reply(source, body, resettable=True)
        if self.node is None:
            raise ValueError("the first line must be an init")
        if body["type"] == "status":
            node = self.node
            return self._reply(source, body, leader=node.leader, participant=node.participant)
        if body["type"] == "start":
            if "election" in body:  # a later election, in which the old leader no longer counts
                self.node = self.node._replace(leader=None)
            self.node, sends = on_start(self.node)
        elif body["type"] in ("election", "elected"):
            self.node, sends = on_message(self.node, body)
        else:
            raise ValueError(f"unknown type {body['type']!r}")
        return [{"src": self.name, "dest": self.successor, "body": send} for send in sends]

    def _reply(self, to: str, request: Body, **fields: object) -> list[dict[str, Any]]:
        body = {"type": f"{request['type']}_ok", "in_reply_to": request["msg_id"], **fields}
        return [{"src": self.name, "dest": to, "body": body}]


def main() -> None:
    if sys.stdin.isatty():
        print("Reading the wire protocol from stdin. For TCP rings, see --help.", file=sys.stderr)
    speaker = Speaker()
    for number, line in enumerate(sys.stdin.buffer, 1):
        if not line.decode("utf-8-sig", "replace").strip():
            continue
        try:
            envelope = json.loads(line)
            answers = speaker.answer(envelope["src"], envelope["body"])
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            causes = {
                KeyError: f"it lacks the key {error}",
                TypeError: "a value has the wrong type",
            }
            cause = causes.get(type(error), error)
            print(f"Error: line {number} is not of the wire protocol: {cause}.", file=sys.stderr)
            sys.exit(2)
        sys.stdout.write("".join(json.dumps(answer) + "\n" for answer in answers))
        sys.stdout.flush()
