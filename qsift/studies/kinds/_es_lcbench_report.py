"""The report of the es-lcbench study."""

import pandas as pd

from qsift.studies.kinds import _es_printed as printed
from qsift.studies.kinds import _es_report as shared
from qsift.studies.kinds._es_methods import CHAPTER_BUDGET
from qsift.studies.page import Block, Plot, Section
from qsift.studies.plots.es import convergence_panels

_FIGURE_TASK = 126025
_INTRODUCTION = (
    "Each run tunes eight hyperparameters of a small network for validation accuracy, in percent, "
    "on one task of lcbench. Nothing is trained: YAHPO Gym's surrogate predicts the accuracy."
)


def report(results: pd.DataFrame) -> list[Section]:
    budgets = [
        Section(f"Accuracy after {budget:,} evaluations", _at_one_budget(runs, budget))
        for budget, runs in results.groupby("budget", sort=False)
    ]
    return shared.filled(
        shared.introduction(results, _INTRODUCTION),
        *budgets,
        Section("What the QUBO selected", shared.selection_counts(results)),
    )


def _at_one_budget(runs: pd.DataFrame, budget: int) -> list[Block]:
    by_task = runs.pivot_table("best", index="task", columns="method", sort=False)
    # Tasks differ by tens of points, so a mean counts only those that every method has run.
    complete = runs[runs.task.isin(by_task.dropna().index)]
    ceilings = runs.groupby("task").best.max()
    tests = shared.compare(runs, "best", pair_on=["task"], higher_is_better=True)
    return [
        f"Taking the best run of any method on each of the {len(ceilings)} tasks gives a mean of "
        f"{ceilings.mean():.2f}, and {ceilings.min():.2f} on the hardest task.",
        *shared.table(
            f"accuracy-{budget}",
            _summary(complete, with_chapter=budget == CHAPTER_BUDGET),
            f"The mean over {complete.task.nunique()} tasks, with its standard deviation over "
            "seeds, and the mean rank among the chapter's five methods, where higher is better "
            "(Tables 5.5 and 5.6).",
        ),
        *shared.table(
            f"tests-{budget}",
            tests.drop(columns="p (t-test)", errors="ignore"),
            "Differences in accuracy, paired by task.",
        ),
        *shared.table(
            f"tests-by-seed-{budget}",
            shared.compare(complete, "best", higher_is_better=True),
            "Differences in the mean over tasks, paired by seed. This t-test is the chapter's.",
        ),
        *_plot(complete, budget),
        *shared.table(
            f"tasks-{budget}", by_task.rename(index=str).reset_index(), "Mean accuracy by task."
        ),
    ]


def _summary(runs: pd.DataFrame, *, with_chapter: bool) -> pd.DataFrame:
    if runs.empty:
        return pd.DataFrame()
    by_task = runs.pivot_table("best", index="task", columns="method", sort=False)
    ranks = by_task.filter(printed.AS_PRINTED.values()).rank(axis=1).mean()
    by_seed = runs.pivot_table("best", index=["method", "seed"], columns="task").dropna()
    accuracy = by_seed.mean(axis=1).groupby("method").agg(shared.spread)
    frame = pd.DataFrame({"accuracy": accuracy, "rank": ranks}, index=by_task.columns)
    if with_chapter:
        frame.insert(1, "chapter's accuracy", shared.beside(frame.index, printed.LCBENCH_ACCURACY))
        frame["chapter's rank"] = shared.beside(frame.index, printed.LCBENCH_RANK)
    return frame.reset_index()


def _plot(runs: pd.DataFrame, budget: int) -> list[Block]:
    if runs.empty:
        return []
    task = _FIGURE_TASK if _FIGURE_TASK in set(runs.task) else runs.task.iloc[0]
    averaged = runs.groupby(["method", "seed", "budget"], sort=False).curve.agg(
        lambda curves: pd.DataFrame(list(curves)).mean().tolist()
    )
    groups = {
        f"task {task}": shared.curves(runs[runs.task == task]),
        "mean over tasks": shared.curves(averaged.reset_index()),
    }
    figure = convergence_panels(groups, measure="validation accuracy")
    caption = "Best accuracy so far, as in Fig. 5.5: the median and quartiles over seeds."
    return [Plot(f"convergence-{budget}", figure, caption)]
