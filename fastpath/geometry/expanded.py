"""|x − y|² as |x|² + |y|² − 2 x·y, for the pairs where that is provably as good.

The expansion takes one operation per coordinate where subtracting takes two, but it cancels when
two rows are close together and far from the origin. So a centre is taken off first, and each
result is tested. With B terms to a block, n blocks and unit roundoff u, its error is at most

    (B + n + 4) u (|x|² + |y|²),

and a result that is not large beside that is measured again by subtraction.
"""

from typing import Any

import numpy as np

from ..jit import Array, kernel
from .formulas import Cosine, Formula
from .grid import row
from .lanes import INT64, Lanes
from .rows import central
from .tile import Tile
from .totals import product

LEAST_DEPTH, LEAST_ROWS = 96, 512  # below these, preparing the rows costs more than it saves

_BLOCK = 64
_MOST_DOUBTS = 0.02  # of all pairs, beyond which it is quicker to subtract throughout


def least_share(formula: Formula, depth: int, dtype: Any) -> float:
    """The share of |x|² + |y|² from which an expanded total is accurate enough."""
    allowed = 9e-6 if dtype == np.float32 else 2e-13
    if type(formula) is not Cosine:
        allowed *= 2  # a square root halves a relative error
    return (_BLOCK + depth / _BLOCK + 5) * float(np.finfo(dtype).eps) / 2 / allowed


def centre_if_it_pays(a: Array, b: Array, share: float) -> Array | None:
    """The centre to take off, or None if these samples of rows leave too many pairs in doubt."""
    centre = central(a).astype(a.dtype)
    a, b = centred(a, centre), centred(b, centre)
    with np.errstate(all="ignore"):
        squares, products = a[:, -1:] + b[:, -1], np.einsum("ik,jk->ij", a[:, :-1], b[:, :-1])
        trusted = np.count_nonzero(squares - 2 * products > share * squares)
    doubts = len(a) * len(b) - trusted - min(len(a), len(b))  # a row may well meet itself
    return centre if doubts <= _MOST_DOUBTS * len(a) * len(b) else None


def centred(rows: Array, centre: Array) -> Array:
    """Each row less the centre, followed by its squared length."""
    out = np.empty((len(rows), rows.shape[1] + 1), rows.dtype)
    _centre(rows, centre, out)
    out.setflags(write=False)
    return out


@kernel
def _centre(rows: Array, centre: Array, out: Array) -> None:
    for i in range(len(rows)):
        x, moved = row(rows, i), row(out, i)
        for at in range(len(x)):
            moved[at] = x[at] - centre[at]
        moved[-1] = 0
        moved[-1] = product(moved, moved)


def totals_and_doubts(builder: Any, tile: Tile, share: Any) -> tuple[list[Lanes], list[Lanes]]:
    """Emit the squared distances of a tile of centred rows, and flag those that may cancel."""
    depth = builder.sub(tile.depth, INT64(1))
    products = tile.run_in_blocks(depth, _BLOCK, lambda total, x, y: x.times_plus(y, total))
    squares = [x + y for x, y in tile.pairs_at(depth)]
    totals = [product.times_plus(-2.0, both) for product, both in zip(products, squares)]
    return totals, [~(total > both * share) for total, both in zip(totals, squares)]
