"""Split the input matrix into columns to multiply and columns to look up."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qsift.archsel.trainer._lanes import Singles
from qsift.archsel.trainer._lookup import ENTRIES, ENTRY_BITS, RUNS, Tables
from qsift.arrays import Indices
from qsift.compiled import kernel

_RUN_ENTRIES = (ENTRIES - 1) // RUNS
# Measured times, in units of one cell of the matrix multiplied forwards and backwards.
_LOOKUP_COST = 2.7
_ENTRY_COST = 4.5
_FEWEST_ROWS = 32  # Smaller chunks do not repay building a table.


class Inputs(NamedTuple):
    """Rows of features and a constant 1, as plain columns followed by columns to look up."""

    plain: Singles  # (rows, plain columns)
    codes: NDArray[np.uint32]  # (rows, tables)
    tables: Tables


class _Run(NamedTuple):
    """Columns that are looked up together. Entries are counted as if it had a table to itself."""

    columns: Indices
    last_entries: Indices
    parents: Indices  # Of the entries after the root.
    row_entries: Indices


def plain_inputs(features: Singles, columns: Indices) -> Inputs:
    """These columns, all to be multiplied. The column past the last feature is the constant."""
    plain = features.take(columns, axis=1, mode="clip")
    plain[:, columns == features.shape[1]] = 1
    nothing = np.empty(0, np.float32)
    return Inputs(plain, *_tables([], nothing, nothing, len(features)))


def encode_inputs(features: Singles, chunk_rows: int) -> tuple[Inputs, Indices]:
    """The cheapest form for chunks of this size, and the order that it puts the columns in."""
    if chunk_rows < _FEWEST_ROWS:
        columns = np.arange(features.shape[1] + 1)
        return plain_inputs(features, columns), columns
    low, high = (np.append(end, np.float32(1)) for end in (features.min(0), features.max(0)))
    # The base is the smaller value, so that adding a step never cancels a large number.
    bases, others = np.where(np.abs(low) <= np.abs(high), [low, high], [high, low])
    is_set = features != bases[:-1]
    two_valued = np.flatnonzero(((features == others[:-1]) | ~is_set).all(axis=0))
    bits = np.zeros((len(two_valued) + 1, len(features)), np.bool_)
    bits[:-1] = is_set.T[two_valued]
    runs = _runs(bits, np.append(two_valued, features.shape[1]), chunk_rows)
    looked_up = np.array([column for run in runs for column in run.columns.tolist()], np.int64)
    plain = np.delete(np.arange(len(bases)), looked_up)
    codes, tables = _tables(runs, bases[looked_up], (others - bases)[looked_up], len(features))
    return Inputs(plain_inputs(features, plain).plain, codes, tables), np.append(plain, looked_up)


def _runs(bits: NDArray[np.bool_], columns: Indices, chunk_rows: int) -> list[_Run]:
    """Cut the columns into runs from the left, leaving out those that are cheaper to multiply."""
    runs, start = [], 0
    while start < len(columns):
        last_entries, parents = np.zeros((2, _RUN_ENTRIES), np.int64)
        row_entries = np.zeros(bits.shape[1], np.int64)
        following = bits[start : start + _RUN_ENTRIES]
        length = _grow_tree(following, chunk_rows, last_entries, parents, row_entries)
        if length:
            parents = parents[: last_entries[length - 1]]
            runs.append(
                _Run(columns[start : start + length], last_entries[:length], parents, row_entries)
            )
        start += max(length, 1)
    return runs


@kernel()
def _grow_tree(
    bits: NDArray[np.bool_],
    chunk_rows: int,
    last_entries: Indices,
    parents: Indices,
    row_entries: Indices,
) -> int:
    """Fill in a `_Run` for the best number of leading columns, and return that number."""
    current = np.zeros(len(row_entries), np.uint8)
    entries = best_length = 0
    best_cost = float(chunk_rows)
    for column in range(len(bits)):
        moves = np.zeros((ENTRIES, 2), np.uint8)  # From an entry, by this column's bit.
        for row in range(len(current)):
            moves[current[row], np.uint8(bits[column, row])] = 1
        for entry in range(entries + 1):
            moves[entry, 0] = entry
            if moves[entry, 1]:
                if entries == len(parents):
                    return best_length
                parents[entries] = entry
                entries += 1
                moves[entry, 1] = entries
        for row in range(len(current)):
            current[row] = moves[current[row], np.uint8(bits[column, row])]
        last_entries[column] = entries
        cost = (_LOOKUP_COST * chunk_rows + _ENTRY_COST * entries) / (column + 1)
        if cost < best_cost:
            best_cost, best_length = cost, column + 1
            for row in range(len(current)):
                row_entries[row] = current[row]
    return best_length


def _tables(
    runs: list[_Run], bases: Singles, steps: Singles, rows: int
) -> tuple[NDArray[np.uint32], Tables]:
    """Join runs into tables, numbering each run's entries on from the last run's."""
    shares = [runs[start : start + RUNS] for start in range(0, len(runs), RUNS)]
    codes = np.zeros((rows, len(shares)), np.uint32)
    parents = np.zeros((len(shares), ENTRIES), np.uint8)
    last_entries, first_columns = [], [0]
    for table, share in enumerate(shares):
        used = 0
        for place, run in enumerate(share):
            numbers = np.arange(used, used + len(run.parents) + 1, dtype=np.uint32)
            numbers[0] = 0
            parents[table, numbers[1:]] = numbers[run.parents]
            codes[:, table] |= (numbers << ENTRY_BITS * place)[run.row_entries]
            last_entries += (used + run.last_entries).tolist()
            used += len(run.parents)
        first_columns.append(len(last_entries))
    counts = np.array([len(share) for share in shares], np.int64)
    return codes, Tables(
        counts, np.array(first_columns), bases, steps, np.array(last_entries, np.int64), parents
    )
