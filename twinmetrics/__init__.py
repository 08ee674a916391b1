"""Classifier metrics, thresholds and distances.

Arrays go to `fastpath` when numba is installed, and everything else to `refimpl`.

>>> roc_auc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
0.75
"""

from __future__ import annotations

from types import FunctionType

import refimpl
from refimpl import *  # noqa: F403 - shows editors the names that are rebound below

from .accumulator import Accumulator  # type: ignore[assignment]  # noqa: F401
from .plotting import plot
from .routing import from_files, routed

__version__ = "0.3.0"
__all__ = [*refimpl.__all__, "plot"]

for _name in refimpl.__all__:
    if _name in ("count_distinct", "read_columns"):
        globals()[_name] = from_files(globals()[_name])
    elif isinstance(globals()[_name], FunctionType):
        globals()[_name] = routed(globals()[_name])
