"""Estimates as dots, each on a line that spans its interval."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..wording import number, told_apart
from .axes import Axis, Scale
from .markup import tag
from .svg import FAINT, GRID, TITLE_HEIGHT, WIDTH, Svg, colour, drawing, line, text, text_width

_ROW_HEIGHT = 24


class Estimate(NamedTuple):
    name: str
    value: float
    interval: tuple[float, float] | None = None
    style: int = 0


def interval_chart(title: str, estimates: Sequence[Estimate], mark: float | None = None) -> Svg:
    """A row for each estimate, and a dashed line at `mark`."""
    values = [end for one in estimates for end in (one.value, *(one.interval or ()))]
    scale = Scale(Axis(""), values if mark is None else [*values, mark])
    names = told_apart([one.name for one in estimates], 20)
    left = 24 + max(map(text_width, names))
    width = max(WIDTH, left + 300)
    right, bottom = width - 84, TITLE_HEIGHT + _ROW_HEIGHT * len(estimates)

    def across(value: float) -> float:
        return left + scale.share(value) * (right - left)

    marks, labels = [], scale.labels()
    stride = math.ceil(len(labels) * max(map(text_width, labels)) / (right - left))
    for index, (tick, label) in enumerate(zip(scale.ticks, labels)):
        marks.append(line(across(tick), TITLE_HEIGHT, across(tick), bottom, GRID))
        if index % stride == 0:
            marks.append(text(label, across(tick), bottom + 18, "middle", fill=FAINT))
    if mark is not None:
        x = across(mark)
        marks.append(line(x, TITLE_HEIGHT, x, bottom, FAINT, stroke_dasharray="4 3"))
    for row, (name, one) in enumerate(zip(names, estimates)):
        y = TITLE_HEIGHT + _ROW_HEIGHT * (row + 0.5)
        marks += [
            text(name, left - 12, y + 4, "end"),
            text(number(one.value), width - 4, y + 4, "end"),
        ]
        if one.interval and not any(map(math.isnan, one.interval)):
            low, high = map(across, one.interval)
            marks.append(line(low, y, high, y, colour(one.style), stroke_width=2.2))
        if not math.isnan(one.value):
            marks.append(tag("circle", cx=across(one.value), cy=y, r=4.5, fill=colour(one.style)))
    return drawing(title, width, bottom + 28, marks)
