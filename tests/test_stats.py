import numpy as np
import pytest
from scipy import stats as scipy_stats

from qsift import stats


def test_holm_on_a_worked_example():
    assert stats.holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_intervals_of_the_mean_agree_with_theory():
    sample = np.random.default_rng(0).normal(3, 2, 400)
    theory = scipy_stats.ttest_1samp(sample, 0).confidence_interval()
    assert stats.t_interval(sample)[1:] == pytest.approx(tuple(theory))
    assert stats.bootstrap_interval(sample)[1:] == pytest.approx(tuple(theory), abs=0.03)


def test_bootstrap_intervals_of_eight_values_cover_the_mean_about_95_times_in_100():
    samples = np.random.default_rng(1).normal(size=(600, 8))
    covered = [low < 0 < high for _, low, high in map(stats.bootstrap_interval, samples)]
    assert 0.92 < np.mean(covered) < 0.98


def test_a_share_of_zero_keeps_an_upper_end():
    assert stats.share_interval(0, 100) == pytest.approx(
        (0, 0, 1.96**2 / (100 + 1.96**2)), abs=1e-4
    )


def test_paired_test_on_a_worked_example():
    first, second = [5, 7, 9, 11, 13, 1], [4, 5, 6, 7, 8, 7]  # Differences 1, 2, 3, 4, 5, -6.
    test = stats.paired_test(first, second)
    assert test.effect_size == pytest.approx((15 - 6) / 21)
    assert test.p_value == pytest.approx(2 * 14 / 64)  # 14 of 64 sign patterns have a sum <= 6.
    assert test.t_test_p_value == pytest.approx(scipy_stats.ttest_ind(first, second).pvalue)


def test_equal_samples_do_not_differ():
    assert stats.paired_test([1, 2], [1, 2]).p_value == 1
