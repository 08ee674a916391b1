"""The one decorator that every kernel is compiled with."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Any

import numba
from numpy.typing import NDArray

from .cache import KernelCache

Array = NDArray[Any]

# Either would fail in the middle of a call. Failing here lets twinmetrics use the reference.
if numba.version_info.short < (0, 60):
    raise ImportError(f"numba {numba.__version__} is older than 0.60")
if numba.config.DISABLE_JIT:
    raise ImportError("NUMBA_DISABLE_JIT is set")


def kernel(
    function: Any = None, *, reassociate: bool = False, inline: bool = False, keep_gil: bool = False
) -> Any:
    """Compile a function that frees the GIL and is kept on disk wherever that is possible.

    `reassociate` lets LLVM reorder and fuse arithmetic, which vectorises sums. Full fastmath
    would also delete NaN checks, and it is stated even when off, since callees inherit it.
    `keep_gil` is for a kernel that reads Python objects.
    """
    if function is None:
        return partial(kernel, reassociate=reassociate, inline=inline, keep_gil=keep_gil)
    compiled = numba.njit(
        nogil=not keep_gil,
        error_model="numpy",
        no_cfunc_wrapper=True,  # which only takes time to compile
        fastmath={"reassoc", "contract"} if reassociate else False,
        inline="always" if inline else "never",
    )(function)
    with suppress(RuntimeError, OSError):  # nowhere to write: compile in every process
        compiled._cache = KernelCache(function)
    return compiled
