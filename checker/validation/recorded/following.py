"""Merges the logs into one run of the model.

Each log keeps its own order, and a receipt waits for its send. The clock only picks among the
entries that the model allows next, so a wrong clock cannot make a step possible.
"""

from collections import defaultdict, deque
from contextlib import suppress
from math import inf, nextafter

from checker.network.events import UNKNOWING, effect_lines
from checker.validation.recorded.comparing import (
    Departure,
    NotYet,
    chosen,
    require_effects,
    require_same_step,
    shown,
)
from checker.validation.recorded.entries import CLOSINGS, LogEntry, Owner, Recording, as_text
from checker.validation.recorded.foresight import Foresight
from checker.validation.recorded.inputs import InputFinder, on_link
from checker.validation.recorded.lives import CRASH, with_crashes
from checker.validation.recorded.modelled import ModelledRun, Undecided, improvise
from checker.validation.recorded.writes import ResourceFollower
from model.parts.part import Action
from model.parts.step import Step
from model.topology import Address
from model.values import to_json
from spec.protocol import Message

_HEARTBEAT_SECONDS = 1  # how long a step is held back for a heartbeat that was sent before it
_INPUTS = "deliver", "heartbeat", "early-timeout", "loss-noticed", "start"


class LogFollower:
    def __init__(self, run: ModelledRun, recording: Recording) -> None:
        self.run = run
        self.logs: dict[Owner, deque[LogEntry]] = with_crashes(recording, run.system.ring)
        self.causes: list[LogEntry] = []  # of each step of the run
        self._foresight = Foresight(run.system.topology, recording)
        self._inputs = InputFinder(run, self._foresight)
        self._resource = ResourceFollower(run, self._inputs.orphans)
        self._beats: dict[int, dict[str, Message]] = defaultdict(dict)  # all that each has had
        self._beating = run.system.protocol.defines("heartbeat")

    def follow(self) -> None:
        """Raises `Departure` or `Undecided` where the run cannot go on."""
        for id in self.run.system.ring:
            self._note_beat(id)
            if id not in self.logs:
                self.run.do("crash", id)
        while heads := [log[0] for log in self.logs.values() if log]:
            heads.sort(key=self._turn)
            if self._advance(heads, patient=True) and (stuck := self._advance(heads, False)):
                raise min(stuck, key=lambda each: each.entry.time)
        for link, _ in list(self.run.agenda.links()):
            if link.kind == "link":
                self._inputs.lose(link)
        self._drop_mail_for_the_dead()

    def _advance(self, heads: list[LogEntry], patient: bool) -> list[NotYet]:
        """Takes the first entry that can be taken. If none can, returns why."""
        reasons = []
        for entry in heads:
            try:
                self._take(entry, patient)
            except NotYet as reason:
                reasons.append(reason)
                continue
            finally:
                self.causes += [entry] * (len(self.run.actions) - len(self.causes))
            self.logs[entry.owner].popleft()
            if entry.event != CRASH:
                self._foresight.passed(entry)
            return []
        return reasons

    def _turn(self, entry: LogEntry) -> float:
        """In the model a heartbeat takes no time, so it must arrive before its sender moves on."""
        run, me = self.run, entry.owner
        if not self._beating or me is None or run.condition(me) == "down":
            return entry.time
        if entry.event == CRASH:
            log = self.logs[me]
            until = log[1].time if len(log) > 1 else inf
        elif entry.effects or entry.fields.get("epoch") not in (None, run.status(me).epoch):
            until = entry.time + _HEARTBEAT_SECONDS
        else:
            return entry.time
        beat, times = as_text(run.ask("heartbeat", me)), [entry.time]
        for peer in run.system.ring:
            link = run.system.topology.link(me, peer)
            receipts = self._foresight.coming("receive", link)
            is_behind = entry.event != CRASH and receipts and not run.link(link).messages
            last = min(until, receipts[0].time) if is_behind else until
            for each in self._foresight.coming("heartbeat", link):
                if each.time > last or each.text != beat:
                    break
                times.append(nextafter(each.time, inf))
        return max(times)

    def _take(self, entry: LogEntry, patient: bool) -> None:
        run, me = self.run, entry.owner
        if me is None:
            self._resource.follow(entry)
        elif entry.event == CRASH:
            self._crash(me)
        elif entry.event == "boot":
            self._boot(me, entry)
        else:
            run.do("resume", me)
            if entry.event in CLOSINGS:
                require_effects(entry, "exit", ())
            elif entry.event == "heartbeat":
                self._heartbeat(me, entry, patient)
            else:
                self._step(me, entry)
        if me is not None:
            self._note_beat(me)

    def _note_beat(self, id: int) -> None:
        beating = self._beating and self.run.condition(id) != "down"
        if beating and (beat := self.run.ask("heartbeat", id)) is not None:
            self._beats[id][as_text(beat)] = beat

    def _step(self, me: int, entry: LogEntry) -> None:
        run, inputs = self.run, self._inputs
        if run.condition(me) == "down":
            steps = run.steps("recover", me)
        elif entry.event == "recover":
            raise Departure(entry, "boot", "recovers, and has not just come up")
        else:
            if entry.event == "timeout":
                self._drop_mail_for_the_dead()
            find = {
                "start": inputs.start,
                "receive": inputs.receipt,
                "send-failed": inputs.failure,
                "timeout": inputs.timeout,
            }
            steps = find[entry.event](entry)
        step = chosen(entry, steps)
        try:
            require_same_step(
                run, entry, step, named=step.kind != "recover" or entry.event != "start"
            )
        except Departure as error:
            if entry.event == "recover" and entry.life == 1:
                why = "the storage is from a run that is not in these logs"
                raise Undecided(f"{entry.place}: {why}.") from error
            raise
        run.take(step)

    def _heartbeat(self, me: int, entry: LogEntry, patient: bool) -> None:
        run, link, sender = self.run, self._inputs.link(entry), entry.fields["from"]
        what = f"hears {shown(entry.fields['message'])}"
        if (beat := self._beats[sender].get(entry.text)) is None or sender == me:
            raise NotYet(entry, "link", f"{what}, which {sender} has not sent")
        action = Action("heartbeat", me, beat, sender)
        if run.condition(sender) != "down" and run.ask("heartbeat", sender) == beat:
            run.do("resume", sender)
            self._inputs.lose(link)
        steps = run.steps("heartbeat", me, lambda other: other.whole == action)
        if late := not steps:
            behind = self.logs.get(sender)
            if patient and behind and behind[0].time < entry.time and behind[0].event != CRASH:
                raise NotYet(entry, "link", f"{what} too early")
            if not (steps := improvise(run.agenda, action)):
                raise Departure(entry, "heartbeat", f"{what} and logs a step, but nothing changes")
        step = chosen(entry, steps)
        require_same_step(run, entry, step)
        run.take(step, improvised=late)

    def _boot(self, me: int, entry: LogEntry) -> None:
        """One that has no storage comes up as at the outset, and logs no `recover`."""
        run, log = self.run, self.logs[me]
        following = log[1] if len(log) > 1 and log[1].life == entry.life else None
        if following and following.event == "recover":
            require_effects(entry, "boot", ())
            return
        part = run.system.parts[Address("process", me)]
        initial = part.initial().state
        status = run.system.handlers.ask("status", me, initial)
        if (following is None or following.event == CRASH) and not entry.effects:
            return  # it was killed as it came up
        require_effects(entry, "boot", effect_lines(UNKNOWING, status, ()))
        if run.condition(me) != "down":
            return
        steps = run.steps("recover", me)
        for step in steps:
            if not step.sends and step.changes[Address("process", me)].state == initial:
                run.take(step)
                return
        if run.system.protocol.defines("stable"):
            raise Departure(entry, "storage", "comes up afresh, and has lost what it had stored")
        if following and following.event == "start":
            with suppress(Departure):  # the start may be just what the model does on coming up
                require_same_step(run, following, chosen(following, steps), named=False)
                return
        raise Undecided(f"{entry.place}: the node comes up afresh, and not through `recover`.")

    def _crash(self, me: int) -> None:
        run = self.run
        if run.condition(me) == "down":
            return
        recovery = next((x for x in self.logs[me] if x.event not in (CRASH, "boot")), None)
        if recovery and recovery.event == "recover" and recovery.life > 1:
            self._take_unlogged_step(me, recovery)
        run.do("crash", me)
        topology = run.system.topology
        for link, value in run.agenda.links():
            if (link.sender if link.id is None else topology.sender_on(link)) == me:
                self._inputs.orphans[link] = len(value.messages)

    def _take_unlogged_step(self, me: int, recovery: LogEntry) -> None:
        """A step is stored before it is logged, so a kill in between leaves one that no log has."""
        run = self.run
        if self._recovers_as_logged(me, recovery, None):
            return
        run.do("resume", me)
        for link, _ in list(run.agenda.links()):
            if link.id == me and not self._foresight.coming("receive", link):
                self._inputs.lose(link)
        for step in (step for kind in _INPUTS for step in run.steps(kind, me)):
            if self._recovers_as_logged(me, recovery, step):
                run.take(self._leaving_the_message(step))
                return
        for sender, beats in self._beats.items():
            for beat in beats.values() if sender != me else ():
                for step in improvise(run.agenda, Action("heartbeat", me, beat, sender)):
                    if self._recovers_as_logged(me, recovery, step):
                        run.take(step, improvised=True)
                        return
        epoch = shown(recovery.fields["epoch"])
        raise NotYet(recovery, "storage", f"recovers in epoch {epoch}, and not as it had stored")

    def _leaving_the_message(self, step: Step) -> Step:
        """What was never acknowledged stays with its sender, to come again or to fail."""
        if step.kind != "deliver":
            return step
        link = next(address for address in step.changes if address.kind == "link")
        soon = (self._foresight.coming(event, link) for event in ("receive", "send-failed"))
        if any(each and each[0].text == as_text(step.action.message) for each in soon):
            return self.run.agenda.option(step.action._replace(kind="duplicate")) or step
        self._inputs.left(link)
        return step

    def _recovers_as_logged(self, me: int, recovery: LogEntry, after: Step | None) -> bool:
        trial = self.run.agenda.copy()
        if after:
            trial.take(after)
        trial.take(next(trial.possible("crash", me)))
        stored = to_json(trial.process(me).state)
        if recovery.fields.get("stored", stored) != stored:
            return False
        try:
            require_same_step(
                self.run, recovery, chosen(recovery, list(trial.possible("recover", me)))
            )
        except Departure:
            return False
        return True

    def _drop_mail_for_the_dead(self) -> None:
        run = self.run
        for link, value in list(run.agenda.links()):
            if value.messages and link.id is not None and not self.logs.get(link.id):
                while run.condition(link.id) == "down" and run.do(
                    "deliver", link.id, on_link(link)
                ):
                    self._inputs.left(link)
