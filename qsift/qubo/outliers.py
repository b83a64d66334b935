"""Keep a few huge coefficients from drowning the others in rounding errors."""

import numpy as np

from qsift.qubo.problem import Qubo

_WIDE_GAP = 2.0**16
_CLOSED_GAP = 2.0**6


def with_gaps_closed(problem: Qubo) -> Qubo | None:
    """Shrink the coefficients that dwarf the sum of all smaller ones. None if there are none.

    They still dominate, so a single outlier, or equal ones, leave the optimum where it was.
    Others could move it: solve both problems, and let the true energy choose.
    """
    terms = np.tril(problem.couplings)
    np.fill_diagonal(terms, problem.linear)
    sizes = np.sort(np.abs(terms[terms != 0]))
    gaps = np.flatnonzero(sizes[1:] / _WIDE_GAP > sizes.cumsum()[:-1]) + 1
    if gaps.size == 0:
        return None
    closed = terms.copy()
    for gap in gaps:
        large = np.abs(terms) >= sizes[gap]
        smallest = _CLOSED_GAP * np.abs(closed[~large]).sum()
        closed[large] = terms[large] * (smallest / sizes[gap])
    return Qubo(closed, cardinality=problem.cardinality)
