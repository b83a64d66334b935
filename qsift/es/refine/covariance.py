"""CMA-ES from the `cmaes` library, for landscapes that are rugged, noisy or not smooth."""

import math
import statistics
from typing import Any

import numpy as np

from qsift.arrays import Floats
from qsift.es.run import Population, Run, Search
from qsift.es.variation import reflect

MAX_FULL_COVARIANCE = 100
"""Past this many dimensions, only the diagonal of the covariance is adapted."""

_MARGIN = 0.05
_HOPE = 1.5  # A run gives up when the best known point is this many of its own spreads better.


def usual_offspring(dimensions: int) -> int:
    """CMA-ES's default population size."""
    return 4 + int(3 * math.log(dimensions))


def adapt_covariance(
    run: Run,
    centre: Floats,
    *,
    step: float,
    offspring: int,
    local: bool,
    racing: bool,
) -> Search[Population]:
    """Run CMA-ES until it converges or stalls, or if `racing` has no hope of a new best point.

    A `local` run mirrors its samples, which shrinks the step sooner and suits a single basin.
    """
    import cmaes  # It loads scipy.stats, which a short run need not wait for.

    dimensions = run.space.dimensions
    kind = cmaes.CMA if dimensions <= MAX_FULL_COVARIANCE else cmaes.SepCMA
    search = kind(_out_of_box(centre), step, population_size=offspring, seed=0)
    window = 5 + math.ceil(10 * dimensions / offspring)
    best = Population(centre[None], np.array([math.inf]), np.array([step]))
    lows: list[float] = []
    medians: list[float] = []
    while True:
        samples = _sample(search, _orthogonal_normals(run.rng, offspring, dimensions, local))
        if not 1e-14 < np.ptp(samples, axis=0).max() < 100:
            return best
        points = _into_box(samples)
        fitness = yield points
        ordered = np.sort(fitness).tolist()
        if ordered[0] < best.fitness[0]:
            best = best.moved_to(points[fitness.argmin()], ordered[0])
        lows.append(ordered[0])
        medians.append(ordered[offspring // 2])
        to_beat = run.archive.best_fitness if racing else math.inf
        if _has_settled(lows, medians, window, to_beat) or _has_stalled(medians, 3 * window):
            return best
        search.tell(list(zip(samples, fitness.tolist(), strict=True)))


def _has_settled(lows: list[float], medians: list[float], window: int, to_beat: float) -> bool:
    """Whether recent fitness is flat, or varies too little to close the gap to `to_beat`."""
    if len(lows) < window:
        return False
    low, high = min(lows[-window:]), max(medians[-window:])
    spread = high - low
    return math.isinf(low) or spread <= 1e-13 * abs(low) or _HOPE * spread < low - to_beat


def _has_stalled(medians: list[float], span: int) -> bool:
    """Whether the last `span` generations were no better than those before them."""
    if len(medians) < 2 * span or len(medians) % (span // 3):
        return False
    return statistics.median(medians[-span:]) >= statistics.median(medians[-2 * span : -span])


def _orthogonal_normals(rng: np.random.Generator, count: int, size: int, mirror: bool) -> Floats:
    """Standard normal rows at right angles within each block, which lowers the sampling noise."""
    needed = math.ceil(count / 2) if mirror else count
    block = min(needed, size)
    normals = rng.standard_normal((math.ceil(needed / block), size, block))
    directions, triangles = np.linalg.qr(normals)
    lengths = np.copysign(np.linalg.norm(normals, axis=1), triangles.diagonal(axis1=1, axis2=2))
    rows = (directions * lengths[:, None]).transpose(0, 2, 1).reshape(-1, size)[:needed]
    return np.vstack([rows, -rows])[:count] if mirror else rows


def _sample(search: Any, normals: Floats) -> Floats:
    """A whole generation. The library's `ask` draws its own normals, one point at a time."""
    shape = search._eigen_decomposition()
    shaped = (normals * shape[1]) @ shape[0].T if isinstance(shape, tuple) else normals * shape
    samples: Floats = search.mean + search._sigma * shaped
    return samples


def _into_box(samples: Floats) -> Floats:
    """Fold space into the box with rounded creases, so an optimum on a bound is a smooth one."""
    width = 1 + 2 * _MARGIN
    folded = reflect((samples + _MARGIN) / width) * width - _MARGIN
    low, high = np.maximum(_MARGIN - folded, 0), np.maximum(folded - 1 + _MARGIN, 0)
    inside: Floats = (folded + (low**2 - high**2) / (4 * _MARGIN)).clip(0, 1)
    return inside


def _out_of_box(point: Floats) -> Floats:
    low, high = (np.sqrt(4 * _MARGIN * gap) - _MARGIN for gap in (point, 1 - point))
    return np.where(point < _MARGIN, low, np.where(point > 1 - _MARGIN, 1 - high, point))
