"""A set of pairs of small numbers, a group's and a value's, that takes arrays of them."""

from __future__ import annotations

from typing import Any

import numpy as np

from .scanner.loader import run

TICKED_GROUPS = 128  # a multiple of 64
FEWEST_TO_SORT = 1 << 20


class Pairs:
    """Each value has a bit for each of the first groups. The other pairs are listed and sorted."""

    def __init__(self) -> None:
        self._ticks = np.zeros(0, np.uint64)
        self._sizes = np.zeros(TICKED_GROUPS, np.int64)
        self._lists = [np.zeros(0, np.int64)]  # only the first is free of repeats
        self._unsorted = 0

    def add(self, groups: Any, values: Any) -> None:
        """Value 0 stands for none, and is left out."""
        words = TICKED_GROUPS // 64
        needed = words * (int(values.max(initial=0)) + 1)
        if needed > len(self._ticks):
            old, self._ticks = self._ticks, np.zeros(4 * needed, np.uint64)
            self._ticks[: len(old)] = old
        others = np.empty(len(values), np.int64)
        ticks = self._ticks, words, self._sizes
        count = run("numbering.tick_pairs", groups, values, len(values), *ticks, others)
        if count:
            self._lists.append(others[:count].copy())
            self._unsorted += count
        if self._unsorted > max(2 * len(self._lists[0]), FEWEST_TO_SORT):
            self._drop_repeats()

    def sizes(self, groups: int) -> list[int]:
        """How many values each group has."""
        self._drop_repeats()
        sizes = np.diff(self._lists[0].searchsorted(np.arange(groups + 1) << 32))
        sizes[:TICKED_GROUPS] = self._sizes[:groups]
        return sizes.tolist()

    def _drop_repeats(self) -> None:
        if self._unsorted:
            keys = np.concatenate(self._lists)
            self._lists.clear()
            keys.sort()
            self._lists, self._unsorted = [keys[np.append(True, keys[1:] != keys[:-1])]], 0
