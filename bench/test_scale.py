"""Rows in batches, and rows on a cluster of worker processes. The large jobs take minutes."""

import threading
from contextlib import contextmanager

import dask
import dask.array as da
import numpy as np
import psutil
import pytest
from distributed import Client, wait

import twinmetrics as tm
from twinmetrics.cluster.local import local_cluster

from .races import OURS, Race, calling, entries

PARTITION = 2_500_000
BYTES_PER_ROW = 16  # an int64 label and a float64 score
TRUE_AUC = 5 / 6  # of the scores below: the larger of two uniform draws against the smaller


def random_rows(count, seed):
    rng = np.random.default_rng(seed)
    truth, a, b = rng.integers(2, size=count), rng.random(count), rng.random(count)
    return truth, np.where(truth, np.maximum(a, b), np.minimum(a, b))


def lazy_rows(count, partition=PARTITION):
    parts = [dask.delayed(random_rows)(partition, seed) for seed in range(count // partition)]
    return tuple(
        da.concatenate([da.from_delayed(part[i], (partition,), dtype) for part in parts])
        for i, dtype in enumerate((np.int64, np.float64))
    )


@contextmanager
def warm_cluster(workers, memory_each):
    options = {"n_workers": workers, "threads_per_worker": 1, "memory_limit": memory_each}
    with local_cluster(**options) as cluster, Client(cluster) as client:
        tm.evaluate(*lazy_rows(6_000_000, 1_000_000))  # imports and compiles on the workers
        yield client


@pytest.fixture(scope="module")
def roomy_cluster():
    with warm_cluster(2, "6GB") as client:
        yield client


def in_batches(size):
    def make():
        truth, scores = random_rows(2_000_000, 0)
        return ([(truth[i : i + size], scores[i : i + size]) for i in range(0, len(truth), size)],)

    return make


def accumulated(batches):
    accumulator = tm.Accumulator()
    for batch in batches:
        accumulator.update(*batch)
    result = accumulator.evaluate()
    return result.roc_auc, result.average_precision


def concatenated(batches):
    from sklearn.metrics import average_precision_score, roc_auc_score

    columns = [np.concatenate(column) for column in zip(*batches)]
    return roc_auc_score(*columns), average_precision_score(*columns)


BATCH_RACES = [
    Race(
        f"Accumulator, 2M rows in batches of {size:,}",
        in_batches(size),
        {OURS: calling(accumulated), "scikit-learn": calling(concatenated)},
    )
    for size in (256, 50_000)
]


@entries(BATCH_RACES)
def test_batches(run_race, race, entrant):
    run_race(race, entrant)


def held_by_workers():
    columns = dask.persist(*lazy_rows(30_000_000))
    wait(columns)
    return columns


def gathered(*columns):
    from sklearn.metrics import roc_auc_score  # not at the top, which the workers import too

    return roc_auc_score(*dask.compute(*columns))


CLUSTER_RACES = [
    Race(
        "roc_auc on Dask, 30M",
        held_by_workers,
        {
            OURS: calling(tm.roc_auc),
            "gather, scikit-learn": calling(gathered),
        },
        target=5,
    )
]


@entries(CLUSTER_RACES)
def test_cluster(run_race, roomy_cluster, race, entrant):
    run_race(race, entrant)


@contextmanager
def watching_memory():
    """Note the most that this process, which is client and scheduler, grows, and a worker holds."""
    me, peaks, done = psutil.Process(), {}, threading.Event()
    before, workers = me.memory_info().rss, me.children()

    def watch():
        while not done.wait(0.05):
            sizes = [worker.memory_info().rss for worker in workers if worker.is_running()]
            now = {"client_growth_mb": me.memory_info().rss - before, "worker_mb": max(sizes)}
            peaks.update({name: max(peaks.get(name, 0), now[name] // 10**6) for name in now})

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peaks
    finally:
        done.set()
        watcher.join()


def measure_once(benchmark, capsys, client, columns):
    """The time includes drawing the rows. No worker may be restarted on the way."""
    workers = set(client.nthreads())
    with watching_memory() as peaks:
        auc = benchmark.pedantic(tm.roc_auc, columns, rounds=1)
    assert auc == pytest.approx(TRUE_AUC, abs=5e-4)
    assert set(client.nthreads()) == workers
    benchmark.extra_info.update(peaks)
    with capsys.disabled():
        print(f"\n{len(columns[0]):,} rows: {peaks}")


@pytest.mark.parametrize("rows", [30_000_000, 300_000_000], ids=["30M", "300M"])
def test_growth(benchmark, capsys, roomy_cluster, rows):
    benchmark.group = "roc_auc on Dask, as the rows grow"
    measure_once(benchmark, capsys, roomy_cluster, lazy_rows(rows))


@pytest.mark.parametrize("workers", [1, 2], ids=["one_worker", "two_workers"])
def test_three_times_the_memory(benchmark, capsys, workers):
    memory_each = 640_000_000
    benchmark.group = "roc_auc on Dask, beyond memory"
    with warm_cluster(workers, memory_each) as client:
        rows = 3 * workers * memory_each // BYTES_PER_ROW
        measure_once(benchmark, capsys, client, lazy_rows(rows, 2_000_000))
