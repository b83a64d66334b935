"""Kernels that treat each amplitude alone: the cost phase, the reductions and sampling.

`state` and `adjoint` are float views of complex arrays: real, imaginary, real, ...
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from qsift.arrays import Floats, Indices
from qsift.compiled import kernel


def _series(function: Callable[[Floats], Floats]) -> tuple[float, ...]:
    """An even function on [-1/2, 1/2] as a polynomial in the square, highest power first."""
    fit = Chebyshev.interpolate(lambda square: function(np.sqrt(square)), 9, domain=(0, 0.25))
    return tuple(fit.convert(kind=Polynomial).coef[::-1].tolist())


# Both are right to 1e-14.
_COSINE = _series(lambda turns: np.cos(2 * np.pi * turns))
_SINE_OVER_TURNS = _series(lambda turns: np.sin(2 * np.pi * turns) / turns)


@kernel(fastmath=True, inline="always")
def _cos_sin(turns: float) -> tuple[float, float]:
    """cos and sin of 2 pi `turns`, without the library calls that keep a loop from vectorising."""
    turns -= np.rint(turns)
    square = turns * turns
    cos, sin = _COSINE[0], _SINE_OVER_TURNS[0]
    for term in range(1, len(_COSINE)):
        cos, sin = cos * square + _COSINE[term], sin * square + _SINE_OVER_TURNS[term]
    return cos, sin * turns


@kernel(fastmath=True, inline="always")
def _turn(state: Floats, index: int, cos: float, sin: float) -> tuple[float, float]:
    """Multiply one amplitude by cos - i sin, and return it."""
    real, imaginary = state[2 * index], state[2 * index + 1]
    real, imaginary = real * cos + imaginary * sin, imaginary * cos - real * sin
    state[2 * index], state[2 * index + 1] = real, imaginary
    return real, imaginary


@kernel(fastmath=True)
def phase(state: Floats, costs: Floats, gamma: float) -> None:
    """Multiply by exp(-i gamma cost)."""
    for index in range(len(costs)):
        cos, sin = _cos_sin(costs[index] * (gamma / (2 * math.pi)))
        _turn(state, index, cos, sin)


@kernel(fastmath=True)
def unphase(state: Floats, adjoint: Floats, costs: Floats, gamma: float) -> float:
    """Multiply both by exp(i gamma cost), and return 2 Re <adjoint| -i cost |state>."""
    total = 0.0
    for index in range(len(costs)):
        cos, sin = _cos_sin(costs[index] * (-gamma / (2 * math.pi)))
        real, imaginary = _turn(state, index, cos, sin)
        adjoint_real, adjoint_imaginary = _turn(adjoint, index, cos, sin)
        total += costs[index] * (adjoint_real * imaginary - adjoint_imaginary * real)
    return 2 * total


@kernel(fastmath=True)
def expectation(state: Floats, costs: Floats) -> float:
    """<state| cost |state>."""
    total = 0.0
    for index in range(len(costs)):
        total += costs[index] * (state[2 * index] ** 2 + state[2 * index + 1] ** 2)
    return total


@kernel(fastmath=True)
def weigh(state: Floats, adjoint: Floats, costs: Floats) -> None:
    """Set `adjoint` to cost |state>."""
    for index in range(len(costs)):
        cost, real, imaginary = costs[index], state[2 * index], state[2 * index + 1]
        adjoint[2 * index], adjoint[2 * index + 1] = cost * real, cost * imaginary


@kernel()
def locate(state: Floats, levels: Floats) -> Indices:
    """For each of the ascending `levels`, the position where the summed probability passes it."""
    positions = np.empty(len(levels), np.int64)
    found, last_possible, total = 0, 0, 0.0
    for index in range(len(state) // 2):
        probability = state[2 * index] ** 2 + state[2 * index + 1] ** 2
        total += probability
        if probability > 0:
            last_possible = index
        while found < len(levels) and levels[found] < total:
            positions[found] = index
            found += 1
    positions[found:] = last_possible  # Rounding can leave the total just under a level.
    return positions
