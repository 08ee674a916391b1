"""The library on Dask. Every test here runs on worker processes, on loopback."""

import math
import os
import pickle
import signal
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fastpath
import twinmetrics as tm

from .clusters import ROWS, client, rows_that_are, several_ranges  # noqa: F401
from .twins import assert_same, outcome

distributed = pytest.importorskip("distributed")

import dask  # noqa: E402
import dask.array as da  # noqa: E402
import dask.dataframe as dd  # noqa: E402
import psutil  # noqa: E402

from twinmetrics.cluster import blocks, calls, shuffle  # noqa: E402

CHUNKS = (0, 1500, 1, 0, 2499, 2000, 0)


def spread_out(column, chunks=CHUNKS):
    return da.from_array(column, chunks=(chunks, *column.shape[1:]), asarray=False)


def assert_as_on_one_machine(name, *args, **kwargs):
    def lazy(value):
        return spread_out(value) if isinstance(value, np.ndarray) else value

    found = getattr(tm, name)(*map(lazy, args), **{key: lazy(kwargs[key]) for key in kwargs})
    assert_same(found, getattr(fastpath, name)(*args, **kwargs))


@pytest.mark.parametrize(
    "kind",
    [
        "sorted",
        "one class a partition",
        "40% tied",
        "float32 probabilities",
        "infinities and zeros",
    ],
)
def test_evaluate(kind):
    assert_as_on_one_machine("evaluate", *rows_that_are(kind))


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_weights_of_any_scale_with_a_partition_that_weighs_nothing(scale):
    truth, scores = rows_that_are("float32 probabilities")
    weights = np.random.default_rng(1).random(ROWS) * scale
    weights[:1500] = weights[scores > 0.7] = 0
    assert_as_on_one_machine("evaluate", truth, scores, sample_weight=weights, min_recall=1)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("roc_auc", {}),
        ("average_precision", {"pos_label": 0}),
        ("partial_auc", {"fpr": (0.1, 0.7)}),
        ("auc_interval", {"method": "wald"}),
        ("best_threshold", {"criterion": "mcc", "sample_weight": np.arange(ROWS) % 3}),
        ("confusion_at", {"threshold": 0.4}),
        ("log_loss", {}),
        ("brier_score", {}),
        ("rmse", {}),
        ("mae", {"sample_weight": np.arange(ROWS) % 3}),
    ],
)
def test_functions_of_scores(name, options):
    assert_as_on_one_machine(name, *rows_that_are("float32 probabilities"), **options)


@pytest.mark.parametrize(
    "name",
    [
        n
        for n, kinds in calls.OVER_ROWS.items()
        if kinds["y_true"] is kinds.get("y_pred") is blocks.labels
    ],
)
def test_functions_of_predicted_labels(name):
    truth, scores = rows_that_are("one class a partition")
    assert_as_on_one_machine(name, truth, scores > 0.5)


def test_many_classes():
    rng = np.random.default_rng(3)
    truth, predicted = np.sort(rng.choice(list("abcdefghijklmn"), (2, ROWS)))
    assert_as_on_one_machine("f1", truth, predicted, "macro")
    weights = rng.random(ROWS) * (truth != "n") * (predicted != "n")
    assert_as_on_one_machine("confusion_matrix", truth, predicted, sample_weight=weights)


def test_the_auc_is_the_same_to_the_last_bit():
    truth, scores = rows_that_are("40% tied")
    assert tm.roc_auc(spread_out(truth), spread_out(scores)) == tm.roc_auc(truth, scores)


def test_a_shuffle_in_stages(monkeypatch):
    monkeypatch.setattr(shuffle, "ROWS_PER_RANGE", 170)
    truth, scores = rows_that_are("any")
    lazy = (da.from_array(column, chunks=150) for column in (truth, scores))
    assert tm.roc_auc(*lazy) == tm.roc_auc(truth, scores)


def test_a_crowded_score_does_not_crowd_a_worker():
    from twinmetrics.cluster.columns import Table

    truth, scores = map(spread_out, rows_that_are("40% tied"))
    columns = Table({"y_true": truth, "y_score": scores}, calls.OVER_ROWS["roc_auc"]).columns()
    flags = columns["y_true"].meaning_that({1: True})
    ranges = dask.compute(*shuffle.by_range(flags, columns["y_score"], None))
    assert max(len(flags) for flags, _, _ in ranges) < 0.3 * ROWS


def test_columns_cut_differently_or_held_in_memory():
    truth, scores = rows_that_are("any")
    weights = [1.0, 2.0] * (ROWS // 2)
    series = dd.from_pandas(pd.Series(scores), npartitions=4)
    found = tm.roc_auc(spread_out(truth[:, None]), series, sample_weight=weights)
    assert found == tm.roc_auc(truth, scores, sample_weight=weights)


def test_series_of_unknown_length_are_computed_once(tmp_path):
    def noted(part):
        tempfile.mkdtemp(dir=tmp_path)
        return part

    truth, scores = rows_that_are("sorted")
    table = pd.DataFrame({"mail": np.where(truth, "spam", "ham"), "p": scores})
    lazy = dd.from_pandas(table, npartitions=5)
    lazy = lazy[lazy.p > 0].map_partitions(noted, meta=lazy._meta)
    table = table[table.p > 0]
    wanted = tm.evaluate(table.mail, table.p, pos_label="spam")
    assert_same(tm.evaluate(lazy.mail, lazy.p, pos_label="spam"), wanted)
    assert len(list(tmp_path.iterdir())) == 5


@pytest.mark.parametrize(
    ("name", "argument", "value"),
    [
        ("roc_auc", "y_score", math.nan),
        ("roc_auc", "y_score", None),
        ("roc_auc", "y_true", -1),
        ("evaluate", "y_true", None),
        ("average_precision", "sample_weight", -2.0),
        ("log_loss", "y_score", 1.5),
        ("confusion", "y_pred", 0.3),
        ("accuracy", "y_pred", 0.3),
    ],
)
def test_bad_input_names_its_partition_and_row(name, argument, value):
    truth, scores = rows_that_are("float32 probabilities")
    second = {"y_pred": truth} if argument == "y_pred" else {"y_score": scores}
    columns = {"y_true": truth, **second, "sample_weight": np.ones(ROWS)}
    columns[argument] = columns[argument].astype(object if value is None else type(value))
    columns[argument][[1510, 5000]] = value
    wanted = outcome(getattr(fastpath, name), **columns)
    error = outcome(getattr(tm, name), **{key: spread_out(c) for key, c in columns.items()})
    assert str(pickle.loads(pickle.dumps(error))) == f"partition 4, row 9: {wanted}"


def test_labels_are_checked_across_partitions():
    truth = spread_out(np.array(["ham", "spam", "eggs", "spam"]), (2, 2))
    with pytest.raises(ValueError, match=r"partition 1, row 0: y_true\[2\] is 'eggs': a third"):
        tm.roc_auc(truth, da.arange(4), pos_label="spam")


@pytest.mark.parametrize(
    ("truth", "scores", "options"),
    [
        ([], [], {}),
        ([1, 1], [0.1, 0.2], {}),
        ([0, 1], [0.1], {}),
        (["a", "b"], [0.1, 0.2], {}),
        ([0, 1], [0.1, 0.2], {"pos_label": 2}),
        ([0, 1], [0.1, 0.2], {"sample_weight": [0, 0]}),
        ([0, 1], [0.1, 0.2], {"sample_weight": [1, None]}),
        ([0, 1], [[0.1, 0.9], [0.2, 0.8]], {}),
    ],
)
def test_other_refusals_are_those_of_one_machine(truth, scores, options):
    wanted = outcome(fastpath.roc_auc, truth, scores, **options)
    lazy = (da.from_array(np.array(column), chunks=1) for column in (truth, scores))
    assert repr(outcome(tm.roc_auc, *lazy, **options)) == repr(wanted)


def test_a_bare_backend_does_not_gather(backend):
    x = da.ones(4).map_blocks(lambda _: 1 / 0, meta=np.empty(0))
    for call in (
        lambda: backend.roc_auc(x, x),
        lambda: backend.euclidean(x, x),
        lambda: backend.any_nan(x),
        lambda: backend.variance(x),
    ):
        with pytest.raises(TypeError, match="is on Dask"):
            call()


def test_what_cannot_run_distributed_says_so_and_computes_nothing():
    x = da.ones(4).map_blocks(lambda _: 1 / 0, meta=np.empty(0))
    for call in (
        lambda: tm.roc_curve(x, x),
        lambda: tm.median_absolute_deviation(x),
        lambda: tm.evaluate(x, x, rounds=10),
        lambda: tm.log_loss(x, da.stack([x, x], axis=1)),
        lambda: tm.nearest(x[:, None], [[1.0]], 1),
        lambda: tm.Accumulator().update(x, x),
    ):
        with pytest.raises(TypeError, match="cannot run distributed"):
            call()
    with pytest.raises(TypeError, match="must be a Dask array, series or data frame"):
        tm.mean(dask.delayed([1.0]))
    with pytest.raises(ValueError, match="level"):
        tm.auc_interval(x, x, level=2)


def test_a_lazy_threshold():
    scores = da.arange(4, chunks=2)
    assert tm.confusion_at([0, 1, 0, 1], scores, scores.mean()) == (1, 1, 1, 1)


@pytest.mark.parametrize("name", calls.OVER_ELEMENTS)
def test_scans(name):
    x = np.random.default_rng(5).normal(1e9, size=(9, 8))
    for nans in ([], [(7, 0), (5, 1), (4, 6)]):
        for position in nans:
            x[position] = math.nan
        for lazy in da.from_array(x, ((4, 0, 5), (3, 5))), dd.from_array(x, chunksize=4):
            assert_same(getattr(tm, name)(lazy), getattr(fastpath, name)(x))


def test_scans_of_a_constant_of_nothing_and_of_a_gap():
    assert tm.variance(da.full(1000, 0.1, chunks=70), ddof=1) == 0
    with pytest.raises(ValueError, match="x is empty"):
        tm.mean(da.ones(0))
    gap = spread_out(np.array([1.0, math.nan, 2.0, None]), (2, 2))
    assert tm.first_nan(gap) == (1,)
    with pytest.raises(ValueError, match=r"partition 1, row 1: x\[3\] is missing"):
        tm.count_nan(gap)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_nearest_with_ties_and_partitions_smaller_than_k(metric):
    points = np.random.default_rng(6).integers(-1, 2, (60, 2)).astype(float)
    lazy = da.from_array(points, ((0, 3, *[5] * 10, 0, 7), 1))
    for k in 7, 60:
        wanted = fastpath.nearest(points[:9], points, k, metric)
        assert_same(tm.nearest(points[:9], lazy, k, metric), wanted)


def test_nearest_refusals():
    points = np.ones((40, 2))
    with pytest.raises(ValueError) as refusal:
        tm.nearest([[0, 0]], dd.from_array(points, chunksize=9), 41)
    assert str(refusal.value) == str(outcome(fastpath.nearest, [[0, 0]], points, 41))
    points[[31, 38], 1] = math.nan
    with pytest.raises(ValueError, match=r"^partition 10, row 1: points\[31, 1\] is nan"):
        tm.nearest([[0, 0]], da.from_array(points, (3, 2)), 2)
    with pytest.raises(ValueError, match=r"^queries\[0, 0\] is nan"):
        tm.nearest([[math.nan, 0]], da.from_array(points, (3, 2)), 2)


def test_without_a_cluster_nothing_is_left_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with dask.config.set(scheduler="threads"):
        assert_as_on_one_machine("evaluate", *rows_that_are("40% tied"))
    assert not list(tmp_path.glob("twinmetrics-*"))


class KillsOnce(distributed.WorkerPlugin):
    """Kills the first worker to finish a task of some name, as the system would."""

    def __init__(self, task, marker):
        self.task, self.marker = task, marker

    def transition(self, key, start, finish, **_):
        if finish == "memory" and self.task in str(key):
            try:
                Path(self.marker).touch(exist_ok=False)
            except FileExistsError:
                return
            os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize("task", ["split-", "walk_range"])
def test_a_killed_worker_costs_only_time(tmp_path, task):
    running = distributed.get_client()
    running.wait_for_workers(2)
    running.register_plugin(KillsOnce(task, str(tmp_path / "killed")), name="kills")
    try:
        assert_as_on_one_machine("evaluate", *rows_that_are("40% tied"))
    finally:
        running.wait_for_workers(2)
        running.unregister_worker_plugin("kills")
    assert (tmp_path / "killed").exists()


def test_columns_of_parquet_files_and_of_a_join(tmp_path):
    truth, scores = rows_that_are("any")
    table = pd.DataFrame({"y": truth, "p": scores, "key": range(ROWS), "wide": "text" * 50})
    dd.from_pandas(table, npartitions=6).to_parquet(tmp_path)
    lazy, wanted = dd.read_parquet(tmp_path), tm.roc_auc(truth, scores)
    joined = lazy[["key", "y"]].merge(lazy[["key", "p"]], on="key")
    assert tm.roc_auc(lazy.y, lazy.p) == tm.roc_auc(joined.y, joined.p) == wanted
    assert tm.roc_auc(lazy.y, dd.from_pandas(table, npartitions=6).p) == wanted
    with pytest.raises(ValueError, match="y_true has 6000 rows but y_score has"):
        tm.roc_auc(lazy.y, lazy.p[lazy.p > 0])


def test_a_local_cluster_listens_only_on_loopback():
    me = psutil.Process()
    sockets = [s for process in (me, *me.children()) for s in process.net_connections()]
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
