"""The report of the es-functions study."""

from collections.abc import Mapping

import pandas as pd

from qsift.studies import analysis
from qsift.studies.kinds import _es_printed as printed
from qsift.studies.kinds import _es_report as shared
from qsift.studies.kinds._es_methods import CHAPTER_BUDGET
from qsift.studies.page import Block, Plot, Section
from qsift.studies.plots.es import convergence_panels

_READINGS = {"as printed": printed.AS_PRINTED, "matching": printed.MATCHING}
_NOT_PLOTTED = ["qa-es-comma", "matching-comma", "matching-worst"]  # There are eight colours.
_CHAPTER_SIGNIFICANCE = 0.1
_INTRODUCTION = (
    "Each run minimises one test function and reports the best value that it saw. The error is "
    "that value less the function's minimum. Most of these functions have their minimum at the "
    "centre of the box, where averaging parents drifts anyway, so shifted runs move it."
)


def report(results: pd.DataFrame) -> list[Section]:
    sizes = (
        "d=" + results.dimension.astype(str) + results.shifted.map({True: ", shifted", False: ""})
    )
    results = results.assign(setting=shared.with_budget(sizes, results))
    results = results.assign(case=results.function + ", " + results.setting)
    return shared.filled(
        shared.introduction(results, _INTRODUCTION),
        Section("The chapter's tables", _chapter_tables(cells(results))),
        Section("The default against the chapter", _default_table(results)),
        Section("What selection contributes", _selection_tables(results)),
        Section("Convergence", _plots(results)),
    )


def cells(results: pd.DataFrame) -> pd.DataFrame:
    """A row for each printed cell and each reading of the chapter that has runs for it."""
    comparable = results[~results.shifted & (results.budget == CHAPTER_BUDGET)]
    runs = dict(list(comparable.groupby(["function", "dimension", "method"]).best))
    rows = [
        (*case, column, str(cell), reading, shared.spread(ours), cell.agrees_with(ours.mean()))
        for case, row in printed.FUNCTIONS.items()
        for column, cell in row.items()
        for reading, methods in _READINGS.items()
        if (ours := runs.get((*case, methods[column]))) is not None
    ]
    names = ["function", "dimension", "column", "chapter", "reading", "ours", "agrees"]
    return pd.DataFrame(rows, columns=names)


def _chapter_tables(compared: pd.DataFrame) -> list[Block]:
    if compared.empty:
        return []
    counts = compared.groupby(["reading", "column"]).agrees.agg(_share).unstack(fill_value="-")
    counts = counts[[column for column in printed.COLUMNS if column in counts]]
    reproducible = compared[compared.column != "ES-plus"]
    counts["all but ES-plus"] = reproducible.groupby("reading").agrees.agg(_share)
    counts["all"] = compared.groupby("reading").agrees.agg(_share)
    blocks = shared.table(
        "agreement",
        counts.reset_index(),
        "Cells of Tables 5.2-5.4 in which our mean is within two printed standard deviations of "
        "the printed one. A deviation printed as zero counts as half its last digit.",
    )
    for dimension, rows in compared.groupby("dimension"):
        caption = f"Best fitness in {dimension} dimensions. A star marks a cell that disagrees."
        blocks += shared.table(f"chapter-d{dimension}", _side_by_side(rows), caption)
    return [
        'The chapter is read in two ways. "As printed" follows Algorithm 2 and Eq. 5.1-5.2. '
        '"Matching" uses the settings that give its numbers, in which no QUBO or ranking selects.',
        *blocks,
    ]


def _share(agrees: pd.Series) -> str:
    return f"{agrees.sum()} of {len(agrees)}"


def _side_by_side(compared: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for function, group in compared.groupby("function", sort=False):
        rows.append({"function": function, "source": "chapter"} | _by_column(group, group.chapter))
        for reading, ours in group.groupby("reading"):
            marked = ours.ours + ours.agrees.map({True: "", False: " *"})
            rows.append({"function": "", "source": reading} | _by_column(ours, marked))
    return pd.DataFrame(rows)


def _by_column(compared: pd.DataFrame, texts: pd.Series) -> dict[str, str]:
    return dict(zip(compared.column, texts, strict=True))


def _default_table(results: pd.DataFrame) -> list[Block]:
    default = results[(results.method == "default") & (results.budget == CHAPTER_BUDGET)]
    rows = [
        _default_row(case, row, runs)
        for case, row in printed.FUNCTIONS.items()
        if len(runs := default[(default.function == case[0]) & (default.dimension == case[1])])
    ]
    caption = "The default's mean error beside that of the best printed cell in each row."
    return shared.table("default", pd.DataFrame(rows), caption)


def _default_row(
    case: tuple[str, int], row: Mapping[str, printed.Cell], runs: pd.DataFrame
) -> dict[str, object]:
    minimum = (runs.best - runs.error).mean()
    return {
        "function": case[0],
        "dimension": case[1],
        "chapter": min(float(cell.mean) for cell in row.values()) - minimum,
        "default": runs.error[~runs.shifted].mean(),
        "default, shifted": runs.error[runs.shifted].mean(),
    }


def _selection_tables(results: pd.DataFrame) -> list[Block]:
    means = results.pivot_table("error", index="case", columns="method", sort=False)
    shown = means.drop(columns=[name for name in means if name.startswith("matching-")])
    return [
        *shared.selection_counts(results),
        *shared.table(
            "verdicts",
            _verdicts(results),
            "In how many cases each method of a pair has the lower error, by Wilcoxon's test on "
            "paired seeds with Holm's correction inside each row, and by the chapter's rule: an "
            "uncorrected t-test at p < 0.1.",
        ),
        *shared.table("errors", shown.reset_index() if shown.size else shown, "Mean error."),
    ]


def _verdicts(results: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for shifted, runs in results.groupby("shifted"):
        for pair in shared.PAIRS:
            tests = analysis.paired(runs, "error", between="method", pairs=[pair], by=["case"])
            if not tests.empty:
                rows.append(
                    {"optimum": "shifted" if shifted else "in place"} | _tally(tests, *pair)
                )
    return pd.DataFrame(rows)


def _tally(tests: pd.DataFrame, first: str, second: str) -> dict[str, object]:
    lower = tests["first - second"].map(lambda difference: difference.estimate < 0)
    significant = tests["p (t-test)"] < _CHAPTER_SIGNIFICANCE
    return {
        "first": first,
        "second": second,
        "first is better": (tests.verdict == f"{first} is better").sum(),
        "second is better": (tests.verdict == f"{second} is better").sum(),
        analysis.NO_DIFFERENCE: (tests.verdict == analysis.NO_DIFFERENCE).sum(),
        "t-test: first, second": f"{sum(significant & lower)}, {sum(significant & ~lower)}",
    }


def _plots(results: pd.DataFrame) -> list[Block]:
    """The default has its own figure: its errors are so small that they would flatten the rest."""
    is_default = results.method == "default"
    others = results[~is_default & ~results.method.isin(_NOT_PLOTTED)]
    figures = dict(list(others.groupby("setting", sort=False)))
    if is_default.any():
        figures["the default"] = results[is_default].assign(method=results.setting[is_default])
    return [
        Plot(
            f"convergence-{name}",
            convergence_panels(
                {
                    title: shared.curves(rows)
                    for title, rows in runs.groupby("function", sort=False)
                },
                measure="error",
            ),
            f"Lowest error so far, {name}: the median and quartiles over seeds.",
        )
        for name, runs in figures.items()
    ]
