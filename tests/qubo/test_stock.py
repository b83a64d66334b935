import itertools

import numpy as np
import pytest
from qiskit_optimization import QuadraticProgram

from qsift import qubo
from qsift.errors import InputError, LimitError

STRINGS = np.array(list(itertools.product([0, 1], repeat=4)))


@pytest.mark.parametrize("cardinality", [None, 0, 3])
def test_programs_keep_energies_and_feasibility_both_ways(cardinality):
    matrix = np.random.default_rng(0).normal(size=(4, 4))
    problem = qubo.Qubo(matrix, offset=-2, cardinality=cardinality)
    program = qubo.to_quadratic_program(problem)
    back = qubo.from_quadratic_program(program)
    assert back.cardinality == cardinality
    for bits in STRINGS:
        assert program.objective.evaluate(bits) == pytest.approx(problem.energy(bits))
        assert back.energy(bits) == pytest.approx(problem.energy(bits))
        assert program.is_feasible(bits) == (cardinality in (None, bits.sum()))


def program_of_four():
    program = QuadraticProgram()
    for name in ("x10", "x2", "b", "a"):
        program.binary_var(name)
    program.maximize(1.5, {"x2": 2}, {("a", "x10"): -3, ("b", "b"): 4})
    return program


def test_a_maximum_is_negated_and_a_scaled_constraint_is_read():
    program = program_of_four()
    program.linear_constraint([0.1] * 4, "==", 0.3)
    problem = qubo.from_quadratic_program(program)
    assert problem.cardinality == 3
    assert list(-problem.energies(STRINGS)) == [program.objective.evaluate(x) for x in STRINGS]


@pytest.mark.parametrize(
    "change",
    [
        lambda program: program.integer_var(0, 3),
        lambda program: program.linear_constraint([1, 1, 1, 1], "<=", 2),
        lambda program: program.linear_constraint([1, 1, 1, 0], "==", 2),
        lambda program: program.linear_constraint([2, 2, 2, 2], "==", 3),
        lambda program: program.quadratic_constraint(quadratic={(0, 1): 1}, sense="==", rhs=0),
    ],
)
def test_what_a_qubo_cannot_hold_is_refused(change):
    program = program_of_four()
    change(program)
    with pytest.raises(InputError, match="QuadraticProgramToQubo"):
        qubo.from_quadratic_program(program)


def test_conformance():
    qubo.check_solver(qubo.StockQaoaSolver(depth=1, iterations=4))


def test_the_stock_route_trains_and_keeps_the_bit_order():
    result = qubo.StockQaoaSolver(depth=1, iterations=30).solve(
        qubo.Qubo(np.diag([1, 1, -1])), seed=0
    )
    assert (result.raw_samples == [0, 0, 1]).all(axis=1).mean() > 0.8
    assert result.info["angle_shots"] == 1024 * result.info["evaluations"] > 0


def test_a_large_problem_is_refused():
    with pytest.raises(LimitError, match="qubits"):
        qubo.StockQaoaSolver().solve(qubo.benchmark_qubo(25, seed=0))
