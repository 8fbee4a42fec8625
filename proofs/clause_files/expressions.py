"""Turns the Python of one clause into a formula, and says what is wrong where it cannot."""

import ast
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple, NoReturn

from proofs.clause_files import vocabulary
from proofs.invariants.encoding import literal
from proofs.invariants.logic import all_of, any_of, apply
from proofs.invariants.theory import Theory
from proofs.reading.rules import StateField
from spec.errors import unknown_name

_MAX_STEPS, _MAX_LENGTH = 5_000, 20_000  # of one clause, with its helpers written out
_SIGNS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_SIGNS |= {ast.Is: "==", ast.IsNot: "!="}
_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*"}
_NOTHING = "this function may return nothing. Let it end with `return True` or `return False`"
_NO_LOOPS = "There are no loops: a parameter p or q stands for every position"


class Untranslatable(Exception):
    def __init__(self, node: ast.AST, reason: str) -> None:
        self.line, self.reason = getattr(node, "lineno", 1), reason


class Operand(NamedTuple):
    kind: Literal["a truth value", "a number", "an id", "a constant", "a field", "a state", "ring"]
    term: str = ""  # of a field or a state, the position
    is_set: str = ""  # where it is false, an id is None and a comparison false
    field: StateField | None = None


def _truth(term: str, *parts: Operand) -> Operand:
    return Operand("a truth value", all_of([*(x.is_set for x in parts), term]))


def _refuse(node: ast.AST, reason: str) -> NoReturn:
    raise Untranslatable(node, reason)


class Translator:
    def __init__(self, theory: Theory, helpers: Mapping[str, ast.FunctionDef]) -> None:
        self._theory, self._helpers = theory, helpers
        self._symbols, self._steps = vocabulary.symbols(theory), 0

    def clause(self, function: ast.FunctionDef, names: dict[str, Operand]) -> tuple[str, str]:
        """Its premise and its conclusion. Where it returns nothing, it demands nothing."""
        match _statements(function):
            case [ast.If(test, body, [])]:
                return self._truth_of(test, names), self._block(body, names, None)
        return "", self._block(_statements(function), names, None)

    def _block(
        self, body: Sequence[ast.stmt], names: dict[str, Operand], call: ast.Call | None
    ) -> str:
        """`call` is where its value is used, unless that is the clause's own."""
        match body:
            case [] | [ast.Return(None | ast.Constant(None)), *_]:
                return _refuse(call, _NOTHING) if call else "true"
            case [ast.Return(ast.Call(ast.Name(name), _, []) as last), *_] if name in self._helpers:
                inner = self._block(*self._entered(last, self._helpers[name], names), call)
                return self._short(last, inner)
            case [ast.Return(ast.expr() as value), *_]:
                return self._truth_of(value, names)
            case [ast.Pass(), *rest]:
                return self._block(rest, names, call)
            case [ast.Assign([ast.Name(name)], value), *rest]:
                return self._block(rest, names | {name: self._value(value, names)}, call)
            case [ast.If(test, yes, no), *rest]:
                branches = (self._block([*each, *rest], names, call) for each in (yes, no))
                return self._short(test, apply("ite", [self._truth_of(test, names), *branches]))
        is_loop = isinstance(body[0], ast.For | ast.While)
        _refuse(body[0], _NO_LOOPS if is_loop else "a clause has only `if`, `=` and `return VALUE`")

    def _short(self, node: ast.AST, term: str) -> str:
        self._steps += 1
        if self._steps > _MAX_STEPS or len(term) > _MAX_LENGTH:
            _refuse(node, "this clause is too long. Split it")
        return term

    def _truth_of(self, node: ast.expr, names: dict[str, Operand]) -> str:
        value = self._value(node, names)
        if value.field and not value.field.id and value.field.flags.keys() <= {"True", "False"}:
            return self._equal(node, value, Operand("a constant", "True"))
        if value.kind == "a constant" and value.term in ("True", "False"):
            return value.term.lower()
        if value.kind != "a truth value":
            _refuse(node, f"`{ast.unparse(node)}` is {value.kind}. Compare it with something")
        return value.term

    def _value(self, node: ast.expr, names: dict[str, Operand]) -> Operand:
        value = self._operand(node, names)
        self._short(node, value.term + value.is_set)
        return value

    def _operand(self, node: ast.expr, names: dict[str, Operand]) -> Operand:
        match node:
            case ast.Constant(value) if type(value) is int:
                return Operand("a number", str(value))
            case ast.Constant(value):
                return Operand("a constant", repr(value))
            case ast.Name(name) if name in names:
                return names[name]
            case ast.Name(name):
                hint = f". Write ring.{name}" * (name in self._symbols)
                _refuse(node, f"{name} is no parameter of this function{hint}")
            case ast.Attribute(ast.Name(enum), member) if enum not in names and enum[0].isupper():
                return Operand("a constant", f"{enum}.{member}")
            case ast.Attribute():
                return self._member(node, None, names)
            case ast.Call(ast.Attribute() as member, arguments, []):
                return self._member(member, arguments, names)
            case ast.Call(ast.Name(name), _, []) if name in self._helpers:
                return self._inlined(node, self._helpers[name], names)
            case ast.Call(ast.Name("all" | "any")) | ast.GeneratorExp():
                _refuse(node, _NO_LOOPS)
            case ast.Call(ast.Name(name)) if name in self._symbols:
                _refuse(node, f"write ring.{name}")
            case ast.BoolOp(operator, values):
                join = all_of if isinstance(operator, ast.And) else any_of
                return _truth(join(self._truth_of(each, names) for each in values))
            case ast.UnaryOp(ast.Not(), inner):
                return _truth(literal(self._truth_of(inner, names), False))
            case ast.UnaryOp(ast.USub(), inner):
                return self._calculated(node, "-", [ast.Constant(0), inner], names)
            case ast.BinOp(left, operator, right) if type(operator) in _ARITHMETIC:
                return self._calculated(node, _ARITHMETIC[type(operator)], [left, right], names)
            case ast.IfExp(test, yes, no):
                return self._chosen(test, yes, no, names)
            case ast.Compare(left, tests, others):
                pairs = zip(tests, pairwise([left, *others]), strict=True)
                return _truth(all_of(self._test(x, *sides, names) for x, sides in pairs))
        _refuse(node, f"`{ast.unparse(node)[:60]}` cannot be used in a clause")

    def _member(
        self, node: ast.Attribute, given: list[ast.expr] | None, names: dict[str, Operand]
    ) -> Operand:
        owner, name, fields = self._value(node.value, names), node.attr, self._theory.rules.fields
        if owner.kind == "a state" and given is None:
            if name not in fields:
                _refuse(node, str(unknown_name("field", name, fields)))
            return Operand("a field", owner.term, owner.is_set, fields[name])
        if owner.kind != "ring":
            _refuse(node, f"{owner.kind} has no {name}")
        if name != "state" and name not in self._symbols:
            _refuse(node, str(unknown_name("word of the ring", name, ["state", *self._symbols])))
        parameters = "p" if name == "state" else self._symbols[name].parameters
        if len(given or ()) != len(parameters):
            _refuse(node, f"write ring.{name}" + f"({', '.join(parameters)})" * bool(parameters))
        arguments = [
            self._as("an id" if letter == "v" else "a number", each, names)
            for letter, each in zip(parameters, given or (), strict=True)
        ]
        guards = [each.is_set for each in arguments if each.is_set]
        if name == "state":
            return Operand("a state", arguments[0].term, all_of(guards) if guards else "")
        term = apply(name, (each.term for each in arguments))
        if self._symbols[name].sort == "Bool":
            return _truth(term, *arguments)
        if flag := self._theory.rules.ids.get(name):
            guards.append(apply(flag, [arguments[0].term]))
        is_id = vocabulary.is_id(self._theory, name)
        return Operand("an id" if is_id else "a number", term, all_of(guards) if guards else "")

    def _as(self, kind: str, node: ast.expr, names: dict[str, Operand]) -> Operand:
        value = _plain(self._value(node, names), self._theory)
        if value.kind != kind:
            _refuse(node, f"`{ast.unparse(node)}` is {value.kind}, where {kind} is needed")
        return value

    def _entered(
        self, call: ast.Call, helper: ast.FunctionDef, names: dict[str, Operand]
    ) -> tuple[list[ast.stmt], dict[str, Operand]]:
        parameters = [each.arg for each in helper.args.args]
        if len(call.args) != len(parameters):
            _refuse(call, f"write {helper.name}({', '.join(parameters)})")
        given = (self._value(each, names) for each in call.args)
        return _statements(helper), dict(zip(parameters, given, strict=True))

    def _inlined(
        self, call: ast.Call, helper: ast.FunctionDef, names: dict[str, Operand]
    ) -> Operand:
        body, inner = self._entered(call, helper, names)
        match body:
            case [ast.Return(ast.expr() as value)]:
                return self._value(value, inner)
        return _truth(self._block(body, inner, call))

    def _calculated(
        self, node: ast.AST, sign: str, sides: list[ast.expr], names: dict[str, Operand]
    ) -> Operand:
        parts = [self._as("a number", each, names) for each in sides]
        if sign == "*" and not any(each.term.isdigit() for each in parts):
            _refuse(node, "one side of * must be a plain number")
        guards = [each.is_set for each in parts if each.is_set]
        term = apply(sign, (each.term for each in parts))
        return Operand("a number", term, all_of(guards) if guards else "")

    def _chosen(
        self, test: ast.expr, yes: ast.expr, no: ast.expr, names: dict[str, Operand]
    ) -> Operand:
        condition, first = (
            self._truth_of(test, names),
            _plain(self._value(yes, names), self._theory),
        )
        if first.kind not in ("a number", "an id"):
            branches = (self._truth_of(each, names) for each in (yes, no))
            return _truth(apply("ite", [condition, *branches]))
        both = first, self._as(first.kind, no, names)
        is_set = apply("ite", [condition, *(each.is_set or "true" for each in both)])
        term = apply("ite", [condition, *(each.term for each in both)])
        return Operand(first.kind, term, is_set * any(each.is_set for each in both))

    def _test(
        self, test: ast.cmpop, left: ast.expr, right: ast.expr, names: dict[str, Operand]
    ) -> str:
        if isinstance(test, ast.In | ast.NotIn):
            if not isinstance(right, ast.Tuple | ast.List | ast.Set):
                _refuse(right, "after `in` come values in brackets")
            found = any_of(self._test(ast.Eq(), left, each, names) for each in right.elts)
            return literal(found, isinstance(test, ast.In))
        sign, sides = _SIGNS[type(test)], (self._value(left, names), self._value(right, names))
        if sign in ("==", "!="):
            return literal(self._equal(left, *sides), sign == "==")
        one, other = (_plain(each, self._theory) for each in sides)
        if one.kind != other.kind or one.kind not in ("a number", "an id"):
            _refuse(left, _mismatch(one, other))
        relation = vocabulary.between_ids(self._theory, sign) if one.kind == "an id" else sign
        return _truth(apply(relation, [one.term, other.term]), one, other).term

    def _equal(self, node: ast.expr, one: Operand, other: Operand) -> str:
        if one.kind == "a constant" or (other.field and not one.field):
            one, other = other, one
        if one.field and (other.kind == "a constant" or other.term.isdigit() > bool(other.field)):
            return _truth(self._holds(node, one.field, one.term, other.term), one).term
        one, other = (_plain(each, self._theory) for each in (one, other))
        if (one.kind, other.term) == ("an id", "None"):
            return literal(one.is_set or "true", False)
        if one.kind == "a truth value" and other.term in ("True", "False"):
            return literal(one.term, other.term == "True")
        if one.kind != other.kind or one.kind not in ("a number", "an id", "a truth value"):
            _refuse(node, _mismatch(one, other))
        same = _truth(apply("=", [one.term, other.term]), one, other).term
        if not (one.is_set and other.is_set):
            return same
        return any_of([same, literal(any_of([one.is_set, other.is_set]), False)])

    def _holds(self, node: ast.AST, field: StateField, position: str, value: str) -> str:
        if value in field.flags:
            return apply(field.flags[value], [position])
        if value != ("False" if _is_flag(field) else "None"):
            _refuse(node, f"this field is never {value}")
        flags = [*field.flags.values(), *([self._theory.rules.ids[field.id]] if field.id else [])]
        return literal(any_of(apply(flag, [position]) for flag in flags), False)


def _is_flag(field: StateField) -> bool:
    return "/" not in field.flags.get("True", "/")


def _plain(value: Operand, theory: Theory) -> Operand:
    """A field as the id or the truth value that it holds."""
    if value.field and (name := value.field.id):
        is_set = all_of([value.is_set, apply(theory.rules.ids[name], [value.term])])
        return Operand("an id", apply(name, [value.term]), is_set)
    if value.field and _is_flag(value.field):
        return _truth(apply(value.field.flags["True"], [value.term]), value)
    return value


def _mismatch(one: Operand, other: Operand) -> str:
    mixes = {one.kind, other.kind} == {"an id", "a number"}
    hint = ". ring.id(p) is the id at a position, and ring.pos(v) the position of an id" * mixes
    return f"{one.kind} cannot be compared so with {other.kind}{hint}"


def _statements(function: ast.FunctionDef) -> list[ast.stmt]:
    return function.body[ast.get_docstring(function) is not None :]
