"""The counter-based generator, for use inside other kernels. Streams are uint64."""

import numpy as np

from ..instructions import high_product
from ..jit import helper


@helper
def draw(stream: np.uint64, counter: int) -> np.uint64:
    bits = np.uint64(stream) + np.uint64(counter + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


@helper
def draw_below(stream: np.uint64, counter: int, bound: int) -> np.int64:
    return np.int64(high_product(draw(stream, counter), np.uint64(bound)))
