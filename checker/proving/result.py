"""What `prove` found."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from checker.crosscheck.proof_encoding import Followed
from checker.verdicts import PropertyResult, Result
from model.scenario import Scenario, leaving_out
from proofs.solving.prover import Failure, Proof
from spec.protocol import Protocol


@dataclass(frozen=True, repr=False)
class ProofResult(Result):
    protocol: Protocol[Any]
    scenario: Scenario
    properties: dict[str, PropertyResult]
    clauses: dict[str, PropertyResult]  # a user's own
    proof: Proof
    followed: dict[str, Followed]  # by the name of the links
    solvers: tuple[str, ...]
    source: str | None  # the user's file of clauses
    inferred: str | None  # the invariant, as the text of such a file, if it had to be found
    seconds: float
    files: tuple[Path, ...] = ()

    @property
    def checks(self) -> dict[str, PropertyResult]:
        return self.properties | self.clauses

    @property
    def warnings(self) -> dict[str, str]:
        return {}

    @property
    def usual_points(self) -> dict[str, float]:
        return {name: 1.0 for name, each in self.properties.items() if each.required}

    def remarks(self) -> Iterator[str]:
        return (f"{name}: {each.reason}." for name, each in self.clauses.items() if not each)

    @property
    def scope(self) -> str:
        parts = [f"{self.protocol.name} on rings of any size", "FIFO links"]
        if self.scenario.channel != "fifo":
            parts[1] = "only theorems of safety, on unordered links"
        parts += ["the smallest id counts as the largest"] * self.proof.rules.smallest_wins
        parts += ["all start before any delivery"] * (self.scenario.start == "first")
        parts += [f"one election, within epoch {self.proof.rules.epoch}"] * bool(
            self.proof.rules.epoch
        )
        parts += [f"only {', '.join(self.properties)}, from {self.source}"] * bool(self.source)
        return "; ".join(parts) + leaving_out(self.scenario.skip)

    def failures(self, name: str) -> tuple[Failure, ...]:
        """The obligations on which a theorem or a user's clause is stuck, the nearest first."""
        if self.checks[name].verdict not in ("violated", "inconclusive"):
            return ()
        if name in self.proof.findings:
            return self.proof.findings[name].failures
        return tuple(failures_of(self.proof, name))


def failures_of(proof: Proof, clause: str) -> Iterator[Failure]:
    for lemma in reversed(proof.lemmas.values()):
        every = *lemma.failures, *lemma.later_failures
        yield from (each for each in every if each.obligation.clause.name == clause)
