"""`findings.in_cells` for `Cells`, and for NumPy and Arrow arrays."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from refimpl.moments import Deviations, Moments

from .findings import EMPTY, INFINITE, NAN, WORD, Findings, Flaw, judge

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


def in_text(is_empty: Any, first: First) -> Findings:
    return Findings(len(is_empty), _flaws({EMPTY: is_empty, WORD: ~is_empty}, first))


def in_cells(cells: Any, lines: Sequence[int], is_text: bool, decimal_marks: str) -> Findings:
    def first(rows: Any) -> int:
        return lines[rows[0]]

    if is_text:
        return in_text(cells.tidied().sizes() == 0, first)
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
        return in_text(is_null, first)
    if hasattr(values.type, "value_type"):  # lists of numbers
        sizes = arrow.floats(values.value_lengths())
        owners: Any = np.repeat(np.asarray(lines), np.nan_to_num(sizes).astype(np.int64))
        inner = in_arrow(values.flatten(), owners, False)
        return inner.plus(Findings(values.null_count, _flaws({EMPTY: is_null}, first)))
    return in_numbers(arrow.floats(values), first, {EMPTY: is_null})
