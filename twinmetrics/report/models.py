"""What is known about one model, as the dict that goes into the JSON.

Scores, predicted labels and many classes each have their own keys, and are read through here.
"""

from __future__ import annotations

import math
from typing import Any

from refimpl.counts import PROPORTIONS, Confusion

Model = dict[str, Any]


def name_of(model: Model) -> str:
    return model["score"] or model.get("predicted") or "class scores"


def value_of(model: Model, measure: str) -> Any:
    """A measure by name; None if this kind of model has no such thing."""
    if measure in Confusion._fields:
        return getattr(model.get("confusion"), measure, None)
    return model["rates"].get(measure, model.get(measure))


def interval_of(model: Model, measure: str) -> tuple[float, float] | None:
    return model.get(f"{measure}_interval") or model.get("intervals", {}).get(measure)


def from_counts(confusion: Confusion, level: float, weighted: bool) -> Model:
    """The rates of four counts, with Wilson's intervals where the counts are of rows."""
    rates = confusion.rates()
    undefined = {rate: confusion.why_undefined(rate) for rate in rates if math.isnan(rates[rate])}
    shares = [] if weighted else [rate for rate in PROPORTIONS if rate not in undefined]
    return {
        "confusion": confusion,
        "rates": rates,
        "intervals": {rate: confusion.interval(rate, level)[1:] for rate in shares},
        "undefined": undefined,
    }
