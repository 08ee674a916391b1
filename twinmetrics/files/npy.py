"""NumPy's .npy and .npz files, read as a stream and never unpickled."""

from __future__ import annotations

import math
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from tokenize import TokenError
from typing import IO, Any, NamedTuple

from .source import Source

try:
    import numpy as np
except ImportError:
    raise ValueError("NumPy's files need NumPy: pip install 'twinmetrics[fast]'") from None

PIECE_BYTES = 1 << 22


class StoredArray(NamedTuple):
    """An array whose header has been read."""

    place: str
    stream: IO[bytes]
    shape: tuple[int, ...]
    order: Any  # "C" or "F"
    dtype: Any

    def size(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def pieces(self) -> Iterator[Any]:
        """The elements in the order in which they are stored."""
        left = self.size()
        while left:
            size = min(left, max(1, PIECE_BYTES // self.dtype.itemsize) * self.dtype.itemsize)
            piece = self.stream.read(size)
            if len(piece) < size:
                raise ValueError(f"{self.place} is cut short")
            left -= size
            yield np.frombuffer(piece, self.dtype)


def open_array(stream: IO[bytes], place: str) -> StoredArray:
    formats = np.lib.format
    try:
        is_first_version = formats.read_magic(stream) == (1, 0)
        read = formats.read_array_header_1_0 if is_first_version else formats.read_array_header_2_0
        shape, is_fortran, dtype = read(stream)
    except (ValueError, SyntaxError, TokenError) as error:
        raise ValueError(f"{place} is not a readable NumPy array: {error}") from None
    if dtype.hasobject:
        raise ValueError(
            f"{place} holds pickled objects, which are never loaded: they can run code"
        )
    return StoredArray(place, stream, shape, "F" if is_fortran else "C", dtype)


def read_array(stream: IO[bytes], place: str) -> Any:
    stored = open_array(stream, place)
    elements, start = np.empty(math.prod(stored.shape), stored.dtype), 0
    for piece in stored.pieces():
        elements[start : start + len(piece)] = piece
        start += len(piece)
    return elements.reshape(stored.shape, order=stored.order)


@contextmanager
def open_arrays(source: Source) -> Iterator[Iterator[tuple[str, StoredArray]]]:
    """Each array with its name."""
    if source.format == "npy":
        name = os.path.basename(source.name).partition(".npy")[0]
        yield iter([(name, open_array(source.stream, source.name))])
        return
    try:
        with zipfile.ZipFile(source.seekable()) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            if not all(member.filename.endswith(".npy") for member in members):
                raise ValueError(
                    f"{source.name} is a workbook or another zip archive; save it as CSV"
                )
            yield _members(archive, members, source)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(f"{source.name} is damaged or cut short: {error}") from None


def _members(
    archive: zipfile.ZipFile, members: list[zipfile.ZipInfo], source: Source
) -> Iterator[tuple[str, StoredArray]]:
    for member in members:
        name = member.filename.removesuffix(".npy")
        with archive.open(member) as stream:
            yield name, open_array(stream, f"{source.name}, array {name!r},")
