"""Labels of any kind as an array of numbers that a kernel can compare."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from refimpl.values import Label, as_labels

from .arrays import as_column, has_gaps, real_array
from .jit import Array


class CodedLabels:
    """Row i has the label `names[codes[i]]`, or without names, `codes[i]` itself.

    Names are distinct. Every function that takes labels accepts an instance as it is.
    """

    __slots__ = ("codes", "names")

    def __init__(self, codes: Array, names: list[Label] | None = None) -> None:
        self.codes, self.names = codes, names

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> Label:
        code = self.codes.item(row)
        return code if self.names is None else self.names[code]

    def code_of(self, label: Label) -> Any:
        """The code that stands for a label, or None if no row could have that label."""
        if self.names is not None:
            return self.names.index(label) if label in self.names else None
        if label == 1:
            return 1
        try:
            with np.errstate(all="ignore"):
                code = self.codes.dtype.type(label).item()
        except (TypeError, ValueError, OverflowError):
            return None
        return code if code == label else None


def coded_labels(values: Any, name: str) -> CodedLabels:
    """Code a column by the quickest way that its library has, else label by label."""
    if type(values) is CodedLabels:
        return values
    coded = _from_numbers(values) if type(values) is np.ndarray else _from_library(values)
    if coded is not None:
        return coded
    labels = as_labels(values, name)
    codes = {label: code for code, label in enumerate(dict.fromkeys(labels))}
    return CodedLabels(np.fromiter(map(codes.get, labels), np.int32, len(labels)), list(codes))


def _from_numbers(values: Any) -> CodedLabels | None:
    array = as_column(real_array(values))
    if array is None or not array.dtype.isnative:
        return None
    if array.dtype.kind == "f" and (array.dtype.char not in "fd" or np.isnan(array).any()):
        return None
    return CodedLabels(array)


def _from_library(values: Any) -> CodedLabels | None:
    library = type(values).__module__.partition(".")[0]
    if library not in _FACTORIZERS or hasattr(values, "columns"):
        return _from_numbers(values)
    if has_gaps(values):
        return None
    factors = _FACTORIZERS[library](values)
    if factors is None:
        return _from_numbers(values)
    codes, names = factors
    # Anything but plain text and integers, NaN above all, needs the reference's scrutiny.
    if not set(map(type, names)) <= {bool, int, str} or len(set(names)) < len(names):
        return None
    return CodedLabels(np.ascontiguousarray(codes), names)


def _factorize_pandas(values: Any) -> tuple[Array, list[Label]] | None:
    if values.dtype.name == "category":
        categorical = getattr(values, "array", values)
        return categorical.codes, categorical.categories.tolist()
    if values.dtype.kind not in "OU":
        return None
    if values.dtype == object:  # pandas' own hashing cuts text at a NUL
        return None
    codes, names = values.factorize()
    return codes, names.tolist()


def _factorize_polars(values: Any) -> tuple[Array, list[Label]] | None:
    polars = sys.modules["polars"]
    if values.dtype not in (polars.String, polars.Categorical, polars.Enum):
        return None
    if values.dtype != polars.Enum:
        values = values.cast(polars.Enum(values.unique().cast(polars.String)))
    return values.to_physical().to_numpy(), values.dtype.categories.to_list()


def _factorize_arrow(values: Any) -> tuple[Array, list[Label]] | None:
    types = sys.modules["pyarrow"].types
    if types.is_string(values.type) or types.is_large_string(values.type):
        values = values.dictionary_encode()
    if not types.is_dictionary(values.type):
        return None
    if hasattr(values, "chunks"):
        values = values.unify_dictionaries().combine_chunks()
    return values.indices.to_numpy(), values.dictionary.to_pylist()


_FACTORIZERS = {
    "pandas": _factorize_pandas,
    "polars": _factorize_polars,
    "pyarrow": _factorize_arrow,
}
