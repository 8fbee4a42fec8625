"""The theorems: each property of `spec.properties` as claims about one state or one step."""

from typing import NamedTuple

from proofs.invariants.clauses import ELECTION_ENTRY
from proofs.invariants.links import ANY_LINKS, FIFO_LINKS, NO_LINKS, Links
from proofs.invariants.logic import Clause
from spec.properties import (
    AGREEMENT,
    ANNOUNCE_ONCE,
    FLAG_RESET,
    MAX_NEVER_SUPPRESSED,
    MAXIMALITY,
    NO_SMALLER_RETURN,
    TERMINATION,
    UNIQUENESS,
    Property,
)


class Theorem(NamedTuple):
    subject: Property
    links: Links  # the model with the fewest assumptions in which it can be stated
    claims: tuple[Clause, ...]
    argument: str  # from the claims to the property

    @property
    def name(self) -> str:
        return self.subject.name

    @property
    def statement(self) -> str:
        return self.subject.statement


_CAN_BEGIN = Clause(
    "can_begin",
    "At the outset each process may start, so a ring cannot pass by doing nothing.",
    "(process actor)",
    "can_start",
    "initial",
)

SUPPRESSION = Theorem(
    MAX_NEVER_SUPPRESSED,
    NO_LINKS,
    (
        Clause(
            "largest_goes_on",
            "A process that receives the largest candidate passes it on, or is its owner and wins.",
            "(and on_election (= x max_id))",
            "(or (sends_election max_id) "
            "(and (= me max_id) (or announces (and new_has_leader (= new_leader me)))))",
            "step",
        ),
    ),
    "The claim is the property. A link can still lose the message: no rule does.",
)
# The rules alone prove SUPPRESSION. From a user's clauses, this must follow as well.
LARGEST_PASSED_ON = Clause(
    "largest_passed_on",
    "Each process that has received the largest candidate has sent it on, its owner aside.",
    "(and (received_election p max_id) (distinct p 0))",
    "(sent_election p max_id)",
)

BOUND = Theorem(
    Property(
        "message-bound",
        "at most k+1 ELECTIONs leave the process k hops after the largest id: n(n+1)/2 in all",
    ),
    FIFO_LINKS,
    (
        Clause(
            "few_elections",
            "Every ELECTION on link p has one of the p + 1 indices from 0 to p.",
            ELECTION_ENTRY,
            "(and (<= 0 i) (<= i p))",
            uses="passed_on budget",
        ),
    ),
    "Position k is k hops after the largest id, so its link carries at most k + 1 ELECTIONs. "
    "The sum over k from 0 to n - 1 is n(n+1)/2.",
)

THEOREMS = (
    SUPPRESSION,
    Theorem(
        NO_SMALLER_RETURN,
        ANY_LINKS,
        (
            Clause(
                "only_largest_returns",
                "A process that receives its own id as a candidate has the largest id.",
                "(and on_election (= x me))",
                "(= me max_id)",
                "step",
                uses="origin",
            ),
        ),
        "The claim is the property.",
    ),
    Theorem(
        UNIQUENESS,
        ANY_LINKS,
        (
            Clause(
                "one_leader",
                "Two processes that each hold themselves leader are the same process.",
                "(and (has_leader p) (= (leader p) (id p)) (has_leader q) (= (leader q) (id q)))",
                "(= p q)",
                uses="leader_max",
            ),
        ),
        "The claim is the property.",
    ),
    Theorem(
        MAXIMALITY,
        ANY_LINKS,
        (
            Clause(
                "leader_is_largest",
                "A recorded leader is in the ring, and no id is larger.",
                "(has_leader p)",
                "(and (is_id (leader p)) (>= (leader p) (id q)))",
                uses="leader_max",
            ),
        ),
        "The claim is the property.",
    ),
    Theorem(
        TERMINATION,
        FIFO_LINKS,
        (
            _CAN_BEGIN,
            Clause(
                "rank_bounded",
                "No link's rank is negative.",
                "",
                "(>= (rank p) 0)",
                uses="counters budget",
            ),
            Clause(
                "rank_never_rises",
                "No step raises a link's rank.",
                "",
                "(<= (rank.next p) (rank p))",
                "step",
            ),
            Clause(
                "rank_falls",
                "A start lowers the rank of the outgoing link, and a delivery of the incoming one.",
                "(= p (ite on_start actor inlink))",
                "(< (rank.next p) (rank p))",
                "step",
            ),
            Clause(
                "leader_declared",
                "At an end, the process with the largest id holds itself leader.",
                "begun",
                "(and (has_leader 0) (= (leader 0) (id 0)))",
                "end",
                uses="leader_max champion alive knows",
            ),
        ),
        "The sum of the n ranks is a natural number, and every step lowers it. At the outset it is "
        "n(n+3), so no run is longer than that. A fair run cannot stop while a message is in "
        "flight, so once it has begun it stops at an end, where there is a leader.",
    ),
    Theorem(
        AGREEMENT,
        FIFO_LINKS,
        (
            _CAN_BEGIN,
            Clause(
                "same_leader",
                "Recorded leaders never differ.",
                "(and (has_leader p) (has_leader q))",
                "(= (leader p) (leader q))",
                uses="leader_max",
            ),
            Clause(
                "all_know",
                "At an end, all know a leader.",
                "begun",
                "(has_leader p)",
                "end",
                uses="champion alive knows",
            ),
        ),
        "By termination no run is infinite, so the ends are all that is left to look at.",
    ),
    Theorem(
        FLAG_RESET,
        FIFO_LINKS,
        (
            Clause(
                "no_flag_left",
                "With nothing in flight, no process is a participant.",
                "",
                "(not (participant p))",
                "end",
                uses="active cleared champion awake alive knows",
            ),
        ),
        "By termination no run is infinite, so the ends are all that is left to look at.",
    ),
    Theorem(
        ANNOUNCE_ONCE,
        FIFO_LINKS,
        (
            _CAN_BEGIN,
            Clause(
                "one_issuer",
                "Only the largest id's owner sends an ELECTED without having received one.",
                "(and announces (not on_elected))",
                "(= actor 0)",
                "step",
                uses="origin",
            ),
            Clause(
                "no_repeat",
                "After any step, a link's log has at most one ELECTED.",
                "(and (logged.next p i) (is_elected.next p i) "
                "(logged.next p j) (is_elected.next p j))",
                "(= i j)",
                "step",
                uses="elected_max increasing top one_token swept",
            ),
            Clause(
                "all_crossed",
                "At an end, each link's log ends in an ELECTED.",
                "begun",
                "(and (> (sent p) 0) (is_elected p (- (sent p) 1)))",
                "end",
                uses="active champion alive knows passed_on",
            ),
        ),
        "One process issues the announcement, and its link carries only one, so it is issued "
        "once. By termination no run is infinite, and at an end it has crossed every link.",
    ),
    BOUND,
)


def needs_termination(theorem: Theorem) -> bool:
    """What must hold at every end must also hold on infinite runs, so there had better be none."""
    return theorem.subject != TERMINATION and any(c.moment == "end" for c in theorem.claims)
