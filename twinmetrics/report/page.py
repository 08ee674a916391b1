"""The report as one page that needs nothing else: no network, and no script to be read."""

from __future__ import annotations

import base64
import hashlib
import os
import pkgutil
from collections.abc import Iterator
from typing import Any

from .. import __version__
from ..charts.intervals import Estimate, interval_chart
from ..charts.markup import Markup, tag
from ..charts.matrix import MOST_CLASSES, many_class_chart
from ..wording import short, title
from . import blocks, tables, two_class_page
from .findings import Findings
from .models import interval_of, name_of, value_of

_MOST_ROWS = 200
_MOST_DRAWN = 20
_MOST_GROUP_MEASURES = 5


def as_html(findings: Findings) -> str:
    data = findings.data
    style, script = _asset("page.css"), _asset("page.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    source = short(os.path.basename(data.source), 120)  # a page is passed on; folders are private
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"Classifier report: {source}"),
        tag("style", style),
    )
    rows, classes = tables.opening(findings)
    opening = tag("p", classes), tag("p", rows, " ", tables.interval_source(findings))
    header = tag("header", tag("p", "Classifier report", class_="kind"), tag("h1", source), opening)
    if data.positive is None:
        summary, details, appendix = _many_classes(findings)
    else:
        summary, details, appendix = two_class_page.parts(findings, script)
    main = tag(
        "main",
        tag("div", summary, class_="grid cards"),
        _alerts(findings),
        details,
        _comparisons(findings) if findings.comparisons else None,
        _groups(findings) if findings.groups else None,
        appendix,
    )
    body = tag("body", header, main, tag("footer", f"Made with twinmetrics {__version__}."))
    return f"<!DOCTYPE html>\n{tag('html', head, body, lang='en')}\n"


def _asset(name: str) -> Markup:
    """A browser hashes a script after it has turned every line end into a line feed."""
    content = pkgutil.get_data("twinmetrics.report", name) or b""
    return Markup("\n".join(content.decode().splitlines()))


def _alerts(findings: Findings) -> Iterator[Markup]:
    for check in findings.checks:
        outcome = "met" if check["met"] else "failed"
        yield tag("p", f"Requirement {tables.verdict(check)}.", class_=f"alert {outcome}")
    for note in findings.notes:
        yield tag("p", note, class_="alert")


def _many_classes(findings: Findings) -> tuple[Any, Any, None]:
    cards, sections = [], []
    for index, model in enumerate(findings.models):
        cards.append(blocks.card(index, model, ("accuracy", "mcc", "kappa", "roc_auc_hand_till")))
        charts, classes = [], model["classes"]
        if "by_truth" in model:
            per_class = {label: classes[label]["confusion"] for label in model["labels"]}
            chart = many_class_chart("Confusion matrix", per_class, model["by_truth"])
            is_wide = len(per_class) > MOST_CLASSES // 3
            caption = "Cells are shaded by their share of the true class."
            charts.append(blocks.figure(chart, caption, class_="wide" if is_wide else None))
        for measure in tables.present(classes.values(), ("roc_auc", "recall", "precision")):
            shown = tables.worst_first(classes, measure, _MOST_DRAWN)
            estimates = [_estimate(label, classes[label], measure, index) for label in shown]
            which = "by class" if len(shown) == len(classes) else f"of the lowest {len(shown)}"
            charts.append(blocks.figure(interval_chart(f"{title(measure)} {which}", estimates)))
        table = blocks.table(tables.classes(model, _MOST_ROWS, with_intervals=True))
        heading = f"Class by class: {short(name_of(model))}"
        lead = "Each class is measured against all the others."
        sections.append(blocks.section(heading, lead, blocks.grid(charts), table))
    return cards, sections, None


def _comparisons(findings: Findings) -> Markup:
    lead = (
        "The models are compared on the same rows. "
        "Where the interval of a difference takes in 0, these rows cannot say which is better."
    )
    table = blocks.table(tables.comparisons(findings, _MOST_ROWS // 2))
    return blocks.section("Is one model better?", lead, table)


def _groups(findings: Findings) -> Markup:
    measures = tables.group_measures(findings, _MOST_GROUP_MEASURES)
    charts = []
    drawn = [
        (index, pooled, measure)
        for index, pooled in enumerate(findings.models[:4])
        for measure in tables.present([pooled], measures)[: 2 if len(findings.models) == 1 else 1]
    ]
    for index, pooled, measure in drawn:
        models = {name: group["models"][index] for name, group in findings.groups.items()}
        shown = tables.worst_first(models, measure, _MOST_DRAWN)
        estimates = [_estimate(name or "(empty)", models[name], measure, index) for name in shown]
        heading = f"{title(measure)}: {short(name_of(pooled), 28)}"
        caption = "The dashed line is the value for all rows."
        if len(shown) < len(models):
            caption += (
                f" The lowest {len(shown)} of {len(models):,} groups: some are low by chance."
            )
        chart = interval_chart(heading, estimates, value_of(pooled, measure))
        charts.append(blocks.figure(chart, caption))
    table = blocks.table(tables.groups(findings, _MOST_ROWS, measures))
    lead = "Every group is cut at its model's reported threshold." if findings.data.scores else None
    heading = f"Does it hold for each {short(findings.data.by)}?"
    return blocks.section(heading, lead, blocks.grid(charts), table)


def _estimate(name: str, model: dict[str, Any], measure: str, style: int) -> Estimate:
    return Estimate(name, value_of(model, measure), interval_of(model, measure), style)
