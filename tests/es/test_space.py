import collections
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qsift import es
from qsift.errors import InputError, LimitError

MIXED = {
    "rate": es.Real(1e-4, 0.1, log=True),
    "layers": es.Integer(1, 5),
    "units": es.Integer(16, 1024, log=True),
    "kind": es.Categorical(["relu", None, (8, 8), True, 1]),
    "fixed": (2, 2),
}


def test_the_middle_and_corners_of_the_unit_box_follow_each_scale():
    low, middle, high = es.Space(MIXED).decode(np.repeat([[0.0], [0.5], [1.0]], 4, axis=1))
    assert low == {
        "rate": pytest.approx(1e-4),
        "layers": 1,
        "units": 16,
        "kind": "relu",
        "fixed": 2,
    }
    assert high == {"rate": pytest.approx(0.1), "layers": 5, "units": 1024, "kind": 1, "fixed": 2}
    assert middle["rate"] == pytest.approx(math.sqrt(1e-4 * 0.1))
    assert middle["units"] == round(math.sqrt(15.5 * 1024.5))
    assert [type(middle[name]) for name in MIXED] == [float, int, int, tuple, float]


def test_every_integer_gets_an_equal_share():
    points = es.Space([es.Integer(-2, 2)]).decode((np.arange(1000)[:, None] + 0.5) / 1000)
    assert collections.Counter(value for (value,) in points) == dict.fromkeys(range(-2, 3), 200)


@given(st.lists(st.floats(0, 1), min_size=4, max_size=4))
def test_a_point_lies_in_its_bounds_and_survives_encoding(unit):
    space = es.Space(MIXED)
    [point] = space.decode(np.array([unit]))
    [again] = space.decode(space.encode(point)[None])
    assert 1e-4 <= point["rate"] <= 0.1
    assert again == {**point, "rate": pytest.approx(point["rate"], rel=1e-12)}
    assert again["kind"] is point["kind"]


def test_a_batch_has_the_same_values_as_its_points():
    space, unit = es.Space(MIXED), np.random.default_rng(0).random((20, 4))
    columns = space.decode_batch(unit)
    for name in MIXED:
        assert columns[name].tolist() == [point[name] for point in space.decode(unit)]


def test_integers_jump_by_one_and_categories_anywhere():
    space = es.Space([es.Integer(1, 9), es.Categorical(list("abcde")), (0, 1)])
    start = np.tile(space.encode([5, "a", 0.25]), (500, 1))
    integers, letters, reals = zip(
        *space.decode(space.jump(start, np.random.default_rng(0))), strict=True
    )
    assert (set(integers), set(letters), set(reals)) == ({4, 5, 6}, set("abcde"), {0.25})


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ([(0, 1), (5, 1)], r"parameter 1: low \(5\) is above high"),
        ({"gain": (0, math.inf)}, "parameter 'gain': high must be a finite number"),
        ([(-1e308, 1e308)], "overflows"),
        ([], "no parameters"),
        ({}, "no parameters"),
        ((0, 1), "parameter 0 is 0"),
        ({"size": [16, 32]}, "Categorical"),
        ({"kind": ("a", "b")}, "parameter 'kind'"),
        ({1: (0, 1)}, "strings"),
        (None, "list of"),
    ],
)
def test_a_bad_space_is_refused_by_name(space, message):
    with pytest.raises(InputError, match=message):
        es.Space(space)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: es.Real(0, 1, log=True), "positive"),
        (lambda: es.Integer(0.5, 3), "whole number"),
        (lambda: es.Categorical([]), "empty"),
        (lambda: es.Categorical("abc"), "list"),
        (lambda: es.Categorical({"a", "b"}), "list"),
    ],
)
def test_a_bad_parameter_is_refused(build, message):
    with pytest.raises(InputError, match=message):
        build()


def test_limits_are_refused_before_any_work():
    with pytest.raises(LimitError, match="parameters"):
        es.Space([(0, 1)] * 10_001)
    with pytest.raises(LimitError, match="budget"):
        es.Optimizer([(0, 1)] * 10, budget=10**9)
    with pytest.raises(LimitError, match="offspring"):
        es.Optimizer([(0, 1)], offspring=10**6)
