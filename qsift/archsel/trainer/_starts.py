"""The randomness of training: initial weights, and the order of the rows in each epoch."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from qsift import seeds
from qsift.archsel.trainer._lanes import Singles
from qsift.arrays import Floats, Indices


class Start(NamedTuple):
    """How a set of networks begins."""

    networks: int
    # Rows of weights for a range of networks, asked for in order. A layer's biases follow it.
    weights: Callable[[range], Singles]
    # Blocks with an order a row, for so many epochs at a time. Each call starts again.
    orders: Callable[[int], Iterator[Indices]]


def unshuffled(rows: int, epochs: int) -> Iterator[Indices]:
    """Blocks of orders that leave the rows as they are."""
    return itertools.repeat(np.tile(np.arange(rows, dtype=np.int64), (epochs, 1)))


def given_start(weights: Singles, orders: Indices) -> Start:
    """The caller's own weights and orders."""

    def blocks(epochs: int) -> Iterator[Indices]:
        return (orders[first : first + epochs] for first in range(0, len(orders), epochs))

    return Start(len(weights), lambda chosen: weights[chosen], blocks)


def _bounds(sizes: Sequence[int], activation: str) -> Floats:
    """Glorot's bound on each initial weight and bias."""
    factor = 2 if activation == "logistic" else 6
    layers = list(itertools.pairwise(sizes))
    bounds = [math.sqrt(factor / (fan_in + fan_out)) for fan_in, fan_out in layers]
    return np.repeat(bounds, [(fan_in + 1) * fan_out for fan_in, fan_out in layers])


def seeded_start(
    seed: seeds.Seed, networks: int, rows: int, sizes: Sequence[int], activation: str
) -> Start:
    """Independent weights for each network, and one order of the rows for all."""
    weight_seed, order_seed = seeds.children(seed, 2)
    generator, bounds = seeds.generator(weight_seed), _bounds(sizes, activation).astype(np.float32)

    def weights(chosen: range) -> Singles:
        uniform = generator.random((len(chosen), len(bounds)), np.float32)
        return np.multiply(2 * uniform - 1, bounds, dtype=np.float32)

    def orders(epochs: int) -> Iterator[Indices]:
        shuffler = seeds.generator(order_seed)
        return (shuffler.permuted(block, axis=1) for block in unshuffled(rows, epochs))

    return Start(networks, weights, orders)


def sklearn_start(random_state: int, rows: int, sizes: Sequence[int], activation: str) -> Start:
    """What `MLPClassifier` draws: the weights, then a shuffle of the last order in each epoch."""
    bounds = _bounds(sizes, activation)

    def draw() -> tuple[Singles, np.random.RandomState]:
        generator = np.random.RandomState(random_state)
        return generator.uniform(-bounds, bounds).astype(np.float32)[np.newaxis], generator

    def orders(epochs: int) -> Iterator[Indices]:
        order, generator = np.arange(rows), draw()[1]
        while True:
            block = np.empty((epochs, rows), np.int64)
            for epoch in range(epochs):
                block[epoch] = order = order[generator.permutation(rows)]
            yield block

    return Start(1, lambda chosen: draw()[0], orders)
