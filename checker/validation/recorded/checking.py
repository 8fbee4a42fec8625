"""The verdict on the runner's own logs."""

from checker.validation.recorded.recognising import OwnLogs
from checker.validation.result import Validation
from model.rings import Ring
from spec.errors import InputError


def check_own_logs(
    own: OwnLogs, ring: Ring | None, channel: str, ending: str, skip: tuple[str, ...]
) -> Validation:
    raise InputError(
        "validate covers runs without restarts, of protocols in which a process sends only to its "
        f"successor, knows only its own id and has no timers. {own.protocol.name} is not one."
    )
