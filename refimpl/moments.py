"""A summary of some numbers that gives their mean and spread, and merges without rounding."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

# Sums are whole numbers of steps of 2**-1200, far finer than the smallest float. Python's
# integers neither round nor overflow, so subtracting two large sums loses nothing.
_BITS = 1200


class Deviations(NamedTuple):
    """What a kernel measures, after dividing every x by 2**exponent to keep the squares in range.

    If some x is NaN or infinite, `centre` is the sum of those, and the rest says nothing.
    """

    size: int
    centre: float  # any number near the mean
    total: float  # Σ (x − centre)
    squares: float  # Σ (x − centre)²
    exponent: int


class Moments(NamedTuple):
    """The size, mean and spread of some numbers. `Moments()` stands for none."""

    size: int = 0
    total: int = 0  # Σ x, in steps
    squares: int = 0  # Σ x², in steps squared
    not_finite: float = 0.0  # the sum of every NaN and infinity

    @classmethod
    def of(cls, deviations: Deviations) -> Moments:
        """Put the centre back: Σ x = Σ d + n·c, and Σ x² = Σ d² + 2c·Σ d + n·c²."""
        size, bits = deviations.size, _BITS + deviations.exponent
        if not math.isfinite(deviations.centre):
            return cls(size, not_finite=deviations.centre)
        centre, total = _steps(deviations.centre, bits), _steps(deviations.total, bits)
        squares = _steps(deviations.squares, 2 * bits) + centre * (2 * total + size * centre)
        return cls(size, total + size * centre, squares)

    def mean(self) -> float:
        """Σ x / n; NaN for no numbers."""
        if self.size == 0:
            return math.nan
        return self.not_finite or _quotient(self.total, self.size << _BITS)

    def variance(self, ddof: int = 0) -> float:
        """Σ (x − mean)² / (n − ddof); NaN unless n > ddof and every x is finite."""
        if self.not_finite or self.size <= ddof:
            return math.nan
        return _quotient(self._spread(), self.size * (self.size - ddof) << 2 * _BITS)

    def std(self, ddof: int = 0) -> float:
        """The root of the variance, taken first, since the variance itself may be out of range."""
        if self.not_finite or self.size <= ddof:
            return math.nan
        square = self._spread() // (self.size * (self.size - ddof))
        surplus = max(0, square.bit_length() // 2 - 100)  # bits that a float has no room for
        return _quotient(math.isqrt(square >> 2 * surplus) << surplus, 1 << _BITS)

    def _spread(self) -> int:
        """n · Σ (x − mean)², in steps squared."""
        return self.size * self.squares - self.total**2


def merge(parts: Iterable[Moments]) -> Moments:
    """The summary of all the parts' numbers together, the same in any order or grouping."""
    return Moments(*map(sum, zip(*parts)))


def _steps(number: float, bits: int) -> int:
    numerator, denominator = number.as_integer_ratio()
    return numerator << bits >> denominator.bit_length() - 1


def _quotient(numerator: int, denominator: int) -> float:
    try:
        return numerator / denominator
    except OverflowError:
        return math.inf if numerator > 0 else -math.inf
