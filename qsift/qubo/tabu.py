"""Tabu search: always make the cheapest move that does not undo a recent one."""

from dataclasses import dataclass

import numpy as np

from qsift.arrays import Bits, Indices
from qsift.compiled import kernel
from qsift.errors import check_count
from qsift.qubo._grid import Wholes
from qsift.qubo._moves import (
    COUNTER,
    ENERGY,
    RUNNER_UP,
    flip,
    random_below,
    random_bits,
    record,
    write_tags,
)
from qsift.qubo._search import Walk, moves_per_call, search
from qsift.qubo.problem import Qubo
from qsift.qubo.solver import QuboResult, check_reads
from qsift.seeds import Seed


@dataclass(frozen=True, kw_only=True)
class TabuSolver:
    """Tabu search with swaps under a cardinality, and single flips without one."""

    reads: int = 1
    """Independent runs, each of which gives one sample."""
    moves: int | None = None
    """The budget of each read. By default it grows with the size of the problem."""
    n_jobs: int | None = None
    """Threads for the reads; by default one for each core. The result does not depend on it."""

    def __post_init__(self) -> None:
        check_reads(self.reads)
        if self.moves is not None:
            check_count("moves", self.moves)

    def solve(self, problem: Qubo, *, seed: Seed = None) -> QuboResult:
        """The best state of each read."""
        moves = self.moves or _default_moves(problem)
        settings, leg = _settings(problem), moves_per_call(problem.size) // 2

        def advance(walk: Walk) -> None:
            for done in range(0, moves, leg):
                _search(min(leg, moves - done), *settings, walk.swaps, walk.mask, *walk.arrays)

        samples = search(
            problem, advance, reads=self.reads, moves=moves, seed=seed, n_jobs=self.n_jobs
        )
        return QuboResult.from_samples(problem, samples, moves=moves)


def _default_moves(problem: Qubo) -> int:
    return max(200, min(problem.size**2 // 5, 1_000_000))


def _settings(problem: Qubo) -> tuple[int, int, int, int]:
    """The longest bans on a new 1 and on a new 0, the patience, and the flips of a kick."""
    size, ones = problem.size, problem.cardinality
    if ones is None:
        return min(size, 20), min(size, 20), 10 * size, size // 4 + 1
    return min(ones, 10), min(size - ones, 10), 10 * size, 2 * (min(ones, size - ones) // 2 + 1)


@kernel()
def _search(
    moves: int,
    keep_ones: int,
    keep_zeros: int,
    patience: int,
    kick: int,
    swaps: bool,
    mask: int,
    state: Bits,
    best: Bits,
    fields: Wholes,
    records: Indices,
    rows: Wholes,
    step: int,
) -> None:
    whole = fields.dtype.type
    never, high = whole(np.iinfo(fields.dtype).max), whole(~mask)
    tags, free_at = np.empty_like(fields), np.empty((2, len(fields)), dtype=fields.dtype)
    energy, counter, done = records[ENERGY], records[COUNTER], 0
    while done < moves:
        write_tags(tags, state, mask)
        for variable in range(len(fields)):
            free_at[0, variable] = free_at[1, variable] = never
            if variable < len(state):
                free_at[state[variable] * swaps, variable] = 0
        last, change, lowest, deadline = 0, whole(0), energy, done + patience
        while done < min(moves, deadline):
            counter, now, done = counter + 1, whole(done), done + 1
            bits = random_bits(counter)
            for half in range(1 + swaps):
                side, least = (bits ^ half) & swaps, never
                for other in range(len(fields)):
                    field = whole(fields[other] + change * rows[last, other])
                    fields[other] = field
                    key = whole((field & high) ^ tags[other])
                    least = min(least, key if free_at[side, other] <= now else never)
                last = least & mask
                sign = -1 if state[last] else 1
                tenure = keep_zeros if state[last] else keep_ones
                energy, change = energy + sign * fields[last], whole(sign * step)
                state[last] ^= 1
                tags[last] ^= high
                free_at[side, last] = never
                free_at[side ^ swaps, last] = done + (
                    ((bits >> (8 + 16 * half)) & 65535) * tenure >> 16
                )
            if energy < lowest:
                lowest, deadline = energy, done + patience
            if energy < records[RUNNER_UP]:
                record(energy, state, best, records)
        for other in range(len(fields)):
            fields[other] += change * rows[last, other]
        flips = 0
        while flips < kick and done < moves:
            counter += 1
            variable = random_below(counter, len(state))
            if not swaps or state[variable] != flips % 2:
                energy += flip(variable, state, fields, rows, step)
                flips += 1
    records[ENERGY], records[COUNTER] = energy, counter
