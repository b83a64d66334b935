"""Tell from the evaluations alone which points are distinct optima."""

import math

import numpy as np

from qsift.arrays import Floats
from qsift.es.run import Population
from qsift.es.space import Space

NEIGHBOURHOOD = 0.01
"""Points are neighbours below this root-mean-square difference of their unit coordinates."""


def distinct_optima(
    space: Space, candidates: Population, points: Floats, fitness: Floats
) -> Population:
    """The best candidate, and each other one that the evaluations around it show to be a minimum.

    It needs no better neighbour, and enough worse ones to surround it.
    """
    candidates = candidates.fittest(len(candidates.fitness))
    centres, evaluated = space.snap(candidates.points), space.snap(points)
    radius = NEIGHBOURHOOD * math.sqrt(space.dimensions)
    enough = space.dimensions - len(space.discrete) + 1
    kept = [0]
    for row, centre in enumerate(centres):
        if np.linalg.norm(centres[kept] - centre, axis=1).min() <= radius:
            continue
        rise = (
            fitness[np.linalg.norm(evaluated - centre, axis=1) <= radius] - candidates.fitness[row]
        )
        if (rise >= 0).all() and (rise > 0).sum() >= enough:
            kept.append(row)
    return candidates.take(np.array(kept))
