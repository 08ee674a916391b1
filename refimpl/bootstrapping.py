"""Intervals for any metric, from drawing the rows again."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from . import kernels as reference
from .binary import scored_rows
from .checks import WEIGHT_KINDS, checked_count, checked_share, require_choice, require_length
from .counts import FREE_OF_PREVALENCE, RATES, Confusion, Interval
from .curves import require_classes, require_positives
from .delong import require_two_of_each
from .percentiles import Clusters, guarded_interval, percentile_interval
from .ratios import as_whole
from .values import Column, Kernels, Label, as_threshold

AREAS = ("roc_auc", "average_precision")
_MOST_COUNTED_ROWS = 100_000_000
_ATTEMPTS_PER_ROUND = 50


def bootstrap(
    y_true: Column,
    y_score: Column,
    metric: str = "roc_auc",
    rounds: int = 1000,
    seed: int = 0,
    level: float = 0.95,
    cluster: Column | None = None,
    *,
    threshold: float | None = None,
    method: str = "guarded",
    pos_label: Label = None,
    sample_weight: Column | None = None,
    weights_are: str | None = None,
    kernels: Kernels = reference,
) -> Interval:
    """A metric, and the percentiles of its values on rows or clusters drawn with replacement.

    The metric is "roc_auc", "average_precision", or a rate of `Confusion` at `threshold`.
    Redrawing cannot show errors that the rows lack, so "guarded" widens the "percentile"
    interval where errors are few. An undefined rate has an undefined interval.

    >>> y, scores = [0, 0, 0, 1, 0, 1, 1, 1] * 20, [1, 2, 3, 4, 5, 6, 7, 8] * 20
    >>> [round(x, 2) for x in bootstrap(y, scores, rounds=200)]
    [0.94, 0.89, 0.97]
    """
    metric = "recall" if metric == "sensitivity" else metric
    require_choice(metric, "metric", (*AREAS, *RATES))
    require_choice(method, "method", ("guarded", "percentile"))
    if (threshold is None) != (metric in AREAS):
        raise ValueError(f"{metric} {'needs a' if threshold is None else 'takes no'} threshold")
    cut = math.inf if threshold is None else as_threshold(threshold)
    plan = checked_plan(rounds, seed, level, weights_are, sample_weight is not None)
    flags, scores, weights = scored_rows(y_true, y_score, pos_label, sample_weight, kernels)
    clusters = None
    if cluster is not None:
        clusters = kernels.labels.encode(kernels.convert.labels(cluster, "cluster"))[1]
        require_length(clusters, "cluster", len(flags))

    draws = Draws(flags, scores, weights, clusters, cut, plan, kernels)
    if metric == "roc_auc":
        require_classes("the AUC", draws.sample)
        require_two_of_each(draws.sample.positives, draws.sample.negatives)
        estimate = kernels.sweep.area_of_rows(flags, scores, weights)
    elif metric == "average_precision":
        require_positives("average precision", draws.sample)
        estimate = kernels.sweep.mean_precision(kernels.sweep.rank(flags, scores, weights))
    else:
        counts = kernels.counts.count_at(flags, scores, cut, weights)
        estimate = getattr(Confusion._make(counts), metric)
    if draws.sample.units < 2:
        raise ValueError(f"an interval needs two {'rows' if cluster is None else 'clusters'}")
    return draws.interval(metric, estimate, guarded=method == "guarded")


class Plan(NamedTuple):
    rounds: int
    seed: int
    level: float
    weights_are: str | None


def checked_plan(rounds: Any, seed: Any, level: Any, weights_are: Any, weighted: bool) -> Plan:
    require_choice(weights_are, "weights_are", (None, *WEIGHT_KINDS))
    if weighted and weights_are is None:
        raise ValueError(
            'an interval on weighted rows needs weights_are="counts" (a row stands for that '
            'many rows) or weights_are="sampling" (a row is one observation, however heavy)'
        )
    return Plan(
        checked_count(rounds, "rounds", least=2),
        checked_count(seed, "seed") % 2**64,
        checked_share(level, "level", ends=False),
        weights_are if weighted else None,
    )


def _require_counts(flags: Column, scores: Column, weights: Column, kernels: Kernels) -> None:
    if not kernels.thresholds.are_whole(weights):
        raise ValueError('weights_are="counts" needs whole weights; others are "sampling"')
    if sum(kernels.counts.count_at(flags, scores, math.inf, weights)) > _MOST_COUNTED_ROWS:
        raise ValueError(
            f"the weights count over {_MOST_COUNTED_ROWS:,} rows, the most a bootstrap can draw"
        )


class Draws:
    """The rounds of one bootstrap. They are kept, so that the next rate needs no new ones."""

    def __init__(
        self,
        flags: Column,
        scores: Column,
        weights: Column | None,
        clusters: Column | None,
        threshold: float,
        plan: Plan,
        kernels: Kernels,
    ) -> None:
        repeat = plan.weights_are == "counts"
        if repeat:
            _require_counts(flags, scores, weights, kernels)
        self.sample = kernels.bootstrap.arrange(flags, scores, weights, clusters, repeat)
        self._by_row = clusters is None
        self._threshold, self._plan, self._kernels = threshold, plan, kernels
        self._attempts: dict[bool, list[tuple[float, ...]]] = {True: [], False: []}
        self._tables: dict[bool, list[Confusion]] = {True: [], False: []}

    def interval(self, metric: str, estimate: float, guarded: bool = True) -> Interval:
        """Ask for the areas before any rate, since a rate's rounds do not measure them."""
        if math.isnan(estimate):
            return Interval(estimate, estimate, estimate)
        values, level = self._values(metric), self._plan.level
        if not guarded:
            return Interval(estimate, *percentile_interval(values, level))
        kernels, sample = self._kernels.bootstrap, self.sample
        rows = Confusion._make(kernels.rows_at(sample, self._threshold))
        clusters = None if self._by_row else Clusters(sample.units, *kernels.units_by_class(sample))
        return Interval(
            estimate, *guarded_interval(metric, estimate, values, level, rows, clusters)
        )

    def _values(self, metric: str) -> list[float]:
        """The metric in each round. An attempt in which it is undefined is not a round."""
        rounds, seed = self._plan.rounds, self._plan.seed
        # Fixing the class sizes would hide part of the doubt in a metric that depends on them.
        stratified = self._by_row and (metric == "roc_auc" or metric in FREE_OF_PREVALENCE)
        attempts, tables = self._attempts[stratified], self._tables[stratified]
        values: list[float] = []
        used = 0
        while len(values) < rounds:
            if used > rounds * _ATTEMPTS_PER_ROUND:
                raise ValueError(f"{metric} is undefined in nearly every round: too few rows")
            needed = used + rounds - len(values)
            new = range(len(attempts), needed)
            attempts += self._kernels.bootstrap.replicate(
                self.sample, seed, new, stratified, metric, self._threshold
            )
            if metric in AREAS:
                found = [row[0] for row in attempts[used:needed]]
            else:
                tables += [Confusion._make(as_whole(row[1:])) for row in attempts[len(tables) :]]
                found = [getattr(table, metric) for table in tables[used:needed]]
            values += [value for value in found if not math.isnan(value)]
            used = needed
        return values
