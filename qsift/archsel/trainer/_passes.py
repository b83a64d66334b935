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
from qsift.archsel.trainer._lanes import LANES, Singles, matrix_at, routine
from qsift.archsel.trainer._lookup import Lookup, add_products, add_transposed_products
from qsift.archsel.trainer._matrices import add_row_products, clear, multiply, transpose

CHUNK = 224  # The default batch of 200 in whole vectors. Larger batches take several chunks.

# A layer's inputs and outputs begin at the rows `source` and `target` of `Network.units`. Its
# matrix, with the biases as the last row, begins at `start` in the network's later weights.
LAYER = np.dtype([(name, np.int64) for name in ("source", "inputs", "target", "outputs", "start")])


class Chunk(NamedTuple):
    """Up to CHUNK rows of `Inputs`, and the first layer's working memory."""

    plain: Singles
    lookup: Lookup
    sums: Singles  # (CHUNK, LANES): a tile's sums, or errors, for each row


class Network(NamedTuple):
    """One network's shape past the first layer, and its working memory."""

    activation: int
    layers: NDArray[np.void]  # of LAYER
    units: Singles  # (rows, CHUNK): each hidden layer and a row of ones, then the logits
    errors: Singles  # the same rows: the derivatives of the loss


@routine
def tile_forward(weights: Singles, chunk: Chunk, stack: Singles) -> None:
    """Write the sums of one tile of the first layer to the top rows of `stack`."""
    sums, (rows, plain_columns) = chunk.sums, chunk.plain.shape
    multiply(chunk.plain, weights, sums, LANES, False)
    add_products(chunk.lookup, weights[plain_columns:], sums[:rows])
    # Padding must not hold what another network left there, which may be NaN.
    padded = rows + -rows % LANES
    clear(sums[rows:padded])
    transpose(sums, stack, padded, LANES)


@routine
def tile_backward(stack: Singles, chunk: Chunk, gradients: Singles) -> None:
    """Add to one tile's gradients, given its errors in the top rows of `stack`."""
    errors, (rows, plain_columns) = chunk.sums, chunk.plain.shape
    transpose(stack, errors, LANES, rows)
    multiply(chunk.plain.T, errors, gradients, LANES, True)
    add_transposed_products(chunk.lookup, errors[:rows], gradients[plain_columns:])


@routine
def network_forward(sums: Singles, weights: Singles, network: Network, width: int) -> None:
    """From the first layer's sums to the logits, in the last rows of `network.units`."""
    units = network.units
    for layer in network.layers:
        source, inputs = layer["source"], layer["inputs"]
        activate(network.activation, sums, units[source : source + inputs], width)
        matrix = matrix_at(weights, layer["start"], inputs + 1, layer["outputs"])
        sums = units[layer["target"] :]
        multiply(matrix.T, units[source:], sums, width, False)


@routine
def network_backward(
    weights: Singles, gradients: Singles, network: Network, first_errors: Singles, width: int
) -> None:
    """From the logits' errors to the first layer's, adding to the gradients on the way."""
    for index in range(len(network.layers) - 1, -1, -1):
        layer = network.layers[index]
        start, inputs, outputs = layer["start"], layer["inputs"], layer["outputs"]
        values, below = network.units[layer["source"] :], network.errors[layer["source"] :]
        above = network.errors[layer["target"] :]
        add_row_products(values, above, matrix_at(gradients, start, inputs + 1, outputs), width)
        multiply(matrix_at(weights, start, inputs, outputs), above, below, width, False)
        out = below if index else first_errors
        apply_slope(network.activation, values[:inputs], below, out, width)
