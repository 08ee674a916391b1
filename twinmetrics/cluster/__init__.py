"""The public functions on Dask collections. Rows stay on the workers; only summaries come back.

Each function is `refimpl`'s own, given a third set of kernels. These run `fastpath`'s kernels on
every partition and combine what they find, so checks, messages and formulas are shared.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

import refimpl

INSTALL = "pip install 'twinmetrics[dask]'"


def distributed_version(name: str) -> Callable[..., Any]:
    """The public function of this name for Dask collections, or one that says there is none."""
    return partial(require("calls").call, name)


def require(module: str) -> ModuleType:
    """A module of this package, or an error that says what to install."""
    try:
        for needed in ("fastpath", "dask.array", "distributed"):
            import_module(needed)
        return import_module(f"{__name__}.{module}")
    except ImportError as error:
        raise ValueError(f"running on Dask needs more packages ({error}): {INSTALL}") from error


def __getattr__(name: str) -> Callable[..., Any]:
    """The public functions, so that this package can stand wherever a backend does."""
    if name not in refimpl.__all__:
        raise AttributeError(name)
    return distributed_version(name)
