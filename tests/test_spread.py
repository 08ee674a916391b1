import math
import pickle
import statistics
import sys
from fractions import Fraction
from itertools import pairwise
from math import inf, nan

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy.stats import median_abs_deviation

import fastpath
import refimpl
from refimpl.moments import merge
from refimpl.spread import summarise

from .layouts import LAYOUTS
from .twins import assert_same, assert_twins

STATISTICS = ("mean", "variance", "std", "median_absolute_deviation")
LARGEST = sys.float_info.max
FINITE = st.floats(allow_nan=False, allow_infinity=False)
CLUSTERED = st.builds(
    lambda steps, offset, scale: [(offset + step) * scale for step in steps],
    st.lists(st.integers(-9, 9), min_size=1, max_size=40),
    st.sampled_from([0, 1.7e9, 1e15, -(2.0**52)]),
    st.sampled_from([1, 0.1, 1e140, 1e180, 1e290, 1e-140, 1e-180, 1e-310, 5e-324]),
)
SAMPLES = CLUSTERED | st.lists(FINITE, min_size=1, max_size=40)


def rounded(exact):
    return float(exact) if exact <= LARGEST else inf


def assert_exact(actual, exact):
    assert math.isclose(actual, rounded(exact), rel_tol=1e-13, abs_tol=5e-324)


def exact_root(square):
    return Fraction(math.isqrt(int(square * 4**1200)), 2**1200)


def exact_deviation(numbers):
    middle = statistics.median(numbers)
    return statistics.median(abs(x - middle) for x in numbers)


@given(SAMPLES)
def test_against_exact_fractions(backend, pieces, x):
    exact = [Fraction(number) for number in x]
    size_of_terms = statistics.mean(map(abs, exact))
    error = abs(Fraction(backend.mean(x)) - statistics.mean(exact))
    assert error <= size_of_terms / 10**14 + Fraction(5e-324)
    assert_exact(backend.variance(x), statistics.pvariance(exact))
    assert_exact(backend.std(x), exact_root(statistics.pvariance(exact)))
    assert_exact(backend.median_absolute_deviation(x), exact_deviation(exact))
    if len(x) > 1:
        assert_exact(backend.std(x, ddof=1), exact_root(statistics.variance(exact)))


@given(
    arrays.arrays(
        st.sampled_from(["?", "u1", "i8", "u8", "f2", "f4", "f8"]),
        arrays.array_shapes(max_dims=3, min_side=0, max_side=5),
    ),
    st.sampled_from([layout for layout in LAYOUTS if layout != "read-only"]),
)
def test_twins_agree_on_any_array(pieces, array, layout):
    array = LAYOUTS[layout](array)
    largest = max((abs(x) for x in array.ravel().tolist() if math.isfinite(x)), default=0)
    assert_twins("mean", array, near=1e-14 * largest)
    for name in STATISTICS[1:]:
        assert_twins(name, array, near=5e-324)
    assert_twins("clip", array, -0.1, 200.5, rel=0)


@given(SAMPLES, st.lists(st.integers(0, 40), max_size=5), st.randoms())
def test_summaries_of_parts_merge_in_any_order(backend, x, cuts, random):
    edges = [0, *sorted(cuts), 40]
    parts = [summarise(x[a:b], backend.kernels) for a, b in pairwise(edges)]
    merged = merge(parts)
    random.shuffle(parts)
    assert merge([merge(parts[:2]), *pickle.loads(pickle.dumps(parts[2:]))]) == merged
    assert merged.size == len(x)
    assert_exact(merged.std(), exact_root(statistics.pvariance(map(Fraction, x))))


@given(FINITE, st.integers(1, 50))
def test_a_constant_has_no_spread(backend, pieces, number, size):
    assert [getattr(backend, name)([number] * size) for name in STATISTICS] == [number, 0, 0, 0]


@pytest.mark.parametrize(
    ("x", "answers"),
    [
        ([0.1, 0.1, 0.1], [0.1, 0.0, 0.0, 0.0]),
        ([1e15 + 1, 1e15 + 2, 1e15 + 4], [1e15 + 7 / 3, 14 / 9, math.sqrt(14) / 3, 1.0]),
        ([[1, 2], [3, 4]], [2.5, 1.25, math.sqrt(1.25), 1.0]),
        ([-LARGEST, LARGEST], [0.0, inf, LARGEST, LARGEST]),
        ([0.0] * 7 + [8e-200], [1e-200, 0.0, math.sqrt(7) * 1e-200, 0.0]),
        ([1.0] * 9 + [nan], [nan, nan, nan, nan]),
        ([1.0, 2.0, inf], [inf, nan, nan, 1.0]),
        ([-inf, *range(9), inf], [nan, nan, nan, 3.0]),
        ([-inf, -inf], [-inf, nan, nan, nan]),
        (np.uint8([0, 255]), [127.5, 127.5**2, 127.5, 127.5]),
        (np.int64([-(2**62), 2**62]), [0.0, 2.0**124, 2.0**62, 2.0**62]),
        (LAYOUTS["read-only"](np.float64([1, 3])), [2.0, 1.0, 1.0, 1.0]),
        (np.longdouble([1, 3]), [2.0, 1.0, 1.0, 1.0]),
        (pd.Series([1.0, 3.0]), [2.0, 1.0, 1.0, 1.0]),
        (pl.Series([1, 3]), [2.0, 1.0, 1.0, 1.0]),
    ],
)
def test_known_answers(backend, pieces, x, answers):
    assert_same([getattr(backend, name)(x) for name in STATISTICS], answers, rel=1e-15)


def test_the_mean_of_whole_numbers_is_the_nearest_float(backend, pieces):
    assert backend.mean([0, 1, 0, 0, 0, 1, 0, 0, 1, 0]) == 0.3


@pytest.mark.parametrize("kind", ["float32", "offset", "sorted", "outliers at the guesses"])
def test_long_arrays_lose_no_accuracy(kind):
    x = np.random.default_rng(0).normal(size=600_000)
    if kind == "float32":
        x = (x + 1000).astype(np.float32)
    elif kind == "offset":
        x += 1e15
    elif kind == "sorted":
        x = np.sort(np.exp(3 * x))
    else:
        x[[2**19 // 6, 2**19 // 2, 2**19 * 5 // 6]] = 1e9
    assert_twins("mean", x, rel=1e-14)
    assert_twins("variance", x, rel=1e-13)


def test_against_numpy_and_scipy(backend):
    x = np.random.default_rng(1).gamma(2, size=3000)
    assert backend.variance(x, ddof=1) == pytest.approx(x.var(ddof=1), rel=1e-13)
    assert backend.median_absolute_deviation(x) == pytest.approx(median_abs_deviation(x), rel=1e-13)
    np.testing.assert_array_equal(backend.clip(x, 1, 3), x.clip(1, 3))


def test_the_number_of_threads_changes_nothing(monkeypatch):
    x = np.random.default_rng(2).normal(size=2_000_000)
    on_all = fastpath.mean(x), fastpath.variance(x)
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    assert (fastpath.mean(x), fastpath.variance(x)) == on_all


def test_ddof():
    assert math.isnan(assert_twins("variance", [5.0], ddof=1))
    assert math.isnan(assert_twins("std", [5.0, 6.0], ddof=3))
    assert isinstance(assert_twins("variance", [1.0], ddof=-1), ValueError)
    assert isinstance(assert_twins("std", [1.0], ddof=0.5), TypeError)


@pytest.mark.parametrize("name", [*STATISTICS, "clip"])
@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([1.0, None], "x[1] is missing"),
        (np.ma.array([[1.0, 2.0]], mask=[[False, True]]), "x[0, 1] is missing"),
        (pl.Series([1, None]), "x[1] is missing"),
        ([1.0, "2"], "x[1] is '2'"),
        ([[1.0, 2.0], [3.0]], "x[1] is [3.0]: every row must be as long"),
        (np.array([0, 2**53 + 1]), "x[1] is 9007199254740993"),
        (np.array([0, -(2**53) - 1], ">i8"), "x[1] is -9007199254740993"),
        ("12", "x must be a"),
    ],
)
def test_refusals(name, x, message):
    assert str(assert_twins(name, x)).startswith(message)


@pytest.mark.parametrize("name", STATISTICS)
@pytest.mark.parametrize("x", [[], [[], []], np.empty((0, 3))])
def test_no_numbers_have_no_statistics(name, x):
    assert str(assert_twins(name, x)) == "x is empty"


def test_clip():
    assert_same(assert_twins("clip", [nan, 5.0], low=0.0, high=1.0), [nan, 1.0])
    assert assert_twins("clip", [[1, 5], [9, -inf]], high=4) == [[1, 4], [4, -inf]]
    assert assert_twins("clip", np.uint8([3, 200]), low=-1, high=300) == [3, 200]
    assert assert_twins("clip", np.float32([1]), high=0.1, rel=0) == [0.1]
    assert assert_twins("clip", 7, 0, 1) == 1.0
    assert "swap" in str(assert_twins("clip", [1.0, 5.0, 9.0], low=6.0, high=2.0))
    assert "NaN" in str(assert_twins("clip", [1.0], low=nan))


def test_clip_returns_a_copy():
    numbers, array = [1.0], np.ones(3)
    assert refimpl.clip(numbers) is not numbers
    assert not np.shares_memory(fastpath.clip(array), array)
