"""The vector arithmetic that stands in for NumPy's."""

import numba
import numpy as np

from qsift.archsel.trainer._functions import GRADIENT, WEIGHT, AdamStep, exp, log, update
from qsift.archsel.trainer._lanes import LANES, get, put


@numba.njit
def exp_and_log(exponents, numbers):
    for row in range(len(numbers)):
        put(exponents, row, exp(get(exponents, row)))
        put(numbers, row, log(get(numbers, row)))


@numba.njit
def smallest_in_training(planes, decay, steps):
    smallest = np.inf
    for _ in range(steps):
        update(planes, decay, AdamStep(1e-3, 0.9, 0.9, 1e-8, 200))
        for value in planes.flat:
            smallest = min(smallest, abs(value)) if value else smallest
    return smallest


def test_exp_and_log_are_accurate():
    exponents = np.linspace(-40, 40, 500 * LANES, dtype=np.float32).reshape(-1, LANES)
    numbers = np.geomspace(2.0**-52, 1, 500 * LANES, dtype=np.float32).reshape(-1, LANES)
    expected = np.exp(exponents, dtype=float), np.log(numbers, dtype=float)
    exp_and_log(exponents, numbers)
    np.testing.assert_allclose(exponents, expected[0], rtol=2e-6)
    np.testing.assert_allclose(numbers, expected[1], rtol=5e-7)


def test_the_weights_of_a_dead_unit_never_decay_into_denormals():
    planes = np.zeros((5, 2, LANES), np.float32)
    planes[WEIGHT], planes[GRADIENT] = np.linspace(-1, 1, LANES), 1
    decay = np.outer([1e-4, 0], np.ones(LANES)).astype(np.float32)
    assert smallest_in_training(planes, decay, 20_000) > np.finfo(np.float32).tiny
    assert np.abs(planes[WEIGHT, 0]).max() < 1e-3
