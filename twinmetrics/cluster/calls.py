"""Which functions run distributed, and how their arguments get there."""

from __future__ import annotations

from inspect import signature
from typing import Any

import refimpl
from refimpl.errors import BadValue

from ..routing import is_on_dask
from . import kernels, neighbours, scans
from .blocks import doubles, labels, numbers
from .columns import Table

_SCORED = {"y_true": labels, "y_score": numbers, "sample_weight": doubles}
_PREDICTED = {"y_true": labels, "y_pred": labels, "sample_weight": doubles}
_AMOUNTS = {"y_true": numbers, "y_pred": numbers, "sample_weight": doubles}

# For each function over rows, how each of its columns is converted.
OVER_ROWS: dict[str, dict[str, Any]] = {
    **dict.fromkeys(("roc_auc", "average_precision", "partial_auc", "auc_interval"), _SCORED),
    **dict.fromkeys(("confusion_at", "best_threshold", "evaluate"), _SCORED),
    **dict.fromkeys(("log_loss", "brier_score"), _SCORED),
    **dict.fromkeys(("confusion", "confusion_matrix", "accuracy", "mcc"), _PREDICTED),
    **dict.fromkeys(("precision", "recall", "specificity", "f1"), _PREDICTED),
    **dict.fromkeys(("rmse", "mae"), _AMOUNTS),
}
OVER_ELEMENTS = ("any_nan", "count_nan", "first_nan", "mean", "variance", "std")

_GATHER = "if the data fits in memory, gather it first with .compute()"


def call(name: str, /, *args: Any, **kwargs: Any) -> Any:
    function = getattr(refimpl, name)
    given = signature(function).bind(*args, **kwargs).arguments
    if name in OVER_ROWS:
        return _over_rows(name, _settled(name, given, *OVER_ROWS[name]))
    if name in OVER_ELEMENTS:
        return function(**_settled(name, given, "x"), kernels=scans)
    if name == "nearest":
        return neighbours.nearest(**_settled(name, given, "points"))
    raise TypeError(f"{name} cannot run distributed; {_GATHER}")


def _settled(name: str, given: dict[str, Any], *partitioned: str) -> dict[str, Any]:
    """The arguments with each lazy single number, such as a threshold, computed."""
    settled = dict(given)
    for argument, value in given.items():
        if argument not in partitioned and is_on_dask(value):
            if getattr(value, "ndim", 0) != 0 or not hasattr(value, "dtype"):
                raise TypeError(f"{name} cannot run distributed over its {argument}; {_GATHER}")
            settled[argument] = value.compute()
    return settled


def _over_rows(name: str, given: dict[str, Any]) -> Any:
    if given.get("rounds") is not None:
        raise TypeError(f"a bootstrap cannot run distributed; leave out rounds or, {_GATHER}")
    if name in ("log_loss", "brier_score") and _has_class_columns(given):
        raise TypeError(f"{name} of a column for each class cannot run distributed; {_GATHER}")
    converters = OVER_ROWS[name]
    table = Table({a: given[a] for a in converters if given.get(a) is not None}, converters)
    columns = table.columns()
    try:
        return getattr(refimpl, name)(**{**given, **columns}, kernels=kernels)
    except BadValue as error:
        if error.argument not in columns:
            raise
        raise columns[error.argument].locate(error) from None


def _has_class_columns(given: dict[str, Any]) -> bool:
    scores = given["y_score"]
    is_matrix = getattr(scores, "ndim", 1) > 1 and scores.shape[1] != 1
    return is_matrix or given.get("labels") is not None
