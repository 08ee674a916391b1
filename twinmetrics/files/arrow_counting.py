"""Count distinct values exactly, in memory that grows with their number and not with the rows."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from refimpl.cells import without_point_zero
from refimpl.distinct import Tally, in_order, matches

from . import arrow
from .table import Batch

FEWEST_ROWS_TO_MERGE = 1 << 19
MOST_IN_ONE_SHARD = 1 << 17  # values, beyond which a hash table no longer fits in the cache
_SHARDS = 32


def count_batches(
    batches: Iterable[Batch], has_groups: bool, texts: list[str]
) -> tuple[int, Tally]:
    counter = _Counter()
    total = rows = empty = 0
    for lines, columns in batches:
        total += len(lines)
        for text in reversed(texts):
            matching = _matching_rows(arrow.tidied(columns.pop()), text)
            columns = [arrow.take(cells, matching) for cells in columns]
        values = arrow.tidied(columns[0])
        rows += len(values)
        empty += len(values) - int(np.count_nonzero(arrow.lengths(values)))
        counter.add(values, arrow.tidied(columns[1]) if has_groups else None)
    return total, Tally(rows, empty, in_order(counter.counts()))


def _matching_rows(cells: Any, text: str) -> Any:
    rows = np.flatnonzero(arrow.to_numpy(pc.starts_with(cells, without_point_zero(text))))
    candidates = arrow.take(cells, rows).dictionary_encode()
    is_match = [matches(cell, text) for cell in candidates.dictionary.to_pylist()]
    return rows[np.array(is_match, bool)[arrow.to_numpy(candidates.indices)]]


class _Numbering:
    """Gives each text a number, which it keeps."""

    def __init__(self) -> None:
        self.texts = arrow.from_texts([""])  # so that the empty text is number 0

    def numbers(self, pieces: list[Any]) -> Any:
        encoded = pa.chunked_array([self.texts, *pieces]).dictionary_encode().chunks
        known, self.texts = len(self.texts), encoded[-1].dictionary
        return np.concatenate([arrow.to_numpy(piece.indices) for piece in encoded])[known:]


class _Shard:
    """Some of the values, and the distinct pairs that they form with groups."""

    def __init__(self) -> None:
        self.values = _Numbering()
        self.pairs = np.zeros(0, np.int64)  # sorted; the group above the value, 32 bits each

    def add(self, values: list[Any], groups: Any) -> None:
        numbers = self.values.numbers(values)
        if groups is None or len(numbers) == 0:
            return
        pairs = groups.astype(np.int64)
        pairs <<= 32
        pairs |= numbers
        pairs.sort()
        pairs = np.concatenate([self.pairs, _without_repeats(pairs)])
        pairs.sort(kind="stable")  # which only has to merge the two runs
        self.pairs = _without_repeats(pairs)

    def size(self) -> int:
        return max(len(self.values.texts), len(self.pairs) // 8)


class _Counter:
    def __init__(self) -> None:
        self._groups, self._shards = _Numbering(), [_Shard()]
        self._waiting_values: list[Any] = []
        self._waiting_groups: list[Any] = []
        self._waiting = self._rows = 0

    def add(self, values: Any, groups: Any) -> None:
        if len(values) == 0:
            return
        self._waiting_values.append(values)
        self._waiting_groups += [] if groups is None else [groups]
        self._waiting += len(values)
        # A merge goes through all that is known, so it must bring more than that with it.
        known = len(self._groups.texts) + sum(shard.size() for shard in self._shards)
        if self._waiting >= max(FEWEST_ROWS_TO_MERGE, 4 * known):
            self._merge()

    def counts(self) -> dict[str, int]:
        self._merge()
        if not any(len(shard.pairs) for shard in self._shards):
            distinct = sum(len(shard.values.texts) - 1 for shard in self._shards)
            return {"": distinct} if self._rows else {}
        names = self._groups.texts.to_pylist()
        counts, occurs = np.zeros(len(names), np.int64), np.zeros(len(names), bool)
        for shard in self._shards:
            groups = shard.pairs >> 32
            occurs[groups] = True
            counts += np.bincount(groups[shard.pairs.astype(np.int32) != 0], minlength=len(names))
        return {name: n for name, n, seen in zip(names, counts.tolist(), occurs) if seen}

    def _merge(self) -> None:
        if not self._waiting:
            return
        groups = self._groups.numbers(self._waiting_groups) if self._waiting_groups else None
        if len(self._shards) == 1 and len(self._shards[0].values.texts) > MOST_IN_ONE_SHARD:
            self._split()
        self._share_out(self._waiting_values, groups)
        self._rows += self._waiting
        self._waiting_values, self._waiting_groups, self._waiting = [], [], 0

    def _split(self) -> None:
        whole, self._shards = self._shards[0], [_Shard() for _ in range(_SHARDS)]
        if len(whole.pairs):
            values = arrow.take(whole.values.texts, whole.pairs.astype(np.int32))
            self._share_out([values], whole.pairs >> 32)
        else:
            self._share_out([whole.values.texts], None)

    def _share_out(self, values: list[Any], groups: Any) -> None:
        if len(self._shards) == 1:
            self._shards[0].add(values, groups)
            return
        starts = np.cumsum([0, *map(len, values)])

        def sort_piece(number: int) -> tuple[Any, Any, list[int]]:
            order, bounds = _by_shard(values[number])
            sorted_groups = None if groups is None else groups[starts[number] :].take(order)
            return arrow.take(values[number], order), sorted_groups, bounds

        pieces = list(arrow.in_order(sort_piece, range(len(values))))

        def fill(number: int) -> None:
            spans = [(v, g, slice(*bounds[number : number + 2])) for v, g, bounds in pieces]
            own = None if groups is None else np.concatenate([g[span] for _, g, span in spans])
            self._shards[number].add([v[span] for v, _, span in spans], own)

        list(arrow.in_order(fill, range(_SHARDS)))


def _by_shard(values: Any) -> tuple[Any, list[int]]:
    """The rows in order of their shard, and where each shard starts. Equal texts share one."""
    text, bounds = arrow.bytes_and_bounds(values)
    starts, lasts = bounds[:-1], bounds[1:] - 1
    shards = np.zeros(len(values), np.uint8)
    if len(text):
        for places in (starts, (starts + lasts) >> 1, np.maximum(starts, lasts - 1), lasts):
            shards = shards * np.uint8(11) + text.take(places, mode="clip")
    shards = shards % np.uint8(_SHARDS) * (lasts >= starts)
    order = shards.argsort(kind="stable")
    return order, np.searchsorted(shards[order], np.arange(_SHARDS + 1, dtype=np.uint8)).tolist()


def _without_repeats(ordered: Any) -> Any:
    return ordered[np.append(True, ordered[1:] != ordered[:-1])]
