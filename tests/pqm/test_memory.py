import numpy as np
import pandas as pd
import pytest

from qsift import pqm
from qsift.errors import InputError


def test_repeats_become_weights_in_order_of_first_appearance():
    memory = pqm.Memory(["11", "01", "11"])
    assert memory.strings == ["11", "01"]
    assert memory.probabilities == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.parametrize("form", [list, np.array, np.asfortranarray, pd.DataFrame, iter])
def test_arrays_and_strings_use_one_bit_order(form):
    assert pqm.Memory(form([[1, 1, 0], [0, 0, 1]])).strings == ["110", "001"]


def test_given_weights_add_up_and_zero_drops_a_pattern():
    memory = pqm.Memory(["0", "1", "1"], weights=[0, 2, 0.5])
    assert (memory.strings, memory.weights.tolist()) == (["1"], [2.5])


@pytest.mark.parametrize(
    ("patterns", "weights", "message"),
    [
        ([], None, "no patterns"),
        ("011", None, "must be a list"),
        (["01", "011"], None, "unequal lengths"),
        (["01", "0x"], None, "pattern 2 contains 'x'"),
        ([""], None, "pattern 1"),
        (np.array([[0, 2]]), None, "contains 2"),
        ([[0.5, 1]], None, "contains 0.5"),
        (["01"], [1, 2], "one number for each"),
        (["01"], [-1], "not negative"),
        (["01"], [np.nan], "finite"),
    ],
)
def test_bad_input_is_named(patterns, weights, message):
    with pytest.raises(InputError, match=message):
        pqm.Memory(patterns, weights)
