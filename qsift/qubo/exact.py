"""The optimum, by trying every feasible state."""

from dataclasses import dataclass

import numpy as np

from qsift.arrays import Bits
from qsift.compiled import thread_map
from qsift.qubo.outliers import with_gaps_closed
from qsift.qubo.problem import Qubo
from qsift.qubo.solver import QuboResult
from qsift.qubo.states import StateWalker, check_states, feasible_states
from qsift.seeds import Seed

MAX_EXACT_STATES = 2**32


@dataclass(frozen=True, kw_only=True)
class ExactSolver:
    """Tries every feasible state, up to 2^32 of them: 32 variables, or 17 of 34."""

    n_jobs: int | None = None
    """Threads; by default one for each core."""

    def solve(self, problem: Qubo, *, seed: Seed = None) -> QuboResult:
        """One sample: the optimum, or the first of several. `seed` has no effect."""
        count = check_states(problem, MAX_EXACT_STATES, "exact search")
        best = self._optimum(problem)
        if (closed := with_gaps_closed(problem)) is not None:
            best = min(self._optimum(closed), best, key=problem.energy)
        return QuboResult.from_samples(problem, best[None], states=count)

    def _optimum(self, problem: Qubo) -> Bits:
        walker = StateWalker(problem)

        def lowest(block: range) -> tuple[float, int]:
            energies = walker.energies(block)
            index = int(np.argmin(energies))
            return energies[index], block[index]

        blocks = walker.blocks()
        _, number = min(thread_map(lowest, blocks, self.n_jobs if len(blocks) > 1 else 1))
        best: Bits = feasible_states(problem, number)[0]
        return best
