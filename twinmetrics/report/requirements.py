"""`--require`: bounds that every model must meet, as a gate for a build."""

from __future__ import annotations

import math
import operator
import re
from typing import Any, NamedTuple

from refimpl.counts import RATES, Confusion
from refimpl.errors import brief

from .models import Model, interval_of, name_of, value_of

_TESTS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_MEASURES = (
    *("roc_auc", "average_precision", "log_loss", "brier_score"),
    *("roc_auc_weighted", "roc_auc_hand_till", *RATES, *Confusion._fields),
)
_ENDS = ("low", "high")


class Requirement(NamedTuple):
    text: str
    measure: str
    variant: str | None  # "low", "high" or "at_prevalence"
    test: str
    bound: float

    def check(self, model: Model) -> dict[str, Any]:
        value, reason = self._value(model)
        return {
            "require": self.text,
            "model": name_of(model),
            "value": value,
            "met": _TESTS[self.test](value, self.bound),  # NaN meets no bound
            "undefined": reason if math.isnan(value) else None,
        }

    def _value(self, model: Model) -> tuple[float, str]:
        """The value, and the reason to give if it is NaN."""
        reasons = model["undefined"]
        value = value_of(model, self.measure)
        if value is None:
            return math.nan, f"this model has no {self.measure}"
        reason = reasons.get(self.measure, "it is 0/0")
        if self.variant is None or math.isnan(value):
            return value, reason
        if self.variant == "at_prevalence":
            return (model.get("at_prevalence") or {}).get(self.measure, math.nan), reason
        interval = interval_of(model, self.measure) or (math.nan, math.nan)
        reason = reasons.get("roc_auc_interval", "it has no interval without --bootstrap")
        return interval[_ENDS.index(self.variant)], reason


def parse_requirement(text: str, prevalence: float | None) -> Requirement:
    parts = re.fullmatch(r"\s*(\w+)(?:\.(low|high|at_prevalence))?\s*([<>]=?)\s*(\S+)\s*", text)
    try:
        bound = float(parts[4]) if parts else math.nan
    except ValueError:
        bound = math.nan
    if not parts or math.isnan(bound):
        raise ValueError(
            f"--require takes a bound such as 'roc_auc>=0.8', in quotes, not {brief(text)}"
        )
    measure = "recall" if parts[1] == "sensitivity" else parts[1]
    if measure not in _MEASURES:
        known = ", ".join(_MEASURES)
        raise ValueError(f"--require knows no measure {brief(measure)}; it knows {known}")
    if parts[2] == "at_prevalence" and (prevalence is None or measure not in RATES):
        raise ValueError(f"--require {brief(text)}: at_prevalence needs a rate and --prevalence")
    return Requirement("".join(text.split()), measure, parts[2], parts[3], bound)
