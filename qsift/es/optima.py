"""Tell from the evaluations alone which points are distinct optima."""

import numpy as np

from qsift.arrays import Floats
from qsift.es.run import Population
from qsift.es.space import Space

_NEIGHBOURHOOD = 0.01


def neighbours(points: Floats, centre: Floats) -> np.ndarray:
    """Which rows differ from `centre` by at most 1% of the box, as a root mean square."""
    offsets = points - centre
    near: np.ndarray = np.vecdot(offsets, offsets) <= len(centre) * _NEIGHBOURHOOD**2
    return near


def distinct_optima(
    space: Space, candidates: Population, points: Floats, fitness: Floats
) -> Population:
    """The best candidate, and each other one that the evaluations around it show to be a minimum.

    It needs no better neighbour, and enough worse ones to surround it.
    """
    from scipy.spatial import KDTree

    if not space.dimensions:
        return candidates.fittest(1)
    candidates = candidates.fittest(len(candidates.fitness))
    centres, evaluated = space.snap(candidates.points), KDTree(space.snap(points))
    radius = _NEIGHBOURHOOD * np.sqrt(space.dimensions)
    enough = space.dimensions - len(space.discrete) + 10  # A few could all lie uphill by chance.
    kept = [0]
    for row, centre in enumerate(centres):
        if neighbours(centres[kept], centre).any():
            continue
        rise = fitness[evaluated.query_ball_point(centre, radius)] - candidates.fitness[row]
        if (rise >= 0).all() and (rise > 0).sum() >= enough:
            kept.append(row)
    return candidates.take(np.array(kept))
