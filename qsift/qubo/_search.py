"""Runs the reads of a local search, each on a grid that is fine enough for it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from qsift import seeds
from qsift.arrays import Bits
from qsift.compiled import thread_count, thread_map
from qsift.qubo._grid import Grid, coarse_grid, fine_grid
from qsift.qubo._moves import BEST, NO_CARDINALITY, RUNNER_UP, aligned_copy, start_at_random
from qsift.qubo.outliers import with_gaps_closed
from qsift.qubo.problem import Qubo
from qsift.qubo.solver import QuboResult, check_reads

# Work is counted in field updates, of which a core does some billions a second.
_MOVE_OVERHEAD = 256
_WORK_PER_CALL = 200_000_000
_WORK_WORTH_A_THREAD = 2_000_000
_READS_PER_BATCH = 64


class Walk:
    """One read: where it is and the best that it has seen, starting from a random state."""

    def __init__(self, problem: Qubo, grid: Grid, stream: int) -> None:
        ones = problem.cardinality
        self.swaps, self.mask = ones is not None, grid.mask
        self.state = np.zeros(problem.size, dtype=np.uint8)
        self.best = self.state.copy()
        self.fields = aligned_copy(grid.linear)
        self.records = np.zeros(4, dtype=np.int64)
        self.arrays = (self.state, self.best, self.fields, self.records, grid.rows, grid.step)
        """The last arguments of every kernel."""
        start_at_random(NO_CARDINALITY if ones is None else ones, stream >> 2, *self.arrays)

    def legs(self, moves: int) -> Iterator[tuple[int, int]]:
        """The first move and the length of each kernel call, short enough for Ctrl-C."""
        longest = _WORK_PER_CALL // (len(self.state) + _MOVE_OVERHEAD)
        for first in range(0, moves, longest):
            yield first, min(longest, moves - first)

    def outcome(self) -> tuple[Bits, int]:
        """The best state, and how far it lies below every other that was seen."""
        return self.best, self.records.item(RUNNER_UP) - self.records.item(BEST)


Advance: TypeAlias = Callable[[Walk], Iterator[None]]
"""Takes a walk to its end, and yields before each leg."""


@dataclass(frozen=True, kw_only=True)
class LocalSearch:
    """What annealing and tabu search share."""

    reads: int = 1
    """Independent runs, each of which gives one sample: the best state that it saw."""
    n_jobs: int | None = None
    """Threads for the reads; by default one for each core. The result does not depend on it."""

    def __post_init__(self) -> None:
        check_reads(self.reads)
        thread_count(self.n_jobs)

    def _search(
        self, problem: Qubo, seed: seeds.Seed, advance: Advance, moves: int, info: dict[str, int]
    ) -> QuboResult:
        size = problem.size
        reads = 1 if self.reads == 1 else check_reads(self.reads, size)
        streams = seeds.sequence(seed).generate_state(reads, np.uint64).tolist()
        threaded = reads > 1 and moves * (size + _MOVE_OVERHEAD) > _WORK_WORTH_A_THREAD
        threads = thread_count(self.n_jobs) if threaded else 1
        if size == 0 or problem.cardinality in (0, size):
            samples = np.full((reads, size), bool(problem.cardinality), dtype=np.uint8)
        else:
            samples = _best_states(problem, advance, streams, threads)
        return QuboResult(samples, problem.energies(samples), samples, info)


def _best_states(problem: Qubo, advance: Advance, streams: list[int], threads: int) -> Bits:
    coarse = coarse_grid(problem)
    found, leads = zip(*_reads(problem, coarse, advance, streams, threads), strict=True)
    samples = np.array(found)
    if min(leads) >= coarse.blur or coarse.is_exact(problem):
        return samples
    # Where rounding may have picked the winner, search again with more digits.
    doubtful = [read for read, lead in enumerate(leads) if lead < coarse.blur]
    streams = [streams[read] for read in doubtful]
    for version in filter(None, (problem, with_gaps_closed(problem))):
        outcomes = _reads(problem, fine_grid(version), advance, streams, threads)
        rivals = np.array([best for best, _ in outcomes])
        wins = problem.energies(rivals) <= problem.energies(samples[doubtful])
        samples[doubtful] = np.where(wins[:, None], rivals, samples[doubtful])
    return samples


def _reads(
    problem: Qubo, grid: Grid, advance: Advance, streams: list[int], threads: int
) -> Iterator[tuple[Bits, int]]:
    """The outcome of one walk for each stream."""
    if threads == 1:
        for stream in streams:
            walk = Walk(problem, grid, stream)
            for _ in advance(walk):
                pass
            yield walk.outcome()
        return
    for first in range(0, len(streams), _READS_PER_BATCH):
        walks = [
            Walk(problem, grid, stream) for stream in streams[first : first + _READS_PER_BATCH]
        ]
        # Ctrl-C cannot stop a thread, so each is given one leg at a time.
        runs = [advance(walk) for walk in walks]
        while None in list(thread_map(lambda run: next(run, "ended"), runs, threads)):
            pass
        yield from (walk.outcome() for walk in walks)
