import pickle

import ioh
import numpy as np
import pytest
from optproblems import Problem, cec2005, continuous

from qsift import es
from qsift.errors import InputError
from qsift.es import problems


def test_an_optproblems_problem_keeps_its_bounds_and_is_solved():
    problem = problems.from_optproblems(continuous.Branin())
    assert problem.space == [(-5, 10), (0, 15)]
    found = es.minimize(problem, problem.space, vectorized=True, budget=1500, seed=0)
    assert found.fun == pytest.approx(5 / (4 * np.pi), abs=1e-3)


def test_optproblems_problems_that_cannot_be_searched_say_why():
    with pytest.raises(InputError, match="no bounds"):
        problems.from_optproblems(cec2005.F7(2))
    with pytest.raises(InputError, match="3 variables, not 2"):
        problems.from_optproblems(continuous.Sphere(3), bounds=[(-1, 1)] * 2)
    with pytest.raises(InputError, match="2 objectives"):
        problems.from_optproblems(Problem([min, max]))
    sphere = problems.from_optproblems(continuous.Sphere(2), bounds=[(-5, 5)] * 2)
    assert sphere([3, 4]) == 25


@pytest.mark.parametrize("number", [1, 8, 24])
def test_bbob_is_iohs(number):
    problem, source = problems.bbob(number, 5, instance=3), ioh.get_problem(number, 3, 5)
    problem = pickle.loads(pickle.dumps(problem))
    points = np.random.default_rng(0).uniform(-5, 5, (6, 5))
    np.testing.assert_array_equal(problem(points), [source(point) for point in points])
    assert problem(source.optimum.x) == pytest.approx(problem.optimum)


def test_a_maximised_integer_problem_of_ioh_is_maximised():
    one_max = ioh.get_problem("OneMax", 1, 8, ioh.ProblemClass.PBO)
    problem = problems.from_ioh(one_max)
    found = es.minimize(problem, problem.space, vectorized=True, budget=200, seed=0)
    assert problem.score(found.fun) == 8 == -problem.optimum
    assert one_max.state.evaluations == found.nfev


@pytest.mark.parametrize(
    ("name", "options", "size"),
    [("Ackley", {}, 10), ("bbob/8", {"dimension": 3}, 3), ("xor", {}, 16), ("cartpole", {}, 58)],
)
def test_problems_by_name(name, options, size):
    assert len(problems.by_name(name, **options).space) == size


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("akley", {}, "Did you mean 'ackley'"),
        ("bbob/25", {}, "limit of 24"),
        ("bbob", {}, "bbob/NUMBER"),
        ("xor", {"dimension": 3}, "fixed space"),
        ("lcbench/1", {}, "unknown lcbench task"),
        ("gym/CartPol-v1", {}, "Did you mean"),
    ],
)
def test_bad_names(name, options, message):
    with pytest.raises(InputError, match=message):
        problems.by_name(name, **options)
