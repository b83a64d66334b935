"""Summaries and paired comparisons of a study's results, as frames ready for a report."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from qsift import stats

NO_DIFFERENCE = "no detectable difference"


def means(results: pd.DataFrame, metrics: Sequence[str], *, by: Sequence[str]) -> pd.DataFrame:
    """One row for each group: its number of runs, and each metric's mean with an interval."""
    return pd.DataFrame(
        labels
        | {"runs": len(group)}
        | {metric: stats.bootstrap_interval(group[metric].dropna()) for metric in metrics}
        for labels, group in _groups(results, by)
    )


def paired(
    results: pd.DataFrame,
    metric: str,
    *,
    between: str,
    pairs: Sequence[tuple[Any, Any]],
    by: Sequence[str] = (),
    pair_on: Sequence[str] = ("seed",),
    higher_is_better: bool = False,
) -> pd.DataFrame:
    """Compare `pairs` of values of the column `between`, inside each group of `by`.

    Runs are matched on `pair_on`, and several runs with the same match are averaged first.
    Holm's correction covers the whole frame, which is empty if no pair has runs in common.
    """
    found = []
    for labels, group in _groups(results, by):
        wide = group.pivot_table(metric, index=list(pair_on), columns=between)
        for first, second in pairs:
            both = wide.reindex(columns=[first, second]).dropna()
            if len(both):
                test = stats.paired_test(both[first], both[second])
                found.append(
                    (labels | {"first": first, "second": second, "pairs": len(both)}, test)
                )
    corrected = stats.holm([test.p_value for _, test in found])
    return pd.DataFrame(
        labels
        | {
            "first - second": test.difference,
            "effect size": test.effect_size,
            "p (Wilcoxon, Holm)": p_value,
            "p (t-test)": test.t_test_p_value,
            "verdict": _verdict(labels, p_value, (test.effect_size > 0) == higher_is_better),
        }
        for (labels, test), p_value in zip(found, corrected, strict=True)
    )


def _verdict(labels: dict[str, Any], p_value: float, first_is_better: bool) -> str:
    if not p_value < stats.SIGNIFICANCE:
        return NO_DIFFERENCE
    return f"{labels['first' if first_is_better else 'second']} is better"


def _groups(
    results: pd.DataFrame, by: Sequence[str]
) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    if not by:
        yield {}, results
        return
    for values, group in results.groupby(list(by), sort=False, dropna=False):
        yield dict(zip(by, values, strict=True)), group
