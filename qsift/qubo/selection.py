"""The QUBO that picks good and distinct parents."""

import numpy as np
from numpy.typing import ArrayLike

from qsift import seeds
from qsift.arrays import Floats
from qsift.errors import InputError, check_choice, check_count, check_number
from qsift.qubo.population import as_population, correlations, distances, unit_columns
from qsift.qubo.problem import MAX_VARIABLES, Qubo

SIMILARITIES = ("crowding", "correlation", "distance")
DEFAULT_WEIGHT = 0.2

_NEIGHBOURS = 2  # How many others lie within a parent's radius, if parents are drawn at random.
_LEAST_RADIUS = 0.25  # Of the mean distance: tight clusters must not shrink the radius to nothing.
_NO_SPREAD = 1e-6  # Similarities that vary by less than this differ by rounding alone.


def selection_qubo(
    points: ArrayLike,
    fitness: ArrayLike,
    parents: int,
    *,
    similarity: str = "crowding",
    weight: float | None = None,
    radius: float | None = None,
) -> Qubo:
    """E = sum_i r_i x_i + weight * sum_{i<j} S_ij x_i x_j, with exactly `parents` selected.

    r is the fitness rank from 0 (lowest) to 1. S is the `similarity`, taken after each column is
    scaled to the population's range, so neither the units of fitness nor of a column matter.
    `weight` is 0.2 by default, and 0 gives rank selection with ties going to the earlier row.
    `radius` fixes the distance, in those scaled units, at which crowding falls to 0.
    A row whose fitness is NaN or infinite is selected only if there are too few others.
    """
    rows, values = as_population(points, fitness, parents)
    check_choice("similarity", similarity, SIMILARITIES)
    weight = DEFAULT_WEIGHT if weight is None else check_number("weight", weight, minimum=0)
    if radius is not None:
        check_number("radius", radius, above=0)
        if similarity != "crowding":
            raise InputError(f"radius belongs to the crowding similarity, not to {similarity!r}")
    finite = np.isfinite(values)
    size = int(finite.sum())
    if weight > 0 and 1 < parents < size:
        matrix = _similarities(unit_columns(rows[finite]), parents, similarity, radius)
        matrix *= weight / 2
    else:
        matrix = np.zeros((size, size))
    np.fill_diagonal(matrix, _ranks(values[finite], share_ties=weight > 0))
    return Qubo(
        matrix if size == len(values) else _with_failed(matrix, finite), cardinality=parents
    )


def benchmark_qubo(size: int, *, seed: seeds.Seed = None) -> Qubo:
    """A dense selection QUBO on which taking the fittest does badly, for testing solvers.

    Half of `size` normal points in 20 dimensions are selected by their Rastrigin rank, with
    S = |PCC| / (its standard deviation * sqrt(parents)) at weight 1.
    """
    parents = check_count("size", size, minimum=3, limit=MAX_VARIABLES) // 2
    points = seeds.generator(seed).normal(size=(size, 20))
    fitness = (points**2 - 10 * np.cos(2 * np.pi * points)).sum(axis=1)
    matrix = correlations(points)
    matrix /= 2 * _pairs(matrix).std() * np.sqrt(parents)
    np.fill_diagonal(matrix, _ranks(fitness))
    return Qubo(matrix, cardinality=parents)


def _ranks(fitness: Floats, *, share_ties: bool = False) -> Floats:
    """From 0 to 1. Ties that share their mean rank leave the choice to the similarity."""
    order = fitness.argsort(kind="stable")
    if share_ties:
        ordered = fitness[order]
        ranks = (ordered.searchsorted(fitness) + ordered.searchsorted(fitness, "right") - 1) / 2
    else:
        ranks = order.argsort().astype(float)
    scaled: Floats = ranks / max(1, len(fitness) - 1)
    return scaled


def _pairs(matrix: Floats) -> Floats:
    """A copy of the entries below the diagonal."""
    pairs: Floats = matrix[np.tri(len(matrix), k=-1, dtype=bool)]
    return pairs


def _similarities(points: Floats, parents: int, similarity: str, radius: float | None) -> Floats:
    """S, whose diagonal means nothing."""
    if similarity == "correlation":
        return _standardised(correlations(points), parents)
    apart = distances(points)
    if similarity == "distance":
        return _standardised(np.negative(apart, out=apart), parents)
    radius, ramp = _crowding_ramp(_pairs(apart), parents) if radius is None else (radius, radius)
    apart -= radius
    apart /= -ramp
    return apart.clip(0.0, 1.0, out=apart)


def _crowding_ramp(pairs: Floats, parents: int) -> tuple[float, float]:
    """The radius at which crowding begins, and the length over which it rises to 1.

    In many dimensions all distances are nearly equal. So the radius is one of their quantiles,
    and the ramp is short enough to give the median neighbour a crowding of 1/2.
    """
    last = int(len(pairs) * min(0.5, _NEIGHBOURS / (parents - 1)))
    least = _LEAST_RADIUS * pairs.mean()
    pairs.partition(last)
    radius = max(pairs[last], least, _NO_SPREAD)
    pairs[: last + 1].partition(last // 2)
    return radius, min(radius, max(2 * (radius - pairs[last // 2]), radius / 100))


def _standardised(similarities: Floats, parents: int) -> Floats:
    """Scale so that a point's summed similarity to random parents varies by about 1."""
    pairs = _pairs(similarities)
    if pairs.std() < _NO_SPREAD:
        return np.zeros_like(similarities)
    row_means = similarities.sum(axis=1) / (len(similarities) - 1)
    similarities /= np.sqrt(parents * pairs.var() + parents**2 * row_means.var())
    return similarities


def _with_failed(matrix: Floats, finite: np.ndarray) -> Floats:
    """Put back the rows without a fitness, each dearer than any other row could be."""
    full = np.zeros((len(finite), len(finite)))
    full[np.ix_(finite, finite)] = matrix
    dearest = 2 * matrix.clip(min=0).sum(axis=1).max(initial=0)
    failed = np.flatnonzero(~finite)
    full[failed, failed] = dearest + 1 + np.arange(len(failed)) / len(finite)
    return full
