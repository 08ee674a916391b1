"""Loops over a column of coded labels."""

from __future__ import annotations

from typing import Any

import numpy as np

from refimpl.values import Label

from .. import threads
from ..coded import CodedLabels
from ..jit import Array, kernel

_WIDEST_TABLE = 1 << 22  # of integer labels that are looked up directly, not sorted


def mark(labels: CodedLabels, positive: Label) -> tuple[Array, int | None, bool]:
    codes, code = labels.codes, labels.code_of(positive)
    if code is None:
        return np.zeros(len(codes), np.bool_), 0, bool((codes != codes[0]).any())
    if code and codes.dtype.kind == "b":
        first = int(codes.argmin())
        return codes, None if codes[first] else first, False
    code = codes.dtype.type(code)
    flags = np.empty(len(codes), np.bool_)
    if len(codes) <= threads.ROWS_PER_PIECE:
        first, has_third = _mark(codes, code, flags)
        return flags, first if first >= 0 else None, has_third
    spans = threads.spans(len(codes))
    found = threads.run_all(lambda span: _mark(codes[span], code, flags[span]), spans)
    firsts = [span.start + first for span, (first, _) in zip(spans, found) if first >= 0]
    has_third = any(third for _, third in found) or len(set(codes[firsts].tolist())) > 1
    return flags, firsts[0] if firsts else None, has_third


@kernel
def _mark(codes: Array, positive: Any, flags: Array) -> tuple[int, bool]:
    first = 0
    while first < len(codes) and codes[first] == positive:
        first += 1
    negative = codes[min(first, len(codes) - 1)]
    has_third = False
    for row in range(len(codes)):
        code = codes[row]
        flags[row] = code == positive
        has_third |= (code != positive) & (code != negative)
    return first if first < len(codes) else -1, has_third


def first_seen(labels: CodedLabels, most: int) -> list[int]:
    unseen = np.ones(len(labels), np.bool_)
    rows: list[int] = []
    while len(rows) < most and unseen.any():
        rows.append(int(unseen.argmax()))
        unseen &= labels.codes != labels.codes[rows[-1]]
    return rows


def encode(labels: CodedLabels) -> tuple[list[Label], Array]:
    keys, lowest, width = _table_keys(labels)
    codes = np.empty(len(keys), np.int32)
    first_rows = np.empty(min(width, len(keys)), np.int64)
    count = _encode(keys, lowest, np.full(width, -1, np.int32), codes, first_rows)
    distinct = labels.codes[first_rows[:count]].tolist()
    return distinct if labels.names is None else [labels.names[c] for c in distinct], codes


def _table_keys(labels: CodedLabels) -> tuple[Array, int, int]:
    """Integers that tell the labels apart, the lowest of them, and how many they span."""
    keys = labels.codes
    if labels.names is not None or len(keys) == 0:
        return keys, 0, len(labels.names or ())
    lowest, highest = keys.min().item(), keys.max().item()
    if highest - lowest < min(_WIDEST_TABLE, 256 + 4 * len(keys)) and abs(lowest) < 2**62:
        whole = keys.astype(np.int64) if keys.dtype.kind == "f" else keys
        if whole is keys or np.array_equal(whole, keys):
            return whole, int(lowest), int(highest - lowest) + 1
    distinct, keys = np.unique(keys, return_inverse=True)
    return keys, 0, len(distinct)


@kernel
def _encode(keys: Array, lowest: int, table: Array, codes: Array, first_rows: Array) -> int:
    count = 0
    for row in range(len(keys)):
        slot = np.uint64(np.int64(keys[row]) - lowest)
        if table[slot] < 0:
            table[slot] = count
            first_rows[count] = row
            count += 1
        codes[row] = table[slot]
    return count


def rows_by_code(codes: Array, count: int) -> list[Array]:
    rows, ends = np.empty(len(codes), np.int64), np.zeros(count + 1, np.int64)
    _sort_rows_by_code(codes, ends, rows)
    return np.split(rows, ends[: count - 1])


@kernel
def _sort_rows_by_code(codes: Array, cursors: Array, rows: Array) -> None:
    for code in codes:
        cursors[code + 1] += 1
    for code in range(1, len(cursors)):
        cursors[code] += cursors[code - 1]
    for row, code in enumerate(codes):
        rows[cursors[code]] = row
        cursors[code] += 1
