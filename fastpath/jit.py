"""The two decorators that all compiled code goes through."""

import sys
from contextlib import suppress
from functools import partial
from typing import Any

import numba
from numba.extending import register_jitable
from numpy.typing import NDArray

from .cache import KernelCache

Array = NDArray[Any]

# Each would fail in the middle of a call. Failing here lets twinmetrics use the reference.
if sys.version_info < (3, 14):  # noqa: UP036 - the one-file archive runs on older ones too
    raise ImportError("fastpath needs Python 3.14 or later")
if numba.version_info.short < (0, 68):
    raise ImportError(f"numba {numba.__version__} is older than 0.68")
if numba.config.DISABLE_JIT:
    raise ImportError("NUMBA_DISABLE_JIT is set")


def kernel(
    function: Any = None, *, reassociate: bool = False, inline: bool = False, keep_gil: bool = False
) -> Any:
    """Compile a function that frees the GIL and is kept on disk wherever that is possible.

    `reassociate` lets LLVM reorder and fuse arithmetic, which vectorises sums. `keep_gil` is for
    a kernel that reads Python objects. No kernel can allocate, so pass in any scratch memory.
    """
    if function is None:
        return partial(kernel, reassociate=reassociate, inline=inline, keep_gil=keep_gil)
    options = {**_options(reassociate), "inline": "always" if inline else "never"}
    compiled = numba.njit(nogil=not keep_gil, **options)(function)
    with suppress(RuntimeError, OSError):  # nowhere to write: compile in every process
        compiled._cache = KernelCache(function)
    return compiled


def helper(function: Any = None, *, reassociate: bool = False) -> Any:
    """Compile a function that only kernels call, and so needs no way in from Python."""
    decorate = register_jitable(**_options(reassociate))
    return decorate if function is None else decorate(function)


def _options(reassociate: bool) -> dict[str, Any]:
    return {
        "error_model": "numpy",
        # Full fastmath would delete NaN checks. It is stated even when off, as callees inherit it.
        "fastmath": {"reassoc", "contract"} if reassociate else False,
        # Reference counts and a C wrapper would only take time to compile.
        "_nrt": False,
        "no_cfunc_wrapper": True,
    }
