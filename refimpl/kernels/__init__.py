"""The plain loops over rows, pairs and thresholds. `fastpath.kernels` twins them file for file.

A kernel takes checked input and never raises: it reports what it found.
"""

from __future__ import annotations

from typing import Any


def __getattr__(name: str) -> Any:
    """Import a file of kernels when it is first used, as in `kernels.labels.mark`."""
    try:
        return __import__(f"{__name__}.{name}", fromlist=["*"])
    except ModuleNotFoundError as error:
        raise AttributeError(name) from error
