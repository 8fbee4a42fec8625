"""The ways in which a program can fail to take part in a check at all."""

from typing import Literal, TypeAlias

Kind: TypeAlias = Literal[
    "crash",
    "hang",
    "no-flush",
    "flood",
    "bad-output",
    "late-output",
    "not-deterministic",
    "message-budget",
    "leaves-children",
]

CONCURRENT = (
    "The cause is concurrent dispatch: a thread, a goroutine or a real timer handles a line while "
    "the next is read, as in Maelstrom's Go, Ruby and Clojure libraries. Handle one line at a "
    "time, and finish its sends before reading the next."
)
_QUOTED = 300


class Misbehaviour(Exception):
    def __init__(self, kind: Kind, what: str, cause: str) -> None:
        super().__init__(what)
        self.kind = kind
        self.what = what  # a phrase whose subject is the program
        self.cause = cause  # the likely one, as whole sentences
        self.stderr = ""  # its tail


def quote(line: bytes | str) -> str:
    text = (line if isinstance(line, str) else line.decode(errors="replace")).strip()
    return f"`{text}`" if len(text) <= _QUOTED else f"`{text[:_QUOTED]}...`"


def late_output(line: bytes) -> Misbehaviour:
    return Misbehaviour(
        "late-output",
        f"wrote {quote(line)} late, after its reply to status had ended the step",
        CONCURRENT,
    )
