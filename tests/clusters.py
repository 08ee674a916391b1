"""A local cluster that shuffles even a few rows, and rows to run on it."""

import math

import numpy as np
import pytest

distributed = pytest.importorskip("distributed")

from twinmetrics.cluster import blocks, shuffle  # noqa: E402
from twinmetrics.cluster.local import local_cluster  # noqa: E402

ROWS = 6000


@pytest.fixture(scope="module")
def client():
    with local_cluster(n_workers=2) as cluster, distributed.Client(cluster) as client:
        client.run(setattr, blocks, "ROWS_PER_SAMPLE", 50)
        yield client


@pytest.fixture(autouse=True)
def several_ranges(client, monkeypatch):
    monkeypatch.setattr(shuffle, "ROWS_PER_RANGE", 1300)


def rows_that_are(kind):
    rng = np.random.default_rng(7)
    truth = (rng.random(ROWS) < 0.3).astype(np.int64)
    scores, order = rng.normal(size=ROWS) + truth, np.arange(ROWS)
    if kind == "sorted":
        order = scores.argsort()
    elif kind == "one class a partition":
        order = truth.argsort()
    elif kind == "40% tied":
        scores[rng.random(ROWS) < 0.4] = 0.25
    elif kind == "float32 probabilities":
        scores = (1 / (1 + np.exp(-scores))).astype(np.float32)
    elif kind == "infinities and zeros":
        scores = rng.choice([-math.inf, -0.0, 0.0, math.inf], ROWS)
    return truth[order], scores[order]
