"""The Python API. Each name is imported on first use, which keeps the command line quick."""

from importlib import import_module
from typing import Any

from checker import _siblings  # noqa: F401

_HOMES = {
    "InputError": "spec.errors",
    "ProtocolError": "spec.errors",
    "Result": "checker.results",
    "Trace": "model.trace",
    "TraceRejected": "model.trace_file",
    "check": "checker.checking",
    "check_reference": "checker.reference_check",
    "replay": "model.trace_file",
    "run": "checker.running",
    "save_trace": "model.trace_file",
    "state_graph": "checker.graphs",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'checker' has no attribute {name!r}")
    import_module("checker.report.notebook")  # teaches traces to show themselves
    return getattr(import_module(_HOMES[name]), name)
