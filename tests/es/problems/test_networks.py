import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

from qsift import es
from qsift.es import problems

CASES = np.array([[0, 0, 1], [0, 1, 1], [1, 0, 1], [1, 1, 1]])


def predictions(weights):
    return expit(expit(CASES @ weights[:12].reshape(3, 4)) @ weights[12:])


def test_the_loss_is_scikit_learns_cross_entropy():
    points = np.random.default_rng(0).uniform(-4, 4, (20, 16))
    expected = [log_loss([0, 1, 1, 0], predictions(point)) for point in points]
    np.testing.assert_allclose(problems.xor()(points), expected)


def test_xor_is_learned():
    problem = problems.xor()
    found = es.minimize(problem, problem.space, vectorized=True, target=1e-4, seed=0)
    assert found.fun < 0.0007
    assert predictions(found.x) == pytest.approx([0, 1, 1, 0], abs=0.01)
