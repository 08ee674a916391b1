import math
import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier

import fastpath
import refimpl
from fastpath import threads
from fastpath.geometry import copies, glance, heaps, rounded, selection, shortlist, tree

from .geometry import (
    KINDS,
    METRICS,
    assert_close,
    cases,
    fewer_examples,
    larger_cases,
    pair_by_pair,
    two_matrices,
)
from .twins import assert_same, assert_twins, outcome

each_metric = pytest.mark.parametrize("options", METRICS.values(), ids=METRICS)
each_type = pytest.mark.parametrize("dtype", ["float32", "float64"])
each_kind = pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "nan"])


def test_ties_go_to_the_lowest_index(backend):
    points = [[1, 0], [0, 1], [-1, 0], [0, -1], [0.5, 0], [1, 0]]
    found = backend.nearest([[0, 0]], points, k=3)
    assert_same(
        pickle.loads(pickle.dumps(found)), refimpl.Neighbours([[4, 0, 1]], [[0.5, 1.0, 1.0]])
    )


def test_an_undefined_distance_comes_last(backend):
    found = backend.nearest([[1, 0]], [[0, 0], [-1, 0], [2, 0]], 3, "cosine")
    assert_same(found, refimpl.Neighbours([[2, 1, 0]], [[0.0, 2.0, math.nan]]))


@fewer_examples
@given(case=cases(), options=st.sampled_from(list(METRICS.values())), k=st.integers(0, 9))
def test_twins(pieces, case, options, k):
    queries, points = two_matrices(*case)
    wanted = outcome(refimpl.nearest, queries, points, k, **options)
    if isinstance(wanted, Exception):
        assert_twins("nearest", queries, points, k, **options)
        return
    indices, distances = fastpath.nearest(queries, points, k, **options)
    assert_close(distances, wanted.distances, options)
    # Neighbours may swap only where their distances agree.
    every = np.array(refimpl.pairwise_distances(queries, points, **options))
    assert_close(np.take_along_axis(every, indices, 1), wanted.distances, options)
    assert all(len(set(row)) == k for row in indices.tolist())


def assert_finds_what_a_full_sort_does(queries, points, k, options):
    indices, distances = fastpath.nearest(queries, points, k, **options)
    every = pair_by_pair(queries, points, options)
    np.testing.assert_array_equal(indices, every.argsort(kind="stable")[:, :k])
    wanted = np.take_along_axis(every, indices, 1).astype(distances.dtype)
    np.testing.assert_array_equal(distances, wanted)
    alone = fastpath.nearest(queries[-1:], points, k, **options)
    np.testing.assert_array_equal(alone.indices, indices[-1:])
    np.testing.assert_array_equal(alone.distances, distances[-1:])


@fewer_examples
@given(
    case=larger_cases(),
    options=st.sampled_from(list(METRICS.values())),
    k=st.sampled_from([1, 2, 6, 32, 33, 200]),
)
def test_every_method_finds_what_a_full_sort_does(case, options, k):
    queries, points = two_matrices(*case)
    assert_finds_what_a_full_sort_does(queries, points, min(k, len(points)), options)


@each_metric
@each_type
@each_kind
@pytest.mark.parametrize("depth", [3, 21])
def test_the_sieve_drops_no_neighbour(monkeypatch, options, dtype, kind, depth):
    monkeypatch.setattr(shortlist, "LEAST_QUERIES", 99)
    assert_finds_what_a_full_sort_does(*two_matrices(kind, 19, 701, depth, dtype), 5, options)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("kind", ["normal", "ties", "clusters", "repeats", "sorted"])
def test_many_slabs_on_threads(metric, kind):
    queries, points = two_matrices(kind, 37, 20_011, 33, "float32")
    assert_finds_what_a_full_sort_does(queries, points, 12, METRICS[metric])


@pytest.mark.parametrize(
    ("metric", "dtype"), [("euclidean", "f4"), ("cosine", "f4"), ("cosine", "f8"), ("p=200", "f8")]
)
@each_kind
def test_the_shortlist_drops_no_neighbour(monkeypatch, metric, dtype, kind):
    monkeypatch.setattr(shortlist, "LEAST_QUERIES", 2)
    for count, points_count, k in [(67, 23, 1), (9, 41, 7), (3, 32, 32)]:
        queries, points = two_matrices(kind, count, points_count, 5, dtype)
        assert shortlist.suits(queries, points, k)
        assert_finds_what_a_full_sort_does(queries, points, k, METRICS[metric])


@pytest.mark.parametrize("size", [3e38, 1e-45])
def test_the_shortlist_beyond_float32(size):
    queries, points = (np.sign(x) * np.float32(size) for x in two_matrices("ties", 70, 30, 5, "f4"))
    assert_finds_what_a_full_sort_does(queries, points, 4, {})


@each_metric
@each_type
@each_kind
def test_a_selection_drops_no_neighbour(options, dtype, kind):
    for count, points_count, depth, k in [(21, 301, 9, 40), (2, 901, 2, 500), (5, 70, 33, 70)]:
        queries, points = two_matrices(kind, count, points_count, depth, dtype)
        assert selection.suits(points, k)
        assert_finds_what_a_full_sort_does(queries, points, k, options)


@pytest.mark.parametrize("size", [3e38, 1e-45])
def test_a_selection_beyond_float32(size):
    queries, points = (np.sign(x) * np.float32(size) for x in two_matrices("ties", 9, 99, 5, "f4"))
    assert_finds_what_a_full_sort_does(queries, points, 40, {})


@pytest.mark.parametrize("spread", [1, 50, 3000, 2**40])
def test_keys_that_differ_only_in_their_last_bits_are_sorted(spread):
    rng = np.random.default_rng(0)
    keys, indices = 2**61 + rng.integers(spread, size=(3, 200)), rng.permutation(600).reshape(3, -1)
    drained = np.empty((2, 3, 200), np.int64)
    heaps.drain(np.stack([keys, indices], axis=2), *drained)
    order = np.lexsort((indices, keys))
    assert (drained == [np.take_along_axis(x, order, 1) for x in (indices, keys)]).all()


@pytest.mark.parametrize("depth", [3, 21])
def test_zero_rows_fill_the_places_that_are_left(depth):
    queries, points = two_matrices("zero rows", 9, 2000, depth, "float32")
    points[np.arange(2000) % 200 > 0] = 0
    assert_finds_what_a_full_sort_does(queries, points, 12, METRICS["cosine"])


@pytest.mark.parametrize(("metric", "dtype"), [("euclidean", "f4"), ("chebyshev", "f8")])
@each_kind
@pytest.mark.parametrize("depth", [16, 21, 63])
def test_a_glance_drops_no_neighbour(monkeypatch, metric, dtype, kind, depth):
    monkeypatch.setattr(threads, "ROWS_PER_PIECE", 9000)
    monkeypatch.setattr(selection, "suits", lambda points, k: False)
    queries, points = two_matrices(kind, 3, 701, depth, dtype)
    assert glance.suits(queries, None)
    assert_finds_what_a_full_sort_does(queries, points, 40, METRICS[metric])


def test_only_late_copies_are_dropped():
    rng = np.random.default_rng(0)
    kinds, indices = rng.integers(90, size=400), rng.permutation(400)
    points = rng.normal(size=(90, 3))[kinds]
    points.setflags(write=False)
    keep = copies.among_first(3, points, indices)
    earlier = ((kinds == kinds[:, None]) & (indices < indices[:, None])).sum(axis=1)
    assert keep[earlier < 3].all()
    assert keep[earlier >= 3].mean() < 0.2


@pytest.mark.parametrize("metric", ["euclidean", "chebyshev", "p=200"])
@each_kind
@pytest.mark.parametrize(("count", "depth", "k"), [(701, 1, 15), (300, 3, 2), (1900, 3, 40)])
def test_the_tree_drops_no_neighbour(monkeypatch, pieces, metric, kind, count, depth, k):
    monkeypatch.setattr(tree, "LEAST_QUERIES", 2)
    queries, points = two_matrices(kind, 7, count, depth, "float32" if k == 2 else "float64")
    assert tree.suits(queries, points, k, None) == (kind != "infinite")
    assert_finds_what_a_full_sort_does(queries, points, k, METRICS[metric])


def test_powers_at_the_edge_of_overflow():
    points = np.linspace(1.7e308, 1.3e308, 999)[:, None] ** (1 / 200)
    assert_finds_what_a_full_sort_does(np.zeros((9, 1)), points, 3, METRICS["p=200"])


@pytest.mark.parametrize("depth", [8, 9, 100, 5000])
def test_rounded_rows_give_a_floor_that_is_close(depth):
    # Equal coordinates all round the same way, which is the worst case.
    rng = np.random.default_rng(0)
    rows = np.vstack([rng.normal(size=(20, depth)), rng.normal(size=(20, 1)) * np.ones(depth)])
    words = rounded.rounded(rows, np.zeros(depth), False)
    steps = words.view(np.int16)[:, :depth].astype(np.int64)
    lengths, squares = words.view(np.float32)[:, -2:].T.astype(float)
    floors = squares[:, None] + squares - np.outer(lengths, lengths) * (steps @ steps.T)
    slack = (fastpath.pairwise_distances(rows) ** 2 - floors) / (squares[:, None] + squares)
    assert slack.min() > 1e-6 and slack.max() < 0.005


@each_metric
@pytest.mark.parametrize(("count", "k"), [(1, 2), (40, 2), (1, 900)])
@pytest.mark.parametrize("coordinate", [0, 1])
def test_a_nan_far_into_the_points_is_named(options, count, k, coordinate):
    points = np.ones((9000, 16))
    points[8765, 3] = np.nan
    with pytest.raises(ValueError, match=r"points\[8765, 3\] is nan"):
        fastpath.nearest(np.full((count, 16), float(coordinate)), points, k, **options)


@pytest.mark.parametrize("name", ["queries", "points"])
def test_a_nan_among_many_queries_or_few_points_is_named(name):
    rows = {"queries": np.ones((9000, 16)), "points": np.ones((90, 16))}
    rows[name][-1, 3] = np.nan
    with pytest.raises(ValueError, match=rf"{name}\[{len(rows[name]) - 1}, 3\] is nan"):
        fastpath.nearest(**rows, k=2)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (([[0.5]], [[0], [2]], 3), "at most the number of points, 2"),
        (([[0.5]], [[0], [2]], 0), "k must be at least 1"),
        (([[0.5]], [[0], [2]], 1.0), "k must be a whole number"),
        (([[0], [math.nan]], [[math.nan]], 1), "queries[1, 0] is nan"),
        (([[0, 1]], [[0]], 1), "the rows of queries have 2 coordinates"),
        (([0, 1], [[0, 1]], 1), "pass [queries] for one vector"),
    ],
)
def test_refusals(args, words):
    assert words in str(assert_twins("nearest", *args))


def test_a_result_beyond_memory_is_refused():
    points = np.ones((700_000, 1))
    with pytest.raises(ValueError, match="does not fit in memory: lower k"):
        fastpath.nearest(points, points, len(points))


def test_memory_stays_below_the_size_of_the_points():
    points = np.asfortranarray(
        np.random.default_rng(0).integers(256, size=(400_000, 64), dtype="u1")
    )
    fastpath.nearest(points[:64], points[:5000], 3)
    tracemalloc.start()
    fastpath.nearest(points[:64], points, 3)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4e6 * threads.thread_count() + 1e6


def test_float64_holds_what_float32_cannot():
    points = np.array([[3e38], [-3e38]], "f4")
    assert assert_twins("nearest", points, points, 2).distances[0][1] == pytest.approx(6e38)


def test_scores_match_scikit_learn(backend):
    queries, points = two_matrices("normal", 15, 60, 4, "float64")
    labels = np.random.default_rng(1).choice(["dog", "cat", "eel"], 60)
    classifier = KNeighborsClassifier(7).fit(points, labels)
    classes, scores = backend.knn_scores(queries, points, labels, 7)
    assert classes == ("cat", "dog", "eel")
    np.testing.assert_array_equal(scores, classifier.predict_proba(queries))


@given(
    labels=st.lists(st.sampled_from([0, 2, "a", "b", 1.5]), min_size=1, max_size=12),
    k=st.integers(1, 5),
    metric=st.sampled_from(["euclidean", "manhattan"]),
)
def test_score_twins(labels, k, metric):
    queries, points = two_matrices("ties", 5, len(labels), 2, "float64")
    assert_twins("knn_scores", queries, points, labels, k, metric)


def test_a_query_without_a_direction_has_no_scores():
    scores = assert_twins(
        "knn_scores", [[0, 0], [1, 0]], [[1, 0], [0, 1]], ["a", "b"], 1, "cosine"
    ).scores
    assert_same(scores, [[math.nan, math.nan], [1.0, 0.0]])


def test_each_point_needs_a_label():
    assert "points has 2 rows but labels has 1" in str(
        assert_twins("knn_scores", [[0]], [[0], [1]], [1], 1)
    )
    assert "labels[1] is missing" in str(
        assert_twins("knn_scores", [[0]], [[0], [1]], [1, None], 1)
    )
