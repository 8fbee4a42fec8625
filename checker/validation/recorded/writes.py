"""Takes the resource's log through the model."""

from checker.validation.recorded.comparing import Departure, NotYet, require_same_write
from checker.validation.recorded.entries import LogEntry
from checker.validation.recorded.modelled import ModelledRun, Undecided, improvise
from model.parts.part import RESOURCE, Action
from model.topology import Address
from spec.protocol import Write


class ResourceFollower:
    def __init__(self, run: ModelledRun, orphans: dict[Address, int]) -> None:
        """`orphans` counts, for each link, the first messages whose sender has crashed since."""
        self._run, self._orphans = run, orphans
        self._latest: dict[int | None, tuple[Write, int]] = {}  # by sender, with the life

    def follow(self, entry: LogEntry) -> None:
        if entry.event == "boot":
            self._boot(entry)
        elif "token" in entry.fields:
            self._write(entry)

    def _boot(self, entry: LogEntry) -> None:
        run, stored = self._run, entry.fields.get("highest", 0)
        if stored == (highest := run.agenda.values[RESOURCE]):
            return
        if entry.life == 1:
            raise Undecided(f"{entry.place}: the storage is from a run that is not in these logs.")
        what = f"comes up with the highest token {stored}, and had stored {highest}"
        if stored < highest:
            raise Departure(entry, "storage", what)
        # It was killed between storing a token and logging it.
        for link in (Address("write-link", None, id) for id in run.system.ring):
            if self._bring_forward(link, Write(stored)):
                run.do("write", None, Action("write", None, Write(stored), link.sender).__eq__)
                self._latest[link.sender] = Write(stored), entry.life - 1
                return
        raise NotYet(entry, "storage", what)

    def _write(self, entry: LogEntry) -> None:
        run, sender, write = self._run, entry.fields["from"], Write(entry.fields["token"])
        action, link = Action("write", None, write, sender), Address("write-link", None, sender)
        fresh = sender in run.system.members and self._bring_forward(link, write)
        latest, life = self._latest.get(sender, (None, 0))
        if not fresh and not (latest == write and life < entry.life):
            what = f"gets the token {write.token} from {sender}, which is not its next write"
            raise NotYet(entry, "link", what)
        step = run.agenda.option(action) if fresh else improvise(run.agenda, action)[0]
        assert step is not None
        require_same_write(run, entry, step)
        run.take(step, improvised=not fresh)
        self._latest[sender] = write, entry.life

    def _bring_forward(self, link: Address, write: Write) -> bool:
        """Whether the write is next on the link, once those that a crash has lost are gone."""
        waiting = self._run.link(link).messages[: self._orphans[link] + 1]
        if write not in waiting:
            return False
        for lost in waiting[: waiting.index(write)]:
            (step,) = improvise(self._run.agenda, Action("loss", None, lost, link.sender))
            self._run.take(step, improvised=True)
        self._orphans[link] = max(0, self._orphans[link] - waiting.index(write) - 1)
        return True
