"""A `qubo.Comparison` as tables and a plot, for the terminal, the tour and study reports."""

from collections.abc import Mapping

import pandas as pd

from qsift.qubo.comparison.summary import Comparison
from qsift.studies.analysis import paired
from qsift.studies.page import Block, Plot, Table
from qsift.studies.plots.qubo import comparison_plot

_QUALITY = {"p_optimum": "P(optimum)", "ratio": "mean ratio", "best_ratio": "best ratio"}
_RAW = {"feasible_share": "feasible", "p_optimum_raw": "P(optimum)", "ratio_raw": "mean ratio"}
_TIME = {
    "samples_to_solution": "samples to solution",
    "seconds_to_solution": "seconds to solution",
    "clock": "clock",
}
_SPENT = {
    "evaluations": "evaluations",
    "angle_shots": "shots for angles",
    "cx": "CX",
    "seconds": "seconds",
    "clock": "clock",
}


def comparison_blocks(comparison: Comparison) -> list[Block]:
    """The notes, the plot and the tables, to stand in a `Section`."""
    plot = Plot(
        "size",
        comparison_plot(_with_method(comparison.summary)),
        "Each solver after repair, with 95% intervals over instances. Controls are grey. "
        "A point is missing where the optimum was too rare to measure.",
    )
    tables = [*comparison_tables(comparison.summary), *verdict_tables(comparison)]
    return [" ".join(comparison.notes), plot, *tables]


def comparison_tables(summary: pd.DataFrame, by: str = "size") -> list[Table]:
    """A `Comparison.summary` in tables narrow enough to read. Empty ones are left out."""
    summary = _with_method(summary)
    repaired = summary["feasible_share"].map(lambda share: share.estimate < 1)
    quantum = (summary["clock"] != "classical") & ~summary["control"]
    tables = [
        Table(
            f"{by}-quality",
            _columns(summary, by, _QUALITY),
            "Samples after repair, with 95% intervals. P(optimum) is for one sample, and ties "
            "count. The ratio is (E_random - E) / (E_random - E_opt): 0 for a random subset and 1 "
            "for the optimum, of the mean sample and of each run's best.",
        ),
        Table(
            f"{by}-raw",
            _columns(summary[repaired], by, _RAW),
            "Before repair, where any sample needed it. The ratio is of the feasible samples.",
        ),
        Table(
            f"{by}-time",
            _columns(summary, by, _TIME),
            "The median cost of meeting the optimum with 99% certainty, the search for angles "
            "included; inf where most runs never met it.",
        ),
        Table(
            f"{by}-cost",
            _columns(summary[quantum], by, _SPENT),
            "What one QAOA run spends: energies and shots to find its angles, the CX gates of one "
            "circuit on fully connected qubits, and time.",
        ),
    ]
    return [table for table in tables if len(table.frame)]


def verdict_tables(comparison: Comparison) -> list[Table]:
    """The first solver against each other one, where a size has several instances."""
    trials = comparison.trials
    trials = trials[trials.groupby("size")["instance"].transform("nunique") > 1]
    if trials.empty:
        return []
    first, *others = trials["solver"].unique()
    tests = paired(
        trials,
        "ratio",
        between="solver",
        pairs=[(first, other) for other in others],
        by=["size"],
        pair_on=["instance"],
        higher_is_better=True,
    )
    shown = tests[["size", "first", "second", "first - second", "p (Wilcoxon, Holm)", "verdict"]]
    caption = (
        "Paired tests of the mean ratio. A sample is one shot of QAOA, but a whole read of a "
        "classical solver: the costs to solution put them on one scale."
    )
    return [Table("size-tests", shown, caption)]


def _with_method(summary: pd.DataFrame) -> pd.DataFrame:
    """A sample of a search by sub-problems is no single shot, so it gets its own name and line."""
    suffix = summary["decomposed"].map({True: " in sub-problems", False: ""})
    return summary.assign(solver=summary["solver"] + suffix)


def _columns(summary: pd.DataFrame, by: str, names: Mapping[str, str]) -> pd.DataFrame:
    return summary[[by, "solver", *names]].rename(columns=names)
