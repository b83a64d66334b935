"""Tabu search: always make the cheapest move that does not undo a recent one."""

from collections.abc import Iterator
from dataclasses import dataclass

from qsift.arrays import Bits, Indices
from qsift.compiled import kernel
from qsift.errors import check_count
from qsift.qubo._grid import Wholes
from qsift.qubo._moves import (
    ENERGY,
    RUNNER_UP,
    add_row,
    draw_below,
    draw_bits,
    flip,
    free_stamps,
    fresh_stamps,
    record,
    stamp,
)
from qsift.qubo._scan import scan
from qsift.qubo._search import LocalSearch, Walk
from qsift.qubo.problem import Qubo
from qsift.qubo.solver import QuboResult
from qsift.seeds import Seed


@dataclass(frozen=True, kw_only=True)
class TabuSolver(LocalSearch):
    """Tabu search with swaps under a cardinality, and single flips without one."""

    moves: int | None = None
    """The budget of each read, in swaps or flips. By default it follows the size."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.moves is not None:
            check_count("moves", self.moves)

    def solve(self, problem: Qubo, *, seed: Seed = None) -> QuboResult:
        """One sample for each read."""
        moves = int(self.moves or _default_moves(problem))

        def advance(walk: Walk) -> Iterator[None]:
            on_zeros, on_ones, patience, kick = _settings(problem)
            for _, length in walk.legs(moves):
                yield
                _rounds(
                    length, on_zeros, on_ones, patience, kick, walk.swaps, walk.mask, *walk.arrays
                )

        return self._search(problem, seed, advance, moves, {"moves": moves})


def _default_moves(problem: Qubo) -> int:
    size = problem.size
    if problem.cardinality is None:
        # Such problems often hold penalties, whose valleys take many kicks to search.
        return min(20_000 + size**2 // 4, 1_000_000)
    return min(max(400, 150 + size**2 // 36), 500_000)


def _settings(problem: Qubo) -> tuple[float, float, int, int]:
    """The typical tenures of a new 0 and of a new 1, the patience, and the longest kick.

    Tuned on selection QUBOs, OR-Library's and MDPLIB's.
    """
    size, ones = problem.size, problem.cardinality
    if ones is None:
        tenure = min(1.2 * size**0.5, size / 2)
        return tenure, tenure, 20 + size, size
    zeros = size - ones
    fewer = min(ones, zeros)
    factor = 0.6 * (size / (2 * fewer)) ** 0.3
    # Half of a side at most, so that one of its variables is always free.
    on_zeros, on_ones = min(zeros / 2, factor * zeros**0.5), min(ones / 2, factor * ones**0.5)
    return on_zeros, on_ones, 20 + size, min(fewer, 2 + size // 6)


@kernel()
def _rounds(
    moves: int,
    tenure_of_zeros: float,
    tenure_of_ones: float,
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
    """Rounds with kicks between them. No one tenure suits all problems, so each draws its own."""
    while moves > 0:
        stretch = 0.6 + 0.8 * draw_below(records, 1024) / 1024
        tenures = int(stretch * tenure_of_zeros) + 1, int(stretch * tenure_of_ones) + 1
        walk = (state, best, fields, records, rows, step)
        moves -= _one_round(moves, patience, tenures, swaps, mask, *walk)
        if moves > 0:
            _kick(1 + draw_below(records, kick), swaps, state, fields, records, rows, step)


@kernel()
def _one_round(
    moves: int,
    patience: int,
    tenures: tuple[int, int],
    swaps: bool,
    mask: int,
    state: Bits,
    best: Bits,
    fields: Wholes,
    records: Indices,
    rows: Wholes,
    step: int,
) -> int:
    """Move until `patience` moves bring no new low. Return how many were made.

    A swap is the cheapest drop and then the cheapest addition, or the reverse: two passes over
    the variables instead of one over all pairs.
    """
    on_zeros, on_ones = tenures
    energy = lowest = records[ENERGY]
    stamps = fresh_stamps(fields, state)
    variable, mark, change = 0, int(stamps[0]), 0
    done, deadline = 0, patience
    while done < min(moves, deadline):
        bits = draw_bits(records)
        for half in range(1 + swaps):
            value, last = (bits ^ half) & 1, (variable, mark, change)
            allowed = free_stamps(done, swaps, value)
            variable = scan(fields, stamps, rows[variable], last, allowed, mask, None)
            state[variable] = value = 1 - (value if swaps else state[variable])
            tenure = on_zeros + value * (on_ones - on_zeros)
            mark = stamp(value, done + 1 + (((bits >> (8 + 16 * half)) & 0xFFFF) * tenure >> 16))
            energy, change = energy + (2 * value - 1) * fields[variable], (2 * value - 1) * step
        done += 1
        if energy < lowest:
            lowest, deadline = energy, done + patience
        if energy < records[RUNNER_UP]:
            record(energy, state, best, records)
    add_row(fields, rows[variable], change)
    records[ENERGY] = energy
    return done


@kernel()
def _kick(
    moves: int, swaps: bool, state: Bits, fields: Wholes, records: Indices, rows: Wholes, step: int
) -> None:
    """Make random moves, to leave a valley that the tenures cannot."""
    flips = 0
    while flips < moves * (1 + swaps):
        variable = draw_below(records, len(state))
        if not swaps or state[variable] != flips % 2:
            records[ENERGY] += flip(variable, state, fields, rows, step)
            flips += 1
