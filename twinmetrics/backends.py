"""Load a backend, and only when it is needed: numba takes half a second to start."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from types import ModuleType

import refimpl

BACKENDS = ("auto", "refimpl", "fastpath")


@cache
def fastpath_if_usable() -> ModuleType | None:
    try:
        return choose_backend("fastpath")
    except ValueError:
        return None


def choose_backend(name: str, is_large: bool = False) -> ModuleType:
    """The package that a command computes with. `auto` waits for numba only on a large job."""
    if name == "auto":
        return (is_large and fastpath_if_usable()) or refimpl
    try:
        return import_module(name)
    except Exception as error:  # a broken numba or LLVM can raise anything
        raise ValueError(
            f"fastpath needs numba, which cannot be used ({error}); "
            "install twinmetrics with its [fast] extra, or use --backend refimpl"
        ) from error
