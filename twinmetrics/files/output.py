"""An output file that appears whole or not at all, and never replaces an input."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any


def refuse_to_replace(path: str, inputs: Iterable[str]) -> None:
    for source in inputs:
        with suppress(OSError, AttributeError):  # a file that is not there replaces nothing
            read = os.fstat(sys.stdin.fileno()) if source == "-" else os.stat(source)
            written = os.fstat(sys.stdout.fileno()) if path == "-" else os.stat(path)
            if stat.S_ISREG(read.st_mode) and os.path.samestat(read, written):
                raise ValueError(f"the output, {path}, is also the input; name another file")


@contextmanager
def open_output(path: str, inputs: Iterable[str]) -> Iterator[IO[bytes]]:
    """A stream of bytes: standard output for "-", and compressed if the name ends in .gz."""
    refuse_to_replace(path, inputs)
    with ExitStack() as stack:
        stream: Any
        if path == "-":
            stream = sys.stdout.buffer
        elif os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device
            stream = stack.enter_context(open(path, "wb"))
        else:
            stream = stack.enter_context(draft_of(path))
        if path.lower().endswith(".gz"):
            import gzip

            stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
        yield stream


@contextmanager
def draft_of(path: str) -> Iterator[IO[bytes]]:
    target = os.path.realpath(path)  # write through a link, as a shell would
    draft = os.path.join(os.path.dirname(target), f".twinmetrics-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as stream:
            if os.path.exists(target):  # a private file stays private
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            yield stream
        os.replace(draft, target)
    except OSError as error:
        if error.filename != draft:
            raise
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        with suppress(OSError):
            os.remove(draft)
