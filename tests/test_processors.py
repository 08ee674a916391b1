"""Vector code takes its widths from the processor, so compile it for others and check it again."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

CHECK = """
from fastpath import threads
from fastpath.geometry import processor

processor.REGISTER_BYTES, processor.TILE_VECTORS = {register_bytes}, {vectors}
threads.ROWS_PER_PIECE = 4000

import fastpath, refimpl
from tests.geometry import assert_close, two_matrices
from tests.twins import assert_twins

a, b = two_matrices("offset", 71, 83, 41, "{dtype}")
assert_close(fastpath.pairwise_distances(a, b), refimpl.pairwise_distances(a, b), {{}})
assert fastpath.nearest(a, b, 3).indices.tolist() == refimpl.nearest(a, b, 3).indices
short = a[:, :3], b[:71, :3]
assert_close(fastpath.paired_distances(*short), refimpl.paired_distances(*short), {{}})
flat = b.reshape(-1, 1)[:600], a.reshape(-1, 1)[:300]
for queries, points, k in [(a[:1], b, 3), (a[:9], b, 3), (a, b, 40), (*flat, 1)]:
    wanted = refimpl.nearest(queries, points, k).indices
    assert fastpath.nearest(queries, points, k).indices.tolist() == wanted
assert_twins("bootstrap", b.ravel() > b.mean(), b.ravel()[::-1], rounds=3)
"""


@pytest.mark.parametrize(
    ("register_bytes", "vectors", "dtype", "settings"),
    [
        (64, 4, "float32", {}),
        (32, 2, "float32", {}),
        (16, 4, "float64", {"NUMBA_CPU_NAME": "generic"}),
    ],
    ids=["512 bits", "256 bits", "128 bits without extensions"],
)
def test_another_width_stays_right_and_in_bounds(
    tmp_path, register_bytes, vectors, dtype, settings
):
    script = CHECK.format(register_bytes=register_bytes, vectors=vectors, dtype=dtype)
    settings = {
        **os.environ,
        **settings,
        "NUMBA_BOUNDSCHECK": "1",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    root = Path(__file__).parent.parent
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=root, env=settings, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
