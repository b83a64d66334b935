"""Ways to choose parents."""

from dataclasses import KW_ONLY, dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from qsift import seeds
from qsift.arrays import Floats, Indices
from qsift.errors import InputError
from qsift.qubo.paper import paper_qubo
from qsift.qubo.problem import Qubo
from qsift.qubo.selection import selection_qubo
from qsift.qubo.solver import QuboSolver, is_solver


@runtime_checkable
class Selection(Protocol):
    """Anything with this one method can choose parents."""

    def select(
        self, points: Floats, fitness: Floats, parents: int, *, seed: seeds.Seed = None
    ) -> Indices:
        """The rows chosen. Points lie in the unit box; fitness is finite, and lower is better."""
        ...


@dataclass(frozen=True)
class RankSelection:
    """The fittest."""

    def select(
        self, points: Floats, fitness: Floats, parents: int, *, seed: seeds.Seed = None
    ) -> Indices:
        return np.argsort(fitness, kind="stable")[:parents]


@dataclass(frozen=True)
class RandomSelection:
    """Anybody: the control that shows how much selection contributes."""

    def select(
        self, points: Floats, fitness: Floats, parents: int, *, seed: seeds.Seed = None
    ) -> Indices:
        return seeds.generator(seed).permutation(len(fitness))[:parents]


@dataclass(frozen=True)
class QuboSelection:
    """Good and distinct parents: the lowest energy of `qubo.selection_qubo` that `solver` finds.

    The default solver is a short tabu search. The options are those of `selection_qubo`.
    """

    solver: QuboSolver | None = None
    _: KW_ONLY
    similarity: str = "crowding"
    weight: float | None = None
    radius: float | None = None

    def __post_init__(self) -> None:
        _check_solver(self.solver)
        self.qubo(np.eye(2), np.zeros(2), 1)  # Refuse bad options before any evaluation is spent.

    def qubo(self, points: Floats, fitness: Floats, parents: int) -> Qubo:
        """The problem that the solver is given."""
        return selection_qubo(
            points,
            fitness,
            parents,
            similarity=self.similarity,
            weight=self.weight,
            radius=self.radius,
        )

    def select(
        self, points: Floats, fitness: Floats, parents: int, *, seed: seeds.Seed = None
    ) -> Indices:
        return _solve(self.qubo(points, fitness, parents), self.solver, seed)


@dataclass(frozen=True)
class PaperSelection:
    """The chapter's printed QUBO, `qubo.paper_qubo`. It nearly always selects everybody."""

    solver: QuboSolver | None = None
    _: KW_ONLY
    alpha: float = 10
    beta: float = 1000
    measure: str = "correlation"

    def __post_init__(self) -> None:
        _check_solver(self.solver)
        self.qubo(np.eye(2), np.zeros(2), 1)  # Refuse bad options before any evaluation is spent.

    def qubo(self, points: Floats, fitness: Floats, parents: int) -> Qubo:
        """The problem that the solver is given."""
        return paper_qubo(
            points, fitness, parents, alpha=self.alpha, beta=self.beta, measure=self.measure
        )

    def select(
        self, points: Floats, fitness: Floats, parents: int, *, seed: seeds.Seed = None
    ) -> Indices:
        return _solve(self.qubo(points, fitness, parents), self.solver, seed)


def _check_solver(solver: object) -> None:
    if solver is not None and not is_solver(solver):
        raise InputError(f"solver must be an object such as qubo.TabuSolver(), not {solver!r}")


def _solve(problem: Qubo, solver: QuboSolver | None, seed: seeds.Seed) -> Indices:
    if solver is None:
        from qsift.qubo.tabu import TabuSolver  # Only QUBO selection pays for loading numba.

        solver = TabuSolver()
    return np.flatnonzero(solver.solve(problem, seed=seed).best)
