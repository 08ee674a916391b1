import math
from decimal import Decimal, localcontext

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import fastpath
import refimpl
from fastpath import threads
from fastpath.geometry import expanded, row_by_row

from .geometry import (
    KINDS,
    METRICS,
    assert_close,
    cases,
    fewer_examples,
    larger_cases,
    pair_by_pair,
    two_matrices,
)
from .layouts import LAYOUTS
from .twins import assert_same, assert_twins

nan, inf = math.nan, math.inf
COSINE = METRICS["cosine"]
each_metric = pytest.mark.parametrize("options", METRICS.values(), ids=METRICS)
each_type = pytest.mark.parametrize("dtype", ["float32", "float64"])


@pytest.mark.parametrize(
    ("name", "args", "distance"),
    [
        ("euclidean", ([1.7e9, 1.7e9], [1.7e9 + 3, 1.7e9 + 4]), 5),
        ("euclidean", np.array([[10, 200, 0], [13, 196, 12]], "u1"), 13),
        ("euclidean", np.array([[1, 2, 3], [4, 6, 3]], ">f8"), 5),
        ("euclidean", ([5e180, 0], [0, 1.2e181]), 1.3e181),
        ("euclidean", ([5e-180, 0], [0, 1.2e-179]), 1.3e-179),
        ("euclidean", ([1, nan], [4, 2]), nan),
        ("euclidean", ([inf, 1], [0, 1]), inf),
        ("euclidean", ([inf, nan], [0, 1]), nan),
        ("minkowski", ([40, 7, 0], [0, 0, 39], 200), 40.00126063848349),
        ("minkowski", ([0.25, -0.5], [0, 0.125], inf), 0.625),
        ("minkowski", ([nan, 9], [0, 0], inf), nan),
        ("minkowski", ([9, nan], [0, 0], inf), nan),
        ("cosine_similarity", ([1, 1, 1], [1, 1, 1]), 1),
        ("cosine_similarity", ([3e200, 4e200], [-3e-200, -4e-200]), -1),
        ("cosine_similarity", ([1, 2, 3], [3, 0, -1]), 0),
        ("cosine_distance", ([1, 0], [1, 1e-9]), 5e-19),
        ("cosine_distance", ([1, 2, 3], [3, 6, 9]), 0),
        ("cosine_distance", ([3e-17, 4e-17], [4e-17, 3e-17]), 0.04),
        ("cosine_distance", ([1, nan], [4, 2]), nan),
        ("cosine_distance", ([0, 0], [3, 4]), nan),
        ("cosine_distance", ([0, 0], [0, 0]), nan),
    ],
)
def test_known_distances(backend, name, args, distance):
    assert_same(getattr(backend, name)(*args), float(distance), rel=1e-14)


def exact(a, b, metric="euclidean", p=2):
    with localcontext() as context:
        context.prec = 80
        a, b = ([Decimal(x) for x in vector.tolist()] for vector in (a, b))
        if metric == "cosine":
            lengths = (sum(x * x for x in a) * sum(y * y for y in b)).sqrt()
            return float(1 - sum(x * y for x, y in zip(a, b)) / lengths)
        gaps = [abs(x - y) for x, y in zip(a, b)]
        p = Decimal(1 if metric == "manhattan" else p)
        return float(max(gaps) if metric == "chebyshev" else sum(x**p for x in gaps) ** (1 / p))


@each_metric
@pytest.mark.parametrize("kind", ["normal", "offset", "huge", "tiny", "every scale"])
def test_against_exact_arithmetic(backend, options, kind):
    a, b = two_matrices(kind, 4, 4, 19, "float64")
    wanted = [exact(x, y, **options) for x, y in zip(a, b)]
    assert_close(backend.paired_distances(a, b, **options), wanted, options)


ANY = st.one_of(st.floats(), st.floats(-9, 9), st.integers(-3, 3))


@given(
    pairs=st.lists(st.tuples(ANY, ANY), min_size=1, max_size=24),
    p=st.one_of(st.sampled_from([1, 2, inf]), st.floats(1, 1e6)),
)
def test_one_pair_twins(pieces, pairs, p):
    a, b = np.array(pairs, float).T
    assert_twins("euclidean", a, b, near=1e-322)
    assert_twins("minkowski", a, b, p, near=1e-322)
    assert not abs(assert_twins("cosine_similarity", a, b, near=1e-14)) > 1
    assert_close([fastpath.cosine_distance(a, b)], [refimpl.cosine_distance(a, b)], COSINE)


@fewer_examples
@given(case=cases(), options=st.sampled_from(list(METRICS.values())))
def test_matrix_twins(pieces, case, options):
    a, b = two_matrices(*case)
    rows = min(len(a), len(b))
    for name, args in [
        ("pairwise_distances", (a, b)),
        ("pairwise_distances", (a,)),
        ("paired_distances", (a[:rows], b[:rows])),
    ]:
        fast, reference = (getattr(side, name)(*args, **options) for side in (fastpath, refimpl))
        assert_close(fast, reference, options)


@fewer_examples
@given(
    case=larger_cases(),
    options=st.sampled_from(list(METRICS.values())),
    order=st.sampled_from("CF"),
)
def test_every_method_agrees_with_single_pairs(case, options, order):
    a, b = (np.asarray(rows, order=order) for rows in two_matrices(*case))
    wanted, rows = pair_by_pair(a, b, options), min(len(a), len(b))
    assert_close(fastpath.pairwise_distances(a, b, **options), wanted, options)
    paired = fastpath.paired_distances(a[:rows], b[:rows], **options)
    assert_close(paired, wanted.diagonal(), options)


@each_metric
@each_type
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("depth", "order"), [(1, "C"), (3, "C"), (131, "F")])
def test_pairs_abreast(options, dtype, kind, depth, order):
    a, b = (np.asarray(x, order=order) for x in two_matrices(kind, 75, 75, depth, dtype))
    b[::9] = a[::9]
    assert row_by_row.goes_abreast(a, False, None)
    distances = fastpath.paired_distances(a, b, **options)
    assert distances.dtype == dtype
    assert_close(distances, pair_by_pair(a, b, options).diagonal(), options)


@each_metric
@pytest.mark.parametrize("kind", ["normal", "every scale", "parallel", "zero rows", "nan"])
@pytest.mark.parametrize(("count", "depth"), [(1, 3), (2, 15), (3, 2), (2, 70)])
def test_a_few_rows_against_many(monkeypatch, options, kind, count, depth):
    monkeypatch.setattr(threads, "ROWS_PER_PIECE", 1 << 14)
    few, many = two_matrices(kind, count, 1003, depth, "float64")
    wanted = pair_by_pair(few, many, options)
    assert_close(fastpath.pairwise_distances(few, many, **options), wanted, options)
    assert_close(fastpath.pairwise_distances(many, few, **options), wanted.T, options)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan"])
def test_long_rows_stored_by_column_do_not_drift(metric):
    a, b = np.full((2, 4096, 64), 0.1).transpose(0, 2, 1)
    b[:, ::3] = 0.19
    wanted = [exact(a[0], b[0], metric)] * 64
    assert_close(fastpath.paired_distances(a, b, metric), wanted, METRICS[metric])


@each_metric
@each_type
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rows_per_piece", [1 << 16, 1 << 22], ids=["planned", "one block"])
def test_tiles_with_ragged_edges(monkeypatch, options, dtype, kind, rows_per_piece):
    monkeypatch.setattr(threads, "ROWS_PER_PIECE", rows_per_piece)
    a, b = two_matrices(kind, 31, 67, 131, dtype)
    distances = fastpath.pairwise_distances(a, b, **options)
    assert distances.dtype == dtype
    assert_close(distances, pair_by_pair(a, b, options), options)


@each_type
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_expansion_is_trusted_only_where_it_is_right(monkeypatch, dtype, metric, kind):
    monkeypatch.setattr(threads, "ROWS_PER_PIECE", 1 << 16)
    monkeypatch.setattr(expanded, "LEAST_ROWS", 1)
    monkeypatch.setattr(expanded, "_MOST_DOUBTS", 1)
    a, b = two_matrices(kind, 31, 67, 131, dtype)
    b[:31:2] = a[::2] * (1 + np.logspace(-6, 0, 16, dtype=dtype)[:, None] * (np.arange(131) % 2))
    options = METRICS[metric]
    assert_close(fastpath.pairwise_distances(a, b, metric), pair_by_pair(a, b, options), options)


@each_metric
@each_type
@pytest.mark.parametrize("shape", [(701, 3), (601, 101)])
def test_a_large_matrix_against_itself(monkeypatch, options, dtype, shape):
    a = np.random.default_rng(0).random(shape, dtype)
    a[-1] = a[5]
    distances = fastpath.pairwise_distances(a, **options)
    assert_close(distances[::50], pair_by_pair(a[::50], a, options), options)
    assert (distances == distances.T).all()
    assert not distances.diagonal().any() and distances[5, -1] == 0
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    assert (fastpath.pairwise_distances(a, **options) == distances).all()


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan", "chebyshev"])
def test_against_scipy(backend, metric):
    a, b = two_matrices("normal", 9, 14, 6, "float64")
    wanted = cdist(a, b, metric.replace("manhattan", "cityblock"))
    np.testing.assert_allclose(backend.pairwise_distances(a, b, metric), wanted, rtol=1e-12)


def test_whole_numbers_give_exact_distances():
    a, b = np.random.default_rng(0).integers(256, size=(2, 520, 100), dtype="u1")
    assert (fastpath.pairwise_distances(a, b) == cdist(a, b)).all()


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("depth", [4000, 16000, 40000])
def test_long_float32_rows_do_not_drift(metric, depth):
    a, b = np.zeros((7, depth), "f4"), np.full((9, depth), 0.1, "f4")
    options = METRICS[metric]
    assert_close(fastpath.pairwise_distances(a, b, metric), pair_by_pair(a, b, options), options)


@each_metric
@pytest.mark.parametrize("size", [3e38, 1e-45])
def test_float64_holds_what_float32_cannot(pieces, options, size):
    a = np.tile(np.array([[size, size], [-size, 0]], "f4"), (300, 1))
    for name, args in [
        ("pairwise_distances", (a[:10],)),
        ("pairwise_distances", (a, a[:2])),
        ("paired_distances", (a[:10], a[1:11])),
        ("paired_distances", (a, a[::-1])),
    ]:
        fast, reference = (getattr(side, name)(*args, **options) for side in (fastpath, refimpl))
        assert_close(fast, reference, options)


@pytest.mark.parametrize(("dtype", "gap"), [("f8", 2.0**-700), ("f4", 2.0**-100)])
@pytest.mark.parametrize("depth", [2, 40])
def test_one_tiny_gap_among_many_equal_rows(dtype, gap, depth):
    a, wanted = np.zeros((300, depth), dtype), np.zeros((300, 300))
    a[207, 0] = wanted[207] = gap
    assert (fastpath.pairwise_distances(a) == abs(wanted - wanted.T)).all()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "f2", "f4", "f8"])
def test_any_type_and_layout(pieces, layout, dtype):
    plain = np.random.default_rng(0).integers(200, size=(11, 9)).astype(dtype)
    a, b = LAYOUTS[layout](plain), plain[::-1].astype(float)
    assert_twins("pairwise_distances", a, b)
    assert_twins("paired_distances", a, b)
    assert_twins("euclidean", a[0], b[0])
    assert_twins("cosine_distance", a[0], b[0], near=1e-15)
    assert_twins("nearest", b, a, 3)


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame])
def test_tables(table):
    a, swapped = table({"x": [0, 3], "y": [0.0, 4.0]}), table({"y": [0.0, 4.0], "x": [0, 3]})
    assert assert_twins("pairwise_distances", a, a) == [[0, 5], [5, 0]]
    assert assert_twins("euclidean", a["x"], a["y"]) == 1
    assert "different orders" in str(assert_twins("pairwise_distances", a, swapped))


@pytest.mark.parametrize(
    ("name", "args", "words"),
    [
        ("euclidean", (np.ones(3), np.ones(1)), "the same shape"),
        ("euclidean", np.array([[2**60 + 3, 4], [2**60, 0]]), "a[0] is 1152921504606846979"),
        ("euclidean", (np.ma.array([1.0, 2], mask=[0, 1]), np.ones(2)), "a[1] is missing"),
        ("minkowski", ([1], [2], 0.5), "p must be from 1 to inf"),
        ("minkowski", ([1], [2], 0), "p must be from 1 to inf"),
        ("pairwise_distances", (np.ones((2, 3)), np.ones((3, 2))), "have 3 coordinates but"),
        ("pairwise_distances", (np.ones(3),), "pass [a] for one vector"),
        ("pairwise_distances", (np.ones((0, 3)),), "a is empty"),
        ("pairwise_distances", ([[1]], None, "l2"), "metric must be one of"),
        ("pairwise_distances", ([[1]], None, "minkowski"), "needs p"),
        ("pairwise_distances", ([[1]], None, "euclidean", 3), "takes no p"),
        ("paired_distances", (np.ones((2, 3)), np.ones((1, 3))), "the same shape"),
    ],
)
def test_refusals(name, args, words):
    assert words in str(assert_twins(name, *args))


@pytest.mark.parametrize("slope", [0, 1e-5, 1e-12])
def test_a_narrow_angle_between_long_vectors(pieces, slope):
    a, b = np.tile([[1.0, 0], [1, slope]], 50)
    assert_close([fastpath.cosine_distance(a, b)], [slope**2 / 2 - 3 * slope**4 / 8], COSINE)


def test_a_result_beyond_memory_is_refused(backend):
    with pytest.raises(ValueError, match="700,000 × 700,000 does not fit in memory: use nearest"):
        backend.pairwise_distances(np.ones((700_000, 1)))
