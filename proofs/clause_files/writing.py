"""Writes clauses as a file that `reading` gives the same meaning."""

import ast
import textwrap
from collections.abc import Iterable

from proofs.clause_files import vocabulary
from proofs.invariants.logic import FREE, Clause, Term, parse
from proofs.invariants.theory import Theory

_RELATIONS = {theirs: ours for ours, theirs in vocabulary.RELATIONS.items()}


def write_clauses(theory: Theory, clauses: Iterable[Clause], theorems: Iterable[str]) -> str:
    named = "".join(f'    "{name}",\n' for name in theorems)
    head = f"from spec import invariant, proves\n\nproves(\n{named})\n"
    return "\n\n".join([head, *(_function(theory, each) for each in clauses)])


def _function(theory: Theory, clause: Clause) -> str:
    def python(formula: str) -> str:
        return ast.unparse(ast.parse(_python(theory, parse(formula)[0])))  # with fewer brackets

    words = textwrap.fill(f'"""{clause.words}"""', 96, subsequent_indent="    ")
    body = f"return {python(clause.conclusion)}"
    if clause.premise:
        body = f"if {python(clause.premise)}:\n        {body}"
    name, parameters = (
        clause.name.removeprefix(vocabulary.PREFIX),
        ", ".join(["ring", *clause.variables]),
    )
    return f"@invariant\ndef {name}({parameters}):\n    {words}\n    {body}\n"


def _python(theory: Theory, term: Term) -> str:
    head, *rest = (term,) if isinstance(term, str) else term
    assert isinstance(head, str)
    parts = [_python(theory, each) for each in rest]
    if head in theory.symbols:
        return _symbol(theory, head, parts)
    match head, parts:
        case _, []:
            return head if head in FREE else head.title()
        case "not", [inner]:
            return f"(not {inner})"
        case "=>", [premise, conclusion]:
            return f"(not {premise} or {conclusion})"
        case "ite", [test, yes, no]:
            return f"({yes} if {test} else {no})"
    if head in _RELATIONS:
        subject = rest[0] if isinstance(rest[0], str) else rest[0][0]
        are_ids = vocabulary.is_id(theory, str(subject))
        head = vocabulary.between_ids(theory, _RELATIONS[head]) if are_ids else _RELATIONS[head]
    return f"({f' {head} '.join(parts)})"


def _symbol(theory: Theory, name: str, arguments: list[str]) -> str:
    given, ids = f"({', '.join(arguments)})" * bool(arguments), theory.rules.ids
    for variable in (variable for variable in ids if ids[variable] == name):
        return f"({_symbol(theory, variable, arguments)} is not None)"
    for field, (flags, id) in theory.rules.fields.items() if name.startswith("state_") else ():
        access = f"ring.state{given}.{field}"
        if name == id or (name == flags.get("True") and "/" not in name):
            return access
        for value in (value for value in flags if flags[value] == name):
            return f"({access} == {value})"
    return f"ring.{name}{given}"
