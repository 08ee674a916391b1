"""Columns that were read from a file."""

import numpy as np

from ..jit import Array


def texts(cells: list[str]) -> Array:
    return np.array(cells, object)  # NumPy's own text type pads every cell to the longest
