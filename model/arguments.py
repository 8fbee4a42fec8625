"""Holds the arguments of the Python API to their annotations, so that a slip is an InputError."""

import dataclasses
import functools
import inspect
import numbers
import reprlib
from collections import abc
from collections.abc import Callable, Mapping
from os import PathLike
from types import NoneType, UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin

from spec.errors import InputError, unknown_name

P = ParamSpec("P")
R = TypeVar("R")

_WORDS: dict[Any, str] = {
    NoneType: "None",
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "text",
    type: "a class",
    PathLike: "a path",
    abc.Mapping: "a dict",
    abc.Iterable: "a list",
    abc.Sequence: "a list",
    abc.Callable: "a function",
}


def _alternatives(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def _fits(value: Any, hint: Any) -> bool:
    if type(value) is hint:
        return True
    kind, inside = get_origin(hint) or hint, get_args(hint)
    if kind in (Union, UnionType):
        return any(_fits(value, each) for each in inside)
    if kind is Literal:
        return isinstance(value, str) and value in inside
    if kind in (int, float):
        number = numbers.Integral if kind is int else numbers.Real
        return isinstance(value, number) and not isinstance(value, bool)
    if kind is bool:
        return isinstance(value, numbers.Integral) and value in (True, False)
    if kind is not Any and not isinstance(value, kind):
        return False
    # Only items of text are looked at. Ids and protocols get better errors where they are read.
    if inside[:1] == (str,) and isinstance(value, abc.Mapping):
        return all(_fits(key, str) and _fits(item, inside[-1]) for key, item in value.items())
    if inside == (str,) and isinstance(value, abc.Collection):
        return all(isinstance(item, str) for item in value)
    return True


def require_fit(name: str, value: object, hint: Any) -> None:
    if _fits(value, hint):
        return
    if get_origin(hint) is Literal:
        raise unknown_name(f"value of {name}", str(value), get_args(hint))
    kinds = (get_origin(each) or each for each in _alternatives(hint))
    wanted = dict.fromkeys(_WORDS.get(kind) or f"a {kind.__name__}" for kind in kinds)
    raise InputError(f"{name} is {' or '.join(wanted)}, and not {reprlib.repr(value)}.")


def checked(
    keywords: Any = None, advice: Mapping[str, str] | None = None
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """For a function of the API. Its `**` argument takes the fields of the dataclass `keywords`.

    `advice` says what to do in place of options that only the command line has.
    """
    further = [field.name for field in dataclasses.fields(keywords)] if keywords else []

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(function)
        own = {x.name: x for x in signature.parameters.values() if x.kind is not x.VAR_KEYWORD}

        @functools.wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            for name in kwargs:
                if advice and name in advice:
                    raise InputError(
                        f"{name} is an option of the command line only. {advice[name]}"
                    )
                if name not in own and name not in further:
                    raise unknown_name("keyword", name, [*own, *further])
            try:
                given = signature.bind(*args, **kwargs).arguments
            except TypeError as error:
                raise InputError(f"{function.__name__}: {error}.") from None
            for name in given.keys() & own.keys():
                require_fit(name, given[name], own[name].annotation)
            return function(*args, **kwargs)

        return call

    return decorate
