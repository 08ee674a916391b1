"""From a kernel's Python to machine code."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types


def machine_code(kernel: str, kinds: tuple[str, ...], machine: Any) -> bytes:
    """An object file that exports the kernel, and needs nothing of numba or of Python.

    Each kind is the type code of an array, or "" for a whole number.
    """
    module, name = kernel.split(".")
    function = getattr(import_module(f"{__package__}.{module}"), name)
    parameters = (
        types.CPointer(numba.from_dtype(np.dtype(kind))) if kind else types.int64 for kind in kinds
    )
    bare = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    jitted = numba.njit(types.int64(*parameters), error_model="numpy", **bare)(function)
    [compiled] = jitted.overloads.values()
    code = llvm.parse_assembly(compiled.library.get_llvm_str())
    code.get_function(compiled.fndesc.mangled_name).name = kernel
    needed = [x.name for x in (*code.functions, *code.global_variables) if x.is_declaration]
    if not all(name.startswith("llvm.") for name in needed):  # a later process would abort
        raise RuntimeError(f"{kernel} cannot stand alone, since it needs {needed}")
    return machine.emit_object(code)
