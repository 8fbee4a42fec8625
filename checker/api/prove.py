"""`prove`: the theorems for every ring size and, where one fails, a run from the explorer."""

import dataclasses
import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from checker.api.check import check
from checker.proving.attempts import Attempts
from checker.proving.judging import SEARCHED_STATES, Referee, clause_verdicts, doubts
from checker.proving.result import ProofResult
from model.arguments import checked
from model.files.folder import write_folder
from model.files.protocol_loader import ProtocolLike, is_built_in, load_protocol
from model.files.text import read_text
from model.files.user_code import MAX_FILE_BYTES
from model.scenario import Scenario, as_names
from proofs.clause_files.reading import ClauseFile, read_clauses
from proofs.invariants.theorems import THEOREMS
from proofs.reading.calls import Unreadable
from proofs.reading.reader import read_rules
from proofs.reading.rules import Rules
from proofs.solving import solvers
from proofs.writeup.artefacts import FILE_NAMES, artefacts
from spec import registry
from spec.errors import InputError, ProtocolError, unknown_name
from spec.protocol import Protocol

MAX_SEED = 2**31 - 1
INFERRED_FILE = "invariants.py"
_TRIED_UP_TO = 3
_SOLVERS = ("z3", "cvc5")


@checked()
def prove(
    protocol: ProtocolLike = registry.DEFAULT,
    *,
    options: Mapping[str, Any] | None = None,
    channel: Literal["fifo", "unordered"] = "fifo",
    start: Literal["any", "first"] = "any",
    skip: str | Iterable[str] = (),
    invariants: str | os.PathLike[str] | None = None,
    theorems: str | Iterable[str] = (),
    solver: str = "z3",
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    force: bool = False,
) -> ProofResult:
    """Proves the properties for all n. Raises `ProtocolError` if the rules cannot be read.

    With a file of `invariants`, only its clauses are used, for `theorems` or else for those that it
    names. z3 finds the proof. With `solver="cvc5"`, cvc5 must then agree on every script. `out` is
    a folder for the scripts and the write-up, in which `force` allows replacing files.
    """
    if solver not in _SOLVERS:
        raise unknown_name("solver", solver, _SOLVERS)
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"the seed is from 0 to {MAX_SEED:,}, and not {seed}.")
    if (asked := theorem_names(theorems)) and invariants is None:
        raise InputError(
            "--theorems is about the clauses of --invariants FILE, which is not given."
        )
    began = time.monotonic()
    used = (solvers.z3_version(), *([solvers.cvc5_version()] if solver == "cvc5" else []))
    loaded, scenario = (
        load_protocol(protocol, options),
        Scenario(channel, start, skip=as_names(skip)),
    )
    rules = readable_rules(loaded)
    attempts, referee = Attempts(loaded, rules, scenario, seed), Referee(loaded, rules, scenario)
    own, source, named = ClauseFile((), ()), None, None
    if invariants is None:
        proof, followed, inferred = attempts.unaided(referee)
    else:
        source = os.fspath(invariants)
        own = read_clauses(read_text(source, MAX_FILE_BYTES), source, attempts.vocabulary)
        if not (named := asked or theorem_names(own.theorems)):
            raise InputError(f'{source} names no theorem. Add a line such as proves("uniqueness").')
        for name, each in referee.unasked().items():
            if name in named and name not in scenario.skip:
                raise InputError(f"{name} cannot be proved here: {each.reason}.")
        proof, followed, inferred = attempts.own(own.clauses, named)
    if doubt := next(doubts(loaded, proof, followed, solver), None):
        proof, inferred = proof.withdrawn(f"the proof is not to be trusted: {doubt}"), None
    result = ProofResult(
        loaded,
        scenario,
        referee.verdicts(proof, followed, named),
        clause_verdicts(own.clauses, proof, followed),
        proof,
        followed,
        used,
        source,
        inferred,
        time.monotonic() - began,
    )
    if out is None:
        return result
    texts = artefacts(loaded.name, proof, used) | ({INFERRED_FILE: inferred} if inferred else {})
    ours = *FILE_NAMES, *texts.keys() - FILE_NAMES  # a user may have edited an inferred file
    return dataclasses.replace(result, files=write_folder(Path(out), texts, ours, force))


def theorem_names(given: str | Iterable[str]) -> tuple[str, ...]:
    names, known = (
        tuple(x.lower().replace("_", "-") for x in as_names(given)),
        [x.name for x in THEOREMS],
    )
    for name in (name for name in names if name not in known):
        raise unknown_name("theorem", name, known)
    return names


def readable_rules(protocol: Protocol[Any]) -> Rules:
    """Of a protocol that fails when it is simply run, that failure is the error to give."""
    try:
        return read_rules(protocol)
    except Unreadable as error:
        refusal = str(error)
    for n in () if is_built_in(protocol) else range(1, _TRIED_UP_TO + 1):
        tried = check(ids=range(1, n + 1), protocol=protocol, max_states=SEARCHED_STATES)
        if tried.interrupted:
            raise KeyboardInterrupt
    raise ProtocolError(f"{refusal} `check` can still search this protocol for small rings.")
