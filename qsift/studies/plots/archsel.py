"""Fig. 3 and Fig. 4 of the memory paper, for any data."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from qsift.archsel.choice import Choice, architecture_name
from qsift.studies.plots.style import COLORS, literal, panels


def choice_figure(choice: Choice) -> Figure:
    """A choice at a glance: accuracy by architecture, then the paper's Fig. 3 and Fig. 4."""
    figure, (by_size, against_ones, outputs) = panels(3)
    table = choice.table[choice.table["failure"] == ""]
    _draw_accuracy(by_size, table, choice.majority_accuracy)
    _draw_accuracy_against_ones(against_ones, table)
    shown = _worst_and_chosen(table)
    _draw_outputs(
        outputs, {table["hidden"][row]: choice.scores.distributions[row] for row in shown}
    )
    return figure


def accuracy_against_ones(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """Fig. 3, one plot for each named table with the columns of `Choice.table`."""
    figure, plots = panels(len(tables), columns=4)
    for axes, (name, table) in zip(plots, tables.items(), strict=True):
        _draw_accuracy_against_ones(axes, table)
        axes.set_title(literal(name))
    return figure


def output_distributions(distributions: Mapping[Any, ArrayLike]) -> Figure:
    """Fig. 4: P(y) for each architecture given."""
    figure, (axes,) = panels()
    _draw_outputs(axes, distributions)
    return figure


def _worst_and_chosen(table: pd.DataFrame) -> list[int]:
    return list(dict.fromkeys([table["expected_ones"].idxmax(), table["chosen"].idxmax()]))


def _draw_accuracy(axes: Axes, table: pd.DataFrame, majority: float) -> None:
    rows = table.sort_values("parameters", kind="stable").reset_index(drop=True)
    accuracy = rows["accuracy"]
    spread = [accuracy - rows["accuracy_low"], rows["accuracy_high"] - accuracy]
    axes.errorbar(rows.index, accuracy, spread, fmt="none", ecolor=COLORS[7], elinewidth=1)
    _draw_points(axes, rows, rows.index, accuracy)
    if majority > axes.get_ylim()[0]:
        axes.axhline(majority, color=COLORS[6], linestyle=":", label="majority class")
    ticks = rows["hidden"].iloc[:: -(-len(rows) // 7)]
    labels = [architecture_name(hidden) for hidden in ticks]
    axes.set_xticks(ticks.index, labels, rotation=45 if max(map(len, labels)) > 4 else 0)
    axes.set(xlabel="hidden neurons", ylabel="accuracy, 95% interval")
    axes.legend(fontsize="small")


def _draw_accuracy_against_ones(axes: Axes, table: pd.DataFrame) -> None:
    _draw_points(axes, table, table["accuracy"], table["expected_ones"])
    middle = (table["accuracy"].min() + table["accuracy"].max()) / 2
    for row in _worst_and_chosen(table):
        point = (table["accuracy"][row], table["expected_ones"][row])
        offset = (6, 0) if point[0] < middle else (3, 6)
        axes.annotate(
            architecture_name(table["hidden"][row]), point, offset, textcoords="offset points"
        )
    axes.margins(0.1)
    axes.locator_params(axis="x", nbins=3, steps=[1, 2, 5, 10])
    axes.set(xlabel="accuracy", ylabel="E(X)")


def _draw_points(axes: Axes, table: pd.DataFrame, x: Any, y: Any) -> None:
    axes.plot(x, y, "o", markersize=4, color=COLORS[0])
    for flag, marker, size, color in (("tied", "o", 4, COLORS[2]), ("chosen", "*", 12, COLORS[1])):
        axes.plot(x[table[flag]], y[table[flag]], marker, markersize=size, color=color, label=flag)


def _draw_outputs(axes: Axes, distributions: Mapping[Any, ArrayLike]) -> None:
    last = 5
    for hidden, distribution in distributions.items():
        chances = np.asarray(distribution, dtype=float)
        edges = np.arange(len(chances) + 1) - 0.5
        axes.stairs(
            chances, edges, fill=True, alpha=0.6, label=f"hidden {architecture_name(hidden)}"
        )
        last = max(last, int(np.searchsorted(np.cumsum(chances), 0.999)))
    axes.locator_params(axis="x", integer=True)
    axes.set(xlim=(-0.5 - last / 100, last + 0.5), xlabel="ones in one shot", ylabel="probability")
    axes.legend(frameon=False, fontsize="small")
