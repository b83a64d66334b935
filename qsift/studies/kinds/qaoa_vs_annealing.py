"""QAOA against annealing: single samples, and the result of a strategy driven by each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from qsift import simulate
from qsift.errors import check_choice, check_count, check_number
from qsift.qubo.comparison.trial import CLASSICAL_READS, Reference, timed_run, warm_up
from qsift.qubo.qaoa.solver import DEFAULT_DEPTH, DEFAULT_SHOTS, QaoaSolver
from qsift.qubo.registry import make_solver
from qsift.qubo.solver import QuboSolver
from qsift.studies.instances import MAX_SIZE, QUBOS, STAGES, selection_run, staged_instances
from qsift.studies.kind import Kind

if TYPE_CHECKING:
    import pandas as pd

    from qsift.studies.page import Section

QUESTIONS = ("size", "depth", "noise", "strategy")
SOLVERS = ("qaoa", "anneal", "tabu", "random", "rank")


@dataclass(frozen=True)
class Settings:
    """`question` names the report's section. The last five settings are QAOA's."""

    question: str = "size"
    solver: str = "qaoa"
    size: int = 12
    generations: int = 100
    """Of the strategy."""
    qubo: str = "hard"
    """What the strategy selects by: the "hard" QUBO of the other questions, or the "default"."""
    depth: int = DEFAULT_DEPTH
    mixer: str = "complete"
    angles: str = "auto"
    iterations: int = 50
    noise: float = 0.0
    """The error rate of a CX. With noise the shots come from Aer, and without from the engine."""

    def __post_init__(self) -> None:
        check_choice("question", self.question, QUESTIONS)
        # Rank selection solves no QUBO, so only a strategy can use it.
        check_choice("solver", self.solver, SOLVERS[: None if self.question == "strategy" else -1])
        check_count("size", self.size, minimum=4, limit=MAX_SIZE)
        check_choice("qubo", self.qubo, QUBOS if self.question == "strategy" else ["hard"])
        check_count("generations", self.generations)
        check_number("noise", self.noise, minimum=0)
        self.qaoa()

    def qaoa(self) -> QaoaSolver:
        return QaoaSolver(
            depth=self.depth,
            mixer=self.mixer,
            angles=self.angles,
            iterations=self.iterations,
            sampler="aer" if self.noise else "engine",
            noise=simulate.Noise(two_qubit=self.noise) if self.noise else None,
        )


def run(settings: Settings, seed: int) -> dict[str, Any]:
    return (_drive_strategy if settings.question == "strategy" else _sample)(settings, seed)


def _sample(settings: Settings, seed: int) -> dict[str, Any]:
    """The seed picks the instance, so that all solvers meet the same ones."""
    stage = list(STAGES)[seed % len(STAGES)]
    problem = staged_instances(settings.size, seed)[stage]
    reads = DEFAULT_SHOTS if settings.solver == "random" else CLASSICAL_READS
    solver = _solver(settings, reads=reads)
    warm_up(solver, problem)
    timed = timed_run(settings.solver, solver, problem, seed)
    return {"stage": stage} | Reference.of(problem, [timed]).measure(timed)


def _drive_strategy(settings: Settings, seed: int) -> dict[str, Any]:
    solver = None if settings.solver == "rank" else _solver(settings)
    found = selection_run(
        solver, settings.size, generations=settings.generations, seed=seed, qubo=settings.qubo
    )
    return {"fitness": found.fun, "curve": found.history.best.tolist()}


def _solver(settings: Settings, **options: int) -> QuboSolver:
    return settings.qaoa() if settings.solver == "qaoa" else make_solver(settings.solver, **options)


def sections(results: "pd.DataFrame") -> Sequence["Section"]:
    from qsift.studies.kinds._qaoa_report import report

    return report(results)


KIND = Kind(Settings, run, sections)
