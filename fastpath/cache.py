"""A disk cache for kernels that is never stale and survives damage and races.

numba's own looks only at the file that defines a kernel, not at its callees, and shares one
index among all signatures, which two processes can leave pointing at each other's code.
Here each signature has its own file, sealed with a digest of itself and of all our source.
"""

import hashlib
import os
import pickle
import uuid
from collections.abc import Iterator
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

_SEAL_BYTES = hashlib.sha256().digest_size


class KernelCache(FunctionCache):
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file = _SealedFiles(Path(self._cache_path), self._impl.filename_base)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full or read-only disk only costs the next process time
            super().save_overload(signature, compiled)


class _SealedFiles:
    def __init__(self, folder: Path, stem: str) -> None:
        self._folder, self._stem = folder, stem

    def load(self, key: Any) -> Any:
        try:
            stored = self._path(key).read_bytes()
        except OSError:
            return None
        seal, body = stored[:_SEAL_BYTES], stored[_SEAL_BYTES:]
        return pickle.loads(body) if seal == _seal(body) else None

    def save(self, key: Any, compiled: Any) -> None:
        body = dumps(compiled)
        draft = self._folder / f"{uuid.uuid4().hex}.tmp"
        try:
            draft.write_bytes(_seal(body) + body)
            os.replace(draft, self._path(key))
        finally:
            draft.unlink(missing_ok=True)

    def _path(self, key: Any) -> Path:
        signature, processor = key[:2]
        variant = repr((signature, processor, numba.config.BOUNDSCHECK, numba.config.OPT))
        return (
            self._folder / f"{self._stem}.{hashlib.sha256(variant.encode()).hexdigest()[:16]}.nbc"
        )


def _seal(body: bytes) -> bytes:
    return hashlib.sha256(_SOURCE_DIGEST + body).digest()


def _sources(folder: Any) -> Iterator[bytes]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.endswith(".py"):
            yield entry.read_bytes()
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _sources(entry)


def _digest_sources() -> bytes:
    digest = hashlib.sha256(f"{numba.__version__} {llvmlite.__version__} {np.__version__}".encode())
    for package in ("fastpath", "refimpl"):  # a kernel may freeze a constant from either
        for source in _sources(files(package)):
            digest.update(source)
    return digest.digest()


# Taken at import, so that it describes the code that this process runs.
_SOURCE_DIGEST = _digest_sources()
