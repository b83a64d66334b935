"""Recombination and mutation. Every part works in the unit box and may be replaced."""

import math
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from qsift.arrays import Floats
from qsift.errors import check_number

_LARGEST_STEP = 0.3


@runtime_checkable
class Recombination(Protocol):
    """Mixes parents into children."""

    def recombine(self, first: Floats, parents: Floats, rng: np.random.Generator) -> Floats:
        """One child for each row of `first`, with mates drawn from `parents` (best first)."""
        ...


@runtime_checkable
class Mutation(Protocol):
    """Perturbs children. Each individual carries a step size, as a share of the range."""

    @property
    def step(self) -> float:
        """The step size of the first generation."""
        ...

    def mutate(
        self, children: Floats, steps: Floats, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """The new points, which may leave the box, and the step that each passes on."""
        ...


@dataclass(frozen=True)
class IntermediateRecombination:
    """The midpoint of two parents, as in Algorithm 2. It drifts to the centre of the box."""

    def recombine(self, first: Floats, parents: Floats, rng: np.random.Generator) -> Floats:
        return (first + _mates(parents, len(first), rng)) / 2


@dataclass(frozen=True)
class DiscreteRecombination:
    """Each coordinate comes from a parent of its own."""

    def recombine(self, first: Floats, parents: Floats, rng: np.random.Generator) -> Floats:
        return np.take_along_axis(parents, rng.integers(len(parents), size=first.shape), axis=0)


@dataclass(frozen=True)
class OnePointCrossover:
    """The first parent up to a random cut, and a second parent after it."""

    def recombine(self, first: Floats, parents: Floats, rng: np.random.Generator) -> Floats:
        count, dimensions = first.shape
        cuts = rng.integers(1, max(dimensions, 2), size=(count, 1))
        return np.where(np.arange(dimensions) < cuts, first, _mates(parents, count, rng))


@dataclass(frozen=True)
class NoRecombination:
    """Each child is a copy of one parent, so it stays in that parent's basin."""

    def recombine(self, first: Floats, parents: Floats, rng: np.random.Generator) -> Floats:
        return first


@dataclass(frozen=True)
class GaussianMutation:
    """Normal noise with a fixed standard deviation: `step` times each parameter's range."""

    step: float = 0.09

    def __post_init__(self) -> None:
        check_number("step", self.step, above=0)

    def mutate(
        self, children: Floats, steps: Floats, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        return children + steps[:, None] * rng.standard_normal(children.shape), steps


@dataclass(frozen=True)
class SelfAdaptiveMutation(GaussianMutation):
    """Normal noise whose step is itself inherited and mutated, so good steps get selected."""

    step: float = 0.05

    def mutate(
        self, children: Floats, steps: Floats, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        rate = max(0.3, 1 / math.sqrt(2 * children.shape[1]))
        varied = steps * rng.lognormal(sigma=rate, size=len(steps))
        return super().mutate(children, np.minimum(varied, max(_LARGEST_STEP, self.step)), rng)


def reflect(points: Floats) -> Floats:
    """Fold points back into the unit box, as if its faces were mirrors."""
    folded = np.abs(points) % 2
    return np.where(folded > 1, 2 - folded, folded)


def _mates(parents: Floats, count: int, rng: np.random.Generator) -> Floats:
    return parents[rng.integers(len(parents), size=count)]
