"""The same columns in every container that people pass."""

import numpy as np
import pandas as pd
import polars as pl

WORDS = np.array(["benign", "malignant", "suspect", "unread", "lost"])


def strided(x):
    """A column of a table of two, or all of a table's columns but the first."""
    wider = np.column_stack([x[:, 0] if x.ndim == 2 else x, x])
    return wider[:, 1:] if x.ndim == 2 else wider[:, 1]


def read_only(x):
    x = x.copy()
    x.flags.writeable = False
    return x


def in_pandas(x, dtype=None):
    return (pd.Series if x.ndim == 1 else pd.DataFrame)(x, dtype=dtype)


def in_polars(x):
    return pl.Series(x) if x.ndim == 1 else pl.DataFrame(x)


def words(labels):
    return WORDS[labels].tolist()  # a separate string for each row, as a parser makes them


# Each container: how it holds numbers, and how it holds labels.
CONTAINERS = {
    "float64": (np.asarray, np.asarray),
    "float32": (lambda x: x.astype(np.float32), lambda y: y.astype(np.float32)),
    "int64": (lambda x: (x * 1e6).astype(np.int64), np.asarray),
    "bool": (lambda x: x > 0.3, lambda y: y > 0),
    "strided": (strided, strided),
    "Fortran": (np.asfortranarray, np.asarray),
    "read-only": (read_only, read_only),
    "objects": (lambda x: x.astype(object), lambda y: np.array(words(y), object)),
    "NumPy text": (np.asarray, lambda y: WORDS[y]),
    "pandas": (in_pandas, in_pandas),
    "pandas nullable": (lambda x: in_pandas(x, "Float64"), lambda y: in_pandas(y, "Int64")),
    "pandas categorical": (in_pandas, lambda y: pd.Series(words(y), dtype="category")),
    "pandas text": (in_pandas, lambda y: pd.Series(words(y))),
    "polars": (in_polars, in_polars),
    "polars text": (in_polars, lambda y: pl.Series(words(y))),
    "list, by fastpath": (np.ndarray.tolist, np.ndarray.tolist),
    "list": (np.ndarray.tolist, np.ndarray.tolist),
}
TEXT = {"objects", "NumPy text", "pandas categorical", "pandas text", "polars text"}
