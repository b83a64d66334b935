"""Figures for the quantum memory."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from qsift.crosscheck.result import CrossCheck
from qsift.crosscheck.threshold import CONFIDENCE, NoiseThreshold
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
    """The two probes' means, and the confidence in their order, as the error rate rises."""
    figure, (means, confidence) = panels(2)
    ideal, *noisy = threshold.points
    rates, near, far, _ = np.array(noisy).T
    for name, values, clean, color in [
        ("far", far, ideal.far, COLORS[1]),
        ("near", near, ideal.near, COLORS[0]),
    ]:
        means.plot(rates, values, ".-", color=color, label=f"{name} probe")
        means.axhline(clean, color=color, linestyle=":", linewidth=1)
    means.set(ylabel="mean number of ones", title="Dotted: without noise")
    means.set_ylim(ideal.near - 0.1 * (ideal.far - ideal.near), None)
    confidence.plot(rates, [point.confidence for point in noisy], ".-", color=COLORS[2])
    confidence.axhline(CONFIDENCE, color="0.4", linestyle=":", label=f"{CONFIDENCE:.0%}")
    confidence.set(
        ylabel="chance of ranking them rightly", title=f"{threshold.shots:,} shots for each probe"
    )
    for axes in (means, confidence):
        axes.set(xscale="log", xlabel=f"error rate ({threshold.cx:,} CX in the circuit)")
        if threshold.rate:
            label = f"threshold {threshold.rate:.2g}"
            axes.axvline(threshold.rate, color="black", linestyle="--", linewidth=1, label=label)
        axes.legend(frameon=False)
    return figure
