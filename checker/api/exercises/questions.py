"""`exercises`: ten questions, each with commands to try and an answer on request."""

import re
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from checker.api.compare import TIMEOUT_MS
from checker.api.exercises import answers
from checker.api.exercises.answers import Solution
from checker.teaching.sheets import Sheet, draw_sheet
from model.arguments import checked
from model.rings import format_ring
from spec.errors import InputError, unknown_name


@dataclass(frozen=True)
class Exercise:
    number: int
    name: str
    question: str
    commands: tuple[str, ...]
    sheet: Sheet = field(repr=False)
    _solve: Callable[[Sheet], Solution] = field(repr=False)

    def answer(self) -> Solution:
        return self._solve(self.sheet)

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("number", "name", "question", "commands")}


@checked()
def exercises(
    seed: int | str | None = None, which: int | str | Iterable[int | str] = ()
) -> list[Exercise]:
    """All ten, or those that `which` gives, as in `1-3,bully`. A seed draws other rings."""
    sheet = draw_sheet(seed)
    every = [
        Exercise(
            number,
            name,
            question,
            tuple(f"python -m checker {command}" for command in commands),
            sheet,
            solve,
        )
        for number, (name, solve, question, *commands) in enumerate(_set_on(sheet), 1)
    ]
    text = " ".join(map(str, [which] if isinstance(which, int | str) else which))
    words = re.findall(r"[^\s,;]+", re.sub(r"(?<=\d)\s*(?:-|\.\.|\u2013)\s*(?=\d)", "-", text))
    chosen = {each.number: each for word in words for each in _span(every, word.lower())}
    return list(chosen.values()) or every


def _span(every: list[Exercise], word: str) -> list[Exercise]:
    if not re.fullmatch(r"\d+-\d+", word):
        return [_find(every, word)]
    first, last = (_find(every, end).number for end in word.split("-"))
    if first > last:
        raise InputError(f"{word} runs backwards. Write {last}-{first}.")
    return every[first - 1 : last]


def _find(every: list[Exercise], word: str) -> Exercise:
    for exercise in every:
        if word in (str(exercise.number), exercise.name):
            return exercise
    if word.isdigit():
        raise InputError(f"the exercises are numbered from 1 to {len(every)}, and not {word}.")
    raise unknown_name("exercise", word, (exercise.name for exercise in every))


def _set_on(sheet: Sheet) -> list[tuple[Any, ...]]:
    """Of each exercise: its name, how it is solved, its question, and its commands."""
    ring, largest, smallest = format_ring(sheet.ring), max(sheet.ring), min(sheet.ring)
    run = f"run --ring {ring}"
    return [
        (
            "one-starter",
            answers.one_starter,
            f"On the ring {ring}, clockwise, only {sheet.starter} starts. Trace the election. For "
            "each step name the message type, the comparison, the flag, the action and the new "
            "state. Who replaces a candidate, who wins, and how many messages are sent?",
            f"{run} --initiators {sheet.starter} --step",
        ),
        (
            "all-start",
            answers.all_start,
            f"All of {ring} start before any delivery. Where is each candidate discarded? "
            "Count the ELECTION and the ELECTED messages apart.",
            run,
        ),
        (
            "worst-order",
            answers.worst_order,
            f"Arrange the ids {format_ring(sorted(sheet.ring))} so that, when all start, the most "
            "ELECTION messages are sent. How many are they, and how many for n processes?",
            f"complexity --n {len(sheet.ring)}",
        ),
        (
            "no-flag",
            answers.no_flag,
            "Remove the participant flag, so that a smaller id is always replaced. All of "
            f"{ring} start. How many messages of each kind are sent, and which property is lost?",
            f"{run} --protocol no-flag",
        ),
        (
            "never-suppressed",
            answers.never_suppressed,
            f"Which rules can ELECTION({largest}) meet on the ring {ring}? Prove that on a ring of "
            "any size the largest id is never discarded or replaced.",
            "prove",
        ),
        (
            "pause",
            answers.pause,
            "An election ends because (a) the largest id is sent, (b) each message is at last "
            "received, (c) the largest id is always passed on, and (d) its owner then announces "
            f"it. All of {ring} start, and then {sheet.paused} pauses for good. Which step fails, "
            "and which messages are stuck? Is a wrong leader ever elected?",
            f"{run} --script {shlex.quote(answers.pause_script(sheet))}",
        ),
        (
            "partition",
            answers.partition,
            f"The ring {format_ring(sheet.six)} splits into {format_ring(sheet.six[:3])} and "
            f"{format_ring(sheet.six[3:])}, and each side closes its own ring. All start. Who "
            "leads, which properties break, and which assumption is gone?",
            f"run --ring {format_ring(sheet.six)} "
            f"--script {shlex.quote(answers.partition_script(sheet))}",
        ),
        (
            "epochs",
            answers.epochs,
            f"ELECTED({smallest}) is left over from an earlier election on the ring {ring}, just "
            f"after {smallest}. What goes wrong when all start? Add epochs: what must a message "
            "carry, what must a process remember, and which rule is new?",
            f"{run} --script {shlex.quote(answers.stale_script(sheet))}",
            f"check --ring {ring} --faults stale=1 --protocol epochs",
        ),
        (
            "bully",
            answers.bully,
            f"The ids 1 to {sheet.size} stand in ascending order, and 1 starts. A message takes "
            f"{sheet.delay_ms} ms, and a timeout {TIMEOUT_MS:g} ms. Compare Chang-Roberts with "
            "Bully: messages, time, the largest burst, and what each process has to know.",
            f"compare chang-roberts bully --n {sheet.size} --order ascending --starters lowest "
            f"--delay {sheet.delay_ms}",
        ),
        (
            "invariant",
            answers.invariant,
            "Write clauses that every rule keeps, and from which it follows for every size of ring "
            "that (a) the largest id is never suppressed, (b) no smaller id returns to its owner, "
            "and (c) there is at most one leader. Put them in mine.py, and check them with "
            f"`prove --invariants mine.py --theorems {','.join(answers.THREE_STEPS)}`.",
            "prove --help",
        ),
    ]
