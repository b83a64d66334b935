"""What the reports of the three evolution-strategy studies share."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from qsift.studies import analysis
from qsift.studies.kinds._es_methods import CHAPTER_BUDGET, curve_evaluations
from qsift.studies.kinds._es_printed import AS_PRINTED
from qsift.studies.page import Block, Section, Table, cell_text

PAIRS = [
    ("printed-qa-es-plus", "es-plus"),
    ("printed-qa-es-comma", "es-comma"),
    ("qa-es-plus", "es-plus"),
    ("qa-es-comma", "es-comma"),
    ("es-plus", "random-selection"),
    ("default", "es-plus"),
    ("default", "random-search"),
]

_DESCRIPTIONS = {
    "printed-qa-es-plus": "Algorithm 2, elitist, with the QUBO of Eq. 5.1-5.2 as printed",
    "printed-qa-es-comma": "Algorithm 2, not elitist, with the QUBO as printed",
    "es-plus": "Algorithm 2, elitist, with rank selection",
    "es-comma": "Algorithm 2, not elitist, with rank selection",
    "qa-es-plus": "Algorithm 2, elitist, with qsift's QUBO, which selects exactly 50 of 100",
    "qa-es-comma": "Algorithm 2, not elitist, with qsift's QUBO",
    "random-selection": "Algorithm 2, elitist, with parents drawn at random",
    "matching-plus": "One-point crossover of the best so far with a parent drawn at random",
    "matching-comma": "One-point crossover of parents drawn at random, two children each",
    "matching-worst": "One-point crossover of the worst parent with one drawn at random",
    "random-search": "Uniform points",
    "default": "qsift's default strategy",
}


class _Curve(NamedTuple):
    evaluations: Any
    best: Any


def introduction(results: pd.DataFrame, text: str) -> Section:
    """What was run, and what each method's name stands for."""
    rows = [
        (method, _DESCRIPTIONS.get(method, "The preset of this name"), seeds)
        for method, seeds in results.groupby("method", sort=False).seed.nunique().items()
    ]
    frame = pd.DataFrame(rows, columns=["method", "what it is", "seeds"])
    caption = (
        "The methods. The chapter gives no mutation strength; Algorithm 2 runs with a standard "
        "deviation of 0.09 of each range."
    )
    return Section("What is compared", [text, Table("methods", frame, caption)])


def with_budget(labels: pd.Series, results: pd.DataFrame) -> pd.Series:
    """Labels that name the budget where it is not the chapter's, so that no two are pooled."""
    budgets = results.budget.map(", {:,} evaluations".format)
    return labels + budgets.where(results.budget != CHAPTER_BUDGET, "")


def spread(values: pd.Series) -> str:
    """Mean and standard deviation, as the chapter gives them."""
    deviation = f" ± {cell_text(float(f'{values.std():.2g}'))}" if len(values) > 1 else ""
    return cell_text(float(values.mean())) + deviation


def beside(methods: Sequence[str], printed: Mapping[str, object]) -> list[object]:
    """For each method, the chapter's entry in the column that it stands for, if any."""
    by_method = {AS_PRINTED[column]: entry for column, entry in printed.items()}
    return [by_method.get(method) for method in methods]


def curves(results: pd.DataFrame) -> dict[str, list[_Curve]]:
    """Each method's runs, as the convergence plots take them."""
    return {
        method: [_Curve(curve_evaluations(run.budget), run.curve) for run in runs.itertuples()]
        for method, runs in results.groupby("method", sort=False)
    }


def compare(results: pd.DataFrame, metric: str, **options: Any) -> pd.DataFrame:
    """Paired tests of `PAIRS`. The options are those of `analysis.paired`."""
    return analysis.paired(results, metric, between="method", pairs=PAIRS, **options)


def table(name: str, frame: pd.DataFrame, caption: str) -> list[Block]:
    """The table, or nothing if the grid has no runs for it."""
    return [] if frame.empty else [Table(name, frame, caption)]


def selection_counts(results: pd.DataFrame, name: str = "selected") -> list[Block]:
    """How many parents the printed QUBO took when it was asked for half."""
    counts = ["selections", "selected_everybody", "selected_nobody", "selected_half"]
    with_qubo = results[results.method.str.contains("qa-es")]
    frame = with_qubo.groupby("method", sort=False)[counts].sum().reset_index()
    frame.columns = ["method", "selections", "took everybody", "took nobody", "took half"]
    caption = "What the QUBO selected when it was asked for half of the population."
    return table(name, frame, caption)


def filled(*sections: Section) -> list[Section]:
    """The sections that hold more than their opening paragraph."""
    return [each for each in sections if not all(isinstance(b, str) for b in each.blocks)]
