"""A drawing, and the colours and type that all drawings share."""

from __future__ import annotations

import os
import unicodedata
from typing import Any

from .markup import Markup, tag

# From Okabe and Ito's palette for colour-blind readers. Dashes tell lines apart in grey too.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
DASHES = (None, "7 3", "2 3", "9 3 2 3", "12 4")
INK, FAINT, GRID, PAPER = "#1b2430", "#596573", "#e4e8ed", "#ffffff"
WIDTH, TITLE_HEIGHT = 440, 36


class Svg(Markup):
    """The text of an SVG file. A notebook shows it as a picture."""

    def _repr_svg_(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return f"<Svg of {len(self):,} characters: show it in a notebook, or .save(path)>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file, whole or not at all."""
        from ..files.output import open_output

        if not os.fspath(path).lower().endswith(".svg"):
            raise ValueError(f"a chart is saved as SVG, so {path} should end in .svg")
        with open_output(os.fspath(path), ()) as file:
            file.write(self.encode())


def drawing(title: str, width: float, height: float, *content: Any, **attributes: Any) -> Svg:
    """A titled picture on white, so that it also reads in a dark notebook."""
    return Svg(
        tag(
            "svg",
            tag("rect", width=width, height=height, fill=PAPER),
            text(title, 8, 20, font_size=15, font_weight=600) if title else None,
            content,
            xmlns="http://www.w3.org/2000/svg",
            viewBox=f"0 0 {width:g} {height:g}",
            width=width,
            height=height,
            role="img",
            aria_label=title or None,
            font_family="system-ui, 'Segoe UI', Helvetica, Arial, sans-serif",
            font_size=13,
            fill=INK,
            **attributes,
        )
    )


def side_by_side(charts: list[Svg], columns: int = 2) -> Svg:
    """Several drawings as one, in rows."""
    if len(charts) == 1:
        return charts[0]
    sizes = [tuple(map(float, c.split('viewBox="0 0 ')[1].split('"')[0].split())) for c in charts]
    pitch, top, placed = max(width for width, _ in sizes) + 16, 0.0, []
    for start in range(0, len(charts), columns):
        for column, chart in enumerate(charts[start : start + columns]):
            placed.append(tag("g", chart, transform=f"translate({column * pitch:g} {top:g})"))
        top += max(height for _, height in sizes[start : start + columns]) + 8
    return drawing("", pitch * min(columns, len(charts)) - 16, top - 8, placed)


def text(words: object, x: float, y: float, anchor: str | None = None, **style: Any) -> Markup:
    return tag("text", str(words), x=x, y=y, text_anchor=anchor, **style)


def line(x1: float, y1: float, x2: float, y2: float, stroke: str, **style: Any) -> Markup:
    return tag("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=stroke, **style)


def text_width(words: str) -> float:
    """A generous guess, since the reader's font is unknown."""
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in words)
    return 7.6 * len(words) + 6 * wide + 2 * sum(map(str.isupper, words))


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def pen(index: int) -> dict[str, Any]:
    """The stroke of the series at an index."""
    dashes = DASHES[index % len(DASHES)]
    return {"stroke": colour(index), "stroke_width": 2.2, "stroke_dasharray": dashes}
