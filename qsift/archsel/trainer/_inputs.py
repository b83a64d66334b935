"""The input matrix as the first layer reads it.

A run of two-valued columns, such as one-hot categories, shows few distinct patterns. The first
layer weighs each pattern once a batch, and every row then looks its pattern up: one addition in
place of a multiplication for each column. The other columns are multiplied as usual.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qsift.archsel.trainer._lanes import Singles
from qsift.arrays import Indices
from qsift.compiled import kernel

_MAX_PATTERNS = 48
_MAX_RUN = 48
# Looking a row up, forwards and backwards, takes as long as multiplying this many columns.
_LOOKUP_COST = 1.6


class Inputs(NamedTuple):
    """Rows of features and a constant 1, as plain columns followed by runs."""

    plain: Singles  # (rows, plain columns)
    codes: NDArray[np.uint32]  # (rows, runs): a row's pattern, numbered through all the runs
    patterns: Singles  # each run's matrix of (patterns, columns), flat
    runs: Indices  # (runs, 2): the number of patterns and of columns


def plain_inputs(features: Singles, columns: Indices) -> Inputs:
    """These columns with no runs. The column past the last feature is the constant."""
    return Inputs(
        _take(features, columns),
        np.empty((len(features), 0), np.uint32),
        np.empty(0, np.float32),
        np.empty((0, 2), np.int64),
    )


def encode_inputs(features: Singles, batch_rows: int) -> tuple[Inputs, Indices]:
    """The cheapest form for batches of this size, and the order that it puts the columns in."""
    count = features.shape[1]
    two_valued = _two_valued(features)
    bits = np.zeros((len(two_valued) + 1, len(features)), np.bool_)
    bits[:-1] = (features != features[0]).T[two_valued]
    candidates = np.append(two_valued, count)
    codes, patterns, runs, coded = [], [], [], []
    start = known = 0
    while start < len(candidates):
        code = np.zeros(len(features), np.uint32)
        examples = np.zeros(_MAX_PATTERNS, np.int64)
        length, distinct = _best_run(bits[start : start + _MAX_RUN], batch_rows, code, examples)
        if length:
            run = candidates[start : start + length]
            codes.append(code + np.uint32(known))
            patterns.append(_take(features[examples[:distinct]], run).ravel())
            runs.append((distinct, length))
            coded.extend(run)
            known += distinct
        start += max(length, 1)
    plain = np.delete(np.arange(count + 1), coded)
    if not runs:
        return plain_inputs(features, plain), plain
    inputs = Inputs(
        _take(features, plain), np.column_stack(codes), np.concatenate(patterns), np.array(runs)
    )
    return inputs, np.append(plain, coded)


def _take(features: Singles, columns: Indices) -> Singles:
    taken: Singles = features.take(columns, axis=1, mode="clip")
    taken[:, columns == features.shape[1]] = 1
    return taken


def _two_valued(features: Singles) -> Indices:
    """The columns that hold at most two values."""
    at_an_end = features == features.min(axis=0)
    at_an_end |= features == features.max(axis=0)
    return np.flatnonzero(at_an_end.all(axis=0))


@kernel()
def _best_run(
    bits: NDArray[np.bool_], batch_rows: int, codes: NDArray[np.uint32], examples: Indices
) -> tuple[int, int]:
    """How many of these columns to look up together (0 if none pays), and their pattern count.

    Fills in each row's pattern and a row that shows each pattern.
    """
    trial = np.zeros(len(codes), np.uint32)
    best_cost, best = float(batch_rows), (0, 0)
    for length in range(1, len(bits) + 1):
        numbers = np.zeros(2 * _MAX_PATTERNS, np.uint32)  # From 1; 0 is a pattern not yet seen.
        distinct = 0
        for row in range(len(trial)):
            extended = 2 * trial[row] + bits[length - 1, row]
            if numbers[extended] == 0:
                distinct += 1
                numbers[extended] = distinct
            trial[row] = numbers[extended] - 1
        if distinct > _MAX_PATTERNS:
            break
        cost = _LOOKUP_COST * batch_rows / length + distinct * (1 + 2 / length)
        if cost < best_cost:
            best_cost, best = cost, (length, distinct)
            for row in range(len(trial)):
                codes[row] = trial[row]
                examples[trial[row]] = row
    return best
