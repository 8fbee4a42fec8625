"""Reads a user's file of invariants. It is never run, so it can assume nothing."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from proofs.clause_files.expressions import Operand, Translator, Untranslatable
from proofs.clause_files.vocabulary import PREFIX
from proofs.invariants.logic import FREE, Clause
from proofs.invariants.theory import Theory
from proofs.reading.rules import identifier
from spec.errors import InputError

MAX_CLAUSES = 100
_PARAMETERS = "p and q for positions, i and j for indices in a log, v for an id"


class ClauseFile(NamedTuple):
    clauses: tuple[Clause, ...]
    theorems: tuple[str, ...]


def read_clauses(text: str, name: str, theory: Theory) -> ClauseFile:
    try:
        return _read(ast.parse(text), theory)
    except SyntaxError as error:
        raise InputError(f"{name}, line {error.lineno or 1}: {error.msg}.") from None
    except Untranslatable as error:
        raise InputError(f"{name}, line {error.line}: {error.reason.rstrip('.')}.") from None
    except (RecursionError, MemoryError, ValueError):
        raise InputError(f"{name} is nested too deeply, or a function calls itself.") from None


def _read(module: ast.Module, theory: Theory) -> ClauseFile:
    functions: dict[str, ast.FunctionDef] = {}
    theorems: list[str] = []
    for node in module.body:
        match node:
            case ast.FunctionDef(name):
                if functions.setdefault(name, node) is not node:
                    raise Untranslatable(node, f"two functions are called {name}")
            case ast.Expr(ast.Call(ast.Name("proves") | ast.Attribute(attr="proves"), given, [])):
                theorems += _texts(given)
            case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()):
                pass
            case _:
                raise Untranslatable(
                    node, "this file holds only imports, proves(...) and functions"
                )
    marked = [each for each in functions.values() if _is_marked(each)]
    if len(marked) > MAX_CLAUSES:
        raise Untranslatable(marked[MAX_CLAUSES], f"a file has at most {MAX_CLAUSES} clauses")
    if functions and not marked:
        raise Untranslatable(next(iter(functions.values())), "no clause. Put @invariant above it")
    clauses = (_clause(each, Translator(theory, functions)) for each in marked)
    return ClauseFile(tuple(clauses), tuple(theorems))


def _texts(given: list[ast.expr]) -> Iterator[str]:
    for each in given:
        if not (isinstance(each, ast.Constant) and isinstance(each.value, str)):
            raise Untranslatable(each, 'name theorems in quotes, as in proves("uniqueness")')
        yield each.value


def _is_marked(function: ast.FunctionDef) -> bool:
    marks = [ast.unparse(each).removeprefix("spec.") for each in function.decorator_list]
    if marks not in ([], ["invariant"]):
        raise Untranslatable(function, "write @invariant above a clause, and nothing else")
    return bool(marks)


def _clause(function: ast.FunctionDef, translator: Translator) -> Clause:
    ring, *letters = [each.arg for each in function.args.args] or [FREE[0]]
    is_plain = len(list(ast.iter_child_nodes(function.args))) == len(function.args.args)
    if not is_plain or ring in set(FREE) or not set(letters) <= set(FREE):
        raise Untranslatable(function, f"a clause takes `ring`, and then any of {_PARAMETERS}")
    names = {x: Operand("an id" if x == "v" else "a number", x) for x in letters}
    premise, conclusion = translator.clause(function, names | {ring: Operand("ring")})
    # The words go into scripts and LaTeX.
    words = re.sub(r"[^A-Za-z0-9.,;:()'+=<>_-]+", " ", ast.get_docstring(function) or "")
    return Clause(PREFIX + identifier(function.name), words.strip()[:500], premise, conclusion)
