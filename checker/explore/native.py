"""Loads the kernel's machine code, which is compiled once and kept in the user's cache folder.

Numba's own cache would do, but importing Numba and loading from it takes longer than the whole
check of five processes. Loading an object file needs only llvmlite.
"""

import ctypes
import hashlib
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
from platformdirs import user_cache_path

from model.files import write_whole
from spec.errors import InputError

_ENTRY = "ringcheck_kernel"
_SOURCES = ("intrinsics.py", "job.py", "kernel.py", "native.py")
_DIGEST_BYTES = hashlib.sha256().digest_size
_lock = threading.Lock()


def is_compiled() -> bool:
    return _load.cache_info().currsize > 0 or _cached() is not None


def kernel() -> Callable[[int], int]:
    """Takes the address of a `Job`. Other threads run meanwhile."""
    with _lock:
        return _load()


@cache
def _load() -> Callable[[int], int]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    code = _cached()
    if code is None:
        code = _compile()
        with suppress(OSError, InputError):  # without a cache, each run compiles for itself
            _cache_file().parent.mkdir(parents=True, exist_ok=True)
            write_whole(_cache_file(), hashlib.sha256(code).digest() + code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    address = engine.get_function_address(_ENTRY)
    engine.detach()  # a thread may still be in this code when the interpreter shuts down
    return ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(address)


@cache
def _cache_file() -> Path:
    key = hashlib.sha256(f"{llvmlite.__version__} {llvm.get_process_triple()} {_cpu()}".encode())
    for name in _SOURCES:
        key.update(Path(__file__).with_name(name).read_bytes())
    folder = os.environ.get("RINGCHECK_CACHE") or user_cache_path("ringcheck")
    return Path(folder) / f"kernel-{key.hexdigest()[:24]}.bin"


def _cached() -> bytes | None:
    try:
        stored = _cache_file().read_bytes()
    except OSError:
        return None
    digest, code = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
    return code if hashlib.sha256(code).digest() == digest else None


def _cpu() -> tuple[str, str]:
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def _machine() -> Any:
    name, features = _cpu()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=name, features=features, opt=3, jit=True)


def _compile() -> bytes:
    from checker.explore.kernel import compile_to_llvm

    text, entry = compile_to_llvm()
    module, machine = llvm.parse_assembly(text), _machine()
    for function in module.functions:
        if function.name == entry:
            function.name = _ENTRY
        elif not function.is_declaration:
            function.linkage = llvm.Linkage.internal
    # With the rest private, this drops Numba's unused error paths and their calls into Numba.
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    builder.getModulePassManager().run(module, builder)
    needed = [f.name for f in module.functions if f.is_declaration and f.name[:5] != "llvm."]
    assert not needed, f"the kernel must stand alone, and calls {needed}"
    return bytes(machine.emit_object(module))
