"""A protocol whose every name and value tries to become markup. It elects whoever starts."""

from dataclasses import dataclass

from spec import Protocol, Reaction

TEXT = (
    '</script><img src=x onerror=alert(1)><!-- "q" \' &amp; \\N \\" ]]> $$x$$ ${data} #35; %%{a}%% '
    "\x1b[31m\x00 \nend\u2028\ud800 \\"
)


@dataclass(frozen=True)
class Note:
    text: str


@dataclass(frozen=True)
class State:
    leader: int | None = None
    heard: str = ""


class Hostile(Protocol[State]):
    name = "</title><b>bold</b>"
    rules = {"<i>go</i>": TEXT, TEXT: "<u>hear</u>"}
    properties = ("uniqueness",)

    def initial(self, me, setup):
        return State()

    def can_start(self, me, state):
        return state.leader is None

    def start(self, me, state):
        return Reaction("<i>go</i>", State(me, state.heard), Note(TEXT))

    def receive(self, me, state, message):
        return Reaction(TEXT, State(state.leader, message.text))
