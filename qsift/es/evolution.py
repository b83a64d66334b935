"""The evolution strategy that is put together from parts, and random search as its control."""

import math
from dataclasses import dataclass, field

import numpy as np

from qsift.arrays import Floats, Indices
from qsift.errors import InputError, check_choice, check_count
from qsift.es.run import MAX_POPULATION, Population, Run, Search
from qsift.es.selection import QuboSelection, Selection
from qsift.es.variation import (
    DiscreteRecombination,
    Mutation,
    Recombination,
    SelfAdaptiveMutation,
    reflect,
)

_MOST_REDRAWS = 500


@dataclass(frozen=True, kw_only=True)
class Selecting:
    """What the strategies that select parents have in common."""

    selection: Selection = field(default_factory=QuboSelection)
    parents: int | None = None
    """By default half the offspring."""
    offspring: int | None = None
    """By default twice the parents, or else a number that fits the budget."""

    def __post_init__(self) -> None:
        _check_part("selection", self.selection, Selection, "RankSelection()")
        for name in ("parents", "offspring"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name), limit=MAX_POPULATION)

    def sizes(self, usual_offspring: int) -> tuple[int, int]:
        """The numbers of parents and offspring, with what was left open filled in."""
        offspring = self.offspring or (2 * self.parents if self.parents else usual_offspring)
        return self.parents or max(1, offspring // 2), offspring


@dataclass(frozen=True, kw_only=True)
class Evolution(Selecting):
    """Select parents, recombine, mutate, repeat. The defaults are the self-adaptive engine."""

    recombination: Recombination = field(default_factory=DiscreteRecombination)
    mutation: Mutation = field(default_factory=SelfAdaptiveMutation)
    survival: str = "plus"
    """"plus": parents compete with their offspring. "comma": only offspring are candidates.
    "best": as "comma", and the best point so far joins the parents, as in Algorithm 2."""
    mating: str = "random"
    """Each child's first parent: a "random" one, the "best", or "each" in turn."""
    boundary: str = "reflect"
    """For a child outside the box: "reflect" it, "clip" it, or "redraw" it from its parents."""

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_part("recombination", self.recombination, Recombination, "OnePointCrossover()")
        _check_part("mutation", self.mutation, Mutation, "GaussianMutation(0.1)")
        check_choice("survival", self.survival, ["plus", "comma", "best"])
        check_choice("mating", self.mating, ["random", "best", "each"])
        check_choice("boundary", self.boundary, ["reflect", "clip", "redraw"])
        if self.survival != "plus" and (self.parents or 0) > (self.offspring or math.inf):
            raise InputError(
                f"{self.parents} parents cannot be selected from {self.offspring} offspring; "
                "lower parents or raise offspring"
            )

    def search(self, run: Run) -> Search[None]:
        size, offspring = self.sizes(min(max(math.isqrt(run.budget), 8), 100))
        pool = yield from run.first_population(offspring, self.mutation.step)
        best = pool.fittest(1)
        while True:
            parents = run.select(self.selection, pool, size)
            if self.survival == "best" and best.fitness[0] < parents.fitness[0]:
                parents = best.join(parents)
            children = yield from self.breed(run, parents, offspring)
            best = best.join(children).fittest(1)
            all_failed = np.isinf(children.fitness).all()
            pool = children.join(parents) if self.survival == "plus" or all_failed else children

    def breed(self, run: Run, parents: Population, count: int) -> Search[Population]:
        """Make and evaluate `count` children."""
        points, steps = self.children(run, parents, count)
        return Population(points, (yield points), steps)

    def children(self, run: Run, parents: Population, count: int) -> tuple[Floats, Floats]:
        """The points and steps of `count` children of `parents`, which are in order of fitness."""
        first = parents.take(self._first_parents(len(parents.points), count, run.rng))
        points, steps = np.empty_like(first.points), np.empty(count)
        rows = np.arange(count)
        for _ in range(_MOST_REDRAWS if self.boundary == "redraw" else 1):
            mixed = self.recombination.recombine(first.points[rows], parents.points, run.rng)
            points[rows], steps[rows] = self.mutation.mutate(mixed, first.steps[rows], run.rng)
            rows = rows[(np.abs(points[rows] - 0.5) > 0.5).any(axis=1)]
            if not rows.size:
                break
        inside = points.clip(0, 1) if self.boundary == "clip" else reflect(points)
        return run.space.jump(inside, run.rng), steps

    def _first_parents(self, parents: int, count: int, rng: np.random.Generator) -> Indices:
        if self.mating == "random":
            return rng.integers(parents, size=count)
        return np.arange(count) % (parents if self.mating == "each" else 1)


@dataclass(frozen=True, kw_only=True)
class RandomSearch:
    """Uniform points, `offspring` at a time: what any strategy has to beat."""

    offspring: int = 100

    def __post_init__(self) -> None:
        check_count("offspring", self.offspring, limit=MAX_POPULATION)

    def search(self, run: Run) -> Search[None]:
        while True:
            yield from run.sample(self.offspring)


def _check_part(name: str, part: object, protocol: type, example: str) -> None:
    if isinstance(part, type) or not isinstance(part, protocol):
        raise InputError(f"{name} must be an object such as es.{example}, not {part!r}")
