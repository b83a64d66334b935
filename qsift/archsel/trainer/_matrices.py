"""Matrix products on `Lanes`, for matrices too small to repay a call to BLAS.

`width` is the number of columns in use. It is rounded up to whole vectors.
"""

from qsift.archsel.trainer._lanes import (
    LANES,
    REGISTERS,
    SQUARE,
    Singles,
    full,
    item,
    load,
    put,
    registers,
    routine,
    store,
    transpose_square,
)
from qsift.vectors import total


@routine
def multiply(left: Singles, right: Singles, out: Singles, width: int, add: bool) -> None:
    """`out = left @ right`, or with `add`, `out += left @ right`."""
    rows, inner = left.shape
    blocked = rows - 1 if rows % REGISTERS == 1 else rows
    for column in range(0, width, LANES):
        for top in range(0, blocked, REGISTERS):
            sums = registers()
            for step in range(inner):
                vector = load(right, step, column)
                for row in range(REGISTERS):  # A short last block repeats its last row.
                    sums[row] += item(left, min(top + row, rows - 1), step) * vector
            for row in range(REGISTERS):
                if top + row < rows:
                    before = load(out, top + row, column) if add else full(0)
                    store(out, top + row, column, before + sums[row])
        if blocked < rows:  # One row alone is common: it is the output of a binary classifier.
            last = load(out, blocked, column) if add else full(0)
            for step in range(inner):
                last += item(left, blocked, step) * load(right, step, column)
            store(out, blocked, column, last)


@routine
def add_row_products(left: Singles, right: Singles, out: Singles, width: int) -> None:
    """`out += left @ right.T`."""
    rows, columns = out.shape
    for top in range(0, rows, REGISTERS):
        for other in range(columns):
            sums = registers()
            for column in range(0, width, LANES):
                vector = load(right, other, column)
                for row in range(REGISTERS):
                    sums[row] += load(left, min(top + row, rows - 1), column) * vector
            for row in range(REGISTERS):
                if top + row < rows:
                    out[top + row, other] += total(sums[row])


@routine
def transpose(source: Singles, target: Singles, rows: int, columns: int) -> None:
    """`target = source[:rows, :columns].T`, with both sizes rounded up to whole squares."""
    for row in range(0, rows, SQUARE):
        for column in range(0, columns, SQUARE):
            transpose_square(source, target, row, column)


@routine
def clear(array: Singles) -> None:
    """Zero an array that is one vector wide."""
    for row in range(len(array)):
        put(array, row, full(-0.0))  # With +0.0 this compiles to memset, which starts slowly.
