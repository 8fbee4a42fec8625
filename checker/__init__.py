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
    "compare": "checker.comparing",
    "complexity": "checker.counting",
    "conform": "checker.conformance.conforming",
    "describe": "checker.listing",
    "exercises": "checker.teaching.exercises",
    "fault_table": "checker.assumptions",
    "format_graph": "checker.report.graph_files",
    "make_vectors": "checker.vectors",
    "protocols": "checker.listing",
    "prove": "checker.proving",
    "replay": "model.trace_file",
    "run": "checker.running",
    "run_election": "checker.running",
    "save_trace": "model.trace_file",
    "state_graph": "checker.graphs",
    "to_html": "checker.report.page.document",
    "to_itf": "checker.report.itf",
    "to_mermaid": "checker.report.mermaid",
    "to_shiviz": "checker.report.shiviz",
    "validate": "checker.validation.validating",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'checker' has no attribute {name!r}")
    import_module("checker.report.notebook")  # teaches traces to show themselves
    return getattr(import_module(_HOMES[name]), name)
