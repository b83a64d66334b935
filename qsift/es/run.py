"""What a strategy is, and what it is given to work with."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeAlias, TypeVar, runtime_checkable

import numpy as np

from qsift import seeds
from qsift.arrays import Floats, Indices
from qsift.errors import InputError
from qsift.es.archive import Archive
from qsift.es.selection import Selection
from qsift.es.space import Space

MAX_POPULATION = 5_000
MAX_REFINED_DIMENSIONS = 500
"""Past this, local searches that need a point for each coordinate at every step are left out."""

Outcome = TypeVar("Outcome")
Search: TypeAlias = Generator[Floats, Floats, Outcome]
"""Yields each generation's rows of the unit box, and is sent their fitness.

Lower fitness is better, and a failed evaluation has infinite fitness.
"""


class Population(NamedTuple):
    """Evaluated rows of the unit box, each with its mutation step."""

    points: Floats
    fitness: Floats
    steps: Floats

    def take(self, rows: Indices | slice) -> "Population":
        """The individuals in `rows`."""
        return Population(self.points[rows], self.fitness[rows], self.steps[rows])

    def join(self, *others: "Population") -> "Population":
        """All these populations, this one first."""
        return Population(*map(np.concatenate, zip(self, *others, strict=True)))

    def fittest(self, count: int) -> "Population":
        """The `count` best, best first."""
        return self.take(np.argsort(self.fitness, kind="stable")[:count])

    def moved_to(self, point: Floats, fitness: float) -> "Population":
        """The first individual, with its step, at another point."""
        return Population(np.array([point]), np.array([fitness]), self.steps[:1])


@dataclass(frozen=True, eq=False)
class SelectionRecord:
    """What one selection chose."""

    generation: int
    """How many generations had been evaluated."""
    candidates: int
    """How many individuals it chose from. Failed evaluations are not among them."""
    ranks: Indices
    """The fitness rank of each one chosen, from 0 for the fittest."""
    differs: bool
    """Whether it left out an individual that is fitter than one it chose."""


class Run:
    """One run as its strategy sees it: the space, the budget, random numbers and the past."""

    def __init__(
        self, space: Space, budget: int, seed: np.random.SeedSequence, start: Floats | None
    ) -> None:
        self.space = space
        self.budget = budget
        self.archive = Archive(space.dimensions)
        self.selections: list[SelectionRecord] = []
        self.parents: Population | None = None
        """The last parents selected."""
        self.refined: list[Population] = []
        """Where local searches ended. With the parents, these are the candidates for optima."""
        self._seed = seed
        self._start = start
        self.reseed()

    @property
    def remaining(self) -> int:
        """How many evaluations the budget has left."""
        return self.budget - self.archive.size

    def reseed(self) -> None:
        """Begin random streams that depend only on the seed and the number of evaluations."""
        streams = seeds.children(seeds.child(self._seed, self.archive.size), 2)
        # With a stream of its own, a solver's draws do not change the offspring.
        self.rng, self._selection_rng = map(np.random.default_rng, streams)

    def sample(self, count: int, step: float = 0.0) -> Search[Population]:
        """Evaluate `count` uniform points. The user's start point is the very first."""
        points = self.rng.random((count, self.space.dimensions))
        if self._start is not None:
            points[0] = self._start
        fitness = yield points
        self._start = None
        return Population(points, fitness, np.full(count, step))

    def best(self, step: float) -> Population:
        """The best point so far. Call it only once an evaluation has succeeded."""
        point, fitness = self.archive.points[self.archive.best], self.archive.best_fitness
        return Population(np.array([point]), np.array([fitness]), np.array([step]))

    def first_population(self, count: int, step: float) -> Search[Population]:
        """The best `count` points, sampling until there are enough and one has succeeded."""
        if self.archive.size < count or self._start is not None:
            yield from self.sample(max(1, count - self.archive.size))
        while self.archive.best is None:
            yield from self.sample(count)
        steps = np.full(self.archive.size, step)
        return Population(self.archive.points, self.archive.fitness, steps).fittest(count)

    def select(self, selection: Selection, pool: Population, count: int) -> Population:
        """Up to `count` parents from `pool`, best first. The choice goes into the history."""
        candidates = pool.fittest(int(np.isfinite(pool.fitness).sum()))
        size = len(candidates.fitness)
        ranks = np.arange(size)
        if size > count:
            points, fitness = self.space.snap(candidates.points), candidates.fitness.copy()
            chosen = selection.select(points, fitness, count, seed=self._selection_rng)
            ranks = _as_rows(chosen, size)
        differs = bool((candidates.fitness[ranks] > candidates.fitness[: len(ranks)]).any())
        self.selections.append(SelectionRecord(self.archive.generations, size, ranks, differs))
        # The printed QUBO sometimes selects nobody. Then everybody breeds.
        parents = candidates.take(ranks) if len(ranks) else candidates
        if size:
            self.parents = parents
        return parents


@runtime_checkable
class Strategy(Protocol):
    """Anything with this one method can be driven by `Optimizer` and `minimize`."""

    def search(self, run: Run) -> Search[None]:
        """Propose generations without end, drawing only on `run.rng`. The caller stops."""
        ...


def _as_rows(chosen: object, size: int) -> Indices:
    rows = np.asarray(chosen)
    whole = rows.ndim == 1 and (rows.dtype.kind in "iu" or not rows.size)
    if not whole or ((rows < 0) | (rows >= size)).any():
        raise InputError(f"a selection must return row numbers below {size}, not {chosen!r}")
    return np.sort(rows).astype(np.int64)
