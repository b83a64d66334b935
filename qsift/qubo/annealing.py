"""Simulated annealing, with temperatures read off the problem itself."""

from dataclasses import dataclass

import numpy as np

from qsift.arrays import Bits, Floats, Indices
from qsift.compiled import kernel
from qsift.errors import check_count
from qsift.qubo._grid import Wholes
from qsift.qubo._moves import COUNTER, ENERGY, RUNNER_UP, flip, random_bits, record, write_tags
from qsift.qubo._search import Walk, moves_per_call, search
from qsift.qubo.problem import MAX_VARIABLES, Qubo
from qsift.qubo.solver import QuboResult, check_reads
from qsift.seeds import Seed

MAX_SWEEPS = 10**7

_OFFSETS = 4096
# Taking the least of cost - temperature * Gumbel noise draws a move with its Boltzmann weight.
# A move reads a stretch of this table from a random offset, which is far cheaper than fresh noise.
_GUMBEL = np.random.default_rng(0).gumbel(size=_OFFSETS + MAX_VARIABLES + 64).astype(np.float32)
_QUENCH = np.zeros(4)
_HOT, _COLD = 0.35, 0.25


@dataclass(frozen=True, kw_only=True)
class AnnealingSolver:
    """Simulated annealing with swaps under a cardinality, and flips without one."""

    reads: int = 1
    """Independent runs, each of which gives one sample."""
    sweeps: int | None = None
    """The budget of each read; a sweep offers every variable one move. By default it grows with
    the size of the problem."""
    n_jobs: int | None = None
    """Threads for the reads; by default one for each core. The result does not depend on it."""

    def __post_init__(self) -> None:
        check_reads(self.reads)
        if self.sweeps is not None:
            check_count("sweeps", self.sweeps, limit=MAX_SWEEPS)

    def solve(self, problem: Qubo, *, seed: Seed = None) -> QuboResult:
        """The best state that each read passed through."""
        sweeps = self.sweeps or _default_sweeps(problem)
        samples = search(
            problem,
            lambda walk: _anneal(walk, sweeps),
            reads=self.reads,
            moves=sweeps * problem.size,
            seed=seed,
            n_jobs=self.n_jobs,
        )
        return QuboResult.from_samples(problem, samples, sweeps=sweeps)


def _default_sweeps(problem: Qubo) -> int:
    return min(max(100, problem.size), 1000)


def _anneal(walk: Walk, sweeps: int) -> None:
    costs = _cool(walk, _QUENCH, pairs=True)
    flips, moves = np.sort(costs)
    pairs = walk.swaps or flips[len(flips) // 2] > 4 * moves[len(moves) // 2]
    uphill = moves[moves.searchsorted(walk.mask, "right") :]
    hot, cold = (
        (_HOT * uphill[len(uphill) * 3 // 4], _COLD * uphill[len(uphill) // 5])
        if len(uphill)
        else (1.0, 1.0)
    )
    temperatures = hot * (cold / hot) ** (np.arange(sweeps) / sweeps)
    _cool(walk, np.concatenate([temperatures, _QUENCH]), pairs=bool(pairs))


def _cool(walk: Walk, temperatures: Floats, *, pairs: bool) -> Floats:
    size = len(walk.state)
    costs, leg = np.empty((2, size)), max(1, moves_per_call(size) // (3 * size))
    for first in range(0, len(temperatures), leg):
        chunk = temperatures[first : first + leg]
        _sweep(chunk, _GUMBEL, costs, pairs, walk.swaps, walk.mask, *walk.arrays)
    return costs


@kernel()
def _sweep(
    temperatures: Floats,
    gumbel: Floats,
    costs: Floats,
    pairs: bool,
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
    must_differ = whole(~never if swaps else -1)
    tags = np.empty_like(fields)
    write_tags(tags, state, mask)
    energy, counter = records[ENERGY], records[COUNTER]
    for temperature in temperatures:
        heat = np.float32(min(temperature, never / 32))
        for first in range(len(state)):
            counter += 1
            bits = random_bits(counter)
            sign = -1 if state[first] else 1
            cost = sign * fields[first]
            partner, least = first, np.inf if swaps else cost - heat * gumbel[bits % _OFFSETS]
            if pairs:
                change, own, lowest = whole(sign * step), tags[first], never
                noise = gumbel[(bits >> 16) % _OFFSETS :]
                for other in range(len(fields)):
                    field = whole(fields[other] + change * rows[first, other])
                    key = whole(
                        whole((field & high) ^ tags[other]) - (whole(heat * noise[other]) & high)
                    )
                    lowest = min(lowest, key if whole((tags[other] ^ own) & must_differ) else never)
                if cost + lowest < least and lowest != never:
                    partner, least = lowest & mask, cost + lowest
            costs[0, first], costs[1, first] = cost, least
            if least >= -heat * gumbel[(bits >> 32) % _OFFSETS] or partner >= len(state):
                continue
            energy += flip(first, state, fields, rows, step)
            tags[first] ^= high
            if partner != first:
                energy += flip(partner, state, fields, rows, step)
                tags[partner] ^= high
            if energy < records[RUNNER_UP]:
                record(energy, state, best, records)
    records[ENERGY], records[COUNTER] = energy, counter
