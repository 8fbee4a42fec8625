"""A program's description: how to run one node, and how to read what it sends and writes."""

import os
import tomllib
from pathlib import Path

import msgspec

from model.files.text import read_text
from spec.errors import InputError, unknown_name

_MAX_BYTES = 1_000_000


class Reading(msgspec.Struct, frozen=True):
    wire: list[str] | str = []
    log: list[str] | str = []
    rename: dict[str, str] = {}

    @property
    def wire_patterns(self) -> list[str]:
        return [self.wire] if isinstance(self.wire, str) else self.wire

    @property
    def log_patterns(self) -> list[str]:
        return [self.log] if isinstance(self.log, str) else self.log


class ProgramDescription(msgspec.Struct, frozen=True):
    command: str = ""
    build: str = ""  # runs once, before any node
    stdin: str = ""
    exits: bool = False
    retries: bool = True  # whether a node must try again if its successor is not listening yet
    files: dict[str, str] = {}
    read: Reading = msgspec.field(default_factory=Reading)


def read_description(path: str | os.PathLike[str]) -> ProgramDescription:
    try:
        table = tomllib.loads(read_text(Path(path), _MAX_BYTES))
        for given, kind in (table, ProgramDescription), (table.get("read"), Reading):
            for key in given if isinstance(given, dict) else ():
                if key not in kind.__struct_fields__:
                    raise unknown_name(f"key of {path}:", key, kind.__struct_fields__)
        return msgspec.convert(table, ProgramDescription)
    except tomllib.TOMLDecodeError as error:
        hint = " Put a pattern between single quotes." * ("\\" in str(error))
        raise InputError(f"{path} is not TOML: {error}.{hint}") from error
    except (msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"{path}: {error}.") from error
