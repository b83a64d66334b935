"""Which bit string each amplitude belongs to, and what that string costs.

A bit string is an integer whose bit i is qubit i. Its low qubits choose a column and the others a
row. A state is a few such matrices one after another: a single one if every string occurs, and
otherwise one for each way to share the ones between row and column. So no table is as long as
the state.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from qsift.arrays import Bits, Floats, Indices

COLUMN_QUBITS = 12  # The longest row of fixed weight then fits the first-level cache.


class Block(NamedTuple):
    """The strings `row | column`, row by row, from position `start` on."""

    start: int
    rows: Indices
    columns: Indices

    @property
    def stop(self) -> int:
        return self.start + len(self.rows) * len(self.columns)


class Basis:
    """The strings of `qubits` bits that have `weight` ones, or all of them for None."""

    def __init__(self, qubits: int, weight: int | None) -> None:
        self.qubits = qubits
        self.column_qubits = min(qubits, COLUMN_QUBITS)
        columns = np.arange(1 << self.column_qubits)
        rows = np.arange(1 << (qubits - self.column_qubits)) << self.column_qubits
        self.blocks = [Block(0, rows, columns)] if weight is None else _split(rows, columns, weight)
        self.size = self.blocks[-1].stop

    @cached_property
    def row_starts(self) -> Indices:
        """The position of each row's first amplitude, looked up by the row's own bits."""
        starts = np.zeros(1 << (self.qubits - self.column_qubits), np.int64)
        for block in self.blocks:
            starts[block.rows >> self.column_qubits] = range(
                block.start, block.stop, len(block.columns)
            )
        return starts

    @cached_property
    def column_positions(self) -> Indices:
        """The position of each column within its row, looked up by the column's bits."""
        positions = np.zeros(1 << self.column_qubits, np.int64)
        for block in self.blocks:
            positions[block.columns] = np.arange(len(block.columns))
        return positions

    def costs(self, matrix: Floats) -> Floats:
        """x @ matrix @ x for every string x."""
        low = self.column_qubits
        cross = matrix[low:, :low] + matrix[:low, low:].T
        costs = np.empty(self.size)
        for block, (rows, columns) in zip(self.blocks, self._block_bits, strict=True):
            table = costs[block.start : block.stop].reshape(len(rows), len(columns))
            np.matmul(rows @ cross, columns.T, out=table)
            table += np.einsum("ij,ij->i", rows @ matrix[low:, low:], rows)[:, None]
            table += np.einsum("ij,ij->i", columns @ matrix[:low, :low], columns)
        return costs

    @cached_property
    def _block_bits(self) -> list[tuple[Floats, Floats]]:
        low = self.column_qubits
        return [
            (
                self._unpack(rows)[:, low:].astype(float),
                self._unpack(columns)[:, :low].astype(float),
            )
            for _, rows, columns in self.blocks
        ]

    def bits(self, positions: Indices) -> Bits:
        """The string at each position of the state, as a row of 0 and 1."""
        strings = np.empty_like(positions)
        for block in self.blocks:
            inside = (block.start <= positions) & (positions < block.stop)
            row, column = np.divmod(positions[inside] - block.start, len(block.columns))
            strings[inside] = block.rows[row] | block.columns[column]
        return self._unpack(strings)

    def _unpack(self, strings: Indices) -> Bits:
        octets = strings.astype("<u8")[:, None].view(np.uint8)
        return np.unpackbits(octets, axis=1, count=self.qubits, bitorder="little")


def _split(rows: Indices, columns: Indices, weight: int) -> list[Block]:
    blocks: list[Block] = []
    row_weights, column_weights = np.bitwise_count(rows), np.bitwise_count(columns)
    for ones in range(weight + 1):
        start = blocks[-1].stop if blocks else 0
        block = Block(start, rows[row_weights == ones], columns[column_weights == weight - ones])
        if block.stop > start:
            blocks.append(block)
    return blocks
