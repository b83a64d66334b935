"""Simulated annealing without rejections, at temperatures read off the problem itself."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qsift.arrays import Bits, Floats, Indices
from qsift.compiled import kernel
from qsift.errors import check_count
from qsift.qubo._grid import Wholes
from qsift.qubo._moves import (
    ENERGY,
    RUNNER_UP,
    add_row,
    draw_bits,
    free_stamps,
    fresh_stamps,
    record,
    stamp,
)
from qsift.qubo._scan import LANES, scan
from qsift.qubo._search import LocalSearch, Walk
from qsift.qubo.problem import MAX_VARIABLES, Qubo
from qsift.qubo.solver import QuboResult
from qsift.seeds import Seed

# The least of cost - temperature * Gumbel noise is a draw with Boltzmann weights. A flip reads
# its noise from a random offset in this table, which is far cheaper than drawing it afresh.
_OFFSETS, _NOISE_UNIT = 4096, 64
_GUMBEL = (
    np.random.default_rng(0)
    .gumbel(scale=_NOISE_UNIT, size=_OFFSETS + MAX_VARIABLES + LANES)
    .astype(np.int16)
)
# Tuned on selection QUBOs, OR-Library's, MDPLIB's and penalty forms; see `_temperatures`.
_HOT, _COLD, _FEW = 0.3, 0.55, 8


@dataclass(frozen=True, kw_only=True)
class AnnealingSolver(LocalSearch):
    """Simulated annealing with swaps under a cardinality, and single flips without one.

    No move is rejected: each flip is drawn from all the allowed ones with its Boltzmann weight.
    """

    sweeps: int | None = None
    """The budget of each read, in flips for each variable. By default it follows the size."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sweeps is not None:
            check_count("sweeps", self.sweeps)

    def solve(self, problem: Qubo, *, seed: Seed = None) -> QuboResult:
        """One sample for each read."""
        sweeps = int(self.sweeps or _default_sweeps(problem))
        sweep = problem.size if problem.cardinality is None else (problem.size + 1) // 2

        def advance(walk: Walk) -> Iterator[None]:
            yield from _cool(walk, sweep, 0.0, 0.0)
            yield from _cool(walk, sweeps * sweep, *_temperatures(walk))
            yield from _cool(walk, sweep, 0.0, 0.0)

        return self._search(problem, seed, advance, sweeps * sweep, {"sweeps": sweeps})


def _default_sweeps(problem: Qubo) -> int:
    size = max(1, problem.size)
    if problem.cardinality is None:
        # Such problems often hold penalties, which stretch the range to cool over.
        return min(max(size // 2, 30_000 // size), 2_000_000 // size)
    return min(max(size // 4, 2000 // size), 2_000_000 // size)


def _temperatures(walk: Walk) -> tuple[float, float]:
    """From the costs of the flips at a local minimum, where outliers and penalties show.

    The start lets the median flip happen. At the end only the few cheapest still compete.
    """
    costs, gaps = ranked = _flip_costs(walk.state, walk.fields)
    ranked.sort()
    gaps = gaps[gaps.searchsorted(walk.mask, "right") :]  # Ties set no scale.
    few = gaps.item(min(_FEW, len(gaps) // 2)) if len(gaps) else 0.0
    cold = max(_COLD * few, walk.mask + _NOISE_UNIT)  # Warm enough to break ties at random.
    spread = gaps if walk.swaps and len(gaps) else costs
    return max(cold, _HOT * spread.item(len(spread) // 2)), cold


@kernel()
def _flip_costs(state: Bits, fields: Wholes) -> Floats:
    """Two rows: each flip's cost, and its gap above the cheapest flip in the same direction."""
    costs, cheapest_add, cheapest_drop = np.empty((2, len(state))), np.inf, np.inf
    for variable in range(len(state)):
        if state[variable]:
            cheapest_drop = min(cheapest_drop, -fields[variable])
        else:
            cheapest_add = min(cheapest_add, fields[variable])
    for variable in range(len(state)):
        cost = -fields[variable] if state[variable] else fields[variable]
        costs[0, variable] = cost
        costs[1, variable] = cost - (cheapest_drop if state[variable] else cheapest_add)
    return costs


def _cool(walk: Walk, moves: int, hot: float, cold: float) -> Iterator[None]:
    cooling = (cold / hot) ** (1 / moves) if hot else 0.0
    for first, length in walk.legs(moves):
        yield
        _move(length, hot * cooling**first, cooling, _GUMBEL, walk.swaps, walk.mask, *walk.arrays)


@kernel()
def _move(
    moves: int,
    temperature: float,
    cooling: float,
    gumbel: Wholes,
    swaps: bool,
    mask: int,
    state: Bits,
    best: Bits,
    fields: Wholes,
    records: Indices,
    rows: Wholes,
    step: int,
) -> None:
    """A swap is a drop and an addition in either order. The second may undo the first."""
    hottest = np.iinfo(fields.dtype).max / 16  # The noise must not overflow the costs.
    energy, stamps = records[ENERGY], fresh_stamps(fields, state)
    variable, mark, change = 0, int(stamps[0]), 0
    for _ in range(moves):
        bits, heat = draw_bits(records), int(min(temperature, hottest) / _NOISE_UNIT)
        temperature *= cooling
        for half in range(1 + swaps):
            value, last = (bits ^ half) & 1, (variable, mark, change)
            allowed = free_stamps(0, swaps, value)
            noise = heat, gumbel[(bits >> (8 + 16 * half)) & (_OFFSETS - 1) :]
            variable = scan(fields, stamps, rows[variable], last, allowed, mask, noise)
            state[variable] = value = 1 - (value if swaps else state[variable])
            mark = stamp(value, 0)
            energy, change = energy + (2 * value - 1) * fields[variable], (2 * value - 1) * step
        if energy < records[RUNNER_UP]:
            record(energy, state, best, records)
    add_row(fields, rows[variable], change)
    records[ENERGY] = energy
