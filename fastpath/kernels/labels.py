"""Loops over a column of coded labels."""

from typing import Any

import numpy as np

from refimpl.values import Label

from .. import threads
from ..coded import CodedLabels
from ..factorize import factorize_numbers
from ..instructions import larger, smaller
from ..jit import Array, kernel
from ..totals import totals

_WIDE_TABLE = 1 << 22  # of integer labels. Only more rows than that repay a wider one.


def mark(labels: CodedLabels, positive: Label) -> tuple[Array, int | None, bool]:
    codes, code = labels.codes, labels.code_of(positive)
    if code is None:
        return np.zeros(len(codes), np.bool_), 0, len(first_seen(labels, 2)) > 1
    if codes.dtype.kind == "b":
        flags = codes if code else ~codes
        first = int(flags.argmin())
        return flags, None if flags[first] else first, False
    flags, code = np.empty(len(codes), np.bool_), codes.dtype.type(code)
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
    negative = codes[smaller(first, len(codes) - 1)]
    has_third = False
    for row in range(len(codes)):
        code = codes[row]
        flags[row] = code == positive
        has_third |= (code != positive) & (code != negative)
    return first if first < len(codes) else -1, has_third


def first_seen(labels: CodedLabels, most: int) -> list[int]:
    rows, found = np.empty(min(most, len(labels)), np.int64), 0
    for span in threads.spans(len(labels)):
        found = _first_seen(labels.codes, span.start, span.stop, rows, found)
    return rows[:found].tolist()


@kernel
def _first_seen(codes: Array, start: int, stop: int, rows: Array, found: int) -> int:
    for row in range(start, stop):
        if found == len(rows):
            break
        is_known = False
        for earlier in range(found):
            is_known |= codes[rows[earlier]] == codes[row]
        if not is_known:
            rows[found] = row
            found += 1
    return found


def encode(labels: CodedLabels) -> tuple[list[Label], Array]:
    keys, lowest, width = _table_keys(labels)
    table, codes = np.full(width, -1, np.int32), np.empty(len(keys), np.int32)
    first_rows, count = np.empty(min(width, len(keys)), np.int64), 0
    # New labels are numbered in row order. Most show at once, and threads look up the rest.
    head, *rest = threads.spans(len(keys)) or [slice(0, 0)]
    count = _encode(keys[head], 0, lowest, table, codes[head], first_rows, count)
    all_known = threads.run_all(lambda span: _look_up(keys[span], lowest, table, codes[span]), rest)
    for span, known in zip(rest, all_known):
        if not known:
            count = _encode(keys[span], span.start, lowest, table, codes[span], first_rows, count)
    distinct: list[Any] = []
    for span in threads.spans(count):  # millions of clusters would take a second to list at once
        distinct += labels.codes[first_rows[span]].tolist()
    return distinct if labels.names is None else [labels.names[c] for c in distinct], codes


def _table_keys(labels: CodedLabels) -> tuple[Array, int, int]:
    """Integers that tell the labels apart, the lowest of them, and how many they span."""
    keys = labels.codes
    if labels.names is not None or len(keys) == 0:
        return keys, 0, len(labels.names or ())
    if keys.dtype.kind == "b":
        return keys, 0, 2
    if keys.dtype.kind == "f":
        keys = _as_integers_if_whole(keys)
    if keys.dtype.kind != "f":
        ends = threads.run_all(lambda span: _ends(keys[span]), threads.spans(len(keys)))
        lowest, highest = min(ends)[0], max(high for _, high in ends)
        widest = max(min(_WIDE_TABLE, 256 + 4 * len(keys)), len(keys))
        if highest - lowest < widest and highest < 2**63:
            return keys, lowest, highest - lowest + 1
    codes, names = factorize_numbers(keys)
    return codes, 0, len(names)


def _as_integers_if_whole(floats: Array) -> Array:
    integers, spans = np.empty(len(floats), np.int32), threads.spans(len(floats))
    are_whole = threads.run_all(lambda span: _truncate(floats[span], integers[span]), spans)
    return integers if all(are_whole) else floats


@kernel
def _truncate(floats: Array, integers: Array) -> bool:
    are_whole = True
    for row in range(len(floats)):
        integers[row] = np.int32(floats[row] if abs(floats[row]) < 2**31 else 0)
        are_whole &= integers[row] == floats[row]
    return are_whole


@kernel
def _ends(keys: Array) -> tuple[int, int]:
    lowest = highest = keys[0]
    for row in range(len(keys)):
        lowest, highest = smaller(lowest, keys[row]), larger(highest, keys[row])
    return lowest, highest


@kernel
def _encode(
    keys: Array, start: int, lowest: int, table: Array, codes: Array, first_rows: Array, count: int
) -> int:
    for row in range(len(keys)):
        slot = np.uint64(np.int64(keys[row]) - lowest)
        if table[slot] < 0:
            table[slot] = count
            first_rows[count] = start + row
            count += 1
        codes[row] = table[slot]
    return count


@kernel
def _look_up(keys: Array, lowest: int, table: Array, codes: Array) -> bool:
    """Fill `codes` from the table, and say whether it had them all."""
    signs = 0
    for row in range(len(keys)):
        code = table[np.uint64(np.int64(keys[row]) - lowest)]
        codes[row] = code
        signs |= code
    return signs >= 0


def rows_by_code(codes: Array, count: int) -> list[Array]:
    sizes = totals(codes.__getitem__, len(codes), count, None)
    rows, cursors = np.empty(len(codes), np.int64), np.add.accumulate(sizes) - sizes
    for span in threads.spans(len(codes)):
        _deal_rows(codes[span], span.start, cursors, rows)
    ends = cursors.tolist()
    return [rows[start:end] for start, end in zip([0, *ends], ends)]


@kernel
def _deal_rows(codes: Array, start: int, cursors: Array, rows: Array) -> None:
    for row in range(len(codes)):
        code = np.uint64(codes[row])
        rows[np.uint64(cursors[code])] = start + row
        cursors[code] += 1


def recode(codes: Array, places: list[int]) -> Array:
    table, recoded = np.array(places, np.int32), np.empty(len(codes), np.int32)
    threads.run_all(
        lambda span: _look_up(codes[span], 0, table, recoded[span]), threads.spans(len(codes))
    )
    return recoded


def first_row(codes: Array, code: int) -> int:
    return int((codes == code).argmax())
