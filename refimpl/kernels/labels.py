"""Loops over a column of labels."""

from __future__ import annotations

from ..values import Label


def mark(labels: list[Label], positive: Label) -> tuple[list[bool], int | None, bool]:
    """Flag the positive rows; find the first other row; say whether a third label occurs."""
    flags = [label == positive for label in labels]
    if all(flags):
        return flags, None, False
    first_negative = flags.index(False)
    return flags, first_negative, not set(labels) <= {positive, labels[first_negative]}


def first_seen(labels: list[Label], most: int) -> list[int]:
    """The row at which each label first occurs, for the first `most` labels."""
    rows: dict[Label, int] = {}
    for row, label in enumerate(labels):
        rows.setdefault(label, row)
        if len(rows) == most:
            break
    return list(rows.values())


def encode(labels: list[Label]) -> tuple[list[Label], list[int]]:
    """The distinct labels in order of appearance, and each row's place in that list.

    >>> encode(["b", "a", "b"])
    (['b', 'a'], [0, 1, 0])
    """
    places: dict[Label, int] = {}
    codes = [places.setdefault(label, len(places)) for label in labels]
    return list(places), codes


def rows_by_code(codes: list[int], count: int) -> list[list[int]]:
    """For each of `count` codes, the rows that have it, in order."""
    rows: list[list[int]] = [[] for _ in range(count)]
    for row, code in enumerate(codes):
        rows[code].append(row)
    return rows


def recode(codes: list[int], places: list[int]) -> list[int]:
    """Each code replaced by `places[code]`."""
    return [places[code] for code in codes]


def first_row(codes: list[int], code: int) -> int:
    """The first row with a code that is known to occur."""
    return codes.index(code)
