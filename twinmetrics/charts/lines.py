"""A line chart, on linear or log axes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .axes import Axis, Frame, Scale
from .markup import Markup, tag
from .svg import FAINT, PAPER, WIDTH, Svg, colour, pen

__all__ = ["Axis", "Series", "line_chart"]

GUIDE = {"fill": "none", "stroke": FAINT, "stroke_dasharray": "2 3"}
KEY_LINE = "M-12,0H12"


class Series(NamedTuple):
    """One line. Points that an axis cannot show, such as NaN, are left out."""

    name: str  # if empty, it has no entry in the key
    xs: Sequence[float]
    ys: Sequence[float]
    marker: tuple[float, float] | None = None  # one point to single out
    style: int | None = None  # which colour and dashes; by default, its place among the series


def line_chart(
    title: str,
    series: Sequence[Series],
    x: Axis,
    y: Axis,
    *,
    dots: bool = False,
    guide: Series | None = None,
    width: float = WIDTH,
    height: float = 260,
) -> Svg:
    """Lines in different colours, with a dot at each point if asked, over a grey guide line.

    >>> times = Series("fastpath", [100, 10_000, 1_000_000], [2e-6, 6e-5, 7e-3])
    >>> line_chart("roc_auc", [times], Axis("Rows", log=True), Axis("Seconds", log=True))
    <Svg of ...>
    """
    frame = Frame(
        Scale(x, (value for one in series for value in one.xs)),
        Scale(y, (value for one in series for value in one.ys)),
        width,
        height,
    )
    lines, markers, key = [], [], []
    for place, one in enumerate(series):
        style = place if one.style is None else one.style
        path = frame.path(one.xs, one.ys)
        stroke = {"fill": "none", "stroke_linejoin": "round", **pen(style)}
        lines.append(tag("path", d=path, data_line=style, **stroke))
        if dots:
            lines += [dot(frame, point, style, r=3.5) for point in zip(one.xs, one.ys)]
        if one.marker:
            ring = {"r": 6, "stroke": PAPER, "stroke_width": 2}
            markers.append(dot(frame, one.marker, style, data_marker=style, **ring))
        if one.name:
            key.append((one.name, tag("path", d=KEY_LINE, **stroke)))
    if guide:
        lines.insert(0, tag("path", d=frame.path(guide.xs, guide.ys), **GUIDE))
        key += [(guide.name, tag("path", d=KEY_LINE, **GUIDE))] if guide.name else []
    return frame.draw(title, [lines, markers], key)


def dot(frame: Frame, point: tuple[float, float], style: int, **more: object) -> Markup:
    if not (frame.x.can_show(point[0]) and frame.y.can_show(point[1])):
        return tag("circle", fill=colour(style), visibility="hidden", **more)
    x, y = frame.at(*point)
    return tag("circle", cx=x, cy=y, fill=colour(style), **more)
