"""What the text of a cell means."""

from __future__ import annotations

import math

from .errors import brief
from .values import LAST_EXACT_INTEGER

MISSING_NUMBERS = ("", "NA", "N/A", "NaN", "null")  # in any letter case

_MISSING = {word.lower() for word in MISSING_NUMBERS}


def to_number(cell: str, decimal_marks: str = ".", exact: bool = True) -> float:
    """The number in a cell, or NaN if it is missing. Anything else raises ValueError.

    `decimal_marks` lists the marks that the file uses, the usual one first; see `decimal_marks`.
    With `exact`, a number that float64 would change beyond rounding a fraction is refused.

    >>> to_number(" 0,25 ", ",."), to_number("n/a")
    (0.25, nan)
    """
    text = cell.strip()
    if decimal_marks != ".":
        text = _with_decimal_point(text, decimal_marks)
    try:
        number = float(text)
    except ValueError:
        if is_missing(text):
            return math.nan
        raise ValueError(f"{brief(cell.strip())} is not a number") from None
    if "_" in text:  # Python reads 1_2 as twelve
        raise ValueError(f"{brief(text)} is not a number")
    if exact and abs(number) >= LAST_EXACT_INTEGER:
        if math.isinf(number) and "inf" not in text.lower():
            raise ValueError(f"{brief(text)} is too large for float64")
        if text.lstrip("+-").isdigit() and int(text) != number:
            raise ValueError(f"float64 cannot hold {brief(text)} exactly; subtract an offset")
    return number


def is_number(cell: str, decimal_marks: str = ".") -> bool:
    try:
        return not math.isnan(to_number(cell, decimal_marks, exact=False))
    except ValueError:
        return False


def is_missing(cell: str) -> bool:
    """Whether the cell stands for a missing number. Text is missing only when it is empty."""
    return cell.strip().lower() in _MISSING


def decimal_marks(rows: list[list[str]], separator: str) -> str:
    """The decimal marks of a file, judged by a sample of its rows.

    "." allows only the point. ",." and ".," allow both, but refuse the second where it could
    be separating thousands, as in 1.234 among 0,5 and 2,75. "either" takes both as decimal.
    """
    if separator == ",":
        return "."
    telling = [cell.strip() for row in rows for cell in row if is_number(cell, "either")]
    telling = [text for text in telling if not _may_be_thousands(text)]
    commas, points = (any(mark in text for text in telling) for mark in ",.")
    if not commas and not points:  # then a mark that surely parts thousands points to the other
        points, commas = (_parts_thousands(mark, rows) for mark in ",.")
    if commas == points:
        return "either"
    return ",." if commas else ".,"


def _parts_thousands(mark: str, rows: list[list[str]]) -> bool:
    """Whether a column is like 12,500 and 20. As decimals, they would be 12,5 or else 20,000."""
    for column in zip(*rows):
        texts = [cell.strip().lstrip("+-") for cell in column]
        ends_in_zero = any(mark in x and x[-1] == "0" and _may_be_thousands(x) for x in texts)
        if ends_in_zero and any(text.isdigit() and text != "0" for text in texts):
            return True
    return False


def _with_decimal_point(text: str, marks: str) -> str:
    if marks != "either" and marks[1] in text and _may_be_thousands(text):
        raise ValueError(
            f"{brief(text)} may have a thousands separator, as other numbers suggest the decimal "
            f"mark {marks[0]!r}; save the file without thousands separators"
        )
    return text.replace(",", ".")


def _may_be_thousands(text: str) -> bool:
    left, _, right = text.lstrip("+-").replace(",", ".").partition(".")
    return len(right) == 3 and 1 <= len(left) <= 3 and (left + right).isdigit() and left[0] != "0"


def without_point_zero(text: str) -> str:
    """A whole number as it was before a gap in its column made pandas write it as a float.

    >>> [without_point_zero(text) for text in ("1970.0", "1.10", "007")]
    ['1970', '1.10', '007']
    """
    whole, _, fraction = text.replace(",", ".").partition(".")
    is_whole = whole.lstrip("-").isdigit() and set(fraction) == {"0"}
    return whole if is_whole and text[len(whole) :] != ",000" else text
