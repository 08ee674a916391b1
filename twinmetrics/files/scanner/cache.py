"""Machine code on disk. It cannot share `fastpath.cache`, which imports numba."""

from __future__ import annotations

import hashlib
import os
import pkgutil
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

import llvmlite
import numpy as np

from ..output import draft_of

_SEAL_BYTES = hashlib.sha256().digest_size


def _digest_sources() -> bytes:
    # An upgrade of either may break numba, which should then show at the first kernel.
    digest = hashlib.sha256(f"{llvmlite.__version__} {np.__version__}".encode())
    for module in pkgutil.iter_modules([os.path.dirname(__file__)]):
        digest.update(pkgutil.get_data(__name__, f"{module.name}.py") or b"")
    fastpath: Any = find_spec("fastpath")  # which does not import it
    instructions = os.path.join(os.path.dirname(fastpath.origin), "instructions.py")
    digest.update(fastpath.loader.get_data(instructions))
    return digest.digest()


_SOURCE_DIGEST = _digest_sources()


def _folders() -> list[str]:
    """The places where numba would keep it, in the same order. An archive has none."""
    if not os.path.isfile(__file__):
        return []
    user = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    beside = os.path.join(os.path.dirname(__file__), "__pycache__")
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    folders = chosen and os.path.abspath(chosen), beside, os.path.join(user, "numba")
    return [folder for folder in folders if folder and os.path.isabs(folder)]


def load(file: str) -> bytes | None:
    for folder in _folders():
        with suppress(OSError), open(os.path.join(folder, file), "rb") as stream:
            seal, code = stream.read(_SEAL_BYTES), stream.read()
            if seal == _seal(code):
                return code
    return None


def save(file: str, code: bytes) -> None:
    for folder in _folders():
        with suppress(OSError):  # a full or read-only disk only costs the next process time
            os.makedirs(folder, exist_ok=True)
            with draft_of(os.path.join(folder, file)) as stream:
                stream.write(_seal(code) + code)
            return


def _seal(code: bytes) -> bytes:
    """Code that is damaged, or was compiled from other source, has another seal."""
    return hashlib.sha256(_SOURCE_DIGEST + code).digest()
