"""What `scan` finds in a column or an array, a piece at a time."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from refimpl.cells import is_missing, to_number
from refimpl.moments import Moments, merge
from refimpl.spread import summarise

# The ways not to be a finite number. NA is a word for a missing number, but may be real text.
EMPTY, NA, NAN, INFINITE, WORD = "empty", "na", "nan", "infinite", "word"

_SPREADSHEET_ERRORS = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}


class Flaw(NamedTuple):
    times: int
    first: int  # a line, a row, or a place in index order


class Findings(NamedTuple):
    size: int = 0
    flaws: dict[str, Flaw] = {}  # noqa: RUF012 - never changed in place
    moments: Moments = Moments()  # of the finite numbers, like the two below
    low: float = math.inf
    high: float = -math.inf

    def plus(self, other: Findings) -> Findings:
        flaws = {
            kind: _joined([self.flaws.get(kind), other.flaws.get(kind)])
            for kind in {**self.flaws, **other.flaws}
        }
        return Findings(
            self.size + other.size,
            flaws,
            merge([self.moments, other.moments]),
            min(self.low, other.low),
            max(self.high, other.high),
        )

    def flaw(self, *kinds: str) -> Flaw:
        return _joined(map(self.flaws.get, kinds))

    def is_text(self) -> bool:
        return self.flaw(WORD).times > self.moments.size + self.flaw(INFINITE).times


def _joined(flaws: Iterable[Flaw | None]) -> Flaw:
    found = [flaw for flaw in flaws if flaw]
    return Flaw(sum(flaw.times for flaw in found), min((flaw.first for flaw in found), default=0))


def judge(cell: str, decimal_marks: str) -> float | str:
    """A cell's finite number, or its flaw."""
    try:
        number = to_number(cell, decimal_marks, exact=False)
    except ValueError:
        return NAN if cell.strip() in _SPREADSHEET_ERRORS else WORD
    if math.isfinite(number):
        return number
    if math.isinf(number):
        return INFINITE
    if not cell.strip():
        return EMPTY
    return NA if is_missing(cell) and "nan" not in cell.lower() else NAN


def in_cells(cells: list[str], lines: Sequence[int], is_text: bool, decimal_marks: str) -> Findings:
    numbers: list[Any] = []
    flawed: dict[str, list[int]] = {}
    for line, cell in zip(lines, cells):
        verdict = (WORD if cell.strip() else EMPTY) if is_text else judge(cell, decimal_marks)
        if isinstance(verdict, str):
            flawed.setdefault(verdict, []).append(line)
        else:
            numbers.append(verdict)
    flaws = {kind: Flaw(len(places), places[0]) for kind, places in flawed.items()}
    ends = min(numbers, default=math.inf), max(numbers, default=-math.inf)
    return Findings(len(cells), flaws, summarise(numbers), *ends)
