"""The kernel that checks text as `bytes.decode` would, but without holding the GIL."""

from __future__ import annotations

from .words import Pointer, Word, helper, places_between, places_of


def is_plain(text: Pointer, size: int) -> bool:
    """Whether text is UTF-8 with no NUL, which `csv` once refused, and no byte order mark."""
    at, wrong, carried = 0, Word(0), Word(0)
    while at < size and not wrong:
        wrong = places_of(text, at, 0) & (~Word(0) >> Word(max(0, at + 64 - size)))
        if carried | places_between(text, at, 0x80, 0xFF):
            # The first byte of a character says how many follow.
            one = places_between(text, at, 0xC0, 0xFF)
            two = places_between(text, at, 0xE0, 0xFF)
            three = places_between(text, at, 0xF0, 0xFF)
            following = carried | one << Word(1) | two << Word(2) | three << Word(3)
            carried = one >> Word(63) | two >> Word(62) | three >> Word(61)
            wrong |= (following ^ places_between(text, at, 0x80, 0xBF)) | _forbidden(text, at)
        at += 64
    return not wrong | carried


@helper
def _forbidden(text: Pointer, at: int) -> Word:
    """Characters that are written too long, surrogates, those past Unicode's end, and the mark."""
    below_90, below_a0 = (
        places_between(text, at + 1, 0, 0x8F),
        places_between(text, at + 1, 0, 0x9F),
    )
    found = places_between(text, at, 0xC0, 0xC1) | places_between(text, at, 0xF5, 0xFF)
    found |= places_of(text, at, 0xE0) & below_a0 | places_of(text, at, 0xED) & ~below_a0
    found |= places_of(text, at, 0xF0) & below_90 | places_of(text, at, 0xF4) & ~below_90
    return found | places_of(text, at, 0xEF) & places_of(text, at + 1, 0xBB) & places_of(
        text, at + 2, 0xBF
    )
