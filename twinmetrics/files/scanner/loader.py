"""Call a kernel's machine code, from the disk if it has been compiled before."""

from __future__ import annotations

import ctypes
import hashlib
import os
from contextlib import suppress
from threading import Lock
from typing import Any

import llvmlite.binding as llvm
import numpy as np

from . import cache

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
    code = cache.load(file)
    if code is None:
        from .compiler import machine_code

        code = machine_code(kernel, kinds, machine)
        cache.save(file, code)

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
