"""The first layer's products with two-valued columns, by table look-up.

Such a column is `base + step * bit`. A run of them, such as one-hot categories, shows few patterns
of bits. So each pattern is weighed once a chunk, and a row adds one table entry for each run in
place of one product for each column. The patterns form a tree: each is its parent with one more
bit set, and costs one addition. Entry 0 is the root, with no bit set.

RUNS runs share a table that fits the fastest cache, and a row's entries in it pack into one code.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qsift.archsel.trainer._lanes import Lanes, Singles, full, get, item, put, routine
from qsift.archsel.trainer._matrices import clear
from qsift.arrays import Indices

RUNS = 4
ENTRY_BITS = 8
ENTRIES = 2**ENTRY_BITS


class Tables(NamedTuple):
    """How to build the tables. Columns are counted from the first that is looked up."""

    runs: Indices  # By table: how many runs it serves.
    first_columns: Indices  # By table, and one past the last.
    bases: Singles  # By column.
    steps: Singles
    last_entries: Indices  # By column: the last entry of its table whose newest bit it is.
    parents: NDArray[np.uint8]  # (tables, ENTRIES)


class Lookup(NamedTuple):
    """The looked-up columns of one chunk of rows."""

    tables: Tables
    codes: NDArray[np.uint32]  # (tables, rows)
    entries: Singles  # (ENTRIES, LANES): the table in use


@routine
def add_products(lookup: Lookup, weights: Singles, sums: Singles) -> None:
    """`sums += columns @ weights`, for one vector of units."""
    tables, entries = lookup.tables, lookup.entries
    put(entries, 0, full(0))
    for table in range(len(tables.runs)):
        runs, codes = tables.runs[table], lookup.codes[table]
        offset, first = full(0), 1
        for column in range(tables.first_columns[table], tables.first_columns[table + 1]):
            weight = get(weights, column)
            offset += tables.bases[column] * weight
            step, end = tables.steps[column] * weight, tables.last_entries[column] + 1
            for entry in range(first, end):
                put(entries, entry, get(entries, item(tables.parents, table, entry)) + step)
            first = end
        for row in range(len(sums)):
            found, code = get(sums, row) + offset, codes[row]
            for run in range(RUNS):
                if run < runs:
                    found += get(entries, (code >> ENTRY_BITS * run) % ENTRIES)
            put(sums, row, found)


@routine
def add_transposed_products(lookup: Lookup, errors: Singles, gradients: Singles) -> None:
    """`gradients += columns.T @ errors`: the steps of `add_products`, backwards."""
    tables, entries = lookup.tables, lookup.entries
    for table in range(len(tables.runs)):
        runs, codes = tables.runs[table], lookup.codes[table]
        first_column, last_column = tables.first_columns[table], tables.first_columns[table + 1] - 1
        clear(entries[: tables.last_entries[last_column] + 1])
        all_rows = full(0)
        for row in range(len(errors)):
            error, code = get(errors, row), codes[row]
            all_rows += error
            for run in range(RUNS):
                if run < runs:
                    _add_to(entries, (code >> ENTRY_BITS * run) % ENTRIES, error)
        for column in range(last_column, first_column - 1, -1):
            first = tables.last_entries[column - 1] + 1 if column > first_column else 1
            rows_set = full(0)
            for entry in range(first, tables.last_entries[column] + 1):
                error = get(entries, entry)
                rows_set += error
                _add_to(entries, item(tables.parents, table, entry), error)
            _add_to(
                gradients, column, tables.bases[column] * all_rows + tables.steps[column] * rows_set
            )


@routine
def _add_to(array: Singles, row: int, vector: Lanes) -> None:
    put(array, row, get(array, row) + vector)
