"""Everything about one model's scores, from one sort."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from . import kernels as reference
from .binary import positive_label, scored_rows
from .bootstrapping import Draws, Plan, checked_plan
from .checks import WEIGHT_KINDS, checked_share, require_choice, require_length
from .counts import PROPORTIONS, Confusion
from .curves import missing_class, require_classes
from .delong import interval_around, too_few_rows
from .goals import Goal, checked_goal
from .grouping import cut_by_group
from .normal import critical_z
from .thresholds import choose_threshold
from .values import Column, Kernels, Label, as_threshold, plain

CURVE_MARKS = 600


class Points(NamedTuple):
    """Exact counts at thresholds spread evenly along the ROC curve, from flagging nobody on."""

    thresholds: tuple[float, ...]
    tp: tuple[float, ...]
    fp: tuple[float, ...]

    def __repr__(self) -> str:
        return f"<{len(self.thresholds)} points>"


class Evaluation(NamedTuple):
    score: str | None  # the name of the column, if it has one
    roc_auc: float
    roc_auc_interval: tuple[float, float] | None
    average_precision: float
    threshold: float
    confusion: Confusion
    rates: dict[str, float]
    threshold_rule: str  # "given", "probability" for 0.5, or the criterion that chose it
    intervals: dict[str, tuple[float, float]]  # of rates and of average precision
    at_prevalence: dict[str, float] | None  # the rates where a stated share is positive
    log_loss: float | None  # this and the next only if every score is within 0 to 1
    brier_score: float | None
    undefined: dict[str, str]  # why a value is NaN or an interval is absent
    rows: int
    positive: Label
    curve: Points | None

    def __repr__(self) -> str:
        """A line for each field. Rates and their intervals would make one line far too long."""
        lines = []
        for name, value in zip(self._fields, self):
            shown = repr(value)
            if isinstance(value, dict) and len(value) > 1:
                shown = (
                    "{" + "".join(f"\n        {k!r}: {v!r}," for k, v in value.items()) + "\n    }"
                )
            lines.append(f"    {name}={shown},\n")
        return f"Evaluation(\n{''.join(lines)})"


class Settings(NamedTuple):
    """The checked options of an evaluation."""

    threshold: float | None
    goal: Goal
    level: float
    prevalence: float | None
    plan: Plan | None  # of a bootstrap
    positive: Label
    score: str | None
    counted: bool  # whether each weight is a number of rows, as it is when there are none
    must_choose: bool  # whether to follow the goal even where 0.5 would be the default


def evaluate(
    y_true: Column,
    y_score: Column,
    threshold: float | None = None,
    *,
    criterion: str | None = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    prevalence: float | None = None,
    min_recall: float | None = None,
    min_precision: float | None = None,
    min_specificity: float | None = None,
    level: float = 0.95,
    rounds: int | None = None,
    seed: int = 0,
    weights_are: str | None = None,
    pos_label: Label = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> Evaluation:
    """The areas, a threshold, the counts and rates there, and their intervals.

    The threshold defaults to 0.5 if every score is within 0 to 1, and else to Youden's.
    A criterion, costs or floors choose it as in `best_threshold`. With `rounds`, the intervals
    come from a `bootstrap`. Both classes must occur.

    >>> result = evaluate([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> result.roc_auc, result.threshold, result.rates["recall"]
    (0.75, 0.5, 0.5)
    """
    settings = checked_settings(
        y_score,
        threshold,
        pos_label,
        sample_weight is not None,
        criterion=criterion,
        cost_fp=cost_fp,
        cost_fn=cost_fn,
        prevalence=prevalence,
        min_recall=min_recall,
        min_precision=min_precision,
        min_specificity=min_specificity,
        level=level,
        rounds=rounds,
        seed=seed,
        weights_are=weights_are,
    )
    rows = scored_rows(y_true, y_score, pos_label, sample_weight, kernels)
    return evaluate_pooled(*rows, settings, kernels)


def evaluate_groups(
    y_true: Column,
    y_score: Column,
    groups: Column,
    threshold: float,
    *,
    prevalence: float | None = None,
    level: float = 0.95,
    rounds: int | None = None,
    seed: int = 0,
    weights_are: str | None = None,
    pos_label: Label = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> dict[Label, Evaluation]:
    """`evaluate` within each group, at one shared threshold and without the curve.

    What a group has too few rows for is NaN or None, with the reason in `undefined`.

    >>> by_site = evaluate_groups([0, 1, 1], [0.2, 0.7, 0.4], ["east", "east", "west"], 0.5)
    >>> by_site["east"].roc_auc, by_site["west"].undefined["roc_auc"]
    (1.0, 'no row is negative')
    """
    threshold = as_threshold(threshold)  # None would let each group choose its own
    settings = checked_settings(
        y_score,
        threshold,
        pos_label,
        sample_weight is not None,
        prevalence=prevalence,
        level=level,
        rounds=rounds,
        seed=seed,
        weights_are=weights_are,
    )
    columns = scored_rows(y_true, y_score, pos_label, sample_weight, kernels)
    groups = kernels.convert.labels(groups, "groups")
    require_length(groups, "groups", len(columns[0]))
    evaluations = {}
    for name, (flags, scores, weights) in cut_by_group(groups, columns, kernels):
        ranking = kernels.sweep.rank(flags, scores, weights)
        if ranking.positives or ranking.negatives:  # a group of weight 0 is absent
            evaluations[name] = _evaluate(flags, scores, weights, ranking, settings, kernels)
    return evaluations


def checked_settings(
    y_score: Column,
    threshold: float | None,
    pos_label: Label,
    weighted: bool,
    *,
    level: float = 0.95,
    criterion: str | None = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    prevalence: float | None = None,
    min_recall: float | None = None,
    min_precision: float | None = None,
    min_specificity: float | None = None,
    rounds: int | None = None,
    seed: int = 0,
    weights_are: str | None = None,
) -> Settings:
    require_choice(weights_are, "weights_are", (None, *WEIGHT_KINDS))
    if criterion is None:
        if cost_fp is not None or cost_fn is not None:
            criterion = "cost"
        elif min_recall is not None:
            criterion = "precision"
        elif min_precision is not None or min_specificity is not None:
            criterion = "recall"
    if threshold is not None and criterion is not None:
        raise ValueError("give either a threshold, or a criterion, costs or floors, not both")
    name = getattr(y_score, "name", None)
    return Settings(
        None if threshold is None else as_threshold(threshold),
        checked_goal(
            criterion or "youden",
            cost_fp,
            cost_fn,
            prevalence,
            min_recall,
            min_precision,
            min_specificity,
        ),
        checked_share(level, "level", ends=False),
        prevalence,
        None if rounds is None else checked_plan(rounds, seed, level, weights_are, weighted),
        positive_label(plain(pos_label)),
        name if isinstance(name, str) and name else None,
        not weighted,
        criterion is not None,
    )


def evaluate_pooled(
    flags: Column, scores: Column, weights: Column | None, settings: Settings, kernels: Kernels
) -> Evaluation:
    """`evaluate` on checked columns."""
    ranking = kernels.sweep.rank(flags, scores, weights)
    require_classes("an evaluation", ranking)
    evaluation = _evaluate(flags, scores, weights, ranking, settings, kernels)
    thresholds, tp, fp = zip(*kernels.sweep.thinned(ranking, CURVE_MARKS))
    if settings.counted:
        tp, fp = tuple(map(int, tp)), tuple(map(int, fp))
    return evaluation._replace(curve=Points(thresholds, tp, fp))


def _evaluate(
    flags: Column,
    scores: Column,
    weights: Column | None,
    ranking: Any,
    settings: Settings,
    kernels: Kernels,
) -> Evaluation:
    are_probabilities = ranking.lowest >= 0 and ranking.highest <= 1
    if settings.threshold is not None:
        threshold, rule = settings.threshold, "given"
    elif are_probabilities and not settings.must_choose:
        threshold, rule = 0.5, "probability"
    else:
        threshold = choose_threshold(ranking, weights, settings.goal, kernels)
        rule = settings.goal.criterion
    counts = kernels.counts.count_at(flags, scores, threshold, weights)
    confusion = Confusion._make(map(int, counts) if settings.counted else counts)
    rates = confusion.rates()

    one_class = missing_class(ranking)
    auc = kernels.sweep.area(ranking)
    precision = kernels.sweep.mean_precision(ranking) if ranking.positives else math.nan
    values = {"roc_auc": auc, "average_precision": precision, **rates}
    undefined = {
        name: str(confusion.why_undefined(name) if name in rates else one_class)
        for name, value in values.items()
        if math.isnan(value)
    }

    intervals: dict[str, tuple[float, float]] = {}
    defined = [name for name in values if name not in undefined]
    if settings.plan:
        draws = Draws(flags, scores, weights, None, threshold, settings.plan, kernels)
        no_interval = too_few_rows(draws.sample.positives, draws.sample.negatives)
        if not no_interval:
            intervals = {name: draws.interval(name, values[name])[1:] for name in defined}
    elif settings.counted:
        for rate in PROPORTIONS:
            if rate in defined:
                intervals[rate] = confusion.interval(rate, settings.level)[1:]
        no_interval = too_few_rows(ranking.positives, ranking.negatives)
        if not no_interval:
            z = critical_z(settings.level)
            intervals["roc_auc"] = interval_around(auc, ranking, z, "score", kernels)[1:]
    else:
        no_interval = "weighted rows get intervals only from a bootstrap"
    if no_interval:
        undefined["roc_auc_interval"] = no_interval

    elsewhere = None
    if settings.prevalence is not None and not one_class:
        elsewhere = confusion.at_prevalence(settings.prevalence).rates()
    log_loss = brier_score = None
    if are_probabilities:
        log_loss = kernels.losses.mean_log_loss(flags, scores, weights)
        brier_score = kernels.losses.mean_squared_error(flags, scores, weights)
    return Evaluation(
        score=settings.score,
        roc_auc=auc,
        roc_auc_interval=intervals.pop("roc_auc", None),
        average_precision=precision,
        threshold=threshold,
        confusion=confusion,
        rates=rates,
        threshold_rule=rule,
        intervals=intervals,
        at_prevalence=elsewhere,
        log_loss=log_loss,
        brier_score=brier_score,
        undefined=undefined,
        rows=int(sum(confusion)) if settings.counted else len(flags),
        positive=settings.positive,
        curve=None,
    )
