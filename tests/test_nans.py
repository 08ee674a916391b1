import tracemalloc
from collections import deque
from decimal import Decimal
from math import inf, nan

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import fastpath
import twinmetrics

from .layouts import LAYOUTS
from .twins import assert_twins

SCANS = ("any_nan", "count_nan", "first_nan")
NUMBERS = st.sampled_from([0.0, 1.0, -2.5, 3.0, 6e4, inf, -inf, nan])


def scanned(x):
    return tuple(assert_twins(name, x) for name in SCANS)


def by_numpy(array):
    places = np.argwhere(np.isnan(array)).tolist()
    return bool(places), len(places), tuple(places[0]) if places else None


@given(
    arrays.arrays(
        st.sampled_from(["f2", "f4", "f8", "g"]),
        arrays.array_shapes(max_dims=4, min_side=0, max_side=5),
        elements=NUMBERS,
    ),
    st.sampled_from(list(LAYOUTS)),
)
def test_arrays_of_any_shape_and_layout(pieces, array, layout):
    assert scanned(LAYOUTS[layout](array)) == by_numpy(array)


@given(
    st.recursive(
        NUMBERS | st.sampled_from([1, True, None, "a", np.float32(nan), np.array([[1.0, nan]])]),
        lambda inner: st.lists(inner) | st.tuples(inner, inner),
    )
)
def test_twins_agree_on_any_nesting(x):
    scanned(x)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_nan_is_found_wherever_it_is(pieces, layout):
    for place in np.ndindex(3, 4, 5):
        array = np.ones((3, 4, 5))
        array[place] = array[2, 3, 4] = nan
        assert fastpath.first_nan(LAYOUTS[layout](array)) == place


@pytest.mark.parametrize("place", [0, 16, 4096, 16383, 16384, 2**21 - 1, 2**21, 4_500_000])
def test_edges_of_blocks_and_pieces(place):
    x = np.resize(np.float32([inf, -inf, 1]), 4_500_001)
    x[place] = nan
    assert [getattr(fastpath, name)(x) for name in SCANS] == [True, 1, (place,)]


@pytest.mark.parametrize(
    ("x", "answers"),
    [
        ([1.0] * 16 + [nan], (True, 1, (16,))),
        ([], (False, 0, None)),
        (nan, (True, 1, ())),
        (np.array(nan), (True, 1, ())),
        (np.longdouble(nan), (True, 1, ())),
        ([1, [2, (3, [nan]), np.array([nan])]], (True, 2, (1, 1, 1, 0))),
        ([range(3), deque([1.0, nan])], (True, 1, (1, 1))),
        ([10**400, np.int64(2**62 + 1), Decimal("NaN")], (True, 1, (2,))),
        (np.array([2**62 + 1]), (False, 0, None)),
        (np.array([1.0, nan], object), (True, 1, (1,))),
        (np.broadcast_to([1.0, nan], (3, 2)), (True, 3, (0, 1))),
        (np.ma.array([1.0, nan]), (True, 1, (1,))),
        (pd.Series([1.0, nan], index=[7, 8]), (True, 1, (1,))),
        (pd.DataFrame({"a": [1.0, nan], "b": [nan, 2.0], "c": [1, 2]}), (True, 2, (0, 1))),
        (pl.Series([1.0, nan]), (True, 1, (1,))),
        (pl.DataFrame({"a": [1.0, 2.0], "b": [3.0, nan]}), (True, 1, (1, 1))),
        (pa.chunked_array([[1.0], [nan]]), (True, 1, (1,))),
    ],
)
def test_known_answers(pieces, x, answers):
    assert scanned(x) == answers
    assert tuple(getattr(twinmetrics, name)(x) for name in SCANS) == answers


@pytest.mark.parametrize(
    "x",
    [
        [1.0, None],
        np.ma.array([1.0, 2.0], mask=[False, True]),
        [1.0, np.ma.array(2.0, mask=True)],
        pl.Series([1.0, None]),
        pd.Series([1.0, None], dtype="Float64"),
    ],
)
def test_a_missing_value_is_not_passed_as_clean(x):
    assert all(str(error).startswith("x[1] is missing") for error in scanned(x))


@pytest.mark.parametrize("x", ["nan", None, {"a": nan}, {nan}, ["nan"], np.array([1j])])
def test_what_is_not_numbers_is_refused(x):
    assert all(isinstance(error, (TypeError, ValueError)) for error in scanned(x))


def test_the_search_stops_at_the_first_nan(backend):
    rest = iter([1.0, nan, 2.0, nan, 3.0])
    assert backend.any_nan(rest)
    assert backend.first_nan(rest) == (1,)
    assert list(rest) == [3.0]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_copy_is_made(layout, monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "2")
    array = np.ones((2000, 2000))
    array[-1, -1] = nan
    array = LAYOUTS[layout](array)
    scans = [getattr(fastpath, name) for name in SCANS]
    warm = [scan(array) for scan in scans]
    tracemalloc.start()
    assert [scan(array) for scan in scans] == warm == [True, 1, (1999, 1999)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < array.nbytes / 16


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_long_table_is_read_column_by_column(table):
    rows = 200_000
    columns = {"a": np.ones(rows), "b": np.arange(rows), "c": np.ones(rows, np.float32)}
    columns["a"][9] = columns["c"][[7, 9]] = nan
    x = table(columns)
    assert [getattr(fastpath, name)(x) for name in SCANS] == [True, 3, (7, 2)]
    tracemalloc.start()
    fastpath.count_nan(x), fastpath.first_nan(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows
