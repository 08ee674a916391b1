"""Lessons about the sweep: one falling threshold under both curves and their areas."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import refimpl
from refimpl import kernels
from refimpl.binary import scored_rows
from refimpl.kernels import sweep
from refimpl.values import Label

from .parts import (
    POSITIVE,
    Exact,
    Input,
    Lesson,
    Step,
    Table,
    formula,
    labels,
    numbers,
    shown,
    sum_of,
)

_WIDEST_GRID = 10
_INPUTS = {
    "truth": Input(labels, "1,1,0,1,0,1,0,0,0", "the true labels", paired=True),
    "scores": Input(numbers, "0.9,0.8,0.7,0.6,0.6,0.4,0.3,0.2,0.1", "their scores", paired=True),
    "positive": POSITIVE,
}


def _rows(truth: list[Label], scores: list[float], positive: Label) -> tuple[Any, Any]:
    return scored_rows(truth, scores, positive, None, kernels)[:2]


def _sweep(ranking: sweep.Ranking, first: int, columns: dict[str, list[Any]]) -> Iterator[Step]:
    """The sweep row by row from point `first` on, with further columns beside it."""
    yield (
        f"There are {ranking.positives} positives and {ranking.negatives} negatives. A row is "
        "flagged when its score is at or above the threshold. Lower the threshold from score to "
        "score, and count the flagged positives (TP) and negatives (FP). Tied rows go together."
    )
    joined = ["nobody"]
    for tp_before, fp_before, tp, fp in ranking.steps():
        gains = {"positive": tp - tp_before, "negative": fp - fp_before}
        joined.append(", ".join(f"{gain} {name}" for name, gain in gains.items() if gain))
    points = list(zip(map(Exact, ranking.thresholds), joined, ranking.tp, ranking.fp))
    yield Table(
        ("threshold", "newly flagged", "TP", "FP", *columns),
        [(*point, *rest) for point, *rest in zip(points[first:], *columns.values())],
    )


def _middle(ranking: sweep.Ranking) -> tuple[int, dict[str, float]]:
    """A point to work through, and the terms of its formulas."""
    at = len(ranking.thresholds) // 2
    totals = {"positives": ranking.positives, "negatives": ranking.negatives}
    return at, {"TP": ranking.tp[at], "FP": ranking.fp[at], **totals}


def _roc(truth: list[Label], scores: list[float], positive: Label) -> Iterator[Step]:
    flags, scores = _rows(truth, scores, positive)
    curve, ranking = refimpl.roc_curve(flags, scores), sweep.rank(flags, scores, None)
    yield from _sweep(ranking, 0, {"fpr": curve.fpr, "tpr": curve.tpr})
    at, terms = _middle(ranking)
    yield f"Each line is one point of the curve. At threshold {shown(Exact(curve.thresholds[at]))}:"
    yield formula("fpr", "FP / negatives", curve.fpr[at], terms)
    yield formula("tpr", "TP / positives", curve.tpr[at], terms)
    yield (
        "Plot tpr upwards against fpr. A positive moves the curve up, a negative moves it right, "
        "and a tie of both moves it diagonally. Neither axis is the threshold: that only says how "
        "far along the curve a point lies. `twinmetrics explain auc` measures the area under it."
    )


def _auc(truth: list[Label], scores: list[float], positive: Label) -> Iterator[Step]:
    flags, scores = _rows(truth, scores, positive)
    area = refimpl.roc_auc(flags, scores)
    yield from _auc_by_pairs(flags, scores, area)
    yield "Comparing every pair is slow. One sort gives the same number, as an area."
    fpr, tpr, _ = refimpl.roc_curve(flags, scores)
    ranking = sweep.rank(flags, scores, None)
    strips = [sweep.area_between(ranking, *ends, along_tpr=False) for ends in zip(fpr, fpr[1:])]
    yield from _sweep(ranking, 0, {"fpr": fpr, "tpr": tpr, "strip": [0.0, *strips]})
    yield "Each step to the right adds a strip under the ROC curve: its width × its mean height."
    yield formula("AUC", "Σ strips", area, {"Σ strips": sum_of([s for s in strips if s] or [0])})


def _auc_by_pairs(flags: list[bool], scores: list[float], area: float) -> Iterator[Step]:
    ordered = sorted(zip(map(Exact, scores), flags), reverse=True)
    positives = [score for score, flag in ordered if flag]
    negatives = [score for score, flag in ordered if not flag]
    yield (
        "The AUC is the chance that a positive outscores a negative. Set each positive against "
        "each negative: a higher score wins 1, a tie 0.5, and a lower score 0."
    )
    wins = [[refimpl.roc_auc([1, 0], [p, n]) for n in negatives] for p in positives]
    width = len(negatives) if len(negatives) <= _WIDEST_GRID else 0
    yield Table(
        ("positive", *(f"vs {shown(score)}" for score in negatives[:width]), "wins"),
        [(score, *row[:width], Exact(sum(row))) for score, row in zip(positives, wins)],
    )
    total = Exact(sum(map(sum, wins)))
    terms = {"wins": total, "positives": len(positives), "negatives": len(negatives)}
    yield formula("AUC", "wins / (positives × negatives)", area, terms)


def _precision_recall(truth: list[Label], scores: list[float], positive: Label) -> Iterator[Step]:
    flags, scores = _rows(truth, scores, positive)
    precision, recall, thresholds = refimpl.pr_curve(flags, scores)
    ranking = sweep.rank(flags, scores, None)
    gains = [after - before for before, after in zip([0.0, *recall], recall)]
    yield from _sweep(ranking, 1, {"precision": precision, "recall": recall, "gain": gains})
    at, terms = _middle(ranking)
    yield f"Each line is one point of the curve. At threshold {shown(Exact(thresholds[at - 1]))}:"
    yield formula("precision", "TP / (TP + FP)", precision[at - 1], terms)
    yield formula("recall", "TP / positives", recall[at - 1], terms)
    yield "Average precision counts each precision by the gain in recall that came with it."
    rule = "Σ gain × precision"
    products = [f"{shown(gain)} × {shown(share)}" for gain, share in zip(gains, precision) if gain]
    area = refimpl.average_precision(flags, scores)
    yield formula("average precision", rule, area, {rule: sum_of(products)})
    yield (
        f"Scores that say nothing get the prevalence, here {shown(precision[-1])}, where their "
        "AUC would be 0.5. So compare average precisions only at the same prevalence."
    )


ROC = Lesson(
    "how a falling threshold traces the ROC curve",
    _INPUTS,
    _roc,
    (refimpl.roc_curve, sweep.rank, sweep.roc_points),
)
AUC = Lesson(
    "the area under the ROC curve, by pairs and by strips",
    _INPUTS,
    _auc,
    (refimpl.roc_auc, sweep.rank, sweep.area),
)
PRECISION_RECALL = Lesson(
    "the precision-recall curve and average precision",
    _INPUTS,
    _precision_recall,
    (refimpl.average_precision, sweep.pr_points, sweep.mean_precision),
)
