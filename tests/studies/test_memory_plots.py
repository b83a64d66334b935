import numpy as np

from qsift import pqm
from qsift.crosscheck import crosscheck, noise_threshold
from qsift.studies.plots.memory import formula_plot, noise_plot

MEMORY = pqm.Memory(["01", "11"])


def test_bars_are_the_formula_and_marks_are_the_shots():
    check = crosscheck(MEMORY, "11", 2, simulators=["sparse"], shots=50, seed=0)
    (axes,) = formula_plot(check).axes
    np.testing.assert_allclose([bar.get_height() for bar in axes.patches], [0.625, 0.25, 0.125])
    np.testing.assert_allclose(axes.lines[0].get_ydata(), check.distributions["sparse"])


def test_the_noise_plot_starts_at_the_noiseless_means_and_marks_the_threshold():
    found = noise_threshold(MEMORY, "11", "00", 1)
    near, far, threshold = noise_plot(found).axes[0].lines
    np.testing.assert_allclose([near.get_ydata()[0], far.get_ydata()[0]], [0.25, 0.75])
    assert threshold.get_xdata()[0] == found.rate
