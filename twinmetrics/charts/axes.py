"""Axes with round ticks, and the frame that places values on a drawing."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ..wording import short
from .markup import Markup, tag
from .svg import FAINT, GRID, TITLE_HEIGHT, WIDTH, Svg, drawing, line, text, text_width


class Axis(NamedTuple):
    """An end that is None is fitted to the data. `label` words a tick."""

    title: str
    low: float | None = None
    high: float | None = None
    log: bool = False
    label: Callable[[float], str] | None = None


class Scale:
    """An axis with its ends and ticks decided."""

    def __init__(self, axis: Axis, values: Iterable[float] = ()) -> None:
        self.axis = axis
        shown = [value for value in values if self.can_show(value)] or [1.0]
        low = min(shown) if axis.low is None else axis.low
        high = max(shown) if axis.high is None else axis.high
        ticks = _powers(low, high) if axis.log else round_steps(low, high)
        self.low = ticks[0] if axis.low is None else low
        self.high = ticks[-1] if axis.high is None and ticks[-1] > self.low else high
        self.ticks = [tick for tick in ticks if self.low <= tick <= self.high]

    def can_show(self, value: float) -> bool:
        return math.isfinite(value) and (value > 0 or not self.axis.log)

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        if not self.low < value < self.high:
            return 0.0 if value <= self.low else 1.0
        if self.axis.log:
            low, high = math.log(self.low), math.log(self.high)
            return (math.log(value) - low) / (high - low)
        shrink = 0.5 if math.isinf(self.high - self.low) else 1.0
        return (value * shrink - self.low * shrink) / (self.high * shrink - self.low * shrink)

    def labels(self) -> list[str]:
        if self.axis.label:
            return list(map(self.axis.label, self.ticks))
        if all(tick == 0 or 1e-4 <= abs(tick) < 1e7 for tick in self.ticks):
            return [f"{tick:,.15g}" for tick in self.ticks]
        candidates = ([f"{tick:.{digits}g}" for tick in self.ticks] for digits in range(1, 18))
        return next(words for words in candidates if list(map(float, words)) == self.ticks)


def round_steps(low: float, high: float, about: int = 5) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten that reach from `low` to `high`.

    >>> round_steps(0.13, 0.95)
    [0.0, 0.2, 0.4, 0.6, 0.8, 1.0]
    """
    if low == high:
        low, high = (0.0, high or 1.0) if high >= 0 else (low, 0.0)
    rough = high / about - low / about
    if not max(abs(low), abs(high)) * 1e-14 + 1e-300 < rough < 1e306:  # floats have no room
        return [low, high]
    power = math.floor(math.log10(rough))
    digit = next(digit for digit in (1, 2, 5, 10) if digit * 10.0**power >= rough * (1 - 1e-9))
    step = digit * 10.0**power
    indices = range(math.floor(low / step) - 1, math.ceil(high / step) + 2)
    steps = [float(f"{index * digit}e{power}") for index in indices]  # 3 × 0.1 is not 0.3
    first = max((step for step in steps if -math.inf < step <= low), default=low)
    last = min((step for step in steps if high <= step < math.inf), default=high)
    return [first, *(step for step in steps if first < step < last), last]


def _powers(low: float, high: float) -> list[float]:
    first = math.floor(math.log10(low))
    last = max(math.ceil(math.log10(high)), first + 1)
    stride = math.ceil((last - first) / 8)
    powers = {min(max(power, -323), 308) for power in range(first, last + stride, stride)}
    return [float(f"1e{power}") for power in sorted(powers)]


class Frame:
    """The rectangle in which values are drawn, with its axes and its key."""

    def __init__(self, x: Scale, y: Scale, width: float = WIDTH, height: float = 260) -> None:
        self.x, self.y, self.outer_width = x, y, width
        self.left = 38 + max(22, *map(text_width, y.labels()))
        self.top, self.width, self.height = TITLE_HEIGHT, width - self.left - 20, height
        self.right, self.bottom = self.left + self.width, self.top + height

    def at(self, x: float, y: float) -> tuple[float, float]:
        return self.left + self.x.share(x) * self.width, self.bottom - self.y.share(y) * self.height

    def path(self, xs: Iterable[float], ys: Iterable[float]) -> str:
        """A line through the points that can be shown, less those that nobody could see."""
        corners: list[tuple[float, float]] = []
        for x, y in zip(xs, ys):
            if self.x.can_show(x) and self.y.can_show(y):
                across, down = self.at(x, y)
                corner = round(across, 1), round(down, 1)
                if len(corners) > 1 and _continues(corners[-2], corners[-1], corner):
                    corners.pop()
                corners.append(corner)
        return "M" + " ".join(f"{x:g},{y:g}" for x, y in corners) if corners else ""

    def draw(self, title: str, content: Any, key: Sequence[tuple[str, Markup]] = ()) -> Svg:
        """The whole chart. Each entry of the key is a name and a symbol drawn about (0, 0)."""
        entries, left, top = [], self.left, self.bottom + 64
        for name, symbol in key:
            name = short(name, 44)
            if left > self.left and left + 30 + text_width(name) > self.outer_width:
                left, top = self.left, top + 20
            place = f"translate({left + 12:g} {top - 4:g})"
            entries += [tag("g", symbol, transform=place), text(name, left + 30, top)]
            left += 50 + text_width(name)
        box = f"{self.left:g} {self.top:g} {self.width:g} {self.height:g}"
        height = top + 10 if key else self.bottom + 50
        parts = list(self._axes()), content, entries
        return drawing(title, self.outer_width, height, parts, data_frame=box)

    def _axes(self) -> Iterable[Markup]:
        labels = self.x.labels()
        crowding = len(labels) * (max(map(text_width, labels)) + 4) / (self.width * 1.2)
        for index, (tick, label) in enumerate(zip(self.x.ticks, labels)):
            x = self.at(tick, self.y.low)[0]
            yield line(x, self.top, x, self.bottom, GRID)
            if index % math.ceil(crowding) == 0:
                half = text_width(label) / 2
                x = min(max(x, half), self.outer_width - half)
                yield text(label, x, self.bottom + 18, "middle", fill=FAINT)
        for tick, label in zip(self.y.ticks, self.y.labels()):
            y = self.at(self.x.low, tick)[1]
            yield line(self.left, y, self.right, y, GRID)
            yield text(label, self.left - 8, y + 4, "end", fill=FAINT)
        yield line(self.left, self.bottom, self.right, self.bottom, FAINT)
        yield text(self.x.axis.title, self.left + self.width / 2, self.bottom + 39, "middle")
        middle = self.top + self.height / 2
        yield text(self.y.axis.title, -middle, 18, "middle", transform="rotate(-90)")


def _continues(a: tuple[float, float], b: tuple[float, float], c: tuple[float, float]) -> bool:
    """Whether b lies between a and c on a level or upright line."""
    return any(
        a[fixed] == b[fixed] == c[fixed] and (b[free] - a[free]) * (c[free] - b[free]) >= 0
        for fixed, free in ((0, 1), (1, 0))
    )
