"""The environment: keeps the budgets, and makes the changes that concern the whole ring."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

from model.parts.part import AFTER_THE_END, Action, Effect, Move, Outcome, Part
from model.scenario import Budgets
from model.setting import Setting
from model.topology import Address
from spec.facts import Fact, Is
from spec.protocol import LEFT, Message

Effects = list[tuple[Address, Effect]]


class Environment(NamedTuple):
    budgets: Budgets
    sides: tuple[tuple[int, ...], ...]  # the ring, or the pieces that it has split into
    waiting: frozenset[int] = frozenset()  # outside, and may yet join
    left: frozenset[int] = frozenset()
    version: int = 0

    def spending(self, fault: str) -> "Environment | None":
        budgets = dict(self.budgets)
        if not budgets.get(fault):
            return None
        budgets[fault] -= 1
        return self._replace(budgets=tuple(budgets.items()))

    def inside(self, ids: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(id for id in ids if id not in self.waiting and id not in self.left)


def _process(id: int, kind: str, payload: object = None) -> tuple[Address, Effect]:
    return Address("process", id), Effect(kind, payload)


class EnvironmentPart(Part[Environment]):
    def __init__(self, setting: Setting, leftovers: Sequence[Message]) -> None:
        self.setting, self.leftovers = setting, leftovers
        # Rings share their parts where they can, and then no value may hold the order.
        self.ring = setting.ring if setting.depends_on_order else tuple(sorted(setting.ring))

    def initial(self) -> Environment:
        scenario = self.setting.scenario
        others = ("premature", scenario.premature), ("next-election", scenario.elections - 1)
        starts = (("start", 1),) if scenario.start == "one" else ()
        return Environment(scenario.faults + others + starts, (self.ring,))

    def react(self, value: Environment, effect: Effect) -> Outcome | None:
        spent = value.spending(effect.payload)
        return spent and Outcome(spent)

    def facts(self, value: Environment) -> Iterator[Fact]:
        for (fault, left), (_, budget) in zip(value.budgets, self.initial().budgets, strict=True):
            if left < budget:
                yield Fact(Is.STRUCK, fault=fault)

    def moves(self, value: Environment) -> Iterator[Move]:
        for fault, changes in (
            ("join", self._absences),
            ("duplicate-ids", self._renamings),
            ("stale", self._leftovers),
            ("partition", self._partitions),
            ("leave", self._departures),
        ):
            if spent := value.spending(fault):
                for action, after, effects in changes(spent):
                    yield Move(action, Outcome(after, tuple(effects)))
        for id in sorted(value.waiting):
            after = value._replace(waiting=value.waiting - {id}, version=value.version + 1)
            action, briefings = Action("join", id), self._briefings(after, "membership")
            yield Move(action, Outcome(after, (*briefings, _process(id, "join", action))))
        if len(value.sides) > 1:
            after = value._replace(sides=(self.ring,))
            links = self.setting.topology.links() if self.setting.topology.addressed else []
            effects = [*((link, Effect("heal")) for link in links), *self._splits(after)]
            yield Move(Action("heal"), Outcome(after, tuple(effects)))
        if spent := value.spending("next-election"):
            again = tuple(_process(id, "next-election") for id in sorted(self.ring))
            renewed = tuple((x, 1 if x == "start" else left) for x, left in spent.budgets)
            spent = spent._replace(budgets=renewed)
            yield Move(Action("next-election"), Outcome(spent, again), AFTER_THE_END)

    def _at_the_outset(self) -> Effects:
        return [_process(id, "require-untouched") for id in sorted(self.ring)]

    def _is_as_built(self, now: Environment) -> bool:
        """Whether the ring can still be set up differently: nothing has rearranged or reused it."""
        elections_left = dict(now.budgets)["next-election"]
        first_election = elections_left == self.setting.scenario.elections - 1
        return first_election and now.version == 0 and len(now.sides) == 1

    def _excuses(self, id: int) -> Effects:
        """Tells all that `id` need not win, if any property of a step would blame them for that."""
        judged = self.setting.judge.minds_the_best
        return [_process(each, "excuse", id) for each in sorted(self.ring)] if judged else []

    def _absences(self, now: Environment) -> Iterator[tuple[Action, Environment, Effects]]:
        members = now.inside(self.ring)
        if len(members) > 1 and self._is_as_built(now):
            for id in members:
                after = now._replace(waiting=now.waiting | {id})
                effects = [_process(id, "absent"), *self._briefings(after, "reset")]
                yield (
                    Action("absent", id),
                    after,
                    self._at_the_outset() + effects + self._excuses(id),
                )

    def _renamings(self, now: Environment) -> Iterator[tuple[Action, Environment, Effects]]:
        if self._is_as_built(now):
            for id, twin in permutations(sorted(now.inside(self.ring)), 2):
                effects = [*self._at_the_outset(), _process(id, "rename", twin)]
                yield Action("duplicate-ids", id, peer=twin), now, effects + self._excuses(id)

    def _leftovers(self, now: Environment) -> Iterator[tuple[Action, Environment, Effects]]:
        for link in self.setting.topology.links():
            # Its sender has long stopped waiting for an acknowledgement.
            forgotten = [(link, Effect("abandon"))] if self.setting.protocol.acknowledged else []
            if self.setting.topology.is_wire(link):
                for message in self.leftovers:
                    effects = [*self._at_the_outset(), (link, Effect("push", message)), *forgotten]
                    yield (
                        Action("stale", link.id, message, link.sender, via=link.side),
                        now,
                        effects,
                    )

    def _departures(self, now: Environment) -> Iterator[tuple[Action, Environment, Effects]]:
        members = now.inside(self.ring)
        for id in members if len(members) > 1 else ():
            after = now._replace(left=now.left | {id}, version=now.version + 1)
            effects = [_process(id, "leave"), *self._briefings(after, "membership")]
            yield Action("leave", id), after, effects + self._excuses(id)

    def _partitions(self, now: Environment) -> Iterator[tuple[Action, Environment, Effects]]:
        for whole in now.sides:
            others = [side for side in now.sides if side != whole]
            for size in range(1, len(whole)):
                for side in combinations(whole[1:], size):
                    rest = tuple(id for id in whole if id not in side)
                    if now.inside(side) and now.inside(rest):
                        after = now._replace(sides=tuple(sorted([*others, side, rest])))
                        effects = self._severed(now.inside(whole), side) + self._splits(after)
                        yield Action("partition", side=side), after, effects

    def _severed(self, ring: tuple[int, ...], side: tuple[int, ...]) -> Effects:
        if self.setting.topology.addressed:
            pairs, kind = list(permutations(self.ring, 2)), "sever"
        else:  # the link stays, with a new sender, and loses what was on it
            pairs, kind = list(zip(ring, ring[1:] + ring[:1], strict=True)), "clear"
        topology = self.setting.topology
        crossing = [pair for pair in pairs if (pair[0] in side) != (pair[1] in side)]
        links = [topology.link(sender, to) for sender, to in crossing]
        links += [topology.link(to, sender, LEFT) for sender, to in crossing if topology.two_way]
        return [(link, Effect(kind)) for link in links]

    def _splits(self, now: Environment) -> Effects:
        """Tells each process its neighbours on its own side, and whether that is a minority."""
        effects = []
        for side in map(now.inside, now.sides):
            small = 2 * len(side) <= len(now.inside(self.ring))
            minority = small and self.setting.protocol.needs_majority
            for place, id in enumerate(side):
                neighbours = self._named(id, side[place - 1], side[(place + 1) % len(side)])
                effects.append(_process(id, "split", (*neighbours, minority)))
        return effects

    def _named(self, id: int, before: int, after: int) -> tuple[int | None, int | None]:
        """The neighbours as a process first has them, so that a healed ring is the same state."""
        topology = self.setting.topology
        if topology.addressed:
            return None, None if self.setting.protocol.knows == "members" else after
        rewired = topology.two_way and before != topology.predecessor[id]
        return before if rewired else None, None if after == topology.successor[id] else after

    def _briefings(self, now: Environment, kind: str) -> Effects:
        members = now.inside(self.ring)
        effects = []
        for id in members:
            setup, _ = self.setting.topology.briefing(id, members)
            effects.append(_process(id, kind, setup._replace(version=now.version)))
        return effects + self._splits(now)
