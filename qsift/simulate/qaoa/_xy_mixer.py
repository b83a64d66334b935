"""XY mixers on states of fixed weight.

The gate on qubits (i, j) rotates each string that has i set and j clear with the string that has
the two swapped. Such couples are every matching row with every matching column, so the tables
list columns only. Consecutive gates form a stage as long as a few row qubits stay untouched:
rows that agree on those qubits make a tile, which stays in the cache and needs no other tile.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qsift.arrays import Floats, Indices
from qsift.compiled import kernel
from qsift.simulate.qaoa._basis import Basis
from qsift.simulate.qaoa._pieces import in_pieces
from qsift.vectors import exchange, load, store, total

_TILE_AMPLITUDES = 1 << 16
_SIGNS = np.array([1.0, -1.0])  # -i z is z with its parts exchanged, times these.


class _Stage(NamedTuple):
    gates: Indices
    """For each gate: the row bits that it flips, and which of those must be set."""
    bounds: Indices
    """For each gate and block, where its columns start and stop in `couples`."""
    couples: NDArray[np.uint16]
    """A column and its partner's, as positions in rows of floats."""
    rows: Indices
    """Tile by tile: each row's bits and block."""
    tiles: Indices
    """Where each tile starts in `rows`."""


class XyMixer:
    """exp(-i beta (XX + YY) / 2) on each of `pairs` in turn."""

    def __init__(self, basis: Basis, pairs: list[tuple[int, int]]) -> None:
        self.amplitudes = basis.size
        self._row_starts = 2 * basis.row_starts
        self._stages = [_stage(basis, run, idle) for run, idle in _runs(basis, pairs)]

    def apply(self, state: Floats, beta: float, threads: int) -> None:
        cos, sin = math.cos(beta), math.sin(beta)
        for stage in self._stages:
            self._sweep(stage, state, None, cos, sin, threads)

    def undo(self, state: Floats, adjoint: Floats, beta: float, threads: int) -> float:
        cos, sin = math.cos(beta), -math.sin(beta)
        stages = reversed(self._stages)
        return sum(self._sweep(stage, state, adjoint, cos, sin, threads) for stage in stages)

    def _sweep(
        self,
        stage: _Stage,
        state: Floats,
        adjoint: Floats | None,
        cos: float,
        sin: float,
        threads: int,
    ) -> float:
        def run(start: int, stop: int) -> float:
            return _rotate_tiles(state, adjoint, cos, sin, start, stop, *stage, self._row_starts)

        work = self.amplitudes * len(stage.gates) // 4
        return sum(in_pieces(run, len(stage.tiles) - 1, work, threads))


def _runs(
    basis: Basis, pairs: list[tuple[int, int]]
) -> Iterator[tuple[list[tuple[int, int]], list[int]]]:
    """Consecutive pairs, with the row qubits that they leave idle and that name the tiles."""
    row_qubits = set(range(basis.column_qubits, basis.qubits))
    wanted = max(0, min((basis.size // _TILE_AMPLITUDES).bit_length(), len(row_qubits) - 2))
    run: list[tuple[int, int]] = []
    idle = row_qubits
    for pair in pairs:
        if len(idle - set(pair)) < wanted:
            yield run, sorted(idle)
            run, idle = [], row_qubits
        run.append(pair)
        idle = idle - set(pair)
    if run:
        yield run, sorted(idle)


def _stage(basis: Basis, pairs: list[tuple[int, int]], idle: list[int]) -> _Stage:
    low = basis.column_qubits
    gates = np.array([(1 << first | 1 << second, 1 << first) for first, second in pairs])
    rows = np.concatenate(
        [
            np.column_stack([block.rows, np.full_like(block.rows, number)])
            for number, block in enumerate(basis.blocks)
        ]
    )
    tile_names = rows[:, 0] & sum(1 << qubit for qubit in idle)
    order = np.argsort(tile_names, kind="stable")
    _, tiles = np.unique(tile_names[order], return_index=True)
    rows[:, 0] >>= low
    bounds, couples = _column_couples(basis, gates & ((1 << low) - 1))
    return _Stage(gates >> low, bounds, couples, rows[order], np.append(tiles, len(rows)))


def _column_couples(basis: Basis, gates: Indices) -> tuple[Indices, NDArray[np.uint16]]:
    """A stage's `bounds` and `couples`, from the column bits of its gates."""
    columns = np.concatenate([block.columns for block in basis.blocks])
    block_ends = np.cumsum([0, *(len(block.columns) for block in basis.blocks)])
    flipped, required = gates.T
    gate, column = np.nonzero(columns & flipped[:, None] == required[:, None])
    strings = np.column_stack([columns[column], columns[column] ^ flipped[gate]])
    cuts = np.arange(len(gates))[:, None] * len(columns) + block_ends
    bounds = np.searchsorted(gate * len(columns) + column, cuts)
    return bounds, (2 * basis.column_positions[strings]).astype(np.uint16)


@kernel()
def _rotate_tiles(
    state: Floats,
    adjoint: Floats | None,
    cos: float,
    sin: float,
    start: int,
    stop: int,
    gates: Indices,
    bounds: Indices,
    couples: NDArray[np.uint16],
    rows: Indices,
    tiles: Indices,
    row_starts: Indices,
) -> float:
    """Apply a stage. With an adjoint: apply it backwards to both, and return the slope.

    The slope sums 2 Re <adjoint| -i (XX + YY) / 2 |state> over the gates, each in its turn.
    """
    signs = load(_SIGNS, 0, 2)
    sines, products = signs * sin, signs * 0.0
    for tile in range(start, stop):
        for step in range(len(gates)):
            gate = step if adjoint is None else len(gates) - 1 - step
            for row in range(tiles[tile], tiles[tile + 1]):
                bits, block = rows[row, 0], rows[row, 1]
                if bits & gates[gate, 0] != gates[gate, 1]:
                    continue
                here, there = row_starts[bits], row_starts[bits ^ gates[gate, 0]]
                begin, end = bounds[gate, block], bounds[gate, block + 1]
                # An unsigned index spares numba the test for a negative one.
                for couple in range(np.uint64(begin), np.uint64(end)):
                    one, other = here + couples[couple, 0], there + couples[couple, 1]
                    first, second = _rotate(state, one, other, cos, sines)
                    if adjoint is not None:
                        left, right = _rotate(adjoint, one, other, cos, sines)
                        crossed = left * exchange(second, 1) + right * exchange(first, 1)
                        products = products + crossed
    return 2 * float(total(signs * products))


@kernel()
def _rotate(state: Floats, one: int, other: int, cos: float, sines: Any) -> tuple[Any, Any]:
    """Rotate two amplitudes, and return them as they were."""
    first, second = load(state, one, 2), load(state, other, 2)
    store(state, one, first * cos + sines * exchange(second, 1))
    store(state, other, second * cos + sines * exchange(first, 1))
    return first, second
