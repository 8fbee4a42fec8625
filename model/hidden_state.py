"""Finds what a protocol could remember between calls, outside its state.

Asking a handler twice misses memory that settles, such as a set on `self` that it adds to. The
explorer would then mix up runs, and could say "holds" of a protocol that fails.
"""

from collections import deque
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from spec.protocol import Protocol

_OURS = ("spec.", "checker.")
_COLLECTIONS = (list, tuple, set, frozenset, deque)
_DEEPEST = 6


def snapshot(protocol: Protocol[Any]) -> dict[str, object]:
    """The attributes of a user's protocol, and the variables that its functions can reach."""
    found: dict[str, object] = {}
    if type(protocol).__module__.startswith(_OURS):
        return found
    owners = [kind for kind in type(protocol).__mro__ if not kind.__module__.startswith(_OURS)]
    pending = [(f"self.{name}", value) for name, value in vars(protocol).items()]
    pending += [
        (f"{kind.__name__}.{name}", value)
        for kind in owners
        for name, value in vars(kind).items()
        if not name.startswith(("__", "_abc"))
    ]
    modules = {kind.__module__ for kind in owners}
    for name, value in pending:
        if name not in found:
            found[name] = _picture(value, modules, _DEEPEST)
            function = getattr(value, "__func__", value)
            if isinstance(function, FunctionType) and function.__module__ in modules:
                pending += _variables(function)
    return found


def _variables(function: FunctionType) -> Iterator[tuple[str, object]]:
    scope = function.__globals__
    yield from ((name, scope[name]) for name in _names(function.__code__) if name in scope)
    yield f"a default argument of {function.__qualname__}", function.__defaults__
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        yield f"{name} in {function.__qualname__}", cell.cell_contents


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _picture(value: Any, modules: set[str], depth: int) -> object:
    """Changes when the value does. Objects of other people's classes count by identity."""
    if isinstance(value, int | float | str | bytes | bytearray | None):
        return repr(value)
    if not depth:
        return None
    if isinstance(value, type | ModuleType | FunctionType):
        return id(value)
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, _COLLECTIONS):
        return [_picture(item, modules, depth - 1) for item in value]
    if type(value).__module__ in modules and hasattr(value, "__dict__"):
        return _picture(vars(value), modules, depth - 1)
    return id(value)
