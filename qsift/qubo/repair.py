"""Greedy flips: to bring samples to the problem's cardinality, or down to a local minimum."""

import numpy as np

from qsift.arrays import Bits, Floats
from qsift.compiled import kernel
from qsift.qubo._moves import NO_CARDINALITY, add_row
from qsift.qubo.problem import Qubo

_WORK_PER_CALL = 200_000_000
_MOST_FLIPS = 10  # For each variable. It only ends a descent that rounding has sent in circles.


def repair(problem: Qubo, samples: Bits) -> Bits:
    """Add or drop the cheapest variable, one at a time, until each row is feasible."""
    if problem.cardinality is None or (samples.sum(axis=1) == problem.cardinality).all():
        return samples
    return flip_greedily(problem, samples)


def flip_greedily(problem: Qubo, samples: Bits) -> Bits:
    """Make the cheapest flip until the cardinality holds or, without one, until none helps."""
    flipped = np.array(samples, dtype=np.uint8, order="C")
    ones = NO_CARDINALITY if problem.cardinality is None else problem.cardinality
    rows = max(1, _WORK_PER_CALL // max(1, problem.size**2))
    for first in range(0, len(flipped), rows):
        _flip_rows(problem.linear, problem.couplings, ones, flipped[first : first + rows])
    return flipped


@kernel()
def _flip_rows(linear: Floats, couplings: Floats, ones: int, samples: Bits) -> None:
    fields, descending = np.empty_like(linear), ones == NO_CARDINALITY
    for state in samples:
        count = 0
        for variable in range(len(state)):
            fields[variable] = linear[variable]
            count += state[variable]
        if count == ones:
            continue
        for variable in range(len(state)):
            if state[variable]:
                add_row(fields, couplings[variable], 1)
        for _ in range(_MOST_FLIPS * len(state) if descending else abs(count - ones)):
            variable = _cheapest_flip(fields, state, descending, count > ones)
            if variable < 0:
                break
            add_row(fields, couplings[variable], -1 if state[variable] else 1)
            state[variable] ^= 1


@kernel()
def _cheapest_flip(fields: Floats, state: Bits, descending: bool, dropping: bool) -> int:
    """The variable to flip, or -1 at the end of a descent."""
    cheapest, least = -1, 0.0 if descending else np.inf
    for variable in range(len(state)):
        cost = -fields[variable] if state[variable] else fields[variable]
        if cost < least and (descending or state[variable] == dropping):
            cheapest, least = variable, cost
    return cheapest
