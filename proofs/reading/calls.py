"""Calls handlers under watch, so that whatever cannot be read is refused with its line."""

import gc
import sys
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any

from proofs.reading.audit import Audit, is_trusted
from proofs.reading.symbols import Unsupported
from spec.errors import ProtocolError
from spec.protocol import Protocol


class Unreadable(ProtocolError):
    """The protocol may be right or wrong, but its rules cannot be read symbolically."""

    def __init__(self, place: str, reason: str) -> None:
        super().__init__(f"{place}: this cannot be read for a proof: {reason}.")


def _place(frame: FrameType, line: int | None) -> str:
    return f"{frame.f_code.co_filename}, line {line}"


class Calls:
    def __init__(self, protocol: Protocol[Any], has_sets: bool = False) -> None:
        self.protocol = protocol
        self.place = type(protocol).__name__  # the line at which the last handler returned
        self._audit = Audit(protocol, has_sets)

    def __call__(self, handler: str, *arguments: object) -> Any:
        outer_trace, collecting = sys.gettrace(), gc.isenabled()
        gc.disable()  # a finaliser would look like a part of the handler
        sys.settrace(self._entered)
        try:
            return getattr(self.protocol, handler)(*arguments)
        except Unreadable:
            raise
        except (Exception, SystemExit) as error:
            raise self._refusal(error) from None
        finally:
            sys.settrace(outer_trace)
            if collecting:
                gc.enable()

    def _entered(self, frame: FrameType, *_: object) -> Callable[..., Any] | None:
        if is_trusted(frame):
            return None
        if objection := self._audit.objection(frame):
            raise Unreadable(_place(frame, objection[0]), objection[1])
        frame.f_trace_lines = False
        return self._left

    def _left(self, frame: FrameType, *_: object) -> Callable[..., Any]:
        self.place = _place(frame, frame.f_lineno)
        return self._left

    def _refusal(self, error: BaseException) -> Unreadable:
        frames = traceback.walk_tb(error.__traceback__)
        places = [_place(frame, line) for frame, line in frames if not is_trusted(frame)]
        reason = (
            str(error) if isinstance(error, Unsupported) else f"it raises {type(error).__name__}"
        )
        if not isinstance(error, Unsupported) and all(type(arg) is str for arg in error.args):
            reason += f" ({error})" if error.args else ""
        return Unreadable(places[-1] if places else self.place, reason)

    def place_of(self, attribute: str) -> str:
        """The line at which the protocol's class sets an attribute."""
        import inspect
        import linecache

        owner = next(kind for kind in type(self.protocol).__mro__ if attribute in vars(kind))
        file = inspect.getfile(owner)
        lines = [line.strip() for line in linecache.getlines(file)]
        inside = False
        for number, line in enumerate(lines, 1):
            inside |= line.startswith(f"class {owner.__name__}")
            if inside and line.startswith(attribute):
                return f"{file}, line {number}"
        return file
