"""Rules are read from the handlers, and what cannot be read is refused with its line."""

import sys
import textwrap

import pytest

from model.files.protocol_loader import load_protocol
from proofs.reading import audit
from proofs.reading.calls import Unreadable
from proofs.reading.reader import read_rules
from proofs.solving.suppression import prove_suppression
from proofs.writeup import notation
from spec import ChangRoberts
from tests.proofs.edits import DropsLarger


def rows(protocol):
    rules = read_rules(protocol)
    return [" | ".join(notation.rule_row(rules, case)).replace("`", "") for case in rules.cases]


def edit(body, above=""):
    """A protocol that runs `body` on a candidate `x`, and then the standard rules."""
    return (
        f"{textwrap.dedent(above)}\nclass Mine(ChangRoberts):\n"
        "    def receive(self, me, state, message):\n        x = message.id\n"
        f"{textwrap.indent(textwrap.dedent(body), ' ' * 8)}\n"
        "        return super().receive(me, state, message)\n"
    )


def refusal(path):
    """The reason, once the message is seen to name the line that is marked `# here`."""
    lines = path.read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if text.endswith("# here"))
    with pytest.raises(Unreadable) as caught:
        read_rules(load_protocol(path))
    assert str(caught.value).startswith(f"{path}, line {line}:")
    return str(caught.value)


def test_the_standard_rules_come_out_as_printed():
    elected = "participant := false; has_leader := true; leader := "
    assert rows(ChangRoberts()) == [
        "start | its own decision | not participant, not has_leader | "
        "participant := true; send ELECTION(me)",
        "forward | ELECTION(x) | x > me | participant := true; send ELECTION(x)",
        "replace | ELECTION(x) | x < me, not participant | participant := true; send ELECTION(me)",
        "discard | ELECTION(x) | x < me, participant | nothing",
        f"win | ELECTION(x) | x = me | {elected}me; send ELECTED(me)",
        f"relay | ELECTED(x) | x ≠ me | {elected}x; send ELECTED(x)",
        f"finish | ELECTED(x) | x = me | {elected}me",
    ]


DROP = ": return Reaction('drop', state)"


@pytest.mark.parametrize(
    ("body", "above", "reason"),
    [
        (f"if x is me{DROP}  # here", "", "`is`"),
        (f"if x is LUCKY{DROP}  # here", "LUCKY = 77", "`is`"),
        (f"if state.leader is not me{DROP}  # here", "", "`is`"),
        (f"if x == 77777{DROP}  # here", "", "number 77777"),
        (f"if message == Election(77){DROP}  # here", "", "number 77"),
        (f"if x in range(70, 80){DROP}  # here", "", "number 70"),
        (f"if isinstance(x, int) and x > 10**30{DROP}  # here", "", "number"),
        (f"match x:\n    case int() if x < -5{DROP}  # here", "", "number -5"),
        (f"if type(x) is int and x == 77{DROP}  # here", "", "`type`"),
        (f"if type(x) == int and x == 77{DROP}  # here", "", "`type`"),
        (f"if x.__class__ is int and x == 77{DROP}  # here", "", "__class__"),
        (f"if id(x) == id(me){DROP}  # here", "", "`id`"),
        (f"if x - me == 77{DROP}  # here", "", "calculates"),
        (f"if x % 2{DROP}  # here", "", "calculates"),
        (f"if x in {{me}}{DROP}  # here", "", "hashes"),
        (f"if state.leader{DROP}  # here", "", "true or false"),
        (f"if str(x) == '77'{DROP}  # here", "", "into text"),
        (f"if x.bit_length() > 70{DROP}  # here", "", "attribute"),
        (f"try:  # here\n    if x == 77{DROP}\nexcept Exception:\n    pass", "", "`try`"),
        ("self.calls = 1  # here", "", "outside the state"),
        ("global CALLS  # here\nCALLS += 1", "CALLS = 0", "outside the state"),
        (f"SEEN.append(1)  # here\nif len(SEEN) > 10**6{DROP}", "SEEN = []", "`SEEN"),
        (f"if next(TICKS) > 10**6{DROP}  # here", "TICKS = iter(range(10**9))", "`TICKS`"),
        (f"if random.random() < 1e-9{DROP}  # here", "import random", "`random.random`"),
        (f"if time() < 0{DROP}  # here", "from time import time", "`time`"),
        ("note()", "def note(seen=[]):\n    seen.append(1)  # here", "`seen"),
        (f"if same(x, me){DROP}", "def same(a, b):\n    return a is b  # here", "`is`"),
        ("if x < me: return None  # here", "", "no Reaction"),
        ("if x > state.leader: pass  # here", "", "raises TypeError"),
        ("assert x != me, 'mine'  # here", "", "raises AssertionError (mine)"),
        ("return Reaction('zero', state, Election(0))  # here", "", "do not know"),
        ("return Reaction('to', state, Send(x, message))  # here", "", "holds a Election"),
        ("return Reaction('many', state, *[message] * 5)  # here", "", "more than 4"),
        ("return Reaction('list', State(True, (x, me)))  # here", "", "holds a tuple"),
        (
            "if x < me: return Reaction('no', state, No(x))  # here",
            "@dataclass(frozen=True)\nclass No:\n    id: int",
            "sends a No",
        ),
    ],
)
def test_what_a_symbolic_id_cannot_follow_is_refused(ring_file, body, above, reason):
    assert reason in refusal(ring_file(edit(body, above)))


@pytest.mark.parametrize(
    ("member", "reason"),
    [
        ("def merit(self, id): return id + 1  # here", "calculates"),
        ("def merit(self, id): return 0  # here", "largest id wins"),
        (
            "def timers(self, me, state): return (Timer('retry'),)  # here\n"
            "    def timeout(self, me, state, timer): ...",
            "timers",
        ),
        (
            "def status(self, me, s): return Status(None, True, +s.participant)  # here",
            "epochs",
        ),
        ("def status(self, me, state): return Status(8, True)  # here", "neither an id"),
        ("def can_start(self, me, state): return me != 77  # here", "number 77"),
        ("def can_start(self, me, state): return None  # here", "neither True"),
        ("knows = 'ring'  # here", "knows"),
        ("starters_only = True  # here", "starters_only"),
        ("log = []\n    def can_start(s, me, state): return not s.log  # here", "`s.log`"),
    ],
)
def test_other_overrides_are_refused(ring_file, member, reason):
    assert reason in refusal(ring_file(f"class Mine(ChangRoberts):\n    {member}\n"))


def test_a_counter_is_refused(ring_file):
    source = """
        @dataclass(frozen=True)
        class Counting(State):
            starts: int = 0

        class Mine(ChangRoberts):
            def initial(self, me, setup): return Counting()
            def start(self, me, state):
                return Reaction("start", Counting(starts=state.starts + 1))  # here
    """
    assert "counter" in refusal(ring_file(source))


@pytest.mark.parametrize("test", ["x is me", "type(x) is int", "id(x) == id(me)"])
def test_concrete_calls_catch_what_the_audit_would_miss(ring_file, monkeypatch, test):
    monkeypatch.setattr(audit.Audit, "objection", lambda *_: None)
    assert "symbolic ids" in refusal(ring_file(edit(f"if {test}{DROP}  # here")))


@pytest.mark.parametrize(
    "body",
    [
        f"if not isinstance(x, int){DROP}",
        f"if type(message) is Elected and type(state) is not State{DROP}",
        f"if max(x, me) < min(sorted([x, me])){DROP}",
        f"if state.leader is None and replace(state, leader=x) == state{DROP}",
        f"if any(each > self.merit(each) for each in (x, me)){DROP}",
        f"if getattr(state, 'epoch', None) is not None{DROP}",
    ],
)
def test_ordinary_python_is_read(ring_file, body):
    assert rows(load_protocol(ring_file(edit(body)))) == rows(ChangRoberts())


@pytest.mark.parametrize("name", ["no-flag", "unguarded-start"])
def test_variants_that_delegate_to_another_protocol_are_read(name):
    assert "forward" in read_rules(load_protocol(name)).names


def test_reading_leaves_a_debugger_in_place():
    def tracer(*_):
        return None

    outer = sys.gettrace()
    sys.settrace(tracer)
    try:
        read_rules(ChangRoberts())
        assert sys.gettrace() is tracer
    finally:
        sys.settrace(outer)


def test_the_quick_theorem_holds_only_where_no_rule_drops_the_largest():
    assert prove_suppression(ChangRoberts()).verdict == "holds"
    verdict, _, reason = prove_suppression(DropsLarger())
    assert verdict == "inconclusive"
    assert "drop satisfies largest_goes_on" in reason
