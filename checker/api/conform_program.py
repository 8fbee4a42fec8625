"""`conform --program`: real rings of an unmodified socket program."""

import asyncio
import os
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from pathlib import Path
from string import Template

from checker.conformance.strays import MARK, Descendants
from checker.sockets.campaign import Campaign
from checker.sockets.findings import findings_of
from checker.sockets.idleness import ProcessGroups
from checker.sockets.reading import ProgramReader
from checker.sockets.recording import Judging, RecordedRun
from checker.sockets.result import DEFAULT_TIMEOUT, SocketResult
from checker.sockets.ring_run import Bench, RingSeen
from checker.sockets.schedules import LinkSchedule, RingCase, goals
from checker.validation.description import ProgramDescription, read_description
from model.arguments import checked
from model.files.copying import copy_into
from model.rings import Ring, as_ring
from model.scenario import as_names
from spec.errors import InputError, unknown_name
from spec.properties import MAXIMALITY

DEFAULT_N, MAX_N = 4, 5
IDS = 9, 10, 25, 100, 1000  # as text they rank otherwise
_NAMES = "id", "port", "next_port", "position", "n"
_BUILD_SECONDS, _SHOWN = 120, 3000


@checked()
def conform_program(
    description: str | os.PathLike[str],
    *,
    folder: str | os.PathLike[str] | None = None,
    n: int | None = None,
    ring: str | Iterable[int] | None = None,
    schedule: str | None = None,
    smallest_wins: bool = False,
    skip: str | Iterable[str] = (),
    timeout: float = DEFAULT_TIMEOUT,
    time_limit: float = 300,
    on_progress: Callable[[int], None] | None = None,
) -> SocketResult:
    """`folder` holds the program, if that is not beside its description."""
    began, given = time.monotonic(), None if ring is None else as_ring(ring)
    described, reader, judging = prepare(description, smallest_wins, skip)
    if not (0 < timeout <= 3600 and 0 < time_limit <= 7 * 24 * 3600):
        raise InputError("--timeout and --time-limit are seconds: more than 0, and at most a week.")
    wanted, takes_ids = _goals(n, given, schedule, smallest_wins), "id" in _names_in(described)

    def ids_for(ranks: Ring) -> Ring | None:
        pool = sorted(given or IDS[: len(ranks)], reverse=smallest_wins)
        return tuple(pool[rank - 1] for rank in ranks) if takes_ids else None

    descendants = Descendants()
    with tempfile.TemporaryDirectory(prefix="ringcheck-", ignore_cleanup_errors=True) as scratch:
        try:
            (master := Path(scratch, "program")).mkdir()
            copy_into(
                Path(description).absolute().parent if folder is None else Path(folder), master
            )
            _build(described, master, descendants.mark)
            limits = timeout + 1, began + time_limit
            bench = Bench(described, reader, master, descendants.mark, *limits, ProcessGroups())
            record = lambda seen: _best_recordings([seen], judging)[0][0]  # noqa: E731
            campaign = Campaign(bench, wanted, ids_for, record, on_progress or (lambda _: None))
            asyncio.run(campaign.run())
        finally:
            descendants.kill()
    runs, notes = _best_recordings(campaign.seen, judging)
    about = os.fspath(description), described.command, judging
    return SocketResult(
        *about, runs, len(campaign.missing), notes, time.monotonic() - began, timeout
    )


def prepare(
    description: str | os.PathLike[str], smallest_wins: bool = False, skip: str | Iterable[str] = ()
) -> tuple[ProgramDescription, ProgramReader, Judging]:
    """All that can be checked before anything runs."""
    if os.name != "posix":
        raise InputError("the conformance kit needs Linux, macOS or WSL.")
    described = read_description(description)
    names = _names_in(described)
    if not described.command.strip():
        raise InputError(f"{description} has no `command`, which runs one node.")
    if strangers := [name for name in names if name not in _NAMES and name.islower()]:
        raise unknown_name("name after $", strangers[0], _NAMES)
    if lacking := [name for name in ("port", "next_port") if name not in names]:
        raise InputError(
            f"{description} never gives a node its ${lacking[0]}, in `command` or [files]."
        )
    if strays := [x for x in described.files if Path(x).is_absolute() or ".." in Path(x).parts]:
        raise InputError(
            f"[files] are written into the node's folder, and {strays[0]} is outside it."
        )
    reader = ProgramReader(described.read)
    judging = Judging(described.exits, reader.shows_leaders, smallest_wins, as_names(skip))
    known = [each.name for each in judging.properties]
    if strangers := [name for name in judging.skip if name not in known]:
        raise unknown_name("property to skip", strangers[0], known)
    return described, reader, judging


def _names_in(described: ProgramDescription) -> set[str]:
    texts = described.command, described.stdin, *described.files, *described.files.values()
    return {name for text in texts for name in Template(text).get_identifiers()}


def _goals(
    n: int | None, ring: Ring | None, schedule: str | None, smallest_wins: bool
) -> dict[Hashable, RingCase]:
    if ring is not None and n is not None:
        raise InputError("--ring names one ring, so it does not go with --n.")
    size = len(ring) if ring else DEFAULT_N if n is None else n
    if not 2 <= size <= MAX_N:
        raise InputError(f"real rings have 2 to {MAX_N} nodes, and not {size}.")
    if ring is None and schedule is None:
        return dict(goals(size))
    worst_first = sorted(ring or range(size), reverse=smallest_wins)
    ranks = tuple(worst_first.index(id) + 1 for id in ring or range(size))
    case = RingCase(ranks, LinkSchedule.parse(schedule or "together", size))
    return {case: case}


def _build(described: ProgramDescription, folder: Path, mark: str) -> None:
    if not described.build:
        return
    with tempfile.TemporaryFile(dir=folder.parent) as log:
        status = None
        with suppress(subprocess.TimeoutExpired):
            status = subprocess.run(
                ["sh", "-c", described.build],
                cwd=folder,
                env=os.environ | {MARK: mark},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                timeout=_BUILD_SECONDS,
            ).returncode
        if status != 0:
            log.seek(0)
            how = f"takes over {_BUILD_SECONDS} s" if status is None else "fails"
            raise InputError(f"the build {how}:\n{log.read(_SHOWN).decode(errors='replace')}")


def _best_recordings(seen: list[RingSeen], judging: Judging) -> tuple[list[RecordedRun], list[str]]:
    """Java ranks UUIDs as two signed numbers, which is an order as good as that of their text."""
    runs = [RecordedRun(each, judging) for each in seen]
    if any(MAXIMALITY.name in findings_of(run) for run in runs):
        with suppress(ValueError):
            signed = [
                RecordedRun(each, judging._replace(text_order=_as_java_does)) for each in seen
            ]
            if not any(MAXIMALITY.name in findings_of(run) for run in signed):
                return signed, ["It ranks UUIDs as Java does, by two signed numbers."]
    return runs, []


def _as_java_does(text: str) -> int:
    return uuid.UUID(text).int ^ (1 << 127 | 1 << 63)
