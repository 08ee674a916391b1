"""Matrices that trouble distance code, and how closely their distances must agree."""

import math

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st

from fastpath.geometry import row_by_row
from fastpath.geometry.formulas import formula_for
from refimpl.metric import checked_metric

# The reference takes long over a matrix, and other tests go through every kind of them.
fewer_examples = settings(max_examples=settings().max_examples // 2)

METRICS = {
    "euclidean": {},
    "cosine": {"metric": "cosine"},
    "manhattan": {"metric": "manhattan"},
    "chebyshev": {"metric": "chebyshev"},
    "p=2.5": {"metric": "minkowski", "p": 2.5},
    "p=200": {"metric": "minkowski", "p": 200},
}


def _spoiled(rows, rng, values):
    for value in values:
        rows[rng.integers(len(rows)), rng.integers(rows.shape[1])] = value
    return rows


def _scaled(rows, rng, span):
    return rows * 10.0 ** rng.integers(-span, span, (len(rows), 1))


# Each takes normal rows, a generator, and the largest power of ten that suits the type.
KINDS = {
    "normal": lambda rows, rng, span: rows,
    "ties": lambda rows, rng, span: np.round(rows),
    "offset": lambda rows, rng, span: rows + (1.7e9 if span > 40 else 1e4),
    "huge": lambda rows, rng, span: rows * 10.0**span,
    "tiny": lambda rows, rng, span: rows * 10.0**-span,
    "every scale": _scaled,
    "repeats": lambda rows, rng, span: rows[rng.integers(min(3, len(rows)), size=len(rows))],
    "parallel": lambda rows, rng, span: rows[:1] * rng.uniform(0.5, 2, (len(rows), 1)),
    "clusters": lambda rows, rng, span: rows * 1e-4 + rng.integers(-1, 2, (len(rows), 1)),
    "zero rows": lambda rows, rng, span: rows * rng.integers(2, size=(len(rows), 1)),
    "sorted": lambda rows, rng, span: np.sort(rows, axis=0),
    "infinite": lambda rows, rng, span: _spoiled(rows, rng, [np.inf, -np.inf, np.inf]),
    "nan": lambda rows, rng, span: _spoiled(rows, rng, [np.nan, np.inf]),
}


def two_matrices(kind, a_rows, b_rows, depth, dtype, seed=0):
    rng = np.random.default_rng(seed)
    span = 300 if np.dtype(dtype) == np.float64 else 30
    rows = KINDS[kind](rng.normal(size=(a_rows + b_rows, depth)), rng, span).astype(dtype)
    return rows[:a_rows], rows[a_rows:]


def cases(most_rows=20):
    """The arguments of `two_matrices`."""
    return st.tuples(
        st.sampled_from(list(KINDS)),
        st.integers(1, most_rows),
        st.integers(1, 2 * most_rows),
        st.sampled_from([1, 2, 3, 8, 17, 35]),
        st.sampled_from(["float32", "float64"]),
        st.integers(0, 1000),
    )


def larger_cases():
    """The same, in shapes on either side of each choice among methods."""
    return st.tuples(
        st.sampled_from([kind for kind in KINDS if kind != "nan"]),
        st.sampled_from([1, 3, 5, 17, 70, 530]),
        st.sampled_from([2, 7, 65, 301, 1100]),
        st.sampled_from([1, 2, 4, 9, 25, 100]),
        st.sampled_from(["float32", "float64"]),
        st.integers(0, 1000),
    ).filter(lambda case: math.prod(case[1:4]) < 2e6)


def pair_by_pair(a, b, options):
    """Every distance as a single pair's, in float64. Other tests hold those to the reference."""
    formula = formula_for(checked_metric(options.get("metric", "euclidean"), options.get("p")))
    distances = np.empty((len(a), len(b)))
    for line, vector in zip(distances, a):
        row_by_row.fill_singly(line, b, vector, formula)
    return distances


def assert_close(actual, wanted, options):
    """Distances agree as closely as their type promises."""
    actual, wanted = np.asarray(actual), np.asarray(wanted)
    assert actual.shape == wanted.shape
    allowed = (1e-5 if actual.dtype == np.float32 else 1e-12) * wanted
    if options.get("metric") == "cosine":
        allowed += 8 * float(np.finfo(actual.dtype).eps) * np.sqrt(wanted)
    finite = np.isfinite(wanted)
    np.testing.assert_array_equal(actual[~finite], wanted[~finite])
    errors = abs(actual[finite] - wanted[finite])
    is_close = errors <= allowed[finite] + math.ulp(0.0) * (wanted[finite] > 0)
    assert is_close.all(), (actual[finite][~is_close], wanted[finite][~is_close])
