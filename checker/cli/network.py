"""The commands `ring`, `node` and `resource`."""

import asyncio
import math
import os
import tempfile
from pathlib import Path
from typing import Any

import click

from checker.cli.options import RingCommand, json_option, protocol_options, stacked
from checker.cli.output import remark, show, show_json
from checker.exit_status import exit_status
from checker.network import resource
from checker.network.adapter import ReferenceNode
from checker.network.events import EventLog
from checker.network.host import Host
from checker.network.launcher import ProcessRing
from checker.network.server import Network
from checker.network.storage import Storage
from checker.network.transport import listen
from model.rings import as_ring, format_ring, parse_ids
from model.scenario import Scenario
from model.system import System
from spec.chang_roberts import ChangRoberts
from spec.errors import InputError
from spec.protocol import Elected, Protocol

_RING_TICKS = 60
_PORT = click.IntRange(1, 65535)
_FILE = click.Path(dir_okay=False, path_type=Path)


def _seconds(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0.01 <= value <= 1e8:
        raise InputError(f"--{option.name} is in seconds, from 0.01 up, and not {value}.")
    return value


_ring_option = click.option("--ring", required=True, metavar="IDS", help="The ids, clockwise.")
_log_option = click.option("--log", type=_FILE, help="Append the events here.  [default: stdout]")
_membership_option = click.option(
    "--membership",
    type=click.IntRange(0, 10**6),
    default=0,
    help="The version of the membership. Raise it whenever the ids change.",
)
_first_boot_option = click.option(
    "--first-boot", is_flag=True, help="This process has never run, so create its --storage."
)
_election_options = stacked(
    protocol_options,
    click.option("--initiators", default="all", metavar="IDS", help="Who starts.  [default: all]"),
    click.option(
        "--tick",
        type=float,
        callback=_seconds,
        help="The seconds of a timer of length 1.  [default: 1, or n*n/200 if that is more]",
    ),
)


def _system(protocol: Protocol[Any], ring: str, initiators: str = "all") -> System:
    starters = None if initiators.strip().lower() == "all" else parse_ids(initiators)
    hosted = ReferenceNode() if type(protocol) is ChangRoberts else protocol
    return System(hosted, as_ring(ring), Scenario(initiators=starters))


class _PosixCommand(RingCommand):
    """Nodes are forked and stopped by signals, and Windows can do neither."""

    def invoke(self, ctx: click.Context) -> Any:
        if os.name != "posix":
            raise InputError(f"`{self.name}` needs Linux, macOS or WSL.")
        return super().invoke(ctx)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
def cli() -> None:
    """Elections between OS processes on loopback TCP.

    Without a command: one node that speaks the wire protocol on stdin and stdout.
    """


@cli.command("ring", cls=_PosixCommand, context_settings={"ignore_unknown_options": True})
@click.argument("ids", nargs=-1, required=True)
@_election_options
@click.option(
    "--logs",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for logs and storage.  [default: a new temporary one]",
)
@click.option(
    "--timeout",
    type=float,
    callback=_seconds,
    help=f"Stop after so many seconds.  [default: {_RING_TICKS} ticks; with --stay, never]",
)
@click.option("--stay", is_flag=True, help="Keep running, so that you can kill or pause nodes.")
@json_option
def ring_command(
    ids: tuple[str, ...],
    protocol: Protocol[Any],
    initiators: str,
    tick: float | None,
    logs: Path | None,
    timeout: float | None,
    stay: bool,
    as_json: bool,
) -> int:
    """Start a process for each of IDS, elect, and write a log for each."""
    # Unknown options are let through so that `->` and negative ids can be typed.
    if stray := next((word for word in ids if word.startswith("--") and ">" not in word), None):
        raise click.NoSuchOption(stray)
    system = _system(protocol, " ".join(ids), initiators)
    folder = logs or Path(tempfile.mkdtemp(prefix="ringcheck-"))
    with ProcessRing(system, folder, tick) as ring:
        if stay:
            _stay(ring, timeout or math.inf)
        else:
            ring.settle(timeout or _RING_TICKS * max(1, ring.network.tick))
        verdict, summary = ring.outcome()
    if as_json:
        pids = {id: ring.processes[id].pid for id in system.ring}
        found = {"leader": ring.leader, "summary": summary, "logs": str(folder), "pids": pids}
        show_json({"verdict": verdict, "ring": system.ring, **found})
    else:
        show(f"{protocol.name} on ring {format_ring(system.ring)}, over loopback TCP")
        show(summary, f"The logs are in {folder}")
    return exit_status(verdict)


def _stay(ring: ProcessRing, timeout: float) -> None:
    for name, process in ring.processes.items():
        who = resource.NAME if name is None else f"node {name}"
        remark(f"{who}: pid {process.pid}, port {ring.network.ports[name]}")
    remark(f"The logs are in {ring.folder}. Ctrl-C ends the ring.")
    shown = None
    try:
        for _ in ring.watch(timeout, pauses=True):
            if ring.at_rest and (summary := ring.outcome()[1]) != shown:
                remark(shown := summary)
    except KeyboardInterrupt:
        pass


def _ports(text: str, system: System) -> dict[int | None, int]:
    words = text.replace(",", " ").replace(";", " ").split()
    ports = [int(word) if word.isdecimal() and len(word) < 6 else 0 for word in words]
    n = len(system.ring)
    if len(ports) == 1:
        ports = [ports[0] + index for index in range(n)]
    if not all(1 <= port <= 65535 for port in ports):
        raise InputError(f"--ports {text[:60]}: each port must be a number from 1 to 65535.")
    if not len(ports) == len(set(ports)) == n:
        raise InputError(f"--ports takes one port, or {n} different ones in the order of --ring.")
    return dict(zip(system.ring, ports, strict=True))


@cli.command("node", cls=_PosixCommand, context_settings={"ignore_unknown_options": True})
@click.argument("id", type=int)
@_ring_option
@_membership_option
@click.option(
    "--ports",
    required=True,
    metavar="PORTS",
    help="A port for each id of --ring, or the first of a consecutive run.",
)
@_election_options
@_log_option
@click.option("--storage", type=_FILE, help="Stable storage, for a protocol that has some.")
@_first_boot_option
@click.option("--resource", "resource_port", type=_PORT, help="The guarded resource's port.")
@click.option("--timeout", type=float, callback=_seconds, help="Give up after so many seconds.")
def node_command(
    id: int,
    ring: str,
    membership: int,
    ports: str,
    protocol: Protocol[Any],
    initiators: str,
    tick: float | None,
    log: Path | None,
    storage: Path | None,
    first_boot: bool,
    resource_port: int | None,
    timeout: float | None,
) -> int:
    """Run the node ID alone. It waits for peers that start later.

    A chang-roberts node exits when its part is done. Any other runs until Ctrl-C or SIGTERM.
    """
    system = _system(protocol, ring, initiators)
    if id not in system.members:
        raise InputError(f"{id} is not in the ring {format_ring(system.ring)}.")
    for option, given, needed, what in (
        ("--storage", storage, protocol.defines("stable"), "stable storage"),
        ("--resource", resource_port, protocol.guards_resource, "guarded resource"),
    ):
        if needed and not given:
            raise InputError(f"{protocol.name} needs {option}, for its {what}.")
        if given and not needed:
            raise InputError(f"{protocol.name} has no {what}, so {option} does not apply.")
    if first_boot and not storage:
        raise InputError(f"{protocol.name} has no stable storage, so --first-boot does not apply.")
    addresses = _ports(ports, system)
    if resource_port in addresses.values():
        raise InputError(f"the resource and a node cannot share the port {resource_port}.")
    if resource_port:
        addresses[None] = resource_port
    _require_apart(log, storage)
    network = Network(system, addresses, format_ring(system.ring), tick, membership)
    listener = listen(addresses[id])
    stable = Storage(storage, network, id, first_boot) if storage else None
    last_word = Elected if isinstance(system.protocol, ReferenceNode) else None
    host = Host(network, id, EventLog(log, id), stable, last_word=last_word)
    if asyncio.run(host.serve(listener, timeout)) == "timeout":
        remark(f"Node {id} stopped at the time limit of {timeout:g} s.")
        return exit_status("inconclusive")
    return 0


@cli.command("resource", cls=_PosixCommand)
@_ring_option
@_membership_option
@click.option("--port", type=_PORT, required=True, help="Where it listens.")
@protocol_options
@_log_option
@click.option("--storage", type=_FILE, required=True, help="Where it keeps the highest token.")
@_first_boot_option
def resource_command(
    ring: str,
    membership: int,
    port: int,
    protocol: Protocol[Any],
    log: Path | None,
    storage: Path,
    first_boot: bool,
) -> int:
    """Run the guarded resource that leaders write to, until Ctrl-C or SIGTERM."""
    if not protocol.guards_resource:
        raise InputError(f"{protocol.name} has no guarded resource. Try --protocol fenced-ring.")
    _require_apart(log, storage)
    system = _system(protocol, ring)
    network = Network(system, {None: port}, format_ring(system.ring), version=membership)
    listener = listen(port)
    stable = Storage(storage, network, resource.NAME, first_boot)
    asyncio.run(resource.Resource(network, EventLog(log, resource.NAME), stable).serve(listener))
    return 0


def _require_apart(log: Path | None, storage: Path | None) -> None:
    if log and storage and log.resolve() == storage.resolve():
        raise InputError("--log and --storage must be different files.")
