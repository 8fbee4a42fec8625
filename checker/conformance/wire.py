"""The wire protocol: the lines that a program is given, and what its own lines mean."""

import json
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, Final, Literal, NamedTuple, TypeAlias

from checker.conformance.bodies import Bodies, Body, compact
from checker.conformance.misbehaviour import Misbehaviour, quote
from checker.conformance.settings import Settings
from model.values import show
from model.vetting import answers
from spec.facts import ANOTHER
from spec.protocol import LEFT, RIGHT, Setup, Side, Timer

KIT = "c0"
NEXT, PREVIOUS = "next", "prev"
RESOURCE: Final = "resource"
MAX_TIMERS = 20
MAX_TIMER_LENGTH = 10  # in the protocols that courses teach
MAX_DRAW = 10
ANY_REQUEST = 3  # the msg_id of a line that needs no reply
_MSG_IDS = {"init_ok": 1, "status_ok": 2}
_SIDES = {LEFT.value: LEFT, PREVIOUS: LEFT, RIGHT.value: RIGHT, NEXT: RIGHT}
_OPTIONAL_KEYS = "participant", "exited", "timers"
_ENVELOPE = '{"src":"n9","dest":"next","body":{...}}'

Destination: TypeAlias = int | Side | Literal["resource"] | None  # None is the successor


class Input(NamedTuple):
    """What happens to a node in one step."""

    kind: Literal[
        "init",
        "start",
        "receive",
        "timeout",
        "send_failed",
        "membership",
        "election",
        "recover",
        "draw",
    ]
    body: Body | None = None
    # A Setup, an election's number, a side, a timer's name, who did not acknowledge, what was
    # stored, or what was drawn.
    detail: Any = None


class Reply(NamedTuple):
    """All that a node shows of one step."""

    sends: tuple[tuple[Destination, Body], ...]
    leader: int | None
    participant: bool | None
    timers: tuple[Timer, ...]
    resettable: bool = False
    exited: bool | None = None
    draw: int = 0  # it asks for a number from 1 to this
    epoch: int = 0
    heartbeat: Body | None = None
    stable: str | None = None  # as JSON
    status: str = ""  # all of it as JSON, if a property of the user's may read it

    def __str__(self) -> str:
        sends = [body.text + to_whom(to) for to, body in self.sends]
        shown = f"leader {show(self.leader)}"
        shown += "" if self.participant is None else f", participant {show(self.participant)}"
        shown += "".join(f", timer {timer.name}" for timer in self.timers)
        shown += ", resettable" * self.resettable
        shown += "".join(f", {x} {getattr(self, x)}" for x in self._fields[5:] if getattr(self, x))
        return f"sent {quote(' '.join(sends)) if sends else 'nothing'} and showed {shown}"


def to_whom(to: Destination) -> str:
    return "" if to is None else f" to the {to.value}" if isinstance(to, Side) else f" to {to}"


def _bad(line: bytes, problem: str, cause: str) -> Misbehaviour:
    return Misbehaviour("bad-output", f"wrote {quote(line)} on stdout, {problem}", cause)


def envelope(line: bytes) -> tuple[str, dict[str, Any]]:
    """The `dest` and `body` of a line."""
    try:
        parsed = json.loads(line)
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        text = line.strip()
        if text.startswith(b"{'"):
            cause = "That is Python's own notation. Print json.dumps(message)."
        elif text.startswith(b"{"):
            cause = "Write each message as valid JSON on one line of its own, ended by a newline."
        else:
            cause = "Is that debugging output? Stdout is for messages only: print to stderr."
        raise _bad(line, "which is not a JSON object", cause)
    if not isinstance(parsed.get("dest"), str) or not isinstance(parsed.get("body"), dict):
        cause = f"A message has the form {_ENVELOPE}. Anything else belongs on stderr."
        raise _bad(line, 'which lacks a string "dest" or an object "body"', cause)
    return parsed["dest"], parsed["body"]


class Wire:
    def __init__(self, settings: Settings) -> None:
        self.family, self.naming = settings.family, settings.naming
        self.bodies = Bodies(self.family, self.naming)
        self.misspelt: dict[str, str] = {}  # keys of a status that are nearly one of ours
        self._protocol, self._keeps_status = settings.standard, bool(settings.own)
        self._ids = {self.naming.name(id): id for id in self.naming.ids}
        # Histories share their beginnings, so most lines have been seen before.
        self.read = lru_cache(4096)(self._read)
        self.lines = lru_cache(4096)(self._lines)

    def _name(self, id: int) -> str:
        return "n0" if self._protocol.anonymous else self.naming.name(id)

    def _lines(self, me: int, given: Input) -> bytes:
        """An input, and the `status` whose reply ends the step."""
        if given.kind == "receive" and given.body:
            sender, body = given.body.sender, given.body.to_json()
            unnamed = given.detail.value if given.detail else PREVIOUS
            source = unnamed if sender is None else self._name(sender)
        else:
            number = _MSG_IDS["init_ok"] if given.kind == "init" else ANY_REQUEST
            source, body = KIT, {"type": given.kind, "msg_id": number} | self._details(me, given)
        status = {"type": "status", "msg_id": _MSG_IDS["status_ok"]}
        return "".join(
            compact({"src": src, "dest": self._name(me), "body": each}) + "\n"
            for src, each in ((source, body), (KIT, status))
        ).encode()

    def _details(self, me: int, given: Input) -> dict[str, Any]:
        kind, body, detail = given
        match kind:
            case "init":
                return {"node_id": self._name(me)} | self._briefing(me, detail)
            case "membership":
                return self._briefing(me, detail)
            case "start" if detail > 1:
                return {"election": detail}
            case "timeout":
                return {"name": detail}
            case "send_failed" if body:
                return {"dest": self._name(detail), "message": body.to_json()}
            case "recover":
                return {"stable": json.loads(detail or "null")}
            case "draw":
                return {"value": detail}
        return {}

    def _briefing(self, me: int, setup: Setup) -> dict[str, Any]:
        naming, knows, ids = self.naming, self.family.knows, [me, *setup.peers]
        if knows == "members":
            ids.sort(key=naming.uid)
        told: dict[str, Any] = {"node_ids": [self._name(id) for id in ids]}
        told["uid"] = None if self._protocol.anonymous else naming.uid(me)
        if self.family.addressed:
            told["uids"] = [naming.uid(id) for id in ids]
        if knows in ("successor", "ring"):
            told["successor"] = self._name((*setup.peers, me)[0]) if knows == "ring" else NEXT
        return told | {k: v for k, v in (("n", setup.size), ("version", setup.version)) if v}

    def is_receipt(self, dest: str, body: dict[str, Any]) -> bool:
        """Whether it only says that a line has come, as libraries for remote calls do."""
        if dest == KIT:
            return body.get("in_reply_to") == ANY_REQUEST and body.get("type") not in _MSG_IDS
        return dest == PREVIOUS and "in_reply_to" in body and self.family.knows == "successor"

    def _read(self, me: int, line: bytes) -> bool | Reply | tuple[Destination, Body] | None:
        """For `init_ok`, whether it is resettable; for `status_ok`, a reply; or else a send."""
        dest, body = envelope(line)
        kind = str(body.get("type"))
        if self.is_receipt(dest, body):
            if kind == "error":
                raise _bad(line, "which refuses its input", "Has each type of body a handler?")
            return None
        if dest != KIT:
            return self._receiver(line, dest, body), self.bodies.sent_by(me, body)
        if kind not in _MSG_IDS:
            cause = "Only init and status need a reply. Send messages to other nodes, not to c0."
            raise _bad(line, "which is neither init_ok nor status_ok", cause)
        if body.get("in_reply_to") != _MSG_IDS[kind]:
            cause = "Copy the request's msg_id into in_reply_to."
            raise _bad(line, f"whose in_reply_to is not {_MSG_IDS[kind]}", cause)
        return body.get("resettable") is True if kind == "init_ok" else self._status(me, line, body)

    def _receiver(self, line: bytes, dest: str, body: dict[str, Any]) -> Destination:
        if str(body.get("type")) in _MSG_IDS:
            raise _bad(line, "a reply that is not addressed to c0", "Reply to the request's src.")
        if dest == RESOURCE and self._protocol.guards_resource:
            if type(body.get("token")) is not int:
                raise _bad(line, "a write without a token", 'Add it, as in "token":1.')
            return RESOURCE
        if self.family.addressed:
            if dest not in self._ids:
                raise _bad(line, "whose dest is no node", "Use the names in node_ids.")
            return self._ids[dest]
        if self.family.knows == "neighbours":
            if dest not in _SIDES:
                raise _bad(line, "whose dest is no neighbour", 'Send to "left" or to "right".')
            return _SIDES[dest]
        if dest != NEXT:
            cause = 'A ring node sends only to the successor that init names, which is "next".'
            raise _bad(line, "whose dest is not its successor", cause)
        return None

    def _status(self, me: int, line: bytes, body: dict[str, Any]) -> Reply:
        for key in body.keys() - {"type", "in_reply_to", "leader", *_OPTIONAL_KEYS}:
            lacking = [each for each in _OPTIONAL_KEYS if each not in body]
            for meant in get_close_matches(key.lower(), lacking, 1, cutoff=0.75):
                self.misspelt[key] = meant
        beat = body.get("heartbeat") if self._protocol.defines("heartbeat") else None
        if not isinstance(beat, dict | None):
            raise _bad(line, "whose heartbeat is no body", "Give a JSON object, or null.")
        stable = body.get("stable") if self._protocol.defines("stable") else None
        return Reply(
            (),
            self._leader(me, line, body),
            _flag(line, body, "participant"),
            self._timers(line, body.get("timers") or {}),
            exited=_flag(line, body, "exited"),
            draw=_number(line, body, "draw", range(2, MAX_DRAW + 1)),
            epoch=_number(line, body, "epoch", range(1 << 62)) if self.family.has_epochs else 0,
            heartbeat=None if beat is None else self.bodies.sent_by(me, beat, is_heartbeat=True),
            stable=None if stable is None else compact(stable, sort_keys=True),
            status=compact(body | {"msg_id": None}, sort_keys=True) * self._keeps_status,
        )

    def _leader(self, me: int, line: bytes, body: dict[str, Any]) -> int | None:
        if "leader" not in body:
            raise _bad(line, 'which lacks "leader"', "While no leader is known, it is null.")
        if (shown := body["leader"]) is None:
            return None
        if self._protocol.anonymous:
            if type(shown) is not bool:
                cause = "A node without an id shows true if it leads, and false if another does."
                raise _bad(line, "whose leader is not true, false or null", cause)
            return me if shown else ANOTHER
        if (leader := self.naming.id_of(shown)) is None:
            example = compact(self.naming.uid(self.naming.ids[0]))
            cause = f"Give the leader's uid, such as {example}, or null while there is none."
            raise _bad(line, "whose leader is not an id", cause)
        return leader

    def _timers(self, line: bytes, timers: Any) -> tuple[Timer, ...]:
        if timers and not self.family.has_timers:
            cause = "Timers need a --protocol that has them, such as ring-list or bully."
            raise _bad(line, f"which arms a timer, and {self._protocol.name} has none", cause)
        longest = MAX_TIMER_LENGTH if self.family.is_taught else answers.MAX_TIMER_LENGTH
        if isinstance(timers, dict) and len(timers) <= MAX_TIMERS:
            read = [self._timer(name, timers[name]) for name in sorted(timers)]
            if all(type(x.length) is int and 1 <= x.length <= longest for x in read):
                return tuple(read)
        cause = (
            f"Give at most {MAX_TIMERS} names, each with a whole length from 1 to "
            f'{longest}, as in "timers":{{"answer":1}}.'
        )
        raise _bad(line, "whose timers are malformed", cause)

    def _timer(self, name: str, given: Any) -> Timer:
        match given:
            case {"length": length, "watches": str(peer)} if peer in self._ids:
                if self._protocol.defines("heartbeat"):
                    return Timer(name, length, self._ids[peer])
        return Timer(name, given)


def _flag(line: bytes, body: dict[str, Any], key: str) -> bool | None:
    if (shown := body.get(key)) not in (None, True, False):
        raise _bad(line, f"whose {key} is not true or false", "It may also be left out.")
    return None if shown is None else bool(shown)


def _number(line: bytes, body: dict[str, Any], key: str, allowed: range) -> int:
    if (shown := body.get(key)) and (type(shown) is not int or shown not in allowed):
        problem = f"whose {key} is not a whole number from {allowed[0]} to {allowed[-1]}"
        raise _bad(line, problem, "It may also be left out.")
    return int(shown or 0)
