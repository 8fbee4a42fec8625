"""The Python API. Each name is imported on first use, which keeps the command line quick."""

from importlib import import_module

from checker import _siblings  # noqa: F401

TYPE_CHECKING = False  # `typing` is slow to import, and Ctrl-C is not yet taken care of
if TYPE_CHECKING:
    from typing import Any

_HOMES = {
    "InputError": "spec.errors",
    "ProtocolError": "spec.errors",
    "Result": "checker.verdicts",
    "Trace": "model.runs.trace",
    "TraceRejected": "model.files.trace_file",
    "check": "checker.api.check",
    "check_reference": "checker.crosscheck.reference_node",
    "compare": "checker.api.compare",
    "complexity": "checker.api.complexity",
    "conform": "checker.api.conform",
    "conform_program": "checker.api.conform_program",
    "describe": "checker.api.protocols",
    "example": "checker.api.example",
    "examples": "checker.api.example",
    "exercises": "checker.api.exercises.questions",
    "fault_table": "checker.api.assumptions",
    "format_graph": "checker.report.graph_files",
    "grade": "checker.grading.classroom",
    "make_vectors": "checker.api.vectors",
    "protocols": "checker.api.protocols",
    "prove": "checker.api.prove",
    "replay": "checker.api.replay",
    "run": "checker.api.run",
    "run_election": "checker.api.run",
    "save_trace": "model.files.trace_file",
    "state_graph": "checker.api.state_graph",
    "to_html": "checker.report.page.document",
    "to_itf": "checker.report.itf",
    "to_mermaid": "checker.report.mermaid",
    "to_shiviz": "checker.report.shiviz",
    "validate": "checker.api.validate",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> "Any":
    if name not in _HOMES:
        raise AttributeError(f"module 'checker' has no attribute {name!r}")
    import_module("checker.report.notebook")  # teaches results and traces to show themselves
    return getattr(import_module(_HOMES[name]), name)
