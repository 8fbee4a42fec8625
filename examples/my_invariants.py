"""A proof that there is one leader, for every size of ring.

python -m checker prove --invariants my_invariants.py
"""

from spec import invariant, proves

proves("no-smaller-return", "uniqueness", "maximality")


@invariant
def origin(ring, p, v):
    """A candidate has come from between the largest id, at position 0, and its sender."""
    if ring.sent_election(p, v):
        return ring.is_id(v) and ring.pos(v) <= p


@invariant
def only_the_largest_is_announced(ring, p, v):
    return v == ring.max_id or not ring.sent_elected(p, v)


@invariant
def only_the_largest_is_recorded(ring, p):
    return ring.leader(p) in (None, ring.max_id)
