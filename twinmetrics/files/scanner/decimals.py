"""The kernel that reads plainly written numbers, to the same bits as Python's `float`."""

from __future__ import annotations

import math

import numpy as np

from fastpath.instructions import bit_length, high_product, prefetch, word_at

from .words import Pointer, Word, each_byte, helper, trailing_zeros

SPACE, PLUS, MINUS, ZERO, LETTER_E = b" +-0e"
_AHEAD = 8
_LOWER_CASE = 0x20
_MOST_DIGITS = 19  # that a word is sure to hold
_LEAST_POWER, _MOST_POWER = -300, 280  # between which no result is subnormal or infinite
_ZEROS, _PAST_NINE, _TOP_BITS = each_byte(ZERO), each_byte(0x80 - 10), each_byte(0x80)


def _power_of_ten(power: int) -> tuple[int, int, float]:
    """10^power as a binary fraction of two words, rounded down, times a power of two."""
    top, bottom = 10 ** max(power, 0), 10 ** max(-power, 0)
    exponent = top.bit_length() - bottom.bit_length() + (power >= 0)
    fraction = (top << 1200) // (bottom << (1200 - 128 + exponent))
    return *divmod(fraction, 2**64), 2.0**exponent


_UPPER, _LOWER, _TWOS = map(
    np.array, zip(*map(_power_of_ten, range(_LEAST_POWER, _MOST_POWER + 1))), "QQd"
)
_TENS = 10 ** np.arange(9, dtype=Word)
_FLOAT_TENS = np.array([float(10**power) for power in range(23)])


def read(
    text: Pointer, spans: Pointer, count: int, point: int, other_point: int, numbers: Pointer
) -> int:
    """Each cell's number, or NaN where the reference must decide."""
    row = 0
    while row < count:
        prefetch(text, spans[2 * min(row + _AHEAD, count - 1)])  # wide rows lie far apart
        numbers[row] = _number(text, spans[2 * row], spans[2 * row + 1], point, other_point)
        row += 1
    return 0


@helper
def _number(text: Pointer, at: int, stop: int, point: int, other_point: int) -> float:
    while at < stop and text[at] == SPACE:
        at += 1
    while at < stop and text[stop - 1] == SPACE:
        stop -= 1
    sign, start = _sign(text, at)
    digits, at = _digits(text, start, stop, Word(0))
    length, power = at - start, 0
    if at < stop and (text[at] == point or text[at] == other_point):
        digits, end = _digits(text, at + 1, stop, digits)
        power, at = at + 1 - end, end
        length -= power
    dropped = 0
    if length > _MOST_DIGITS:
        digits, dropped = _leading_digits(text, start, at)
    if at < stop and text[at] | _LOWER_CASE == LETTER_E:
        direction, start = _sign(text, at + 1)
        exponent, at = _digits(text, start, stop, Word(0))
        if not 0 < at - start < 5:
            return math.nan
        power += direction * np.int64(exponent)
    power += dropped
    if length == 0 or at != stop or not _LEAST_POWER <= power <= _MOST_POWER:
        return math.nan
    if length <= 15 and -22 <= power < 0:  # both are floats exactly, so this rounds only once
        return sign * (np.int64(digits) / _FLOAT_TENS[Word(-power)])
    if (power == 0 and not dropped) or not digits:
        return sign * np.float64(digits)
    number = _scaled(digits, power)
    if dropped and number != _scaled(digits + Word(1), power):
        return math.nan
    return sign * number


@helper
def _sign(text: Pointer, at: int) -> tuple[int, int]:
    is_minus = text[at] == MINUS
    return 1 - 2 * is_minus, at + (is_minus | (text[at] == PLUS))


@helper
def _digits(text: Pointer, at: int, stop: int, value: Word) -> tuple[Word, int]:
    """A value with a run of digits appended, eight at a time, and where the run ends."""
    while True:
        word = word_at(text, at) ^ _ZEROS
        others = ((word + _PAST_NINE) | word) & _TOP_BITS
        if others or at + 8 > stop:
            break
        value, at = value * Word(10**8) + _eight_digits(word), at + 8
    count = max(0, min(trailing_zeros(others) >> 3, stop - at))
    half = Word(32 - 4 * count)  # a shift by all 64 bits at once is undefined
    return value * _TENS[Word(count)] + _eight_digits(word << half << half), at + count


@helper
def _eight_digits(word: Word) -> Word:
    word = (word * Word(10) + (word >> Word(8))) & Word(0x00FF00FF00FF00FF)
    word = (word * Word(100) + (word >> Word(16))) & Word(0x0000FFFF0000FFFF)
    return (word * Word(10_000) + (word >> Word(32))) & Word(0x00000000FFFFFFFF)


@helper
def _leading_digits(text: Pointer, at: int, stop: int) -> tuple[Word, int]:
    """As many digits as fit in a word, passing over the point, and how many more there are."""
    value, dropped = Word(0), 0
    while at < stop:
        if text[at] >= ZERO:
            if value < Word(10 ** (_MOST_DIGITS - 1)):
                value = value * Word(10) + Word(text[at] - ZERO)
            else:
                dropped += 1
        at += 1
    return value, dropped


@helper
def _scaled(digits: Word, power: int) -> float:
    """digits × 10^power, or NaN if that is too near a tie to round: Eisel and Lemire's method."""
    shift, entry = 64 - bit_length(digits), Word(power - _LEAST_POWER)
    digits <<= Word(shift)
    carried = high_product(digits, _LOWER[entry])
    low = digits * _UPPER[entry] + carried
    high = high_product(digits, _UPPER[entry]) + Word(low < carried)
    # The exact product is less than 2 above these two words. An odd last bit stands for a fraction.
    least = np.float64(high | Word(low != Word(0)))
    most = np.float64((high + Word(low >= ~Word(1))) | Word(1))
    if least != most:
        return math.nan
    return least * 2.0**-63 * np.float64(Word(1) << Word(63 - shift)) * _TWOS[entry]
