"""`twinmetrics.plot`. The charts are imported on its first call, to keep the start quick."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .charts.svg import Svg


def plot(result: Any) -> Svg:
    """A result as an SVG chart, which a notebook shows and `.save(path)` writes.

    It draws curves, evaluations, confusion counts and matrices, thresholds, intervals and
    comparisons. A dict of such results, by name, is drawn with all of them together.

    >>> from twinmetrics import roc_curve
    >>> plot(roc_curve([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])).startswith("<svg")
    True
    """
    from .charts.results import chart_of

    return chart_of(result)
