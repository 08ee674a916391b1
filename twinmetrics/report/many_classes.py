"""Measure predicted labels and class scores against more than two classes."""

from __future__ import annotations

from typing import Any

from ..predictions import Predictions
from .models import Model, from_counts
from .options import Options

AVERAGED = ("recall", "specificity", "precision", "f1")


def pooled_models(data: Predictions, options: Options) -> list[Model]:
    models = [_of_labels(name, data, options) for name in data.predicted]
    if not data.class_scores:
        return models
    scored = _of_scores(data)
    if len(models) == 1:  # the labels and the scores of one and the same model
        return [_merged(models[0], scored)]
    return [scored, *models]


def grouped_models(data: Predictions, options: Options, pooled: list[Model]) -> dict[str, Any]:
    raise ValueError("--by is for two classes, not for many")


def _of_labels(name: str, data: Predictions, options: Options) -> Model:
    matrix = data.backend.confusion_matrix(
        data.truth, data.predicted[name], sample_weight=data.weights
    )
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
        "by_truth": matrix.by_truth,
        "classes": {
            label: {
                "support": confusion.tp + confusion.fn,
                **from_counts(confusion, options.level, data.weight is not None),
            }
            for label, confusion in matrix.per_class.items()
        },
        "undefined": {rate: reason for rate, reason in reasons.items() if reason},
    }


def _of_scores(data: Predictions) -> Model:
    raise ValueError("--class-scores needs multiclass_auc, which this version lacks")


def _merged(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    merged = {**second, **first}
    for key in first.keys() & second.keys():
        if isinstance(first[key], dict):
            merged[key] = _merged(first[key], second[key])
    return merged
