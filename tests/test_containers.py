"""Numbers that the fast side has to unpack: objects, lists, tables, and columns of vectors."""

import array
import math
import sys
from collections import deque
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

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


@given(
    st.lists(OBJECTS, max_size=4), st.sampled_from([list, tuple]), st.sampled_from([list, tuple])
)
def test_twins_on_long_lists(elements, outer, inner):
    x = inner([0.5, 1] * 150 + elements)
    for values in x, outer([[2] * len(x), x]), outer([x, [2] * 302]), outer([x, *elements]):
        for name in "clip", "count_nan", "first_nan":
            assert_twins(name, values)
        assert_twins("scale", values, 1)
        assert_twins("class_weights", values)
    assert_twins("confusion_at", [True] * len(x), x, 0.5)


@pytest.mark.parametrize("hold", [list, tuple])
def test_long_lists_are_unpacked_in_one_pass(hold):
    row = [0.5, -1, True, np.float64(2.5), 2**53 - 1, math.inf] * 6
    assert real_array(hold(row)).tolist() == row
    assert real_array(hold([row, tuple(row)])).tolist() == [row, row]


def test_a_long_first_row_does_not_hide_that_the_rest_are_short():
    with pytest.raises(ValueError, match="has 1 values"):
        fastpath.norm([[0.0] * 10**6] + [[0.0]] * 10**6)


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f4", "f8", "i8", "?"])
def test_a_list_of_arrays_is_a_matrix_of_doubles(dtype):
    rows = list(np.array([[0.1, 2], [3, 0]]).astype(dtype))
    assert_twins("pairwise_distances", rows, rows)
    assert fastpath.paired_distances(rows, rows).dtype == np.float64
    assert "a[2] has 1 values" in str(assert_twins("scale", [*rows, rows[0][:1]], 1))
    assert "exactly" in str(assert_twins("scale", [np.array([0, 2**53 + 1])] * 2, 1))


@pytest.mark.parametrize("layout", sorted(LAYOUTS.keys() - {"big-endian", "unaligned"}))
def test_plain_objects_are_unpacked_in_any_layout(layout):
    rows = [[0.5, -1, True], [np.float64(2.5), 2**53 - 1, math.inf]]
    assert real_array(LAYOUTS[layout](np.array(rows, object))).tolist() == rows


@pytest.mark.parametrize("hold", [list, tuple, lambda x: np.array(x, object)])
def test_unpacking_leaves_no_reference_behind(hold):
    x = hold([np.float64(1)] * 1000)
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


@pytest.mark.parametrize("dtype", ["int8", "bool", "Float32"])
def test_the_type_of_a_result_does_not_depend_on_the_length_of_a_table(dtype):
    table = pd.DataFrame({"a": np.ones(300, "f4"), "b": pd.Series([1] * 300).astype(dtype)})
    short, long = (fastpath.paired_distances(rows, rows) for rows in (table[:3], table))
    assert short.dtype == long.dtype


def test_a_long_table_with_a_column_of_vectors_is_refused():
    table = pd.DataFrame({"flag": [True] * 300, "vector": [np.ones(2)] * 300})
    assert "x[0, 1]" in str(assert_twins("norm", table))


ROWS = [[1.0, 2.0], [3.0, 4.5]]
COLUMNS_OF_VECTORS = {
    "pandas": lambda rows: pd.Series([np.array(row) for row in rows]),
    "polars array": lambda rows: pl.Series(rows, dtype=pl.Array(pl.Float64, 2)),
    "polars list": lambda rows: pl.Series(rows, dtype=pl.List(pl.Float64)),
    "arrow fixed": lambda rows: pa.array(rows, pa.list_(pa.float64(), 2)),
    "arrow chunks": lambda rows: pa.chunked_array([rows[:1], rows[1:]], pa.list_(pa.float64())),
}


@pytest.mark.parametrize("hold", COLUMNS_OF_VECTORS.values(), ids=COLUMNS_OF_VECTORS)
def test_a_column_of_vectors_is_a_matrix(hold):
    assert real_array(hold(ROWS)).tolist() == assert_twins("scale", hold(ROWS), 1) == ROWS
    for name in "mean", "count_nan", "norm":
        assert "x[1, 1] is missing" in str(assert_twins(name, hold([ROWS[0], [3.0, None]])))


@pytest.mark.parametrize("row", [lambda xs: array.array("d", xs), pl.Series, pa.array, deque])
def test_any_sequence_is_a_row(row):
    assert assert_twins("scale", list(map(row, ROWS)), 1) == ROWS


@pytest.mark.parametrize(
    ("x", "words"),
    [
        (sparse.csr_matrix(np.eye(2)), "pass x.toarray()"),
        (sparse.coo_array(np.eye(2)), "pass x.toarray()"),
        (pl.LazyFrame({"a": [1.0]}), "LazyFrame"),
        (pl.DataFrame({"a": [1.0], "b": [date(2026, 1, 1)]}), "x[0, 1] is datetime.date"),
        (pl.DataFrame({"a": [1.0], "b": [2.0]}).to_struct(), "x"),
        (pa.array([1, None, 2]).dictionary_encode("encode"), "x[1] is missing"),
        (pa.RunEndEncodedArray.from_arrays([1, 2], [1.0, None]), "x[1] is missing"),
        (np.array([1, 2], "m8[ns]"), "a real number is needed"),
    ],
    ids=lambda x: type(x).__name__,
)
@pytest.mark.parametrize("name", ["mean", "count_nan", "norm"])
def test_what_numpy_would_misread_is_refused(name, x, words):
    error = assert_twins(name, x)
    assert isinstance(error, (ValueError, TypeError)) and words in str(error)


def test_a_table_of_wide_integers():
    table = pl.DataFrame({"a": [0, 1]}, {"a": pl.Int128})
    assert assert_twins("mean", table) == 0.5
    assert assert_twins("roc_auc", table, table) == 1


def test_a_table_that_names_its_columns_on_the_instance_is_checked_for_rounding():
    class Table:
        def __init__(self, frame):
            self.columns, self.iloc = frame.columns, frame.iloc

        def __array__(self):
            return self.iloc[:].to_numpy()

    table = Table(pd.DataFrame({"a": [0.5, 1.5], "b": [0, 2**60 + 1]}))
    assert "exactly" in str(assert_twins("transpose", table))
