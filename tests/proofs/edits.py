"""Edits of the standard rules. `MUTANTS` gives each wrong one with a property that it breaks."""

from spec import ChangRoberts, Elected, Election, Reaction, State


class Edit(ChangRoberts):
    """Replaces what one rule does."""

    edited = ""

    def receive(self, me, state, message):
        reaction = super().receive(me, state, message)
        if reaction.rule != self.edited:
            return reaction
        return self.instead(me, state, message)


class ForwardsSmaller(Edit):
    edited = "discard"

    def instead(self, me, state, message):
        return Reaction("discard", state, message)


class DropsLarger(Edit):
    edited = "forward"

    def instead(self, me, state, message):
        if state.participant:
            return Reaction("drop", state)
        return Reaction("forward", State(True, state.leader), message)


class ForwardsWithoutFlag(Edit):
    edited = "forward"

    def instead(self, me, state, message):
        return Reaction("forward", state, message)


class NeverWakes(Edit):
    edited = "replace"

    def instead(self, me, state, message):
        return Reaction("replace", state)


class AlwaysReplaces(Edit):
    edited = "discard"

    def instead(self, me, state, message):
        return Reaction("replace", state, Election(me))


class KeepsFlag(Edit):
    edited = "relay"

    def instead(self, me, state, message):
        return Reaction("relay", State(state.participant, message.id), message)


class AnnouncesForEver(Edit):
    edited = "finish"

    def instead(self, me, state, message):
        return Reaction("finish", State(False, me), message)


class KeepsAnnouncement(Edit):
    edited = "relay"

    def instead(self, me, state, message):
        return Reaction("relay", State(False, message.id))


class StartsAgain(ChangRoberts):
    def can_start(self, me, state):
        return not state.participant


class RecordsItself(Edit):
    edited = "relay"

    def instead(self, me, state, message):
        return Reaction("relay", State(False, me), message)


MUTANTS = {
    ForwardsSmaller: "no-smaller-return",
    DropsLarger: "max-never-suppressed",
    ForwardsWithoutFlag: "announce-once",
    NeverWakes: "termination",
    AlwaysReplaces: "announce-once",
    KeepsFlag: "flag-reset",
    AnnouncesForEver: "termination",
    KeepsAnnouncement: "agreement",
    StartsAgain: "announce-once",
    RecordsItself: "uniqueness",
}


class WinnerKeepsFlag(Edit):
    """Correct, but the flag is cleared later than the invariant says."""

    edited = "win"

    def instead(self, me, state, message):
        return Reaction("win", State(True, me), Elected(me))


class IgnoresLateCandidates(ChangRoberts):
    def receive(self, me, state, message):
        if isinstance(message, Election) and state.leader is not None:
            return Reaction("ignore", state)
        return super().receive(me, state, message)
