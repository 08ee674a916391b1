"""A number for each different text, which it keeps from batch to batch."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .scanner.loader import run

if TYPE_CHECKING:
    from .cells import Cells

_FIRST_SLOTS = 1 << 12
_MOST_PLACES = 1 << 32  # a slot has half a word for a digest, and half for a place in the store


class Numbering:
    """Numbers texts in order of appearance, in the table that `scanner.numbering` describes."""

    def __init__(self) -> None:
        self._slots = np.zeros(_FIRST_SLOTS, np.uint64)
        self._store = np.zeros(_FIRST_SLOTS, np.uint64)
        self._store[0] = 2  # words in use: this one, and the number of texts

    def __len__(self) -> int:
        return int(self._store[1])

    def codes(self, cells: Cells, digests: Any) -> Any:
        codes, row = np.empty(len(cells), np.int32), 0
        while True:
            table = self._slots, len(self._slots), self._store, len(self._store)
            row = cells.run("numbering.number", digests, row, *table, codes)
            if row == len(cells):
                return codes
            self._grow()

    def names_and_codes(self, cells: Cells, digests: Any) -> tuple[list[str], Any]:
        """The texts that are new, and each cell's number."""
        known, codes = len(self), self.codes(cells, digests)
        if len(self) == known:
            return [], codes
        rows = np.empty(len(self), np.int64)
        rows[codes] = np.arange(len(codes))
        return cells.take(rows[known:]).tolist(), codes

    def _grow(self) -> None:
        if len(self) > len(self._slots) // 2:
            old, self._slots = self._slots, np.zeros(4 * len(self._slots), np.uint64)
            run("numbering.move_slots", old, len(old), self._slots, len(self._slots))
        else:
            old, self._store = self._store, np.empty(4 * len(self._store), np.uint64)
            self._store[: len(old)] = old
        if max(len(self._slots), len(self._store)) > _MOST_PLACES:
            raise MemoryError
