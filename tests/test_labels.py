"""Whatever holds the labels, both backends read the same ones, or refuse them alike."""

import datetime
import enum
import math
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastpath
import refimpl
from fastpath import coded, factorize

from .twins import assert_same, assert_twins


@pytest.fixture(autouse=True)
def hash_even_short_columns(monkeypatch):
    monkeypatch.setattr(coded, "_WORTH_HASHING", 1)


def in_numpy(dtype):
    return lambda labels: np.array(labels, dtype)


def in_pandas(dtype):
    return lambda labels: pd.Series(labels, dtype=dtype, index=range(len(labels), 0, -1))


def in_chunks(convert):
    return lambda labels: pa.chunked_array([convert(labels[:3]), convert(labels[3:])])


def dictionary(labels):
    return pa.array(labels, pa.string()).dictionary_encode()


def unused_too(labels):
    return sorted({*labels, "unused"} - {None})


NULLABLE_TEXT = {
    "list": list,
    "object": in_numpy(object),
    "object column": lambda labels: np.array(labels, object)[:, None],
    "masked": lambda labels: np.ma.array(
        [label or "" for label in labels], object, mask=[label is None for label in labels]
    ),
    "pandas object": in_pandas(object),
    "pandas python": in_pandas("string[python]"),
    "pandas pyarrow": in_pandas("string[pyarrow]"),
    "pandas ArrowDtype": in_pandas(pd.ArrowDtype(pa.string())),
    "pandas category": lambda labels: pd.Series(pd.Categorical(labels, unused_too(labels))),
    "pandas Categorical": lambda labels: pd.Categorical(labels, unused_too(labels)),
    "pandas Index": lambda labels: pd.Index(labels, dtype="string"),
    "pandas array": lambda labels: pd.array(labels, dtype=object),
    "pandas frame": lambda labels: pd.DataFrame({"y": labels}, dtype=object),
    "polars": lambda labels: pl.Series(labels, dtype=pl.String),
    "polars categorical": lambda labels: pl.Series(labels, dtype=pl.Categorical),
    "polars enum": lambda labels: pl.Series(labels, dtype=pl.Enum(unused_too(labels))),
    "polars frame": lambda labels: pl.DataFrame({"y": labels}, {"y": pl.String}),
    "arrow": lambda labels: pa.array(labels, pa.string()),
    "arrow large": lambda labels: pa.array(labels, pa.large_string()),
    "arrow view": lambda labels: pa.array(labels, pa.string_view()),
    "arrow slice": lambda labels: pa.array(["x", None, *labels, "y"])[2:-1],
    "arrow chunks": in_chunks(lambda labels: pa.array(labels, pa.string())),
    "arrow dictionary": dictionary,
    "arrow dictionary chunks": in_chunks(dictionary),
}
TEXT = {
    **NULLABLE_TEXT,
    "default pandas": pd.Series,
    "U": np.array,
    "U big-endian": in_numpy(">U40"),
    "U strided": lambda labels: np.repeat(labels, 2)[::2],
    "U column": lambda labels: np.array(labels)[:, None],
    "copies": lambda labels: np.array([label.encode().decode() for label in labels], object),
    "numpy scalars": lambda labels: list(np.array(labels)),
    "StringDType": in_numpy(np.dtypes.StringDType()),
}
BYTES = {
    "S": np.array,
    "object": in_numpy(object),
    "arrow": pa.array,
    "polars": pl.Series,
    "pandas arrow": in_pandas(pd.ArrowDtype(pa.binary())),
}
NULLABLE_NUMBERS = {
    **{f"pandas {t}": in_pandas(t) for t in ("Int8", "Float64", "boolean", "int64[pyarrow]")},
    "pandas category": in_pandas("category"),
    "pandas sparse": in_pandas("Sparse[float64]"),
    "float": in_numpy(float),
    "object": in_numpy(object),
    "masked": lambda labels: np.ma.masked_invalid(np.array(labels, float)),
    "polars": lambda labels: pl.Series(labels, dtype=pl.Int64),
    "polars wide": lambda labels: pl.Series(labels, dtype=pl.Int128),
    "polars decimal": lambda labels: pl.Series(labels, dtype=pl.Decimal(5, 0)),
    "polars bool": lambda labels: pl.Series(labels, dtype=pl.Int64).cast(bool),
    "arrow": lambda labels: pa.array(labels, pa.int64()),
    "arrow bool": lambda labels: pa.array(labels, pa.int64()).cast(pa.bool_()),
    "arrow chunks": in_chunks(lambda labels: pa.array(labels, pa.int64())),
    "arrow dictionary": lambda labels: pa.array(labels, pa.int64()).dictionary_encode(),
}
NUMBERS = {
    **NULLABLE_NUMBERS,
    **{t: in_numpy(t) for t in ("?", "i1", "u2", "i4", "u8", ">i8", "f2", "f4", ">f8", "g")},
    "strided": lambda labels: np.repeat(labels, 2)[::2],
    "column": lambda labels: np.array(labels)[:, None],
    "pandas": pd.Series,
    "pandas frame": pd.DataFrame,
    "polars frame": pl.DataFrame,
    "arrow table": lambda labels: pa.table({"y": labels}),
    "tuple": tuple,
}
TIMES = {
    **{unit: in_numpy(f"M8[{unit}]") for unit in ("s", "ns")},
    "column": lambda labels: np.array(labels, "M8[ns]")[:, None],
    "pandas": in_pandas("datetime64[ns]"),
    "pandas frame": lambda labels: pd.DataFrame({"y": labels}, dtype="datetime64[ns]"),
    "polars frame": lambda labels: pl.DataFrame({"y": labels}, {"y": pl.Datetime("ns")}),
    "pandas arrow": in_pandas(pd.ArrowDtype(pa.timestamp("us"))),
    "polars": lambda labels: pl.Series(labels, dtype=pl.Datetime),
    "arrow": lambda labels: pa.array(labels, pa.timestamp("us")),
    "arrow chunks": in_chunks(lambda labels: pa.array(labels, pa.timestamp("us"))),
}
WORDS = ["", " ", "a", "A", "a\0b", "a\0c", "é", "😀", "12345678", "123456789", "1234567812345678"]
WORDS += ["1234567812345678x", "1234567812345678y", "x" * 31 + "a", "x" * 31 + "b"]


def over(containers):
    return pytest.mark.parametrize("hold", containers.values(), ids=containers)


def columns_of(labels, seed=0):
    """Columns with one, two, three and all of the labels, the last of which shows late."""
    random = np.random.default_rng(seed)
    for count in (1, 2, 2, 3, 4, 5, len(labels)):
        chosen = [labels[i] for i in random.permutation(len(labels))[:count]]
        yield [chosen[i] for i in random.integers(max(1, len(chosen) - 1), size=70)] + chosen[-1:]


def assert_read_as(column, labels):
    seen = list(dict.fromkeys(labels))
    for kernels in (refimpl.kernels, fastpath.kernels):
        converted = kernels.convert.labels(column, "y")
        distinct, codes = kernels.labels.encode(converted)
        assert distinct == seen
        assert list(codes) == [seen.index(label) for label in labels]
        assert [converted[row] for row in range(len(converted))] == labels
        assert kernels.labels.first_seen(converted, 3) == [labels.index(x) for x in seen[:3]]
        groups = kernels.labels.rows_by_code(codes, len(seen) + 1)
        assert [list(rows) for rows in groups] == [
            *([row for row, label in enumerate(labels) if label == x] for x in seen),
            [],
        ]
    assert_same(list(fastpath.class_weights(column)), list(refimpl.class_weights(column)))
    for positive in (None, labels[0], labels[-1], "absent", 7):
        counts = assert_twins("confusion", column, column, pos_label=positive)
        if positive in seen and len(seen) <= 2:
            found = labels.count(positive)
            assert counts == (found, 0, 0, len(labels) - found)


@over(TEXT)
def test_text(pieces, hold):
    for labels in columns_of(WORDS):
        assert_read_as(hold(labels), labels)


@over(BYTES)
def test_bytes(pieces, hold):
    for labels in columns_of([word.encode() for word in WORDS]):
        assert_read_as(hold(labels), labels)


@over(NUMBERS)
def test_numbers(pieces, hold):
    for labels in columns_of([0, 1]):
        assert_read_as(hold(labels), labels)


@over(TIMES)
def test_times(pieces, hold):
    for labels in columns_of([datetime.datetime(2020, 1, day, 9) for day in range(1, 8)]):
        assert_read_as(hold(labels), labels)


def test_times_a_nanosecond_apart_are_different_labels():
    times = np.array([0, 1, 1, 1], "M8[ns]")
    assert assert_twins("class_weights", times) == {1: 2 / 3, datetime.datetime(1970, 1, 1): 2}
    assert assert_twins("accuracy", times, np.zeros(4, "M8[ns]")) == 0.25
    assert assert_twins("confusion", times, times, pos_label=times[0]) == (1, 0, 0, 3)


@pytest.mark.parametrize(
    ("dtype", "kinds"),
    [
        ("i1", [-128, 127, -1, 0]),
        ("i8", [-(2**63), 2**63 - 1, 2**53, 2**53 + 1, 1]),
        ("i8", [-(2**63), 1 - 2**63]),
        ("u8", [2**64 - 1, 2**64 - 2, 2**63, 2**63 - 1, 1]),
        ("f4", [2.0**31, -(2.0**31), 2.0**30, 3.0, 0.0, -0.0]),
        ("f8", [math.inf, -math.inf, 1e300, 2.0, 0.0, -0.0]),
        (object, [1, True, 1.0, "1", b"1", Decimal(1), 2**70, 0, False, "True"]),
        (object, [datetime.date(2020, 1, 1), *enum.Enum("Pet", "cat dog")]),
    ],
)
def test_extreme_and_mixed_labels(pieces, dtype, kinds):
    for seed in range(3):
        for labels in columns_of(kinds, seed):
            assert_read_as(np.array(labels, dtype), labels)


@pytest.mark.parametrize("row", [0, 19])
@pytest.mark.parametrize(
    ("hold", "kinds"),
    [pytest.param(hold, ["a", "b"], id=f"text {name}") for name, hold in NULLABLE_TEXT.items()]
    + [pytest.param(hold, [0, 1], id=name) for name, hold in NULLABLE_NUMBERS.items()]
    + [
        pytest.param(hold, [datetime.datetime(2020, 1, day) for day in (1, 2)], id=f"time {name}")
        for name, hold in TIMES.items()
    ],
)
def test_a_missing_label_is_refused_by_row(pieces, hold, kinds, row):
    labels = kinds * 10
    labels[row] = None
    error = assert_twins("confusion", hold(labels), kinds * 10, pos_label=kinds[1])
    assert str(error).startswith((f"y_true[{row}] is missing", f"y_true[{row}] is nan"))


@pytest.mark.parametrize("most", [5, 50])
def test_more_labels_than_a_hash_table_takes(pieces, monkeypatch, most):
    monkeypatch.setattr(factorize, "_MOST_KINDS", {np.int16: 3, np.int32: most})
    labels = [f"class {row % 11}" for row in range(40)]
    for hold in (np.array, in_numpy(object), pa.array, pd.Series):
        assert_read_as(hold(labels), labels)
    assert_read_as(np.arange(20) * 10**9, list(range(0, 20 * 10**9, 10**9)))


@pytest.mark.parametrize("odd", ["\0", "row 1\0", "\ud800", b"row 1", 1, None, math.nan, ["row 1"]])
def test_one_odd_label_among_separate_strings(pieces, odd):
    labels = np.array([f"row {row % 2}" for row in range(70)], object)
    labels[66] = odd
    assert_twins("class_weights", labels)


def test_thousands_of_labels_that_share_their_first_bytes():
    numbers = np.random.default_rng(0).integers(5000, size=20_000)
    labels = [f"a long shared beginning {number}" for number in numbers]
    for hold in (np.array, in_numpy(object), pa.array, pl.Series):
        assert fastpath.class_weights(hold(labels)) == refimpl.class_weights(labels)


ANYTHING = st.sampled_from(
    [0, 1, -1, 2, True, 1.0, 0.5, -0.0, "1", "a", b"a", None, math.nan, pd.NA, [1], (0, 1), {}]
)


@given(st.lists(st.tuples(ANYTHING, ANYTHING), max_size=4), ANYTHING)
def test_twins_on_anything(pairs, positive):
    columns = np.empty((2, len(pairs)), object)
    for row, pair in enumerate(pairs):
        columns[0, row], columns[1, row] = pair
    assert_twins("confusion", *columns, pos_label=positive)
    assert_twins("confusion_matrix", *columns)


@pytest.mark.parametrize(
    "column",
    [
        None,
        "0101",
        {0, 1},
        np.array(1),
        np.int64(1),
        np.zeros((2, 2)),
        np.zeros((2, 1, 1)),
        np.array([], "U1"),
        np.array([], float),
        np.array([["a", "b"]] * 2),
        np.array(["2020", "NaT"], "M8[Y]"),
        pd.NA,
        pd.Series([], dtype="category"),
        pd.DataFrame({"a": [0, 1], "b": [0, 1]}),
        pd.MultiIndex.from_tuples([(0, 1), (1, 0)]),
        pl.Series([[0, 1], [1]]),
        pl.Series([0.0, math.nan]),
        pl.Series([], dtype=pl.String),
        pa.array([[0, 1], [1]]),
        pa.nulls(2),
        pa.chunked_array([], pa.dictionary(pa.int8(), pa.string())),
        pa.DictionaryArray.from_arrays([0, 1], ["a", None]),
    ],
    ids=lambda column: type(column).__name__,
)
def test_what_is_no_column_of_labels_is_refused_alike(column):
    assert isinstance(assert_twins("class_weights", column), (ValueError, TypeError))


@pytest.mark.parametrize(
    ("y_true", "y_pred", "positive", "message"),
    [
        ([1, 2], [1, 2], None, "the labels are 1, 2: say which is positive with pos_label"),
        (["0", "1"], ["0", "1"], None, "the labels are '0', '1': say which"),
        (["a", "b"], ["a", "b"], "A", "pos_label 'A' is not among the labels, which are 'a', 'b'"),
        ([1, 1], [1, 1], "1", "pos_label '1' is not among the labels"),
        ([b"a"], [b"a"], "a", "pos_label 'a' is not among the labels"),
        ([1, 1], [1, 1], b"1", "pos_label b'1' is not among the labels"),
        ([0.5, 1, 0], [0, 1, 0], None, "y_true[0] is 0.5: a third label"),
        ([1, -1, 0], [1, 1, 1], None, "y_true[2] is 0: a third label"),
        ([1, 0], [1, -1], None, "y_pred[1] is -1: a third label"),
        (["a", "b"], ["a", "B"], "a", "y_pred[1] is 'B': a third label"),
        ([0, 1], [0.2, 0.9], None, "y_pred[0] is 0.2: that is a score"),
        ([1, 1], [1.0, 0.9], 1, "y_pred[1] is 0.9: that is a score"),
        ([0, 1], [0, 1, 1], None, "y_true has 2 rows but y_pred has 3"),
        ([0, 0], [0, 0], math.nan, "pos_label must be a single label"),
        ([0, 1], [0, 1], [1], "pos_label must be a single label"),
        (range(50), range(50), None, "(the labels are 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, ...)"),
    ],
)
def test_messages(y_true, y_pred, positive, message):
    error = assert_twins("confusion", np.array(y_true), np.array(y_pred), pos_label=positive)
    assert message in str(error)


def test_a_third_label_in_another_piece_is_found(pieces):
    labels = np.array([0] * 7 + [1] * 7 + [-1] * 7)
    assert "y_true[14] is -1" in str(assert_twins("confusion", labels, labels))
