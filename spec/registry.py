"""Finds the built-in protocols: every class in this package that sets its own `name`."""

import importlib
import pkgutil
from pathlib import Path
from types import ModuleType
from typing import Any

from spec.chang_roberts import ChangRoberts
from spec.errors import unknown_name
from spec.protocol import Protocol

DEFAULT = ChangRoberts.name


def defined_in(module: ModuleType) -> list[type[Protocol[Any]]]:
    """The protocol classes that `module` itself defines, in order."""
    return [
        value
        for value in dict.fromkeys(v for v in vars(module).values() if isinstance(v, type))
        if issubclass(value, Protocol) and value.__module__ == module.__name__
    ]


def built_in() -> dict[str, type[Protocol[Any]]]:
    """Every built-in protocol by name, the default first."""
    found: dict[str, type[Protocol[Any]]] = {DEFAULT: ChangRoberts}
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        for protocol in defined_in(importlib.import_module(f"spec.{module.name}")):
            if vars(protocol).get("name"):
                found[protocol.name] = protocol
    return found


def find(name: str) -> type[Protocol[Any]]:
    if name == DEFAULT:  # spares the main job from importing the rest
        return ChangRoberts
    protocols = built_in()
    if name.lower() not in protocols:
        raise unknown_name("protocol", name, protocols)
    return protocols[name.lower()]
