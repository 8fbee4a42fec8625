"""The rules of the list-collecting ring in words: the plain ones, and what each option changes."""

from collections.abc import Mapping

PLAIN = {
    "start": "On its own decision: send ELECTION([me]).",
    "append": "On ELECTION(list), not on the list: append me and send it on.",
    "announce": "On ELECTION(list), on the list: record the largest id x on it, and send "
    "COORDINATOR(x, by me).",
    "relay": "On COORDINATOR(x, by another): record x and send it on.",
    "finish": "On COORDINATOR(x, by me): record x.",
}
_UPDATE = {"update": "On a change of membership: take its place in the new ring."}
# Rules that an option adds or rewrites. None takes a rule away.
_CHANGES: Mapping[str, Mapping[str, str | None]] = {
    "merge": {
        "merge": "On ELECTION(list), after an earlier list: send the ids of both on as one list.",
        "absorb": "On ELECTION(list) with no id that it has not sent on already: do nothing.",
    },
    "priority": {
        "drop": "On ELECTION from a lower starter than one already joined: do nothing.",
    },
    "election-ids": {
        "start": "On its own decision: send ELECTION([me]), named by me and a time later than any "
        "that it has seen.",
        "ignore": "On an ELECTION that it has passed on before, or on any ELECTION or another's "
        "COORDINATOR once one election has finished: do nothing.",
    },
    "single-coordinator": {
        "withhold": "On ELECTION(list) that has come round, after any announcement: do nothing.",
    },
    "append-larger": {
        "append": "On ELECTION(list), me larger than all on it: append me and send it on.",
        "announce": "On ELECTION(list), me the largest on it: be the leader and send "
        "COORDINATOR(me, by me).",
        "forward": "On ELECTION(list) with a larger id: send it on as it is.",
    },
    "single-circuit": {
        **dict.fromkeys(PLAIN),
        "start": "On its own decision: send BEST(me, for me).",
        "compare": "On BEST(x, for another): send it on with the larger of x and me.",
        "learn": "On BEST(x, for me): record x.",
    },
    "successor-list": {
        "skip": "On a missing acknowledgement: strike that successor off, and send to the next.",
        "give-up": "With no successor left to send to: drop the message.",
        **_UPDATE,
    },
    "ring-repair": {
        "ask": "On a missing acknowledgement from the successor d: hold the message, and all later "
        "ones, and send WHO_FOLLOWS(d, me) to the others.",
        "reply": "On WHO_FOLLOWS(d, x), d its predecessor: take x for that, and send "
        "FOLLOWS(d, me) to x.",
        "relink": "On FOLLOWS(d, x), d its successor: take x for that, and send it what was held. "
        "A process that follows d itself links to itself without asking.",
        "pass": "On any other WHO_FOLLOWS or FOLLOWS: do nothing.",
        "resend": "On another missing acknowledgement from d: send or hold the message anew.",
        "give-up": "On a missing acknowledgement of a question, a reply or a message to itself: "
        "do nothing.",
        **_UPDATE,
    },
    "restart": {
        "restart": "On a missing acknowledgement: strike that member off, drop the message, and "
        "start a new election with the next member as successor.",
        "give-up": "With no member left to send to: drop the message.",
        **_UPDATE,
    },
}


def rules_with(*choices: str) -> dict[str, str]:
    rules: dict[str, str | None] = dict(PLAIN)
    for choice in choices:
        rules |= _CHANGES.get(choice, {})
    return {name: text for name, text in rules.items() if text}
