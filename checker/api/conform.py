"""`conform`: model-checks a node program."""

import time
from contextlib import closing
from typing import Any

from checker.conformance.alternatives import holds_with
from checker.conformance.examination import Examination
from checker.conformance.oracle import Oracle
from checker.conformance.programs import NodeClass, as_program
from checker.conformance.result import Conformance
from checker.conformance.searching import OnProgress, Searcher
from checker.conformance.settings import Settings
from model.arguments import checked
from model.setting import runs_on_ids_alone
from spec.errors import InputError

_COMMAND_LINE_ONLY = {
    "timers": "Write premature=K; the default, 0, is accurate timers.",
    "option": "Write options={NAME: VALUE}.",
    "junit": "Pass the result to checker.report.junit.to_junit.",
    "gradescope": "Pass the result to checker.report.gradescope.to_gradescope.",
    "points": "Pass them, with the result, to checker.report.gradescope.to_gradescope.",
    "json": "The result has to_json().",
} | dict.fromkeys(
    ("save", "save_traces", "html", "itf", "shiviz", "mermaid"),
    "The result has the runs as traces.",
)


@checked(Settings, _COMMAND_LINE_ONLY)
def conform(program: Any, *, on_progress: OnProgress | None = None, **settings: Any) -> Conformance:
    """Checks a command or a Python class. `settings` are the fields of `Settings`."""
    found, began = Conformance(as_program(program), Settings(**settings)), time.monotonic()
    if isinstance(found.program, NodeClass) and (
        found.settings.family.addressed or not runs_on_ids_alone(found.settings.standard)
    ):
        raise InputError("a class can be checked only on a plain ring. Give a command.")
    with closing(Oracle(found.program, found.settings)) as oracle:
        Examination(found, Searcher(oracle, found.settings, on_progress)).run()
        found.holds_with = holds_with(found, oracle)
    found.seconds = time.monotonic() - began
    return found
