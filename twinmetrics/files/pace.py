"""Whether a job is large enough to repay the start of the scanner and numba."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from threading import Thread
from types import ModuleType
from typing import NamedTuple

from ..backends import choose_backend
from .table import Table

# Measured like the costs per row that callers give, so a faster machine scales both alike.
SCANNER_SECONDS, NUMBA_SECONDS = 0.1, 0.4
_READY_SECONDS, _LONG_SECONDS = 0.003, 3.0
_REUSED_BYTES = 1 << 24
_ADVICE = "twinmetrics: large files are read much faster after pip install 'twinmetrics[fast]'"
_BLAS = "scipy.linalg.cython_blas"


class Pace(NamedTuple):
    asked: str  # the value of --backend
    is_large: bool
    reads_fast: bool

    def backend(self) -> ModuleType:
        return choose_backend(self.asked, self.is_large)


def choose_pace(table: Table, asked: str, seconds_per_row: float, numba: bool) -> Pace:
    """For a command. If it will compute with numba, that starts now, while the file is read."""
    start = SCANNER_SECONDS + NUMBA_SECONDS * numba
    is_large = asked == "fastpath" or (asked == "auto" and table.is_slow(start, seconds_per_row))
    if not is_large:
        return Pace(asked, False, False)
    tune_process()
    if not _has_scanner():
        if table.is_slow(_LONG_SECONDS, seconds_per_row):
            print(_ADVICE, file=sys.stderr)
        return Pace(asked, True, False)
    if numba:
        start_numba()
    return Pace(asked, True, True)


@cache
def _has_scanner() -> bool:
    if os.environ.get("NUMBA_DISABLE_JIT", "0") != "0":  # a kernel may be left to compile
        return False
    try:
        from .cells import Cells

        Cells.of([]).digests()
    except Exception:  # a broken numba or LLVM can raise anything
        return False
    return find_spec("numba") is not None  # for the kernels that are not yet compiled


def tune_process() -> None:
    if "numpy" in sys.modules:  # so the process is a caller's, and not the command's own
        return
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle ones spin, on cores that are needed
    # Once it has freed a block this large, glibc reuses smaller ones instead of mapping each anew.
    bytes(_REUSED_BYTES)
    if hasattr(gc, "freeze"):  # PyPy has neither
        gc.set_threshold(200_000)  # those imports make objects by the million, and little garbage
        atexit.register(gc.freeze)  # nor is it worth collecting at the end


def start_numba() -> None:
    """On another thread, while the command goes on."""
    if "numba" not in sys.modules and _has_scanner():
        Thread(target=_load_a_kernel).start()


def _load_a_kernel() -> None:
    """The first kernel to be loaded brings in most of numba."""
    import numpy as np

    # numba would import SciPy only to learn whether it has BLAS, which no kernel calls.
    is_hidden = sys.modules.setdefault(_BLAS, None) is None  # type: ignore[arg-type]
    with suppress(Exception):  # the command meets it again, unless it has already ended
        choose_backend("fastpath").kernels.convert.first_outside(np.zeros(1), 0.0, 0.0)
    if is_hidden:
        del sys.modules[_BLAS]


def repays_scanner(table: Table, seconds_per_row: float) -> bool:
    """For a library call, which says nothing and changes nothing in its process."""
    start = _READY_SECONDS if "llvmlite.binding" in sys.modules else SCANNER_SECONDS
    return table.is_slow(start, seconds_per_row) and _has_scanner()
