"""One run of one solver, measured against its instance's optimum."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from qsift import seeds
from qsift.arrays import Floats
from qsift.qubo.exact import ExactSolver
from qsift.qubo.problem import Qubo
from qsift.qubo.qaoa.decomposition import fittest
from qsift.qubo.qaoa.shots import SAMPLERS
from qsift.qubo.selection import benchmark_qubo
from qsift.qubo.solver import QuboResult, QuboSolver
from qsift.qubo.states import count_feasible, random_energy
from qsift.qubo.tabu import TabuSolver

CLASSICAL_READS = 64
"""Enough reads of a classical solver to estimate its chance of the optimum."""
MAX_EXACT_REFERENCE = 2**30
"""Up to this many feasible states, the optimum is found by trying them all."""


class Run(NamedTuple):
    """A result and the wall time that it took."""

    result: QuboResult
    seconds: float


def warm_up(solver: QuboSolver, like: Qubo) -> None:
    """Solve four variables, so that the next run's time includes no importing or compiling."""
    cardinality = None if like.cardinality is None else 2
    solver.solve(Qubo(benchmark_qubo(4, seed=0).matrix, cardinality=cardinality), seed=0)


def timed_run(name: str, solver: QuboSolver, problem: Qubo, seed: seeds.Seed) -> Run:
    """Each name has random numbers of its own, whichever other solvers take part."""
    stream = seeds.child(seeds.sequence(seed), *str(name).encode())
    started = time.perf_counter()
    return Run(solver.solve(problem, seed=stream), time.perf_counter() - started)


@dataclass(frozen=True)
class Reference:
    """What the samples for one instance are held against."""

    problem: Qubo
    optimum: float
    exact: bool
    """Otherwise `optimum` is the lowest energy that tabu search or any of the runs found."""
    random: float

    @classmethod
    def of(cls, problem: Qubo, runs: Iterable[Run]) -> Self:
        exact = count_feasible(problem) <= MAX_EXACT_REFERENCE
        judge = ExactSolver() if exact else TabuSolver(reads=64)
        energies = [judge.solve(problem, seed=0).energy, *(run.result.energy for run in runs)]
        return cls(problem, min(energies), exact, random_energy(problem))

    def optimal(self, energies: Floats) -> np.ndarray:
        """Which energies tie with the optimum, up to rounding."""
        rounding = 1e-12 * (self.random - self.optimum) + 1e-14 * abs(self.optimum)
        return energies <= self.optimum + abs(rounding)

    def mean_ratio(self, energies: Floats) -> float:
        """(E_random - E) / (E_random - E_opt): 0 for a random subset, 1 for the optimum."""
        if len(energies) == 0:
            return math.nan
        if self.optimal(energies).all():  # Also where every state is optimal.
            return 1.0
        return (self.random - float(energies.mean())) / (self.random - self.optimum)

    def measure(self, run: Run) -> dict[str, Any]:
        """One row of `Comparison.trials`."""
        result, problem = run.result, self.problem
        feasible = result.energies[(result.raw_samples == result.samples).all(axis=1)]
        return {
            "samples": len(result.samples),
            "feasible_share": len(feasible) / len(result.samples),
            "p_optimum_raw": int(self.optimal(feasible).sum()) / len(result.samples),
            "p_optimum": float(self.optimal(result.energies).mean()),
            "ratio_raw": self.mean_ratio(feasible),
            "ratio": self.mean_ratio(result.energies),
            "best_ratio": self.mean_ratio(np.array([result.energy])),
            "evaluations": result.info.get("evaluations", 0),
            "angle_shots": result.info.get("angle_shots", 0),
            "cx": result.info.get("cx", 0),
            "clock": _clock(result),
            "seconds": run.seconds,
            "angle_seconds": result.info.get("angle_seconds", 0.0),
            "decomposed": result.info.get("decomposed", False),
            "coverage": _coverage(problem, result),
            "optimum": self.optimum,
            "exact": self.exact,
            "fittest_is_optimal": bool(self.optimal(problem.energies([fittest(problem)]))[0]),
        }


def _clock(result: QuboResult) -> str:
    """Whose time a run took. A `SamplerV2` may be hardware, so it goes by its own name."""
    sampler = result.info.get("sampler", "classical")
    return "simulator" if sampler in SAMPLERS else str(sampler)


def _coverage(problem: Qubo, result: QuboResult) -> float:
    """The share of a circuit's feasible states that as many uniform shots would visit."""
    info = result.info
    if "shots" not in info:
        return 0.0
    states, shots = count_feasible(problem), info["shots"]
    if info.get("decomposed"):
        states, shots = info["part_states"], shots / info["sub_problems"]
    return float(1 - (1 - 1 / states) ** shots)
