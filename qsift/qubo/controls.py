"""The two solvers that any other has to beat."""

from dataclasses import dataclass

import numpy as np

from qsift import seeds
from qsift.qubo.problem import Qubo
from qsift.qubo.repair import flip_greedily
from qsift.qubo.solver import QuboResult, check_reads
from qsift.qubo.states import random_states


@dataclass(frozen=True)
class GreedySolver:
    """From all zeros, makes the cheapest flip until the cardinality holds, or none helps."""

    def solve(self, problem: Qubo, *, seed: seeds.Seed = None) -> QuboResult:
        """One sample. `seed` has no effect."""
        zeros = np.zeros((1, problem.size), dtype=np.uint8)
        return QuboResult.from_samples(problem, flip_greedily(problem, zeros))


@dataclass(frozen=True, kw_only=True)
class RandomSolver:
    """Draws feasible states uniformly, and never looks at their energy."""

    reads: int = 100

    def __post_init__(self) -> None:
        check_reads(self.reads)

    def solve(self, problem: Qubo, *, seed: seeds.Seed = None) -> QuboResult:
        """One sample for each read."""
        reads = check_reads(self.reads, problem.size)
        states = random_states(problem, reads, seeds.generator(seed))
        return QuboResult.from_samples(problem, states)
