"""The report on a single run, which `run` and `replay` share."""

from checker.cli.exports import Exports
from checker.cli.output import EXIT_STATUS, show, show_json
from checker.report.text import counted, plain
from checker.report.traces import message_totals, steps_table
from model.rings import format_ring
from model.trace import Trace
from model.trace_file import trace_to_json
from spec.properties import PROPERTIES


def report_run(trace: Trace, exports: Exports, as_json: bool) -> int:
    system, leaders, counts = trace.system, trace.leaders(), trace.message_counts()
    violations = {
        name: violation
        for name, violation in trace.violations().items()
        if not (PROPERTIES[name].reads_messages and system.handlers.saw_unknown_message)
    }
    ended = not any(step.obligatory for step in trace.final().options())
    verdict = "violated" if violations else "holds" if ended else "inconclusive"
    title = (
        f"{system.protocol.name} on ring {format_ring(trace.ring)}; {system.scenario.describe()}"
    )
    exports.write(title, verdict, {"run": trace})
    if as_json:
        show_json(
            {
                "verdict": verdict,
                "ended": ended,
                "leader": leaders[0] if len(leaders) == 1 else None,
                "leaders": leaders,
                "messages": {**counts, "total": counts.total()},
                "violations": {name: each.reason for name, each in violations.items()},
                "trace": trace_to_json(trace),
            }
        )
        return EXIT_STATUS[verdict]
    leader = f"Leader: {' and '.join(map(str, leaders)) or 'none'}."
    show(title, "", steps_table(trace), "")
    show(f"{leader} {counted(len(trace.steps), 'step')}, {message_totals(trace)}.")
    for name, each in violations.items():
        show(plain(f"{name} is violated at step {each.step}: {each.reason}.", "red"))
    if not ended and trace.loop is None:
        show(plain("The run stops here, before the election has ended.", "yellow"))
    return EXIT_STATUS[verdict]
