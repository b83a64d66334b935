"""MLPClassifier's activations, loss and Adam step, on `Lanes`.

Arrays hold one unit a row and one example a column. NaN passes through every function, so that
divergence reaches the loss. Nothing decays into denormal numbers, which are slow on many CPUs.
"""

import math
from typing import NamedTuple

from qsift.archsel.trainer._lanes import (
    LANES,
    Lanes,
    Singles,
    exponent_bits,
    full,
    get,
    load,
    low_bits_as_exponent,
    put,
    routine,
    store,
)
from qsift.archsel.trainer.training import ACTIVATIONS
from qsift.vectors import absolute, sqrt, total, where_less

LOGISTIC, TANH, RELU = map(ACTIVATIONS.index, ["logistic", "tanh", "relu"])

# The planes of an array of parameters. FINISHED keeps the weights of networks that have stopped.
WEIGHT, GRADIENT, MEAN, MEAN_SQUARE, FINISHED = range(5)

_LN2 = math.log(2)
_SQRT2 = math.sqrt(2)
# Adding this rounds a float32 to a whole number n, and leaves n + 127 in its lowest byte.
_ROUNDER = 1.5 * 2**23 + 127
_EXP_LIMIT = 40.0
_LEAST_PROBABILITY = 2.0**-52  # Where scikit-learn clips its loss, for float64 data.
_NEGLIGIBLE = 1e-17  # A gradient whose square, times 1 - beta_2, is still a normal float32.


class AdamStep(NamedTuple):
    """The constants of one update."""

    rate: float
    beta_1: float
    beta_2: float
    epsilon: float
    batch_rows: int


@routine
def exp(x: Lanes) -> Lanes:
    """e ** x as 2 ** n times a Taylor series, with x clipped to +-40."""
    x = where_less(x, -_EXP_LIMIT, -_EXP_LIMIT, where_less(_EXP_LIMIT, x, _EXP_LIMIT, x))
    rounded = x * (1 / _LN2) + _ROUNDER
    rest = x - (rounded - _ROUNDER) * _LN2
    tail = 1 / 6 + rest * (1 / 24 + rest * (1 / 120 + rest * (1 / 720)))
    return (1 + rest * (1 + rest * (1 / 2 + rest * tail))) * low_bits_as_exponent(rounded)


@routine
def log(x: Lanes) -> Lanes:
    """ln x as n ln 2 plus the series of 2 artanh, for positive x."""
    twos = exponent_bits(x * _SQRT2) - 127
    power = low_bits_as_exponent(twos + _ROUNDER)
    ratio = (x - power) / (x + power)
    square = ratio * ratio
    return twos * _LN2 + ratio * (2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7))))


@routine
def activate(activation: int, sums: Singles, units: Singles, width: int) -> None:
    """`units = f(sums)`."""
    for unit in range(len(units)):
        for column in range(0, width, LANES):
            value = load(sums, unit, column)
            if activation == RELU:
                value = where_less(value, 0, 0, value)
            elif activation == LOGISTIC:
                value = 1 / (1 + exp(value * -1))
            elif activation == TANH:
                value = 1 - 2 / (1 + exp(value * 2))
            store(units, unit, column, value)


@routine
def apply_slope(activation: int, units: Singles, errors: Singles, out: Singles, width: int) -> None:
    """`out = errors * f'`, with the derivative found from the values of the units."""
    for unit in range(len(units)):
        for column in range(0, width, LANES):
            value, error = load(units, unit, column), load(errors, unit, column)
            if activation == RELU:
                error = where_less(0, value, error, 0)
            elif activation == LOGISTIC:
                error = error * value * (1 - value)
            elif activation == TANH:
                error = error * (1 - value * value)
            store(out, unit, column, error)


@routine
def cross_entropy(logits: Singles, targets: Singles, errors: Singles, width: int) -> float:
    """The summed loss of a softmax; its derivative by the logits goes to `errors`.

    `targets` is one-hot. A column of zeros is padding, and has no loss and no error.
    """
    loss = full(0)
    for column in range(0, width, LANES):
        largest = load(logits, 0, column)
        for label in range(1, len(logits)):
            logit = load(logits, label, column)
            largest = where_less(largest, logit, logit, largest)
        all_odds = true_odds = present = full(0)
        for label in range(len(logits)):
            odds, target = exp(load(logits, label, column) - largest), load(targets, label, column)
            store(errors, label, column, odds)
            all_odds += odds
            true_odds += odds * target
            present += target
        scale = present / all_odds
        for label in range(len(logits)):
            probability = load(errors, label, column) * scale
            store(errors, label, column, probability - load(targets, label, column))
        truth = true_odds * scale
        truth = where_less(truth, _LEAST_PROBABILITY, _LEAST_PROBABILITY, truth)
        loss = loss - present * log(truth)
    return float(total(loss))


@routine
def update(planes: Singles, decay: Singles, step: AdamStep) -> Lanes:
    """Take one Adam step and clear the gradient. Returns the L2 penalty before it, by lane."""
    weights, gradients = planes[WEIGHT], planes[GRADIENT]
    means, mean_squares = planes[MEAN], planes[MEAN_SQUARE]
    penalty = full(0)
    for row in range(len(weights)):
        weight = get(weights, row)
        pull = get(decay, row) * weight
        penalty += pull * weight
        gradient = (get(gradients, row) + pull) * (1 / step.batch_rows)
        gradient = where_less(absolute(gradient), _NEGLIGIBLE, 0, gradient)
        mean = step.beta_1 * get(means, row) + (1 - step.beta_1) * gradient
        mean = where_less(absolute(mean), _NEGLIGIBLE, 0, mean)
        square = step.beta_2 * get(mean_squares, row) + (1 - step.beta_2) * gradient * gradient
        square = where_less(square, _NEGLIGIBLE**2, _NEGLIGIBLE**2, square)
        put(weights, row, weight - step.rate * mean / (sqrt(square) + step.epsilon))
        put(gradients, row, full(0))
        put(means, row, mean)
        put(mean_squares, row, square)
    return penalty * 0.5
