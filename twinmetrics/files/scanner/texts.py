"""Kernels over cells of text. Cell i is `text[spans[2 * i] : spans[2 * i + 1]]`."""

from __future__ import annotations

from .words import Pointer, Word, copy, helper, places_between, trailing_zeros, word_before


def trim(text: Pointer, spans: Pointer, count: int, trimmed: Pointer, unusual: Pointer) -> int:
    """Cut ASCII's white space off each cell. List those that `tidy` might still change."""
    row = found = 0
    while row < count:
        at, stop = spans[2 * row], spans[2 * row + 1]
        while at < stop and _is_space(text[at]):
            at += 1
        while at < stop and _is_space(text[stop - 1]):
            stop -= 1
        trimmed[2 * row], trimmed[2 * row + 1] = at, stop
        unusual[found] = row
        found += _may_change(text, at, stop)
        row += 1
    return found


@helper
def _may_change(text: Pointer, at: int, stop: int) -> bool:
    """Whether there is more than ASCII, Latin letters, common Cyrillic and Chinese characters.

    None of those is a space that is left, or composes with another.
    """
    plain = 64
    while plain == 64 and at < stop:
        firsts = places_between(text, at, 0xC2, 0xFF) & ~places_between(text, at, 0xC3, 0xCB)
        firsts &= ~(places_between(text, at, 0xD0, 0xD1) | places_between(text, at, 0xE4, 0xE9))
        plain = trailing_zeros(firsts)
        at += plain
    return at < stop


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
        start, stop = spans[2 * row], spans[2 * row + 1]
        copy(text, start, stop - start, joined, size)
        size += stop - start
        joined[size] = 0
        row, size = row + 1, size + gap
    return size
