import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastpath
import refimpl
import twinmetrics
from fastpath.batches import joined, split
from refimpl import streaming

from .twins import assert_same, outcome

SCORES = st.sampled_from([-math.inf, -2.5, -0.0, 0.0, 0.25, 0.5, 1.0, math.inf]) | st.floats(0, 1)
WEIGHTS = st.sampled_from([0.0, 1.0, 2.0, 0.375, 7.0])


@st.composite
def batches(draw, weighted=True):
    size = draw(st.integers(0, 12))
    flags, scores, weights = (
        st.lists(kind, min_size=size, max_size=size) for kind in (st.booleans(), SCORES, WEIGHTS)
    )
    return draw(flags), draw(scores), draw(st.none() | weights) if weighted else None


def filled(package, some_batches, pos_label=None):
    accumulator = package.Accumulator(pos_label)
    for batch in some_batches:
        accumulator.update(*batch)
    return accumulator


@pytest.fixture(params=[refimpl, fastpath, twinmetrics], ids=lambda package: package.__name__)
def package(request):
    return request.param


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(streaming, "LEAST_BACKLOG", 70)


@pytest.mark.parametrize("weighted", [False, True])
@given(data=st.data())
def test_batches_and_merges_give_the_answer_of_all_rows(backend, eager, weighted, data):
    left, right = (data.draw(st.lists(batches(weighted), max_size=5)) for _ in range(2))
    rows = [batch for batch in left + right if batch[0]] + [([True], [0.5], None)]
    flags, scores, weights = (None if c is None else c.tolist() for c in joined(rows))
    wanted = outcome(refimpl.evaluate, flags, scores, sample_weight=weights)
    other = fastpath if backend is refimpl else refimpl
    accumulator = filled(backend, left).merge(filled(other, [*right, rows[-1]]))
    found = outcome(pickle.loads(pickle.dumps(accumulator)).evaluate)
    if isinstance(wanted, Exception):
        assert str(found) == str(wanted)
    else:
        assert_same(found, wanted, near=1e-15)


@given(st.lists(batches(), min_size=1, max_size=5))
def test_condensing_is_twinned(pieces, some_batches):
    wanted = refimpl.kernels.streaming.condense(some_batches)
    assert_same(fastpath.kernels.streaming.condense(some_batches), wanted, rel=0)


@given(batches(), st.sets(SCORES, max_size=9))
def test_a_split_gives_each_row_to_its_range(batch, bounds):
    flags, scores, weights = fastpath.kernels.streaming.copy(*batch)
    bounds = np.array(sorted(bounds))
    ranges = bounds.searchsorted(scores, side="right")
    for i, part in enumerate(split(flags, scores, weights, bounds)):
        wanted = [None if c is None else c[ranges == i] for c in (flags, scores, weights)]
        assert_same(list(part), wanted, rel=0)


@pytest.mark.parametrize("options", [{}, {"threshold": 0.3}, {"cost_fn": 4}, {"min_recall": 0.9}])
def test_many_float32_batches_with_evaluations_between(options):
    rng = np.random.default_rng(1)
    truth = rng.random(300_000) < 0.2
    scores = (rng.normal(size=len(truth)) + truth).astype(np.float32)
    accumulator = twinmetrics.Accumulator()
    for start in range(0, len(truth), 1000):
        accumulator.update(truth[start : start + 1000], scores[start : start + 1000])
        if start % 100_000 == 0:
            accumulator.evaluate()
    assert_same(accumulator.evaluate(**options), twinmetrics.evaluate(truth, scores, **options))


def test_memory_follows_the_distinct_scores(package, monkeypatch):
    monkeypatch.setattr(streaming, "LEAST_BACKLOG", 1000)
    batch = np.arange(200) % 2, np.arange(200) % 25 / 25
    assert len(pickle.dumps(filled(package, [batch] * 500))) < 20_000


def test_each_row_is_condensed_only_a_few_times(monkeypatch, eager):
    sizes, condense = [], refimpl.kernels.streaming.condense

    def counting(some_batches):
        sizes.extend(len(flags) for flags, _, _ in some_batches)
        return condense(some_batches)

    monkeypatch.setattr(refimpl.kernels.streaming, "condense", counting)
    filled(refimpl, [([1] * 50, list(range(start, start + 50))) for start in range(0, 50_000, 50)])
    assert sum(sizes) < 4 * 50_000


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        (([1, 0], [0.5, math.nan]), r"y_score\[1\] is nan"),
        (([1, -1], [0.5, 0.5]), r"y_true\[1\] is -1: a third label"),
        (([1, None], [0.5, 0.5]), r"y_true\[1\] is missing"),
        (([1, 0], [0.5]), "y_true has 2 rows but y_score has 1"),
        (([], [0.5]), "y_true has 0 rows but y_score has 1"),
        (([1, 0], [0.5, 0.5], [1, -1]), r"sample_weight\[1\] is -1"),
    ],
)
def test_a_refused_batch_changes_nothing(package, batch, message):
    accumulator = filled(package, [([0, 1], [0.2, 0.7])])
    before = pickle.dumps(accumulator)
    with pytest.raises(ValueError, match=message):
        accumulator.update(*batch)
    assert pickle.dumps(accumulator) == before


def test_a_refused_batch_does_not_fix_the_negative_label(package):
    accumulator = package.Accumulator(pos_label="spam")
    with pytest.raises(ValueError, match="nan"):
        accumulator.update(["eggs"], [math.nan])
    accumulator.update(["ham", "spam"], [0.1, 0.9])
    assert accumulator.evaluate().positive == "spam"


def test_labels_are_checked_across_merges(package):
    ham = filled(package, [(["ham"], [0.1])], "spam")
    with pytest.raises(ValueError, match="'eggs': a third label"):
        ham.merge(filled(package, [(["eggs"], [0.1])], "spam"))
    with pytest.raises(ValueError, match="differ in pos_label: 'spam' and None"):
        ham.merge(package.Accumulator())
    with pytest.raises(TypeError, match="only an Accumulator"):
        ham.merge([1])
    with pytest.raises(TypeError, match="single label"):
        package.Accumulator(["spam"])
    assert ham.rows == 1


@pytest.mark.parametrize("column", [list, np.array])
def test_a_caller_may_fill_the_same_columns_again(package, column):
    truth, scores, weights = column([False, True]), column([0.1, 0.9]), column([1.0, 3.0])
    accumulator = filled(package, [(truth, scores, weights)])
    truth[:], scores[:], weights[:] = [True, False], [0.3, 0.2], [9.0, 9.0]
    assert accumulator.evaluate().confusion == (3, 0, 0, 1)


def test_lists_then_arrays_move_to_the_twin(eager):
    accumulator = filled(twinmetrics, [([0, 1], [0.4, 0.35])] * 3)
    assert accumulator.kernels is refimpl.kernels
    accumulator.evaluate()
    accumulator.update(np.array([]), np.array([]))
    assert accumulator.kernels is fastpath.kernels
    assert accumulator.evaluate().roc_auc == 0
    assert accumulator.merge(accumulator).evaluate().rows == 12


def test_nothing_to_evaluate(package):
    with pytest.raises(ValueError, match="empty"):
        package.Accumulator().evaluate()
    with pytest.raises(ValueError, match="every sample_weight is 0"):
        filled(package, [([0, 1], [0.1, 0.2], [0, 0])]).evaluate()


def test_a_bootstrap_draws_from_counts(package):
    rng = np.random.default_rng(2)
    truth = rng.random(400) < 0.5
    scores = np.round(rng.normal(size=400) + truth, 1)
    accumulator = filled(package, [(truth, scores)])
    drawn = accumulator.evaluate(rounds=300).roc_auc_interval
    assert drawn == pytest.approx(accumulator.evaluate().roc_auc_interval, abs=0.015)
    accumulator.update([1], [0.5], [2.5])
    with pytest.raises(ValueError, match="needs every row"):
        accumulator.evaluate(rounds=10, weights_are="sampling")
