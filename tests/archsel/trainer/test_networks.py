"""Independence of the networks, stopping, and bad input."""

import _thread
import threading
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.neural_network import MLPClassifier

from qsift.archsel.trainer import (
    Training,
    TrainingStopped,
    parameter_count,
    train_from,
    train_networks,
)
from qsift.errors import InputError, LimitError

_generator = np.random.default_rng(0)
X = np.hstack([_generator.normal(size=(230, 3)), _generator.integers(2, size=(230, 9))])
y = (X[:, 0] + X[:, 3] > 0.5).astype(int)
UNEVEN = Training(learning_rate_init=0.03, max_iter=25, tol=0.03, n_iter_no_change=1)
ORDERS = np.tile(np.arange(len(y)), (UNEVEN.max_iter, 1))


def train(**changes):
    arguments = {"X_train": X, "y_train": y, "X_test": X[:40], "classes": 2, "hidden": (3,)}
    return train_networks(**arguments | {"networks": 5, "training": UNEVEN, "seed": 0} | changes)


def train_given(weights, orders=ORDERS):
    options = {"classes": 2, "hidden": (3,), "training": UNEVEN}
    return train_from(X, y, X[:40], weights=weights, orders=orders, **options)


def assert_identical(one, other, chosen):
    np.testing.assert_array_equal(one.predictions[chosen], other.predictions[chosen])
    np.testing.assert_array_equal(one.epochs[chosen], other.epochs[chosen])
    np.testing.assert_array_equal(one.losses[chosen], other.losses[chosen])


@given(units=st.integers(1, 70), few=st.integers(1, 40), more=st.integers(0, 60))
def test_a_network_does_not_depend_on_how_many_train(units, few, more):
    small, large = (train(hidden=(units, 2), networks=count) for count in (few, few + more))
    assert_identical(small, large, slice(few))


def test_cohorts_share_the_order_but_not_the_weights(monkeypatch):
    together = train(networks=100)
    monkeypatch.setattr("qsift.archsel.trainer.networks._MOST_WEIGHTS", 300)
    monkeypatch.setattr("qsift.archsel.trainer._cohort._WORK_PER_CALL", 1)
    assert_identical(together, train(networks=100), slice(None))
    assert len(set(together.losses)) == 100


def test_the_seed_decides():
    assert_identical(train(seed=1), train(seed=np.random.SeedSequence(1)), slice(None))
    assert not np.isin(train(seed=1).losses, train(seed=2).losses).any()


def test_the_layout_and_type_of_the_input_do_not_matter():
    single = np.asfortranarray(X, np.float32)
    single.flags.writeable = False
    other = train(X_train=single, y_train=y.astype(bool).tolist(), X_test=X[:40].tolist())
    assert_identical(train(), other, slice(None))
    np.testing.assert_array_equal(single, X.astype(np.float32))


def test_one_row_one_class_and_nothing_to_test():
    trained = train(X_train=X[:1], y_train=[2], X_test=X[:1], classes=4, training=Training(tol=0))
    assert (trained.losses < trained.loss_curves[:, 0]).all()
    assert train(X_test=X[:0]).predictions.shape == (5, 0)


@pytest.mark.parametrize("poison", [np.nan, np.inf, 1e30])
@pytest.mark.parametrize("place", [0, 20, 39])
def test_a_diverged_network_leaves_its_neighbours_alone(poison, place):
    weights = np.random.default_rng(1).uniform(-0.5, 0.5, (40, parameter_count(12, (3,), 2)))
    healthy = train_given(weights)
    poisoned = np.isin(np.arange(40), [0, 10, 31, 39])
    weights[poisoned, place] = poison
    trained = train_given(weights)
    np.testing.assert_array_equal(trained.diverged, poisoned)
    assert (trained.predictions[poisoned] == -1).all()
    assert (trained.epochs[poisoned] == 1).all()
    assert_identical(trained, healthy, ~poisoned)


def test_divergence_in_the_very_last_step_is_seen():
    trained = train(training=Training(learning_rate_init=1e40, max_iter=1, batch_size=230))
    assert np.isfinite(trained.losses).all()
    assert trained.diverged.all()


@pytest.mark.parametrize("by_keyboard", [False, True])
def test_stopping_raises_and_returns_nothing(by_keyboard):
    train()  # Compile first, so that the signal meets the kernels.
    stop = threading.Event()
    timer = threading.Timer(0.1, _thread.interrupt_main if by_keyboard else stop.set)
    long = Training(max_iter=100_000, n_iter_no_change=100_000)
    timer.start()
    with pytest.raises(KeyboardInterrupt if by_keyboard else TrainingStopped):
        train(training=long, networks=200, stop=stop)


def test_the_defaults_are_sklearns():
    theirs = MLPClassifier().get_params()
    assert all(theirs[field.name] == field.default for field in fields(Training))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("activation", "sigmoid"),
        ("alpha", -1),
        ("batch_size", 0),
        ("batch_size", "all"),
        ("learning_rate_init", 0),
        ("max_iter", 2.5),
        ("shuffle", "no"),
        ("tol", np.nan),
        ("beta_1", 1),
        ("beta_2", -0.1),
        ("epsilon", 0),
        ("n_iter_no_change", 0),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(InputError, match=name):
        Training(**{name: value})


def with_value(value):
    changed = X.copy()
    changed[7, 2] = value
    return changed


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"X_train": with_value(np.nan)}, "X_train holds nan at row 7, column 2"),
        ({"X_test": with_value(-np.inf)}, "X_test holds -inf at row 7, column 2"),
        ({"X_train": X.astype(str)}, "dense matrix of numbers"),
        ({"X_train": csr_array(X)}, "dense matrix of numbers"),
        ({"X_test": X[0]}, "one example a row"),
        ({"X_test": X[:, :5]}, "12 columns, but X_test has 5"),
        ({"X_train": X[:0], "y_train": y[:0]}, "one or more rows"),
        ({"y_train": y[1:]}, "one label for each"),
        ({"y_train": y + 1}, "from 0 to 1"),
        ({"y_train": y - 1}, "from 0 to 1"),
        ({"y_train": y / 2}, "whole numbers"),
        ({"classes": 1}, "classes"),
        ({"hidden": 10}, r"such as \(10,\)"),
        ({"hidden": ()}, "one or more layer"),
        ({"hidden": (4, 0)}, "hidden layer's size"),
        ({"networks": 0}, "networks"),
    ],
)
def test_bad_input_is_explained(changes, message):
    with pytest.raises(InputError, match=message):
        train(**changes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"X_train": with_value(-1e300)}, "scale the features"),
        ({"hidden": (10**9,)}, "hidden units"),
        ({"hidden": (5000, 5000)}, "weights in a network"),
        ({"classes": 10**6}, "classes"),
        ({"networks": 10**9}, "networks"),
        ({"networks": 100_000, "X_test": np.zeros((20_000, 12))}, "networks times test rows"),
        ({"X_train": np.zeros((1, 200_000)), "X_test": np.zeros((1, 200_000))}, "features"),
    ],
)
def test_limits(changes, message):
    with pytest.raises(LimitError, match=message):
        train(**changes)


def test_given_weights_and_orders_are_checked():
    with pytest.raises(InputError, match=r"shape \(networks, 43\)"):
        train_given(np.zeros((2, 42)))
    for orders in (ORDERS[1:], ORDERS + 1, ORDERS // 2):
        with pytest.raises(InputError, match="permutations"):
            train_given(np.zeros((2, 43)), orders)
