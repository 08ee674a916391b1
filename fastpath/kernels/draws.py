"""The counter-based generator, for use inside other kernels. Streams are uint64."""

from __future__ import annotations

import numpy as np

from ..jit import kernel
from ..ranking.instructions import high_word_of_product


@kernel
def draw(stream: np.uint64, counter: int) -> np.uint64:
    bits = np.uint64(stream) + np.uint64(counter + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


@kernel
def draw_below(stream: np.uint64, counter: int, bound: int) -> np.int64:
    return np.int64(high_word_of_product(draw(stream, counter), np.uint64(bound)))
