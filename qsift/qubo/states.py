"""The feasible states of a problem: count them, list their energies, draw them at random.

States are numbered in ascending order of sum(x_i * 2^i).
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from qsift.arrays import Bits, Floats, Indices
from qsift.compiled import kernel
from qsift.errors import LimitError
from qsift.qubo.problem import Qubo

MAX_LISTED_STATES = 2**28
_BLOCK = 2**20


def count_feasible(problem: Qubo) -> int:
    """How many states keep the cardinality."""
    if problem.cardinality is None:
        return 1 << problem.size
    return math.comb(problem.size, problem.cardinality)


def check_states(problem: Qubo, limit: int, job: str) -> int:
    """The number of feasible states, if it is within the limit of `job`."""
    count = count_feasible(problem)
    if count > limit:
        raise LimitError(
            f"{problem.size} variables give about 10^{math.log10(count):.1f} feasible states, "
            f"past the limit of {limit:,} for {job}; use tabu search or annealing"
        )
    return count


def feasible_energies(problem: Qubo) -> Floats:
    """The energy of every feasible state."""
    walker = StateWalker(problem)
    energies = np.empty(check_states(problem, MAX_LISTED_STATES, "listing energies"))
    for block in walker.blocks():
        energies[block.start : block.stop] = walker.energies(block)
    energies += problem.offset
    return energies


def feasible_states(problem: Qubo, indices: ArrayLike) -> Bits:
    """The states with these numbers, one a row."""
    numbers = np.array(indices, dtype=np.int64, ndmin=1)
    size, ones = problem.size, problem.cardinality
    if ones is None:
        return ((numbers[:, None] >> np.arange(size)) & 1).astype(np.uint8)
    if 2 * ones <= size:
        return _subsets(size, ones, numbers)
    return 1 - _subsets(size, size - ones, count_feasible(problem) - 1 - numbers)


def _subsets(size: int, ones: int, numbers: Indices) -> Bits:
    """Read each number in the combinatorial number system."""
    binomials = [np.arange(size)]  # binomials[k - 1][v] = C(v, k)
    for _ in range(1, ones):
        binomials.append(binomials[-1].cumsum() - binomials[-1])
    states = np.zeros((len(numbers), size), dtype=np.uint8)
    for column in reversed(binomials[:ones]):
        highest = column.searchsorted(numbers, "right") - 1
        states[np.arange(len(numbers)), highest] = 1
        numbers = numbers - column[highest]
    return states


def random_states(problem: Qubo, count: int, rng: np.random.Generator) -> Bits:
    """Feasible states drawn uniformly, one a row."""
    if problem.cardinality is None:
        return rng.integers(2, size=(count, problem.size), dtype=np.uint8)
    states = np.zeros((count, problem.size), dtype=np.uint8)
    states[:, : problem.cardinality] = 1
    return rng.permuted(states, axis=1, out=states)


def random_energy(problem: Qubo) -> float:
    """The exact mean energy of the feasible states."""
    size, ones = problem.size, problem.cardinality
    single, pair = 0.5, 0.25
    if ones is not None:
        single, pair = ones / max(1, size), ones * (ones - 1) / max(1, size * (size - 1))
    return problem.offset + float(
        single * problem.linear.sum() + pair * problem.couplings.sum() / 2
    )


class StateWalker:
    """Computes the energies of consecutive states, without the offset, in a few steps each."""

    def __init__(self, problem: Qubo) -> None:
        self._problem = problem
        self._count = count_feasible(problem)
        self._linear, self._constant = problem.linear, 0.0
        self._ones = -1 if problem.cardinality is None else problem.cardinality
        # A walk is quick only while most variables are 0. Otherwise it walks the complements,
        # which come in the opposite order.
        self._complements = 2 * self._ones > problem.size
        if self._complements:
            sums = problem.couplings.sum(axis=1)
            self._constant = float(self._linear.sum() + sums.sum() / 2)
            self._linear, self._ones = -self._linear - sums, problem.size - self._ones

    def blocks(self) -> list[range]:
        """All state numbers, in pieces that take some milliseconds."""
        starts = range(0, self._count, _BLOCK)
        return [range(start, min(start + _BLOCK, self._count)) for start in starts]

    def energies(self, block: range) -> Floats:
        """The energies of the states with these numbers."""
        first = feasible_states(self._problem, block[-1] if self._complements else block[0])[0]
        path = np.flatnonzero(first != self._complements)[::-1].copy()
        energies = np.empty(len(block))
        _walk(self._linear, self._problem.couplings, self._constant, self._ones, path, energies)
        return energies[::-1] if self._complements else energies


@kernel()
def _walk(
    linear: Floats, couplings: Floats, constant: float, ones: int, first: Indices, out: Floats
) -> None:
    """Fill `out` from the state whose ones are `first`, highest variable first.

    Level d holds the energy of the first d ones on the path, and the fields that they put on
    lower variables. Nothing is ever subtracted, so rounding errors do not build up.
    """
    size = len(linear)
    levels = size + 1 if ones < 0 else ones + 1
    fields, energies = np.empty((levels, size)), np.empty(levels)
    path = np.empty(levels, dtype=np.int64)
    for variable in range(size):
        fields[0, variable] = linear[variable]
    for level in range(len(first)):
        path[level] = first[level]
    energies[0], kept, depth = constant, 0, len(first)
    for index in range(len(out)):
        if index > 0:
            kept, depth = _next_subset(path, depth) if ones >= 0 else _next_code(path, depth)
        for level in range(kept, depth):
            variable = path[level]
            energies[level + 1] = energies[level] + fields[level, variable]
            for lower in range(variable if level + 1 != ones else 0):
                fields[level + 1, lower] = fields[level, lower] + couplings[variable, lower]
        out[index] = energies[depth]


@kernel(inline="always")
def _next_code(path: Indices, depth: int) -> tuple[int, int]:
    """Add 1 to the state's code. Return how much of the path is kept, and its new length."""
    carry = 0
    while depth > 0 and path[depth - 1] == carry:
        depth, carry = depth - 1, carry + 1
    path[depth] = carry
    return depth, depth + 1


@kernel(inline="always")
def _next_subset(path: Indices, depth: int) -> tuple[int, int]:
    """Like `_next_code`, for the next state with as many ones."""
    kept = depth - 1
    while kept > 0 and path[kept - 1] == path[kept] + 1:
        path[kept] = depth - 1 - kept
        kept -= 1
    path[kept] += 1
    return kept, depth
