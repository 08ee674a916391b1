import math
from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastpath
from fastpath.kernels import matrices
from refimpl.errors import BadValue

from .layouts import LAYOUTS
from .twins import assert_same, assert_twins

ANY = st.one_of(st.floats(), st.integers(-9, 9))
PAIRS = st.lists(st.tuples(ANY, ANY), max_size=40).map(lambda pairs: np.array(pairs, float))


def test_arithmetic(backend):
    assert_same(backend.add([[1, 2]], [[10, 20]]), [[11.0, 22.0]])
    assert_same(backend.scale([1, -2], 3), [3.0, -6.0])
    assert_same(backend.transpose([[1, 2, 3]]), [[1.0], [2.0], [3.0]])
    assert_same(backend.dot([1, 2, 3], [4, 5, 6]), 32.0)
    assert [backend.norm([[3, 0], [0, -4]], p) for p in (1, 2, math.inf)] == [7, 5, 4]


@given(pairs=PAIRS, factor=ANY, p=st.sampled_from([1, 2, 3, 1.5, 200, 1e300, math.inf, 0.5]))
def test_twins(pieces, pairs, factor, p):
    a, b = pairs.reshape(-1, 2).T
    assert_twins("add", a, b)
    assert_twins("add", pairs, pairs)
    assert_twins("scale", pairs, factor)
    assert_twins("transpose", pairs)
    assert_twins("norm", a, p, near=1e-322)
    assert_twins("norm", pairs, p, near=1e-322)
    terms = sum(abs(x * y) for x, y in zip(a.tolist(), b.tolist()))
    assert_twins("dot", a, b, near=1e-12 * terms + 1e-320 if terms == terms else 0)


# Each pairing is compiled apart, so most types take just one layout.
@pytest.mark.parametrize(
    ("layout", "dtype"),
    [*product(LAYOUTS, ["i8", "f2", "f8"]), *zip(LAYOUTS, ["?", "u1", "u8", "f4"])],
)
def test_any_type_and_layout(pieces, layout, dtype):
    m = LAYOUTS[layout](np.random.default_rng(0).integers(255, size=(9, 11)).astype(dtype))
    assert assert_twins("add", m, m) == (2 * m.astype(float)).tolist()
    assert assert_twins("transpose", m) == m.T.tolist()
    assert assert_twins("dot", m[0], m[1]) == m[0].astype(float) @ m[1].astype(float)
    assert_twins("scale", m, 0.1)
    assert_twins("norm", m)


@pytest.mark.parametrize(
    ("x", "length"),
    [
        ([5e180, 1.2e181], 1.3e181),
        ([5e-180, 1.2e-179], 1.3e-179),
        (np.array([500, 1200], np.float16), 1300),
        ([1.5e308, 1.5e308], math.inf),
    ],
)
def test_norm_at_extreme_scales(backend, x, length):
    assert backend.norm(x) == pytest.approx(length, rel=1e-15, abs=0)


def test_products_that_overflow_may_cancel(backend):
    assert backend.dot([1e200, 1e200], [1e200, -1e200]) == 0
    assert backend.dot([1e308, 1e308, -1e308], [1, 1, 1]) == pytest.approx(1e308)
    assert backend.dot([1e200, 1], [-1e200, 1]) == -math.inf
    assert math.isnan(backend.dot([math.inf, math.inf], [1, -1]))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_long_sum_does_not_drift(dtype):
    x = np.full(3_000_001, 0.1, dtype)
    exact = len(x) * Fraction(float(x[0])) ** 2
    assert fastpath.dot(x, x) == pytest.approx(float(exact), rel=1e-13)
    assert fastpath.norm(x, 1) == pytest.approx(len(x) * float(x[0]), rel=1e-13)


def test_arrays_that_lie_differently_still_add_up(pieces):
    m = np.arange(36.0).reshape(6, 6)
    for a, b in [(m, m.T), (m.T, m.T), (m[::-1], m), (m[:1], m.T[:1]), (m[0, ::-1], m[:, 0])]:
        assert_same(fastpath.add(a, b), (a + b).tolist())
        assert_same(fastpath.scale(a, 2), (2 * a).tolist())


@pytest.mark.parametrize("large", [2**53 + 1, -(2**53) - 1, 2**63 - 1, 2**64 - 1])
def test_no_large_integer_is_rounded(pieces, large):
    x = np.array([1] * 40 + [large], "i8" if large < 2**63 else "u8")
    assert "x[40]" in str(assert_twins("norm", x))


def test_transpose_is_a_copy(pieces):
    m = np.ones((4, 5))
    assert not np.shares_memory(fastpath.transpose(m), m)


@pytest.mark.parametrize(
    ("name", "args", "words"),
    [
        ("add", ([1, 2], [1]), "a is a vector of 2 but b is a vector of 1"),
        ("add", (np.ones((2, 2)), np.ones(2)), "a is a 2 × 2 matrix but b is a vector of 2"),
        ("dot", (np.ones(3), np.ones(1)), "the same shape"),
        ("dot", (np.ones((2, 2)), np.ones(2)), "a must be one vector"),
        ("dot", (np.ones(0), np.ones(0)), "a is empty"),
        ("transpose", (np.ones(3),), "not a flat sequence"),
        ("transpose", ([[1, 2], [3]],), "m[1] has 1 values but m[0] has 2"),
        ("transpose", ([[1, 2], 3],), "m[1] is 3"),
        ("transpose", (np.ones((2, 0)),), "m is empty"),
        ("norm", (np.ones((2, 2, 2)),), "x[0, 0] is"),
        ("norm", (np.ma.array([[1, 2]], mask=[[0, 1]]),), "x[0, 1] is missing"),
        ("norm", ([1, "2"],), "x[1] is '2'"),
        ("norm", (np.array([1j]),), "a real number"),
        ("norm", (np.array([2**53 + 1]),), "cannot hold it exactly"),
        ("norm", ([1], math.nan), "p must be from 1 to inf"),
        ("norm", (3.0,), "a sequence or an array"),
        ("scale", ([1], "2"), "factor must be a number"),
    ],
)
def test_refusals(name, args, words):
    assert words in str(assert_twins(name, *args))


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("quickly_scanned", [0, 100])
def test_a_table_does_not_round_its_integers(table, quickly_scanned, monkeypatch):
    monkeypatch.setattr(matrices, "_QUICKLY_SCANNED", quickly_scanned)
    error = assert_twins("transpose", table({"x": [0.5, 1.5], "time": [0, 2**60 + 1]}))
    assert (type(error), error.position) == (BadValue, (1, 1))
    exact = assert_twins("transpose", table({"x": [0.5, 1e300], "n": [0, 2]}))
    assert exact == [[0.5, 1e300], [0, 2]]


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])
def test_tables_are_not_added_across_their_columns(table):
    a = table({"x": [1.0], "y": [5.0], "z": [0.0]})
    assert "different orders" in str(assert_twins("add", a, table({"y": [5], "x": [1], "Z": [0]})))
    assert assert_twins("add", a, table({"y": [1], "z": [2], "w": [3]})) == [[2, 7, 3]]
