import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from qsift.archsel import ranking
from qsift.archsel.scoring import Scoring


@given(st.integers(0, 10**6))
def test_one_shot_chances_match_every_outcome_counted(seed):
    rng = np.random.default_rng(seed)
    distributions, sizes = rng.dirichlet(np.ones(3), size=4), rng.integers(3, size=4)
    expected = np.zeros(4)
    for ones in itertools.product(range(3), repeat=4):
        winner = min(range(4), key=lambda index: (ones[index], sizes[index], index))
        expected[winner] += distributions[range(4), ones].prod()
    np.testing.assert_allclose(ranking.one_shot_chances(distributions, sizes), expected)


def scores(expected_ones):
    expected_ones = np.array(expected_ones, float)
    chances = expected_ones.mean(axis=1) / 100
    distributions = stats.binom.pmf(np.arange(101), 100, chances[:, None])
    return ranking.Scores(
        1 - expected_ones / 100, expected_ones, distributions, ("",) * len(chances)
    )


def test_ties_are_paired_by_fold():
    hard_and_easy = np.array([30, 5, 20, 10])
    gaps = [[0, 0, 0, 0], [1, 1, 1, 1.1], [3, -2, 4, -1], [np.nan] * 4]
    sizes = [40, 20, 30, 10]
    table = ranking.tabulate(scores(hard_and_easy + gaps), sizes)
    assert table["tied"].tolist() == [True, False, True, False]
    assert ranking.choose(table, sizes, "one-se", 0) == 2
    assert ranking.choose(table, sizes, "lowest", 0) == 0
    assert ranking.choose(table, [1, 1, 1, 1], "one-se", 0) == 0
    interval = stats.ttest_1samp(1 - hard_and_easy / 100, 0).confidence_interval()
    assert table["accuracy_low"][0] == pytest.approx(interval.low)


def test_one_shot_picks_as_often_as_the_table_says_and_never_a_failure():
    sizes = [1, 2, 3]
    table = ranking.tabulate(scores([[np.nan] * 2, [4, 4], [2, 2]]), sizes)
    picks = [ranking.choose(table, sizes, "one-shot", seed) for seed in range(1000)]
    assert 0 not in picks
    np.testing.assert_allclose(np.bincount(picks) / 1000, table["one_shot_chance"], atol=0.05)


@given(st.integers(0, 10**6), st.sampled_from([1.0, 0.8]))
def test_formula_shots_and_circuit_agree_with_the_mean_over_models(seed, scale):
    correct = np.random.default_rng(seed).random((6, 4)) < 0.7
    chances = np.sin(np.pi * (~correct).mean(axis=1) / (2 * scale)) ** 2
    expected = stats.binom.pmf(np.arange(11), 10, chances[:, None]).mean(axis=0)
    for method, error in (("formula", 1e-10), ("circuit", 1e-10), ("shots", 0.003)):
        score = Scoring(method, controls=10, scale=scale, shots=10**6).score(correct, seed)
        np.testing.assert_allclose(score.distribution, expected, atol=error)
        assert score.accuracy == pytest.approx(correct.mean())
