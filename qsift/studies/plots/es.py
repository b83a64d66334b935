"""Convergence of evolution strategies: the best value so far against the evaluations spent."""

from collections.abc import Mapping, Sequence
from typing import Protocol, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from qsift.arrays import Floats
from qsift.studies.plots.style import COLORS, literal, panels

_MAX_STEPS_DRAWN = 400
_LINE_STYLES = ["-", "--", ":", "-."]


class Curve(Protocol):
    """The best value after each running count of evaluations. An `es.History` is one."""

    @property
    def evaluations(self) -> ArrayLike: ...
    @property
    def best(self) -> ArrayLike: ...


Runs: TypeAlias = Mapping[str, Curve | Sequence[Curve]]


def convergence(runs: Runs, *, measure: str = "best fitness", title: str = "") -> Figure:
    """One line for each label. Several runs of a label give their median and quartiles."""
    return convergence_panels({title: runs}, measure=measure)


def convergence_panels(groups: Mapping[str, Runs], *, measure: str = "best fitness") -> Figure:
    """One `convergence` plot for each title, in which a label keeps its colour."""
    figure, plots = panels(len(groups))
    labels = list(dict.fromkeys(label for runs in groups.values() for label in runs))
    lines: dict[str, Line2D] = {}
    for axes, (title, runs) in zip(plots, groups.items(), strict=True):
        _draw(axes, runs, labels)
        axes.set(title=literal(title), xlabel="evaluations", ylabel=literal(measure))
        lines |= dict(zip(runs, axes.get_lines(), strict=True))
    if len(labels) > 1:
        figure.legend(
            [lines[label] for label in labels],
            [literal(label) for label in labels],
            loc="outside lower center",
            ncols=min(len(labels), 3 if len(plots) == 1 else 5),
            frameon=False,
        )
    return figure


def _draw(axes: Axes, runs: Runs, labels: list[str]) -> None:
    medians = []
    for label, curves in runs.items():
        steps, values = _on_shared_steps(curves if isinstance(curves, Sequence) else [curves])
        low, median, high = np.quantile(values, [0.25, 0.5, 0.75], axis=0)
        repeat, place = divmod(labels.index(label), len(COLORS))
        style = _LINE_STYLES[repeat % len(_LINE_STYLES)]
        marker = "o" if len(steps) == 1 else ""
        axes.step(steps, median, where="post", color=COLORS[place], ls=style, marker=marker)
        if len(values) > 1:
            axes.fill_between(steps, low, high, step="post", color=COLORS[place], alpha=0.15, lw=0)
        medians.append(median[np.isfinite(median)])
    _choose_scale(axes, np.concatenate(medians))


def _on_shared_steps(curves: Sequence[Curve]) -> tuple[Floats, Floats]:
    """Each run's best at the same counts of evaluations. One that stopped keeps its last."""
    counts = [np.asarray(curve.evaluations) for curve in curves]
    steps = np.unique(np.concatenate(counts))
    steps = steps[steps >= max(count[0] for count in counts)]
    steps = steps[np.linspace(0, len(steps) - 1, min(len(steps), _MAX_STEPS_DRAWN)).astype(int)]
    values = np.array(
        [
            np.asarray(curve.best, dtype=float)[np.searchsorted(count, steps, side="right") - 1]
            for curve, count in zip(curves, counts, strict=True)
        ]
    )
    return steps, np.where(np.isfinite(values), values, np.nan)


def _choose_scale(axes: Axes, values: Floats) -> None:
    """Logarithmic where values fall towards zero over more than two decades."""
    positive = values[values > 0]
    if values.min(initial=0) < 0 or not positive.size or positive.max() < 100 * positive.min():
        return
    # A value of exactly 0, or as good as, leaves through the bottom of the plot.
    axes.set_yscale("log")
    axes.set_ylim(max(positive.min() / 3, positive.max() * 1e-20), positive.max() * 3)
