"""The report of the es-neuro study."""

import pandas as pd

from qsift import stats
from qsift.studies.kinds import _es_printed as printed
from qsift.studies.kinds import _es_report as shared
from qsift.studies.page import Block, Plot, Section
from qsift.studies.plots.es import convergence

_INTRODUCTION = (
    "Each run evolves the weights of a small network. XOR's 3-4-1 network is scored by its "
    "cross-entropy. A policy is scored by its mean return on a fixed set of episodes, and the "
    "best one then plays 100 fresh episodes. A CartPole run stops at the highest return, 500."
)


def report(results: pd.DataFrame) -> list[Section]:
    cases = results.groupby(shared.with_budget(results.problem, results), sort=False)
    return shared.filled(
        shared.introduction(results, _INTRODUCTION),
        *(Section(f"Results on {case}", _one_problem(runs, case)) for case, runs in cases),
    )


def _one_problem(runs: pd.DataFrame, case: str) -> list[Block]:
    is_policy = runs.problem.iloc[0] != "xor"
    measure = "mean return" if is_policy else "cross-entropy"
    by_method = runs.groupby("method", sort=False)
    summary = by_method.best.agg(shared.spread).to_frame(measure)
    if case in printed.NEURO:
        summary["chapter"] = shared.beside(summary.index, printed.NEURO[case])
    if is_policy:
        summary["fresh episodes"] = [stats.bootstrap_interval(r) for _, r in by_method.fresh_return]
        summary["median evaluations"] = by_method.evaluations.median()
    else:
        summary["median"] = by_method.best.median()
    metric, tested = (
        ("fresh_return", "return on fresh episodes") if is_policy else ("best", measure)
    )
    tests = shared.compare(runs, metric, higher_is_better=is_policy)
    return [
        *shared.table(
            f"best-{case}",
            summary.reset_index(),
            f"The best {measure} of a run: mean and standard deviation over seeds.",
        ),
        Plot(
            f"convergence-{case}",
            convergence(shared.curves(runs), measure=measure),
            "The best so far, as in Fig. 5.6 and 5.7: the median and quartiles over seeds.",
        ),
        *shared.table(f"tests-{case}", tests, f"Differences in {tested}, paired by seed."),
        *shared.selection_counts(runs, f"selected-{case}"),
    ]
