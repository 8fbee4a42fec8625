"""Candidates for an invariant: short clauses that tie a process's own fields to its traffic."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from proofs.invariants.encoding import literal
from proofs.invariants.logic import TOKEN, Clause, all_of, any_of
from proofs.invariants.theory import Theory

_PASSED = "(and announced (<= p front))"
_LAST_SENT = "(value p (- (sent p) 1))"

# What two of the standard clauses say of `has_leader`, said of the traffic alone; and two for rings
# in which no candidate is dropped.
OF_THE_TRAFFIC = (
    Clause(
        "relayed",
        "The last message of a process that the announcement has passed is an ELECTED.",
        _PASSED,
        "(and (> (sent p) 0) (is_elected p (- (sent p) 1)))",
    ),
    Clause(
        "allowance",
        "The process at position p sends at most p + 1 messages, and one more with the result.",
        "",
        f"(<= (sent p) (+ p (ite {_PASSED} 2 1)))",
        uses="paced",
    ),
    Clause(
        "in_turn",
        "A process sends its own id, and then those of its predecessors, the nearest first.",
        "(logged p i)",
        "(and (not (is_elected p i)) (< i n) "
        "(= (value p i) (id (ite (<= i p) (- p i) (+ (- p i) n)))))",
        uses="counters in_step",
    ),
    Clause(
        "in_step",
        "A process that has acted has sent one message more than it has received, and at most n.",
        "(and (= p (before q)) (or (> (sent q) 0) (> (delivered p) 0)))",
        "(= (sent q) (ite (< (delivered p) n) (+ (delivered p) 1) n))",
        uses="counters in_turn",
    ),
)
STAND_INS = {"passed_on": "relayed", "budget": "allowance", "origin": "in_turn in_step"}


class Atom(NamedTuple):
    """A statement about the process at position p. It is false where a part of it is not set."""

    formula: str
    words: str
    is_own: bool = False  # whether it is about a field


_OF_THE_RUN = (
    Atom("(= p 0)", "p has the best id"),
    Atom("(> (sent p) 0)", "p has sent something"),
    Atom("(has_heard p)", "p has received something"),
    Atom("(has_started p)", "p has started", is_own=True),
    Atom("announced", "the result is announced"),
    Atom(_PASSED, "p has sent the announcement"),
    Atom(
        "(and announced (= front (- n 1)) (= (delivered front) (sent front)))",
        "the announcement is back",
    ),
    Atom(
        "(or announced (and begun (= best max_id) (<= p front)))",
        "p has sent the best candidate",
    ),
    Atom(f"(and (> (sent p) 0) (> {_LAST_SENT} (id p)))", "p last sent an id better than its own"),
    Atom("(and (has_heard p) (> (last_heard p) (id p)))", "p last got an id better than its own"),
    Atom("(> (sent p) p)", "p has sent more messages than its position"),
    Atom("(sent_election p max_id)", "p has sent the best candidate"),
    Atom("(sent_elected p max_id)", "p has sent the announcement"),
)
# What an id in a field is compared with: when that is set, the term, and its name.
_BENCHMARKS = (
    ("", "(id p)", "p's own id"),
    ("", "max_id", "the best id"),
    ("(> (sent p) 0)", _LAST_SENT, "the last id that p sent"),
    ("(has_heard p)", "(last_heard p)", "the last id that p received"),
)


def atoms(theory: Theory) -> list[Atom]:
    """Those that the theory has the symbols for."""
    return [each for each in (*_OF_THE_RUN, *_of_fields(theory)) if theory.knows(each.formula)]


def _of_fields(theory: Theory) -> Iterator[Atom]:
    rules = theory.rules
    shown = {flag: f"p's {name.removeprefix('state_')} is set" for name, flag in rules.ids.items()}
    for flag in rules.flags:
        field, _, value = flag.removeprefix("state_").partition("/")
        words = f"p's {field} is {value.replace('$27$', '') or 'true'}"
        yield Atom(f"({flag} p)", shown.get(flag, words), True)
    of_p = {"actor": "p", "me": "(id p)"}
    may_start = TOKEN.sub(lambda x: of_p.get(x[0], x[0]), theory.symbols["can_start"].body)
    yield Atom(may_start, "p may start", True)
    for name, flag in rules.ids.items():
        if name == "leader":  # a standard clause says all there is to say of its value
            continue
        is_set, held, subject = f"({flag} p)", f"({name} p)", f"p's {name.removeprefix('state_')}"
        for when, term, other in _BENCHMARKS:
            for sign, relation in (">", "better than"), ("=", "equal to"), ("<", "worse than"):
                formula = all_of([is_set, when, f"({sign} {held} {term})"])
                yield Atom(formula, f"{subject} is {relation} {other}", True)
        formula = f"(and {is_set} (is_id {held}) (<= (pos {held}) p))"
        yield Atom(formula, f"{subject} has come no further than from the best id", True)


class _Literal(NamedTuple):
    atom: int
    is_positive: bool
    false_in: int  # a bit for each row


def true_clauses(atoms: Sequence[Atom], rows: Collection[Sequence[bool]]) -> list[Clause]:
    """The shortest clauses of up to three literals that no row of the atoms' values refutes."""
    everywhere = (1 << len(rows)) - 1
    columns = [sum(row[at] << bit for bit, row in enumerate(rows)) for at in range(len(atoms))]
    literals = [
        _Literal(at, sign, everywhere ^ column if sign else column)
        for at, column in enumerate(columns)
        for sign in (True, False)
    ]
    found: dict[tuple[_Literal, ...], None] = {(x,): None for x in literals if not x.false_in}
    # Of a field's atoms that always agree, the longer clauses need only the first.
    first = {x.false_in: x for x in reversed(literals) if 0 < x.false_in < everywhere}
    varying = [x for x in literals if x.false_in in first]
    distinct = [x for x in varying if first[x.false_in] == x]
    for a, b in combinations(varying, 2):
        are_opposite = a.false_in ^ b.false_in == everywhere
        is_needed = (a in distinct) + (b in distinct) + are_opposite >= 2
        if is_needed and not a.false_in & b.false_in and a.atom != b.atom:
            found[a, b] = None
    for a, b, c in combinations(distinct, 3):
        pairs = a.false_in & b.false_in, a.false_in & c.false_in, b.false_in & c.false_in
        if all(pairs) and not pairs[0] & c.false_in:
            found[a, b, c] = None
    own = (each for each in found if any(atoms[x.atom].is_own for x in each))
    return [_clause(f"found_{number}", atoms, each) for number, each in enumerate(own, 1)]


def _clause(name: str, atoms: Sequence[Atom], literals: Sequence[_Literal]) -> Clause:
    given = [atoms[x.atom] for x in literals if not x.is_positive]
    then = [atoms[x.atom] for x in literals if x.is_positive]
    if_words, then_words = " and ".join(x.words for x in given), " or ".join(x.words for x in then)
    if not then:
        premise = all_of(x.formula for x in given[:-1]) if given[:-1] else ""
        never = literal(given[-1].formula, False)
        return Clause(name, f"It is never so that {if_words}.", premise, never)
    words = f"If {if_words}, then {then_words}." if given else f"Always, {then_words}."
    premise = all_of(x.formula for x in given) if given else ""
    return Clause(name, words, premise, any_of(x.formula for x in then))
