"""`prove` as a student meets it."""

import inspect

from proofs.solving import solvers
from proofs.writeup.artefacts import FILE_NAMES
from spec import chang_roberts

COPY = inspect.getsource(chang_roberts)


def test_the_standard_protocol_with_both_solvers_and_its_files(cli, tmp_path):
    output = cli("prove", "--solver", "cvc5", "--out", tmp_path / "new" / "proof", "--json")
    assert (output.status, output.json["verdict"]) == (0, "holds")
    assert [name.split()[0] for name in output.json["solvers"]] == ["z3", "cvc5"]
    assert output.json["properties"]["uniqueness"]["links"] == "any links"
    assert {path.name for path in (tmp_path / "new" / "proof").iterdir()} == set(FILE_NAMES)


def test_a_wrong_edit_gets_the_rule_the_states_and_a_run(cli, ring_file, tmp_path):
    path = ring_file(COPY.replace('"relay", State(False, x)', '"relay", State(False, me)'))
    line = path.read_text().partition('Reaction("relay"')[0].count("\n") + 1
    saved, out = tmp_path / "run.json", tmp_path / "out"
    status, text, _ = cli("prove", "--protocol", path, "--save", saved, "--out", out)
    assert status == 1
    assert "The proof of uniqueness, maximality" in text
    assert "the rule relay breaks leader_max" in text
    assert f"{path}, line {line}" in text
    assert text.index(" before ") < text.index("receives ELECTED") < text.index(" after  ")
    assert "uniqueness is violated on ring 2,1" in text
    assert cli("replay", saved, "--protocol", path).status == 1
    assert not (out / "theorem-uniqueness.smt2").exists()
    assert "- `uniqueness`: not proved" in (out / "proof.md").read_text(encoding="utf-8")


def test_own_fields_messages_and_awkward_names_are_proved(cli, ring_file, tmp_path):
    path = ring_file(r"""
        class Phase(Enum):
            IDLE, RUNNING, DONE = range(3)

        @dataclass(frozen=True)
        class Node:
            größte: int
            phase: Phase = Phase.IDLE
            boss: int | None = None

        class Mine(Protocol):
            name = "50% \\input{x}\n(exit)"

            def initial(self, me, setup): return Node(me)
            def can_start(self, me, node): return node.phase is Phase.IDLE
            def status(self, me, node): return Status(node.boss, node.phase is Phase.RUNNING)
            def meaning(self, message): return Meaning(*message)

            def start(self, me, node):
                return Reaction("go", replace(node, phase=Phase.RUNNING), ("candidate", me))

            def receive(self, me, node, message):
                kind, x = message
                done = replace(node, phase=Phase.DONE, boss=x)
                if kind == "announcement":
                    return Reaction('told")\n(assert false)', done, *[message] * (x != me))
                if x == me:
                    return Reaction("won | <b>$", done, ("announcement", me))
                if x < me and node.phase is Phase.RUNNING:
                    return Reaction("drop it", node)
                node = replace(node, phase=Phase.RUNNING, größte=max(x, node.größte))
                return Reaction("pass", node, ("candidate", max(x, me)))
    """)
    assert cli("prove", "--protocol", path, "--out", tmp_path / "out").status == 0
    for file in (tmp_path / "out").iterdir():
        text = file.read_text(encoding="utf-8")
        assert not [bad for bad in ("(assert false)", "(exit)", r"\input", "<b>") if bad in text]
    script = (tmp_path / "out" / "lemma-any-links.smt2").read_text()
    assert set(solvers.cvc5_answers(script)) == {"unsat"}


def test_two_sends_in_a_step_are_both_counted(cli, ring_file):
    path = ring_file(
        COPY.replace("State(False, me), Elected(me)", "State(False, me), *[Elected(me)] * 2")
    )
    verdicts = cli("prove", "--protocol", path, "--json").json["properties"]
    assert verdicts["announce-once"]["verdict"] == "violated"
    assert verdicts["uniqueness"]["verdict"] == "holds"


def test_unreadable_code_gets_its_line_and_no_verdict(cli, ring_file):
    path = ring_file(COPY.replace("x != me:", "x is not me:"))
    status, out, err = cli("prove", "--protocol", path)
    assert (status, out) == (2, "")
    assert f"{path}, line " in err
    assert "write == or !=" in err
    assert "`check` can still search" in " ".join(err.split())


def test_code_that_check_refuses_too_gets_the_error_of_check(cli, ring_file):
    path = ring_file(COPY.replace('Reaction("discard", state)', 'Reaction(state, "discard")'))
    status, _, err = cli("prove", "--protocol", path)
    assert status == 2
    assert "not a Reaction(rule, state, *sends)" in " ".join(err.split())
    assert "still search" not in err


def test_bad_options(cli, tmp_path):
    (tmp_path / "file").touch()
    assert "--out" in cli("prove", "--force").err
    assert cli("prove", "--out", tmp_path / "file").status == 2
