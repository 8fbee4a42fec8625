"""Any protocol as a node program: `any_protocol.py NAME|FILE [OPTION=VALUE...]`."""

import json
import sys

from model.files.codec import Codec
from model.files.protocol_loader import load_protocol
from model.values import fields_of, to_json
from spec import Either, From, Send, Setup, Side, Write

protocol = load_protocol(sys.argv[1], dict(pair.split("=") for pair in sys.argv[2:]))
codec = Codec(protocol)


def write(dest, body):
    print(json.dumps({"src": "me", "dest": dest, "body": body}), flush=True)


def setup_of(body):
    peers = tuple(uid for uid in body.get("uids", ()) if uid != body["uid"])
    return Setup(peers, None, body.get("version", 0), body.get("n"))


class Node:
    def __init__(self, init):
        self.me, self.setup, self.choices = init["uid"], setup_of(init), ()
        self.state, self.successor = protocol.initial(self.me, self.setup), init.get("successor")

    def timers(self):
        return {f"{x.name}-{x.watches}": x for x in protocol.timers(self.me, self.state)}

    def response(self, source, body):
        me, state = self.me, self.state
        match body.get("type"):
            case "start":
                return protocol.start(me, state) if protocol.can_start(me, state) else None
            case "draw":
                return self.choices[body["value"] - 1]
            case "timeout":
                return protocol.timeout(me, state, self.timers()[body["name"]])
            case "recover":
                return protocol.recover(me, body["stable"], self.setup)
            case "membership":
                return protocol.reconfigure(me, state, setup_of(body))
            case "send_failed":
                message = codec.decode(body["message"]["coded"])
                return protocol.send_failed(me, state, int(body["dest"][1:]), message)
        message = codec.decode(body["coded"])
        sided = From(Side(source), message) if source in ("left", "right") else message
        return protocol.receive(me, state, sided)

    def take(self, response):
        self.choices = response.reactions if isinstance(response, Either) else ()
        if response and not self.choices:
            self.state = response.state
            for send in response.sends:
                if isinstance(send, Write):
                    write("resource", {"token": send.token})
                elif isinstance(send, Send):
                    dest = send.to.value if isinstance(send.to, Side) else f"n{send.to}"
                    write(dest, {"coded": codec.encode(send.message)})
                else:
                    write(self.successor, {"coded": codec.encode(send)})

    def status(self):
        beat = protocol.heartbeat(self.me, self.state)
        timers = {
            name: x.length
            if x.watches is None
            else {"length": x.length, "watches": f"n{x.watches}"}
            for name, x in self.timers().items()
        }
        return {
            **{name: to_json(value) for name, value in fields_of(self.state).items()},
            **protocol.status(self.me, self.state)._asdict(),
            "timers": timers,
            "draw": len(self.choices),
            "heartbeat": beat and {"coded": codec.encode(beat)},
            "stable": protocol.stable(self.me, self.state),
        }


for line in sys.stdin:
    source, _, body = json.loads(line).values()
    if body.get("type") == "init":
        node = Node(body)
        write("c0", {"type": "init_ok", "in_reply_to": 1, "resettable": True})
    elif body.get("type") == "status":
        write("c0", {"type": "status_ok", "in_reply_to": 2, **node.status()})
    else:
        node.take(node.response(source, body))
