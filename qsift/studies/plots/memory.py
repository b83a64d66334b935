"""Figures for the quantum memory."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from qsift.crosscheck.result import CrossCheck
from qsift.crosscheck.threshold import CONFIDENCE, SEPARATION, NoiseThreshold
from qsift.studies.plots.style import COLORS, panels

_MARKERS = [("o", 11), ("s", 6), ("x", 5), ("+", 9)]  # Nested, since they should coincide.


def formula_plot(check: CrossCheck) -> Figure:
    """Eq. 8 as bars, with what each simulator gave as marks."""
    figure, (axes,) = panels()
    ones = np.arange(len(check.expected))
    few = len(ones) <= 25
    if few:
        axes.bar(ones, check.expected, color="0.85", label="Eq. 8")
    else:
        axes.fill_between(ones, check.expected, step="mid", color="0.85", label="Eq. 8")
    for (name, found), (marker, size) in zip(check.distributions.items(), _MARKERS, strict=False):
        if check.shots:
            label = f"{name} (p = {check.p_values[name]:.2g})"
        else:
            label = f"{name} (error {check.errors[name]:.0e})"
        axes.plot(ones, found, marker, ms=size if few else size / 2, mfc="none", label=label)
    source = f"{check.shots:,} shots" if check.shots else "exact probabilities"
    axes.set(xlabel="y, the number of controls that read 1", ylabel="P(y)")
    axes.set_ylim(0, 1.08 * axes.get_ylim()[1])
    axes.set_title(f"Eq. 8 against {source}" + (", from one control" if check.extended else ""))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def noise_plot(threshold: NoiseThreshold) -> Figure:
    """The two probes' means, and how far apart the shots put them, as the error rate rises."""
    figure, (means, apart) = panels(2)
    rates, near, far, separation = np.array(threshold.points).T
    means.plot(rates, near, ".-", label="near probe")
    means.plot(rates, far, ".-", label="far probe")
    means.set(ylabel="mean number of ones", title=f"A circuit of {threshold.cx:,} CX")
    # Without noise the shots may have no spread at all, which no axis can show.
    apart.plot(rates[1:], separation[1:], ".-", color=COLORS[2])
    apart.axhline(SEPARATION, color="0.4", linestyle=":", label=f"{CONFIDENCE:.0%} confidence")
    apart.set(
        ylabel="difference in standard errors", title=f"{threshold.shots:,} shots for each probe"
    )
    for axes in (means, apart):
        axes.set(xlabel="error rate", xlim=(0, None))
        if threshold.rate:
            label = f"threshold {threshold.rate:.2g}"
            axes.axvline(threshold.rate, color="black", linestyle="--", linewidth=1, label=label)
        axes.legend(framealpha=1, edgecolor="none")
    return figure
