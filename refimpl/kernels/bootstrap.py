"""Draw the rows again, with replacement, and measure each draw."""

from __future__ import annotations

import math
from typing import NamedTuple

from .counts import count_at
from .draws import draw, draw_below
from .sweep import area, mean_precision, rank


class Sample(NamedTuple):
    """Rows in a fixed order, so that a seed's draws do not depend on the order they came in.

    Positives come first, and within a class the highest score, then the lightest weight.
    A unit is what is drawn: a row or a cluster. Outside the kernels, use only the counts.
    """

    positives: int
    negatives: int
    units: int
    scores: list[float]
    weights: list[float]
    unit_of_row: list[int]


def arrange(
    flags: list[bool],
    scores: list[float],
    weights: list[float] | None,
    clusters: list[int] | None,
    repeat: bool,
) -> Sample:
    """Drop rows of weight 0, and with `repeat`, write each row out `weight` times."""
    rows = zip(flags, scores, weights or [1.0] * len(flags), clusters or [0] * len(flags))
    kept = []
    for flag, score, weight, cluster in rows:
        if repeat:
            kept += [(not flag, -score, 1.0, cluster)] * int(weight)
        elif weight > 0:
            kept.append((not flag, -score, weight, cluster))
    kept.sort(key=lambda row: row[:3])
    units: dict[int, int] = {}
    unit_of_row = [
        units.setdefault(row[3] if clusters else place, len(units))
        for place, row in enumerate(kept)
    ]
    negatives = sum(row[0] for row in kept)
    return Sample(
        len(kept) - negatives,
        negatives,
        len(units),
        [-row[1] for row in kept],
        [row[2] for row in kept],
        unit_of_row,
    )


def replicate(
    sample: Sample, seed: int, attempts: range, stratified: bool, metric: str, threshold: float
) -> list[tuple[float, ...]]:
    """(value, tp, fp, fn, tn) for each attempt, with the counts at `threshold`.

    The value is "roc_auc" or "average_precision". It is NaN if a class that it needs is not
    drawn, or if `metric` is neither.
    """
    flags = [True] * sample.positives + [False] * sample.negatives
    edge = sample.positives if stratified else 0
    results = []
    for attempt in attempts:
        stream, times = draw(seed, attempt), [0] * sample.units
        for start, stop in (0, edge), (edge, sample.units):
            for counter in range(start, stop):
                times[start + draw_below(stream, counter, stop - start)] += 1
        weights = [times[unit] * weight for unit, weight in zip(sample.unit_of_row, sample.weights)]
        counts = count_at(flags, sample.scores, threshold, weights)
        value = math.nan
        if metric == "roc_auc":
            value = area(rank(flags, sample.scores, weights))
        if metric == "average_precision" and any(weights[: sample.positives]):
            value = mean_precision(rank(flags, sample.scores, weights))
        results.append((value, *counts))
    return results


def rows_at(sample: Sample, threshold: float) -> tuple[float, ...]:
    """(tp, fp, fn, tn) in rows, whatever they weigh."""
    flags = [True] * sample.positives + [False] * sample.negatives
    return count_at(flags, sample.scores, threshold, None)


def units_by_class(sample: Sample) -> tuple[int, int]:
    """How many units hold a positive row, and how many a negative one."""
    units = sample.unit_of_row
    return len(set(units[: sample.positives])), len(set(units[sample.positives :]))
