"""The report of `pqm-proben1`: Table 3, Fig. 3, Fig. 4 and what each rule would choose."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from qsift.archsel import ranking
from qsift.stats import Interval
from qsift.studies.kinds._pqm_proben1_printed import AT_MOST_ONE, TABLE_3, accuracy_tolerance
from qsift.studies.page import Block, Plot, Section, Table
from qsift.studies.plots.archsel import accuracy_against_ones, output_distributions


def report(results: pd.DataFrame) -> list[Section]:
    sections = []
    for (protocol, n_init), runs in results.groupby(["protocol", "n_init"], sort=False):
        tables = {name: _by_size(rows) for name, rows in runs.groupby("dataset", sort=False)}
        suffix = f"{protocol}-{n_init}"
        blocks = [*_choices(tables, suffix)]
        if protocol == "paper":
            blocks += [*_table_3(tables, suffix), *_figure_4(tables, suffix)]
        sections.append(Section(f"The {protocol} protocol, {n_init} networks a fold", blocks))
    return sections


def _by_size(runs: pd.DataFrame) -> pd.DataFrame:
    """The library's table for one set, with several seeds averaged fold by fold."""
    sizes = runs.groupby("hidden")
    accuracy, expected_ones, distributions = (
        np.array([np.mean(values.tolist(), axis=0) for _, values in sizes[name]])
        for name in ("fold_accuracy", "fold_expected_ones", "distribution")
    )
    means = sizes[["parameters", "majority_accuracy"]].mean().reset_index()
    scores = ranking.Scores(accuracy, expected_ones, distributions, ("",) * len(means))
    table = means.join(ranking.tabulate(scores, means["parameters"]))
    table["chosen"] = table.index == ranking.choose(table, means["parameters"], "one-se", None)
    table["distribution"] = list(distributions)
    return table


def _choices(tables: dict[str, pd.DataFrame], suffix: str) -> Iterator[Block]:
    yield Plot(
        f"figure-3-{suffix}",
        accuracy_against_ones(tables),
        "Fig. 3: E(X) against mean accuracy, one point for each hidden size. Green points are "
        "within one paired standard error of the lowest E(X); the star is the smallest of them.",
    )
    yield Table(
        f"choices-{suffix}",
        pd.DataFrame({"data set": name} | _summary(table) for name, table in tables.items()),
        "The correlation is between accuracy and E(X). Losses are points of accuracy below the "
        "best size in this same run. The last column is the chance that the paper's single shot "
        "picks a size within one point of the best.",
    )


def _summary(table: pd.DataFrame) -> dict[str, Any]:
    losses = 100 * (table["accuracy"].max() - table["accuracy"])
    chosen = table["chosen"].idxmax()
    varies = min(table["accuracy"].nunique(), table["expected_ones"].nunique()) > 2
    return {
        "correlation": table["accuracy"].corr(table["expected_ones"]) if varies else np.nan,
        "majority class": table["majority_accuracy"].mean(),
        "best accuracy": table["accuracy"].max(),
        "chosen size": int(table["hidden"][chosen]),
        "tied sizes": int(table["tied"].sum()),
        "loss": round(losses[chosen], 2),
        "one shot: mean loss": round(losses @ table["one_shot_chance"], 2),
        "one shot: within a point": round(table["one_shot_chance"][losses <= 1].sum(), 3),
    }


def _table_3(tables: dict[str, pd.DataFrame], suffix: str) -> Iterator[Block]:
    for name in filter(tables.__contains__, TABLE_3):
        printed = pd.DataFrame(TABLE_3[name], index=range(1, 21))
        rows = tables[name].join(printed, on="hidden", how="inner", rsuffix="_printed")
        if rows.empty:
            continue
        gaps = (rows["accuracy"] - rows["accuracy_printed"]).abs()
        close = gaps <= rows["hidden"].map(accuracy_tolerance)
        frame = pd.DataFrame(
            {
                "hidden": rows["hidden"],
                "accuracy, printed": rows["accuracy_printed"],
                "accuracy, ours": _intervals(rows, "accuracy"),
                "E(X), printed": rows["expected_ones_printed"],
                "E(X), ours": _intervals(rows, "expected_ones"),
            }
        )
        yield Table(
            f"table-3-{name}-{suffix}",
            frame,
            f"Table 3, {name}, with 95% intervals over the folds. {close.sum()} of {len(rows)} "
            "accuracies are within 0.12 (size 1), 0.05 (2 to 9) or 0.025 (from 10) of the print.",
        )


def _intervals(rows: pd.DataFrame, name: str) -> list[Interval]:
    return [Interval(*row) for row in rows[[name, f"{name}_low", f"{name}_high"]].to_numpy()]


def _figure_4(tables: dict[str, pd.DataFrame], suffix: str) -> Iterator[Block]:
    if "cancer" not in tables:
        return
    found = tables["cancer"].set_index("hidden")["distribution"]
    shown = {hidden: found[hidden] for hidden in AT_MOST_ONE if hidden in found}
    compared = "; ".join(
        f"{chances[:2].sum():.4f} at size {hidden} (printed: {AT_MOST_ONE[hidden]})"
        for hidden, chances in shown.items()
    )
    if shown:
        yield Plot(
            f"figure-4-{suffix}",
            output_distributions(shown),
            f"Fig. 4: the ones in one shot on cancer. The chance of at most one is {compared}.",
        )
