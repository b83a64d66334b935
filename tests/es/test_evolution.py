import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qsift import es, qubo
from qsift.errors import InputError

BOX = [(-5, 5)] * 4
SEEDS = st.integers(0, 2**32)


def sphere(points):
    return ((points - 1) ** 2).sum(axis=-1)


def run(objective=sphere, space=BOX, **options):
    return es.minimize(objective, space, **{"seed": 0, "vectorized": True, **options})


class Recording:
    """Wraps a selection or a recombination, and keeps what it was given."""

    def __init__(self, part):
        self.part, self.calls = part, []

    def select(self, points, fitness, parents, *, seed=None):
        self.calls.append((points, fitness))
        return self.part.select(points, fitness, parents, seed=seed)

    def recombine(self, first, parents, rng):
        self.calls.append((first, parents))
        return self.part.recombine(first, parents, rng)


@given(SEEDS)
def test_qubo_selection_finds_the_brute_force_optimum(seed):
    rng = np.random.default_rng(seed)
    points, fitness = rng.random((9, 2)), rng.random(9)
    problem = qubo.selection_qubo(points, fitness, 4, weight=1)

    def energy(rows):
        return problem.matrix[np.ix_(rows, rows)].sum()

    chosen = es.QuboSelection(weight=1).select(points, fitness, 4, seed=seed)
    assert energy(chosen) == pytest.approx(min(map(energy, itertools.combinations(range(9), 4))))


def test_weight_zero_gives_the_run_of_rank_selection():
    first, second = (
        run(strategy="self-adaptive", selection=part, budget=500).history
        for part in (es.QuboSelection(weight=0), es.RankSelection())
    )
    assert np.array_equal(first.values, second.values)
    assert first.differing_share == second.differing_share == 0


@pytest.mark.parametrize("dimensions", [3, 50])
@pytest.mark.parametrize("size", [12, 100])
def test_the_default_qubo_often_picks_others_than_the_fittest(size, dimensions):
    space = [(-5, 5)] * dimensions
    history = run(space=space, strategy="qa-es-comma", offspring=size, budget=40 * size).history
    assert history.differing_share > 0.3
    for record in history.selections:
        assert (record.candidates, len(record.ranks)) == (size, size // 2)
        assert record.differs == (record.ranks.max() >= size // 2)


def test_the_printed_qubo_selects_everybody():
    frame = run(space=[(-5, 5)] * 20, strategy="paper", budget=500).history.to_frame()
    assert frame["selected"].tolist() == [100] * 5


def test_everybody_breeds_when_nobody_is_selected():
    found = run(lambda x: sphere(x) + 1e9, strategy="paper", budget=300)
    assert [len(record.ranks) for record in found.history.selections] == [0, 0, 0]
    assert len(found.parents) == 100


@pytest.mark.parametrize(("sampler", "generations"), [("engine", 3), ("aer", 1)])
def test_qaoa_selects_50_of_100(sampler, generations):
    selection = es.QuboSelection(qubo.QaoaSolver(sampler=sampler))
    found = run(strategy="qa-es-plus", selection=selection, budget=100 * generations)
    assert len(found.history.selections) == generations
    for record in found.history.selections:
        assert len(record.ranks) == 50
        assert record.ranks.mean() < 49.5 - 3 * 2.9  # Random parents: 49.5 +- 2.9.


@pytest.mark.parametrize(("name", "elitist"), [("es-plus", True), ("es-comma", False)])
def test_algorithm_2_breeds_from_the_fittest_half_and_the_best_so_far(name, elitist):
    recorder = Recording(es.IntermediateRecombination())
    history = run(strategy=es.preset(name, recombination=recorder), budget=2000).history
    old_best_bred = 0
    for end, (_, parents) in zip(history.evaluations, recorder.calls, strict=True):
        rows = (end - 100 + history.values[end - 100 : end].argsort()[:50]).tolist()
        best = history.values[:end].argmin()
        if elitist and best not in rows:
            rows, old_best_bred = [best, *rows], old_best_bred + 1
        assert np.array_equal(parents, history.unit[rows])
    assert bool(old_best_bred) == elitist


def test_algorithm_2_has_the_spread_of_midpoints_plus_noise():
    strategy = es.preset("es-comma", selection=es.RandomSelection(), offspring=4000)
    diversity = run(strategy=strategy, budget=8000).history.diversity
    assert diversity == pytest.approx(np.sqrt([1 / 12, 1 / 24 + 0.09**2]), rel=0.03)


def test_each_recombination_takes_its_genes_from_the_right_parents():
    parents, rng = np.repeat([[0.0], [1.0]], 6, axis=1), np.random.default_rng(0)
    first = np.zeros((300, 6))

    def kinds(part):
        return set(map(tuple, part.recombine(first, parents, rng)))

    assert kinds(es.NoRecombination()) == {(0,) * 6}
    assert kinds(es.IntermediateRecombination()) == {(0,) * 6, (0.5,) * 6}
    assert kinds(es.OnePointCrossover()) == {(0,) * cut + (1,) * (6 - cut) for cut in range(1, 7)}
    assert len(kinds(es.DiscreteRecombination())) > 55


@pytest.mark.parametrize(("mating", "counts"), [("best", [10]), ("each", [2] * 5)])
def test_mating_picks_the_first_parents(mating, counts):
    recorder = Recording(es.NoRecombination())
    run(strategy=es.Evolution(recombination=recorder, mating=mating, parents=5), budget=10)
    [(first, parents)] = recorder.calls
    assert [(first == row).all(axis=1).sum() for row in parents[: len(counts)]] == counts


@pytest.mark.parametrize(("boundary", "touches"), [("clip", 1), ("reflect", 0), ("redraw", 0)])
def test_only_clipping_puts_points_on_the_bounds(boundary, touches):
    strategy = es.Evolution(mutation=es.GaussianMutation(0.5), boundary=boundary)
    points = np.array(run(strategy=strategy, budget=300).history.points)
    assert np.abs(points).max() <= 5
    assert (np.abs(points) == 5).any() == touches


def test_self_adaptation_converges_where_the_controls_do_not():
    assert run(strategy="self-adaptive", budget=4000).fun < 1e-4
    assert run(strategy="self-adaptive", selection=es.RandomSelection(), budget=4000).fun > 1e-2
    assert run(strategy="random-search", budget=4000).fun > 1e-2


@pytest.mark.parametrize("strategy", ["default", "self-adaptive", "qa-es-comma", "many-optima"])
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_failures_are_counted_and_kept_out_of_the_qubo(strategy, bad):
    recorder = Recording(es.QuboSelection())
    found = run(
        lambda x: np.where(x[:, 0] > 0, bad, sphere(x)),
        strategy=strategy,
        selection=recorder,
        budget=1500,
    )
    failed = np.array(found.history.points)[:, 0] > 0
    assert found.failures == failed.sum() > 0
    assert np.array_equal(np.isnan(found.history.values), failed)
    assert found.x[0] <= 0
    assert 1 <= found.fun < 4
    assert recorder.calls
    assert all(np.isfinite(fitness).all() for _, fitness in recorder.calls)


@pytest.mark.parametrize("strategy", es.PRESETS)
def test_one_success_among_failures_is_the_result(strategy):
    calls = itertools.count(1)
    found = run(
        lambda x: 3.0 if next(calls) == 150 else np.nan,
        strategy=strategy,
        budget=700,
        vectorized=False,
    )
    assert (found.fun, found.failures, found.parent_values.tolist()) == (3.0, 699, [3.0])


def test_all_individuals_may_be_equal():
    optimizer = es.Optimizer(BOX, budget=300, seed=0, strategy="qa-es-comma", offspring=12)
    optimizer.add([[1, 1, 1, 1]] * 12, [0.0] * 12)
    points = optimizer.ask()
    assert len(np.unique(points, axis=0)) == 12
    assert np.array_equal(optimizer.result.parents, np.ones((6, 4)))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: es.preset("qa-es-pluss"), "Did you mean 'qa-es-plus'"),
        (lambda: es.preset("random-search", parents=3), "no parents"),
        (lambda: es.preset("es-comma", parents=200), "200 parents"),
        (lambda: es.Evolution(selection=es.RankSelection), "selection must be an object"),
        (lambda: es.Evolution(selection=qubo.TabuSolver()), "selection must be an object"),
        (lambda: es.Evolution(survival="elitist"), "survival"),
        (lambda: es.QuboSelection("tabu"), "solver must be an object"),
        (lambda: es.QuboSelection(similarity="cosine"), "similarity"),
        (lambda: es.GaussianMutation(0), "step"),
    ],
)
def test_bad_parts_are_refused_at_once(build, message):
    with pytest.raises(InputError, match=message):
        build()


def test_a_selection_that_returns_a_mask_is_refused():
    class Mask:
        def select(self, points, fitness, parents, *, seed=None):
            return fitness < np.median(fitness)

    with pytest.raises(InputError, match="row numbers"):
        run(selection=Mask(), budget=100)
