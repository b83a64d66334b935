import itertools
import math
import pickle
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qsift import es
from qsift.errors import InputError

BOX = [(-5, 5)] * 3


def sphere(points):
    return ((points - 1) ** 2).sum(axis=-1)


def raising_on_call(number, error=RuntimeError):
    calls = itertools.count(1)

    def objective(point):
        if next(calls) == number:
            raise error("broken")
        return sphere(point)

    return objective


@given(st.sampled_from(es.PRESETS), st.integers(1, 250), st.integers(1, 4), st.integers(0, 99))
def test_the_result_is_what_the_objective_saw(strategy, budget, dimensions, seed):
    seen = []

    def objective(point):
        seen.append(point.copy())
        return sphere(point)

    space = [(-5, 5)] * dimensions
    found = es.minimize(objective, space, budget=budget, seed=seed, strategy=strategy)
    values, history = sphere(np.array(seen)), found.history
    assert found.nfev == len(seen) == history.evaluations[-1] == budget
    assert np.array_equal(history.points, seen)
    assert np.abs(seen).max() <= 5
    assert found.fun == values.min() == sphere(found.x)
    assert history.best.tolist() == [values[:end].min() for end in history.evaluations]
    assert np.array_equal(found.parent_values, sphere(found.parents))
    assert np.array_equal(found.optimum_values, sphere(found.optima))
    assert found.parent_values[0] == found.optimum_values[0] == found.fun


@pytest.mark.parametrize(("budget", "ends"), [(25, [10, 20, 25]), (3, [3])])
def test_the_last_generation_is_cut_to_the_budget(budget, ends):
    found = es.minimize(sphere, BOX, budget=budget, offspring=10)
    assert (found.history.evaluations.tolist(), found.stop) == (ends, "budget")


@pytest.mark.parametrize("options", [{"vectorized": True}, {"n_jobs": 2}])
def test_the_history_does_not_depend_on_how_points_are_evaluated(options):
    def objective(points):
        return ((points - 1) ** 2).sum(axis=-1)

    first, second = (
        es.minimize(objective, BOX, budget=150, seed=1, **each).history for each in ({}, options)
    )
    assert np.array_equal(first.unit, second.unit)
    assert np.array_equal(first.values, second.values)


def test_no_global_generator_is_touched():
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    es.minimize(lambda x: np.abs(x).max(axis=1), BOX, budget=1500, vectorized=True)
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


def test_maximizing_mirrors_minimizing():
    low = es.minimize(sphere, BOX, budget=400, seed=0, target=0.01)
    high = es.minimize(lambda x: -sphere(x), BOX, budget=400, seed=0, target=-0.01, maximize=True)
    assert np.array_equal(high.history.best, -low.history.best)
    assert np.array_equal(high.parent_values, -low.parent_values)
    assert high.stop == "target"
    assert high.history.best[-2] < -0.01 <= high.fun


def test_the_start_point_is_evaluated_first():
    space = {"rate": es.Real(1e-4, 1, log=True), "kind": es.Categorical(["a", "b"])}
    found = es.minimize(lambda p: p["rate"], space, budget=5, x0={"kind": "b", "rate": 0.01})
    assert found.history.points[0] == {"rate": pytest.approx(0.01, rel=1e-14), "kind": "b"}


def test_callback_and_progress_follow_the_run():
    statuses, reports = [], []
    found = es.minimize(
        sphere,
        BOX,
        offspring=10,
        callback=lambda status: statuses.append(status) or status.generation == 3,
        progress=lambda *report: reports.append(report),
    )
    assert found.stop == "callback"
    assert [status.fun for status in statuses] == found.history.best.tolist()
    assert np.array_equal(statuses[-1].x, found.x)
    assert reports == [(done, 10_000) for done in range(1, 31)]


def test_no_evaluation_starts_after_the_time_limit():
    found = es.minimize(lambda x: time.sleep(0.02) or 0.0, BOX, max_seconds=0.01)
    assert (found.stop, found.nfev) == ("time", 1)


@pytest.mark.parametrize("error", [RuntimeError, KeyboardInterrupt])
def test_an_error_on_call_37_surfaces_with_36_results(error):
    with pytest.raises(error, match="broken") as raised:
        es.minimize(raising_on_call(37, error), BOX, budget=100, seed=0)
    whole = es.minimize(sphere, BOX, budget=100, seed=0)
    assert np.array_equal(raised.value.partial_result.history.values, whole.history.values[:36])


def test_an_error_in_a_worker_keeps_the_finished_evaluations(tmp_path):
    def objective(point):
        if point[0] > 4:
            raise KeyError("broken")
        (tmp_path / str(point[0])).touch()
        return point[0]

    with pytest.raises(KeyError, match="In the worker") as raised:
        es.minimize(objective, BOX, seed=0, n_jobs=2, strategy="random-search")
    finished = sorted(float(path.name) for path in tmp_path.iterdir())
    assert sorted(raised.value.partial_result.history.values) == finished
    assert len(finished) < 80


def test_skipping_errors_is_opt_in():
    found = es.minimize(raising_on_call(37), BOX, budget=100, on_error="skip")
    assert (found.nfev, found.failures) == (100, 1)
    assert np.flatnonzero(np.isnan(found.history.values)).tolist() == [36]


@pytest.mark.parametrize(
    ("objective", "message"),
    [(lambda x: math.nan, "all 30 evaluations failed"), (lambda x: 1 / 0, "ZeroDivisionError")],
)
def test_failing_everywhere_is_an_error(objective, message):
    with pytest.raises(InputError, match=message):
        es.minimize(objective, BOX, budget=30, on_error="skip")


@pytest.mark.parametrize(
    ("objective", "options", "message"),
    [
        (lambda x: None, {}, "one number"),
        (lambda x: "1.5", {}, "one number"),
        (lambda x: 1j, {}, "one number"),
        (lambda x: x, {"on_error": "skip"}, "one number"),
        (np.sum, {"vectorized": True}, "one number for each of 8"),
        (None, {}, "objective must be a function"),
        (sphere, {"x0": [0, 0, 9]}, "x0: parameter 2"),
        (sphere, {"x0": [0, 0]}, "x0: a point is a list of 3"),
        (sphere, {"n_jobs": 0}, "n_jobs"),
        (sphere, {"max_seconds": -1}, "max_seconds"),
        (sphere, {"strategy": 3}, "strategy"),
    ],
)
def test_bad_input_is_refused(objective, options, message):
    with pytest.raises(InputError, match=message):
        es.minimize(objective, BOX, budget=20, **options)


def test_equal_bounds_hold_a_parameter_constant():
    found = es.minimize(sphere, [(2, 2), (-5, 5)], budget=200, seed=0)
    assert {point[0] for point in found.history.points} == {2}
    assert found.x[1] == pytest.approx(1)
    only = es.minimize(sphere, [(2, 2)], budget=200)
    assert (only.optima.tolist(), only.nfev, only.stop) == ([[2]], 1, "exhausted")


@pytest.mark.parametrize("best", [1, 5])
def test_an_integer_reaches_both_ends_from_a_population_at_2(best):
    strategy = es.Evolution(mutation=es.GaussianMutation(1e-4), offspring=10)
    space = {"layers": es.Integer(1, 5), "rate": (0, 1)}
    optimizer = es.Optimizer(space, budget=400, seed=0, strategy=strategy)
    optimizer.add([{"layers": 2, "rate": 0.5}] * 10, [abs(2 - best)] * 10)
    while not optimizer.stop():
        points = optimizer.ask()
        assert all(type(point["layers"]) is int for point in points)
        optimizer.tell(points, [abs(point["layers"] - best) for point in points])
    assert optimizer.result.x["layers"] == best


@pytest.mark.parametrize("strategy", es.PRESETS)
def test_a_discrete_space_is_searched_once_and_no_more(strategy):
    space = [es.Integer(1, 12), es.Categorical(["a", "bb", "ccc"])]
    found = es.minimize(lambda p: p[0] * len(p[1]), space, seed=0, strategy=strategy)
    everything = itertools.product(range(1, 13), ["a", "bb", "ccc"])
    assert sorted(map(tuple, found.history.points)) == sorted(everything)
    assert (found.x, found.stop) == ([1, "a"], "exhausted")


def test_the_ranges_of_parameters_do_not_change_the_search():
    low, width = np.array([0, 16]), np.array([0.001, 1008])
    options = {"budget": 400, "seed": 0, "strategy": "self-adaptive"}
    plain = es.minimize(lambda x: sphere(2 * x), [(0, 1)] * 2, **options)
    wide = es.minimize(lambda x: sphere(2 * (x - low) / width), [(0, 0.001), (16, 1024)], **options)
    assert np.array_equal(plain.history.unit, wide.history.unit)


def test_ask_and_tell_in_any_order_equals_minimize():
    optimizer = es.Optimizer(BOX, budget=200, seed=3)
    while not optimizer.stop():
        points = [point.tolist() for point in optimizer.ask()[::-2]]
        optimizer.tell(points, (sphere(np.array(point)) for point in points))
    assert optimizer.stop() == {"budget": 200}
    assert optimizer.ask() == []
    expected = es.minimize(sphere, BOX, budget=200, seed=3)
    assert np.array_equal(optimizer.result.history.values, expected.history.values)


def test_an_objective_may_edit_its_argument():
    optimizer = es.Optimizer(BOX, budget=8, seed=0)
    points = optimizer.ask()
    values = sphere(np.array(points))
    for point in points:
        point.fill(7)
    optimizer.tell(points, values)
    assert optimizer.result.fun == sphere(optimizer.result.x)


def test_a_refused_tell_changes_nothing():
    optimizer = es.Optimizer(BOX, seed=0)
    points = optimizer.ask()
    for told, values in [
        ([points[0], np.zeros(3)], [1, 2]),
        (points[:1] * 2, [1, 2]),
        (points, [1]),
    ]:
        with pytest.raises(InputError, match=r"not asked for|one number"):
            optimizer.tell(told, values)
    assert np.array_equal(optimizer.ask(), points)
    with pytest.raises(InputError, match="no result yet"):
        _ = optimizer.result
