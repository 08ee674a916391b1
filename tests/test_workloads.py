import inspect

import pytest

import fastpath
import refimpl
from twinmetrics.workloads import SMALLEST, WORKLOADS, Sample, prepare

from .twins import assert_same

SAMPLES = [Sample(SMALLEST), Sample(301)]


def test_every_public_function_has_a_workload():
    public = {name for name in refimpl.__all__ if inspect.isfunction(getattr(refimpl, name))}
    assert set(WORKLOADS) == public


@pytest.mark.parametrize("name", WORKLOADS)
def test_the_twins_agree_on_each_workload(name, pieces):
    for sample in SAMPLES:
        assert_same(prepare(name, sample, fastpath)(), prepare(name, sample, refimpl)(), near=1e-15)


def test_a_sample_does_not_depend_on_what_was_asked_of_it_before():
    first, second = Sample(50), Sample(50)
    assert first.rival != first.scores
    assert (second.scores, second.rival) == (first.scores, first.rival)


@pytest.mark.parametrize("size", [10, 100, 1000, 100_000])
def test_size_counts_the_pairs(size):
    sample = Sample(size)
    assert len(sample.queries) * len(sample.points) == pytest.approx(size, rel=0.02)
