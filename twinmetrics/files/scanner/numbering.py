"""Kernels that tell which cells are alike, and which pairs of them have been seen."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastpath.instructions import high_product, prefetch

from .words import Pointer, Word, helper, word_before

_MIX = Word(0x9E3779B97F4A7C15)
_HALF, _LOWER_HALF = Word(32), Word(2**32 - 1)
_AHEAD = 12  # rows, which is about as long as memory takes to answer


def digest(text: Pointer, spans: Pointer, count: int, digests: Pointer) -> int:
    """A hash of 32 bits for each cell."""
    row = 0
    while row < count:
        at, stop = spans[2 * row], spans[2 * row + 1]
        mixed = Word(stop - at) * _MIX
        while at < stop:
            mixed ^= word_before(text, at, stop)
            mixed = high_product(mixed, _MIX) ^ (mixed * _MIX)
            at += 8
        digests[row] = (mixed * _MIX) >> _HALF
        row += 1
    return 0


def number(
    text: Pointer,
    spans: Pointer,
    count: int,
    digests: Pointer,
    row: int,
    slots: Pointer,
    slot_count: int,
    store: Pointer,
    store_size: int,
    codes: Pointer,
) -> int:
    """Number the cells from `row` on, in order of appearance. Returns the row that found no room.

    The store starts with the number of its words in use and of its texts. Each text then has a
    word for its number and size, and its bytes. A slot is 0, or a digest and a place in the store.
    """
    while row < count:
        if slot_count > 1 << 14 and row + 2 * _AHEAD < count:
            prefetch(slots, _home(digests[row + 2 * _AHEAD], slot_count))
            prefetch(store, slots[_home(digests[row + _AHEAD], slot_count)] & _LOWER_HALF)
        start, stop, tag = spans[2 * row], spans[2 * row + 1], Word(digests[row])
        slot = _home(tag, slot_count)
        place = slots[slot] & _LOWER_HALF
        while place and not (
            slots[slot] >> _HALF == tag and _is_at(store, place, text, start, stop)
        ):
            slot = (slot + 1) & (slot_count - 1)
            place = slots[slot] & _LOWER_HALF
        if not place:
            place, known = store[0], store[1]
            to = place + Word(1)
            if to + Word((stop - start + 7) >> 3) > Word(store_size) or known > Word(
                slot_count >> 1
            ):
                break
            slots[slot], store[place] = tag << _HALF | place, known << _HALF | Word(stop - start)
            while start < stop:
                store[to] = word_before(text, start, stop)
                start, to = start + 8, to + Word(1)
            store[0], store[1] = to, known + Word(1)
        codes[row] = store[place] >> _HALF
        row += 1
    return row


@helper
def _home(tag: Word, slot_count: int) -> Any:
    """Slots are in the order of the digests, so that moving to more of them misses no cache."""
    return np.int64((Word(tag) * Word(slot_count)) >> _HALF)


@helper
def _is_at(store: Pointer, place: Word, text: Pointer, at: int, stop: int) -> bool:
    unlike = (store[place] & _LOWER_HALF) ^ Word(stop - at)
    while at < stop and not unlike:
        place += Word(1)
        unlike = store[place] ^ word_before(text, at, stop)
        at += 8
    return not unlike


def move_slots(old: Pointer, old_count: int, slots: Pointer, slot_count: int) -> int:
    index = 0
    while index < old_count:
        if old[index]:
            slot = _home(old[index] >> _HALF, slot_count)
            while slots[slot]:
                slot = (slot + 1) & (slot_count - 1)
            slots[slot] = old[index]
        index += 1
    return 0


def tick_pairs(
    groups: Pointer,
    values: Pointer,
    count: int,
    ticks: Pointer,
    words: int,
    sizes: Pointer,
    others: Pointer,
) -> int:
    """Set the group's bit among the value's words, and count it in `sizes` if it is new.

    Pairs whose group has no bit are listed, and their number returned.
    """
    row = listed = 0
    while row < count:
        prefetch(ticks, values[min(row + 2 * _AHEAD, count - 1)] * words)
        group, value = groups[row], values[row]
        if value and group < 64 * words:
            place, bit = value * words + (group >> 6), Word(1) << Word(group & 63)
            sizes[group] += not ticks[place] & bit
            ticks[place] |= bit
        elif value:
            others[listed] = np.int64(group) << 32 | value
            listed += 1
        row += 1
    return listed
