"""Figures for comparisons of QUBO solvers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from qsift.stats import Interval
from qsift.studies.plots.style import COLORS, literal, panels

_LABELS = {
    "p_optimum": "P(optimum) of one sample",
    "ratio": "Mean sample: 0 random, 1 optimal",
    "feasible_share": "Feasible before repair",
    "seconds_to_solution": "Seconds to solution (99%)",
}
_LOGARITHMIC = {"p_optimum", "seconds_to_solution"}
_CONTROL_MARKERS = "xs^vD"


def comparison_plot(
    summary: pd.DataFrame,
    *,
    along: str = "size",
    label: str = "Variables",
    measures: Sequence[str] = ("p_optimum", "ratio", "seconds_to_solution"),
) -> Figure:
    """One panel for each measure, one line for each solver, from a `Comparison.summary`.

    Controls are grey and dashed. A zero or an infinity has no place on a logarithmic axis, and is
    left out.
    """
    figure, plots = panels(len(measures))
    places = {value: place for place, value in enumerate(sorted(summary[along].unique()))}
    solvers = summary.sort_values(along, kind="stable").groupby("solver", sort=False)
    styles = _styles(summary)
    for axes, measure in zip(plots, measures, strict=True):
        for index, (name, rows) in enumerate(solvers):
            nudge = 0.03 * (index - (len(solvers) - 1) / 2)  # Keeps equal points apart.
            positions = rows[along].map(places).to_numpy() + nudge
            _draw(axes, positions, list(rows[measure]), measure in _LOGARITHMIC, styles[name])
        axes.set_xticks(list(places.values()), [f"{value:g}" for value in places])
        axes.set(xlabel=label, xlim=(-0.4, len(places) - 0.6))
        axes.set_title(_LABELS[measure], fontsize="medium")
    names = [literal(name) for name, _ in solvers]
    handles: list[Any] = plots[0].containers
    figure.legend(handles, names, loc="outside lower center", ncols=4, frameon=False)
    figure.set_figheight(figure.get_figheight() + 0.25 * -(-len(names) // 4))
    return figure


def _styles(summary: pd.DataFrame) -> dict[str, dict[str, str]]:
    styles = {}
    for index, name in enumerate(summary.loc[~summary["control"], "solver"].unique()):
        styles[name] = {"color": COLORS[index % 7], "marker": "oPh*"[index // 7 % 4]}
    for index, name in enumerate(summary.loc[summary["control"], "solver"].unique()):
        styles[name] = {"color": COLORS[-1], "marker": _CONTROL_MARKERS[index % 5], "ls": "--"}
    return styles


def _draw(
    axes: Axes,
    positions: ArrayLike,
    intervals: list[Interval],
    logarithmic: bool,
    style: Mapping[str, str],
) -> None:
    values = np.array(intervals)
    values[np.isinf(values) | (logarithmic & (values <= 0))] = np.nan
    estimate, low, high = values.T
    errors = np.nan_to_num([estimate - low, high - estimate]).clip(min=0)
    axes.errorbar(positions, estimate, errors, markersize=4, linewidth=1.2, **style)  # type: ignore[arg-type]
    if logarithmic and np.isfinite(estimate).any():
        axes.set_yscale("log")


def convergence_plot(curves: Mapping[str, ArrayLike]) -> Figure:
    """The best fitness so far by generation. Each name has one curve for each run."""
    figure, (axes,) = panels()
    for name, runs in curves.items():
        low, median, high = np.quantile(np.atleast_2d(runs), [0.25, 0.5, 0.75], axis=0)
        generations = np.arange(1, len(median) + 1)
        (line,) = axes.plot(generations, median, label=literal(name))
        axes.fill_between(generations, low, high, color=line.get_color(), alpha=0.12, linewidth=0)
    axes.set(xlabel="Generation", ylabel="Best fitness so far")
    axes.legend(frameon=False)
    return figure
