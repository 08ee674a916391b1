"""Kernels that find the rows and cells of CSV text, as `refimpl.rows.data_rows` would."""

from __future__ import annotations

from fastpath.instructions import word_at

from .words import Pointer, Word, helper, places_of, trailing_zeros, word_before

FEED, RETURN, QUOTE, SPACE = b'\n\r" '
DOUBT = -1  # the reference may refuse this text, or read it in another way


def find_marks(text: Pointer, size: int, separator: int, marks: Pointer) -> int:
    """List where the separators, quotes and line ends are, and return how many."""
    count = at = 0
    while at < size:
        found = places_of(text, at, separator) | places_of(text, at, QUOTE)
        found |= places_of(text, at, FEED) | places_of(text, at, RETURN)
        while found:
            marks[count] = at + trailing_zeros(found)
            found &= found - Word(1)
            count += 1
        at += 64
    return count


def split(
    text: Pointer,
    marks: Pointer,
    mark_count: int,
    separator: int,
    header: Pointer,
    header_size: int,
    width: int,
    places: Pointer,
    spans: Pointer,
    lines: Pointer,
) -> int:
    """The number of rows in a text that ends a line, or DOUBT.

    Each row's start and stop go into `spans`, and those of its cell in column c go `places[c]`
    further on, unless that is 0. `lines` gets each row's line, and then the number of lines.
    """
    row = line = mark = at = 0
    while mark < mark_count:
        row_start, column, ending = at, 0, separator
        lines[row] = line
        while ending == separator:
            start, stop = at, marks[mark]
            end = stop
            if text[stop] == QUOTE:
                start, stop, mark, breaks = _cell_with_quotes(text, start, marks, mark, mark_count)
                if mark == DOUBT:
                    return DOUBT
                end, line = marks[mark], line + breaks
            if column >= width:
                if _after_spaces(text, start) < stop:
                    return DOUBT
            elif places[column]:
                place = places[column] + 2 * row
                spans[place], spans[place + 1] = start, stop
            ending, at, mark, column = text[end], end + 1, mark + 1, column + 1
        size = at - 1 - row_start
        if ending == RETURN and text[at] == FEED:
            at, mark = at + 1, mark + 1
        line += 1

        has_ink = _has_ink(text, row_start, row_start + size, separator)
        if has_ink == DOUBT or (has_ink and column < width):
            return DOUBT
        if has_ink and not _is_header(text, row_start, size, header, header_size):
            spans[2 * row], spans[2 * row + 1] = row_start, at
            row += 1
    lines[row] = line
    return row


@helper
def _cell_with_quotes(
    text: Pointer, start: int, marks: Pointer, mark: int, mark_count: int
) -> tuple[int, int, int, int]:
    """Where its text starts and stops, the mark that ends it or DOUBT, and its line breaks."""
    if _after_spaces(text, start) < marks[mark]:  # in mid-cell, a quote is like any letter
        while text[marks[mark]] == QUOTE:
            mark += 1
        return start, marks[mark], mark, 0
    start, mark, breaks = marks[mark] + 1, mark + 1, 0
    while mark < mark_count:
        at = marks[mark]
        mark += 1
        if text[at] != QUOTE:
            breaks += (text[at] == FEED) | ((text[at] == RETURN) & (text[at + 1] != FEED))
        elif text[at + 1] == QUOTE:
            mark += 1
        elif _after_spaces(text, at + 1) == marks[mark] and text[marks[mark]] != QUOTE:
            return start, at, mark, breaks
        else:
            break
    return start, start, DOUBT, 0


@helper
def _after_spaces(text: Pointer, at: int) -> int:
    while text[at] == SPACE:
        at += 1
    return at


@helper
def _has_ink(text: Pointer, at: int, stop: int, separator: int) -> int:
    """1 if some cell of a row surely holds more than white space, 0 if none does, or DOUBT."""
    verdict = 0
    while at < stop:
        byte = text[at]
        if byte != separator and byte != SPACE:
            if SPACE < byte < 0x80 and byte != QUOTE:
                return 1
            pair = 256 * byte + text[at + 1]  # Unicode's other spaces start with C2 or with these
            if byte > 0xC2 and pair != 0xE19A and pair >> 1 != 0xE280 >> 1 and pair != 0xE380:
                return 1
            verdict = DOUBT
        at += 1
    return verdict


@helper
def _is_header(text: Pointer, start: int, size: int, header: Pointer, header_size: int) -> bool:
    at = 0
    while at < size and word_before(text, start + at, start + size) == word_at(header, at):
        at += 8
    return at >= size and size == header_size


def undouble_quotes(text: Pointer, spans: Pointer, count: int) -> int:
    """Make each "" a " in the cells that were in quotes."""
    row = 0
    while row < count:
        at = to = spans[2 * row]
        if at and text[at - 1] == QUOTE and _may_have_quote(text, at, spans[2 * row + 1]):
            while at < spans[2 * row + 1]:
                byte = text[to] = text[at]
                at, to = at + 1 + (byte == QUOTE), to + 1
            spans[2 * row + 1] = to
        row += 1
    return 0


@helper
def _may_have_quote(text: Pointer, start: int, stop: int) -> bool:
    return start + trailing_zeros(places_of(text, start, QUOTE)) < stop
