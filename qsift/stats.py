"""Intervals and tests. Intervals are at 95%, and the same data always give the same interval."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from qsift.arrays import Floats

SIGNIFICANCE = 0.05
_RESAMPLES = 2000


class Interval(NamedTuple):
    """An estimate with its 95% interval. The ends are NaN where there is too little data."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class PairedTest:
    """Two methods compared on the same seeds or instances."""

    difference: Interval
    """The mean of first - second."""
    p_value: float
    """Wilcoxon's signed-rank test, two-sided."""
    effect_size: float
    """The rank-biserial correlation: 1 if the first is always larger, -1 if always smaller."""
    t_test_p_value: float
    """The unpaired two-sided t-test, which the evolution-strategy chapter reports."""


def bootstrap_interval(values: ArrayLike, *, median: bool = False) -> Interval:
    """The mean (or median) with a percentile bootstrap interval.

    Plain percentiles are too narrow for a dozen values, so they are moved out by Student's t.
    Below six values even the whole range covers less than 95%.
    """
    sample = np.asarray(values, dtype=float)
    statistic = np.median if median else np.mean
    estimate = float(statistic(sample)) if sample.size else np.nan
    if sample.size < 2:
        return Interval(estimate, np.nan, np.nan)
    reach = stats.t.isf(SIGNIFICANCE / 2, sample.size - 1) / np.sqrt(1 - 1 / sample.size)
    resampled = stats.bootstrap(
        (sample,),
        statistic,
        n_resamples=_RESAMPLES,
        confidence_level=min(1 - 2 * stats.norm.sf(reach), 1 - 1 / _RESAMPLES),
        method="percentile",
        batch=250,
        rng=0,
    )
    return Interval(estimate, *map(float, resampled.confidence_interval))


def t_interval(values: ArrayLike) -> Interval:
    """The mean with Student's interval, for a handful of values such as one per fold."""
    sample = np.asarray(values, dtype=float)
    mean = float(sample.mean())
    if sample.size < 2:
        return Interval(mean, np.nan, np.nan)
    quantile = stats.t.isf(SIGNIFICANCE / 2, sample.size - 1)
    margin = float(quantile * sample.std(ddof=1) / np.sqrt(sample.size))
    return Interval(mean, mean - margin, mean + margin)


def share_interval(successes: int, trials: int) -> Interval:
    """A proportion with Wilson's interval, which stays informative at 0 and at 1."""
    low, high = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    return Interval(successes / trials, float(low), float(high))


def paired_test(first: ArrayLike, second: ArrayLike) -> PairedTest:
    """Compare two equally long samples whose entries belong together."""
    left, right = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    differences = left - right
    interval = bootstrap_interval(differences)
    nonzero = differences[differences != 0]
    if nonzero.size == 0:
        return PairedTest(interval, 1.0, 0.0, 1.0)
    ranks = stats.rankdata(np.abs(nonzero))
    effect_size = float(np.sign(nonzero) @ ranks / ranks.sum())
    p_value = float(stats.wilcoxon(nonzero).pvalue)
    return PairedTest(interval, p_value, effect_size, _t_test(left, right))


def _t_test(left: Floats, right: Floats) -> float:
    if left.size < 2:
        return np.nan
    summaries = [(sample.mean(), sample.std(ddof=1), sample.size) for sample in (left, right)]
    return float(stats.ttest_ind_from_stats(*summaries[0], *summaries[1]).pvalue)


def holm(p_values: ArrayLike) -> Floats:
    """Holm's correction for a family of tests, in the order given."""
    raw = np.asarray(p_values, dtype=float)
    order = np.argsort(raw)
    adjusted = np.empty_like(raw)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(raw.size, 0, -1))
    return adjusted.clip(max=1.0)
