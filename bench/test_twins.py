"""The reference and fastpath on the cases of `twinmetrics bench`."""

import pytest

import fastpath
import refimpl
from twinmetrics.timing import agree
from twinmetrics.workloads import WORKLOADS, Sample, prepare

SAMPLE = Sample(10_000)


@pytest.mark.benchmark(max_time=0.1, min_rounds=3)
@pytest.mark.parametrize("backend", [refimpl, fastpath], ids=lambda package: package.__name__)
@pytest.mark.parametrize("name", WORKLOADS)
def test_twins(benchmark, name, backend):
    call = prepare(name, SAMPLE, backend)
    if backend is fastpath:
        assert agree(call(), prepare(name, SAMPLE, refimpl)())
    benchmark.group = f"twins: {name}, {SAMPLE.size:,} {WORKLOADS[name].unit}"
    benchmark(call)
