"""`findings.in_cells` for `Cells`, and for NumPy and Arrow arrays."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from refimpl.moments import Deviations, Moments

from .findings import EMPTY, INFINITE, NAN, WORD, Findings, Flaw, judge
from .npy import StoredArray

First = Callable[[Any], int]  # the first place among some rows, which are in order


def in_numbers(numbers: Any, first: First, known: Any = None) -> Findings:
    """`known` has flags for flaws that the caller has found, in rows whose number is NaN."""
    size, flags = len(numbers), dict(known or {})
    low, high = (float(numbers.min()), float(numbers.max())) if size else (math.inf, -math.inf)
    if size and not (math.isfinite(low) and math.isfinite(high)):
        is_nan = np.isnan(numbers)
        for kind in flags.keys() - {NAN}:
            is_nan &= ~flags[kind]
        flags[INFINITE] = flags.get(INFINITE, False) | np.isinf(numbers)
        flags[NAN] = is_nan
        finite = in_numbers(numbers[np.isfinite(numbers)], first)
        return finite._replace(size=size, flaws=_flaws(flags, first))
    return Findings(size, {}, _moments(numbers, low, high) if size else Moments(), low, high)


def _moments(numbers: Any, low: float, high: float) -> Moments:
    """`summarise` for finite numbers. NumPy is done with a large file before numba has started."""
    exponent = max(math.frexp(max(-low, high))[1], -1000)  # its power must be a float too
    scale = 2.0**-exponent
    scaled = np.multiply(numbers, scale, dtype=np.float64)
    centre = min(max(float(scaled.mean()), low * scale), high * scale)  # exact for a constant
    scaled -= centre
    total = float(scaled.sum())
    scaled *= scaled
    return Moments.of(Deviations(len(scaled), centre, total, float(scaled.sum()), exponent))


def _flaws(flags: dict[str, Any], first: First) -> dict[str, Flaw]:
    found = {kind: np.flatnonzero(flagged) for kind, flagged in flags.items()}
    return {kind: Flaw(len(rows), int(first(rows))) for kind, rows in found.items() if len(rows)}


def _in_text(is_empty: Any, first: First) -> Findings:
    return Findings(len(is_empty), _flaws({EMPTY: is_empty, WORD: ~is_empty}, first))


def in_cells(cells: Any, lines: Sequence[int], is_text: bool, decimal_marks: str) -> Findings:
    def first(rows: Any) -> int:
        return lines[rows[0]]

    if is_text:
        return _in_text(cells.tidied().sizes() == 0, first)
    numbers = cells.plain_numbers(decimal_marks)
    rows = np.flatnonzero(np.isnan(numbers))
    if len(rows) == 0:
        return in_numbers(numbers, first)
    texts, codes = cells.take(rows).encoded()
    verdicts = [judge(text, decimal_marks) for text in texts]
    numbers[rows] = np.array([math.nan if isinstance(v, str) else v for v in verdicts])[codes]
    known = {kind: np.zeros(len(cells), bool) for kind in set(verdicts) if isinstance(kind, str)}
    for kind, flags in known.items():
        flags[rows] = np.array([verdict == kind for verdict in verdicts])[codes]
    return in_numbers(numbers, first, known)


def in_arrow(values: Any, lines: Sequence[int], is_text: bool) -> Findings:
    """Findings in a Parquet column."""
    import pyarrow as pa
    import pyarrow.compute as pc

    from . import arrow

    def first(rows: Any) -> int:
        return lines[rows[0]]

    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    is_null = arrow.nulls(values)
    if is_text:
        if str(values.type) in ("string", "large_string", "string_view"):
            texts = values.cast(pa.string())
            is_null |= np.diff(arrow.bytes_and_bounds(texts)[1]) == 0
            is_null |= arrow.to_numpy(pc.utf8_is_space(texts))
        return _in_text(is_null, first)
    if hasattr(values.type, "value_type"):  # lists of numbers
        sizes = arrow.floats(values.value_lengths())
        owners: Any = np.repeat(np.asarray(lines), np.nan_to_num(sizes).astype(np.int64))
        inner = in_arrow(values.flatten(), owners, False)
        return inner.plus(Findings(values.null_count, _flaws({EMPTY: is_null}, first)))
    return in_numbers(arrow.floats(values), first, {EMPTY: is_null})


def in_stored_array(array: StoredArray, show_progress: Callable[[], None]) -> dict[str, Findings]:
    """Findings for the array, under "", or for each of its fields."""
    found = {field: Findings() for field, _ in _fields(np.empty(0, array.dtype))}
    start = 0
    for piece in array.pieces():
        for field, values in _fields(piece):

            def first(rows: Any, start: int = start, each: int = values[0].size) -> int:
                places = rows // each + start
                if array.order == "C" or len(array.shape) < 2:
                    return int(places[0])
                indices = np.unravel_index(places, array.shape, order="F")
                return int(np.ravel_multi_index(indices, array.shape).min())

            found[field] = found[field].plus(_in_elements(values.reshape(-1), first))
        start += len(piece)
        show_progress()
    return found


def _fields(values: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if values.dtype.names:
        for field in values.dtype.names:
            yield from _fields(values[field], f"{name}.{field}")
    elif values.dtype.kind == "c":
        yield from ((f"{name}.real", values.real), (f"{name}.imag", values.imag))
    else:
        yield name, values


def _in_elements(values: Any, first: First) -> Findings:
    kind = values.dtype.kind
    if kind not in "biuf":
        is_empty = np.isnat(values) if kind in "mM" else values == np.zeros((), values.dtype)
        return _in_text(is_empty, first)
    with np.errstate(over="ignore"):
        numbers = values.astype(np.float32 if values.dtype.char in "ef" else np.float64, copy=False)
    return in_numbers(numbers, first)
