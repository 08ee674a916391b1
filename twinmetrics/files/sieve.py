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
    """Where the lines of a text without quotes start and end, and the lines worth parsing.

    Every other line is a sound row that lacks a prefix. None if some line has the wrong width.
    """
    separator, width = ord(layout.separator), len(layout.names)
    ends_cell = text == separator
    ends_cell |= ends_line
    ends = np.flatnonzero(ends_cell)
    line_ends = ends[width - 1 :: width]
    if len(ends) != width * np.count_nonzero(ends_line) or not ends_line.take(line_ends).all():
        return None
    bounds = np.append(0, line_ends + 1)

    is_kept = np.ones(len(line_ends), bool)
    for column, prefix in prefixes:
        starts = ends[column - 1 :: width] + 1 if column else bounds[:-1]
        may_match = _may_be_space(text.take(starts, mode="clip"))
        may_match[_starting_with(text, starts, _MAY_BE_COMPOSED.split(prefix)[0])] = True
        is_kept &= may_match

    # An empty row or a second header must not be counted, and the last row may be totals.
    firsts = text.take(bounds[:-1])
    may_be_no_row = _may_be_space(firsts) | (firsts == separator)
    if layout.header:
        may_be_no_row[_starting_with(text, bounds[:-1], layout.header)] = True
    is_kept[-1 - may_be_no_row[::-1].argmin()] = True
    is_kept[-1] = True  # it may lack a line end
    return bounds, np.flatnonzero(is_kept | may_be_no_row)


def _may_be_space(first_bytes: Any) -> Any:
    return (first_bytes <= ord(" ")) | (first_bytes > ord("~"))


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
