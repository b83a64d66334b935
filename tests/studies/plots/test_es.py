from types import SimpleNamespace

import numpy as np

from qsift.studies.plots import style
from qsift.studies.plots.es import convergence, convergence_panels


def curve(evaluations, best):
    return SimpleNamespace(evaluations=evaluations, best=best)


def test_runs_of_unequal_generations_give_the_median_at_each_count():
    runs = [curve([10, 30], [9, 1]), curve([10, 20, 40], [8, 6, 2]), curve([5, 10], [7, 5])]
    (axes,) = convergence({"a": runs}).axes
    assert axes.lines[0].get_xydata().tolist() == [[10, 8], [20, 6], [30, 5], [40, 2]]
    assert axes.get_yscale() == "linear"


def test_values_that_fall_to_zero_get_a_log_scale_and_negative_ones_do_not():
    assert convergence({"a": curve([1, 2, 3], [5, 1e-9, 0])}).axes[0].get_yscale() == "log"
    assert convergence({"a": curve([1, 2, 3], [5, 1e-9, -1])}).axes[0].get_yscale() == "linear"


def test_labels_stay_text_and_keep_their_colour(tmp_path):
    run = curve([1, 2], [np.nan, 1.0])
    figure = convergence_panels({"$\\bad$": {"_a": run, "$\\b$": run}, "two": {"$\\b$": run}})
    style.save(figure, tmp_path / "plot.png")
    first, second = figure.axes
    assert first.lines[0].get_color() != first.lines[1].get_color() == second.lines[0].get_color()
    assert figure.legends[0].texts[0].get_text() == "_a"
