"""Runs the reads of a local search, each on a grid that is fine enough for it."""

from collections.abc import Callable, Sequence

import numpy as np

from qsift import seeds
from qsift.arrays import Bits
from qsift.compiled import thread_map
from qsift.qubo._grid import Grid, coarse_grid, fine_grid, index_mask
from qsift.qubo._moves import BEST, COUNTER, NO_CARDINALITY, RUNNER_UP, start_at_random
from qsift.qubo.outliers import with_gaps_closed
from qsift.qubo.problem import Qubo
from qsift.qubo.solver import check_reads

_WORK_PER_CALL = 400_000_000  # Field updates; at most about a third of a second.
_WORK_PER_THREAD = 2_000_000  # Less than this is done before a thread has started.
_MOVE_OVERHEAD = 256  # What a move costs whatever the size, in field updates.


class Walk:
    """One read: where it is and the best that it has seen, starting from a random state."""

    def __init__(self, problem: Qubo, grid: Grid, stream: int) -> None:
        ones = NO_CARDINALITY if problem.cardinality is None else problem.cardinality
        self.swaps = problem.cardinality is not None
        self.mask = index_mask(problem.size)
        self.state = np.zeros(problem.size, dtype=np.uint8)
        self.best = self.state.copy()
        self.fields = grid.linear.copy()
        self.records = np.zeros(4, dtype=np.int64)
        self.records[COUNTER] = stream >> 2
        self.arrays = (self.state, self.best, self.fields, self.records, grid.rows, grid.step)
        """The last arguments of every kernel."""
        start_at_random(ones, *self.arrays)

    @property
    def lead(self) -> int:
        """How far the best state lies below every other that was seen."""
        return int(self.records[RUNNER_UP] - self.records[BEST])


def moves_per_call(size: int) -> int:
    """How many moves a kernel may make before Python gets to look for Ctrl-C."""
    return _WORK_PER_CALL // (size + _MOVE_OVERHEAD)


def search(
    problem: Qubo,
    advance: Callable[[Walk], None],
    *,
    reads: int,
    moves: int,
    seed: seeds.Seed,
    n_jobs: int | None,
) -> Bits:
    """The best state of each read. `advance` takes a walk through about `moves` moves."""
    size = problem.size
    streams = seeds.sequence(seed).generate_state(check_reads(reads, size), np.uint64).tolist()
    if size == 0 or problem.cardinality in (0, size):
        return np.full((reads, size), bool(problem.cardinality), dtype=np.uint8)
    threaded = reads > 1 and moves * (size + _MOVE_OVERHEAD) > _WORK_PER_THREAD

    def run(grid: Grid, chosen: Sequence[int]) -> list[tuple[Bits, int]]:
        def read(index: int) -> tuple[Bits, int]:
            walk = Walk(problem, grid, streams[index])
            advance(walk)
            return walk.best, walk.lead

        return list(thread_map(read, chosen, n_jobs) if threaded else map(read, chosen))

    coarse = coarse_grid(problem)
    found = run(coarse, range(reads))
    samples = np.array([best for best, _ in found])
    # Where rounding may have picked the winner, search again with more digits.
    if doubtful := [index for index, (_, lead) in enumerate(found) if lead < coarse.blur]:
        for version in filter(None, (problem, with_gaps_closed(problem))):
            rivals = np.array([best for best, _ in run(fine_grid(version), doubtful)])
            wins = problem.energies(rivals) <= problem.energies(samples[doubtful])
            samples[doubtful] = np.where(wins[:, None], rivals, samples[doubtful])
    return samples
