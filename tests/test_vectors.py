import numba
import numpy as np
import pytest

from qsift.vectors import absolute, exchange, load, sqrt, store, total, where_less


@numba.njit
def every_operation(values, out):
    left, right = load(values, 1, 8), load(values, 9, 8)
    mixed = 2 * left - right / 4
    mixed += left * right + 1 / right
    store(out, 0, mixed)
    store(out, 8, sqrt(absolute(left)))
    store(out, 16, where_less(left, right, 7, left))
    store(out, 24, exchange(right, 0b101))
    return total(right)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_vectors_compute_what_numpy_does(dtype):
    values, out = np.random.default_rng(0).normal(size=17).astype(dtype), np.zeros((4, 8), dtype)
    values[3] = np.nan
    left, right = values[1:9], values[9:]
    tolerance = 50 * float(np.finfo(dtype).eps)
    assert every_operation(values, out) == pytest.approx(right.sum(), abs=tolerance)
    expected = [
        2 * left - right / 4 + left * right + 1 / right,
        np.sqrt(np.abs(left)),
        np.where(left < right, 7, left),
        right[np.arange(8) ^ 0b101],
    ]
    np.testing.assert_allclose(out, expected, rtol=tolerance, atol=tolerance)
