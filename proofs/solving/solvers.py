"""The solvers. Each is given SMT-LIB text, and nothing else."""

from collections.abc import Iterator, Sequence

from proofs.solving.scripts import LOGIC, Obligation, Script
from spec.errors import InputError

# In z3's own count of work, which unlike seconds does not depend on the machine or its load.
BRIEF_EFFORT = 300_000
FULL_EFFORT = 3_000_000
CVC5_MILLISECONDS = 60_000


class Z3:
    def __init__(self, effort: int = FULL_EFFORT, seed: int = 0, is_ground: bool = False) -> None:
        """Without quantifiers, z3's older arithmetic is three times as fast."""
        import z3

        self._context = z3.Context()
        self._evaluate = z3.Z3_eval_smtlib2_string
        self._options = f"(set-option :rlimit {effort})"
        self.ask(f"(set-option :smt.arith.solver {2 if is_ground else 6})")
        # Left to itself, z3 takes Ctrl-C for a reason to answer unknown.
        self.ask(f"(set-option :ctrl_c false)(set-option :smt.random_seed {seed}){LOGIC}")

    def ask(self, commands: str) -> str:
        return str(self._evaluate(self._context.ref(), commands))

    def answers(self, script: Script) -> Iterator[tuple[Obligation, str]]:
        """Answers one obligation at a time. It is still asserted while its answer is looked at."""
        for text, obligation in script.pieces():
            if obligation is None:
                self.ask(text)
            else:
                yield obligation, self.check(text.removesuffix("(check-sat)\n"))

    def check(self, commands: str, assuming: Sequence[str] = ()) -> str:
        check = f"(check-sat-assuming ({' '.join(assuming)}))" if assuming else "(check-sat)"
        # The limit is lifted again, or it would also count against the commands that follow.
        output = self.ask(f"{commands}{self._options}{check}(set-option :rlimit 0)")
        return output.split()[-1]


def z3_version() -> str:
    import z3

    return f"z3 {z3.get_version_string()}"


def cvc5_version() -> str:
    try:
        import cvc5
    except ImportError as error:
        raise InputError(
            "cvc5 is not installed. Run pip install cvc5, or in the project's folder: "
            "pip install '.[cvc5]'"
        ) from error
    return f"cvc5 {cvc5.__version__}"


def cvc5_answers(text: str) -> list[str]:
    """The answer to each `check-sat` of a whole file."""
    import cvc5

    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("incremental", "true")
    solver.setOption("tlimit-per", str(CVC5_MILLISECONDS))
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "script")
    answers = []
    while not (command := parser.nextCommand()).isNull():
        output = command.invoke(solver, parser.getSymbolManager())
        if command.getCommandName() == "check-sat":
            answers.append(output.split()[0])
        elif output.startswith("(error"):
            raise RuntimeError(f"cvc5 rejects a script: {output}")
    return answers
