"""The first page: why the largest id is never suppressed, and why no other is elected."""

from collections.abc import Iterator

from proofs.invariants.links import ANY_LINKS, FIFO_LINKS, NO_LINKS
from proofs.invariants.theorems import SUPPRESSION, THEOREMS
from proofs.solving.prover import Finding, Proof
from proofs.solving.scripts import Script
from proofs.writeup.document import Block, Bullets, Heading, listed
from proofs.writeup.picture import RingPicture
from proofs.writeup.standard import has_standard_invariant, has_standard_rules

_SAFETY = [theorem.name for theorem in THEOREMS if theorem.links.name == ANY_LINKS.name]
_RING = RingPicture(
    ("link 0", "link 1", "link 2", "link 3", "link 4", "link 5"),
    "To get home, any id but 9 would have to pass position 0.",
)
_NUMBERING = (
    "Number the n processes from 0 in the direction of the messages, beginning at the one with "
    "the largest id, M. Link p is the one out of position p."
)
_RULES = (
    "A process starts by sending ELECTION with its own id. It forwards a larger id, and replaces "
    "a smaller one by its own or discards it. When its own id comes in, it wins: it records "
    "itself as leader and sends ELECTED with that id, which the others record and relay."
)
_SUPPRESSION = (
    "Let a process receive ELECTION(M). The only rules that swallow or replace a candidate are "
    "`discard` and `replace`, and both need the receiver's id to be larger. No id is larger than "
    "M. So either the receiver's id is smaller, and it forwards M, or its id is M, and it wins."
)
_FACTS = (
    "Fact 1. An ELECTION on link p carries the id of a process at one of the positions 0 to p.",
    "Fact 2. Every ELECTED carries M.",
    "Fact 3. Every recorded leader is M.",
)
_STEPS = (
    "a process that sends its own id keeps this. One that forwards has a smaller id than the "
    "candidate, so its position p is not 0. The candidate came over link p - 1, so its owner is "
    "at one of the positions 0 to p - 1.",
    "a relay copies the id, and a winner sends its own, which came back to it. By fact 1 "
    "that cannot happen at a position p > 0, since link p - 1 carries only ids from before p. So "
    "the winner is at position 0.",
    "a process records its own id when it wins, or else the id in an ELECTED. Both are M.",
)
_CONCLUSION = (
    "By fact 1, the id of a position p > 0 is never on link p - 1, so no id but M comes "
    "back to its owner. By fact 3, a process that holds itself leader has the id M, and since "
    "ids are unique there is at most one. Links may lose, repeat and reorder: all that was used "
    "is that a message which arrives was sent."
)


def opening(proof: Proof) -> Iterator[Block]:
    suppression, *safety = (proof.findings.get(name) for name in (SUPPRESSION.name, *_SAFETY))
    proved = [(each, each.script) for each in safety if each and each.script]
    if not proved and not (suppression and suppression.script):
        return
    standard = has_standard_rules(proof.rules)
    yield Heading(2, "The argument in brief")
    yield f"{_NUMBERING} {_RULES if standard else 'The rules are in the table below.'}"
    yield _RING
    if suppression and suppression.script:
        yield Heading(4, "The largest id is never suppressed")
        if standard:
            yield _SUPPRESSION
        else:
            yield from _by_cases(proof, suppression.script)
    if not proved:
        return
    lemma = proof.lemmas.get(ANY_LINKS.name)
    on_any = [each for each, script in proved if script.theory.links.name == ANY_LINKS.name]
    if lemma and has_standard_invariant(lemma) and len(on_any) == len(_SAFETY):
        yield Heading(4, "Safety: only the largest id is elected")
        yield (
            "Three facts hold at the outset, when nothing is sent or recorded. Suppose that they "
            "hold before a step. Then each holds after it."
            if standard
            else "Three facts hold at the outset, and every rule keeps them, as is shown below."
        )
        steps = zip(_FACTS, _STEPS, strict=True)
        yield Bullets([f"{fact} Proof: {step}" for fact, step in steps] if standard else _FACTS)
        yield _CONCLUSION
    else:
        yield Heading(4, "Safety")
        for finding, script in proved:
            yield from _from_clauses(finding, script)


def _by_cases(proof: Proof, script: Script) -> Iterator[Block]:
    rules = dict.fromkeys(case.rule for case in proof.rules.cases if case.trigger == "election")
    yield (
        f"Let a process receive ELECTION(M). The rules for an ELECTION are {listed(rules)}. Each "
        "of them either cannot fire on M, or sends M on, or fires at the owner of M, which wins."
    )
    if script.theory.links.name != NO_LINKS.name:
        yield from _from_clauses(proof.findings[SUPPRESSION.name], script)


def _from_clauses(finding: Finding, script: Script) -> Iterator[Block]:
    used = dict.fromkeys(clause for each in script.obligations for clause in each.assumes)
    where = "On FIFO links" if script.theory.links.name == FIFO_LINKS.name else "On any links"
    claim = f"{where}, `{finding.theorem.name}` holds: {finding.theorem.statement}."
    if not used:
        yield f"{claim} It needs no invariant."
        return
    yield f"{claim} It follows from this, which holds at the outset and is kept by every rule:"
    yield Bullets([f"`{clause.name}`. {clause.words}" for clause in used])
