"""`prove`. Its input is a protocol's rules, so the larger input has ten times as many."""

import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import ROOT, Benchmark, checker, python

_CLAUSES = ROOT / "examples" / "my_invariants.py"
_WRONG = """
from spec import ChangRoberts, Election, Reaction

class Wrong(ChangRoberts):
    def receive(self, me, state, message):
        if isinstance(message, Election) and message.id < me and state.participant:
            return Reaction("pass", state, message)
        return super().receive(me, state, message)
"""
# Each of the seven rules once for each of ten values of a further field.
_LARGE = """
from dataclasses import dataclass
from spec import ChangRoberts, Reaction

@dataclass(frozen=True)
class State:
    participant: bool = False
    leader: int | None = None
    turn: int = 0

def turned(reaction, turn):
    state = State(reaction.state.participant, reaction.state.leader, (turn + 1) % 10)
    return Reaction(f"{reaction.rule}-{turn}", state, *reaction.sends)

class Large(ChangRoberts):
    def initial(self, me, setup):
        return State()

    def start(self, me, state):
        return turned(super().start(me, state), state.turn)

    def receive(self, me, state, message):
        return turned(super().receive(me, state, message), state.turn)
"""
_SUPPRESSION = (
    "from proofs.solving.suppression import prove_suppression; from spec import ChangRoberts; "
    "assert prove_suppression(ChangRoberts()).verdict == 'holds'"
)


def _inferred(folder: Path) -> Iterator[Benchmark]:
    """Each with another solver seed."""
    edits = (ROOT / "tests" / "proofs" / "right_edits.py").read_text()
    protocols = {
        "late-clear": ["late-clear"],
        "always-discard": ["always-discard", "--start=first"],
    }
    for name in re.findall(r"^    (\w+),$", edits, re.MULTILINE):
        file = folder / f"{name}.py"
        file.write_text(f"from right_edits import {name}\nclass Edit({name}): pass\n")
        protocols[name] = [str(file)]
    (folder / "right_edits.py").write_text(edits)
    for seed, (name, words) in enumerate(protocols.items()):
        command = checker("prove", "--seed", seed, "--protocol", *words)
        yield Benchmark(f"prove {name}", command, "under 30 s")
    liveness = "--skip", "termination,agreement,flag-reset"
    yield Benchmark(
        "prove lelann, safety", checker("prove", "--protocol", "lelann", *liveness), "under 30 s"
    )


def cases(folder: Path) -> list[Benchmark]:
    wrong, large = folder / "wrong_ring.py", folder / "large_ring.py"
    wrong.write_text(_WRONG)
    large.write_text(_LARGE)
    out = "--out", folder / "proof", "--force"
    return [
        Benchmark("prove, with all files written", checker("prove", *out), "under 5 s"),
        *(
            Benchmark(f"prove, solver seed {seed}", checker("prove", "--seed", seed), "under 5 s")
            for seed in (1, 2, 3)
        ),
        Benchmark("prove, on any links", checker("prove", "--channel", "unordered")),
        Benchmark("prove, and again in cvc5", checker("prove", "--solver", "cvc5")),
        Benchmark("prove, 70 rules", checker("prove", "--protocol", large)),
        Benchmark("prove, a wrong edit", checker("prove", "--protocol", wrong), status=1),
        Benchmark("prove, a user's three clauses", checker("prove", "--invariants", _CLAUSES)),
        *_inferred(folder),
        Benchmark("the suppression theorem alone, with start-up", python(_SUPPRESSION)),
    ]
