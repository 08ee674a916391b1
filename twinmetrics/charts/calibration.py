"""The calibration curve, with dots as large as their bins."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from refimpl.calibration import CalibrationCurve

from .axes import Axis, Frame, Scale, round_steps
from .distribution import cut_position
from .lines import GUIDE, KEY_LINE, dot
from .markup import tag
from .svg import PAPER, Svg, colour, line, pen


class Calibrated(NamedTuple):
    name: str
    curve: CalibrationCurve
    style: int
    threshold: float | None = None


def calibration_chart(models: Sequence[Calibrated]) -> Svg:
    highest = max(float(max(column)) for model in models for column in model.curve[:2])
    high = 1.0 if highest > 0.5 else round_steps(0, highest)[-1]
    x, y = Axis("Mean predicted probability", 0, high), Axis("Share that is positive", 0, high)
    frame = Frame(Scale(x), Scale(y))
    marks, key = [tag("path", d=frame.path((0, high), (0, high)), **GUIDE)], []
    for name, curve, style, threshold in models:
        ys, xs, sizes = (list(map(float, column)) for column in curve)
        faint = {**pen(style), "fill": "none", "stroke_width": 1.2, "stroke_opacity": 0.55}
        marks.append(tag("path", d=frame.path(xs, ys), **faint))
        largest = max(sizes)
        for point, size in zip(zip(xs, ys), sizes):
            marks.append(
                dot(frame, point, style, r=2.5 + 5 * math.sqrt(size / largest), stroke=PAPER)
            )
        if threshold is not None:  # a notch on the axis
            at = frame.left + cut_position(frame.x, threshold) * frame.width
            notch = {"stroke_width": 3, "data_cut": style, "data_high": repr(high)}
            marks.append(line(at, frame.bottom - 14, at, frame.bottom + 4, colour(style), **notch))
        if name:
            key.append((name, tag("path", d=KEY_LINE, **pen(style))))
    key.append(("perfect", tag("path", d=KEY_LINE, **GUIDE)))
    if models[0].threshold is not None:
        key.append(("threshold", line(8, -7, 8, 7, colour(models[0].style), stroke_width=3)))
    return frame.draw("Calibration", marks, key)
