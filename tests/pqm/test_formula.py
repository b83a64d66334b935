from math import comb, cos, pi, sin

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from qsift import pqm
from qsift.errors import InputError

pattern = st.text("01", min_size=4, max_size=4)


@given(st.lists(pattern, min_size=1, max_size=12), pattern, st.integers(1, 9))
def test_distribution_is_equation_8_term_by_term(patterns, probe, controls):
    angles = [pi / 8 * sum(map(str.__ne__, stored, probe)) for stored in patterns]
    expected = [
        np.mean(
            [comb(controls, y) * cos(a) ** (2 * (controls - y)) * sin(a) ** (2 * y) for a in angles]
        )
        for y in range(controls + 1)
    ]
    memory = pqm.Memory(patterns)
    assert pqm.distribution(memory, probe, controls) == pytest.approx(expected, abs=1e-13)
    mean = np.arange(controls + 1) @ expected
    assert pqm.expected_ones(memory, probe, controls) == pytest.approx(mean)


def test_thousands_of_controls_match_scipy():
    found = pqm.distribution(pqm.Memory(["110", "111", "000"]), "111", controls=20_000)
    expected = binom.pmf(np.arange(20_001)[:, None], 20_000, [0.25, 0, 1]).mean(axis=1)
    assert found == pytest.approx(expected, abs=1e-11)


def test_scale_stretches_distances_until_they_wrap():
    ones = [pqm.expected_ones(pqm.Memory([p]), "1111", 1, scale=0.5) for p in ("1100", "0000")]
    assert ones == pytest.approx([1, 0])


@pytest.mark.parametrize(
    ("probe", "controls", "message"),
    [("1", 1, "probe has 1 bits"), ("11", 0, "controls"), ("11", 10**9, "limit")],
)
def test_bad_input_is_named(probe, controls, message):
    with pytest.raises(InputError, match=message):
        pqm.distribution(pqm.Memory(["01"]), probe, controls)
