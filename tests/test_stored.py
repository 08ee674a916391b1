"""What was pickled with a release opens in every later one."""

import pickle
from pathlib import Path

import pytest

import twinmetrics as tm

from .twins import assert_same

TRUTH, SCORES = [0, 0, 1, 1, 0, 1], [0.1, 0.4, 0.35, 0.8, 0.4, 0.9]  # what every file was made from


@pytest.fixture(params=sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda p: p.stem)
def stored(request):
    return pickle.loads(request.param.read_bytes())


def test_accumulators_go_on(stored):
    for accumulator in stored["accumulators"]:
        accumulator.update([0], [0.85])
        found = accumulator.evaluate()
        assert (found.roc_auc, found.confusion) == (pytest.approx(8 / 12), (2, 1, 1, 3))


def test_a_summary_keeps_its_meaning(stored):
    assert stored["summary"].variance() == tm.variance(SCORES)


def test_results_open_whole(stored):
    for name, result in stored["results"].items():
        assert_same(result, getattr(tm, name)(TRUTH, TRUTH if "matrix" in name else SCORES))
