"""Vets the source of each function that a handler runs, for what a symbolic id cannot notice.

An id cannot tell when it meets `is` or `type`, when its refusal is caught, or when a handler
consults something besides its arguments. So only what is known to be harmless gets through.
"""

import ast
import dataclasses
import inspect
import linecache
import operator
import sys
import typing
from collections.abc import Iterator
from enum import Enum
from types import CodeType, FrameType, FunctionType, MemberDescriptorType, MethodType, NoneType

from proofs.reading import sets
from proofs.reading.symbols import Id
from spec.protocol import Protocol

_OUR_FOLDER = __file__.removesuffix("audit.py")
_UNKNOWN = object()
_SCALARS = (NoneType, bool, int, float, str, bytes, Id)
_PURE = (
    *(all, any, bool, dict, enumerate, filter, frozenset, int, isinstance, len, list, map, max),
    *(min, range, reversed, set, sorted, str, super, tuple, zip, abs, hasattr, print, sum),
    *(operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt),
    *(dataclasses.replace, typing.cast, typing.assert_never, typing.Any),
)
_BLIND_TO_MEMBERS = isinstance, super, dataclasses.replace
_GENERATED = frozenset(f"__{name}__" for name in "init eq lt le gt ge hash repr setattr".split())  # noqa: SIM905
_STATEMENTS = {
    (ast.Try, ast.TryStar, ast.With): "`try` and `with` could hide what is done with an id",
    (ast.Global, ast.Nonlocal): "it keeps something outside the state",
    (ast.Import, ast.ImportFrom): "it imports inside a function",
}


def _in_library(module: object) -> bool:
    return str(module).partition(".")[0] in sys.stdlib_module_names


def is_trusted(frame: FrameType) -> bool:
    """Whether the code is the interface's, the prover's or Python's own."""
    module, code = str(frame.f_globals.get("__name__")), frame.f_code
    if code.co_filename == "<string>":
        return code.co_name in _GENERATED or module.startswith("namedtuple_")
    ours = module == "spec.protocol" or code.co_filename.startswith(_OUR_FOLDER)
    return ours or _in_library(module)


class Audit:
    def __init__(self, protocol: object, has_sets: bool = False) -> None:
        self._protocol, self._body = protocol, _BodyWithSets if has_sets else _Body
        self._seen: set[tuple[str, CodeType]] = set()
        self._trees: dict[str, ast.AST] = {}

    def objection(self, frame: FrameType) -> tuple[int, str] | None:
        """A line of the function that has just been entered, and what is wrong with it."""
        code = frame.f_code
        key = code.co_filename, code
        # A comprehension is vetted with the function around it.
        if key in self._seen or code.co_name.endswith(("comp>", "<genexpr>")):
            return None
        self._seen.add(key)
        functions = [node for node in ast.walk(self._tree(frame)) if _is_source_of(node, code)]
        if not functions:
            return code.co_firstlineno, "its source is not in a file that can be read"
        found = (
            each for node in functions for each in self._body(node, frame, self._protocol).faults()
        )
        return min(found, default=None)

    def _tree(self, frame: FrameType) -> ast.AST:
        file = frame.f_code.co_filename
        if file not in self._trees:
            linecache.checkcache(file)
            self._trees[file] = ast.parse("".join(linecache.getlines(file, frame.f_globals)))
        return self._trees[file]


def _is_source_of(node: ast.AST, code: CodeType) -> typing.TypeGuard[ast.FunctionDef | ast.Lambda]:
    if isinstance(node, ast.Lambda):
        return code.co_name == "<lambda>" and node.lineno == code.co_firstlineno
    return (
        isinstance(node, ast.FunctionDef)
        and node.name == code.co_name
        and min([node.lineno, *(d.lineno for d in node.decorator_list)]) == code.co_firstlineno
    )


class _Body:
    def __init__(self, node: ast.FunctionDef | ast.Lambda, frame: FrameType, protocol: object):
        self._node, self._protocol = node, protocol
        code = frame.f_code
        outside = frame.f_builtins | frame.f_globals
        for name in (*code.co_varnames, *code.co_cellvars):
            outside.pop(name, None)
        self._names = outside | frame.f_locals
        given = [*node.args.posonlyargs, *node.args.args]
        required = given[: len(given) - len(node.args.defaults)]
        self._arguments = {argument.arg for argument in required}

    def faults(self) -> Iterator[tuple[int, str]]:
        body = self._node.body
        for node in body if isinstance(body, list) else [body]:
            yield from self._faults(node, node.lineno)

    def _faults(self, node: ast.AST, line: int) -> Iterator[tuple[int, str]]:
        line = getattr(node, "lineno", line)
        if reason := self._fault(node):
            yield line, reason
        for child in self._parts(node):
            yield from self._faults(child, line)

    def _parts(self, node: ast.AST) -> list[ast.AST]:
        match node:
            case ast.Raise() | ast.arg():  # a handler that does raise is refused for that
                return []
            case ast.AnnAssign(target=target, value=value):
                return [target, value] if value else []
            case ast.Attribute(value=owner) if inspect.ismodule(self._value(owner)):
                return []
            case ast.Compare(
                left=ast.Call(func=ast.Name("type"), args=[subject]), comparators=[other]
            ) if isinstance(kind := self._value(other), type) and not _in_library(kind.__module__):
                return [subject]
            case ast.Call(func=ast.Call(func=ast.Name("type"), args=[subject])):
                return [subject, *node.args, *node.keywords]
            case ast.Call(func=ast.Name("getattr"), args=[owner, ast.Constant(str(name)), *rest]):
                return [ast.Attribute(owner, name, ast.Load()), *rest]
        return list(ast.iter_child_nodes(node))

    def _fault(self, node: ast.AST) -> str | None:
        match node:
            case ast.Attribute(ctx=ast.Store() | ast.Del()):
                return (
                    f"it assigns to `{ast.unparse(node)}`, and so keeps something outside the state"
                )
            case ast.Attribute(attr=name) if name.startswith("__"):
                return f"it uses `{name}`"
            case ast.Name(id=name) if name in self._arguments:
                return None
            case ast.Name(ctx=ast.Load()) | ast.Attribute() if not self._is_inert(
                self._value(node)
            ):
                return (
                    f"it uses `{ast.unparse(node)}`, which is not known to be constant and to "
                    "treat all ids alike"
                )
            case ast.Compare(left=left, ops=tests, comparators=others):
                for test, *sides in zip(tests, [left, *others], others, strict=False):
                    if isinstance(test, ast.Is | ast.IsNot) and not any(
                        map(self._is_unique, sides)
                    ):
                        return "`is` between ids depends on how Python stores them: write == or !="
        return next((why for kinds, why in _STATEMENTS.items() if isinstance(node, kinds)), None)

    def _value(self, node: ast.AST) -> object:
        """What a constant or a dotted name stands for, if that is known on entry."""
        match node:
            case ast.Constant(value=value):
                return value
            case ast.Name(id=name):
                return self._names.get(name, _UNKNOWN)
            case ast.Attribute(value=inner, attr=name):
                owner = self._value(inner)
                if isinstance(owner, type) and issubclass(owner, Enum):
                    return getattr(owner, name, _UNKNOWN)
                # What is not known might be the protocol under another name.
                owner = self._protocol if owner is _UNKNOWN else owner
                return inspect.getattr_static(owner, name, _UNKNOWN)
        return _UNKNOWN

    def _is_unique(self, node: ast.AST) -> bool:
        """Whether this side of an `is` can never be an id."""
        root = node
        while isinstance(root, ast.Attribute):
            root = root.value
        if isinstance(root, ast.Name) and (
            root.id in self._arguments or root.id not in self._names
        ):
            return False
        return isinstance(self._value(node), NoneType | bool | type | Enum)

    def _is_inert(self, value: object) -> bool:
        if value is _UNKNOWN or type(value) in _SCALARS:
            return True
        if isinstance(value, Enum | property | MemberDescriptorType | Protocol):
            return True  # a protocol's attributes are vetted where they are used
        if isinstance(value, staticmethod | classmethod | MethodType):
            return self._is_inert(value.__func__)
        if isinstance(value, tuple | frozenset):
            return all(map(self._is_inert, value))
        if isinstance(value, type | FunctionType) and not _in_library(value.__module__):
            return True  # its code is vetted when it runs
        if dataclasses.is_dataclass(value):
            return all(self._is_inert(getattr(value, f.name)) for f in dataclasses.fields(value))
        return type(value).__name__ == "_tuplegetter" or any(value is pure for pure in _PURE)


class _BodyWithSets(_Body):
    def _parts(self, node: ast.AST) -> list[ast.AST]:
        if isinstance(node, ast.Call) and sets.is_harmless_call(self._value(node.func), node):
            return [*node.args]
        return super()._parts(node)

    def _fault(self, node: ast.AST) -> str | None:
        value = self._value(node)
        is_builtin = any(value is each for each in _PURE if each not in _BLIND_TO_MEMBERS)
        return sets.ALLOWED if is_builtin or sets.could_walk_a_set(node) else super()._fault(node)
