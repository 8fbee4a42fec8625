"""An invariant as an argument: its clauses in groups, and why each rule keeps each of them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from proofs.invariants.links import FIFO_LINKS
from proofs.invariants.logic import Clause
from proofs.reading.rules import Rules
from proofs.solving.cores import Core, cores
from proofs.solving.prover import Lemma
from proofs.writeup import reasons
from proofs.writeup.document import Block, Bullets, Formula, Heading, listed
from proofs.writeup.notation import rule_row
from proofs.writeup.picture import RingPicture
from proofs.writeup.standard import standard_clauses, standard_rules


class _Group(NamedTuple):
    title: str
    clauses: str
    introduction: tuple[Block, ...] = ()  # true if all of the clauses are proved


_GROUPS = (
    _Group(
        "Only the largest id can win",
        "origin elected_max leader_max",
        ("These are the three facts behind safety, said of logs.",),
    ),
    _Group(
        "Each link carries rising ids",
        "counters active heard causal increasing",
        (
            "The aim is `increasing`. With it, the greatest message on a link is the last, so all "
            "the others are delivered first. The four clauses before it tie what a process sends "
            "to what it has received.",
        ),
    ),
    _Group(
        "The champion is never lost",
        "champion top awake alive",
        (
            "The first three clauses say that the ghost variables mean what their names say. The "
            "aim is `alive`: the ring cannot fall silent before the result has gone round.",
        ),
    ),
    _Group(
        "The largest id sweeps the ring",
        "one_token woken swept",
        (
            "Once the largest id is sent, it is the champion. It cannot overtake, so it leaves "
            "only empty links behind. The aim is `swept`: when it wins, no candidate is left.",
            RingPicture(
                ("empty", "empty", "front: 4, then 9", "7", "5", "3"),
                "No ELECTION in flight is behind 9.",
            ),
        ),
    ),
    _Group(
        "The announcement goes round",
        "knows cleared passed_on",
        ("The front now parts those that know the leader, and are done, from those that do not.",),
    ),
    _Group(
        "Counting the messages",
        "paced budget",
        ("Each hop from position 0 adds at most one message. This bounds the length of a run.",),
    ),
)
_HOW_TO_READ = (
    "Under each clause is a line for the rules that touch it. The actor is the process that takes "
    "the step. A line may assume any clause before the step, even a later one, and shows this one "
    "after the step, so the argument is not circular. In square brackets are the other clauses "
    "that were enough for the solver. A rule cannot affect a clause if it gives the premise no "
    "new case, and changes nothing that the conclusion reads in the old ones."
)


def argued(lemma: Lemma, *, explain: bool) -> Iterator[Block]:
    """With `explain`, it first says how to read the lines."""
    rules, standard = lemma.script.theory.rules, standard_clauses(lemma)
    written = {
        (clause, rule): text
        for rule in standard_rules(rules)
        for clause in standard
        if (text := reasons.reason(clause, rule)) and reasons.cited(text) <= standard
    }
    found = cores(lemma.script, {key: reasons.cited(text) for key, text in written.items()})
    if explain:
        yield _HOW_TO_READ
    for heading, clauses in _grouped(lemma, standard):
        yield from heading
        for clause in clauses:
            yield Heading(5, f"`{clause.name}`")
            yield clause.words
            yield Formula(clause.formula, clause.variables)
            yield Bullets(list(_lines(clause, found[clause.name], rules, written)))


def _grouped(lemma: Lemma, standard: set[str]) -> Iterator[tuple[list[Block], list[Clause]]]:
    left = {clause.name: clause for clause in lemma.clauses}
    if lemma.script.theory.links.name == FIFO_LINKS.name:
        for title, names, introduction in _GROUPS:
            if present := [left.pop(name) for name in names.split() if name in standard]:
                whole = len(present) == len(names.split())
                yield [Heading(4, title), *(introduction if whole else ())], present
    if left:
        heading: list[Block] = [Heading(4, "Further clauses")]
        yield heading if len(left) < len(lemma.clauses) else [], list(left.values())


def _lines(
    clause: Clause, found: Sequence[Core], rules: Rules, written: Mapping[tuple[str, str], str]
) -> Iterator[str]:
    alike: dict[str, list[Core]] = {}
    for core in found:
        if core.touches:
            text = written.get((clause.name, core.rule)) or _effects(rules, core)
            alike.setdefault(text, []).append(core)
    for text, shared in alike.items():
        needs = dict.fromkeys(f"`{other.name}`" for core in shared for other in core.needs)
        names = ", ".join(f"`{core.rule}`" for core in shared)
        yield f"{names}: {text}" + (f" [{', '.join(needs)}]" if needs else "")
    if idle := [core.rule for core in found if not core.touches]:
        yield f"{listed(idle)} cannot affect it."


def _effects(rules: Rules, core: Core) -> str:
    """All that can be said of a rule or a clause for which no reason is written."""
    done = dict.fromkeys(rule_row(rules, c)[-1] for c in rules.cases if c.rule == core.rule)
    given = "given the clauses in brackets" if core.needs else "with no other clause"
    return f"The actor does {' or '.join(f'({each})' for each in done)}. That keeps it, {given}."
