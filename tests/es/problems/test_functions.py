import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from optproblems import continuous
from scipy.optimize import minimize_scalar

from qsift.errors import InputError, LimitError
from qsift.es import problems

REFERENCES = {
    "ackley": continuous.Ackley,
    "rastrigin": continuous.Rastrigin,
    "griewank": continuous.Griewank,
    "vincent": continuous.Vincent,
    "lunacek": continuous.LunacekTwoRastrigins,
    "weierstrass": continuous.Weierstrass,
}


def random_points(problem, count, seed=0):
    return np.random.default_rng(seed).uniform(*problem.space[0], (count, len(problem.space)))


@pytest.mark.parametrize("name", problems.FUNCTIONS)
@given(dimension=st.integers(1, 50), seed=st.integers(0, 2**32))
def test_values_are_those_of_optproblems(name, dimension, seed):
    problem, reference = problems.function(name, dimension), REFERENCES[name](dimension)
    points = random_points(problem, 4, seed)
    expected = [reference(point) for point in points.tolist()]
    np.testing.assert_allclose(problem(points), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", problems.FUNCTIONS)
def test_the_stated_optimum_is_reached_where_optproblems_puts_it(name):
    problem = problems.function(name, 3)
    for solution in REFERENCES[name](3).get_optimal_solutions():
        assert problem(solution.phenome) == pytest.approx(problem.optimum, abs=1e-8)


@pytest.mark.parametrize("name", problems.FUNCTIONS)
@pytest.mark.parametrize("shift", range(4))
def test_a_shift_moves_the_optimum_and_keeps_it_in_the_box(name, shift):
    plain, shifted = problems.function(name, 1), problems.function(name, 1, shift=shift)
    grid, step = np.linspace(*plain.space[0], 20_001, retstep=True)
    near = grid[shifted(grid[:, None]).argmin()]
    found = minimize_scalar(
        lambda offset: shifted([near + offset]), bounds=(-step, step), options={"xatol": 1e-14}
    )
    assert found.fun == pytest.approx(plain.optimum, abs=2e-3)
    assert plain([near + found.x]) > plain.optimum + 0.005


def test_a_shift_is_unrelated_to_a_search_with_the_same_seed():
    first_draw = np.random.default_rng(7).uniform(-4, 4, 10)
    assert problems.function("rastrigin", 10, shift=7)(first_draw) > 10


def test_one_point_gives_a_float_and_the_input_is_left_alone():
    problem = problems.function("weierstrass", 4, shift=1)
    points = random_points(problem, 3)
    before = points.copy()
    assert type(problem(points[1])) is float
    assert problem(points[1]) == problem(points)[1]
    np.testing.assert_array_equal(points, before)


def test_a_problem_can_be_sent_to_a_worker():
    problem = problems.function("vincent", 3, shift=2)
    points = random_points(problem, 3)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(problem))(points), problem(points))


def test_bad_input_is_named():
    with pytest.raises(InputError, match="Did you mean 'rastrigin'"):
        problems.function("rastrigen", 2)
    with pytest.raises(InputError, match="dimension"):
        problems.function("ackley", 0)
    with pytest.raises(LimitError):
        problems.function("ackley", 10**9)
    with pytest.raises(InputError, match="points of 3 numbers"):
        problems.function("ackley", 3)([1.0, 2.0])
    with pytest.raises(InputError, match="points of 2 numbers"):
        problems.function("ackley", 2)(["a", "b"])
