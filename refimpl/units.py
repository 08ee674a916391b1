"""Bring weights of any size near 1, so that their products neither overflow nor vanish."""

from __future__ import annotations

import math


def unit_for(total: float) -> float:
    """A power of two near 1 / total. Multiplying by it rounds nothing.

    >>> unit_for(5)
    0.125
    """
    return 2.0 ** min(1000, -math.frexp(total)[1])
