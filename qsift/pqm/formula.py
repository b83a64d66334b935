"""Eq. 8: the number y of control qubits that read 1 after retrieval.

Given the pattern, each control is an independent coin that shows 1 with probability
sin^2(pi * distance / (2 * bits * scale)), so y is a mixture of binomials.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln, xlog1py, xlogy

from qsift.arrays import Floats
from qsift.errors import check_number
from qsift.pqm.memory import Memory, Pattern, check_controls


def distribution(memory: Memory, probe: Pattern, controls: int, *, scale: float = 1.0) -> Floats:
    """P(y = 0), ..., P(y = controls).

    `scale` is the t of the parametric memory. Below 1 it spreads small distances apart, and
    distances above `scale * bits` wrap round and look near again.
    """
    return mixture(*_coins(memory, probe, scale), controls)


def expected_ones(memory: Memory, probe: Pattern, controls: int, *, scale: float = 1.0) -> float:
    """The mean of `distribution`, which the paper calls E(X). Lower means nearer."""
    chances, shares = _coins(memory, probe, scale)
    return check_controls(controls) * float(chances @ shares)


def mixture(chances: ArrayLike, shares: ArrayLike, controls: int) -> Floats:
    """The distribution of heads in `controls` tosses of a coin picked with probability `shares`."""
    ones = np.arange(check_controls(controls) + 1)
    zeros = controls - ones
    # In logarithms, because the binomial coefficients overflow from about 1,000 controls.
    log_ways = gammaln(controls + 1) - gammaln(ones + 1) - gammaln(zeros + 1)
    total = np.zeros(controls + 1)
    for chance, share in zip(np.clip(chances, 0.0, 1.0), np.asarray(shares), strict=True):
        binomial = np.exp(log_ways + xlogy(ones, chance) + xlog1py(zeros, -chance))
        total += share * binomial / binomial.sum()
    return total


def _coins(memory: Memory, probe: Pattern, scale: float) -> tuple[Floats, Floats]:
    """For each distance that occurs: the chance of a 1, and its share of the memory."""
    scale = check_number("scale", scale, above=0)
    distances = np.count_nonzero(memory.patterns != memory.check_probe(probe), axis=1)
    shares = np.bincount(distances, memory.probabilities).astype(float)
    occurring = np.flatnonzero(shares)
    return np.sin(np.pi * occurring / (2 * memory.bits * scale)) ** 2, shares[occurring]
