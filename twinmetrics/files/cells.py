"""A column of text that stays in the bytes it came in, and what the scanner can do with one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from refimpl.cells import to_number
from refimpl.values import LAST_EXACT_INTEGER

from .numbering import Numbering
from .scanner import PADDING
from .scanner.loader import run
from .table import tidy


def padded(*pieces: Any) -> Any:
    """Bytes end to end, with the room after them that kernels need."""
    return np.concatenate([np.frombuffer(piece, np.uint8) for piece in (*pieces, bytes(PADDING))])


class Cells:
    """Cell i is the UTF-8 from `spans[i, 0]` to `spans[i, 1]` of a padded text."""

    def __init__(self, text: Any, spans: Any) -> None:
        self.text, self.spans = text, spans

    @classmethod
    def between(cls, text: Any, bounds: Any) -> Cells:
        return cls(padded(text), np.stack([bounds[:-1], bounds[1:]], 1, dtype=np.int32))

    @classmethod
    def of(cls, texts: Iterable[str]) -> Cells:
        pieces = [text.encode() for text in texts]
        return cls.between(b"".join(pieces), np.cumsum([0, *map(len, pieces)]))

    def __len__(self) -> int:
        return len(self.spans)

    def run(self, kernel: str, *arguments: Any) -> int:
        return run(kernel, self.text, self.spans, len(self), *arguments)

    def take(self, rows: Any) -> Cells:
        return Cells(self.text, self.spans.take(rows, axis=0))

    def sizes(self) -> Any:
        return self.spans[:, 1] - self.spans[:, 0]

    def joined(self, gap: int = 0) -> Any:
        """The bytes of all the cells, each followed by a NUL if `gap` is 1."""
        joined = np.empty(int(self.sizes().sum(dtype=np.int64)) + len(self) + 1, np.uint8)
        return joined[: self.run("texts.join", gap, joined)]

    def tolist(self) -> list[str]:
        texts = str(self.joined(gap=1), "utf-8").split("\0")
        if len(texts) == len(self) + 1:
            return texts[:-1]
        return [str(self.text[start:stop], "utf-8") for start, stop in self.spans.tolist()]

    def digests(self) -> Any:
        digests = np.empty(len(self), np.uint32)
        self.run("numbering.digest", digests)
        return digests

    def encoded(self) -> tuple[list[str], Any]:
        """The different texts in order of appearance, and which of them each cell has."""
        return Numbering().names_and_codes(self, self.digests())

    def each(self, meaning: Callable[[str], Any], dtype: Any) -> Any:
        """An array of each cell's meaning, which is asked once for each different text."""
        texts, codes = self.encoded()
        return np.array(list(map(meaning, texts)), dtype).take(codes)

    def starting_with(self, prefix: str) -> Any:
        rows, letters = np.empty(len(self), np.int64), prefix.encode()
        return rows[: self.run("texts.starting_with", padded(letters), len(letters), rows)]

    def tidied(self) -> Cells:
        """`tidy` for each cell. Only cells that might change go through Python."""
        cells, rows = Cells(self.text, np.empty_like(self.spans)), np.empty(len(self), np.int64)
        rows = rows[: self.run("texts.trim", cells.spans, rows)]
        if len(rows):
            texts, codes = cells.take(rows).encoded()
            if (tidy_texts := list(map(tidy, texts))) != texts:
                mended = Cells.of(tidy_texts)
                cells.spans[rows] = mended.spans[codes] + len(self.text)
                cells.text = np.concatenate([self.text, mended.text])
        return cells

    def plain_numbers(self, decimal_marks: str) -> Any:
        """Each cell's number if it is plainly written, or NaN where the reference must decide."""
        points = b".," if decimal_marks == "either" else decimal_marks[0].encode() * 2
        numbers = np.empty(len(self))
        self.run("decimals.read", *points, numbers)
        return numbers

    def exact_numbers(self, decimal_marks: str) -> Any:
        """`to_number` for each cell, and its error if it has one."""
        numbers = self.plain_numbers(decimal_marks)
        rows = np.flatnonzero(~(np.abs(numbers) < LAST_EXACT_INTEGER))
        if len(rows):
            numbers[rows] = self.take(rows).each(lambda cell: to_number(cell, decimal_marks), float)
        return numbers
