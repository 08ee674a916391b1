"""python -m bench.survey SIZE [--jobs REGEX] [--containers REGEX]: the worst ratios first."""

import argparse
import re
import statistics
import time
import warnings
from functools import cache, partial
from timeit import Timer

import numpy as np

import fastpath
import twinmetrics as tm
from twinmetrics.terminal import table
from twinmetrics.timing import duration

from .containers import CONTAINERS, TEXT
from .jobs import JOBS, LABELS, MATRICES, columns

SPINNING = 0.15  # seconds for which BLAS keeps its threads busy after a call
NEGLIGIBLE = 5e-6  # seconds behind the peer
SLOW = 0.1  # seconds, from which a peer is timed once, on plain arrays, its best case
OF_PROBABILITIES = "log_loss", "brier_score", "calibration_curve"


def applies(job, container):
    names = set(job.columns.split())
    if container in TEXT - {"objects"}:
        return bool(names & LABELS)
    if container in ("int64", "bool"):
        return "chances" not in names and not job.name.startswith(OF_PROBABILITIES)
    return container != "Fortran" or bool(names & MATRICES)


def timed(call):
    """The median time, and the answer."""
    started = time.perf_counter()
    answer = call()
    seconds = time.perf_counter() - started
    if seconds < SLOW:
        calls = 1 + int(5e-4 / seconds)
        seconds = statistics.median(Timer(call).repeat(5, calls)) / calls
    return seconds, answer if isinstance(answer, float) else None


def wait_for_blas():
    """Without sleeping: whoever ran next would pay for waking the core."""
    end = time.perf_counter() + SPINNING
    while time.perf_counter() < end:
        pass


def side_by_side(ours, peer):
    """A second look at a loss, turn by turn, since a machine's speed drifts."""
    turns = []
    for _ in range(3):
        wait_for_blas()
        turns.append((timed(ours)[0], timed(peer)[0]))
    return map(statistics.median, zip(*turns))


def calls(job, container, column):
    """Ours and the peer's."""
    arguments = [column(name) for name in job.columns.split()]
    named = {"pos_label": "malignant"} if container in TEXT and "truth" in job.columns else {}
    function = getattr(fastpath if "fastpath" in container else tm, job.name.split()[0])
    ours = partial(function, *arguments, **named, **job.options or {})
    return ours, partial(job.peer, *arguments, **named)


def survey(data, jobs, container, slow_peers):
    """A row for each job: its ratio, name, container and both times."""
    numbers, labels = CONTAINERS[container]
    column = cache(lambda name: (labels if name in LABELS else numbers)(data[name]))
    pairs = {job.name: calls(job, container, column) for job in jobs if applies(job, container)}
    wait_for_blas()  # so the peers go apart, and last
    results = {name: timed(ours) for name, (ours, _) in pairs.items()}
    for name, (ours, peer) in pairs.items():
        seconds, answer = results[name]
        if seconds >= SLOW and container not in ("list", "objects"):  # it may have compiled
            seconds, answer = timed(ours)
        if slow_peers.get(name, 0) > 2 * seconds:
            theirs = slow_peers[name]
        else:
            try:
                theirs, wanted = timed(peer)
            except TypeError, ValueError:  # the peer does not take this container
                continue
            if answer is not None and wanted is not None:
                np.testing.assert_allclose(answer, wanted, 1e-3, err_msg=f"{name}, {container}")
            if container == "float64" and theirs >= SLOW:
                slow_peers[name] = theirs
        if seconds - theirs > NEGLIGIBLE and container != "list":
            seconds, theirs = side_by_side(ours, peer)
        yield theirs / seconds, name, container, theirs, seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=float)
    parser.add_argument("--jobs", default="")
    parser.add_argument("--containers", default="")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    data, slow_peers = columns(int(options.size)), {}
    jobs = [job for job in JOBS if re.search(options.jobs, job.name)]
    summary, losses = [("container", "jobs", "median", "behind", "worst", "")], []
    for container in filter(partial(re.search, options.containers), CONTAINERS):
        if not (rows := sorted(survey(data, jobs, container, slow_peers))):
            continue
        behind = [row for row in rows if row[4] - row[3] > NEGLIGIBLE]
        median = statistics.median(row[0] for row in rows)
        worst = (f"{behind[0][0]:.2f}×", behind[0][1]) if behind else ()
        summary.append((container, len(rows), f"{median:.1f}×", len(behind), *worst))
        losses += behind if container != "list" else []
    shown = [
        (name, container, duration(theirs), duration(ours), f"{ratio:.2f}×")
        for ratio, name, container, theirs, ours in sorted(losses)
    ]
    print(table([("what loses", "", "peer", "ours", "ratio"), *shown], left=2), end="\n\n")
    print(table(summary))


if __name__ == "__main__":
    main()
