"""NaN scans, mean, spread and clipping."""

import bottleneck
import numpy as np
import pandas as pd
import polars as pl
from scipy.stats import median_abs_deviation

import twinmetrics as tm

from .races import OURS, Race, calling, entries

SIZES = {"100k": 100_000, "10M": 10_000_000, "50M": 50_000_000}


def numbers(size, dtype, last=0.5):
    def make():
        x = np.random.default_rng(0).random(SIZES[size], dtype)
        x[-1] = last
        return (x,)

    return make


def on_series(series, method, **options):
    return lambda x: calling(getattr(series(x), method), **options)()


ANY_NAN = {
    OURS: calling(tm.any_nan),
    "numpy": calling(lambda x: np.isnan(x).any()),
    "bottleneck": calling(bottleneck.anynan),
}
COUNT_NAN = {
    OURS: calling(tm.count_nan),
    "numpy": calling(lambda x: np.count_nonzero(np.isnan(x))),
}
FIRST_NAN = {OURS: calling(tm.first_nan), "numpy": calling(lambda x: (np.isnan(x).argmax(),))}
MEAN = {OURS: calling(tm.mean), "numpy": calling(np.mean), "polars": on_series(pl.Series, "mean")}
VARIANCE = {
    OURS: calling(tm.variance),
    "numpy": calling(np.var),
    "polars": on_series(pl.Series, "var", ddof=0),
}
# bottleneck adds float32 in float32, which is far off at these sizes, and pandas calls it.
VARIANCE_64 = {
    **VARIANCE,
    "bottleneck": calling(bottleneck.nanvar),
    "pandas": on_series(pd.Series, "var", ddof=0),
}
STD = {OURS: calling(tm.std), "numpy": calling(np.std), "bottleneck": calling(bottleneck.nanstd)}
DEVIATION = {OURS: calling(tm.median_absolute_deviation), "scipy": calling(median_abs_deviation)}
CLIP = {
    OURS: lambda x: lambda: tm.clip(x, 0.25, 0.75),
    "numpy": lambda x: lambda: np.clip(x, 0.25, 0.75),
}

RACES = [
    *(
        Race(f"any_nan {size} {dtype}", numbers(size, dtype), ANY_NAN, target=2)
        for size in ("100k", "50M")
        for dtype in ("float32", "float64")
    ),
    Race("count_nan 10M", numbers("10M", "float64", last=np.nan), COUNT_NAN),
    Race("first_nan 10M", numbers("10M", "float64", last=np.nan), FIRST_NAN),
    Race("mean 10M", numbers("10M", "float64"), MEAN),
    Race("variance 50M float32", numbers("50M", "float32"), VARIANCE, target=4, tolerance=1e-5),
    Race("variance 50M float64", numbers("50M", "float64"), VARIANCE_64, target=4),
    Race("std 100k", numbers("100k", "float64"), STD),
    Race("median_absolute_deviation 10M", numbers("10M", "float64"), DEVIATION),
    Race("clip 10M", numbers("10M", "float64"), CLIP),
]


@entries(RACES)
def test_statistics(run_race, race, entrant):
    run_race(race, entrant)
