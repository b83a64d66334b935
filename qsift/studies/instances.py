"""Selection QUBOs as a running evolution strategy meets them."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from qsift import es, seeds
from qsift.errors import check_choice, check_count
from qsift.qubo.problem import Qubo
from qsift.qubo.solver import QuboResult, QuboSolver
from qsift.qubo.tabu import TabuSolver

MAX_SIZE = 2000
MAX_INSTANCES = 1000
STAGES = {"early": 1, "middle": 15, "late": 30}
"""The generation that each stage is taken from."""
QUBOS: dict[str, dict[str, Any]] = {
    "hard": {"similarity": "correlation", "weight": 1.0},
    "default": {},
}
"""Options of the selection. In "hard" the chapter's |PCC| matters as much as fitness does."""

_DIMENSION = 20


def selection_run(
    solver: QuboSolver | None, size: int, *, generations: int, seed: int, qubo: str = "hard"
) -> es.Result:
    """A self-adaptive strategy on shifted 20-D Rastrigin, in which `solver` keeps half of `size`.

    `qubo` is one of `QUBOS`. With None for the solver, the fittest are kept. The seed also fixes
    the shift.
    """
    check_count("size", size, minimum=4, limit=MAX_SIZE)
    selection: es.Selection = es.RankSelection()
    if solver is not None:
        selection = es.QuboSelection(solver, **QUBOS[check_choice("qubo", qubo, QUBOS)])
    strategy = es.Evolution(
        selection=selection, parents=size // 2, offspring=size, survival="comma"
    )
    function = es.problems.function("rastrigin", _DIMENSION, shift=seed)
    budget = size * check_count("generations", generations)
    return es.minimize(
        function, function.space, strategy=strategy, budget=budget, seed=seed, vectorized=True
    )


def live_instances(
    sizes: Iterable[int], count: int = 12, *, seed: seeds.Seed = None
) -> dict[str, Qubo]:
    """`count` QUBOs of each size, by name. Each run gives an early, a middle and a late one."""
    check_count("instances", count, limit=MAX_INSTANCES)
    sizes = [check_count("size", size, minimum=4, limit=MAX_SIZE) for size in sizes]
    root = seeds.sequence(seed)
    return {
        name: problem
        for size in sizes
        for name, problem in itertools.islice(_instances(size, root), count)
    }


def staged_instances(size: int, seed: int) -> dict[str, Qubo]:
    """The QUBO of each of the `STAGES`, from one `selection_run`."""
    recorder = _Recorder()
    selection_run(recorder, size, generations=max(STAGES.values()) + 1, seed=seed)
    return dict(zip(STAGES, recorder.kept, strict=True))


def _instances(size: int, root: np.random.SeedSequence) -> Iterator[tuple[str, Qubo]]:
    for run in itertools.count(1):
        seed = seeds.integer(seeds.child(root, size, run))
        for stage, problem in staged_instances(size, seed).items():
            yield f"size {size}, run {run}, {stage}", problem


@dataclass
class _Recorder:
    """A solver that keeps the problems of the `STAGES`."""

    kept: list[Qubo] = field(default_factory=list)
    generation: int = 0

    def solve(self, problem: Qubo, *, seed: seeds.Seed = None) -> QuboResult:
        self.generation += 1
        if self.generation in STAGES.values():
            self.kept.append(problem)
        return TabuSolver().solve(problem, seed=seed)
