"""What a clause may speak of, and which of that is an id."""

from proofs.invariants import encoding
from proofs.invariants.logic import Symbol
from proofs.invariants.theory import Theory

PREFIX = "my."  # keeps the name of a user's clause apart from every symbol
_IDS = "id", "max_id", "value", "last_heard", "best", "v"
_SHOWN = "participant", "leader"
RELATIONS = {"<": "<", "<=": "<=", ">": ">", ">=": ">=", "==": "=", "!=": "distinct"}
_MIRRORED = str.maketrans("<>", "><")


def symbols(theory: Theory) -> dict[str, Symbol]:
    """Those of one state. A process's other fields are reached by `ring.state(p)`."""
    of_a_step = set(encoding.STEP)
    return {
        each.name: each
        for each in (
            *encoding.RING,
            *map(theory.symbols.__getitem__, _SHOWN),
            *theory.links.symbols,
        )
        if of_a_step.isdisjoint(theory.needed_by([each.name]))
    }


def is_id(theory: Theory, name: str) -> bool:
    return name in _IDS or name in theory.rules.ids


def between_ids(theory: Theory, relation: str) -> str:
    """From how a user compares real ids to how the rules do, or back."""
    return relation.translate(_MIRRORED) if theory.rules.smallest_wins else relation
