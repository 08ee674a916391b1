"""The vector registers of the processor that numba compiles for, and the tile that fills them."""

import platform

from numba import config
from numba.core.codegen import get_host_cpu_features

_FEATURES = (get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES).split(
    ","
)
_IS_ARM = platform.machine().lower() in ("aarch64", "arm64")

REGISTER_BYTES = 64 if "+avx512f" in _FEATURES else 32 if "+avx" in _FEATURES else 16

# A tile's totals stay in registers, with a few to spare: 12 of 16, or 24 of 32.
TILE_ROWS = 6
TILE_VECTORS = 4 if REGISTER_BYTES == 64 or _IS_ARM else 2

# What a loop may read again and again: half of a small level-2 cache.
CACHE_BYTES = 1 << 18
