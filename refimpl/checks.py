"""The checks that many functions share. Kernels find the bad row; this file explains it."""

from __future__ import annotations

import math
from typing import Any

from .errors import BadValue, brief
from .values import Column, Kernels, as_setting

WEIGHT_KINDS = ("counts", "sampling")  # what `weights_are` may say
HEAVIEST = 1e290  # which keeps every sum of weights finite


def require_rows(column: Column, name: str) -> None:
    if len(column) == 0:
        raise ValueError(f"{name} is empty")


def require_length(column: Column, name: str, rows: int, other: str = "y_true") -> None:
    if len(column) != rows:
        raise ValueError(f"{other} has {rows} rows but {name} has {len(column)}")


def checked_scores(values: Any, name: str, rows: int, kernels: Kernels) -> Column:
    """A score for each row. Infinite scores rank like any other; NaN has no rank."""
    scores = kernels.convert.numbers(values, name)
    require_length(scores, name, rows)
    row = kernels.convert.first_outside(scores, -math.inf, math.inf)
    if row is not None:
        raise BadValue(name, row, math.nan, "a score must be a number; drop or fill the row")
    return scores


def checked_weights(values: Any, rows: int, kernels: Kernels) -> Column | None:
    """A float64 weight for each row, or None where every row counts once."""
    if values is None:
        return None
    weights = kernels.convert.doubles(values, "sample_weight")
    require_length(weights, "sample_weight", rows)
    row = kernels.convert.first_outside(weights, 0.0, HEAVIEST)
    if row is not None:
        weight = float(weights[row])
        problem = "a weight must be finite and not negative"
        if HEAVIEST < weight < math.inf:
            problem = f"a weight above {HEAVIEST:g} could overflow a sum; scale them all down"
        raise BadValue("sample_weight", row, weight, problem)
    if kernels.convert.first_outside(weights, 0.0, 0.0) is None:
        raise ValueError("every sample_weight is 0, so no rows are left")
    return weights


def checked_share(value: Any, name: str, *, ends: bool = True) -> float:
    """A number from 0 to 1, such as a prevalence; with `ends` false, strictly between them."""
    share = as_setting(value, name)
    if not (0 <= share <= 1 if ends else 0 < share < 1):
        span = "from 0 to 1" if ends else "above 0 and below 1"
        raise ValueError(f"{name} must be {span}, not {share!r}")
    return share


def checked_count(value: Any, name: str, least: int | None = None) -> int:
    """A whole-number argument, such as `k`, `rounds` or `seed`."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {brief(value)}")
    if least is not None and value < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
    return int(value)


def require_choice(value: Any, name: str, choices: tuple[Any, ...]) -> None:
    if value not in choices:
        listed = ", ".join(repr(choice) for choice in choices)
        raise ValueError(f"{name} must be one of {listed}, not {brief(value)}")
