"""A set of ids in a state, of which a handler may ask only `max` and whether `me` is in it.

So two facts stand for the whole set: whether it has `me`, and the largest of the others.
"""

import ast
from collections.abc import Iterator
from typing import Any, NoReturn

from proofs.reading.symbols import Id, Unsupported

ALLOWED = "with a set of ids in the state, a handler may use only `|`, `max(...)` and `me in ...`"
_METHODS = {*dir(set), *dir(list), *dir(str), "_make"}
_WALKS = ast.For | ast.comprehension | ast.Starred | ast.Dict | ast.MatchSequence | ast.YieldFrom


def summary(members: Any, me: Any) -> tuple[bool, Any]:
    if type(members) is IdSet:
        return members.has_me, members.largest_other
    if any(type(each) is not type(me) for each in members):
        raise Unsupported("it makes a set that holds something other than ids")
    return me in members, max((each for each in members if each != me), default=None)


def set_with(has_me: bool, largest_other: Any, me: Any) -> Any:
    if type(me) is Id:
        return IdSet(has_me, largest_other, me)
    # The smallest member must make no difference.
    others = [] if largest_other is None else [largest_other, min(me, largest_other) - 1]
    return frozenset([*others, *[me] * has_me])


class IdSet:
    def __init__(self, has_me: bool, largest_other: Id | None, me: Id) -> None:
        self.has_me, self.largest_other, self._me = has_me, largest_other, me

    def __iter__(self) -> Iterator[Id]:
        """Enough for `max`, and the audit lets nothing else walk through a set."""
        yield from [self._me] * self.has_me
        yield from () if self.largest_other is None else (self.largest_other,)

    def __contains__(self, id: object) -> bool:
        if type(id) is not Id or id != self._me:
            self._refuse()
        return self.has_me

    def __or__(self, other: object) -> "IdSet":
        if not isinstance(other, set | frozenset | IdSet):
            self._refuse()
        has_me, largest = summary(other, self._me)
        both = [each for each in (self.largest_other, largest) if each is not None]
        return IdSet(self.has_me or has_me, max(both, default=None), self._me)

    def _refuse(self, *_: object) -> NoReturn:
        raise Unsupported(ALLOWED)

    __ror__ = __or__
    __eq__ = __ne__ = __bool__ = __hash__ = __repr__ = __format__ = _refuse


def could_walk_a_set(node: ast.AST) -> bool:
    """Whether this could see a set's other members, or their order. Builtins are vetted apart."""
    match node:
        case ast.Attribute(attr=name):
            return name in _METHODS
        case (
            ast.Tuple(ctx=ast.Store()) | ast.List(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store())
        ):
            return True
        case ast.AugAssign(op=operator):
            return not isinstance(operator, ast.BitOr)
    return isinstance(node, _WALKS)


def is_harmless_call(function: object, call: ast.Call) -> bool:
    if function is set or function is frozenset:
        return all(isinstance(each, ast.List | ast.Tuple | ast.Set) for each in call.args)
    return function is max and not call.keywords
