"""The numba twins of `refimpl.kernels`, file for file. The meanings are documented there."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    """Import a file of kernels when it is first used, so that a call waits only for its own."""
    try:
        return import_module(f"{__name__}.{name}")
    except ModuleNotFoundError as error:
        raise AttributeError(name) from error
