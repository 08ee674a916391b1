"""Text as blocks of UTF-8 that end at the end of a line, so that each can be parsed alone."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Iterator
from itertools import islice

from refimpl import records
from refimpl.rows import ENCODING, require_encoding, undecodable

from .source import Source

BLOCK_BYTES = 1_000_000
_LONGEST_LINE = 4 * records.LONGEST_ROW  # bytes
_QUOTES_TO_BACK_OVER = 1000
_LAST_BYTES = 1 << 14  # of a block, where a closing quote saves counting all those before it
_CLOSING_QUOTE = re.compile(rb'[^",;\t\r\n ]"[,;\t\r\n]')


def read_blocks(source: Source, encoding: str) -> Iterator[bytes]:
    rest, is_first = b"", True
    for chunk in _chunks(source, encoding):
        if is_first:
            chunk, is_first = chunk.removeprefix(codecs.BOM_UTF8), False
        end = _last_row_end(chunk, rest)
        if end:
            yield b"".join((rest, memoryview(chunk)[:end]))
            rest = b""
        rest += chunk[end:]
        if len(rest) > _LONGEST_LINE:
            break  # `lines_of` refuses it, and knows the line
    if rest:
        yield rest


def _chunks(source: Source, encoding: str) -> Iterator[bytes]:
    chunks = iter(lambda: source.stream.read(BLOCK_BYTES), b"")
    require_encoding(encoding)
    if codecs.lookup(encoding).name in ("utf-8", ENCODING):
        yield from chunks
        return
    try:
        yield from (text.encode() for text in codecs.iterdecode(chunks, encoding))
    except UnicodeError:
        raise undecodable(source.name, encoding) from None


def _last_row_end(chunk: bytes, before: bytes) -> int:
    """The last line end that seems to be outside quotes. A wrong guess only costs time."""
    last = end = _last_line_end(chunk, len(chunk))
    if last == 0 or b'"' not in chunk:
        return last
    closed = _CLOSING_QUOTE.search(chunk, max(0, end - _LAST_BYTES), end)
    quotes = chunk.count(b'"', closed.end(), end) if closed else (before + chunk[:end]).count(b'"')
    for _ in range(_QUOTES_TO_BACK_OVER):
        if quotes % 2 == 0 or end == 0:
            break
        earlier = _last_line_end(chunk, chunk.rfind(b'"', 0, end) + 1)
        quotes, end = quotes - chunk.count(b'"', earlier, end), earlier
    return end or last


def _last_line_end(chunk: bytes, stop: int) -> int:
    feed = chunk.rfind(b"\n", 0, stop)
    # A return in the last place may be half of a pair.
    return max(feed, chunk.rfind(b"\r", feed + 1, max(0, stop - 1))) + 1


def joined(blocks: Iterator[bytes], count: int) -> Iterator[bytes]:
    return iter(lambda: b"".join(islice(blocks, count)), b"")


def refuse_long_row(row: bytes, source: str, line: int) -> None:
    if len(row) > records.LONGEST_ROW and len(row.decode(errors="replace")) > records.LONGEST_ROW:
        raise records.too_long(source, line)


def count_lines(block: bytes) -> int:
    returns = block.count(b"\r") - block.count(b"\r\n") if b"\r" in block else 0
    return block.count(b"\n") + returns


def lines_of(block: bytes, source: str, line: int) -> Iterator[str]:
    """The lines of a block, of which the first has the number `line`."""
    if len(block) > _LONGEST_LINE and not block.endswith((b"\n", b"\r")):
        raise records.too_long(source, line)
    try:
        block.decode()
    except UnicodeDecodeError as error:
        line += count_lines(block[: error.start])
        raise undecodable(f"{source}, line {line}", ENCODING) from None
    return io.TextIOWrapper(io.BytesIO(block), "utf-8", newline="")
