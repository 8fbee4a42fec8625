"""Binds `spec`, `model`, `proofs` and `reference` to ours, whatever the working folder holds.

`python -m checker` looks in the working folder first, and students keep a `model.py` there.
"""

import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path

_ROOT = Path(__file__).resolve().parents[1]


def _bind(name: str) -> None:
    if name in sys.modules:
        file = getattr(sys.modules[name], "__file__", None)
        if file is None or Path(file).resolve().parent != _ROOT / name:
            raise ImportError(f"ringcheck needs the module name {name!r}. Rename {file or name}.")
    elif (found := PathFinder.find_spec(name, [str(_ROOT)])) and found.loader:
        sys.modules[name] = module = module_from_spec(found)
        found.loader.exec_module(module)


for _name in ("spec", "model", "proofs", "reference"):
    _bind(_name)
