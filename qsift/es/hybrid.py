"""The default strategy: evolve good and distinct parents, then refine them."""

import math
from dataclasses import dataclass

import numpy as np

from qsift.arrays import Floats
from qsift.es.evolution import Evolution, Selecting
from qsift.es.refine.axes import search_axes
from qsift.es.refine.covariance import adapt_covariance, usual_offspring
from qsift.es.refine.descent import descend
from qsift.es.run import MAX_POPULATION, Population, Run, Search
from qsift.es.turns import Player, take_turns
from qsift.es.variation import SelfAdaptiveMutation

_OPENING_GENERATIONS = 7
_FIRST_STEP = 0.3
_REFINED_STEP = 0.05
_WIDE_STEP = 0.2
_WIDE_GROWTH = 1.3
_RECENT = 5  # The descent steps whose gain shows what is still to be had...
_HOPE = 5  # ...and how many times that gain it may trail the best point.


@dataclass(frozen=True, kw_only=True)
class Hybrid(Selecting):
    """A few self-adaptive generations and a search along the axes, then four searches in turns.

    They are quasi-Newton descent, CMA-ES over the whole box from the parents, CMA-ES around
    the best point, and more generations. One that improves the best point earns more turns, and
    where each ends is a candidate in the next selection.
    """

    def search(self, run: Run) -> Search[None]:
        size, offspring = self.sizes(min(max(int(0.7 * math.sqrt(run.budget)), 8), 30))
        evolution = Evolution(
            selection=self.selection,
            mutation=SelfAdaptiveMutation(_FIRST_STEP),
            boundary="clip",  # The best value of a parameter is often its bound.
        )
        pool = yield from run.first_population(offspring, _FIRST_STEP)
        searches = _Searches(
            run, evolution, run.select(self.selection, pool, size), size, offspring
        )
        for _ in range(_OPENING_GENERATIONS):
            yield from searches.evolve()
        searches.keep((yield from search_axes(run, run.best(_REFINED_STEP))))
        yield from take_turns(
            run,
            Player(searches.descend, share=0.2),
            Player(searches.search_widely, share=0.6),
            Player(searches.search_nearby, share=0.15, spent=0.01 * run.budget),
            Player(searches.evolve, share=0.03),
        )


@dataclass
class _Searches:
    """The parents, and the searches that start from them and add to them."""

    run: Run
    evolution: Evolution
    parents: Population
    size: int
    offspring: int
    descents: int = 0
    wide_runs: int = 0

    def evolve(self) -> Search[None]:
        self._select((yield from self.evolution.breed(self.run, self.parents, self.offspring)))

    def descend(self) -> Search[None]:
        """From the best point, and later from fresh ones, since parents share its basin."""
        run = self.run
        start = run.best(_REFINED_STEP)
        if self.descents:
            start = (yield from run.sample(10, _REFINED_STEP)).fittest(1)
        self.descents += 1
        if np.isfinite(start.fitness[0]):
            search = descend(run, start, first_move=0.1, give_up=self._trails, smooth_only=True)
            self.keep((yield from search))

    def search_widely(self) -> Search[None]:
        """With a population that grows, as far as the rest of the budget lets it converge."""
        run, dimensions = self.run, self.run.space.dimensions
        usual = usual_offspring(dimensions)
        wanted = 8 * usual * _WIDE_GROWTH ** min(self.wide_runs, 20)
        affordable = run.remaining / (60 + 10 * dimensions)
        offspring = int(max(usual, min(wanted, affordable, MAX_POPULATION)))
        points = self.parents.points
        centre = run.rng.choice(points) if self.wide_runs else points.mean(axis=0)
        self.wide_runs += 1
        yield from self._adapt(centre, _WIDE_STEP, offspring, local=False)

    def search_nearby(self) -> Search[None]:
        step = 10 ** self.run.rng.uniform(-2.5, -1)
        offspring = 3 * usual_offspring(self.run.space.dimensions) // 2
        yield from self._adapt(self.run.best(step).points[0], step, offspring, local=True)

    def keep(self, end: Population) -> None:
        """Let the end of a local search compete with the parents."""
        is_parent = (self.parents.points == end.points).all(axis=1).any()
        if np.isfinite(end.fitness[0]) and not is_parent:
            self.run.refined.append(end)
            self._select(end)

    def _adapt(self, centre: Floats, step: float, offspring: int, local: bool) -> Search[None]:
        search = adapt_covariance(
            self.run, centre, step=step, offspring=offspring, local=local, racing=True
        )
        self.keep((yield from search))

    def _select(self, newcomers: Population) -> None:
        pool = newcomers.join(self.parents)
        self.parents = self.run.select(self.evolution.selection, pool, self.size)

    def _trails(self, point: Floats, trail: list[float]) -> bool:
        """Whether a descent is too slow to catch up with the best point."""
        gap = trail[-1] - self.run.archive.best_fitness
        return len(trail) > _RECENT and _HOPE * (trail[-_RECENT - 1] - trail[-1]) < gap
