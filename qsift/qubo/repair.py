"""Bring samples to the problem's cardinality."""

import numpy as np

from qsift.arrays import Bits
from qsift.qubo.problem import Qubo


def repair(problem: Qubo, samples: Bits) -> Bits:
    """Add or drop the cheapest variable, one at a time, until each row is feasible."""
    if problem.cardinality is None:
        return samples
    excess = samples.sum(axis=1, dtype=np.int64) - problem.cardinality
    if not excess.any():
        return samples
    repaired = samples.copy()
    fields = problem.linear + repaired @ problem.couplings
    while (rows := np.flatnonzero(excess)).size:
        dropping = excess[rows, None] > 0
        step = np.where(dropping, -1, 1)
        costs = np.where(repaired[rows] == dropping, step * fields[rows], np.inf)
        flipped = costs.argmin(axis=1)
        repaired[rows, flipped] ^= 1
        fields[rows] += step * problem.couplings[flipped]
        excess[rows] += step[:, 0]
    return repaired
