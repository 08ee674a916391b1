"""Measure scores and predicted labels against two classes."""

from __future__ import annotations

from itertools import combinations
from typing import Any

from refimpl.counts import RATES, Confusion
from refimpl.errors import brief
from refimpl.evaluation import Evaluation

from ..predictions import Predictions
from .models import Model, from_counts
from .options import Options, speaking_of_flags

# A predicted label is a score of 0 or 1, so any cut between them gives its counts.
_BETWEEN_LABELS = 0.5


def pooled_models(data: Predictions, options: Options) -> list[Model]:
    models = [
        *(_pooled_scores(name, place, data, options) for place, name in enumerate(data.scores)),
        *(_pooled_labels(name, data, options) for name in data.predicted),
    ]
    if costs := options.costs:
        for model in models:
            model["cost_per_row"] = _cost_per_row(model["confusion"], costs, options.prevalence)
    return models


def _cost_per_row(counts: Confusion, costs: tuple[float, float], prevalence: float | None) -> float:
    counts = counts if prevalence is None else counts.at_prevalence(prevalence)
    return costs[0] * (counts.fp / sum(counts)) + costs[1] * (counts.fn / sum(counts))


def _pooled_scores(name: str, place: int, data: Predictions, options: Options) -> Model:
    with speaking_of_flags(f"--score {brief(name)} with {brief(data.positive)} as positive"):
        evaluation = data.backend.evaluate(
            data.truth,
            data.scores[name],
            options.threshold_of(place),
            sample_weight=data.weights,
            **options.goal,
            **options.shared,
        )
    return _of_scores(name, evaluation)


def _pooled_labels(name: str, data: Predictions, options: Options) -> Model:
    columns = data.truth, data.predicted[name]
    with speaking_of_flags(f"--predicted {brief(name)}"):
        if options.rounds or options.prevalence:
            evaluation = data.backend.evaluate(
                *columns, _BETWEEN_LABELS, sample_weight=data.weights, **options.shared
            )
            return _of_labels(name, evaluation)
        # Counting alone needs no sort, and also works where only one class occurs.
        confusion = data.backend.confusion(*columns, sample_weight=data.weights)
    counted = from_counts(confusion, options.level, data.weight is not None)
    return {"score": None, "predicted": name, **counted, "at_prevalence": None}


def grouped_models(data: Predictions, options: Options, pooled: list[Model]) -> dict[str, Any]:
    """Each group's rows and models, every model cut where it is cut for all rows."""
    groups: dict[str, Any] = {}
    for model in pooled:
        if name := model["score"]:
            column, threshold, describe = data.scores[name], model["threshold"], _of_scores
        else:
            name = model["predicted"]
            column, threshold, describe = data.predicted[name], _BETWEEN_LABELS, _of_labels
        with speaking_of_flags(f"--by {brief(data.by)}"):
            evaluations = data.backend.evaluate_groups(
                data.truth,
                column,
                data.groups,
                threshold,
                sample_weight=data.weights,
                **options.shared,
            )
        for group, evaluation in evaluations.items():
            entry = groups.setdefault(group, {"rows": evaluation.rows, "models": []})
            shared = evaluation._replace(threshold_rule="pooled")
            entry["models"].append(describe(name, shared))
    return groups


def comparisons(data: Predictions, level: float) -> list[dict[str, Any]]:
    compare, scores = data.backend.compare_auc, data.scores
    return [
        {"a": a, "b": b, **compare(data.truth, scores[a], scores[b], level)._asdict()}
        for a, b in combinations(scores, 2)
    ]


def _of_scores(name: str, evaluation: Evaluation) -> Model:
    model = {**evaluation._asdict(), "score": name}
    del model["rows"], model["positive"]  # the report states them once
    return model


def _of_labels(name: str, evaluation: Evaluation) -> Model:
    def of_rates(values: dict[str, Any]) -> dict[str, Any]:
        return {rate: values[rate] for rate in RATES if rate in values}

    return {
        "score": None,
        "predicted": name,
        "confusion": evaluation.confusion,
        "rates": evaluation.rates,
        "intervals": of_rates(evaluation.intervals),
        "undefined": of_rates(evaluation.undefined),
        "at_prevalence": evaluation.at_prevalence,
    }
