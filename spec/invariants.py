"""Marks for a file of invariants. `prove` reads such a file, and never runs it."""

from collections.abc import Callable
from typing import TypeVar

Function = TypeVar("Function", bound=Callable[..., object])


def invariant(function: Function) -> Function:
    """`function(ring, p, ...)` is true in every state, for all values of its parameters."""
    return function


def proves(*theorems: str) -> None:
    """Names the theorems that are to follow from the file's clauses."""
