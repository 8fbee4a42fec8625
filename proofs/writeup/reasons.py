"""Why a standard rule keeps a standard clause, in words. A clause in backticks is cited."""

_DELIVERIES = "forward replace discard win relay finish"
_NOBODY_KNOWS = (
    "An ELECTION was in flight, so by `swept` nothing is announced, and by `knows` no process "
    "knows the leader."
)
_KNEW = (
    "By `elected_max` the actor is at position 0, and by `top` the result is announced. So the "
    "actor knew the leader already"
)
_FIRST = "The actor is no participant and knows no leader, so by `active` its log was empty."
_NO_NEWS = "Nothing is sent, and by `awake` the run had begun already."
_OWN_IS_LARGEST = (
    "The actor's own id came in, so by `origin` the incoming link is not before the actor. That "
    "is so only at position 0, where link n - 1 comes in. So `me` is the largest id."
)
_TAKES_OVER = "A message that takes over is the last entry of the new front."
_ELECTED_IS_LARGEST = (
    "A champion that is an ELECTED has the largest id (`champion`, `elected_max`)."
)
_NOT_FROM_LARGEST = "A smaller id cannot take over from the largest."

# For each clause, the rules that share a reason, with that reason.
_REASONS = {
    "origin": {
        "start replace": "The actor sends its own id, whose position is the sender's.",
        "forward": "The owner of x is at or before the incoming link. Since x > `me`, the actor is "
        "not at position 0, so that link is before the actor, and so is the owner.",
    },
    "elected_max": {
        "win": _OWN_IS_LARGEST,
        "relay": "The id is copied from an ELECTED that was sent earlier.",
    },
    "leader_max": {
        "win": _OWN_IS_LARGEST,
        "relay finish": "The actor records the id in an ELECTED, the largest by `elected_max`.",
    },
    "counters": {
        "start": "A send only lengthens a log.",
        _DELIVERIES: "Only a message in flight is delivered, and no log gets shorter.",
    },
    "active": {
        "start forward replace": "The actor sends, and is a participant afterwards.",
        "win relay": "The actor sends, and knows the leader afterwards.",
        "finish": "The actor knows the leader afterwards. An ELECTED came in, so by `top` the "
        "result is announced, and by `woken` the actor has sent something.",
    },
    "heard": {
        "start": "A send changes no entry that was delivered.",
        _DELIVERIES: "The id that is delivered becomes the last that the actor received, and a "
        "send changes no entry that was delivered.",
    },
    "causal": {
        "forward replace discard win": "The last id received becomes x. By `heard` and "
        "`increasing` that is a rise, so old entries stay covered. A new entry is x or `me`.",
        "relay finish": "The last id received becomes the largest (`elected_max`). The champion "
        "is an ELECTED, so it has that id too (`champion`), and no id sent is above it (`top`).",
    },
    "increasing": {
        "start": _FIRST,
        "forward": "By `swept` and `top` no ELECTED has been sent. By `causal` each id in the "
        "actor's log is `me` or at most the last that it received. And x is above both: above "
        "`me` by the guard, and above the last (`heard`) because the incoming log rises.",
        "replace": "By `swept` and `top` no ELECTED has been sent, so by `passed_on` the actor "
        "knows no leader. It is no participant either, so by `active` its log was empty.",
        "win": "An ELECTION was in flight, so by `swept` and `top` this is the first ELECTED.",
        "relay": "The ELECTED has the largest id (`elected_max`), so it came over the front link "
        "(`one_token`). The actor is ahead of that, so by `top` its log had no ELECTED.",
    },
    "champion": {
        "start": f"{_TAKES_OVER} Any other leaves the front link alone, because by `active` the "
        "actor's log was empty, and so was not the front.",
        "forward replace": f"{_TAKES_OVER} If the actor's link is the front, the message does "
        "take over: the champion is an ELECTION (`swept`) whose id is `me` or below x (`causal`, "
        "`heard`, `increasing`), and the actor sends the larger of `me` and x.",
        "win": f"By `swept` the champion was an ELECTION, so the ELECTED takes over. {_TAKES_OVER}",
        "relay": f"The ELECTED has the largest id (`elected_max`) and takes over. {_TAKES_OVER}",
        "discard finish": _NO_NEWS,
    },
    "top": {
        "start replace": "The new ELECTION takes over or is below the champion. "
        + _ELECTED_IS_LARGEST,
        "forward": "The id x was in a log already, so it does not beat the champion.",
        "win": "By `swept` this is the first ELECTED, and its link becomes the front. By `origin` "
        "it has the largest id, and no ELECTION has a larger one.",
        "relay": "The ELECTED has the largest id (`elected_max`), like the champion (`champion`), "
        "and came over the front link (`one_token`). The front moves on with it.",
    },
    "awake": {
        "start forward replace": "The id sent is at least `me`, and takes over from an ELECTION "
        f"with a smaller one. {_ELECTED_IS_LARGEST}",
        "win": "By `origin` the ELECTED has the largest id, so the champion has it too.",
        "relay": "By `elected_max` the ELECTED has the largest id, so the champion has it too.",
        "discard finish": "Nothing is sent, so the logs and the champion stay as they are.",
    },
    "alive": {
        "start": "Nothing is delivered, and a message that takes over is in flight.",
        "forward replace win relay": "If the front link delivers its last entry, that is the "
        "champion (`champion`). The actor sends a message at least as great, which takes over.",
        "discard": "The actor is a participant, so it has sent something (`active`), and the "
        "champion is at least `me` (`awake`). Since x < `me`, what is dropped is not the champion, "
        "which is the front link's last entry (`champion`).",
        "finish": "By `elected_max` the actor is at position 0. If the ELECTED is the front "
        "link's last entry, it is the champion (`champion`), and has gone all the way round.",
    },
    "one_token": {
        "start": f"{_FIRST} If it sends the largest id, there is no other copy in flight: that "
        "would be the champion (`increasing`, `champion`), and by `woken` the actor would have "
        f"sent before. {_NOT_FROM_LARGEST}",
        "replace": "No process knows the leader (`swept`, `knows`), so the actor's log was empty "
        "(`active`). If it sends the largest id, there is no other copy in flight (`increasing`, "
        f"`champion`, `woken`). {_NOT_FROM_LARGEST}",
        "forward": "If x is the largest id, it came over the front link, which held no second "
        "copy (`increasing`, `champion`, `swept`), and the front moves on with it. "
        + _NOT_FROM_LARGEST,
        "win": "By `origin` x is the largest id. It came over the front link, which held no second "
        "copy (`increasing`, `champion`, `swept`), and the front moves on with the ELECTED.",
        "relay": "By `elected_max` x is the largest id. It came over the front link as the last "
        "entry (`increasing`, `champion`), and the front moves on with it.",
    },
    "woken": {
        "start replace": "If the actor sends the largest id, the front becomes link 0, and the "
        "only process up to there is the actor, which has just sent.",
        "forward": "If x is the largest id, it was the champion (`top`) on the front link "
        "(`one_token`). The front moves on by one, to the actor, which has just sent.",
        "win": "The largest id came over link n - 1 (`origin`), as the champion (`champion`, "
        "`top`) on the front link (`one_token`). So it had passed every process.",
        "relay finish": "By `top` the result was announced already, so all had sent something.",
        "discard": _NO_NEWS,
    },
    "swept": {
        "start": "The actor had sent nothing (`active`), so by `woken` the largest id has not "
        "passed it, and the new ELECTION is not behind the front. If it is the largest id itself, "
        "the front becomes link 0, and no link is behind that.",
        "forward": "If x is the largest id, it was the last entry of the front link (`one_token`, "
        "`increasing`, `champion`). Links keep order, so the link that the front leaves behind is "
        "empty. Any other x was not behind the largest id, and moves further ahead.",
        "replace": "The ELECTION that came in was not behind the largest id, so neither is the "
        "new one. At position 0 the new one is the largest id, and no link is behind link 0.",
        "win": "The largest id came over link n - 1 (`origin`), which was the front (`one_token`). "
        "So no other link had an ELECTION in flight, and on this link it was the last "
        "(`increasing`, `champion`).",
        "relay": "The ELECTED that came in was the champion (`elected_max`, `one_token`, "
        "`increasing`, `champion`). So no ELECTION was in flight, and none is sent.",
    },
    "knows": {
        "start forward replace": "No process learns the leader, and an ELECTION never takes over "
        "from an ELECTED.",
        "win": "By `swept` nothing was announced, so no process knew the leader. By `origin` the "
        "actor is at position 0. It now knows, and its link becomes the front.",
        "relay": "The ELECTED came over the front link (`elected_max`, `one_token`) and was the "
        "champion (`top`, `champion`). So the front moves on by one, to the actor, which now "
        "knows the leader.",
        "finish": f"{_KNEW}.",
    },
    "cleared": {
        "forward replace": _NOBODY_KNOWS,
        "win relay finish": "The actor clears its flag as it records the leader.",
    },
    "passed_on": {
        "forward replace": _NOBODY_KNOWS,
        "win relay": "The actor sends an ELECTED as it records the leader.",
        "finish": f"{_KNEW} (`knows`), and it sends nothing.",
    },
    "paced": {
        "start": _FIRST,
        _DELIVERIES: "The actor receives one message, and sends at most one.",
    },
    "budget": {
        "start": _FIRST,
        "forward": "Since x > `me`, the actor is at a position p > 0 (`origin`). No process knows "
        "the leader (`swept`, `knows`), so the one before has sent at most p messages. By `paced` "
        "the actor has sent at most one more.",
        "replace": "No process knows the leader (`swept`, `knows`), so by `active` this is the "
        "actor's first message.",
        "win": "The actor did not know the leader (`swept`, `knows`). Now it does, which allows "
        "one more message.",
        "relay": "By `elected_max` the actor is at a position p > 0. The process before has sent "
        "at most p + 1 messages, so by `paced` the actor at most p + 2, and it knows the leader.",
        "finish": "Nothing is sent, and knowing the leader only raises the bound.",
    },
}


def reason(clause: str, rule: str) -> str:
    """Empty if none is written."""
    written = _REASONS.get(clause, {}).items()
    return next((text for rules, text in written if rule in rules.split()), "")


def cited(text: str) -> set[str]:
    return set(text.split("`")[1::2]) & _REASONS.keys()
