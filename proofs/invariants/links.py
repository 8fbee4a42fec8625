"""Three models of the links, from the one that assumes nothing to the one that assumes most.

Link p is the one out of position p. Each model comes with the invariant that is tried in it.
"""

from typing import NamedTuple

from proofs.invariants import clauses as invariants
from proofs.invariants.logic import Clause, Symbol, all_of


class Links(NamedTuple):
    name: str
    scope: str
    axioms: tuple[Clause, ...]
    symbols: tuple[Symbol, ...]
    deliverable: str  # the message (x, x_elected) can arrive now
    invariant: tuple[Clause, ...]
    everyone_starts: bool = False  # before any delivery


_SOME = Clause("some_process", "There is at least one process.", "", "(>= n 1)")
_LARGEST = Clause("largest_first", "Position 0 has the largest id.", "", "(<= (id p) max_id)")
_UNIQUE = Clause("unique_ids", "No two processes have the same id.", "", "(= (pos (id p)) p)")


def _ever(what: str, words: str, when: str) -> tuple[Symbol, ...]:
    """For each kind of message, a relation that a step of p makes true for good."""
    return tuple(
        Symbol(
            f"{what}_{kind}",
            "pv",
            "Bool",
            f"{words} {kind.upper()}(v)",
            initial="false",
            next=f"(or ({what}_{kind} p v) (and (= p actor) {when.format(kind=kind)}))",
        )
        for kind in ("election", "elected")
    )


NO_LINKS = Links("rules", "any links", (_SOME, _LARGEST), (), "true", ())

ANY_LINKS = Links(
    "any-links",
    "any links",
    (_SOME, _LARGEST, _UNIQUE),
    _ever("sent", "p has at some time sent", "(sends_{kind} v)"),
    "(ite x_elected (sent_elected inlink x) (sent_election inlink x))",
    invariants.ANY_LINKS,
)

_APPENDED = "(and (= p actor) (>= i (sent p)))"
_LOGS = (
    Symbol(
        "sent",
        "p",
        "Int",
        "how many messages p has sent: the length of link p's log",
        initial="0",
        next="(ite (= p actor) (+ (sent p) out_count) (sent p))",
    ),
    Symbol(
        "delivered",
        "p",
        "Int",
        "how many messages link p has delivered",
        initial="0",
        next="(ite (and (= p inlink) (not on_start)) (+ (delivered p) 1) (delivered p))",
    ),
    Symbol(
        "is_elected",
        "pi",
        "Bool",
        "entry i of link p's log, from 0, is an ELECTED",
        next=f"(ite {_APPENDED} (out_elected (- i (sent p))) (is_elected p i))",
    ),
    Symbol(
        "value",
        "pi",
        "Int",
        "the id in entry i of link p's log",
        next=f"(ite {_APPENDED} (out_id (- i (sent p))) (value p i))",
    ),
    Symbol("logged", "pi", "Bool", "link p's log has an entry i", "(and (<= 0 i) (< i (sent p)))"),
    Symbol(
        "in_flight",
        "pi",
        "Bool",
        "that entry has not been delivered yet",
        "(and (logged p i) (<= (delivered p) i))",
    ),
    Symbol(
        "rank",
        "p",
        "Int",
        "how many sends and deliveries link p has left, at most",
        "(- (* 2 (+ p 2)) (+ (sent p) (delivered p)))",
    ),
)
# No rule reads these. They only let the invariant speak of the past.
_GHOSTS = (
    Symbol(
        "begun", "", "Bool", "ghost: some process has taken a step", initial="false", next="true"
    ),
    Symbol(
        "has_heard",
        "p",
        "Bool",
        "ghost: p has received a message",
        initial="false",
        next="(or (has_heard p) (and (= p actor) (not on_start)))",
    ),
    Symbol(
        "last_heard",
        "p",
        "Int",
        "ghost: the id in the last message that p received",
        next="(ite (and (= p actor) (not on_start)) x (last_heard p))",
    ),
    Symbol(
        "front",
        "",
        "Int",
        "ghost: the link that the champion was last put on",
        next="(ite takes_over actor front)",
    ),
    Symbol(
        "announced",
        "",
        "Bool",
        "ghost: the champion is an ELECTED",
        initial="false",
        next="(ite takes_over (out_elected last) announced)",
    ),
    Symbol(
        "best",
        "",
        "Int",
        "ghost: the id in the champion",
        next="(ite takes_over (out_id last) best)",
    ),
    Symbol(
        "takes_over",
        "",
        "Bool",
        "the step's last message is the first of all, or is at least the champion",
        "(and (> out_count 0) (or (not begun) "
        "(ite (= (out_elected last) announced) (>= (out_id last) best) (out_elected last))))",
    ),
)

FIFO_LINKS = Links(
    "fifo",
    "FIFO links",
    ANY_LINKS.axioms,
    _LOGS + _GHOSTS,
    "(and (in_flight inlink (delivered inlink)) "
    "(= x_elected (is_elected inlink (delivered inlink))) (= x (value inlink (delivered inlink))))",
    invariants.FIFO_LINKS,
)


def models_for(channel: str, start: str) -> tuple[Links, ...]:
    if channel != "fifo":
        return NO_LINKS, ANY_LINKS
    return NO_LINKS, ANY_LINKS, _starting_first(FIFO_LINKS) if start == "first" else FIFO_LINKS


def _starting_first(links: Links) -> Links:
    """It assumes less than `--start first` does: only that the receiver has started."""
    started = Symbol(
        "has_started",
        "p",
        "Bool",
        "ghost: p has started",
        initial="false",
        next="(or (has_started p) (and (= p actor) on_start))",
    )
    return links._replace(
        symbols=(*links.symbols, started),
        deliverable=f"(and (has_started actor) {links.deliverable})",
        everyone_starts=True,
    )


_FOR_USERS = (
    Symbol("after", "p", "Int", "the position after p", "(ite (= p (- n 1)) 0 (+ p 1))"),
    *_ever("received", "ghost: p has at some time received", "on_{kind} (= x v)"),
)


def with_history(links: Links) -> Links:
    """With the whole vocabulary of a user's clauses. What suits any links suits FIFO ones too."""
    return links._replace(
        symbols=tuple(dict.fromkeys([*ANY_LINKS.symbols, *_FOR_USERS, *links.symbols])),
        deliverable=all_of(dict.fromkeys([ANY_LINKS.deliverable, links.deliverable])),
    )
