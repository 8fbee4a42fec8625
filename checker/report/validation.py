"""The result of validating logs, for the terminal."""

from collections.abc import Iterator

from checker.validation.result import UNLOGGED, Validation
from model.text import counted

_MODEL_RULES = {
    "link": "A link delivers what was sent on it, once.",
    "causality": "A message is received after it is sent.",
    "exit": "A node that has exited does nothing more.",
    "ring": "A node sends only to its successor.",
}


def findings(result: Validation) -> Iterator[str]:
    events, steps = counted(result.events, "event"), counted(result.steps, "step")
    found = result.finding
    if result.status == "complete":
        elects = "" if result.leader is None else f", and elects {result.leader}"
        if result.deviation:
            yield f"The run of {events} comes to rest{elects}."
        else:
            yield f"A run of {steps} explains all {events}{elects}."
        for name, each in result.properties.items():
            is_moot = result.deviation and not each.required
            if each.verdict in ("inconclusive", "not-checked") and not is_moot:
                yield f"{name} is {each.verdict}: {each.reason}."
    elif found:
        where = f"{found.place}: " if found.place else ""
        if result.status == "unread":
            yield "What was read has a fault, which what was not read may explain:"
            yield f"  {where}{found.reason}."
        elif found.rule == UNLOGGED:
            yield f"The logs leave the run open: {found.reason}."
        elif found.status == "unfinished":
            yield f"Nothing is wrong in the first {steps}, but the run is unfinished:"
            yield f"  {where}{found.reason}."
            if found.rule != "torn":
                yield "If it was left to run to its end, that is a fault: say --ending complete."
        else:
            yield f"{where}{found.reason}."
            text = result.protocol.rules.get(found.rule) or _MODEL_RULES.get(found.rule)
            if found.rule == "link" and result.channel == "fifo":
                text = "A link delivers what was sent on it, once and in order."
            if broken := [name for name, each in result.properties.items() if each.violation]:
                yield f"  This run breaks {', '.join(f'`{name}`' for name in broken)}."
            else:
                yield f"  Rule `{found.rule}`: {text}" if text else f"  This breaks `{found.rule}`."
            if found.unless_cut:
                yield "If the log was only cut short at this point, say --ending cut."
    yield from result.remarks()
