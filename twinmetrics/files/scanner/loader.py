"""Call a kernel's machine code, from the disk if it has been compiled before."""

from __future__ import annotations

import ctypes
import hashlib
import os
import pkgutil
from contextlib import suppress
from threading import Lock
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from ..output import draft_of

_SOURCES = ("compiler", "decimals", "numbering", "rows", "texts", "words")
_SEAL_BYTES = hashlib.sha256().digest_size
_loaded: dict[tuple[str, tuple[str, ...]], Any] = {}
_loading = Lock()  # or else each thread would compile the same kernel


def run(kernel: str, *arguments: Any) -> int:
    """Call a kernel, such as "rows.find_marks", on whole numbers and arrays. It frees the GIL."""
    kinds = tuple(x.dtype.char if isinstance(x, np.ndarray) else "" for x in arguments)
    if (kernel, kinds) not in _loaded:
        with _loading:
            _loaded[kernel, kinds] = _loaded.get((kernel, kinds)) or _load(kernel, kinds)
    # numba's convention: where to put the result and an exception, and then the arguments.
    result, exception = ctypes.c_int64(), ctypes.c_void_p()
    values = (_address(x) if kind else x for x, kind in zip(arguments, kinds))
    if _loaded[kernel, kinds](ctypes.byref(result), ctypes.byref(exception), *values):
        raise RuntimeError(f"{kernel} failed")
    return result.value


def _address(array: Any) -> int:
    if not array.flags.c_contiguous:
        raise TypeError("a kernel cannot follow an array's strides")
    return array.ctypes.data


def _load(kernel: str, kinds: tuple[str, ...]) -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple = llvm.get_process_triple()
    name = os.environ.get("NUMBA_CPU_NAME") or llvm.get_host_cpu_name()
    features = os.environ.get("NUMBA_CPU_FEATURES", "" if name == "generic" else _host_features())
    machine = llvm.Target.from_triple(triple).create_target_machine(name, features, 3, jit=True)

    variant = hashlib.sha256(repr((kinds, triple, name, features)).encode()).hexdigest()
    file = f"{kernel}.{variant[:16]}.code"
    code = _read(file)
    if code is None:
        from .compiler import machine_code

        code = machine_code(kernel, kinds, machine)
        _write(file, code)

    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    parameters = (ctypes.c_void_p if kind else ctypes.c_int64 for kind in kinds)
    signature = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, *parameters)
    function: Any = signature(engine.get_function_address(kernel))
    function.engine = engine  # which owns the code
    return function


def _host_features() -> str:
    with suppress(RuntimeError):  # LLVM cannot list them on every platform
        return llvm.get_host_cpu_features().flatten()
    return ""


def _folders() -> list[str]:
    """The places where numba would keep it, in the same order."""
    user = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    beside = os.path.join(os.path.dirname(__file__), "__pycache__")
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    folders = chosen and os.path.abspath(chosen), beside, os.path.join(user, "numba")
    return [folder for folder in folders if folder and os.path.isabs(folder)]


def _read(file: str) -> bytes | None:
    for folder in _folders():
        with suppress(OSError), open(os.path.join(folder, file), "rb") as stream:
            seal, code = stream.read(_SEAL_BYTES), stream.read()
            if seal == _seal(code):
                return code
    return None


def _write(file: str, code: bytes) -> None:
    for folder in _folders():
        with suppress(OSError):  # a full or read-only disk only costs the next process time
            os.makedirs(folder, exist_ok=True)
            with draft_of(os.path.join(folder, file)) as stream:
                stream.write(_seal(code) + code)
            return


def _seal(code: bytes) -> bytes:
    """Code that is damaged, or was compiled from other source, has another seal."""
    return hashlib.sha256(_SOURCE + code).digest()


_SOURCE = llvmlite.__version__.encode() + b"".join(
    pkgutil.get_data(__package__, f"{module}.py") or b"" for module in _SOURCES
)
