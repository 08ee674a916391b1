"""A small ROC plot in plain ASCII."""

from __future__ import annotations

from collections.abc import Sequence

from refimpl.evaluation import Points

MARKS = "*o+x#@"
_COLUMNS, _ROWS = 23, 9


def roc_plot(curves: Sequence[Points], names: Sequence[str]) -> list[str]:
    """The first few curves, with a key if there are several."""
    grid = [[" "] * _COLUMNS for _ in range(_ROWS)]
    for row in range(_ROWS):
        grid[row][round(row / (_ROWS - 1) * (_COLUMNS - 1))] = "."
    for mark, curve in reversed(list(zip(MARKS, curves))):
        xs = [fp / curve.fp[-1] * (_COLUMNS - 1) for fp in curve.fp]
        ys = [tp / curve.tp[-1] * (_ROWS - 1) for tp in curve.tp]
        for x0, y0, x1, y1 in zip(xs, ys, xs[1:], ys[1:]):
            steps = 1 + int(max(x1 - x0, y1 - y0))  # tied scores make long slopes
            for step in range(steps + 1):
                along = step / steps
                grid[round(y0 + (y1 - y0) * along)][round(x0 + (x1 - x0) * along)] = mark
    if len(curves) > 1:
        for row, mark, name in zip(range(min(len(curves), len(MARKS)))[::-1], MARKS, names):
            grid[row][max(3, _COLUMNS - len(name) - 3) :] = f" {mark} {name}"
    margins = {_ROWS - 1: "1", _ROWS // 2: "TPR", 0: "0"}
    lines = [f"{margins.get(row, ''):>3}|{''.join(grid[row])}" for row in reversed(range(_ROWS))]
    return [*lines, f"   +{'-' * _COLUMNS}", f"    0{'ROC: FPR':^{_COLUMNS - 2}}1"]
