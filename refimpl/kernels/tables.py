"""Columns that were read from a file."""

from __future__ import annotations


def texts(cells: list[str]) -> list[str]:
    """A column of text, as this backend returns columns."""
    return cells
