"""What makes one threshold better than another, in whole numbers so that ties are exact."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from .checks import checked_share, require_choice
from .ratios import as_whole
from .values import as_setting

CRITERIA = ("youden", "f1", "mcc", "cost", "recall", "precision", "specificity")

# Sums of fractional weights are rounded, so counts, rates and merits this close count as equal.
ROUNDING = 1e-12
# A shortlist keeps what is this near the best: far more than rounding takes from any merit.
NEAR_BEST = 1e-11


class Goal(NamedTuple):
    """A criterion, and the floors that a threshold must reach. Ratios are pairs of integers."""

    criterion: str
    costs: tuple[int, int]  # a false positive : a false negative
    odds: tuple[int, int] | None  # positives : negatives, where that is not as in the rows
    min_recall: float
    min_precision: float
    min_specificity: float
    exact: bool = True  # whether the counts are whole

    def merit(self, tp: float, fp: float, positives: float, negatives: float) -> tuple[int, int]:
        """A fraction that is higher for a better point. The denominator is 0 where undefined."""
        tp, fp, positives, negatives = as_whole((tp, fp, positives, negatives))
        fn, tn = positives - tp, negatives - fp
        if self.criterion == "mcc" and not self.exact:  # it divides by what may be only rounding
            fn = fn if fn / positives >= ROUNDING else 0
            tn = tn if tn / negatives >= ROUNDING else 0
        if self.odds:  # Bayes' rule: reweigh the classes until they stand at those odds
            up, across = self.odds[0] * negatives, self.odds[1] * positives
            tp, fn, fp, tn = tp * up, fn * up, fp * across, tn * across
        agreement = tp * tn - fp * fn
        if self.criterion == "youden":
            return agreement, (tp + fn) * (fp + tn)
        if self.criterion == "f1":
            return 2 * tp, 2 * tp + fp + fn
        if self.criterion == "mcc":  # squared, keeping its sign, to stay whole
            return agreement * abs(agreement), (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
        if self.criterion == "cost":  # as a share of the cost of getting every row wrong
            cost_fp, cost_fn = self.costs
            return -(cost_fp * fp + cost_fn * fn), cost_fp * (fp + tn) + cost_fn * (tp + fn)
        return {
            "recall": (tp, tp + fn),
            "precision": (tp, tp + fp),
            "specificity": (tn, tn + fp),
        }[self.criterion]

    def floors(self) -> tuple[float, float, float]:
        """The least recall, precision and specificity, less what rounding may take from them."""
        slack = 0.0 if self.exact else ROUNDING
        precision_slack = ROUNDING * self.min_precision if self.odds else slack
        return (
            self.min_recall - slack,
            self.min_precision - precision_slack,
            self.min_specificity - slack,
        )


def checked_goal(
    criterion: str,
    cost_fp: Any,
    cost_fn: Any,
    prevalence: Any,
    min_recall: Any,
    min_precision: Any,
    min_specificity: Any,
) -> Goal:
    require_choice(criterion, "criterion", CRITERIA)
    if criterion != "cost" and (cost_fp is not None or cost_fn is not None):
        raise ValueError(f'costs play no part in {criterion!r}: pass criterion="cost" to use them')
    (fp, fp_unit), (fn, fn_unit) = _cost(cost_fp, "cost_fp"), _cost(cost_fn, "cost_fn")
    if fp == fn == 0:
        raise ValueError("cost_fp and cost_fn are both 0, so every threshold is free")
    odds = None
    if prevalence is not None:
        positives, everyone = _as_written(checked_share(prevalence, "prevalence", ends=False))
        odds = positives, everyone - positives
    return Goal(
        criterion,
        (fp * fn_unit, fn * fp_unit),
        odds,
        _floor(min_recall, "min_recall"),
        _floor(min_precision, "min_precision"),
        _floor(min_specificity, "min_specificity"),
    )


def _floor(value: Any, name: str) -> float:
    return 0.0 if value is None else checked_share(value, name)


def _cost(value: Any, name: str) -> tuple[int, int]:
    cost = 1.0 if value is None else as_setting(value, name)
    if not 0 <= cost < math.inf:
        raise ValueError(f"{name} must be finite and not negative, not {cost!r}")
    return _as_written(cost)


def _as_written(number: float) -> tuple[int, int]:
    """The decimal that a user typed, as a fraction, so that three costs of 0.1 tie with 0.3.

    >>> _as_written(0.25), _as_written(1e-07)
    ((25, 100), (1, 10000000))
    """
    digits, _, exponent = repr(number).partition("e")
    whole, _, decimals = digits.partition(".")
    power = int(exponent or 0) - len(decimals)
    return int(whole + decimals) * 10 ** max(power, 0), 10 ** max(-power, 0)
