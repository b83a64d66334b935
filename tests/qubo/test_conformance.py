import random
from dataclasses import replace

import numpy as np
import pytest

from qsift import qubo
from qsift.errors import InputError


class Solver:
    def __init__(self, solve):
        self.solve = lambda problem, *, seed=None: solve(problem)


def exact(problem):
    return qubo.ExactSolver().solve(problem)


def exact_for(problem, matrix):
    best = exact(qubo.Qubo(matrix, cardinality=problem.cardinality)).best
    return qubo.QuboResult.from_samples(problem, [best])


def unseeded(problem):
    return qubo.RandomSolver(reads=300).solve(problem)


def touches_global_state(problem):
    random.random()
    return exact(problem)


@pytest.mark.parametrize(
    ("solve", "message"),
    [
        (lambda p: exact(p).best, "it returned ndarray"),
        (lambda p: 1 / 0, "it raised ZeroDivisionError"),
        (lambda p: exact_for(p, -p.matrix), "x - 2y: it found"),
        (lambda p: exact_for(p, np.triu(p.matrix)), "a lower triangle: it found"),
        (lambda p: exact_for(p, p.matrix.round(6)), "tiny coefficients: it found"),
        (lambda p: exact(qubo.Qubo(p.matrix, offset=p.offset)), "must be feasible"),
        (lambda p: replace(exact(p), energies=exact(p).energies - p.offset), "its energies"),
        (unseeded, "gave different samples"),
        (touches_global_state, "global generator"),
    ],
)
def test_each_kind_of_fault_is_caught(solve, message):
    with pytest.raises(AssertionError, match=message):
        qubo.check_solver(Solver(solve))


def test_hardware_may_skip_the_seed_checks():
    assert qubo.check_solver(Solver(unseeded), seeded=False) is None


def test_a_class_is_no_solver():
    with pytest.raises(InputError, match=r"such as TabuSolver\(\)"):
        qubo.check_solver(qubo.TabuSolver)
