"""How the scores of the two classes are spread: positives above the axis, negatives below."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Sequence

from refimpl.evaluation import Points

from ..wording import percent
from .axes import Axis, Frame, Scale, round_steps
from .markup import tag
from .svg import INK, Svg, colour, line

_NEGATIVE = "#9aa5b1"
_STRAY = 0.004  # a tail this thin, as tpr + fpr, joins the end bar and does not stretch the axis


def bin_edges(points: Points) -> list[float]:
    """Round edges for about twenty bars."""
    along = [tp / points.tp[-1] + fp / points.fp[-1] for tp, fp in zip(points.tp, points.fp)]
    scores = [
        threshold
        for threshold, before, after in zip(points.thresholds[1:], along, along[1:])
        if math.isfinite(threshold) and after > _STRAY and before < 2 - _STRAY
    ]
    return round_steps(min(scores, default=0.0), max(scores, default=1.0), about=28)


def score_scale(edges: Sequence[float]) -> Scale:
    return Scale(Axis("Score", edges[0], edges[-1]))


def cut_position(scale: Scale, threshold: float) -> float:
    """NaN, which flags nobody, is past every score."""
    return 1.0 if math.isnan(threshold) else scale.share(threshold)


def distribution_chart(
    title: str,
    points: Points,
    edges: Sequence[float],
    threshold: float,
    class_names: Sequence[str],
    style: int = 0,
) -> Svg:
    """The bars are exact if the points include every edge, or every score."""
    sides = [_shares(points.thresholds, counts, edges) for counts in (points.tp, points.fp)]
    tallest = round_steps(0, max(*sides[0], *sides[1]), about=3)[-1]
    y = Axis("Share of its class", -tallest, tallest, label=lambda share: percent(abs(share)))
    frame = Frame(score_scale(edges), Scale(y), height=190)

    marks, key = [], []
    for shares, sign, fill, name in zip(sides, (1, -1), (colour(style), _NEGATIVE), class_names):
        for low, high, share in zip(edges, edges[1:], shares):
            if share:
                (left, base), (right, tip) = frame.at(low, 0), frame.at(high, sign * share)
                height = max(1.0, abs(tip - base))  # a single row still shows
                top = base - height if sign > 0 else base
                size = {"width": right - left - 1, "height": height}
                marks.append(tag("rect", x=left + 0.5, y=top, fill=fill, **size))
        key.append((name, tag("rect", x=0, y=-6, width=12, height=12, fill=fill)))
    x = frame.left + cut_position(frame.x, threshold) * frame.width
    marks.append(line(x, frame.top - 4, x, frame.bottom, INK, stroke_width=2, data_cut=style))
    key.append(("threshold", line(8, -7, 8, 7, INK, stroke_width=2)))
    return frame.draw(title, marks, key)


def _shares(
    thresholds: Sequence[float], flagged: Sequence[float], edges: Sequence[float]
) -> list[float]:
    inner = edges[1:-1]
    shares = [0.0] * (len(edges) - 1)
    for threshold, before, after in zip(thresholds[1:], flagged, flagged[1:]):
        shares[bisect_right(inner, threshold)] += (after - before) / flagged[-1]
    return shares
