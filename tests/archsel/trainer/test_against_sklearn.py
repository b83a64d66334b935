"""The trainer computes what MLPClassifier computes."""

import os
import platform
import subprocess
import sys
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ks_2samp
from sklearn.neural_network import MLPClassifier

from qsift.archsel import load_proben1
from qsift.archsel.trainer import (
    Training,
    parameter_count,
    train_from,
    train_like_sklearn,
    train_networks,
)

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

ACTIVATIONS = ["identity", "logistic", "tanh", "relu"]
BRISK = Training(learning_rate_init=0.01, max_iter=12)


def table(rows, classes, *, numbers=4, flags=0, categories=(), seed=0):
    """Learnable data with every class, and each kind of column."""
    generator = np.random.default_rng(seed)
    X = np.hstack(
        [
            generator.normal(size=(rows, numbers)),
            generator.choice([-1.0, 0.5], size=(rows, flags)),
            *(np.eye(levels)[generator.integers(levels, size=rows)] for levels in categories),
        ]
    )
    y = (X @ generator.normal(size=(X.shape[1], classes))).argmax(axis=1)
    y[:classes] = range(classes)
    return X, y


def sklearn_model(hidden, training, random_state):
    return MLPClassifier(hidden, random_state=random_state, **asdict(training))


def initial_weights(X, y, hidden, training, random_state):
    """A step too small to register leaves scikit-learn's weights as it drew them."""
    frozen = replace(training, learning_rate_init=1e-300, max_iter=1)
    model = sklearn_model(hidden, frozen, random_state).fit(X, y)
    layers = zip(model.coefs_, model.intercepts_, strict=True)
    return np.concatenate([np.append(weights, biases) for weights, biases in layers])


def assert_same(trained, network, model, X_test, tolerance=1e-3):
    epochs = len(model.loss_curve_)
    assert trained.epochs[network] == epochs
    curve = trained.loss_curves[network]
    np.testing.assert_allclose(curve[:epochs], model.loss_curve_, rtol=0, atol=tolerance)
    assert np.isnan(curve[epochs:]).all()
    assert trained.losses[network] == curve[epochs - 1]
    np.testing.assert_array_equal(trained.predictions[network], model.predict(X_test))


def assert_follows(X, y, hidden, training, *, X_test=None, random_state=3, tolerance=1e-3):
    X_test = X if X_test is None else X_test
    options = {"classes": y.max() + 1, "hidden": hidden, "training": training}
    trained = train_like_sklearn(X, y, X_test, random_state=random_state, **options)
    model = sklearn_model(hidden, training, random_state).fit(X, y)
    assert_same(trained, 0, model, X_test, tolerance)
    return model


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("classes", [2, 7])
@pytest.mark.parametrize("hidden", [(1,), (37,), (6, 11, 3)])
def test_every_activation_and_depth(activation, classes, hidden):
    X, y = table(450, classes)
    model = assert_follows(X, y, hidden, replace(BRISK, activation=activation), tolerance=1e-5)
    weights = sum(layer.size for layer in model.coefs_ + model.intercepts_)
    assert parameter_count(X.shape[1], hidden, classes) == weights


@pytest.mark.parametrize(
    "setting",
    [
        {"alpha": 3.0},
        {"beta_1": 0.0},
        {"beta_2": 0.5},
        {"epsilon": 0.1},
        {"learning_rate_init": 0.03},
        {"batch_size": 7},
        {"batch_size": 500},
        {"shuffle": False},
        {"max_iter": 5},
        {"tol": 0.5},
        {"n_iter_no_change": 1},
    ],
    ids=str,
)
def test_each_setting_acts_as_in_sklearn(setting):
    X, y = table(700, 3)
    usual = replace(BRISK, max_iter=70, tol=0.01)
    usual_curve = sklearn_model((5,), usual, 3).fit(X, y).loss_curve_
    curve = assert_follows(X, y, (5,), replace(usual, **setting), tolerance=1e-4).loss_curve_
    assert curve != pytest.approx(usual_curve, abs=1e-3)


@given(
    rows=st.integers(5, 500),
    classes=st.integers(2, 5),
    numbers=st.integers(1, 12),
    flags=st.sampled_from([0, 3, 31]),
    categories=st.lists(st.integers(1, 80), max_size=3),
    hidden=st.lists(st.integers(1, 40), min_size=1, max_size=3),
    activation=st.sampled_from(ACTIVATIONS),
    batch_share=st.floats(0.05, 1),
    seed=st.integers(0, 2**32 - 1),
)
def test_any_shape(
    rows, classes, numbers, flags, categories, hidden, activation, batch_share, seed
):
    X, y = table(rows, classes, numbers=numbers, flags=flags, categories=categories, seed=seed)
    X = np.random.default_rng(seed).permutation(X, axis=1) if seed % 2 else X
    batch_size = max(1, int(rows * batch_share))
    training = Training(activation=activation, batch_size=batch_size, alpha=0.1, max_iter=4)
    assert_follows(X, y, hidden, training, random_state=seed, tolerance=1e-4)


def test_test_rows_may_hold_values_that_training_never_saw():
    X, y = table(400, 3, numbers=0, flags=12, categories=[5, 9])
    X_test = np.random.default_rng(1).normal(size=(500, X.shape[1]))
    assert_follows(X, y, (8,), BRISK, X_test=X_test)


def test_a_rare_huge_flag_does_not_drown_the_other_columns():
    X, y = table(300, 2, numbers=0, flags=12)
    X[:, 0] = 0
    X[5, 0] = -1e9
    assert_follows(X, y, (4,), replace(BRISK, activation="tanh"))


def test_confident_mistakes_cost_what_they_do_in_sklearn():
    X, y = table(200, 3)
    assert assert_follows(X * 1e3, y, (4,), Training(max_iter=3)).loss_ > 15


@pytest.mark.parametrize("name", ["cancer", "card", "gene", "glass"])
def test_the_papers_training(name, data_folder):
    X, y = load_proben1(name)
    cut = len(y) * 9 // 10
    training = Training(max_iter=100, n_iter_no_change=2)
    assert_follows(X[:cut], y[:cut], (10,), training, X_test=X[cut:])


def test_given_weights_and_batch_order():
    X, y = table(330, 3)
    orders = np.random.default_rng(0).permuted(np.tile(np.arange(330), (BRISK.max_iter, 1)), axis=1)
    weights = [initial_weights(X, y, (7, 4), BRISK, seed) for seed in range(6)]
    trained = train_from(
        X, y, X, classes=3, hidden=(7, 4), training=BRISK, weights=weights, orders=orders
    )
    for seed in range(6):
        model = sklearn_model((7, 4), replace(BRISK, shuffle=False), seed)
        for order in orders:
            model.partial_fit(X[order], y[order], classes=[0, 1, 2])
        assert_same(trained, seed, model, X)


def test_networks_that_stop_at_different_epochs():
    X, y = table(120, 2, flags=10)
    training = replace(BRISK, shuffle=False, max_iter=60, tol=0.008, n_iter_no_change=2)
    weights = [initial_weights(X, y, (3,), training, seed) for seed in range(40)]
    orders = np.tile(np.arange(120), (60, 1))
    trained = train_from(
        X, y, X, classes=2, hidden=(3,), training=training, weights=weights, orders=orders
    )
    assert len(set(trained.epochs)) > 10
    for seed in range(40):
        assert_same(trained, seed, sklearn_model((3,), training, seed).fit(X, y), X)


@pytest.mark.parametrize("activation", ["relu", "logistic"])
def test_seeded_networks_are_distributed_as_sklearns(activation):
    X, y = table(60, 3)
    training = Training(activation=activation, max_iter=1)
    ours = train_networks(X, y, X, classes=3, hidden=(5,), networks=999, training=training, seed=0)
    theirs = [sklearn_model((5,), training, seed).fit(X, y).loss_ for seed in range(100)]
    assert len(set(ours.losses)) > 990
    assert ks_2samp(ours.losses, theirs).pvalue > 0.01


@pytest.mark.skipif(platform.machine() != "x86_64", reason="this run already is such a CPU")
def test_a_cpu_without_wide_vectors():
    command = [sys.executable, "-m", "pytest", __file__, "-k", "any_shape or different_epochs"]
    run = subprocess.run(
        command, env=os.environ | {"NUMBA_CPU_NAME": "generic"}, capture_output=True, text=True
    )
    assert "2 passed" in run.stdout, run.stdout
