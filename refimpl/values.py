"""What counts as a column, a number and a label, decided once for both backends.

The fast side converts plain arrays itself, and sends everything doubtful here.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from .errors import BadValue, brief

Column = Any  # given by users: any sequence or array; from a kernel: a list or a NumPy array
Label = Any
Kernels = Any  # refimpl.kernels, or its twin fastpath.kernels

LAST_EXACT_INTEGER = 2**53  # up to here, float64 holds every whole number
_MISSING_TYPES = ("NoneType", "NAType", "NaTType", "MaskedConstant")


def as_list(values: Any, name: str) -> list[Any]:
    """The elements of a sequence or an array, as Python objects. A mask becomes None."""
    if type(values) is list:
        return values
    if is_lazy(values):
        raise TypeError(f"{name} is on Dask: pass it to twinmetrics, or compute it yourself first")
    for method in ("toarray", "collect"):  # a sparse matrix, or a query that has not been run
        if hasattr(type(values), method):
            raise TypeError(f"{name} is a {type(values).__name__}: pass {name}.{method}()")
    is_table = hasattr(values, "columns")
    if is_table and misleads_numpy(values):
        return values.rows()
    elements = values.__array__() if is_table else values
    if _is_in_nanoseconds(elements) and elements.ndim:
        return list(elements)
    for method in ("tolist", "to_list", "to_pylist"):
        if hasattr(elements, method):
            elements = getattr(elements, method)()
            break
    else:
        if hasattr(values, "__array__"):
            elements = values.__array__().tolist()
    if isinstance(elements, (str, bytes, Mapping, Set)) or not isinstance(elements, Iterable):
        raise TypeError(f"{name} must be a sequence or an array, not {type(values).__name__}")
    return list(elements)


def is_lazy(values: Any) -> bool:
    """Whether converting it would gather a Dask collection, which may not fit in memory."""
    return type(values).__module__.startswith("dask.")


def misleads_numpy(table: Any) -> bool:
    """Whether it is a polars table with 128-bit integers, or times, which would be numbers."""
    if not type(table).__module__.startswith("polars."):
        return False
    return any(kind.is_temporal() or "Int128" in str(kind) for kind in set(table.dtypes))


def is_nested(element: Any) -> bool:
    """Whether an element is itself a row of elements."""
    if isinstance(element, (float, int, str, bytes)):
        return False
    if hasattr(element, "ndim"):
        return element.ndim > 0
    is_array = hasattr(element, "__array__") or hasattr(element, "typecode")
    return is_array or isinstance(element, Sequence)


def as_column(values: Any, name: str) -> list[Any]:
    """One element per row. A matrix of one column, as many models return, is that column."""
    elements = as_list(values, name)
    if not elements or not is_nested(elements[0]):
        return elements
    if all(is_nested(row) and len(row) == 1 for row in elements):
        return [as_list(row, name)[0] for row in elements]
    hint = ", such as the positive class's, [:, 1]" if name == "y_score" else ""
    raise ValueError(
        f"{name} must have one value per row, not a row of values: pass one column{hint}"
    )


def is_missing(element: Any) -> bool:
    """None, or the stand-in that pandas or a NumPy mask has for it."""
    return type(element).__name__ in _MISSING_TYPES


def as_number(element: Any, name: str, position: int | tuple[int, ...]) -> float:
    """One element as a float of the same value. NaN and the infinities pass."""
    if is_missing(element):
        raise BadValue(name, position, None, "a number is needed; drop or fill the row")
    if not _is_real(element):
        raise BadValue(name, position, element, "a real number is needed")
    try:
        number = float(element)
    except OverflowError:
        raise BadValue(name, position, element, "it is too large for float64") from None
    if hasattr(element, "dtype"):
        element = element.item()  # NumPy would round an integer in order to compare it
    # A decimal stands for its nearest float, but rounded integers would tie in silence.
    must_be_exact = abs(number) >= LAST_EXACT_INTEGER or hasattr(element, "dtype")
    if must_be_exact and number != element and number == number:
        problem = "float64 cannot hold it exactly; subtract an offset, or round it yourself"
        raise BadValue(name, position, element, problem)
    return number


def _is_real(element: Any) -> bool:
    if hasattr(element, "dtype"):
        return not is_nested(element) and getattr(element.dtype, "kind", "f") in "biuf"
    return hasattr(element, "__float__") and not isinstance(element, complex)


def as_numbers(values: Any, name: str) -> list[float]:
    """A column of floats.

    >>> as_numbers((1, True, 2.5), "x")
    [1.0, 1.0, 2.5]
    """
    elements = as_column(values, name)
    return plain_floats(elements) or [as_number(x, name, row) for row, x in enumerate(elements)]


def plain_floats(elements: list[Any]) -> list[float] | None:
    """The elements as floats, or None if any of them needs a closer look from `as_number`."""
    kinds = set(map(type, elements))
    if kinds <= {float}:
        return elements
    if kinds <= {bool, int, float} and not any(abs(x) > LAST_EXACT_INTEGER for x in elements):
        return list(map(float, elements))
    return None


def as_labels(values: Any, name: str) -> list[Label]:
    """A column of labels, none of them missing. 1 and "1" stay different labels."""
    elements = as_column(values, name)
    kinds = set(map(type, elements))
    if kinds <= {bool, int, str} or (kinds == {float} and not any(map(math.isnan, elements))):
        return elements
    labels = []
    for row, element in enumerate(elements):
        if is_nested(element) or (element.__hash__ is None and not is_missing(element)):
            raise BadValue(name, row, element, "a label must be a single value")
        label = None if is_missing(element) else plain(element)
        if label is None or label != label:
            raise BadValue(name, row, label, "every row needs a label; drop the row")
        labels.append(label)
    return labels


def plain(value: Any) -> Any:
    """A NumPy scalar as the Python object of the same value; anything else as it is."""
    if getattr(value, "ndim", None) != 0:
        return value
    if _is_in_nanoseconds(value):
        rounded = value.astype(value.dtype.str.replace("[ns]", "[us]"))
        value = rounded if rounded == value else value
    return value.item()


def _is_in_nanoseconds(times: Any) -> bool:
    """NumPy hands such times over as integers, and coarser ones as dates or durations."""
    is_numpy = type(times).__module__.startswith("numpy") and hasattr(times, "dtype")
    return is_numpy and times.dtype.kind in "Mm" and times.dtype.str.endswith("[ns]")


def as_setting(value: Any, name: str) -> float:
    """A single numeric argument, such as a threshold or a level. NaN passes."""
    if is_missing(value) or not _is_real(value):
        raise TypeError(f"{name} must be a number, not {brief(value)}")
    try:
        return float(value)
    except OverflowError:
        raise ValueError(f"{name} is too large for float64") from None


def as_threshold(value: Any) -> float:
    """The float that flags the same scores, even where the threshold is too long an integer."""
    threshold, given = as_setting(value, "threshold"), plain(value)
    is_rounded_down = isinstance(given, int) and threshold < given
    return math.nextafter(threshold, math.inf) if is_rounded_down else threshold
