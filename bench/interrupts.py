"""python -m bench.interrupts SIZE [REGEX]: the longest that each call leaves Ctrl-C unheard.

A timer signals every few milliseconds. Python hears it only where it would hear Ctrl-C.
"""

import re
import signal
import sys
import time
from functools import partial

import numpy as np

import twinmetrics as tm
from twinmetrics.terminal import table
from twinmetrics.timing import duration

from .survey.jobs import JOBS, columns

TICK = 0.005


def longest_silence(call):
    heard = [time.perf_counter()]
    signal.signal(signal.SIGALRM, lambda *_: heard.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, TICK, TICK)
    call()
    signal.setitimer(signal.ITIMER_REAL, 0)
    return np.diff([*heard, time.perf_counter()]).max()


def accumulated(*batch):
    seen = tm.Accumulator()
    seen.update(*batch)
    return seen.evaluate()


def calls(data):
    """The survey's jobs, and the options and data that take other paths."""
    for job in JOBS:
        arguments = [data[name] for name in job.columns.split()]
        yield job.name, partial(getattr(tm, job.name.split()[0]), *arguments, **job.options or {})
    truth, scores, weights = data["truth"], data["scores"], data["rival"]
    people, tied = (weights * len(weights) / 5).astype(int), scores.round()
    drawn = partial(tm.bootstrap, truth, rounds=4)
    sampled = {"sample_weight": weights, "weights_are": "sampling"}
    counted = {"sample_weight": weights.round() + truth, "weights_are": "counts"}
    yield "bootstrap, weighted", partial(drawn, scores, **sampled)
    yield "bootstrap, counted", partial(drawn, scores, **counted)
    yield "bootstrap, weighted ties", partial(drawn, tied, **sampled)
    yield "bootstrap, clusters", partial(drawn, scores, cluster=people)
    yield "evaluate, weighted", partial(tm.evaluate, truth, scores, sample_weight=weights)
    yield "evaluate, weighted ties", partial(tm.evaluate, truth, tied, sample_weight=weights)
    yield "compare_auc, ties", partial(tm.compare_auc, truth, tied, scores)
    yield "roc_auc, half ties", partial(tm.roc_auc, truth, np.where(weights < 0.4, 0, scores))
    yield "calibration_curve, quantile", partial(tm.calibration_curve, truth, scores, 9, "quantile")
    yield "split_by_group, many", partial(tm.split_by_group, people % 5000, [truth], [scores])
    yield "class_weights, dates", partial(tm.class_weights, (people % 999).astype("M8[D]"))
    yield "mean, objects", partial(tm.mean, scores.astype(object))
    yield "Accumulator", partial(accumulated, truth, scores)
    yield "Accumulator, weighted ties", partial(accumulated, truth, tied, weights)


if __name__ == "__main__":
    size, *pattern = sys.argv[1:]
    waits = []
    for name, call in calls(columns(int(float(size)))):
        if re.search("".join(pattern), name):
            call()  # which may compile
            waits.append((longest_silence(call), name))
    print(table((name, duration(wait)) for wait, name in sorted(waits, reverse=True)))
