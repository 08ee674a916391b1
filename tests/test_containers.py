"""Numbers that the fast side has to unpack: Python objects, and tables of unlike columns."""

import math
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastpath
from fastpath.arrays import real_array

from .layouts import LAYOUTS
from .twins import assert_twins

EDGES = [-1, 2**53 - 1, 2**53, -(2**53) - 1, 10**400, -(10**400), np.float64(0.1), np.float32(0.1)]
ODD = [None, "1", b"1", 1j, Decimal("0.5"), pd.NA, np.ma.masked]
OBJECTS = st.one_of(st.floats(), st.integers(-9, 9), st.booleans(), st.sampled_from(EDGES + ODD))


@given(st.lists(OBJECTS, max_size=6))
def test_twins_on_any_objects(elements):
    x = np.fromiter(elements, object, len(elements))
    for name in "clip", "count_nan", "first_nan":
        assert_twins(name, x)
    assert_twins("scale", x, 1)
    assert_twins("confusion_at", np.ones(len(x), bool), x, 0.5)


@pytest.mark.parametrize("layout", sorted(LAYOUTS.keys() - {"big-endian", "unaligned"}))
def test_plain_objects_are_unpacked_in_any_layout(layout):
    rows = [[0.5, -1, True], [np.float64(2.5), 2**53 - 1, math.inf]]
    assert real_array(LAYOUTS[layout](np.array(rows, object))).tolist() == rows


def test_unpacking_leaves_no_reference_behind():
    x = np.array([np.float64(1)] * 1000, object)
    fastpath.mean(x)
    before = sys.getrefcount(x[0]), sys.getrefcount(np.float64)
    fastpath.mean(x)
    after = sys.getrefcount(x[0]), sys.getrefcount(np.float64)
    assert after == before


@pytest.mark.parametrize("rows", [3, 300])
@pytest.mark.parametrize(
    ("dtype", "last"),
    [
        *[(dtype, 1) for dtype in ("Float64", "Int64", "boolean", "bool", "double[pyarrow]")],
        *[(dtype, None) for dtype in ("Float64", "Int64", "double[pyarrow]", "category", object)],
        *[(dtype, 2**60 + 1) for dtype in ("Int64", "int64", object)],
        ("category", 1),
        ("string", 1),
        ("datetime64[s]", 1),
    ],
)
def test_a_table_of_unlike_columns(rows, dtype, last):
    odd = pd.Series([0] * (rows - 1) + [last], dtype=object).astype(dtype)
    table = pd.DataFrame({"plain": np.arange(rows) / 2, "odd": odd})
    for name in "clip", "mean", "first_nan", "transpose":
        assert_twins(name, table)
    if last == 1 and dtype not in ("string", "datetime64[s]"):
        assert fastpath.transpose(table)[:, -1].tolist() == [(rows - 1) / 2, 1]
