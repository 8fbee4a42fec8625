"""The write-up: the same rules, clauses and obligations as the scripts, for a reader."""

from collections.abc import Iterator, Mapping, Sequence

from proofs.invariants.links import ANY_LINKS, FIFO_LINKS, NO_LINKS
from proofs.invariants.logic import Clause, Symbol
from proofs.solving.prover import Finding, Lemma, Proof
from proofs.solving.scripts import Script
from proofs.writeup.document import Block, Bullets, Formula, Heading, PageBreak, Table
from proofs.writeup.invariant import argued
from proofs.writeup.notation import rule_row
from proofs.writeup.opening import opening
from proofs.writeup.standard import has_standard_invariant

_ASSUMPTIONS = {
    "Order": "Ids are totally ordered, and the largest should win.",
    "Ring": "n ≥ 1 processes form one ring. Each sends only to its successor. None crashes, joins "
    "or leaves, and at the outset each is in its initial state and no message is under way.",
    "Unique": "No two processes have the same id.",
    "Honest": "A link delivers only what was sent on it. It may lose, repeat and reorder messages.",
    "FIFO": "A link delivers each message at most once, in the order of sending, and skips none.",
    "Fair": "A message in flight is delivered in the end. No process has to start.",
}
_MOMENTS = {
    "initial": "In the initial state",
    "state": "In every reachable state",
    "step": "On every step",
    "end": "In every reachable state with nothing in flight",
}
_LEMMAS = {
    ANY_LINKS.name: (
        "Safety on any links",
        "Here a link is the set of all that was ever sent on it. Any member may arrive at any "
        "time, any number of times or never, which covers reordering, duplication and loss.",
        "The idea: the process with the largest id passes on no smaller one. So no smaller id gets "
        "all the way round, only the largest is announced, and only the largest is recorded.",
    ),
    FIFO_LINKS.name: (
        "The whole protocol on FIFO links",
        "Here a link is the log of all that was sent on it, and a count of how much of that it has "
        "delivered. Ghost variables record the past, and no rule reads them. Order the messages by "
        "id, with every ELECTED above every ELECTION. The champion is the greatest message sent so "
        "far, and the front is the link that it was last put on. A message takes over if it is at "
        "least as great as the champion. Links with lower numbers than the front are behind it.",
        "The idea: the champion is never dropped, so it moves on until it is the largest id. That "
        "goes once round the ring and, since links keep order, sweeps every other candidate ahead "
        "of it. The announcement then goes round an empty ring.",
    ),
}
_SHARED_SYMBOLS = (
    "id pos max_id is_id process before participant has_leader leader actor me x inlink on_start "
    "on_election on_elected sends_election announces new_has_leader new_leader can_start"
)
_ON_PAPER = (
    "Numbering the ring so that the largest id is at position 0. No rule sees a position.",
    "Induction over the steps of a run: what holds initially and is kept by every step holds in "
    "every reachable state.",
    "A FIFO link is a special case of a link that may lose, repeat and reorder.",
    "The sentence or two that leads from each theorem's claims to the property. For termination "
    "this includes that a natural number cannot fall for ever, and for the message bound the sum.",
    "The arguments in words. The solver checks that each rule keeps each clause, given the "
    "clauses in square brackets. It does not read the sentences.",
    "That the formulas describe the handlers and the links. A solver cannot check this. The rules "
    "are compared with calls of the handlers on every order of ids, and the formulas for a step "
    "with the runs of the model checker on small rings.",
)


def write_up(
    name: str, proof: Proof, files: Mapping[str, Sequence[Script]], solvers: Sequence[str]
) -> Iterator[Block]:
    yield Heading(1, f"Proofs for `{name}`, for every ring size")
    if proof.rules.smallest_wins:
        yield (
            "In this protocol the smallest id wins. The text ranks ids by merit: larger means "
            "better, and the largest id is the one that should win."
        )
    if any(each.theory.links.everyone_starts for each in proof.examples):
        yield "What is proved on FIFO links here assumes that all start before any delivery."
    if brief := list(opening(proof)):
        yield from (*brief, PageBreak())
    yield Heading(2, "Results")
    yield (
        "`python -m checker prove` wrote this text and the SMT-LIB scripts beside it from the "
        "protocol's handlers. A theorem that is marked as proved holds for all n ≥ 1, all ids, all "
        "sets of starters and all timings."
    )
    yield Table(
        {"Theorem": 7, "Says": 8, "Status": 4, "Assumes": 5},
        [_summary(finding) for finding in proof.findings.values()],
    )
    yield from _setting(proof)
    for index, lemma in enumerate(proof.lemmas.values()):
        scope = lemma.script.theory.links.scope
        yield from _lemma(lemma, first=index == 0)
        for finding in proof.findings.values():
            if finding.script and finding.script.theory.links.scope == scope:
                yield from _theorem(finding, finding.script)
    if unproved := [each for each in proof.findings.values() if not each.script]:
        yield Heading(2, "What is not proved")
        yield Bullets([f"`{each.theorem.name}`: {each.reason}." for each in unproved])
    yield from _obligations(proof, files, solvers)
    yield Heading(2, "What is left on paper")
    yield Bullets(_ON_PAPER)


def _summary(finding: Finding) -> list[str]:
    theorem, script = finding.theorem, finding.script
    if script is None:
        return [f"`{theorem.name}`", theorem.statement, "not proved", ""]
    links = script.theory.links
    needs = ["Order"]
    if links.name != NO_LINKS.name:
        needs += ["Ring", "Unique", "Honest"]
    if links.name == FIFO_LINKS.name:
        needs += ["FIFO", *["Fair"] * any(claim.moment == "end" for claim in theorem.claims)]
    return [f"`{theorem.name}`", theorem.statement, f"proved on {links.scope}", ", ".join(needs)]


def _setting(proof: Proof) -> Iterator[Block]:
    yield Heading(2, "Assumptions")
    yield Table({"Name": 1, "Assumption": 7}, list(_ASSUMPTIONS.items()))
    yield (
        "A step is one start or one delivery, together with what the process then sends. An end is "
        "a state in which some process has taken a step and nothing is in flight. When a process "
        "may start is no assumption: it is the guard of a rule."
    )
    yield Heading(2, "Rules")
    yield (
        "These were read from the handlers by running them on symbolic ids. `me` is the id of the "
        "process. What a rule does not mention stays as it is."
    )
    rows = [rule_row(proof.rules, case) for case in proof.rules.cases]
    yield Table({"Rule": 2, "On": 3, "If": 4, "Does": 7}, rows)
    yield Heading(2, "Method and notation")
    yield (
        "An invariant is a list of clauses. Each holds initially, and each rule keeps it, provided "
        "that the clauses held before the step. A theorem is a few claims that follow from the "
        "clauses. For each of these obligations the solver is asked for a counterexample, and the "
        "answer `unsat` means that there is none, of any size."
    )
    yield (
        "Positions run clockwise from 0 to n - 1, and the largest id is at position 0. Link p is "
        "the one out of position p. In a formula, p and q are positions, i and j are indices in a "
        "log, and v is an id. A prime marks a value after the step."
    )


def _lemma(lemma: Lemma, *, first: bool) -> Iterator[Block]:
    theory = lemma.script.theory
    title, model, idea = _LEMMAS[theory.links.name]
    yield Heading(2, title)
    yield model
    own = [symbol for symbol in theory.links.symbols if symbol.next or symbol.parameters]
    if first:
        own = [theory.symbols[name] for name in _SHARED_SYMBOLS.split()] + own
    yield Table({"Symbol": 2, "Meaning": 5}, [_entry(symbol) for symbol in own])
    if theory.links.name == FIFO_LINKS.name:
        yield "The rank of a link is:"
        yield Formula(f"(= (rank p) {theory.symbols['rank'].body})")
    yield Heading(3, f"The invariant: {len(lemma.clauses)} clauses")
    if has_standard_invariant(lemma):
        yield idea
        yield "At the outset nothing is sent or recorded, so each clause holds."
    yield from argued(lemma, explain=first)


def _entry(symbol: Symbol) -> list[str]:
    parameters = f"({', '.join(symbol.parameters)})" if symbol.parameters else ""
    return [f"`{symbol.name}{parameters}`", symbol.words]


def _using(clause: Clause, script: Script) -> str:
    assumed = (c for each in script.obligations if each.clause == clause for c in each.assumes)
    names = [f"`{other.name}`" for other in dict.fromkeys(assumed) if other != clause]
    return f" Its proof uses {', '.join(names)}." if names else ""


def _theorem(finding: Finding, script: Script) -> Iterator[Block]:
    theorem = finding.theorem
    yield Heading(3, f"Theorem `{theorem.name}`")
    yield f"{theorem.statement[0].upper()}{theorem.statement[1:]}."
    for claim in theorem.claims:
        yield f"`{claim.name}`. {claim.words}{_using(claim, script)} {_MOMENTS[claim.moment]}:"
        yield Formula(claim.formula, claim.variables)
    yield theorem.argument


def _obligations(
    proof: Proof, files: Mapping[str, Sequence[Script]], solvers: Sequence[str]
) -> Iterator[Block]:
    yield Heading(2, "Obligations")
    yield (
        "Each obligation has its own `check-sat`, with a label before it. To repeat them, run "
        "`z3 FILE` or `cvc5 --incremental FILE`. A theorem's script assumes the clauses that the "
        "lemma's script proves."
    )
    rows = []
    for name, scripts in files.items():
        obligations = [each for script in scripts for each in script.obligations]
        answer = f"all `{obligations[0].expected}`"
        rows.append([f"`{name}`", str(len(obligations)), answer, " and ".join(solvers)])
    yield Table({"Script": 10, "Obligations": 3, "Answers": 3, "Solver": 5}, rows)
    if proof.examples:
        idle = ", ".join(f"`{rule}`" for rule in proof.idle_rules)
        yield (
            "From a contradiction anything follows. So the last script shows, on a ring of three, "
            "that the axioms and the initial state can hold, and that with the invariant each "
            f"claim's premise can hold and each rule can fire{idle and f', except {idle}'}."
        )
