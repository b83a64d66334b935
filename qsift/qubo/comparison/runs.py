"""Run every solver, and the controls, on every instance."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from qsift import seeds
from qsift.errors import InputError, check_count
from qsift.qubo.annealing import AnnealingSolver
from qsift.qubo.comparison.summary import Comparison
from qsift.qubo.comparison.trial import CLASSICAL_READS, Reference, Run, timed_run, warm_up
from qsift.qubo.controls import RandomSolver
from qsift.qubo.problem import Qubo
from qsift.qubo.qaoa.objective import choose_mixer
from qsift.qubo.qaoa.solver import DEFAULT_SHOTS, QaoaSolver
from qsift.qubo.solver import QuboSolver, is_solver

MAX_REPEATS = 10_000
RANDOM_SUBSETS = "random subsets"

_REPEATS_OF_A_LONE_INSTANCE = 5


def compare(
    instances: Qubo | Iterable[Qubo] | Mapping[str, Qubo],
    solvers: Mapping[str, QuboSolver] | None = None,
    *,
    repeats: int | None = None,
    seed: seeds.Seed = None,
    progress: Callable[[int, int], None] | None = None,
) -> Comparison:
    """Measure named `solvers` on the same instances; by default QAOA and annealing.

    Three controls are added: random subsets, QAOA at depth 0, and, where QAOA solves sub-problems,
    uniform shots in its place. Each solver runs `repeats` times on an instance: by default once,
    or five times if no other instance has that size. Before the clock starts, each solves a problem
    of four variables, so that no time includes importing or compiling.
    """
    problems = _named_instances(instances)
    solvers = _checked_solvers(solvers)
    sizes = Counter(problem.size for problem in problems.values())
    if repeats is not None:
        check_count("repeats", repeats, limit=MAX_REPEATS)
    rows, warm = [], set[str]()
    for done, (stream, (instance, problem)) in enumerate(
        zip(seeds.children(seed, len(problems)), problems.items(), strict=True), start=1
    ):
        controls = _controls(solvers, problem)
        entrants = {**solvers, **controls}
        for name in entrants.keys() - warm:
            warm_up(entrants[name], problem)
            warm.add(name)
        count = repeats or (_REPEATS_OF_A_LONE_INSTANCE if sizes[problem.size] == 1 else 1)
        for row in _trials(problem, entrants, seeds.children(stream, count)):
            rows.append({"instance": instance, "control": row["solver"] in controls} | row)
        if progress:
            progress(done, len(problems))
    return Comparison(pd.DataFrame(rows))


def _trials(
    problem: Qubo, solvers: Mapping[str, QuboSolver], streams: Iterable[seeds.Seed]
) -> list[dict[str, Any]]:
    runs: dict[tuple[str, int], Run] = {
        (name, repeat): timed_run(name, solver, problem, stream)
        for repeat, stream in enumerate(streams)
        for name, solver in solvers.items()
    }
    reference = Reference.of(problem, runs.values())
    return [
        {"size": problem.size, "solver": name, "repeat": repeat} | reference.measure(run)
        for (name, repeat), run in runs.items()
    ]


def _controls(solvers: Mapping[str, QuboSolver], problem: Qubo) -> dict[str, QuboSolver]:
    controls: dict[str, QuboSolver] = {RANDOM_SUBSETS: RandomSolver(reads=DEFAULT_SHOTS)}
    quantum = {name: solver for name, solver in solvers.items() if isinstance(solver, QaoaSolver)}
    for name, solver in (quantum or {"qaoa": QaoaSolver()}).items():
        # Both XY mixers start from the same state, so they share a control.
        mixer = "x" if choose_mixer(solver.mixer, problem) == "x" else "complete"
        control = replace(solver.uniform_control(), mixer=mixer)
        if control not in controls.values():
            kind = "uniform shots" if solver.decomposes(problem) else "depth 0"
            controls[f"{kind} ({name})" if len(quantum) > 1 else kind] = control
    if taken := controls.keys() & solvers.keys():
        raise InputError(f"{min(taken)!r} is the name of a control; give that solver another")
    return controls


def _named_instances(instances: Qubo | Iterable[Qubo] | Mapping[str, Qubo]) -> dict[str, Qubo]:
    if not isinstance(instances, Mapping):
        listed = instances if isinstance(instances, Iterable) else [instances]
        instances = {str(index): problem for index, problem in enumerate(listed)}
    if not instances or not all(isinstance(problem, Qubo) for problem in instances.values()):
        raise InputError("instances must be one or more qubo.Qubo, in a list or in a dict by name")
    return dict(instances)


def _checked_solvers(solvers: Mapping[str, QuboSolver] | None) -> Mapping[str, QuboSolver]:
    if solvers is None:
        return {"qaoa": QaoaSolver(), "anneal": AnnealingSolver(reads=CLASSICAL_READS)}
    if not isinstance(solvers, Mapping) or not solvers:
        raise InputError('solvers must be a dict by name, such as {"tabu": qubo.TabuSolver()}')
    for name, solver in solvers.items():
        if not is_solver(solver):
            raise InputError(f"solver {name!r} must be an object such as qubo.TabuSolver()")
    return solvers
