"""What is asked of a real program, and of no protocol."""

from spec.own import RingState, at_end


@at_end
def exits(ring: RingState) -> bool:
    """at every end, every node has exited"""
    return all(getattr(state, "exited", False) for state in ring.states.values())
