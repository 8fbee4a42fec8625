"""A ring, its processes and the rules that were read, in logic."""

from proofs.invariants.logic import Symbol, all_of, any_of, apply
from proofs.reading.rules import Case, Rules

_RELATIONS = {(-1,): "<", (0,): "=", (1,): ">", (-1, 0): "<=", (0, 1): ">=", (-1, 1): "distinct"}

RING = (
    Symbol("n", "", "Int", "the number of processes"),
    Symbol("process", "p", "Bool", "p is a position in the ring", "(and (<= 0 p) (< p n))"),
    Symbol("id", "p", "Int", "the id of the process at position p"),
    Symbol("pos", "v", "Int", "the position of the process whose id is v"),
    Symbol("max_id", "", "Int", "the largest id, which is at position 0", "(id 0)"),
    Symbol(
        "is_id",
        "v",
        "Bool",
        "some process has the id v",
        "(and (process (pos v)) (= (id (pos v)) v))",
    ),
    Symbol("before", "p", "Int", "the position before p", "(ite (= p 0) (- n 1) (- p 1))"),
)
STEP = (
    Symbol("actor", "", "Int", "the position of the process that takes the step"),
    Symbol("me", "", "Int", "the actor's id", "(id actor)"),
    Symbol("inlink", "", "Int", "the link into the actor", "(before actor)"),
    Symbol("on_start", "", "Bool", "the step is a start, and not a delivery"),
    Symbol("x", "", "Int", "the id in the message that is delivered"),
    Symbol("x_elected", "", "Bool", "that message is an ELECTED"),
    Symbol(
        "on_election", "", "Bool", "ELECTION(x) arrives", "(and (not on_start) (not x_elected))"
    ),
    Symbol("on_elected", "", "Bool", "ELECTED(x) arrives", "(and (not on_start) x_elected)"),
    Symbol("out_count", "", "Int", "how many messages the step sends"),
    Symbol("last", "", "Int", "the index of the step's last message", "(- out_count 1)"),
    Symbol("out_elected", "i", "Bool", "the step's message i, from 0, is an ELECTED"),
    Symbol("out_id", "i", "Int", "the id in the step's message i"),
)
_WORDS = {
    "participant": "p's participant flag",
    "has_leader": "p has recorded a leader",
    "leader": "the leader that p has recorded",
}


def process_state(rules: Rules) -> list[Symbol]:
    symbols = []
    for name in (*rules.flags, *rules.ids):
        first = rules.initial.get(name, "")
        variable = Symbol(
            name,
            "p",
            "Int" if name in rules.ids else "Bool",
            _WORDS.get(name, "a further part of p's state"),
            initial="(id p)" if first == "me" else first,
            next=f"(ite (= p actor) new_{name} ({name} p))",
        )
        symbols += [variable, Symbol(f"new_{name}", "", variable.sort, f"the actor's new {name}")]
    return symbols


def sending(rules: Rules) -> list[Symbol]:
    sends = range(rules.most_sends)

    def some(condition: str) -> str:
        return any_of(f"(and (> out_count {k}) {condition.format(k=k)})" for k in sends)

    election = some("(not (out_elected {k})) (= (out_id {k}) v)")
    elected = some("(out_elected {k}) (= (out_id {k}) v)")
    return [
        Symbol("sends_election", "v", "Bool", "the step sends ELECTION(v)", election),
        Symbol("sends_elected", "v", "Bool", "the step sends ELECTED(v)", elected),
        Symbol("announces", "", "Bool", "the step sends an ELECTED", some("(out_elected {k})")),
    ]


def rule_symbols(rules: Rules) -> list[Symbol]:
    starts = (all_of(conditions(case)) for case in rules.cases if case.trigger == "start")
    named = [
        Symbol(
            f"rule.{name}",
            "",
            "Bool",
            f"the step follows the rule {name}",
            any_of(_formula(rules, case) for case in rules.cases if case.rule == name),
        )
        for name in rules.names
    ]
    return [Symbol("can_start", "", "Bool", "the actor may start", any_of(starts)), *named]


def _term(name: str) -> str:
    return name if name in ("me", "x", "true", "false") else f"({name} actor)"


def literal(formula: str, holds: object) -> str:
    return formula if holds else f"(not {formula})"


def equation(left: str, right: str) -> str:
    return literal(left, right == "true") if right in ("true", "false") else f"(= {left} {right})"


def conditions(case: Case) -> list[str]:
    return [
        literal(_term(key), True in kept)
        if isinstance(key, str)
        else apply(_RELATIONS[tuple(sorted(kept))], map(_term, key))
        for key, kept in case.guard.items()
    ]


def _formula(rules: Rules, case: Case) -> str:
    effects = [
        equation(f"new_{name}", _term(case.new(name))) for name in (*rules.flags, *rules.ids)
    ]
    effects.append(f"(= out_count {len(case.sends)})")
    for index, (kind, id) in enumerate(case.sends):
        effects.append(literal(f"(out_elected {index})", kind == "elected"))
        effects.append(f"(= (out_id {index}) {_term(id)})")
    return all_of([f"on_{case.trigger}", *conditions(case), *effects])
