"""Choose rows so that each class, of `sizes[code]` rows, ends up with `wanted[code]`."""

from __future__ import annotations

from .draws import draw, draw_below
from .labels import rows_by_code


def thin(codes: list[int], sizes: list[int], wanted: list[int], stream: int) -> list[int]:
    """Keep each row with the chance (still needed) / (still to come), so all choices are even."""
    to_come, needed = list(sizes), list(wanted)
    kept = []
    for row, code in enumerate(codes):
        if draw_below(stream, row, to_come[code]) < needed[code]:
            kept.append(row)
            needed[code] -= 1
        to_come[code] -= 1
    return kept


def top_up(codes: list[int], sizes: list[int], wanted: list[int], stream: int) -> list[int]:
    """Every row once, and once more for each time that it is drawn."""
    chosen = list(range(len(codes)))
    for code, rows in enumerate(rows_by_code(codes, len(sizes))):
        class_stream = draw(stream, code)
        for extra in range(wanted[code] - sizes[code]):
            chosen.append(rows[draw_below(class_stream, extra, sizes[code])])
    return sorted(chosen)
