"""Where a page's slider stops, and everything that the page shows at each stop.

The figures are worded here, so that the page's script has no rates of its own to get wrong.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from refimpl.counts import Confusion
from refimpl.evaluation import Points

from ..charts.distribution import cut_position, score_scale
from ..charts.matrix import cell_of
from .findings import Findings
from .models import Model, from_counts
from .tables import MAIN_RATES, cell

LIVE = ("threshold", *Confusion._fields, *MAIN_RATES)
_STOPS_ON_A_PAGE = 1500  # keeps the page under 1 MB, however many rows and models there are


def kept_points(model: Model, models: int) -> tuple[Points, int]:
    """The curve's points, fewer if there are many models, and the place of the model's own."""
    points = list(zip(*model["curve"]))
    stride = math.ceil(len(points) * models / _STOPS_ON_A_PAGE)
    points = [*points[:-1:stride], points[-1]]
    threshold, (tp, fp, _, _) = model["threshold"], model["confusion"]
    # NaN, which flags nobody, is above every threshold.
    above = [p for p in points if not (math.isnan(threshold) or p[0] <= threshold)]
    below = [p for p in points[len(above) :] if repr(p[0]) != repr(threshold + 0.0)]
    return Points(*zip(*above, (threshold, tp, fp), *below)), len(above)


def stops(
    findings: Findings, model: Model, points: Points, own: int, edges: Sequence[float]
) -> list[list[Any]]:
    """[recall, fpr, precision, place on the score axis, cells of LIVE, cells of the matrix]."""
    level, weighted = findings.options.level, findings.data.weight is not None
    positives, negatives = model["curve"].tp[-1], model["curve"].fp[-1]
    scale, rows = score_scale(edges), []
    for place, (threshold, tp, fp) in enumerate(zip(*points)):
        counts = Confusion._make((tp, fp, max(0, positives - tp), max(0, negatives - fp)))
        there = model if place == own else from_counts(counts, level, weighted)
        there, at = {**there, "threshold": threshold}, there["confusion"]
        totals = positives, negatives, positives, negatives
        rows.append(
            [
                at.recall,
                at.fpr,
                None if math.isnan(at.precision) else round(at.precision, 4),
                round(cut_position(scale, threshold), 4),
                ";".join("|".join(filter(None, cell(there, measure))) for measure in LIVE),
                ";".join("{1}|{2:g}".format(*cell_of(*pair)) for pair in zip(at, totals)),
            ]
        )
    return rows
