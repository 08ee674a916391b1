"""The four counts of a two-class test, and every rate that follows from them.

Each rate is one division of whole numbers, so nothing overflows or cancels on the way.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from .checks import WEIGHT_KINDS, checked_share, require_choice
from .errors import brief
from .normal import critical_z
from .ratios import as_whole, ratio, ratio_to_root
from .values import as_setting

_NO_ROWS = "there are no rows", ("tp", "fp", "fn", "tn")
_NO_POSITIVES = "no row is positive", ("tp", "fn")
_NO_NEGATIVES = "no row is negative", ("fp", "tn")
_NONE_FLAGGED = "no row is predicted positive", ("tp", "fp")
_ALL_FLAGGED = "no row is predicted negative", ("fn", "tn")
_ONLY_TN = "no row is positive or predicted positive", ("tp", "fp", "fn")
_ONLY_TP = "no row is negative or predicted negative", ("fp", "fn", "tn")

# For each rate, what can make it 0/0: a reason, and the counts that are then all zero.
_UNDEFINED_WHEN: dict[str, list[tuple[str, tuple[str, ...]]]] = {
    "recall": [_NO_POSITIVES],
    "specificity": [_NO_NEGATIVES],
    "precision": [_NONE_FLAGGED],
    "npv": [_ALL_FLAGGED],
    "fpr": [_NO_NEGATIVES],
    "fnr": [_NO_POSITIVES],
    "fdr": [_NONE_FLAGGED],
    "false_omission_rate": [_ALL_FLAGGED],
    "accuracy": [_NO_ROWS],
    "balanced_accuracy": [_NO_POSITIVES, _NO_NEGATIVES],
    "f1": [_ONLY_TN],
    "mcc": [_NO_POSITIVES, _NO_NEGATIVES, _NONE_FLAGGED, _ALL_FLAGGED],
    "kappa": [_ONLY_TN, _ONLY_TP],
    "prevalence": [_NO_ROWS],
    "prevalence_threshold": [_NO_POSITIVES, _NO_NEGATIVES, _NONE_FLAGGED],
    "informedness": [_NO_POSITIVES, _NO_NEGATIVES],
    "markedness": [_NONE_FLAGGED, _ALL_FLAGGED],
    "positive_likelihood_ratio": [_NO_POSITIVES, _NO_NEGATIVES, _NONE_FLAGGED],
    "negative_likelihood_ratio": [_NO_POSITIVES, _NO_NEGATIVES, _ALL_FLAGGED],
    "diagnostic_odds_ratio": [_NO_POSITIVES, _NO_NEGATIVES, _NONE_FLAGGED, _ALL_FLAGGED],
    "fowlkes_mallows": [_NO_POSITIVES, _NONE_FLAGGED],
    "threat_score": [_ONLY_TN],
}

RATES = tuple(_UNDEFINED_WHEN)
# The rates that are a share of some rows: those which would leave them undefined if absent.
PROPORTIONS = (*RATES[: RATES.index("accuracy") + 1], "prevalence", "threat_score")
FREE_OF_PREVALENCE = frozenset(
    {
        "recall",
        "specificity",
        "fpr",
        "fnr",
        "balanced_accuracy",
        "prevalence_threshold",
        "informedness",
        "positive_likelihood_ratio",
        "negative_likelihood_ratio",
        "diagnostic_odds_ratio",
    }
)


class Interval(NamedTuple):
    """An estimate, and the ends of its confidence interval."""

    estimate: float
    low: float
    high: float


class _Counts(NamedTuple):
    tp: float
    fp: float
    fn: float
    tn: float


class Confusion(_Counts):
    """True and false positives, false and true negatives: ints, or floats if they sum weights.

    A rate of 0/0 is NaN, and `why_undefined` gives the reason. A ratio of x/0 is inf.
    `Confusion._make(counts)` takes a kernel's counts as they are, without the checks.

    >>> Confusion(tp=8, fp=2, fn=8, tn=82).recall
    0.5
    """

    __slots__ = ()

    def __new__(cls, tp: float, fp: float, fn: float, tn: float) -> Confusion:
        counts = list(map(_checked_count, (tp, fp, fn, tn), cls._fields))
        if all(map(_is_whole, counts)):
            counts = list(map(int, counts))
        return cls._make(counts)

    def __reduce__(self) -> tuple[Any, ...]:
        return Confusion._make, (tuple(self),)  # sums of weights stay floats

    @property
    def recall(self) -> float:
        """TP / (TP + FN): the share of positives that are found."""
        tp, _, fn, _ = as_whole(self)
        return ratio(tp, tp + fn)

    sensitivity = recall

    @property
    def specificity(self) -> float:
        """TN / (TN + FP): the share of negatives that are cleared."""
        _, fp, _, tn = as_whole(self)
        return ratio(tn, tn + fp)

    @property
    def precision(self) -> float:
        """TP / (TP + FP): the share of predicted positives that are right."""
        tp, fp, _, _ = as_whole(self)
        return ratio(tp, tp + fp)

    @property
    def npv(self) -> float:
        """TN / (TN + FN): the negative predictive value."""
        _, _, fn, tn = as_whole(self)
        return ratio(tn, tn + fn)

    @property
    def fpr(self) -> float:
        """FP / (FP + TN): the false positive rate."""
        _, fp, _, tn = as_whole(self)
        return ratio(fp, fp + tn)

    @property
    def fnr(self) -> float:
        """FN / (FN + TP): the false negative rate."""
        tp, _, fn, _ = as_whole(self)
        return ratio(fn, fn + tp)

    @property
    def fdr(self) -> float:
        """FP / (FP + TP): the false discovery rate."""
        tp, fp, _, _ = as_whole(self)
        return ratio(fp, fp + tp)

    @property
    def false_omission_rate(self) -> float:
        """FN / (FN + TN): the share of predicted negatives that are wrong."""
        _, _, fn, tn = as_whole(self)
        return ratio(fn, fn + tn)

    @property
    def accuracy(self) -> float:
        """(TP + TN) / all rows."""
        tp, fp, fn, tn = as_whole(self)
        return ratio(tp + tn, tp + fp + fn + tn)

    @property
    def balanced_accuracy(self) -> float:
        """The mean of recall and specificity."""
        return (self.recall + self.specificity) / 2

    @property
    def f1(self) -> float:
        """2 TP / (2 TP + FP + FN): the harmonic mean of precision and recall."""
        tp, fp, fn, _ = as_whole(self)
        return ratio(2 * tp, 2 * tp + fp + fn)

    @property
    def mcc(self) -> float:
        """Matthews' correlation between truth and prediction, from -1 to 1."""
        tp, fp, fn, tn = as_whole(self)
        return ratio_to_root(tp * tn - fp * fn, (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))

    @property
    def kappa(self) -> float:
        """Cohen's kappa: how far accuracy has come from chance towards 1."""
        tp, fp, fn, tn = as_whole(self)
        return ratio(2 * (tp * tn - fp * fn), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))

    @property
    def prevalence(self) -> float:
        """(TP + FN) / all rows: the share that is positive."""
        tp, fp, fn, tn = as_whole(self)
        return ratio(tp + fn, tp + fp + fn + tn)

    @property
    def prevalence_threshold(self) -> float:
        """√fpr / (√recall + √fpr): the prevalence below which precision falls steeply."""
        return 1 / (1 + math.sqrt(self.positive_likelihood_ratio))

    @property
    def informedness(self) -> float:
        """recall + specificity − 1: Youden's J."""
        tp, fp, fn, tn = as_whole(self)
        return ratio(tp * tn - fp * fn, (tp + fn) * (tn + fp))

    @property
    def markedness(self) -> float:
        """precision + npv − 1."""
        tp, fp, fn, tn = as_whole(self)
        return ratio(tp * tn - fp * fn, (tp + fp) * (tn + fn))

    @property
    def positive_likelihood_ratio(self) -> float:
        """recall / fpr: what a positive prediction multiplies the odds by."""
        tp, fp, fn, tn = as_whole(self)
        return ratio(tp * (fp + tn), fp * (tp + fn))

    @property
    def negative_likelihood_ratio(self) -> float:
        """fnr / specificity: what a negative prediction multiplies the odds by."""
        tp, fp, fn, tn = as_whole(self)
        return ratio(fn * (fp + tn), tn * (tp + fn))

    @property
    def diagnostic_odds_ratio(self) -> float:
        """TP · TN / (FP · FN): the one likelihood ratio over the other."""
        tp, fp, fn, tn = as_whole(self)
        return ratio(tp * tn, fp * fn)

    @property
    def fowlkes_mallows(self) -> float:
        """√(precision · recall)."""
        tp, fp, fn, _ = as_whole(self)
        return ratio_to_root(tp, (tp + fp) * (tp + fn))

    @property
    def threat_score(self) -> float:
        """TP / (TP + FP + FN): the Jaccard index."""
        tp, fp, fn, _ = as_whole(self)
        return ratio(tp, tp + fp + fn)

    def f_beta(self, beta: float) -> float:
        """(1 + β²) TP / ((1 + β²) TP + β² FN + FP): F1 with recall counting β times as much.

        >>> Confusion(tp=3, fp=1, fn=1, tn=0).f_beta(2)
        0.75
        """
        beta = as_setting(beta, "beta")
        if not beta >= 0:
            raise ValueError(f"beta must be 0 or more, not {beta!r}")
        top, bottom = (1, 0) if beta == math.inf else beta.as_integer_ratio()
        tp, fp, fn, _ = as_whole(self)
        return ratio((top**2 + bottom**2) * tp, top**2 * (tp + fn) + bottom**2 * (tp + fp))

    def rates(self) -> dict[str, float]:
        """Every rate, by name."""
        whole = Confusion._make(as_whole(self))
        return {rate: getattr(whole, rate) for rate in RATES}

    def why_undefined(self, rate: str) -> str | None:
        """Why a rate is NaN, or None if it has a value.

        >>> Confusion(tp=0, fp=0, fn=3, tn=7).why_undefined("precision")
        'no row is predicted positive'
        """
        for reason, cells in (_NO_ROWS, *_UNDEFINED_WHEN[checked_rate(rate)]):
            if not any(getattr(self, cell) for cell in cells):
                return reason
        return None

    def at_prevalence(self, p: float) -> Confusion:
        """The same test where a share `p` is positive (Bayes' rule), as shares that sum to 1.

        It is refused if a class is absent, since the test's errors on it are unknown.

        >>> round(Confusion(tp=99, fp=1, fn=1, tn=99).at_prevalence(0.0001).precision, 4)
        0.0098
        """
        p = checked_share(p, "prevalence")
        if reason := self.why_undefined("informedness"):
            raise ValueError(f"another prevalence needs a recall and a specificity, but {reason}")
        shares = p * self.recall, (1 - p) * self.fpr, p * self.fnr, (1 - p) * self.specificity
        return Confusion._make(shares)

    def interval(
        self, rate: str, level: float = 0.95, *, weights_are: str | None = None
    ) -> Interval:
        """Wilson's interval for a rate that is a share of rows. It is all NaN if the rate is.

        Counts must be whole, and sums of weights also need `weights_are="counts"`.

        >>> [round(x, 3) for x in Confusion(tp=8, fp=1, fn=2, tn=9).interval("recall")]
        [0.8, 0.49, 0.943]
        """
        rate, z = checked_rate(rate, PROPORTIONS), critical_z(level)
        require_choice(weights_are, "weights_are", (None, *WEIGHT_KINDS))
        if weights_are == "sampling" or not all(map(_is_whole, self)):
            raise ValueError(
                "Wilson's interval is for whole counts of rows; for other weights use bootstrap"
            )
        if weights_are is None and any(isinstance(count, float) for count in self):
            raise ValueError(
                'these counts are sums of weights: pass weights_are="counts" if a weight is '
                "a number of rows, and otherwise use bootstrap"
            )
        [(_, cells)] = _UNDEFINED_WHEN[rate]
        return _wilson(getattr(self, rate), sum(int(getattr(self, cell)) for cell in cells), z)


def checked_rate(rate: Any, choices: tuple[str, ...] = RATES) -> str:
    """The name of a rate as `RATES` spells it."""
    rate = "recall" if rate == "sensitivity" else rate
    require_choice(rate, "rate", choices)
    return rate


def _wilson(share: float, rows: int, z: float) -> Interval:
    """The true shares from which the observed one is within z standard errors."""
    if rows == 0:
        return Interval(math.nan, math.nan, math.nan)
    pull = z * z * ratio(1, rows)
    far = share + pull / 2 + math.sqrt(pull) * math.sqrt(share * (1 - share) + pull / 4)
    # The ends multiply to share² / (1 + pull), which gives the lower one without cancelling.
    low = share * (share / far) if share else 0.0
    return Interval(share, low, 1.0 if share == 1 else min(1.0, far / (1 + pull)))


def _checked_count(value: Any, name: str) -> float:
    if type(value) is not int:
        number = as_setting(value, name)
        value = int(value) if isinstance(value, int) or _is_integer_scalar(value) else number
    if not 0 <= value < math.inf:
        raise ValueError(f"{name} must be finite and not negative, not {brief(value)}")
    return value


def _is_integer_scalar(value: Any) -> bool:
    return hasattr(value, "dtype") and value.dtype.kind in "iu"


def _is_whole(count: float) -> bool:
    """Floats past 2⁵³ have no room for a fraction, so they cannot vouch for being whole."""
    return isinstance(count, int) or (count.is_integer() and count <= 2**53)
