"""What must hold. A condition returns what is wrong, in words, or None.

`always` is asked of every state and `each_step` of every step. `at_end` is asked of every end,
and must also hold eventually and for good on every fair infinite run.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias

from spec import history
from spec.facts import Fact, Is, Observation
from spec.protocol import STANDARD_PROPERTIES, Protocol

Condition: TypeAlias = Callable[[Observation], str | None]


class Property(NamedTuple):
    name: str
    statement: str
    always: Condition | None = None
    at_end: Condition | None = None
    each_step: Callable[[history.History, history.StepView], bool] | None = None
    step_failure: str = ""  # what is wrong with a step that breaks it
    forbids_endless_runs: bool = False
    reads_messages: bool = False


def _rivals(facts: Iterable[Fact]) -> str | None:
    """Two ids that share an epoch, in words."""
    first: dict[int, int | None] = {}
    for fact in sorted(facts, key=lambda fact: (fact.epoch, fact.id)):
        if first.setdefault(fact.epoch, fact.id) != fact.id:
            within = f" (epoch {fact.epoch})" if fact.epoch else ""
            return f"{first[fact.epoch]} and {fact.id}{within}"
    return None


def two_leaders(seen: Observation) -> str | None:
    rivals = _rivals(seen.all(Is.LEADER))
    return rivals and f"processes {rivals} each hold themselves leader"


def two_leaders_ever(seen: Observation) -> str | None:
    rivals = _rivals(seen.all(Is.DECLARED))
    return rivals and f"processes {rivals} have both been leader"


def lesser_leader(seen: Observation) -> str | None:
    merit = seen.protocol.merit
    steady = set() if seen.protocol.starters_only else set(seen.members) - seen.ids(Is.LAPSED)
    for leader in sorted(seen.ids(Is.RECORDED)):
        if leader not in seen.members:
            return f"{leader} is recorded as leader, but is not in the ring"
        if steady and merit(best := max(steady, key=merit)) > merit(leader):
            return f"{leader} is recorded as leader, but {best} should win"
    return None


def lesser_starter(seen: Observation) -> str | None:
    starters = seen.ids(Is.STARTER) - seen.ids(Is.LAPSED)
    if not starters:
        return None
    best = max(starters, key=seen.protocol.merit)
    others = seen.ids(Is.FOLLOWED) - seen.ids(Is.LAPSED) - {best}
    return (
        f"{min(others)} is recorded as leader, but {best} is the best starter" if others else None
    )


def no_leader(seen: Observation) -> str | None:
    latest = max((fact.epoch for fact in seen.all(Is.EPOCH)), default=0)
    declared = {fact.id for fact in seen.all(Is.DECLARED) if fact.epoch >= latest}
    if not declared:
        return "no process has declared itself leader"
    # Only a protocol that has heartbeats can notice that its leader is gone.
    if seen.protocol.defines("heartbeat") and not declared & (
        seen.ids(Is.LEADER) - seen.ids(Is.INACTIVE)
    ):
        return "no running process holds itself leader"
    return None


def leaders_differ(seen: Observation) -> str | None:
    gone = seen.ids(Is.GONE)
    rivals = _rivals(fact for fact in seen.all(Is.RECORDED) if fact.id not in gone)
    return rivals and f"both {rivals} are recorded as leader"


def leader_not_known(seen: Observation) -> str | None:
    if seen.has(Is.UNAWARE):
        return "a running process knows no leader"
    followed = sorted(seen.ids(Is.FOLLOWED))
    if len(followed) > 1:
        return f"some follow {followed[0]} and others {followed[1]}"
    return None


def flag_set(seen: Observation) -> str | None:
    return "a participant flag is still set" if seen.has(Is.PARTICIPANT) else None


def two_issuers(seen: Observation) -> str | None:
    rivals = _rivals(seen.all(Is.ISSUER))
    return rivals and f"processes {rivals} have each issued an announcement"


def link_not_crossed(seen: Observation) -> str | None:
    return "the announcement has not crossed every link" if seen.has(Is.SILENT) else None


PROPERTIES = {
    each.name: each
    for each in (
        Property(
            "uniqueness",
            "never two processes that each hold themselves leader",
            always=two_leaders,
        ),
        Property(
            "maximality",
            "a recorded leader is the largest id",
            always=lesser_leader,
            at_end=lesser_starter,
        ),
        Property(
            "termination",
            "no fair run is infinite, and at every end a leader has declared itself",
            at_end=no_leader,
            forbids_endless_runs=True,
        ),
        Property(
            "agreement",
            "recorded leaders never differ, and at every end all know the leader",
            always=leaders_differ,
            at_end=leader_not_known,
        ),
        Property("flag-reset", "at every end no participant flag is set", at_end=flag_set),
        Property(
            "announce-once",
            "the announcement is issued once and crosses each link once",
            always=two_issuers,
            at_end=link_not_crossed,
            each_step=history.repeats_announcement,
            step_failure="an announcement goes out on the same link a second time",
            reads_messages=True,
        ),
        Property(
            "no-smaller-return",
            "no id but the largest comes back to its owner",
            each_step=history.smaller_id_returns,
            step_failure="an id that is not the largest comes back to its owner",
            reads_messages=True,
        ),
        Property(
            "max-never-suppressed",
            "no process swallows or replaces the largest candidate",
            each_step=history.suppresses_largest,
            step_failure="the largest candidate is neither passed on nor elected",
            reads_messages=True,
        ),
        Property(
            "one-leader-an-epoch",
            "no epoch ever has two leaders, crashed ones included",
            always=two_leaders_ever,
        ),
        # The resource itself judges this one, at each write.
        Property(
            "fencing",
            "the resource never accepts a token older than one it has accepted",
            step_failure="the resource accepts a token older than one it has accepted",
        ),
    )
}


def reported(protocol: Protocol[Any]) -> list[Property]:
    """The properties that a report on `protocol` lists: the standard ones, and its own."""
    return [
        each
        for each in PROPERTIES.values()
        if each.name in STANDARD_PROPERTIES or each.name in protocol.properties
    ]
