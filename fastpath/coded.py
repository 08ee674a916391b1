"""Labels of any kind as an array of numbers that a kernel can compare."""

import math
import sys
from typing import Any

import numpy as np

from refimpl.values import Label, as_labels, is_lazy, misleads_numpy

from . import threads
from .arrays import as_column, as_ndarray, defines, has_gaps, taken
from .factorize import (
    Factors,
    factorize_array,
    factorize_arrow_text,
    factorize_numbers,
    factorize_objects,
    merged,
)
from .jit import Array

_WORTH_HASHING = 256  # rows; fewer are quicker label by label
_FEW_LABELS = 4  # up to here, comparing a polars column with each label beats hashing it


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

    def take(self, rows: Array) -> Array:
        """The labels themselves, since users may be handed the result."""
        codes = taken(self.codes, rows)
        return codes if self.names is None else taken(np.array(self.names, object), codes)

    def code_of(self, label: Label) -> Any:
        """The code that stands for a label, or None if no row could have that label."""
        if self.names is not None:
            return self.names.index(label) if label in self.names else None
        if label == 1:
            return 1
        try:
            with np.errstate(all="ignore"):
                code = self.codes.dtype.type(label).item()
        except TypeError, ValueError, OverflowError:
            return None
        return code if code == label else None


def coded_labels(values: Any, name: str) -> CodedLabels:
    """Code a column by the quickest way that its container has, else label by label."""
    if type(values) is CodedLabels:
        return values
    coded = _from_array(values) if type(values) is np.ndarray else _from_container(values)
    if coded is not None:
        return coded
    labels = as_labels(values, name)
    codes = {label: code for code, label in enumerate(dict.fromkeys(labels))}
    return CodedLabels(np.fromiter(map(codes.get, labels), np.int32, len(labels)), list(codes))


def _from_array(array: Array) -> CodedLabels | None:
    kind = array.dtype.kind
    if kind in "OSTU" and array.ndim == 1 and len(array) >= _WORTH_HASHING:
        return _from_factors(factorize_array(array) if kind in "SU" else factorize_objects(array))
    if kind in "Mm" and array.ndim == 1 and len(array) >= _WORTH_HASHING:
        codes, counts = factorize_numbers(array.view(np.int64))
        times = counts.view(array.dtype)
        return None if np.isnat(times).any() else _from_categories(codes, as_labels(times, ""))
    if kind in "SU" and array.shape[1:] == (1,):
        return _from_array(array[:, 0])
    column = as_column(array) if kind in "biuf" and array.itemsize <= 8 else None
    if column is None:
        return None
    if not column.dtype.isnative:
        column = column.astype(column.dtype.newbyteorder("="))
    if kind != "f":
        return CodedLabels(column)
    if column.itemsize == 2:
        column = column.astype(np.float32)
    return None if _has_nan(column) else CodedLabels(column)


def _has_nan(column: Array) -> bool:
    spans = threads.spans(len(column))
    return any(threads.run_all(lambda span: math.isnan(column[span].min()), spans))


def _from_factors(factors: Factors | None) -> CodedLabels | None:
    return None if factors is None else CodedLabels(*factors)


def _from_categories(codes: Array, names: list[Any]) -> CodedLabels | None:
    """A library's own coding, if each of its names is a label and no two are equal."""
    known: dict[Label, int] = {}
    if merged(names, known) is None or len(known) < len(names):
        return None
    return CodedLabels(np.ascontiguousarray(codes), list(known))


def _from_container(values: Any) -> CodedLabels | None:
    if type(values) in (list, tuple) and len(values) >= _WORTH_HASHING:
        return _from_array(np.fromiter(values, object, len(values)))
    if not hasattr(type(values), "__array__") or is_lazy(values) or has_gaps(values):
        return None
    library = type(values).__module__.partition(".")[0]
    if library in _CODERS and not defines(type(values), "columns"):
        return _CODERS[library](values)
    return _from_numbers(values)


def _from_numbers(values: Any) -> CodedLabels | None:
    if defines(type(values), "columns") and misleads_numpy(values):
        return None
    array = as_ndarray(values)
    return _from_array(array) if array.dtype.kind in "biufSU" else None


def _from_pandas(values: Any) -> CodedLabels | None:
    if values.dtype.kind in "Mm" or type(values.dtype).__name__ == "PeriodDtype":
        codes, times = values.factorize()
        return None if (codes < 0).any() else _from_categories(codes, times.tolist())
    if isinstance(values.dtype, np.dtype):
        return _from_array(values.to_numpy())
    array = getattr(values, "array", values)
    if hasattr(array, "categories"):
        return _from_categories(array.codes, array.categories.tolist())
    if getattr(array.dtype, "storage", None) == "pyarrow" and array.dtype.kind in "OSU":
        return _from_arrow(array.__arrow_array__())
    if getattr(array.dtype, "storage", None) == "python":  # text, as an array of objects
        return _from_array(np.asarray(array))
    return _from_numbers(values) if array.dtype.kind in "biuf" else None


def _from_polars(values: Any) -> CodedLabels | None:
    polars = sys.modules["polars"]
    if values.dtype in (polars.String, polars.Categorical):
        if len(values) < _WORTH_HASHING:
            return None
        coded = _by_comparing(values)
        if coded is not None:
            return coded
        values = values.cast(polars.Enum(values.unique().cast(polars.String)))
    if values.dtype == polars.Enum:
        return CodedLabels(values.to_physical().to_numpy(), values.dtype.categories.to_list())
    if values.dtype.is_temporal():
        times = values.unique().sort()
        return _from_categories(times.search_sorted(values).to_numpy(), times.to_list())
    is_plain = values.dtype.is_numeric() and not str(values.dtype).endswith("Int128")
    return _from_numbers(values) if is_plain or values.dtype == polars.Boolean else None


def _by_comparing(values: Any) -> CodedLabels | None:
    """Code a polars column of very few labels, each found among the rows not yet matched."""
    if len(set(values.head(64).to_list())) > _FEW_LABELS:
        return None
    names = [values[0]]
    unmatched = values != names[0]
    codes = unmatched.to_numpy()
    while unmatched.any():
        if len(names) == _FEW_LABELS:
            return None
        if len(names) > 1:
            codes = codes.view(np.int8) + unmatched.to_numpy()
        names.append(values[unmatched.arg_max()])
        unmatched = unmatched & (values != names[-1])
    return CodedLabels(codes.view(np.int8), names)


def _from_arrow(values: Any) -> CodedLabels | None:
    arrow = sys.modules["pyarrow"]
    kind = values.type
    if str(kind) in ("string_view", "binary_view", *_ARROW_OFFSETS):
        if len(values) < _WORTH_HASHING:
            return None
        if str(kind) in _ARROW_OFFSETS:
            coded = _from_factors(factorize_arrow_text(values, _ARROW_OFFSETS[str(kind)]))
            if coded is not None:
                return coded
        values = values.dictionary_encode()
    elif arrow.types.is_temporal(kind):
        values = values.dictionary_encode()
    elif not arrow.types.is_dictionary(kind):
        is_plain = arrow.types.is_integer(kind) or arrow.types.is_floating(kind)
        return _from_numbers(values) if is_plain or arrow.types.is_boolean(kind) else None
    if hasattr(values, "chunks"):
        try:
            values = values.combine_chunks()
        except arrow.ArrowException:  # the chunks' dictionaries have a null, or outgrow the codes
            return None
    return _from_categories(values.indices.to_numpy(), values.dictionary.to_pylist())


_ARROW_OFFSETS = {
    "string": np.int32,
    "binary": np.int32,
    "large_string": np.int64,
    "large_binary": np.int64,
}
_CODERS = {"pandas": _from_pandas, "polars": _from_polars, "pyarrow": _from_arrow}
