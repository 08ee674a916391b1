"""How numbers and names read in reports and charts."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from .terminal import printable

_TITLES = {
    "roc_auc": "ROC AUC",
    "roc_auc_weighted": "ROC AUC, weighted",
    "roc_auc_hand_till": "ROC AUC, Hand-Till",
    "fpr": "False positive rate",
    "fnr": "False negative rate",
    "fdr": "False discovery rate",
    "fowlkes_mallows": "Fowlkes-Mallows",
    **{name: name.upper() for name in ("npv", "mcc", "tp", "fp", "fn", "tn")},
}


def title(measure: str) -> str:
    return _TITLES.get(measure) or measure.replace("_", " ").capitalize()


def number(value: float) -> str:
    """Four decimals, or more where rounding would pass a value off as 0 or 1.

    >>> number(0.93931), number(0.999996), number(0.0000123)
    ('0.9393', '0.999996', '1.23e-05')
    """
    if math.isnan(value):
        return "undefined"
    if 0 < abs(value) < 0.001 or abs(value) >= 1e6:
        return f"{value:.3g}"
    if 0.9999 < abs(value) < 1:
        return f"{value:.{math.ceil(-math.log10(1 - abs(value)))}f}"
    return f"{value:.4f}" if abs(value) < 100 else f"{value:,.1f}"


def span(low: float, high: float) -> str:
    return f"[{number(low)}, {number(high)}]"


def count(value: float) -> str:
    """A number of rows, or a sum of weights."""
    if isinstance(value, int) or (value < 1e15 and value.is_integer()):
        return f"{int(value):,}"
    return f"{value:,.1f}" if 100 <= value < 1e15 else f"{value:.4g}"


def exact(value: float) -> str:
    """Every digit. A rounded threshold would flag other rows than those that were counted."""
    return repr(value).removesuffix(".0")


def percent(share: float, digits: int = 3) -> str:
    text = f"{100 * share:.{digits}g}"
    return percent(share, digits + 1) if text == "100" and share < 1 and digits < 17 else text + "%"


def short(text: object, width: int = 60) -> str:
    """A user's text, safe to show, with its middle left out if it is long."""
    shown = str(text)
    shown = printable(shown if len(shown) <= 2 * width else shown[:width] + shown[-width:])
    if len(shown) <= width:
        return shown
    return f"{shown[: (width - 2) // 2]}...{shown[-((width - 3) // 2) :]}"


def told_apart(labels: Sequence[object], width: int) -> list[str]:
    """Short names, made longer if two would otherwise read the same."""
    names = [short(label, width) for label in labels]
    is_clear = len(set(names)) == len(names) or width > 100
    return names if is_clear else told_apart(labels, width + 8)


def natural_order(name: str) -> tuple[str, str]:
    """A key that sorts fold 2 before fold 10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name), name
