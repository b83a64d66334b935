"""The chapter's XOR problem: the weights of a 3-4-1 network (Fig. 5.3)."""

import numpy as np

from qsift.arrays import Floats
from qsift.es.problems.problem import Problem

# The chapter has three input units for two bits, so the third is read as the constant bias.
_INPUTS = np.array([[0.0, 0, 1], [0, 1, 1], [1, 0, 1], [1, 1, 1]])
_TARGET_SIGNS = np.array([-1.0, 1, 1, -1])
_HIDDEN = 4
_BOUNDS = (-20.0, 20.0)


def xor() -> Problem:
    """Minimise the mean cross-entropy of a sigmoid network on XOR's four cases.

    A point is the 3 x 4 hidden weights, row by row, and then the four output weights.
    """
    size = (_INPUTS.shape[1] + 1) * _HIDDEN
    return Problem("xor", [_BOUNDS] * size, _cross_entropy, "cross-entropy")


def _cross_entropy(points: Floats) -> Floats:
    hidden_weights = points[:, :-_HIDDEN].reshape(len(points), _INPUTS.shape[1], _HIDDEN)
    hidden = (1 + np.tanh(_INPUTS @ hidden_weights / 2)) / 2  # The sigmoid, without overflow.
    logits = np.vecdot(hidden, points[:, None, -_HIDDEN:])
    loss: Floats = np.logaddexp(0, -_TARGET_SIGNS * logits).mean(axis=1)
    return loss
