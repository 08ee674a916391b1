"""The functions of `refimpl`, bound to numba kernels. Columns of results are NumPy arrays."""

from functools import update_wrapper
from types import FunctionType

import refimpl
from refimpl import *  # noqa: F403 - shows editors the names that are rebound below

from . import jit, kernels  # noqa: F401 - a broken numba must fail here, not in mid-call

__all__ = refimpl.__all__


def _bound_to_numba(function: FunctionType) -> FunctionType:
    """The same code with another default for `kernels`, so that a call costs nothing extra."""
    twin = FunctionType(function.__code__, function.__globals__, None, function.__defaults__)
    twin.__kwdefaults__ = {**(function.__kwdefaults__ or {}), "kernels": kernels}
    update_wrapper(twin, function)
    del twin.__wrapped__  # type: ignore[attr-defined]
    twin.__module__ = __name__
    return twin


for _name in __all__:
    if isinstance(globals()[_name], FunctionType):
        globals()[_name] = _bound_to_numba(globals()[_name])


class Accumulator(refimpl.Accumulator):  # type: ignore[no-redef]
    __doc__ = refimpl.Accumulator.__doc__
    kernels = kernels
