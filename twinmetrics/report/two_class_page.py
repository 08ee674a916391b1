"""The parts of a page about two classes: curves, sliders, counts and prevalence."""

from __future__ import annotations

import json
import math
from typing import Any, NamedTuple

from refimpl.counts import RATES
from refimpl.evaluation import Points

from ..charts import curves
from ..charts.calibration import Calibrated, calibration_chart
from ..charts.distribution import bin_edges, distribution_chart
from ..charts.markup import Markup, tag
from ..charts.matrix import two_class_chart
from ..charts.svg import colour
from ..predictions import Predictions
from ..wording import count, exact, number, percent, short, title
from . import blocks, tables
from .findings import Findings
from .models import Model, name_of
from .stops import LIVE, kept_points, stops

_MOST_COLUMNS = 4
_MEANINGS = {
    "threshold": "flags scores at or above it",
    "tp": "positives found",
    "fp": "false alarms",
    "fn": "positives missed",
    "tn": "negatives cleared",
    "recall": "share of positives found",
    "specificity": "share of negatives cleared",
    "precision": "share of flags that are right",
    "npv": "share of all-clears that are right",
    "accuracy": "share of all calls that are right",
    "f1": "harmonic mean of recall and precision",
    "mcc": "correlation with the truth",
}


class Scored(NamedTuple):
    """A model that has a slider. Such models come first, so their places are the report's."""

    model: Model
    points: Points
    own: int  # the place among the points of the reported threshold
    edges: list[float]


def parts(findings: Findings, script: Markup) -> tuple[Any, Any, Any]:
    """The cards, the sections that follow them, and the appendix."""
    models = findings.models
    scored = [
        Scored(model, *kept_points(model, len(models)), bin_edges(model["curve"]))
        for model in models
        if model["score"]
    ]
    cards = []
    for index, model in enumerate(models):
        headline = ("roc_auc", "average_precision") if model["score"] else ("accuracy", "mcc")
        cards.append(blocks.card(index, model, (*headline, "f1"), _in_words(model)))
    has_both_classes = not math.isnan(models[0]["rates"]["informedness"])
    details = blocks.section(  # the sliders stay in view for the length of this section
        "Where to cut" if scored else "Right and wrong",
        tables.threshold_rules(findings).replace("Threshold", "Reported threshold", 1),
        _sliders(scored) if scored else None,
        _curves(findings, scored) if scored else None,
        blocks.grid(_counts(findings, index, scored) for index in range(len(models))),
        _live_tables(findings),
        _prevalence(findings, scored, script) if has_both_classes else None,
        _calibration(findings.data, scored),
    )
    every_rate = [tables.model_columns(some, ("threshold", *RATES)) for _, some in _fours(models)]
    lead = "At the reported threshold, wherever the sliders are." if scored else None
    return cards, details, blocks.section("Every rate", lead, map(blocks.table, every_rate))


def _fours(models: list[Model]) -> list[tuple[int, list[Model]]]:
    starts = range(0, len(models), _MOST_COLUMNS)
    return [(start, models[start : start + _MOST_COLUMNS]) for start in starts]


def _in_words(model: Model) -> str:
    tp, fp, fn, tn = model["confusion"]
    start = f"At a threshold of {exact(model['threshold'])} it" if model["score"] else "It"
    return (
        f"{start} finds {count(tp)} of {count(tp + fn)} positives, "
        f"and wrongly flags {count(fp)} of {count(fp + tn)} negatives."
    )


def _sliders(scored: list[Scored]) -> Markup:
    rows = []
    for index, (model, points, own, _) in enumerate(scored):
        last, shown = len(points.thresholds) - 1, exact(model["threshold"])
        ends = {"type": "range", "min": 0, "max": last, "value": last - own, "autocomplete": "off"}
        rows.append(
            tag(
                "label",
                tag("b", short(model["score"])),
                tag("input", id=f"threshold-{index}", aria_valuetext=shown, **ends),
                tag(
                    "span", "score ≥ ", tag("span", shown, data_model=index, data_live="threshold")
                ),
                style=f"--model: {colour(index)}",
            )
        )
    reset = tag("button", "Reset", id="reset", type="button")
    return tag("div", tag("div", rows), reset, class_="sliders control", hidden="")


def _curves(findings: Findings, scored: list[Scored]) -> Markup:
    each = [(one.model["score"], one.points, one.model["confusion"]) for one in scored]
    roc = curves.roc_chart([curves.roc_series(*model) for model in each])
    prevalence = findings.models[0]["rates"]["prevalence"]
    pr = curves.pr_chart([curves.pr_series(*model) for model in each], prevalence)
    return blocks.grid(
        blocks.figure(roc, "Nearer the top left is better. A dot marks the threshold.", id="roc"),
        blocks.figure(pr, "Nearer the top right is better.", id="pr"),
    )


def _counts(findings: Findings, index: int, scored: list[Scored]) -> list[Markup]:
    model, names = findings.models[index], tables.class_names(findings)
    name = short(name_of(model), 28)
    matrix = two_class_chart(f"Confusion matrix: {name}", model["confusion"], names, index)
    caption = "Percentages are shares of the true class."
    figures = [blocks.figure(matrix, caption, id=f"matrix-{index}")]
    if model["score"]:
        edges = scored[index].edges
        points = _counts_at(edges, model, findings.data)
        heading = f"Scores by class: {name}"
        chart = distribution_chart(heading, points, edges, model["threshold"], names, index)
        figures.insert(0, blocks.figure(chart, "The end bars take in any scores beyond them."))
    return figures


def _counts_at(edges: list[float], model: Model, data: Predictions) -> Points:
    """The curve is thinned, so the bars are counted on the rows themselves."""
    columns, curve = (data.truth, data.scores[model["score"]]), model["curve"]
    points = [(math.inf, 0, 0)]
    for edge in edges[-2:0:-1]:
        tp, fp, _, _ = data.backend.confusion_at(*columns, edge, sample_weight=data.weights)
        points.append((edge, tp, fp))
    return Points(*zip(*points, (-math.inf, curve.tp[-1], curve.fp[-1])))


def _live_tables(findings: Findings) -> list[Markup]:
    notes = []
    if findings.options.rounds and findings.data.scores:
        others = "have none" if findings.data.weight else "have Wilson's"
        notes = [f"Bootstrap intervals are for the reported threshold. Other thresholds {others}."]
    made = []
    for start, models in _fours(findings.models):
        rows = [
            [[title(measure), " ", tag("small", _MEANINGS[measure], class_="meaning")]]
            + [
                blocks.figure_cell(tables.cell(model, measure), data_model=i, data_live=measure)
                for i, model in enumerate(models, start)
            ]
            for measure in tables.present(models, LIVE)
        ]
        header = ["", *(short(name_of(model)) for model in models)]
        made.append(blocks.table(tables.Table(header, rows, notes=notes)))
    return made


def _prevalence(findings: Findings, scored: list[Scored], script: Markup) -> list[Markup]:
    models = findings.models
    share = findings.options.prevalence or models[0]["rates"]["prevalence"]
    grid, shown = curves.prevalence_grid(share), percent(share, 4)
    chart = curves.prevalence_chart([(name_of(m), m["confusion"]) for m in models], share)
    ends = {"min": round(math.log10(grid[0])), "max": "-0.01", "step": "0.01"}
    fresh = {"autocomplete": "off", "aria_label": "Prevalence"}
    control = tag(
        "div",
        tag(
            "input", id="prevalence-slider", type="range", value=math.log10(share), **ends, **fresh
        ),
        tag(
            "input",
            id="prevalence-percent",
            type="number",
            step="any",
            value=shown[:-1],
            data_share=repr(share),
            **fresh,
        ),
        "%",
        class_="prevalence control",
        hidden="",
    )
    rows = []
    for index, model in enumerate(models):
        there = model["confusion"].at_prevalence(share)
        cells = [
            tag("td", tag("span", number(getattr(there, rate)), data_bayes=rate), data_model=index)
            for rate in ("precision", "npv")
        ]
        rows.append([short(name_of(model)), *cells])
    explanation = (
        "Even where recall and specificity stay the same, precision does not: "
        "the rarer the positives, the more of the flags are false alarms."
    )
    heading = tag("h3", "If ", tag("span", shown, id="prevalence-shown"), " are positive")
    table = blocks.table(tables.Table(["Model", "Precision", "NPV"], rows))
    panel = tag("div", heading, tag("p", explanation), control, table)

    states = [{"recall": m["confusion"].recall, "fpr": m["confusion"].fpr} for m in models]
    for state, one in zip(states, scored):
        state["stops"] = stops(findings, *one)
    # Only numbers, and words of our own, go into the script's data.
    data = json.dumps({"live": LIVE, "grid": grid, "models": states}, separators=(",", ":"))
    return [
        blocks.grid(blocks.figure(chart, id="prevalence"), panel),
        tag("script", Markup(data), id="stops", type="application/json"),
        tag("script", script),
    ]


def _calibration(data: Predictions, scored: list[Scored]) -> Markup | None:
    chances = {i: one for i, one in enumerate(scored) if one.model["brier_score"] is not None}
    if not chances:
        return None
    # The chances of a rare event would all fall in the first few bins of equal width.
    are_small = any(one.edges[-1] <= 0.3 for one in chances.values())
    bins = 10, "quantile" if are_small else "uniform"
    drawn = []
    for index, one in chances.items():
        name = one.model["score"]
        scores = data.scores[name]
        if data.weight:  # a row of weight 0 is absent, whatever it scores
            scores = data.backend.clip(scores, 0, 1)
        curve = data.backend.calibration_curve(
            data.truth, scores, *bins, sample_weight=data.weights
        )
        drawn.append(Calibrated(name, curve, index, one.model["threshold"]))
    caption = (
        f"Ten bins of equal {'size' if are_small else 'width'}. "
        "A small dot has few rows, and can land far from the diagonal by chance."
    )
    chart = blocks.figure(calibration_chart(drawn), caption, id="calibration")
    losses = tables.model_rows([one.model for one in chances.values()], tables.LOSSES, ())
    panel = blocks.table(losses._replace(notes=["Lower is better."]))
    lead = "If they are, then of the rows that score 0.2, about 20% are positive."
    return blocks.section("Are the scores true probabilities?", lead, blocks.grid(chart, panel))
