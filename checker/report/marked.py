"""What the files of marks say of any result that can be marked."""

from typing import TypeAlias

from checker.conformance.marks import RULE
from checker.conformance.result import Conformance
from checker.proving.result import ProofResult
from checker.report import proofs
from checker.report.conformance import as_text, details
from checker.report.sockets import failure
from checker.report.text import plain
from checker.sockets.result import SocketResult

Marked: TypeAlias = Conformance | SocketResult | ProofResult

RULE_FOR_PROOFS = (
    "A theorem earns its points if it follows from those of your clauses that are proved.",
    "A clause is proved if it holds at first and each rule keeps it, given your proved clauses.",
)


def rule_of(found: Marked) -> tuple[str, ...]:
    return RULE_FOR_PROOFS if isinstance(found, ProofResult) else RULE


def explanation(found: Marked, name: str) -> str:
    """All there is to say of one check, as plain text."""
    each = found.checks[name]
    if isinstance(found, ProofResult):
        return as_text(proofs.details(found, name))
    if isinstance(found, SocketResult):
        return as_text(failure(found, name) if name in found.findings else [plain(each)])
    if each.verdict == "violated":
        return as_text(details(found, name, set(), {}))
    why = [each.summary]
    if each.verdict == "inconclusive":
        why.append(found.failure.reason if found.failure else found.incomplete or "")
    return as_text([plain(f"{each.verdict}: {'; '.join(filter(None, why))}")])
