"""Measure predicted labels and class scores against more than two classes."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from refimpl.errors import brief
from refimpl.multiclass import ConfusionMatrix
from refimpl.values import as_list

from ..predictions import Predictions
from ..wording import natural_order
from .models import Model, from_counts
from .options import Options

AVERAGED = ("recall", "specificity", "precision", "f1")
_AREAS = {"roc_auc": "macro", "roc_auc_weighted": "weighted", "roc_auc_hand_till": "hand_till"}
_MOST_REORDERED = 1000


def pooled_models(data: Predictions, options: Options) -> list[Model]:
    models = _models(data, options)
    if reason := models[0]["undefined"].get("roc_auc"):
        raise ValueError(f"--class-scores needs rows of two classes or more, but {reason}")
    return models


def _models(data: Predictions, options: Options) -> list[Model]:
    models = [_of_labels(name, data, options) for name in data.predicted]
    if not data.class_scores:
        return models
    scored = _of_scores(data)
    if len(models) == 1:  # the labels and the scores of one and the same model
        return [_merged(models[0], scored)]
    return [scored, *models]


def grouped_models(data: Predictions, options: Options, pooled: list[Model]) -> dict[str, Any]:
    weighted = [] if data.weights is None else [data.weights]
    parts = data.backend.split_by_group(
        data.groups,
        [data.truth, *data.predicted.values()],
        [*data.class_scores.values(), *weighted],
    )
    groups = {}
    for name, part in parts.items():
        columns = iter(part)
        within = data._replace(
            truth=next(columns),
            predicted=dict(zip(data.predicted, columns)),
            class_scores=dict(zip(data.class_scores, columns)),
            weights=next(columns, None),
        )
        has_weight = within.weights is None or data.backend.norm(within.weights, math.inf)
        if has_weight:
            groups[name] = {"rows": len(within.truth), "models": _models(within, options)}
    return groups


def _of_labels(name: str, data: Predictions, options: Options) -> Model:
    matrix = data.backend.confusion_matrix(
        data.truth,
        data.predicted[name],
        list(data.class_scores) or None,
        sample_weight=data.weights,
    )
    if not data.class_scores and len(matrix.labels) <= _MOST_REORDERED:
        matrix = _in_natural_order(matrix)
    overall = {"accuracy": matrix.accuracy, "mcc": matrix.mcc, "kappa": matrix.kappa}
    averages = {
        how: {rate: matrix.average(rate, how) for rate in AVERAGED}
        for how in ("macro", "weighted", "micro")
    }
    reasons = {
        **{rate: matrix.why_undefined(rate) for rate in overall},
        **{rate: matrix.why_undefined(rate, "macro") for rate in AVERAGED},
    }
    return {
        "score": None,
        "predicted": name,
        "rates": {**overall, **averages["macro"]},
        "averages": averages,
        "labels": matrix.labels,
        "by_truth": as_list(matrix.by_truth, "by_truth"),
        "classes": {
            label: {
                "support": confusion.tp + confusion.fn,
                **from_counts(confusion, options.level, data.weight is not None),
            }
            for label, confusion in matrix.per_class.items()
        },
        "undefined": {rate: reason for rate, reason in reasons.items() if reason},
    }


def _in_natural_order(matrix: ConfusionMatrix) -> ConfusionMatrix:
    """Labels from a file are text, which would put 10 before 2."""
    order = sorted(range(len(matrix.labels)), key=lambda place: natural_order(matrix.labels[place]))
    labels = tuple(matrix.labels[place] for place in order)
    rows = as_list(matrix.by_truth, "by_truth")
    by_truth = [[rows[true][guess] for guess in order] for true in order]
    per_class = {label: matrix.per_class[label] for label in labels}
    return matrix._replace(
        labels=labels, by_truth=by_truth, by_prediction=list(zip(*by_truth)), per_class=per_class
    )


def _of_scores(data: Predictions) -> Model:
    labels, backend, weights = list(data.class_scores), data.backend, data.weights
    itself = backend.confusion_matrix(data.truth, data.truth, labels, sample_weight=weights)
    support = {label: counts.tp for label, counts in itself.per_class.items()}
    occurring = [label for label in labels if support[label]]
    reasons = {
        label: f"no row is of class {brief(label)}" for label in labels if not support[label]
    }
    if len(occurring) < 2:
        reasons[occurring[0]] = f"every row is of class {brief(occurring[0])}"
        each, areas = [math.nan] * len(labels), dict.fromkeys(_AREAS, math.nan)
        undefined = dict.fromkeys(_AREAS, reasons[occurring[0]])
    else:
        scores = backend.transpose(list(data.class_scores.values()))
        auc = partial(
            backend.multiclass_auc, data.truth, scores, labels=labels, sample_weight=weights
        )
        each = as_list(auc(average=None), "the AUCs")
        areas = {name: auc(average=how) for name, how in _AREAS.items()}
        reason = "a class that no row has is predicted: it has some row's highest score"
        undefined = {name: reason for name, area in areas.items() if math.isnan(area)}
    return {
        "score": None,
        "class_scores": labels,
        **areas,
        "rates": {},
        "classes": {
            label: {
                "support": support[label],
                "roc_auc": area,
                "rates": {},
                "undefined": {"roc_auc": reasons[label]} if label in reasons else {},
            }
            for label, area in zip(labels, each)
        },
        "undefined": undefined,
    }


def _merged(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    merged = {**second, **first}
    for key in first.keys() & second.keys():
        if isinstance(first[key], dict):
            merged[key] = _merged(first[key], second[key])
    return merged
