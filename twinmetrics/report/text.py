"""The report for a terminal. It keeps to one screen, and leaves the rest to JSON and HTML."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from ..terminal import printable, table
from ..wording import count, short, told_apart
from . import tables
from .findings import Findings
from .models import Model, name_of
from .tables import AREAS, LOSSES, MAIN_RATES, Table
from .text_plot import roc_plot

_WIDTH = 80
_MOST_ROWS = 20
_MOST_IN_MATRIX = 10


def as_text(findings: Findings) -> str:
    first, second = tables.opening(findings)
    rules = tables.threshold_rules(findings)
    is_binary = findings.data.positive is not None
    blocks = [_wrapped([f"{short(findings.data.source)}: {first}", second, rules])]
    blocks += _two_classes(findings) if is_binary else _many_classes(findings)
    if findings.comparisons:
        blocks.append(_lines(tables.comparisons(findings, _MOST_ROWS // 2)))
    if findings.groups:
        measures = tables.group_measures(findings, 3)
        blocks.append(_lines(tables.groups(findings, _MOST_ROWS, measures)))
    blocks.append(
        _wrapped([tables.interval_source(findings) if is_binary else "", *findings.notes])
    )
    blocks.append([printable(tables.verdict(check)) for check in findings.checks])
    return "\n\n".join("\n".join(line.rstrip() for line in block) for block in blocks if block)


def _two_classes(findings: Findings) -> Iterator[list[str]]:
    models, names = findings.models, tables.class_names(findings)
    scored = [model for model in models if model["score"]]
    curves = [model["curve"] for model in scored]
    plot = roc_plot(curves, told_apart([model["score"] for model in scored], 12)) if scored else []
    if len(models) > 2:
        yield _beside(_lines(tables.model_rows(models, AREAS, ["roc_auc"])) if scored else [], plot)
        yield _lines(tables.model_rows(models, ("threshold", "tp", "fp", "fn", "tn"), ()))
        yield _lines(tables.model_rows(models, MAIN_RATES, ()))
    else:
        measures = _lines(tables.model_columns(models, (*AREAS, *LOSSES, "threshold", *MAIN_RATES)))
        matrices, width = [], max(len(short(name_of(model), 20)) for model in models)
        for model in models:
            tp, fp, fn, tn = model["confusion"]
            heading = short(name_of(model), 20).ljust(width) if len(models) > 1 else ""
            matrices += ["", *_matrix(heading, names, [[tp, fn], [fp, tn]])]
        if len(models) == 1:
            yield from (_beside(measures, plot), matrices[1:])
        else:
            yield from (measures, _beside(matrices[1:], plot))
    if findings.options.prevalence:
        yield _lines(tables.elsewhere(findings))


def _many_classes(findings: Findings) -> Iterator[list[str]]:
    overall = "accuracy", "mcc", "kappa", "roc_auc_hand_till"
    yield _lines(tables.model_columns(findings.models, overall))
    for model in findings.models:
        heading = [short(name_of(model))] if len(findings.models) > 1 else []
        yield heading + _lines(tables.classes(model, _MOST_IN_MATRIX + 2, with_intervals=False))
        if "by_truth" in model:
            yield _matrix_of(model)


def _matrix_of(model: Model) -> list[str]:
    if len(model["labels"]) > _MOST_IN_MATRIX:
        return ["The confusion matrix is too large for a terminal; see --html or --json."]
    return _matrix("", model["labels"], model["by_truth"])


def _matrix(heading: str, labels: Sequence[str], by_truth: Any) -> list[str]:
    """Predictions in rows and truth in columns."""
    names = told_apart(labels, max(12, 48 // len(labels)))
    rows = [[name, *map(count, counts)] for name, counts in zip(names, zip(*by_truth))]
    corner = max(map(len, [heading, "Predicted", *names]))
    lines = table([["Predicted".ljust(corner), *names], *rows]).split("\n")
    return [f"{heading:<{corner}}  Truth", *lines]


def _lines(content: Table) -> list[str]:
    rows = [list(map(str, row)) for row in (content.header, *content.rows)]
    for column in range(content.left, len(content.header)):
        # Estimates line up with each other, whether or not an interval follows.
        cells = [row[column] for row in content.rows]
        if any(getattr(cell, "interval", "") for cell in cells):
            width = max(len(row[column]) for row in rows)
            for row in rows:
                row[column] = row[column].ljust(width)
    return [*table(rows, content.left).split("\n"), *_wrapped(content.notes)]


def _beside(left: list[str], right: list[str]) -> list[str]:
    """Side by side if they fit, and else one below the other."""
    width = max(map(len, left[: len(right)]), default=0) + 3
    if width + max(map(len, right), default=0) > _WIDTH:
        return [*left, "", *right]
    return [f"{a:<{width}}{b}" for a, b in zip_longest(left, right, fillvalue="")]


def _wrapped(sentences: Sequence[str]) -> list[str]:
    whole_words = {"break_long_words": False, "break_on_hyphens": False}
    wrapper = textwrap.TextWrapper(_WIDTH, **whole_words)  # type: ignore[arg-type]
    return [line for text in sentences for line in wrapper.wrap(printable(text))]
