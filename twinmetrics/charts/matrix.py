"""The confusion matrix, with predictions in rows and truth in columns."""

from __future__ import annotations

import heapq
import math
from collections.abc import Sequence
from typing import Any

from refimpl.counts import Confusion
from refimpl.values import Label

from ..wording import count, percent, told_apart
from .markup import tag
from .svg import COLOURS, GRID, TITLE_HEIGHT, WIDTH, Svg, colour, drawing, text, text_width

MOST_CLASSES = 24
_DEEPEST = 0.5  # the opacity of a whole column in one cell; dark text still reads on it
_CAPTIONS = {
    "tp": "true positives",
    "fp": "false positives",
    "fn": "false negatives",
    "tn": "true negatives",
}
_CELL_NAMES = (("tp", "fp"), ("fn", "tn"))


def cell_of(amount: float, column_total: float) -> tuple[str, str, float]:
    """A cell's count, its share of the true class, and how deeply it is shaded."""
    if not column_total:
        return count(amount), "", 0.0
    share = amount / column_total
    return count(amount), percent(share), round(_DEEPEST * math.sqrt(share), 2)


def two_class_chart(title: str, at: Confusion, names: Sequence[str], style: int = 0) -> Svg:
    rows = [[at.tp, at.fp], [at.fn, at.tn]]
    return _grid(title, names, rows, [at.tp + at.fn, at.fp + at.tn], colour(style), _CELL_NAMES)


def many_class_chart(title: str, per_class: dict[Label, Confusion], by_truth: Any) -> Svg:
    """Past a readable size, it keeps the classes with the most errors."""
    labels, counts = list(per_class), list(per_class.values())
    errors = [confusion.fp + confusion.fn for confusion in counts]
    shown = sorted(heapq.nlargest(MOST_CLASSES, range(len(labels)), key=errors.__getitem__))
    if len(shown) < len(labels):
        title += f": the {len(shown)} of {len(labels):,} classes with most errors"
    rows = [[float(by_truth[true][guess]) for true in shown] for guess in shown]
    totals = [counts[true].tp + counts[true].fn for true in shown]
    return _grid(title, [labels[place] for place in shown], rows, totals, COLOURS[0])


def _grid(
    title: str,
    labels: Sequence[Label],
    rows: Sequence[Sequence[float]],
    totals: Sequence[float],
    fill: str,
    cell_names: Sequence[Sequence[str]] = (),
) -> Svg:
    names = told_apart(labels, 14 if cell_names else 20)
    name_width = max(map(text_width, names))
    left = 42 + name_width
    needed = 8 + max(text_width(count(amount)) for row in rows for amount in row)
    across = max(needed, 112.0 if cell_names else 30.0, (WIDTH - 20 - left) / len(names))
    down = min(96.0, max(26.0, 240 / len(names)))
    is_slanted = name_width > across
    top = TITLE_HEIGHT + 28 + (name_width * 0.72 + 8 if is_slanted else 18)
    right, bottom = left + across * len(names), top + down * len(names)

    marks = [
        text("Truth", (left + right) / 2, TITLE_HEIGHT + 12, "middle", font_weight=600),
        text(
            "Predicted", -(top + bottom) / 2, 18, "middle", transform="rotate(-90)", font_weight=600
        ),
    ]
    for place, name in enumerate(names):
        x, y = left + across * (place + 0.5), top - 9
        slant = f"rotate(-45 {x:g} {y:g})" if is_slanted else None
        marks.append(text(name, x, y, None if is_slanted else "middle", transform=slant))
        marks.append(text(name, left - 8, top + down * (place + 0.5) + 4, "end"))
    for row, amounts in enumerate(rows):
        for column, amount in enumerate(amounts):
            name = cell_names[row][column] if cell_names else ""
            content = _cell(name, amount, totals[column], across, down, fill)
            corner = f"translate({left + across * column:g} {top + down * row:g})"
            marks.append(tag("g", content, transform=corner, data_cell=name or None))
    width = max(WIDTH, right + (name_width * 0.72 if is_slanted else 20))
    return drawing(title, width, bottom + 10, marks)


def _cell(name: str, amount: float, total: float, across: float, down: float, fill: str) -> Any:
    figure, share, depth = cell_of(amount, total)
    box = tag("rect", width=across, height=down, fill=fill, fill_opacity=depth, stroke=GRID)
    x, y = across / 2, down / 2
    if name:
        caption = _CAPTIONS[name]
        large = text(figure, x, y + 7, "middle", font_size=20, font_weight=600)
        return box, large, text(share, x, y + 28, "middle"), text(caption, x, y - 19, "middle")
    if down < 44 or across < 52:
        return box, text(figure, x, y + 4, "middle") if amount else None
    small = text(share, x, y + 15, "middle", font_size=11)
    return box, text(figure, x, y - 1, "middle", font_weight=600), small
