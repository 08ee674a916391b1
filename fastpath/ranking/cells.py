"""Cut the range of keys into cells that each hold about one key of a sample.

The sample's range is cut into equal zones, and each zone into cells, more if it is busy. So a
key's cell is one look-up away, and a higher key never has a lower cell.
"""

from typing import NamedTuple

import numpy as np

from ..instructions import bit_length, larger, smaller
from ..jit import Array, helper, kernel
from .keys import key_of

_ZONE_BITS = 12


class Cells(NamedTuple):
    low: np.uint64  # the sample's lowest key
    high: np.uint64
    zone_shift: np.uint64
    zones: Array  # for each, a number to add, and in the last six bits a shift


def draw_cells(sample: Array) -> tuple[Cells, Array]:
    """The cells for some scores, and how many of those lie before each cell and in all."""
    zones = np.zeros(1 << min(_ZONE_BITS, len(sample).bit_length() + 4), np.int64)
    before = np.zeros(len(zones) + 2 * len(sample) + 1, np.uint32)
    *limits, count = _draw_cells(sample, zones, before)
    low, high, zone_shift = map(np.uint64, limits)
    return Cells(low, high, zone_shift, zones), before[: count + 1]


@kernel(inline=True)
def offset_of(key: np.uint64, low: np.uint64, high: np.uint64) -> np.uint64:
    return smaller(larger(key, low), high) - low


@helper
def cell_at(offset: np.uint64, zone_shift: np.uint64, zones: Array) -> np.uint64:
    zone = zones[offset >> zone_shift]
    return np.uint64(zone >> 6) + (offset >> np.uint64(zone & 63))


@kernel
def _draw_cells(sample: Array, zones: Array, before: Array) -> tuple:
    low = high = key_of(sample[0])[0]
    for i in range(len(sample)):
        key = key_of(sample[i])[0]
        low, high = smaller(low, key), larger(high, key)
    zone_shift = np.uint64(
        larger(0, bit_length(high - low) - bit_length(np.uint64(len(zones) - 1)))
    )

    for i in range(len(sample)):
        zones[(key_of(sample[i])[0] - low) >> zone_shift] += 1
    cells = np.int64(0)
    for zone in range(np.int64((high - low) >> zone_shift) + 1):
        cell_bits = smaller(np.int64(zone_shift), bit_length(np.uint64(zones[zone])))
        zones[zone] = (cells - (zone << cell_bits)) << 6 | (np.int64(zone_shift) - cell_bits)
        cells += 1 << cell_bits

    for i in range(len(sample)):
        before[cell_at(key_of(sample[i])[0] - low, zone_shift, zones)] += 1
    seen = 0
    for cell in range(cells + 1):
        before[cell], seen = seen, seen + before[cell]
    return low, high, zone_shift, cells
