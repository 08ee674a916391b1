"""Count distinct values exactly, in memory that grows with their number and not with the rows."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from refimpl.cells import without_point_zero
from refimpl.distinct import Tally, in_order, matches

from . import arrow
from .pairs import Pairs
from .table import Batch

FEWEST_ROWS_TO_MERGE = 1 << 18
MOST_IN_ONE_SHARD = 1 << 17  # values, beyond which a hash table no longer fits in the cache
MOST_TICKS = 1 << 24  # bytes, in all the grids of pairs
_SHARDS, _BUNDLE = 128, 3
_ROWS_PER_KNOWN = 3  # numbering goes through every text known, so it waits for more rows than that


def count_batches(
    batches: Iterable[Batch], has_groups: bool, texts: list[str]
) -> tuple[int, Tally]:
    groups = _Groups() if has_groups else None
    counter = _Counter(has_groups)
    total = rows = empty = merged = 0
    waiting: list[Any] = []
    with ThreadPoolExecutor(1) as merger:  # so that reading goes on meanwhile
        merging = merger.submit(counter.merge, [], None)
        for lines, columns in batches:
            total += len(lines)
            for text in reversed(texts):
                matching = _matching_rows(arrow.tidied(columns.pop()), text)
                columns = [arrow.take(cells, matching) for cells in columns]
            waiting.append(arrow.tidied(columns[0]))
            if groups:
                groups.add(arrow.tidied(columns[1]))
            rows += len(columns[0])
            empty += int(np.count_nonzero(arrow.lengths(waiting[-1]) == 0))
            known = counter.values_known + (len(groups.names.texts) if groups else 0)
            if rows - merged >= max(FEWEST_ROWS_TO_MERGE, _ROWS_PER_KNOWN * known):
                numbers = groups and groups.hand_over()
                merging.result()
                merging, waiting, merged = merger.submit(counter.merge, waiting, numbers), [], rows
        numbers = groups and groups.hand_over()
        merging.result()
    counter.merge(waiting, numbers)
    counts = counter.by_group(groups.names.texts.to_pylist()) if groups else {"": counter.in_all()}
    return total, Tally(rows, empty, in_order(counts) if rows else {})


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


class _Groups:
    """The number of each row's group, found as soon as enough rows have come."""

    def __init__(self) -> None:
        self.names = _Numbering()
        self._waiting: list[Any] = []
        self._numbers: list[Any] = []

    def add(self, cells: Any) -> None:
        self._waiting.append(cells)
        if sum(map(len, self._waiting)) >= _ROWS_PER_KNOWN * len(self.names.texts):
            self._numbers.append(self.names.numbers(self._waiting))
            self._waiting = []

    def hand_over(self) -> Any:
        """The numbers for all the rows added since the last time."""
        numbers = np.concatenate([*self._numbers, self.names.numbers(self._waiting)])
        self._waiting, self._numbers = [], []
        return numbers


class _Shard:
    """Some of the values, and the pairs that they form with groups."""

    def __init__(self, most_ticks: int) -> None:
        self.values, self.pairs = _Numbering(), Pairs(most_ticks)

    def add(self, values: list[Any], groups: Any) -> None:
        numbers = self.values.numbers(values)
        if groups is not None:
            self.pairs.add(groups, numbers)


class _Counter:
    def __init__(self, has_groups: bool) -> None:
        self._has_groups = has_groups
        self._shards = [_Shard(MOST_TICKS)]
        self.values_known = 0

    def merge(self, values: list[Any], groups: Any) -> None:
        """Take in pieces of a column, and the number of each row's group if there are groups."""
        if not values:
            return
        if len(self._shards) == 1 and self.values_known > MOST_IN_ONE_SHARD:
            self._split()
        self._share_out(values, groups)
        self.values_known = sum(len(shard.values.texts) for shard in self._shards)

    def in_all(self) -> int:
        return sum(len(shard.values.texts) - 1 for shard in self._shards)

    def by_group(self, names: list[str]) -> dict[str, int]:
        counts, has_nameless = np.zeros(len(names), np.int64), False
        for sizes, with_empty in arrow.in_order(Pairs.sizes, (s.pairs for s in self._shards)):
            has_nameless |= sizes[:1].any()
            sizes[with_empty] -= 1
            counts[: len(sizes)] += sizes
        return dict(islice(zip(names, counts.tolist()), not has_nameless, None))

    def _split(self) -> None:
        whole, self._shards = (
            self._shards[0],
            [_Shard(MOST_TICKS // _SHARDS) for _ in range(_SHARDS)],
        )
        if self._has_groups:
            groups, values = whole.pairs.distinct()
            self._share_out([arrow.take(whole.values.texts, values)], groups)
        else:
            self._share_out([whole.values.texts], None)

    def _share_out(self, values: list[Any], groups: Any) -> None:
        if len(self._shards) == 1:
            self._shards[0].add(values, groups)
            return
        # Each piece is cut up for every shard, so a few large ones cost less.
        bundles = [values[start : start + _BUNDLE] for start in range(0, len(values), _BUNDLE)]
        starts = np.cumsum([0, *(sum(map(len, bundle)) for bundle in bundles)])

        def sort_piece(number: int) -> tuple[Any, Any, list[int]]:
            piece = pa.concat_arrays(bundles[number])
            order, bounds = _by_shard(piece)
            sorted_groups = None if groups is None else groups[starts[number] :].take(order)
            return arrow.take(piece, order), sorted_groups, bounds

        pieces = list(arrow.in_order(sort_piece, range(len(bundles))))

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
