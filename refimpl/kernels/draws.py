"""Random draws from a counter: draw number n depends on nothing but the stream and n.

That is what lets the twin make the same draws in any order, on any number of threads.
The mixing function is SplitMix64's (Steele, Lea and Flood, 2014).
"""

from __future__ import annotations

_WORD = 2**64


def draw(stream: int, counter: int) -> int:
    """64 random bits. A draw also serves as the stream of further draws.

    >>> hex(draw(0, 0))
    '0xe220a8397b1dcdaf'
    """
    bits = (stream + (counter + 1) * 0x9E3779B97F4A7C15) % _WORD
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % _WORD
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % _WORD
    return bits ^ bits >> 31


def draw_below(stream: int, counter: int, bound: int) -> int:
    """A random whole number from 0 to bound - 1."""
    return draw(stream, counter) * bound // _WORD
