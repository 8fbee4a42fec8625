"""A Chang-Roberts node to fill in. Check it: python -m checker conform -- python starter.py"""

import json
import sys

uid = None  # this node's id
participant = False
leader = None


def on_start():
    """This node begins an election."""
    global participant
    # TODO: become a participant, and send {"type": "election", "id": uid}.


def on_election(candidate):
    """A candidate's id arrives."""
    global participant, leader
    # TODO: is it larger than uid, smaller, or equal? The winner sends {"type": "elected", ...}.


def on_elected(winner):
    """The announcement arrives."""
    global participant, leader
    # TODO: record the winner, clear the flag, and pass it on unless it has been all the way round.


# The rest speaks the wire protocol, and needs no change. To debug, print(..., file=sys.stderr).


def send(body, dest="next"):
    print(json.dumps({"src": f"n{uid}", "dest": dest, "body": body}), flush=True)


for line in sys.stdin:
    match json.loads(line)["body"]:
        case {"type": "init", "msg_id": request, "uid": uid}:
            participant, leader = False, None  # and reset any variable that you add
            send({"type": "init_ok", "in_reply_to": request, "resettable": True}, "c0")
        case {"type": "status", "msg_id": request}:
            reply = {"type": "status_ok", "in_reply_to": request}
            send(reply | {"leader": leader, "participant": participant}, "c0")
        case {"type": "start"}:
            on_start()
        case {"type": "election", "id": candidate}:
            on_election(candidate)
        case {"type": "elected", "id": winner}:
            on_elected(winner)
