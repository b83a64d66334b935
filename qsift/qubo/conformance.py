"""The test that every solver has to pass, yours included."""

import itertools
import pickle
import random
from collections.abc import Iterator

import numpy as np

from qsift.qubo.problem import Qubo
from qsift.qubo.solver import QuboResult, QuboSolver, check_is_solver


def check_solver(solver: QuboSolver, *, seeded: bool = True) -> None:
    """Raise an `AssertionError` that lists every way in which `solver` breaks the contract.

    It must find the optimum of problems with at most four feasible states, report feasible
    samples with their true energies on larger ones, repeat itself given the same seed, and leave
    the global random generators alone. Pass `seeded=False` for hardware, which cannot repeat.
    """
    check_is_solver(solver)
    faults = [
        f"{name}: {fault}"
        for problems, optimal in ((_tiny_problems(), True), (_larger_problems(), False))
        for name, problem in problems.items()
        for fault in _guarded(_result_faults(solver, problem, optimal))
    ]
    if seeded:
        faults += [f"seeds: {fault}" for fault in _guarded(_seed_faults(solver))]
    if faults:
        raise AssertionError("\n- ".join([f"{type(solver).__name__} fails these checks:", *faults]))


def _tiny_problems() -> dict[str, Qubo]:
    upper = np.array([[-2.0, 4.0], [0.0, -1.0]])
    four = np.diag([3.0, -1.0, 2.0, 0.5]) + np.tri(4, k=-1) / 8
    return {
        "x - 2y": Qubo(np.diag([1.0, -2.0])),
        "one variable": Qubo([[-1.0]]),
        "all zeros": Qubo(np.zeros((2, 2))),
        "all zeros, one of three": Qubo(np.zeros((3, 3)), cardinality=1),
        "a constant only": Qubo(np.zeros((2, 2)), offset=7.5),
        "a variable with no terms": Qubo(np.diag([-1.0, 0.0]), offset=-3),
        "an upper triangle": Qubo(upper),
        "a lower triangle": Qubo(upper.T),
        "tiny coefficients": Qubo(upper * 1e-9),
        "huge coefficients": Qubo(upper * 1e9),
        **{f"{ones} of four": Qubo(four, offset=1, cardinality=ones) for ones in (0, 1, 3, 4)},
    }


def _larger_problems() -> dict[str, Qubo]:
    matrix = np.random.default_rng(0).normal(size=(6, 6))
    return {
        "six variables": Qubo(matrix, offset=2),
        "three of six": Qubo(matrix, offset=2, cardinality=3),
    }


def _guarded(faults: Iterator[str]) -> Iterator[str]:
    try:
        yield from faults
    except Exception as error:  # Whatever the solver raises is a finding.
        yield f"it raised {error!r}"


def _result_faults(solver: QuboSolver, problem: Qubo, optimal: bool) -> Iterator[str]:
    result: object = solver.solve(problem, seed=0)
    if not isinstance(result, QuboResult):
        yield f"it returned {type(result).__name__}; return QuboResult.from_samples(...)"
        return
    energy_of = {
        state: problem.energy(state)
        for state in itertools.product((0, 1), repeat=problem.size)
        if problem.cardinality in (None, sum(state))
    }
    samples = [tuple(sample) for sample in result.samples.tolist()]
    if not samples or not set(samples) <= energy_of.keys():
        yield f"its samples must be feasible rows of {problem.size} bits"
        return
    if result.raw_samples.shape != result.samples.shape:
        yield "raw_samples and samples differ in shape"
    tolerance = 1e-9 * np.abs(problem.matrix).max()
    true = np.array([energy_of[sample] for sample in samples])
    if result.energies.shape != true.shape or not (abs(result.energies - true) <= tolerance).all():
        yield "its energies are not those of its samples"
    elif optimal and result.energy > (lowest := min(energy_of.values())) + tolerance:
        yield f"it found {result.best.tolist()} at {result.energy:g}, but the optimum is {lowest:g}"


def _seed_faults(solver: QuboSolver) -> Iterator[str]:
    # With equal couplings many states tie, so an unseeded solver seldom ends the same twice.
    problem = Qubo(np.ones((8, 8)), cardinality=4)
    before = _global_random_state()
    for make_seed in (int, np.random.SeedSequence, np.random.default_rng):
        first, second = (solver.solve(problem, seed=make_seed(5)) for _ in range(2))
        if not np.array_equal(first.raw_samples, second.raw_samples):
            yield f"two runs with seed={make_seed.__name__}(5) gave different samples"
    if _global_random_state() != before:
        yield "it used the global generator of numpy.random or of random"


def _global_random_state() -> bytes:
    return pickle.dumps((np.random.get_state(), random.getstate()))  # noqa: NPY002
