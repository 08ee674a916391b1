"""From a kernel's Python to machine code."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types


def machine_code(kernel: str, kinds: tuple[str, ...], machine: Any) -> tuple[bytes, bool]:
    """An object file that exports the kernel, and whether it can run where numba is not loaded.

    Each kind is the type code of an array, or "" for a whole number.
    """
    module, name = kernel.split(".")
    function = getattr(import_module(f"{__package__}.{module}"), name)
    parameters = (
        types.CPointer(numba.from_dtype(np.dtype(kind))) if kind else types.int64 for kind in kinds
    )
    compiled = numba.cfunc(types.int64(*parameters), error_model="numpy", _nrt=False)(function)
    code = llvm.parse_assembly(compiled.inspect_llvm())
    code.get_function(compiled.native_name).name = kernel
    needed = [x.name for x in (*code.functions, *code.global_variables) if x.is_declaration]
    return machine.emit_object(code), all(name.startswith("llvm.") for name in needed)
