import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform
from scipy.stats import pearsonr, rankdata

from qsift import qubo
from qsift.errors import InputError

every_similarity = pytest.mark.parametrize("similarity", ["crowding", "correlation", "distance"])


def population(seed, size=12, dimensions=4):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(size, dimensions)), rng.normal(size=size)


def parents_of(points, fitness, parents=6, solver=None, **options):
    problem = qubo.selection_qubo(points, fitness, parents=parents, **options)
    return np.flatnonzero((solver or qubo.ExactSolver()).solve(problem, seed=0).best).tolist()


def in_unit_box(points):
    return (points - points.min(axis=0)) / np.ptp(points, axis=0)


@every_similarity
@given(st.integers(0, 10_000))
def test_the_units_of_fitness_and_of_each_column_do_not_matter(similarity, seed):
    points, fitness = population(seed)
    options = {"similarity": similarity, "weight": 0.7}
    expected = parents_of(points, fitness, **options)
    for changed in (fitness * 1e-6, fitness * 1e6, fitness + 1000):
        assert parents_of(points, changed, **options) == expected
    assert parents_of(points * [1e-9, 7, 1e300, 3] + [0, 5, 0, 1e3], fitness, **options) == expected


@pytest.mark.parametrize("name", ["tabu", "anneal", "greedy"])
@pytest.mark.parametrize("size", [12, 300])
def test_weight_zero_is_rank_selection_even_with_ties(name, size):
    points, fitness = population(0, size)
    fitness = fitness.round()
    chosen = parents_of(points, fitness, size // 3, qubo.make_solver(name), weight=0)
    assert chosen == sorted(np.argsort(fitness, kind="stable")[: size // 3])


def test_crowding_with_a_radius_follows_its_formula():
    points, fitness = population(1)
    problem = qubo.selection_qubo(points, fitness, 5, weight=0.3, radius=0.7)
    crowding = np.maximum(0, 1 - pdist(in_unit_box(points)) / 0.7)
    assert problem.couplings == pytest.approx(squareform(0.3 * crowding))
    assert problem.linear == pytest.approx((rankdata(fitness) - 1) / 11)
    assert problem.cardinality == 5


def test_the_other_similarities_are_multiples_of_their_measures():
    points, fitness = population(2)
    unit = in_unit_box(points)
    correlations = abs(1 - pdist(unit - unit.mean(axis=0), "correlation"))
    for similarity, measure in {"distance": -pdist(unit), "correlation": correlations}.items():
        couplings = qubo.selection_qubo(points, fitness, 6, similarity=similarity).couplings
        ratios = squareform(couplings) / measure
        assert ratios == pytest.approx(abs(ratios[0]))


@pytest.mark.parametrize("size", [12, 100])
@pytest.mark.parametrize("dimensions", [3, 50])
def test_the_default_often_picks_others_than_the_fittest_but_mostly_good_ones(size, dimensions):
    others = []
    for seed in range(40):
        points, fitness = population(seed, size, dimensions)
        chosen = parents_of(points, fitness, size // 2, qubo.TabuSolver())
        others.append(np.mean(fitness[chosen] > np.median(fitness)))
    assert np.count_nonzero(others) >= 20
    assert np.mean(others) < 0.25


def test_a_high_weight_takes_one_parent_from_each_cluster():
    points = np.repeat(np.eye(4), 5, axis=0) + 1e-4 * population(3, 20)[0]
    assert parents_of(points, np.arange(20), 4, weight=2) == [0, 5, 10, 15]


def test_ties_leave_the_choice_to_diversity():
    assert parents_of([0.4, 0.5, 0.0, 1.0], np.ones(4), 2, similarity="distance") == [2, 3]


@every_similarity
def test_rows_without_a_finite_fitness_come_last_at_any_weight(similarity):
    points, fitness = population(4)
    fitness[[0, 3, 7]] = np.nan, -np.inf, np.inf
    options = {"similarity": similarity, "weight": 50}
    finite = np.flatnonzero(np.isfinite(fitness))
    alone = parents_of(points[finite], fitness[finite], 8, **options)
    assert parents_of(points, fitness, 8, **options) == finite[alone].tolist()
    assert parents_of(points, fitness, 10, **options) == [0, *finite]
    assert parents_of(points, np.full(12, np.nan), 2, **options) == [0, 1]


@every_similarity
@pytest.mark.filterwarnings("error")
def test_degenerate_populations(similarity):
    points, fitness = population(5)
    order = np.argsort(fitness)
    assert parents_of(np.full((12, 3), 0.1), fitness, similarity=similarity) == sorted(order[:6])
    for few in (points[:, 0], points[:, :1], points[:, :2], np.eye(12)):
        assert parents_of(few, fitness, similarity=similarity, weight=1e-3) == sorted(order[:6])
    for parents in (0, 1, 12):
        assert parents_of(points, fitness, parents, similarity=similarity) == sorted(
            order[:parents]
        )
    assert parents_of([[1.0]], [2.0], 1, similarity=similarity) == [0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"parents": 4}, "only 3 points"),
        ({"fitness": [1, 2]}, "one number for each"),
        ({"points": [[0], [np.nan], [1]]}, r"points\[1, 0\]"),
        ({"points": []}, "one row for each"),
        ({"similarity": "crowded"}, "Did you mean 'crowding'"),
        ({"weight": -1}, "weight"),
        ({"radius": 0}, "radius"),
        ({"radius": 1, "similarity": "distance"}, "radius belongs"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        qubo.selection_qubo(**{"points": np.eye(3), "fitness": [1, 2, 3], "parents": 2} | change)


def test_benchmark_instances_follow_their_definition():
    points = np.random.default_rng(3).normal(size=(30, 20))
    rastrigin = 200 + (points**2 - 10 * np.cos(2 * np.pi * points)).sum(axis=1)
    correlations = abs(1 - pdist(points, "correlation"))
    problem = qubo.benchmark_qubo(30, seed=3)
    assert problem.cardinality == 15
    assert problem.linear == pytest.approx((rankdata(rastrigin) - 1) / 29)
    assert squareform(problem.couplings) == pytest.approx(
        correlations / correlations.std() / 15**0.5
    )


@pytest.mark.parametrize(
    ("setting", "alpha", "beta", "measure"),
    [
        ("functions", 10, 1000, lambda a, b: abs(pearsonr(a, b).statistic)),
        ("hyperparameters", 1000, 1, lambda a, b: abs(pearsonr(a, b).statistic)),
        ("neuroevolution", 1000, 100, lambda a, b: np.linalg.norm(a - b)),
    ],
)
def test_the_paper_qubo_is_equation_5_2(setting, alpha, beta, measure):
    points, fitness = population(6, size=6)
    problem = qubo.paper_qubo(points, fitness, 3, **qubo.PAPER_SETTINGS[setting])
    for state in np.random.default_rng(0).integers(2, size=(10, 6)):
        chosen = np.flatnonzero(state)
        pairs = sum(measure(points[i], points[j]) for i in chosen for j in chosen if i > j)
        printed = alpha * fitness[chosen].sum() - beta * pairs + (len(chosen) - 3) ** 2
        assert problem.energy(state) == pytest.approx(printed)


def test_the_paper_qubo_selects_everyone_instead_of_the_parents_asked_for():
    problem = qubo.paper_qubo(*population(7, 100, 20), 50)
    assert qubo.TabuSolver().solve(problem, seed=0).best.sum() == 100


def test_the_paper_qubo_refuses_fitness_that_is_not_finite():
    with pytest.raises(InputError, match=r"fitness\[1\]"):
        qubo.paper_qubo(np.eye(2), [0, np.inf], 1)
