import cmaes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from qsift import es
from qsift.es.refine import covariance
from qsift.es.refine.parabola import parabola_minima

HIMMELBLAU_MINIMA = [[-3.779310, -3.283186], [-2.805118, 3.131312], [3, 2], [3.584428, -1.848126]]


def run(objective, dimensions, **options):
    box = [(-5, 5)] * dimensions
    return es.minimize(objective, box, **{"seed": 0, "vectorized": True, **options})


def himmelblau(points):
    x, y = points.T
    return (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2


def rotation(dimensions, seed):
    return stats.ortho_group.rvs(dimensions, random_state=seed)


@pytest.mark.parametrize("seed", range(3))
def test_a_narrow_rotated_valley_is_solved_in_few_evaluations(seed):
    matrix = rotation(10, seed) * np.logspace(0, 3, 10)
    found = run(lambda x: 100 + (((x - 1) @ matrix) ** 2).sum(axis=1), 10, budget=1500, seed=seed)
    assert found.x == pytest.approx(np.ones(10), abs=1e-4)
    assert len(found.optima) == 1


@pytest.mark.parametrize("seed", range(3))
def test_optima_on_the_bounds_agree_with_bounded_least_squares(seed):
    rng = np.random.default_rng(seed)
    matrix, wanted = rng.normal(size=(9, 6)), 20 * rng.normal(size=9)
    expected = optimize.lsq_linear(matrix, wanted, bounds=(-5, 5), method="bvls")
    assert expected.active_mask.any()
    found = run(lambda x: ((x @ matrix.T - wanted) ** 2).sum(axis=1), 6, budget=800, seed=seed)
    assert found.x == pytest.approx(expected.x, abs=1e-4)


def test_a_sum_of_rugged_terms_is_solved_along_the_axes():
    centre = np.linspace(-4, 4, 20)

    def rastrigin(points):
        return ((points - centre) ** 2 + 20 * np.sin(np.pi * (points - centre)) ** 2).sum(axis=1)

    assert run(rastrigin, 20, target=1e-8, budget=4000).stop == "target"


def test_a_rotated_staircase_is_solved_without_gradients():
    matrix = rotation(6, 0) * np.linspace(5, 30, 6)
    assert run(lambda x: (np.rint((x - 1) @ matrix) ** 2).sum(axis=1), 6, target=0).fun == 0


def test_noise_does_not_stop_the_search():
    rng = np.random.default_rng(0)
    found = run(lambda x: ((x - 1) ** 2).sum(axis=1) + rng.normal(0, 0.1, len(x)), 8, budget=4000)
    assert ((found.x - 1) ** 2).sum() < 0.2


def test_mixed_parameters_are_tuned_in_200_evaluations():
    space = {
        "rate": es.Real(1e-5, 1, log=True),
        "layers": es.Integer(1, 9),
        "kind": es.Categorical(["a", "b", "c", "d"]),
    }

    def loss(point):
        mismatch = np.log10(point["rate"]) + point["layers"] / 2
        return mismatch**2 + abs(point["layers"] - 6) + (point["kind"] != "b")

    found = es.minimize(loss, space, budget=200, seed=0)
    assert found.x == {"rate": pytest.approx(1e-3, rel=0.05), "layers": 6, "kind": "b"}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("strategy", ["default", "many-optima"])
@pytest.mark.parametrize("dimensions", [1, 2, 7])
@pytest.mark.parametrize(
    ("objective", "good_enough"),
    [
        (lambda x: np.zeros(len(x)), 0),
        (lambda x: x.sum(axis=1) / x.shape[1], -4.99),
        (lambda x: 1e300 * ((x - 1) ** 2).sum(axis=1), 1e299),
        (lambda x: 1e-300 * np.abs(x - 1).max(axis=1), 1e-300),
        (lambda x: ((x - 1) ** 2).sum(axis=1).astype(np.float32), 1e-2),
        (lambda x: np.where(np.sin(1e9 * x[:, 0]) > 0.5, np.nan, (x**2).sum(axis=1)), 1),
    ],
    ids=["flat", "linear", "huge", "tiny", "float32", "patchy"],
)
def test_awkward_objectives_are_searched_to_the_end(objective, good_enough, dimensions, strategy):
    found = run(objective, dimensions, budget=1500, strategy=strategy)
    assert found.nfev == 1500
    assert found.fun <= good_enough


@pytest.mark.parametrize("dimensions", [120, 600])
def test_many_dimensions_work_without_a_full_covariance(dimensions):
    found = run(lambda x: np.abs(x - 1).sum(axis=1) ** 2, dimensions, budget=4000)
    assert found.fun < 0.3 * found.history.best[0]


@pytest.mark.parametrize("objective", [himmelblau, lambda x: np.round(himmelblau(x), 4)])
def test_many_optima_finds_himmelblaus_four_minima(objective):
    optima = run(objective, 2, strategy="many-optima", budget=4000).optima
    assert np.array(sorted(optima.tolist())) == pytest.approx(np.array(HIMMELBLAU_MINIMA), abs=5e-3)


def test_many_optima_returns_45_of_vincents_optima():
    found = es.minimize(
        lambda x: -np.sin(10 * np.log(x)).mean(axis=1),
        [(0.25, 10)] * 3,
        seed=0,
        strategy="many-optima",
        vectorized=True,
    )
    basins = np.rint(10 * np.log(found.optima) / (2 * np.pi) - 0.25)
    exact = np.exp((basins + 0.25) * 2 * np.pi / 10)
    assert len(set(map(tuple, basins[np.abs(found.optima - exact).max(axis=1) < 1e-3]))) >= 45


@pytest.mark.parametrize("strategy", es.PRESETS)
def test_one_basin_gives_one_optimum(strategy):
    assert len(run(lambda x: (x**2).sum(axis=1), 4, budget=2000, strategy=strategy).optima) == 1


@given(st.floats(-1, 1), st.floats(0.1, 10))
def test_a_parabola_is_interpolated_exactly(centre, bend):
    places = np.array([-4.0, 0.5, 5.0, 6.0])
    minima, values = parabola_minima(places, bend * (places - centre) ** 2 + 3)
    assert (minima[0], values[0], values[1]) == pytest.approx((centre, 3, np.inf), abs=1e-9)


@pytest.mark.parametrize("kind", [cmaes.CMA, cmaes.SepCMA])
def test_whole_generations_are_sampled_as_the_library_samples_points(kind):
    search = kind(np.zeros(3), 0.5, seed=0)
    for _ in range(15):
        points = [search.ask() for _ in range(search.population_size)]
        search.tell([(x, (x[0] - 9 * x[1]) ** 2 + x[2]) for x in points])
    search.reseed_rng(1)
    expected = [search.ask() for _ in range(5)]
    normals = np.random.RandomState(1).randn(5, 3)
    assert covariance._sample(search, normals) == pytest.approx(np.array(expected))


def test_orthogonal_normals_are_still_standard_normal():
    rows = covariance._orthogonal_normals(np.random.default_rng(0), 6000, 3, False)
    assert rows[0] @ rows[1] == pytest.approx(0)
    assert np.cov(rows.T) == pytest.approx(np.eye(3), abs=0.05)
    assert min(stats.kstest(column, "norm").pvalue for column in rows[::3].T) > 0.01
