"""The answer to each exercise, worked out from runs, searches and proofs."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

from checker.api.compare import compare
from checker.api.run import run_election
from checker.api.run_result import Run
from checker.teaching.sheets import Sheet
from model.rings import arrangements, format_ring
from model.runs.narration import describe_link
from model.runs.trace import Trace
from model.scenario import Scenario
from model.values import show
from spec.chang_roberts import ChangRoberts, State
from spec.properties import MAX_NEVER_SUPPRESSED, NO_SMALLER_RETURN, UNIQUENESS
from spec.protocol import Election


class Solution(NamedTuple):
    text: str
    facts: Mapping[str, Any]  # what to mark against
    trace: Trace | None = None  # the worked steps


def _counts(run: Run) -> dict[str, int]:
    return {kind: run.messages[kind] for kind in ("election", "elected")}


def _traffic(run: Run) -> str:
    return "{election} ELECTION and {elected} ELECTED messages".format(**_counts(run))


def _fired(run: Run, rule: str) -> list[tuple[int | None, str]]:
    """Who applied the rule, and to what."""
    assert run.trace is not None
    actions = (step.action for step in run.trace.steps if step.rule == rule)
    return [(action.process, show(action.message)) for action in actions]


def _listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items)) or "none"


def _broken(run: Run, kind: str) -> list[str]:
    return [name for name, violation in run.violations.items() if violation.kind == kind]


def one_starter(sheet: Sheet) -> Solution:
    run = run_election(sheet.ring, initiators=[sheet.starter])
    replacers = [id for id, _ in _fired(run, "replace")]
    return Solution(
        f"{run.leader} wins, after {_traffic(run)}. "
        f"The candidate is replaced by {', then '.join(map(str, replacers))}.",
        {"leader": run.leader, **_counts(run), "replaced_by": replacers},
        run.trace,
    )


def all_start(sheet: Sheet) -> Solution:
    run = run_election(sheet.ring)
    discards = [f"{message} at {id}" for id, message in _fired(run, "discard")]
    return Solution(
        f"{run.leader} wins, after {_traffic(run)}. Each other candidate is discarded by the "
        f"first larger id that it meets: {_listed(discards)}.",
        {"leader": run.leader, **_counts(run), "discarded": discards},
        run.trace,
    )


def worst_order(sheet: Sheet) -> Solution:
    costs = {ring: run_election(ring).messages["election"] for ring in arrangements(sheet.ring)}
    worst, best = (pick(costs, key=costs.__getitem__) for pick in (max, min))
    return Solution(
        f"Of all {len(costs)} rings, {format_ring(worst)} is the worst, with {costs[worst]} "
        f"ELECTION messages, and {format_ring(best)} the best, with {costs[best]}. In descending "
        "order the k-th smallest id travels k links before it meets a larger one, or itself, and "
        "1 + 2 + ... + n is n(n+1)/2.",
        {"worst_ring": worst, "worst": costs[worst], "best_ring": best, "best": costs[best]},
    )


def no_flag(sheet: Sheet) -> Solution:
    usual, flagless = run_election(sheet.ring), run_election(sheet.ring, protocol="no-flag")
    wins = len(_fired(flagless, "win"))
    return Solution(
        f"Without the flag: {_traffic(flagless)}. With it: {_traffic(usual)}. Nothing is "
        f"discarded, so every candidate lives on as a copy of a larger one, and {flagless.leader} "
        f"wins {wins} times. Violated: {_listed(flagless.violations)}.",
        {**_counts(flagless), "wins": wins, "violated": list(flagless.violations)},
        flagless.trace,
    )


def never_suppressed(sheet: Sheet) -> Solution:
    from proofs.solving.suppression import prove_suppression

    protocol, largest = ChangRoberts(), max(sheet.ring)
    rules = Counter(
        protocol.receive(id, State(flag), Election(largest)).rule
        for id in sheet.ring
        for flag in (False, True)
    )
    proof = prove_suppression(protocol)
    cases = " and ".join(f"`{rule}` in {count}" for rule, count in rules.most_common())
    return Solution(
        f"Of the {rules.total()} cases of a process and its flag, ELECTION({largest}) meets "
        f"{cases}. Only `replace` and `discard` stop a candidate x, and both need x < me, which "
        f"no process offers the largest id. For every n, z3's verdict is: {proof.verdict}.",
        {"rules": dict(rules), "proof": proof.verdict},
    )


THREE_STEPS = MAX_NEVER_SUPPRESSED.name, NO_SMALLER_RETURN.name, UNIQUENESS.name


def invariant(sheet: Sheet) -> Solution:
    return _three_step_proof()


@cache  # it is the same on every sheet
def _three_step_proof() -> Solution:
    from checker.proving.attempts import Attempts
    from proofs.invariants.clauses import ANY_LINKS
    from proofs.invariants.theorems import LARGEST_PASSED_ON
    from proofs.reading.reader import read_rules

    protocol, clauses = ChangRoberts(), (LARGEST_PASSED_ON, *ANY_LINKS)
    own = [each._replace(name=f"my.{each.name}") for each in clauses]
    proof = Attempts(protocol, read_rules(protocol), Scenario(), 0).own(own, THREE_STEPS).proof
    proved = [name for name, each in proof.findings.items() if each.script]
    steps = zip(("(a) ", "(b) ", "(c) ", ""), clauses, strict=True)
    return Solution(
        f"{' '.join(step + each.words for step, each in steps)} From these z3 proves "
        f"{', '.join(proved)}. `example my_invariants.py` has the last three as Python.",
        {"proved": proved},
    )


def pause_script(sheet: Sheet) -> str:
    return f"{len(sheet.ring) + 1}: pause {sheet.paused}"


def pause(sheet: Sheet) -> Solution:
    run = run_election(sheet.ring, script=pause_script(sheet))
    assert run.trace is not None
    links = [(address, link) for address, link in run.trace.final().links() if link.messages]
    stuck = [show(message) for _, link in links for message in link.messages]
    safety, liveness = _broken(run, "safety"), _broken(run, "liveness")
    return Solution(
        f"Step (b) fails: {_listed(stuck)} will wait for ever on the link "
        f"{_listed(describe_link(address) for address, _ in links)}. Leaders: "
        f"{_listed(run.leaders)}. Liveness violated: {_listed(liveness)}. "
        f"Safety violated: {_listed(safety)}.",
        {"stuck": stuck, "leaders": run.leaders, "liveness": liveness, "safety": safety},
        run.trace,
    )


def partition_script(sheet: Sheet) -> str:
    return f"1: partition {format_ring(sheet.six[:3])}"


def partition(sheet: Sheet) -> Solution:
    run = run_election(sheet.six, script=partition_script(sheet))
    safety = _broken(run, "safety")
    return Solution(
        f"The leaders are {' and '.join(map(str, run.leaders))}. Each side follows every rule, "
        "and cannot tell that it is not the whole ring: the assumption of one ring is gone. "
        f"Safety violated: {_listed(safety)}. `fenced-ring` asks for a majority, which three of "
        "six is not.",
        {"leaders": run.leaders, "safety": safety},
        run.trace,
    )


def stale_script(sheet: Sheet, message: str = "ELECTED({})") -> str:
    """An old announcement of the smallest id, on its way to that id's successor."""
    ring = sheet.ring
    successor = ring[(ring.index(min(ring)) + 1) % len(ring)]
    return f"1: stale {successor} {message.format(min(ring))}"


def epochs(sheet: Sheet) -> Solution:
    from checker.api.check import check

    usual = run_election(sheet.ring, script=stale_script(sheet))
    script = stale_script(sheet, "ELECTED({}, epoch 0)")
    numbered = run_election(sheet.ring, protocol="epochs", script=script)
    search = check(ring=sheet.ring, protocol="epochs", faults="stale=1", count=False)
    rejections = [f"{id} rejects {message}" for id, message in _fired(numbered, "reject")]
    return Solution(
        f"Without epochs the old announcement is believed. Violated: {_listed(usual.violations)}. "
        "Put the epoch in every message and every state, and reject older messages. Then "
        f"{_listed(rejections)}, and {numbered.leader} wins. With any one leftover message, on "
        f"any link and schedule ({search.states:,} states), the verdict is: {search.verdict}.",
        {"violated": list(usual.violations), "leader": numbered.leader, "epochs": search.verdict},
        numbered.trace,
    )


def bully(sheet: Sheet) -> Solution:
    rows = compare(
        ["chang-roberts", "bully"],
        [sheet.size],
        starters=["lowest"],
        order="ascending",
        delay_ms=sheet.delay_ms,
    ).rows
    lines = (
        f"{row.protocol}: {row.messages} messages in {row.time_ms:g} ms, at most "
        f"{row.peak_burst} sent at once, and a process knows {row.routing_state} of the others."
        for row in rows
    )
    return Solution(
        f"{' '.join(lines)} The ring's time grows with n, and Bully's is mostly one timeout.",
        {row.protocol: row._asdict() for row in rows},
    )
