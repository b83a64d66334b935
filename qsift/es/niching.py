"""The strategy that puts finding many optima first."""

import math
from dataclasses import dataclass

import numpy as np

from qsift.arrays import Floats
from qsift.es.evolution import Selecting
from qsift.es.optima import neighbours
from qsift.es.refine.covariance import adapt_covariance, usual_offspring
from qsift.es.refine.descent import descend
from qsift.es.run import MAX_REFINED_DIMENSIONS, Population, Run, Search
from qsift.es.variation import DiscreteRecombination

_STEP = 0.02
_ENOUGH = 1e-10  # A descent ends when a step gains only this share of what all steps have gained.


@dataclass(frozen=True, kw_only=True)
class ManyOptima(Selecting):
    """Selects good and distinct points, refines every one of them, and repeats.

    The candidates are uniform points and recombinations of the optima found so far. By default
    a quarter are selected.
    """

    def search(self, run: Run) -> Search[None]:
        _, offspring = self.sizes(min(max(math.isqrt(run.budget) // 2, 8), 50))
        size = self.parents or max(1, offspring // 4)
        pool = yield from run.first_population(offspring, _STEP)
        has_gradient = yield from _has_gradient(run, pool)
        known = np.empty((0, run.space.dimensions))
        while True:
            starts = run.select(self.selection, pool, size)
            for row in range(len(starts.fitness)):
                end = yield from _refine(run, starts.take(slice(row, row + 1)), known, has_gradient)
                run.refined.append(end)
                if not neighbours(known, end.points[0]).any():
                    known = np.vstack([known, end.points])
            points = _candidates(run, known, offspring)
            pool = Population(points, (yield points), np.full(offspring, _STEP))


def _candidates(run: Run, known: Floats, count: int) -> Floats:
    points = run.rng.random((count, run.space.dimensions))
    mixed = DiscreteRecombination().recombine(points[: count // 2], known, run.rng)
    for row, point in enumerate(mixed):
        if not neighbours(known, point).any():
            points[row] = point
    return points


def _has_gradient(run: Run, pool: Population) -> Search[bool]:
    """Whether a tiny move changes the fitness in proportion: not so with noise or on a plateau."""
    if run.space.discrete.size or run.space.dimensions > MAX_REFINED_DIMENSIONS:
        return False
    start = pool.take(np.flatnonzero(np.isfinite(pool.fitness))[:3][-1:])  # x0 may be an optimum.
    move = np.copysign(1e-7, 0.5 - start.points) * run.rng.random(run.space.dimensions)
    once, twice = (yield start.points + np.vstack([move, 2 * move])) - start.fitness[0]
    return bool(abs(twice - 2 * once) < 0.01 * abs(once))


def _refine(run: Run, start: Population, known: Floats, has_gradient: bool) -> Search[Population]:
    def is_done(point: Floats, trail: list[float]) -> bool:
        converged = trail[-2] - trail[-1] < _ENOUGH * (trail[0] - trail[-1])
        return converged or bool(neighbours(known, point).any())

    if has_gradient:
        return (yield from descend(run, start, first_move=_STEP, give_up=is_done))
    offspring = usual_offspring(run.space.dimensions)
    search = adapt_covariance(
        run, start.points[0], step=_STEP, offspring=offspring, local=True, racing=False
    )
    return start.join((yield from search)).fittest(1)
