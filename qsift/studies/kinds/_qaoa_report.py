"""The report of the qaoa-vs-annealing study."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from qsift.qubo.comparison.runs import RANDOM_SUBSETS
from qsift.qubo.comparison.summary import Comparison
from qsift.studies.analysis import means, paired
from qsift.studies.comparison import comparison_blocks, comparison_tables
from qsift.studies.kinds.qaoa_vs_annealing import Settings
from qsift.studies.page import Block, Plot, Section, Table
from qsift.studies.plots.qubo import comparison_plot, convergence_plot

_INSTANCES = (
    "Each seed gives one selection QUBO from an early, middle or late generation of a running "
    "strategy, and every solver meets the same ones. Half of the variables are selected. At depth "
    "0 the shots are uniform, so it shows what repair and sub-problems achieve without QAOA."
)
_AXES = {"depth": "Layers", "noise": "Error rate of a CX"}
_QAOA_SETTINGS = ("depth", "noise", "iterations")


def report(results: pd.DataFrame) -> list[Section]:
    """One section for each question that has results."""
    sections = []
    for question, rows in results.groupby("question", sort=False):
        rows = _labelled(rows, question)
        if question == "size":
            sections.append(Section("Size", [_INSTANCES, *comparison_blocks(_comparison(rows))]))
        elif question == "strategy":
            blocks = list(_strategy_blocks(rows))
            sections.append(Section("Does the solver change the strategy's result?", blocks))
        else:
            for size, group in rows.groupby("size"):
                title = f"{question.capitalize()} and mixer at {size} variables"
                sections.append(Section(title, _sweep_blocks(group, question, size)))
    return sections


def _labelled(rows: pd.DataFrame, question: str) -> pd.DataFrame:
    """Name each solver by every setting that tells it from the others, and mark the controls."""
    uniform = (rows["solver"] == "qaoa") & (rows["depth"] == 0) & (question != "depth")
    quantum = rows[(rows["solver"] == "qaoa") & ~uniform]
    varied = [name for name in _QAOA_SETTINGS if name != question and quantum[name].nunique() > 1]

    def label(row: Any) -> str:
        if row.solver != "qaoa":
            return RANDOM_SUBSETS if row.solver == "random" else str(row.solver)
        if uniform[row.Index]:
            return "depth 0 (x)" if row.mixer == "x" else "depth 0"
        method = [] if row.angles == "auto" else [row.angles]
        unusual = [name for name in varied if getattr(row, name) != getattr(Settings, name)]
        settings = [f"{name}={getattr(row, name):g}" for name in unusual]
        return " ".join(["qaoa", row.mixer, *method, *settings])

    control = uniform | (rows["solver"] == "random")
    return rows.assign(solver=[label(row) for row in rows.itertuples()], control=control)


def _comparison(rows: pd.DataFrame) -> Comparison:
    instance = rows["size"].astype(str) + "/" + rows["seed"].astype(str)
    flags = dict.fromkeys(["decomposed", "exact", "fittest_is_optimal"], bool)
    return Comparison(rows.assign(instance=instance).astype(flags))


def _sweep_blocks(rows: pd.DataFrame, along: str, size: int) -> list[Block]:
    summary = pd.concat(
        [
            _comparison(group).summary.assign(**{along: value})
            for value, group in rows.groupby(along)
        ],
        ignore_index=True,
    )
    measures = ("p_optimum", "ratio", "feasible_share")
    figure = comparison_plot(summary, along=along, label=_AXES[along], measures=measures)
    caption = "Means over instances, with 95% intervals. The first two panels are after repair."
    tables = [
        Table(f"{table.name}-{size}", table.frame, table.caption)
        for table in comparison_tables(summary, by=along)
    ]
    return [" ".join(_comparison(rows).notes), Plot(f"{along}-{size}", figure, caption), *tables]


def _strategy_blocks(rows: pd.DataFrame) -> Iterator[Block]:
    yield (
        "A self-adaptive strategy on shifted 20-dimensional Rastrigin, in which each solver "
        "selects half of the offspring. Rank selection takes the fittest, and solves no QUBO. "
        "The hard QUBO weights similarity heavily, to give the solvers something to do, and that "
        "alone can slow the search. The default QUBO is the one that es.QuboSelection builds."
    )
    by = ["qubo", "size"] + ["generations"] * (rows["generations"].nunique() > 1)
    for (qubo, size, generations), group in rows.groupby(["qubo", "size", "generations"]):
        curves = {name: list(runs["curve"]) for name, runs in group.groupby("solver", sort=False)}
        caption = f"The {qubo} QUBO, {size} offspring: the median over seeds, and the middle half."
        yield Plot(f"strategy-{qubo}-{size}-{generations}", convergence_plot(curves), caption)
    fitness = means(rows.sort_values(by, kind="stable"), ["fitness"], by=[*by, "solver"])
    yield Table("strategy", fitness, "The best fitness at the end, with 95% intervals.")
    first, *others = rows["solver"].unique()
    tests = paired(rows, "fitness", between="solver", pairs=[(first, o) for o in others], by=by)
    if len(tests):
        yield Table(
            "strategy-tests",
            tests.drop(columns=["pairs", "p (t-test)"]),
            "Paired by seed. Lower fitness is better.",
        )
