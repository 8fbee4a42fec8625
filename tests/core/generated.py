"""Protocols drawn by Hypothesis: Chang-Roberts with a few rules changed at random."""

from dataclasses import dataclass

from hypothesis import strategies as st

from spec import ChangRoberts, Elected, Election, Reaction, State


@dataclass(frozen=True)
class Edited(ChangRoberts):
    # (rule, only if the flag is this, new flag, new leader, sends). None keeps what the rule does.
    edits: tuple = ()
    guard: str = "idle"

    def can_start(self, me, state):
        return {
            "idle": super().can_start(me, state),
            "no flag": not state.participant,
            "no leader": state.leader is None,
            "never": False,
        }[self.guard]

    def start(self, me, state):
        return self._edit(super().start(me, state), me, me, state)

    def receive(self, me, state, message):
        return self._edit(super().receive(me, state, message), me, message.id, state)

    def _edit(self, reaction, me, x, before):
        ids = {"me": me, "x": x, "none": None, "old": before.leader}
        for rule, when, flag, leader, sends in self.edits:
            if rule == reaction.rule and when in (None, before.participant):
                after = State(
                    reaction.state.participant if flag is None else flag,
                    reaction.state.leader if leader is None else ids[leader],
                )
                made = reaction.sends if sends is None else [kind(ids[id]) for kind, id in sends]
                return Reaction(rule, after, *made)
        return reaction


maybe_flag = st.sampled_from([None, True, False])
message = st.tuples(st.sampled_from([Election, Elected]), st.sampled_from(["me", "x"]))
edit = st.tuples(
    st.sampled_from(list(ChangRoberts.rules)),
    maybe_flag,
    maybe_flag,
    st.sampled_from([None, None, None, "me", "x", "none", "old"]),
    st.none() | st.sampled_from([0, 1, 1, 1, 2]).flatmap(lambda size: st.tuples(*[message] * size)),
)
protocols = st.builds(
    Edited,
    st.lists(edit, min_size=1, max_size=3).map(tuple),
    st.sampled_from(["idle"] * 9 + ["no flag", "no leader", "never"]),
)


def rings(largest):
    return st.sampled_from(range(largest, 0, -1)).flatmap(lambda n: st.permutations(range(n)))
