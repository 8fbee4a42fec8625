"""The result of `prove`, for the terminal and as JSON."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from checker.proving.examples import processes, ring_of, step_of
from checker.proving.result import ProofResult
from checker.report import verdicts
from checker.report.text import grid, plain, verdict_text
from checker.report.traces import steps_table
from model.rings import describe_ring, format_ring
from model.runs.trace import Trace
from model.text import counted
from proofs.solving.prover import Failure
from proofs.solving.refuting import Model
from proofs.writeup import notation


def _counts(result: ProofResult) -> tuple[int, int]:
    proof = result.proof
    proved, examples = (
        [len(s.obligations) for s in each] for each in (proof.proved, proof.examples)
    )
    return sum(proved), sum(examples)


def _links(result: ProofResult, name: str) -> str | None:
    """On which a theorem or a user's clause is proved."""
    finding, lemmas = result.proof.findings.get(name), result.proof.lemmas.values()
    scripts = [x.script for x in lemmas if any(each.name == name for each in x.clauses)]
    scripts += [finding.script] if finding and finding.script else []
    return scripts[0].theory.links.scope if scripts and result.checks[name] else None


def summary(result: ProofResult) -> Iterator[RenderableType]:
    proof, (proved, examples) = result.proof, _counts(result)
    yield plain(
        f"{counted(len(proof.rules.names), 'rule')} read from the handlers, and compared with "
        f"concrete calls: {', '.join(proof.rules.names)}"
    )
    yield plain(
        f"{counted(proved, 'obligation')} proved and {counted(examples, 'premise')} shown "
        f"satisfiable, by {' and '.join(result.solvers)}"
    )
    for name, lemma in proof.lemmas.items():
        links, runs = lemma.script.theory.links, result.followed[name]
        share = "" if lemma.clauses == links.invariant else f"{len(lemma.clauses)} of "
        extent = f"all for n <= {runs.up_to}" if runs.up_to else "not all for any n"
        yield plain(
            f"Invariant on {links.scope}: {share}{len(links.invariant)} clauses proved, and "
            f"checked on {counted(runs.states, 'reachable state')} ({extent})"
        )
    if proof.idle_rules:
        yield plain(f"No example shows that these rules can fire: {', '.join(proof.idle_rules)}")


def theorems_table(result: ProofResult) -> RenderableType:
    rows = (
        (
            name,
            verdict_text(each.verdict),
            _links(result, name) or "",
            each.summary,
        )
        for name, each in (result.clauses | result.properties).items()
    )
    return grid(rows, "", "", "", "")


def stuck(result: ProofResult) -> dict[str, tuple[Failure, list[str]]]:
    """The obligation that each unproved check is most directly stuck on, with those checks."""
    found: dict[str, tuple[Failure, list[str]]] = {}
    for name in result.clauses | result.properties:
        for failure in result.failures(name)[:1]:
            found.setdefault(failure.obligation.label, (failure, []))[1].append(name)
    return found


def failed_obligations(result: ProofResult, only: str | None = None) -> Iterator[RenderableType]:
    for failure, names in (x for x in stuck(result).values() if only in (None, *x[1])):
        clause, rule = failure.obligation.clause, failure.obligation.rule
        yield ""
        what = f"the rule {rule} breaks {clause.name}" if rule else f"{clause.name} fails"
        if failure.model is None:
            what = f"the solver cannot tell whether {failure.obligation.label}"
        elif result.source and clause.name not in result.clauses:
            what = f"your proved clauses are true of the state below, and yet {what}"
        yield plain(f"The proof of {', '.join(names)} is stuck: {what}.", "bold yellow")
        if clause.words:
            yield plain(f"  {clause.name}: {clause.words}")
        if clause.name not in result.clauses:
            yield plain(f"  {notation.plain(clause.formula, clause.variables)}")
        if place := _place(failure):
            yield plain(f"  {rule}: {place}")
        if failure.model:
            yield from _model(failure, failure.model)
        if run := _false_on(result, failure):
            yield plain(f"The clause is also false in a real run, on {describe_ring(run.ring)}:")
            yield steps_table(run) if run.steps else plain("  before any step")
        elif failure.model and failure.obligation.moment == "initial":
            yield plain(
                "That is the initial state. Is a position off the ring, or an entry not logged?"
            )
        elif failure.model and result.source and not result.checks[names[0]].trace:
            yield plain("Add a clause that is true in every run, and rules this state out.")


def report(result: ProofResult, commands: Mapping[str, str]) -> Iterator[RenderableType]:
    yield from summary(result)
    if result.inferred:
        yield ""
        yield plain("The standard invariant does not fit. This one was found, for --invariants:")
        yield ""
        yield Text(result.inferred, no_wrap=True, overflow="ignore")
    yield from ("", theorems_table(result), *failed_obligations(result))
    yield from (*verdicts.counterexamples(result.checks, commands), "")
    if result.files:
        yield plain(f"Wrote {counted(len(result.files), 'file')} to {result.files[0].parent}.")
    yield verdicts.closing_line(result.verdict, result.scope)


def details(result: ProofResult, name: str) -> Iterator[RenderableType]:
    """Of one check."""
    yield plain(each := result.checks[name])
    yield from failed_obligations(result, name)
    yield from verdicts.counterexamples({name: each}, {})


def _false_on(result: ProofResult, failure: Failure) -> Trace | None:
    runs = result.followed.get(failure.theory.links.name)
    return runs.false_clauses.get(failure.obligation.clause.name) if runs else None


def _place(failure: Failure) -> str | None:
    cases = [case for case in failure.theory.rules.cases if case.rule == failure.obligation.rule]
    if failure.model and (move := failure.model.move):
        state = failure.model.before
        flags, held = state.local(failure.theory, move.actor)
        ids = held | {"me": state.ids[move.actor], "x": move.x}
        cases = [case for case in cases if case.applies(move.trigger, flags, ids)]
    return cases[0].place if cases else None


def _model(failure: Failure, model: Model) -> Iterator[RenderableType]:
    ring = describe_ring(ring_of(failure.theory, model.before))
    shows_receipts = "received_election" in failure.obligation.clause.formula
    yield plain(f"The solver's example is on {ring}, and need not be reachable:")
    rows: list[list[object]] = []
    for title, state in (
        ("before" if model.after else "state", model.before),
        ("after", model.after),
    ):
        if state is model.after and state:
            rows.append(
                [plain("step", "cyan"), "", plain(step_of(failure.theory, model), "cyan"), "", ""]
            )
        for index, process in enumerate(processes(failure.theory, state) if state else ()):
            fields = " ".join(f"{k}={str(v).lower()}" for k, v in process["state"].items())
            keys = "sent", "received" if shows_receipts else "can_arrive"
            sent, more = (" ".join(process[key]) for key in keys)
            rows.append(["" if index else title, process["id"], fields, sent, more])
    last = "has received" if shows_receipts else "of which can still arrive"
    yield grid(rows, "", "process>", "state", "has sent", last)


def _failure_json(result: ProofResult, failure: Failure) -> dict[str, Any]:
    theory, obligation, model = failure
    encoded: dict[str, Any] = {
        "clause": obligation.clause.name,
        "rule": obligation.rule,
        "place": _place(failure),
        "false_on_ring": (run := _false_on(result, failure)) and format_ring(run.ring),
        "model": None,
    }
    if model:
        encoded["model"] = {
            "ring": list(ring_of(theory, model.before)),
            "before": processes(theory, model.before),
            "step": step_of(failure.theory, model),
            "after": model.after and processes(theory, model.after),
        }
    return encoded


def to_json(result: ProofResult) -> dict[str, Any]:
    proved, examples = _counts(result)
    return {
        "verdict": result.verdict,
        "scope": result.scope,
        "protocol": result.protocol.name,
        "rules": result.proof.rules.names,
        "solvers": list(result.solvers),
        "obligations": proved,
        "satisfiable": examples,
        "invariants": {
            name: {
                "clauses": [clause.name for clause in lemma.clauses],
                "reachable_states": result.followed[name].states,
                "checked_up_to": result.followed[name].up_to,
            }
            for name, lemma in result.proof.lemmas.items()
        },
        "files": list(map(str, result.files)),
        "inferred": result.inferred,
        "clauses": {name: _check_json(result, name) for name in result.clauses},
        "properties": {name: _check_json(result, name) for name in result.properties},
    }


def _check_json(result: ProofResult, name: str) -> dict[str, Any]:
    failures = [_failure_json(result, each) for each in result.failures(name)]
    return result.checks[name].to_json() | {"links": _links(result, name), "failures": failures}
