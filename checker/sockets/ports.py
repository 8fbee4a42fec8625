"""Ports on loopback that stay free until a node binds them."""

import random
import socket
from contextlib import ExitStack, suppress

from checker.network.transport import HOST
from spec.errors import InputError

_PORTS = range(10_000, 32_000)  # below those that the system gives to outgoing connections
_TRIES = 1_000


def reserve(stack: ExitStack) -> socket.socket:
    """A bound socket. The same number in UDP is held too, which keeps other kits off it."""
    for port in random.SystemRandom().sample(_PORTS, _TRIES):
        with suppress(OSError), ExitStack() as both:
            claim = both.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            bound = both.enter_context(socket.socket())
            claim.bind((HOST, port))
            bound.bind((HOST, port))
            stack.push(both.pop_all())
            return bound
    raise InputError(f"no port is free on {HOST}, or too many files are open.")
