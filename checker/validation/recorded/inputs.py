"""Finds the model's step for a logged input, after the unlogged faults that it implies."""

from collections import defaultdict
from collections.abc import Callable
from itertools import islice, takewhile

from checker.validation.recorded.comparing import Departure, NotYet, shown
from checker.validation.recorded.entries import LogEntry, as_text
from checker.validation.recorded.foresight import Foresight, link_of
from checker.validation.recorded.modelled import ModelledRun
from model.parts.part import Action
from model.parts.step import Step
from model.topology import Address


def on_link(link: Address) -> Callable[[Action], bool]:
    return lambda action: (action.peer, action.via) == (link.sender, link.side)


class InputFinder:
    """Each method returns the steps that differ only in the handler's choice."""

    def __init__(self, run: ModelledRun, foresight: Foresight) -> None:
        self._run, self._foresight = run, foresight
        # How many of the first messages on a link may be lost: nobody would send them again.
        self.orphans: dict[Address, int] = defaultdict(int)

    def link(self, entry: LogEntry) -> Address:
        if link := link_of(self._run.system.topology, entry):
            return link
        raise Departure(entry, "ring", "uses a link that the ring does not have")

    def _held(self, link: Address) -> list[str]:
        return [as_text(message) for message in self._run.link(link).messages]

    def _given_up(self, link: Address) -> int:
        if self._run.system.protocol.acknowledged:
            return len(self._run.link(link).abandoned)
        return self.orphans[link]

    def lose(self, link: Address, count: int | None = None) -> None:
        """By default, all that can be lost."""
        for _ in range(self._given_up(link) if count is None else count):
            self._run.do("loss", link.id, on_link(link))
            self.left(link)

    def left(self, link: Address) -> None:
        self.orphans[link] = max(0, self.orphans[link] - 1)

    def start(self, entry: LogEntry) -> list[Step]:
        if steps := self._run.steps("start", entry.owner):
            return steps
        raise Departure(entry, "start", "starts, and the protocol does not let it start now")

    def receipt(self, entry: LogEntry) -> list[Step]:
        link = self.link(entry)
        reachable = self._held(link)[: self._given_up(link) + 1]
        if entry.text not in reachable:
            message, sender = shown(entry.fields["message"]), entry.fields["from"]
            raise NotYet(entry, "link", f"receives {message}, which {sender} has not sent it next")
        self.lose(
            link, self._copy_taken(link, [n for n, x in enumerate(reachable) if x == entry.text])
        )
        stays = self._fails_later(link, entry) or self._comes_again(link, entry)
        if not stays:
            self.left(link)
        return self._run.steps("duplicate" if stays else "deliver", entry.owner, on_link(link))

    def _copy_taken(self, link: Address, places: list[int]) -> int:
        """Of equal messages it is the last, unless later receipts need those before it."""
        held, taken = self._held(link), places[-1]
        for place in reversed(places[:-1]):
            later = islice(self._foresight.coming("receive", link), 1, None)
            if self._foresight.needs(later, link, held[place + 1 :], held[taken + 1 :]):
                taken = place
        return taken

    def _fails_later(self, link: Address, receipt: LogEntry) -> bool:
        """Its acknowledgement came too late."""
        failures = self._foresight.coming("send-failed", link)
        if self._given_up(link) or not failures or failures[0].text != receipt.text:
            return False
        held = self._held(link)
        same_life = takewhile(lambda each: each.life == failures[0].life, failures)
        return self._foresight.needs(same_life, link, held, held[1:])

    def _comes_again(self, link: Address, receipt: LogEntry) -> bool:
        """The receiver crashed before it had acknowledged."""
        receipts = self._foresight.coming("receive", link)  # the first is this one
        if len(receipts) < 2 or receipts[1].life == receipt.life:
            return False
        held = self._held(link)
        return self._foresight.needs(islice(receipts, 1, None), link, held, held[1:])

    def failure(self, entry: LogEntry) -> list[Step]:
        run, link = self._run, self.link(entry)
        held, turn = self._held(link), self._given_up(link)
        if not run.system.protocol.acknowledged or held[turn : turn + 1] != [entry.text]:
            message = shown(entry.fields["message"])
            raise NotYet(entry, "link", f"gives up {message}, which it is not waiting for")
        receipts = self._foresight.coming("receive", link)
        stays = self._foresight.needs(receipts, link, held, held[:turn] + held[turn + 1 :])
        if link.id != entry.owner:
            run.do("pause", link.id)  # one that does not answer in time is as good as paused
        kinds = ("overdue", "early-send-failed") if stays else ("send-failed", "loss-noticed")
        return self._first(kinds, entry, lambda action: action.peer == link.id)

    def timeout(self, entry: LogEntry) -> list[Step]:
        run, name, watched = self._run, entry.fields["timer"], entry.fields["watches"]
        assert entry.owner is not None
        if (name, watched) not in [(x.name, x.watches) for x in run.ask("timers", entry.owner)]:
            raise Departure(entry, "timer", f"has the timer {shown(name)} fire, which is not armed")
        slow = {watched}
        if watched is None and not run.system.protocol.acknowledged:
            slow = {step.process for step in run.agenda.due() if step.kind == "deliver"}
        for id in sorted(run.system.members.intersection(slow) - {entry.owner}):
            run.do("pause", id)
        kinds = "timeout", "early-timeout"
        return self._first(kinds, entry, lambda x: (x.timer, x.peer) == (name, watched))

    def _first(
        self, kinds: tuple[str, ...], entry: LogEntry, fits: Callable[[Action], bool]
    ) -> list[Step]:
        """The kinds are in the order of how little they assume. The last is always possible."""
        return next(steps for kind in kinds if (steps := self._run.steps(kind, entry.owner, fits)))
