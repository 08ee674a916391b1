"""Bytes from a file, a gzip file or standard input."""

from __future__ import annotations

import io
import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, Any, NamedTuple

from refimpl.rows import ENCODING

from ..progress import Progress

_GZIP = b"\x1f\x8b"
_FORMATS = {b"PAR1\x15": "parquet", b"\x93NUMPY": "npy", b"PK\x03\x04": "zip", b"PK\x05\x06": "zip"}
_UNREAD_FORMATS = {  # which would otherwise be blamed on their encoding
    b"ARROW1\0": "a Feather file",
    b"\xd0\xcf\x11\xe0": "an old Excel workbook",
    b"\xfd7zXZ": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    **{b"BZh%d1AY&" % level: "compressed with bzip2" for level in range(1, 10)},
}


class Source(NamedTuple):
    name: str
    format: str  # "text", "parquet", "npy" or "zip"
    start: bytes  # the first few bytes of the stream
    stream: IO[bytes]  # decompressed
    stored: IO[bytes]
    size: int | None  # as stored; None for a pipe
    progress: Progress  # in stored bytes

    def share_read(self) -> float | None:
        return self.stored.tell() / self.size if self.size else None

    def show_progress(self, bytes_read: int = 0) -> None:
        self.progress.show(self.stored.tell() if self.size else bytes_read)

    def seekable(self) -> IO[bytes]:
        """The bytes, for formats that keep their index at the end."""
        is_plain_file = self.size and self.stream is self.stored
        return self.stream if is_plain_file else io.BytesIO(self.stream.read())


def add_file_arguments(parser: ArgumentParser, formats: str) -> None:
    parser.add_argument("file", metavar="FILE", help=formats)
    add_encoding_flag(parser)


def add_encoding_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoding", default=ENCODING, help="of a text file, such as cp1252 (default: UTF-8)"
    )


@contextmanager
def open_source(path: str | os.PathLike[str]) -> Iterator[Source]:
    name = os.fsdecode(path)
    with ExitStack() as stack:
        if name == "-":
            name, stored = "standard input", _standard_input()
        else:
            stored = stack.enter_context(open(name, "rb"))
        size = _size(stored)
        stream = stored
        if stored.peek(2).startswith(_GZIP):
            stream = stack.enter_context(_unzipped(stored, name))
        start = stream.peek(8)[:8]
        for magic, what in _UNREAD_FORMATS.items():
            if start.startswith(magic):
                raise ValueError(f"{name} is {what}; save the table as CSV, .gz or Parquet")
        kind = next((kind for magic, kind in _FORMATS.items() if start.startswith(magic)), "text")
        progress = stack.enter_context(
            Progress(f"reading {name}{'' if size else ', bytes:'}", size)
        )
        yield Source(name, kind, start, stream, stored, size, progress)


def _standard_input() -> Any:
    if sys.stdin is None:
        raise ValueError("standard input is closed")
    stream: Any = sys.stdin.buffer
    return stream if hasattr(stream, "peek") else io.BufferedReader(stream)


def _size(stream: IO[bytes]) -> int | None:
    if not stream.seekable():
        return None
    start = stream.tell()
    size = stream.seek(0, os.SEEK_END)
    stream.seek(start)
    return size or None


@contextmanager
def _unzipped(stored: IO[bytes], name: str) -> Iterator[Any]:
    import gzip
    import zlib

    try:
        with gzip.GzipFile(fileobj=stored) as stream:
            yield stream
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ValueError(f"{name}: the gzip data is damaged or cut short ({error})") from None


def expand(patterns: Sequence[str]) -> list[str]:
    """The files that names and globs stand for. A file that exists is never taken as a glob."""
    paths = []
    for pattern in patterns:
        if os.path.isdir(pattern):
            example = os.path.join(pattern, "**", "*.parquet")
            raise ValueError(f"{pattern} is a directory; name its files, as in '{example}'")
        if os.path.exists(pattern) or not set(pattern) & set("*?["):
            paths.append(pattern)
            continue
        import glob

        matches = sorted(glob.glob(pattern, recursive=True))
        if not matches:
            raise ValueError(f"no file matches {pattern}")
        paths.extend(matches)
    seen = set()
    for path in paths:
        if os.path.realpath(path) in seen:
            raise ValueError(f"{path} is named twice, so its rows would count twice")
        seen.add(os.path.realpath(path))
    return paths
