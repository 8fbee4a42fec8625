"""What one process does, and what must hold. A protocol file needs only these names."""

from spec.chang_roberts import ChangRoberts, State
from spec.errors import InputError, ProtocolError
from spec.protocol import (
    Elected,
    Election,
    Meaning,
    Message,
    Protocol,
    Reaction,
    Send,
    Setup,
    Status,
    Timer,
    Write,
)

__all__ = [
    "ChangRoberts",
    "Elected",
    "Election",
    "InputError",
    "Meaning",
    "Message",
    "Protocol",
    "ProtocolError",
    "Reaction",
    "Send",
    "Setup",
    "State",
    "Status",
    "Timer",
    "Write",
]
