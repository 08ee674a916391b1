"""What `lists` does to a batch's columns, when they are NumPy's, Arrow's or `Cells`."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from types import ModuleType
from typing import Any

import numpy as np

import refimpl

from .table import Coded

_FEW = 16  # codes, each of which is then searched for apart


def first_outside(numbers: Any, low: float, high: float) -> int | None:
    is_inside = (low <= numbers) & (numbers <= high)
    return None if is_inside.all() else int(is_inside.argmin())


def gaps(column: Any) -> Any:
    if not isinstance(column, Coded):
        return np.flatnonzero(np.isnan(column))
    if all(column.names):
        return []
    return np.flatnonzero(np.array([not name for name in column.names])[column.codes])


def other_rows(count: int, left_out: list[Any]) -> Any:
    is_kept = np.ones(count, bool)
    for rows in left_out:
        is_kept[rows] = False
    return np.flatnonzero(is_kept)


def take(column: Any, rows: Any, first_row: int = 0) -> Any:
    rows = np.asarray(rows, np.int64) - first_row
    if isinstance(column, Coded):
        return Coded(column.names, column.codes[rows])
    if isinstance(column, range):
        return rows + column.start
    if isinstance(column, (list, np.ndarray)):
        return np.take(column, rows)
    if hasattr(column, "spans"):
        return column.take(rows)
    from . import arrow

    return arrow.take(column, rows)


def coded(names: list[str], codes: Any) -> Coded:
    return Coded(names, np.array(codes, np.int8 if len(names) < 128 else np.int32))


def first_rows(codes: Any, wanted: list[int]) -> dict[int, int]:
    if len(wanted) <= _FEW:
        matches = {code: codes == code for code in wanted}
        return {code: int(found.argmax()) for code, found in matches.items() if found.any()}
    present, rows = np.unique(codes, return_index=True)
    is_wanted = np.isin(present, wanted)
    return dict(zip(present[is_wanted].tolist(), rows[is_wanted].tolist()))


def code_sizes(codes: Any) -> Iterable[tuple[int, int]]:
    return enumerate(np.bincount(codes).tolist())


def append(numbers: array[float], more: Any) -> None:
    numbers.frombytes(more.view(np.uint8))  # it grows in place, so no second copy is ever held


def finish(numbers: array[float]) -> Any:
    return np.frombuffer(numbers, np.float64)


def flags(pieces: list[Coded], is_positive: dict[str, bool]) -> Any:
    return _translate(pieces, is_positive, np.bool_)


def labels(pieces: list[Coded], spelling: dict[str, str], backend: ModuleType) -> Any:
    names = list(dict.fromkeys(spelling.values()))
    places = {name: code for code, name in enumerate(names)}
    codes = _translate(pieces, {label: places[same] for label, same in spelling.items()}, np.int32)
    if backend is refimpl:
        return [names[code] for code in codes.tolist()]
    from fastpath.coded import CodedLabels

    return CodedLabels(codes, names)


def _translate(pieces: list[Coded], meaning: dict[str, Any], dtype: Any) -> Any:
    column, start = np.empty(sum(len(codes) for _, codes in pieces), dtype), 0
    for names, codes in pieces:
        # A name without a meaning belongs to rows that were dropped.
        table = np.array([meaning.get(name, 0) for name in names], dtype)
        table.take(codes, out=column[start : start + len(codes)], mode="clip")
        start += len(codes)
    return column
