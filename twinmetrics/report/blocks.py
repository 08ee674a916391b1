"""The pieces that every part of a page is made of."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..charts.markup import Markup, tag
from ..charts.svg import Svg, colour
from ..wording import short, title
from .models import Model, name_of
from .tables import Cell, Table, cell, present


def section(heading: str, lead: str | None, *content: Any) -> Markup:
    return tag("section", tag("h2", heading), tag("p", lead) if lead else None, content)


def grid(*content: Any) -> Markup:
    return tag("div", content, class_="grid")


def figure(chart: Svg, caption: str | None = None, **attributes: Any) -> Markup:
    return tag("figure", chart, tag("figcaption", caption) if caption else None, **attributes)


def table(content: Table) -> Markup:
    """A cell that is already markup is a whole `td`."""
    head = tag("tr", (tag("th", name, scope="col") for name in content.header))
    rows = (
        tag(
            "tr",
            (tag("th", name, scope="row") for name in row[: content.left]),
            (c if isinstance(c, Markup) else figure_cell(c) for c in row[content.left :]),
        )
        for row in content.rows
    )
    whole = tag("table", tag("thead", head), tag("tbody", rows))
    notes = (tag("p", note, class_="note") for note in content.notes)
    return tag("div", tag("div", whole, class_="scroll"), notes)


def figure_cell(content: Cell | str, name: str = "td", **attributes: Any) -> Markup:
    if isinstance(content, str):
        return tag(name, content, **attributes)
    interval = tag("small", content.interval) if content.interval or attributes else None
    return tag(name, tag("span", content.value), interval, **attributes)


def card(index: int, model: Model, measures: Sequence[str], sentence: str | None = None) -> Markup:
    """A model's headline figures."""
    figures = (
        tag("div", tag("dt", title(measure)), figure_cell(cell(model, measure), "dd"))
        for measure in present([model], measures)
    )
    parts = tag("h3", short(name_of(model))), tag("dl", figures)
    said = tag("p", sentence) if sentence else None
    return tag("div", parts, said, class_="card", style=f"--model: {colour(index)}")
