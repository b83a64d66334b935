import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from qsift.archsel.columns import as_table, describe_columns, input_count
from qsift.archsel.preprocessing import preprocessor
from qsift.errors import InputError, LimitError

ROWS = 120
rng = np.random.default_rng(0)


def describe(name, values, kinds=None):
    frame = pd.DataFrame({name: values, "other": rng.normal(size=ROWS)})
    return describe_columns(frame, kinds)[0]


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("x", rng.normal(size=ROWS), "number"),
        ("x", np.sort(rng.normal(size=ROWS)), "number"),
        ("income", rng.choice(10**6, ROWS, replace=False), "number"),
        ("paid", rng.choice(10**6, ROWS, replace=False), "number"),
        ("refractive index", rng.normal(size=ROWS), "number"),
        ("uv index", rng.integers(12, size=ROWS), "number"),
        ("x", rng.normal(size=ROWS).astype(str), "number"),
        ("x", rng.random(ROWS) < 0.5, "flag"),
        ("x", pd.array([True, False, None] * 40), "flag"),
        ("x", ["red", "green", None] * 40, "category"),
        ("doors", ["2", "3", "4", "5more"] * 30, "category"),
        ("x", pd.Categorical([1, 2, 3] * 40), "category"),
        ("x", np.arange(ROWS), "ignore"),
        ("x", 1000 + rng.permutation(ROWS), "ignore"),
        ("x", np.cumsum(rng.integers(1, 1000, ROWS)), "ignore"),
        ("PassengerId", rng.choice(10**6, ROWS, replace=False), "ignore"),
        ("patient_id", np.r_[np.arange(100), np.arange(20)], "ignore"),
        ("x", [f"name {row}" for row in range(ROWS)], "ignore"),
        ("x", pd.date_range("2020-01-01", periods=ROWS), "ignore"),
        ("x", [np.nan] * ROWS, "ignore"),
    ],
)
def test_columns_are_understood(name, values, kind):
    assert describe(name, values).kind == kind


def test_the_user_has_the_last_word():
    assert describe("x", np.arange(ROWS), {"x": "number"}).kind == "number"
    assert describe("x", np.arange(ROWS) % 3, {"x": "category"}).inputs == 3
    assert describe("x", np.arange(ROWS), {"x": "category"}).inputs == 50
    assert describe("x", rng.normal(size=ROWS), {"x": "ignore"}).inputs == 0


@pytest.mark.parametrize(
    ("values", "kinds", "cause"),
    [
        ([*rng.normal(size=ROWS - 1), "12 kg"], None, "has '12 kg'"),
        (["a", "b"] * 60, {"x": "number"}, "has 'a'"),
        ([np.inf, 1.0] * 60, None, "holds inf"),
        ([1j, 1.0] * 60, None, "complex"),
        ([1, 2] * 60, {"xx": "number"}, "unknown column"),
        ([1, 2] * 60, {"x": "numbers"}, "Did you mean 'number'"),
        ([1, 2] * 60, {"x": "ignore", "other": "ignore"}, "no column is left"),
    ],
)
def test_unclear_columns_are_refused(values, kinds, cause):
    with pytest.raises(InputError, match=cause):
        describe("x", values, kinds)


def test_a_huge_table_is_refused_before_it_is_made_dense():
    with pytest.raises(LimitError):
        as_table(sparse.eye(10**5))


def test_every_dtype_is_encoded_and_unseen_values_are_taken():
    frame = pd.DataFrame(
        {
            "integers": pd.array([1, None, 3, 7] * 30),
            "objects": pd.Series([1.5, None, "2.5", 4] * 30, dtype=object),
            "words": pd.array(["a", None, "b", "a"] * 30, dtype="string"),
            "mixed": ["a", 1, "b", None] * 30,
            "codes": [1, 2, np.nan, 1] * 30,
            "levels": pd.Categorical(["x", "y", None, "x"] * 30),
            "flag": [True, False] * 60,
        }
    )
    columns = describe_columns(frame, {"codes": "category"})
    transformer = preprocessor(frame, columns, standardize=True)
    inputs = transformer.fit_transform(frame)
    assert inputs.shape == (ROWS, input_count(columns))
    assert np.isfinite(inputs).all()
    # One row on its own has other dtypes: whole numbers, or floats for a blank.
    row = {"integers": 1, "objects": 1.5, "words": "a", "mixed": "a", "codes": 1, "levels": "x"}
    assert (transformer.transform(pd.DataFrame([row | {"flag": 1}])) == inputs[0]).all()
    strange = pd.DataFrame([row | {"flag": np.nan, "words": "new", "levels": np.nan}])
    assert np.isfinite(transformer.transform(strange)).all()


def test_a_small_spread_around_1e12_is_scaled():
    signal = rng.normal(size=(5000, 1))
    table = 1e12 + 0.1 * signal
    inputs = preprocessor(table, describe_columns(table), standardize=True).fit_transform(table)
    np.testing.assert_allclose(inputs, (signal - signal.mean()) / signal.std(), atol=0.01)
    assert (table == 1e12 + 0.1 * signal).all()
