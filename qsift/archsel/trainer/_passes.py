"""Forward and backward passes over one chunk of rows.

Networks read the same inputs, so their first layers stand side by side as one wide layer, cut into
tiles of LANES units. Its sums are transposed into a stack with one unit a row. From there each
network goes on alone, with a vector across the examples. Either way the lanes are full for any
layer size, and one wide network is as efficient as many narrow ones.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qsift.archsel.trainer._functions import activate, apply_slope
from qsift.archsel.trainer._lanes import LANES, Singles, item, load, matrix_at, routine, store
from qsift.archsel.trainer._matrices import add_row_products, clear, multiply, transpose
from qsift.arrays import Indices

CHUNK = 224  # The default batch of 200 in whole vectors. Larger batches take several chunks.


class Chunk(NamedTuple):
    """Up to CHUNK rows of `Inputs`, and the first layer's working memory."""

    plain: Singles
    codes: NDArray[np.uint32]
    patterns: Singles
    runs: Indices
    table: Singles  # (patterns, LANES): a tile's sums, or errors, for each pattern
    sums: Singles  # (CHUNK, LANES): the same for each row


class Network(NamedTuple):
    """One network's shape past the first layer, and its working memory."""

    activation: int
    layers: Indices  # (layers, 5): first input row, inputs, first output row, outputs, first weight
    units: Singles  # (rows, CHUNK): each hidden layer and a row of ones, then the logits
    errors: Singles  # the same rows: the derivatives of the loss


@routine
def tile_forward(weights: Singles, chunk: Chunk, stack: Singles) -> None:
    """Write the sums of one tile of the first layer to the top rows of `stack`."""
    plain, codes, table, sums = chunk.plain, chunk.codes, chunk.table, chunk.sums
    rows, column = plain.shape
    multiply(plain, weights, sums, LANES, False)
    start = code = 0
    for run in range(len(chunk.runs)):
        distinct, length = chunk.runs[run, 0], chunk.runs[run, 1]
        patterns = matrix_at(chunk.patterns, start, distinct, length)
        multiply(patterns, weights[column:], table[code:], LANES, False)
        start, code, column = start + distinct * length, code + distinct, column + length
    if len(chunk.runs):
        for row in range(rows):
            found = load(sums, row, 0)
            for run in range(len(chunk.runs)):
                found += load(table, item(codes, row, run), 0)
            store(sums, row, 0, found)
    # Padding must not hold what another network left there, which may be NaN.
    padded = rows + -rows % LANES
    clear(sums[rows:padded])
    transpose(sums, stack, padded, LANES)


@routine
def tile_backward(stack: Singles, chunk: Chunk, gradients: Singles) -> None:
    """Add to one tile's gradients, given its errors in the top rows of `stack`."""
    plain, codes, table, errors = chunk.plain, chunk.codes, chunk.table, chunk.sums
    rows, column = plain.shape
    transpose(stack, errors, LANES, rows)
    multiply(plain.T, errors, gradients, LANES, True)
    clear(table)
    for row in range(rows):
        error = load(errors, row, 0)
        for run in range(len(chunk.runs)):
            code = item(codes, row, run)
            store(table, code, 0, load(table, code, 0) + error)
    start = first = 0
    for run in range(len(chunk.runs)):
        distinct, length = chunk.runs[run, 0], chunk.runs[run, 1]
        patterns = matrix_at(chunk.patterns, start, distinct, length)
        multiply(patterns.T, table[first:], gradients[column:], LANES, True)
        start, first, column = start + distinct * length, first + distinct, column + length


@routine
def network_forward(sums: Singles, weights: Singles, network: Network, width: int) -> None:
    """From the first layer's sums to the logits, in the last rows of `network.units`."""
    units, layers = network.units, network.layers
    for layer in range(len(layers)):
        source, inputs, target = layers[layer, 0], layers[layer, 1], layers[layer, 2]
        activate(network.activation, sums, units[source : source + inputs], width)
        matrix = matrix_at(weights, layers[layer, 4], inputs + 1, layers[layer, 3])
        sums = units[target:]
        multiply(matrix.T, units[source:], sums, width, False)


@routine
def network_backward(
    weights: Singles, gradients: Singles, network: Network, first_errors: Singles, width: int
) -> None:
    """From the logits' errors to the first layer's, adding to the gradients on the way."""
    units, errors, layers = network.units, network.errors, network.layers
    for layer in range(len(layers) - 1, -1, -1):
        source, inputs, target = layers[layer, 0], layers[layer, 1], layers[layer, 2]
        outputs, start = layers[layer, 3], layers[layer, 4]
        values, below, above = units[source:], errors[source:], errors[target:]
        add_row_products(values, above, matrix_at(gradients, start, inputs + 1, outputs), width)
        multiply(matrix_at(weights, start, inputs, outputs), above, below, width, False)
        out = below if layer else first_errors
        apply_slope(network.activation, values[:inputs], below, out, width)
