"""Check a population, and measure how far apart and how correlated its points are."""

import numpy as np
from numpy.typing import ArrayLike

from qsift.arrays import Floats
from qsift.errors import InputError, check_count
from qsift.qubo.problem import MAX_VARIABLES, as_floats

# A point whose coordinates differ by less than this share of their size counts as constant.
_ROUNDING = 1e-12


def as_population(points: ArrayLike, fitness: ArrayLike, parents: int) -> tuple[Floats, Floats]:
    """The points as [individuals, dimensions] and one fitness for each."""
    rows, values = as_floats("points", points), as_floats("fitness", fitness)
    if rows.ndim == 1:
        rows = rows[:, None]
    if rows.ndim != 2 or rows.size == 0:
        raise InputError(f"points must have one row for each individual; the shape is {rows.shape}")
    if values.shape != (len(rows),):
        raise InputError(
            f"fitness must hold one number for each of the {len(rows)} points; "
            f"the shape is {values.shape}"
        )
    check_count("the population", len(rows), limit=MAX_VARIABLES)
    if check_count("parents", parents, minimum=0) > len(rows):
        raise InputError(f"parents is {parents}, but there are only {len(rows)} points")
    if not np.isfinite(rows).all():
        row, column = np.argwhere(~np.isfinite(rows))[0]
        raise InputError(f"points[{row}, {column}] is {rows[row, column]}; it must be finite")
    return rows, values


def unit_columns(points: Floats) -> Floats:
    """Give every column a range of 1 and a mean of 0, and drop the constant ones."""
    halves = points / 2  # The range of the points themselves could overflow.
    halves -= halves.min(axis=0)
    ranges = halves.max(axis=0)
    scaled: Floats = halves[:, ranges > 0] / ranges[ranges > 0]
    scaled -= scaled.mean(axis=0)
    return scaled


def distances(points: Floats) -> Floats:
    """Euclidean distances between rows, right to about 1e-8 of the population's spread."""
    centred = points - points.mean(axis=0)
    squared: Floats = centred @ centred.T
    half_norms = squared.diagonal() / 2
    squared -= half_norms
    squared -= half_norms[:, None]
    squared *= -2
    return np.sqrt(np.abs(squared, out=squared), out=squared)


def correlations(points: Floats) -> Floats:
    """|PCC| between rows, with a zero diagonal. A constant row has none, which counts as 0."""
    if points.shape[1] < 2:
        return np.zeros((len(points), len(points)))
    centred = points - points.mean(axis=1, keepdims=True)
    norms = np.linalg.norm(centred, axis=1)
    norms[norms <= _ROUNDING * np.abs(points).max(axis=1)] = np.inf
    centred /= norms[:, None]
    products: Floats = centred @ centred.T
    np.fill_diagonal(products, 0.0)
    return np.abs(products, out=products)
