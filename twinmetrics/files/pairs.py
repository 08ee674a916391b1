"""A set of pairs of small numbers, a group's and a value's, that takes arrays of them."""

from __future__ import annotations

from typing import Any

import numpy as np

FEWEST_TO_SORT = 1 << 17


class Pairs:
    """Ticks in a grid while that has at most `most_ticks` places, and then lists to be sorted."""

    def __init__(self, most_ticks: int) -> None:
        self._most_ticks = most_ticks
        self._grid: Any = np.zeros((0, 0), bool)
        self._lists: list[tuple[Any, Any]] = []  # only the first is distinct

    def add(self, groups: Any, values: Any) -> None:
        if len(groups) == 0:
            return
        if not self._lists and self._makes_room(int(groups.max()) + 1, int(values.max()) + 1):
            self._grid.reshape(-1)[(groups * self._grid.shape[1] + values).astype(np.intp)] = True
            return
        self._lists = self._lists or [self.distinct()]
        self._lists.append((groups, values))
        distinct, *new = (len(groups) for groups, _ in self._lists)
        if sum(new) > max(3 * distinct, FEWEST_TO_SORT):
            self.distinct()

    def distinct(self) -> tuple[Any, Any]:
        """The group of each different pair, and its value."""
        if not self._lists:
            groups, values = np.nonzero(self._grid)
            return groups.astype(np.int32), values.astype(np.int32)
        if len(self._lists) > 1:
            self._lists = [_without_repeats(*map(np.concatenate, zip(*self._lists)))]
        return self._lists[0]

    def sizes(self) -> tuple[Any, Any]:
        """How many values each group has, up to the last group; and the groups with value 0."""
        if not self._lists:
            return np.count_nonzero(self._grid, axis=1), np.flatnonzero(self._grid[:, :1])
        groups, values = self.distinct()
        return np.bincount(groups), groups[values == 0]

    def _makes_room(self, groups: int, values: int) -> bool:
        height, width = self._grid.shape
        taller, wider = max(height, groups), max(width, values)
        if taller * wider > self._most_ticks:
            return False
        if (taller, wider) != (height, width):
            self._grid = np.pad(self._grid, [(0, taller - height), (0, wider - width)])
        return True


def _without_repeats(groups: Any, values: Any) -> tuple[Any, Any]:
    bits = int(values.max()).bit_length()
    dtype = np.int32 if int(groups.max()) + 1 << bits < 2**31 else np.int64
    keys = groups.astype(dtype, copy=False) << bits | values
    keys.sort()
    keys = keys.compress(np.append(True, keys[1:] != keys[:-1]))
    return (keys >> bits).astype(np.int32, copy=False), (keys & 2**bits - 1).astype(np.int32)
