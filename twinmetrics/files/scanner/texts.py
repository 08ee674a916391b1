"""Kernels over cells of text. Cell i is `text[spans[2 * i] : spans[2 * i + 1]]`."""

from __future__ import annotations

from .words import Pointer, Word, copy, each_byte, helper, word_before

_TOP_BITS = each_byte(0x80)
_FIRST_ACCENT_BYTE = 0xCC  # in UTF-8; text below U+0300 is already composed


def trim(text: Pointer, spans: Pointer, count: int, trimmed: Pointer, unusual: Pointer) -> int:
    """Cut ASCII's white space off each cell. List those that `tidy` might still change."""
    row = found = 0
    while row < count:
        at, stop = spans[2 * row] + 0, spans[2 * row + 1] + 0
        while at < stop and _is_space(text[at]):
            at += 1
        while at < stop and _is_space(text[stop - 1]):
            stop -= 1
        trimmed[2 * row], trimmed[2 * row + 1] = at, stop
        while at < stop and not word_before(text, at, stop) & _TOP_BITS:
            at += 8
        # The other spaces start with C2, or lie above the first accent.
        while at < stop and text[at] != 0xC2 and text[at] < _FIRST_ACCENT_BYTE:
            at += 1
        if at < stop:
            unusual[found] = row
            found += 1
        row += 1
    return found


@helper
def _is_space(byte: int) -> bool:
    return byte <= 0x20 and (byte >= 0x1C or 0x09 <= byte <= 0x0D)


def starting_with(
    text: Pointer, spans: Pointer, count: int, prefix: Pointer, size: int, rows: Pointer
) -> int:
    """List the cells that start with a prefix, and return how many."""
    row = found = 0
    while row < count:
        start, at, unlike = spans[2 * row], 0, Word(0)
        if spans[2 * row + 1] - start >= size:
            while at < size:
                unlike |= word_before(text, start + at, start + size) ^ word_before(
                    prefix, at, size
                )
                at += 8
            rows[found] = row
            found += not unlike
        row += 1
    return found


def join(text: Pointer, spans: Pointer, count: int, gap: int, joined: Pointer) -> int:
    """Copy the cells end to end, each followed by `gap` zeros, which is 0 or 1."""
    row = size = 0
    while row < count:
        start, stop = spans[2 * row] + 0, spans[2 * row + 1]
        copy(text, start, stop - start, joined, size)
        size += stop - start
        joined[size] = 0
        row, size = row + 1, size + gap
    return size
