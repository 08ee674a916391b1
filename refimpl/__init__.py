"""What every function means, in plain Python. Columns of results are lists."""

# ruff: noqa: F403
from . import (
    bootstrapping,
    calibration,
    class_auc,
    counts,
    curves,
    delong,
    distances,
    distinct,
    evaluation,
    grouping,
    imbalance,
    losses,
    multiclass,
    nans,
    neighbours,
    predicted,
    spread,
    streaming,
    tables,
    thresholds,
    vectors,
)
from .bootstrapping import *
from .calibration import *
from .class_auc import *
from .counts import *
from .curves import *
from .delong import *
from .distances import *
from .distinct import *
from .evaluation import *
from .grouping import *
from .imbalance import *
from .losses import *
from .multiclass import *
from .nans import *
from .neighbours import *
from .predicted import *
from .spread import *
from .streaming import *
from .tables import *
from .thresholds import *
from .vectors import *

__all__ = [
    *bootstrapping.__all__,
    *calibration.__all__,
    *class_auc.__all__,
    *counts.__all__,
    *curves.__all__,
    *delong.__all__,
    *distances.__all__,
    *distinct.__all__,
    *evaluation.__all__,
    *grouping.__all__,
    *imbalance.__all__,
    *losses.__all__,
    *multiclass.__all__,
    *nans.__all__,
    *neighbours.__all__,
    *predicted.__all__,
    *spread.__all__,
    *streaming.__all__,
    *tables.__all__,
    *thresholds.__all__,
    *vectors.__all__,
]
