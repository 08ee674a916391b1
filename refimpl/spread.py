"""Where numbers lie and how far they spread. Each function takes all elements of any shape."""

from __future__ import annotations

import math
from typing import Any

from . import kernels as reference
from .checks import checked_count
from .moments import Moments, merge
from .nesting import has_elements
from .values import Column, Kernels, as_setting


def mean(x: Any, *, kernels: Kernels = reference) -> float:
    """The sum of the numbers over their count. NaN in gives NaN out; no numbers are refused.

    >>> mean([2, 4, 9])
    5.0
    """
    return _of_some(x, kernels).mean()


def variance(x: Any, ddof: int = 0, *, kernels: Kernels = reference) -> float:
    """The mean squared distance from the mean: Σ (x − mean)² / (n − ddof).

    `ddof=1` estimates a population's variance from a sample. A constant gives exactly 0.
    NaN if n ≤ ddof, or if any number is NaN or infinite.

    >>> variance([1e15 + 1, 1e15 + 2, 1e15 + 3], ddof=1)
    1.0
    """
    ddof = checked_count(ddof, "ddof", least=0)
    return _of_some(x, kernels).variance(ddof)


def std(x: Any, ddof: int = 0, *, kernels: Kernels = reference) -> float:
    """The standard deviation: the square root of `variance`, in the units of x.

    It is right even where the variance is too large or too small for a float.

    >>> std([-3e200, 3e200])
    3e+200
    """
    ddof = checked_count(ddof, "ddof", least=0)
    return _of_some(x, kernels).std(ddof)


def median_absolute_deviation(x: Any, *, kernels: Kernels = reference) -> float:
    """The median of |x − median(x)|: a spread that outliers do not move.

    It is not scaled; times 1.4826 it estimates a normal distribution's standard deviation.
    NaN if any number is NaN, or if the median is infinite.

    >>> median_absolute_deviation([1, 2, 3, 4, 1000])
    1.0
    """
    numbers, shape = kernels.spread.grid(x, "x")
    _require_some(math.prod(shape))
    if kernels.nans.exists(numbers, "x"):
        return math.nan
    low, high = kernels.spread.middle_pair(numbers)
    if math.isinf(low) or math.isinf(high):
        return math.nan
    # The median lies halfway from low to high, where there may be no float. No number lies
    # between them, so each deviation is half that gap plus the distance beyond the pair.
    near, far = kernels.spread.middle_pair_beyond(numbers, low, high)
    return _halfway(high, -low) + _halfway(near, far)


def clip(
    x: Any, low: float | None = None, high: float | None = None, *, kernels: Kernels = reference
) -> Column:
    """A float64 copy of x, with whatever is below `low` or above `high` moved to that bound.

    NaN stays NaN. A bound of None is no bound; reversed bounds are refused.

    >>> clip([-2, 0.5, float("nan"), 7], 0, 1)
    [0.0, 0.5, nan, 1.0]
    """
    low = -math.inf if low is None else as_setting(low, "low")
    high = math.inf if high is None else as_setting(high, "high")
    if math.isnan(low) or math.isnan(high):
        raise ValueError("a bound cannot be NaN; pass None for no bound")
    if low > high:
        raise ValueError(f"low ({low!r}) is above high ({high!r}); swap them")
    if not has_elements(x):
        return float(clip([as_setting(x, "x")], low, high, kernels=kernels)[0])
    numbers, shape = kernels.spread.grid(x, "x")
    return kernels.spread.clip(numbers, shape, low, high)


def summarise(x: Any, kernels: Kernels = reference) -> Moments:
    """The summary that `mean`, `variance` and `std` come from. x may be empty.

    >>> merge([summarise([1, 2]), summarise([]), summarise([3, 4])]).variance()
    1.25
    """
    numbers, _ = kernels.spread.grid(x, "x")
    return merge(map(Moments.of, kernels.spread.deviations(numbers)))


def _of_some(x: Any, kernels: Kernels) -> Moments:
    moments = summarise(x, kernels)
    _require_some(moments.size)
    return moments


def _require_some(size: int) -> None:
    if size == 0:
        raise ValueError("x is empty")


def _halfway(a: float, b: float) -> float:
    return (a + b) / 2 if math.isfinite(a + b) else a / 2 + b / 2
