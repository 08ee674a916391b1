"""Find the lines of a block that a search for some values need not parse."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from refimpl.layout import Layout

from .table import Prefixes

# Text is compared with its accents composed, and three ASCII signs can come of that too.
_MAY_BE_COMPOSED = re.compile(r"[^ -~]|[K;`]")


def sift(text: Any, ends_line: Any, layout: Layout, prefixes: Prefixes) -> tuple[Any, Any] | None:
    """Where each line of a text without quotes has its last byte, and the lines worth parsing.

    Every other line is a sound row that lacks a prefix. None if some line has the wrong width.
    """
    separator, width = ord(layout.separator), len(layout.names)
    ends_cell = text == separator
    ends_cell |= ends_line
    ends = np.flatnonzero(ends_cell)
    line_ends = ends[width - 1 :: width]
    if len(ends) != width * np.count_nonzero(ends_line) or not ends_line.take(line_ends).all():
        return None

    is_kept = np.ones(len(line_ends), bool)
    for column, prefix in prefixes:
        starts = ends[column - 1 :: width] + 1 if column else np.append(0, line_ends[:-1] + 1)
        firsts = text.take(starts, mode="clip")
        # Spaces may hide a match, and an empty cell may belong to an empty row.
        is_doubtful = (firsts <= ord(" ")) | (firsts > ord("~")) | (firsts == separator)
        is_doubtful[_starting_with(text, starts, _MAY_BE_COMPOSED.split(prefix)[0])] = True
        for name in layout.header.split(layout.separator)[column : column + 1]:
            rows = np.flatnonzero(firsts == (name.encode() or b" ")[0])  # the header may come again
            is_doubtful[rows[_starting_with(text, starts[rows], name)]] = True
        is_kept &= is_doubtful
    is_kept[-1 - is_kept[::-1].argmin()] = True  # the last row may be totals
    return line_ends, np.flatnonzero(is_kept)


def _starting_with(text: Any, starts: Any, prefix: str) -> Any:
    """Which of the starts the prefix follows. Texts differ most at the end, so that goes first."""
    letters = prefix.encode()
    if not letters or len(letters) > len(text):
        return slice(0 if letters else None)
    rows = np.flatnonzero(text[len(letters) - 1 :].take(starts, mode="clip") == letters[-1])
    for offset in reversed(range(len(letters) - 1)):
        if len(rows):
            rows = rows.compress(text[offset:].take(starts[rows], mode="clip") == letters[offset])
    return rows
