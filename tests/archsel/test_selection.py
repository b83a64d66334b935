import os
import pickle
import signal
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, TimeSeriesSplit, cross_val_score
from sklearn.neural_network import MLPClassifier

from qsift import archsel
from qsift.archsel import networks
from qsift.errors import InputError, LimitError

X, y = make_moons(123, noise=0.2, random_state=0)


def select(X=X, y=y, **options):
    defaults = {"hidden": [1, 8], "cv": 3, "n_init": 4, "seed": 0, "n_jobs": 1}
    return archsel.select_architecture(X, y, **defaults | options)


@pytest.fixture(scope="module")
def choice():
    return select()


@pytest.fixture
def trained(monkeypatch):
    """The (training inputs, training labels, test inputs) of every call of the trainer."""
    calls, train = [], networks.train_networks
    monkeypatch.setattr(
        networks, "train_networks", lambda *data, **rest: calls.append(data) or train(*data, **rest)
    )
    return calls


def test_a_curved_boundary_needs_the_larger_network(choice):
    assert (choice.best, choice.tied, choice.notes) == (8, [8], ())
    assert choice.table["parameters"].tolist() == [5, 33]
    assert choice.table["accuracy"][1] > cross_val_score(LogisticRegression(), X, y).mean() + 0.03
    assert choice.table["one_shot_chance"].sum() == pytest.approx(1)


def test_the_simplest_of_equals_is_chosen_and_comes_back_as_given():
    apart = X + 10 * y[:, None]
    hidden = [12, [6, 6], (8,)]
    assert select(apart, hidden=hidden).best is hidden[2]


def test_the_result_depends_on_the_seed_alone(choice):
    pd.testing.assert_frame_equal(select(n_jobs=3).table, choice.table)
    assert (select(hidden=[8]).scores.accuracy[0] == choice.scores.accuracy[1]).all()
    assert not select(seed=1).table.equals(choice.table)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_accuracy_is_within_sampling_error_of_scikit_learn():
    cv, training = StratifiedKFold(2), {"max_iter": 30, "learning_rate_init": 0.01}
    ours = select(hidden=[2], cv=cv, n_init=2000, protocol="paper", training=training)
    theirs = [
        cross_val_score(
            MLPClassifier((2,), n_iter_no_change=2, random_state=seed, **training), X, y, cv=cv
        ).mean()
        for seed in range(60)
    ]
    error = np.std(theirs, ddof=1) / np.sqrt(len(theirs))
    assert ours.table["accuracy"][0] == pytest.approx(np.mean(theirs), abs=3 * error)


def test_the_paper_protocol_meets_table_3(data_folder):
    table = archsel.select_architecture(
        *archsel.load_proben1("cancer"), hidden=[1, 3, 5, 10, 19], protocol="paper", seed=0
    ).table
    gaps = (table["accuracy"] - [0.5269, 0.8423, 0.9336, 0.9753, 0.9775]).abs()
    assert (gaps <= [0.12, 0.05, 0.05, 0.025, 0.025]).all()
    assert table["accuracy"].corr(table["expected_ones"]) <= -0.99


def test_the_paper_protocol_has_unscaled_contiguous_equal_folds(trained):
    select(hidden=[1], cv=10, protocol="paper")
    np.testing.assert_allclose(np.vstack([test for *_, test in trained]), X[:120], rtol=1e-6)
    assert {len(train) for train, *_ in trained} == {108}


def test_every_row_is_tested_and_scaling_sees_only_training_rows(trained):
    select(hidden=[1], cv=10)
    assert sum(len(test) for *_, test in trained) == len(y)
    for train, labels, _ in trained:
        np.testing.assert_allclose([train.mean(0), train.std(0)], [[0, 0], [1, 1]], atol=1e-5)
        assert labels.mean() == pytest.approx(y.mean(), abs=0.01)


def test_test_rows_change_nothing_in_the_training_inputs(trained):
    frame = pd.DataFrame({"a": np.where(X[:, 0] > 1.5, np.nan, X[:, 0]), "b": ["p", "q", "r"] * 41})
    changed = frame.copy()
    changed.loc[100:, ["a", "b"]] = 1e30, "new"
    for table in (frame, changed):
        select(table, hidden=[1], cv=[(np.arange(100), np.arange(100, 123))])
    assert (trained[0][0] == trained[1][0]).all()


def test_groups_keep_twins_from_giving_the_answer_away():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(40), 4)
    features, labels = rng.normal(size=(40, 10))[groups], rng.permutation(40)[groups] % 2
    assert select(features, labels, hidden=[16]).table["accuracy"][0] > 0.9
    grouped = select(features, labels, hidden=[16], groups=groups)
    assert grouped.table["accuracy"][0] < 0.7
    assert "majority class" in grouped.notes[0]


def test_a_class_that_training_has_not_seen_is_counted_wrong():
    labels = np.repeat([0, 1, 2], 41)
    found = select(X + 10 * labels[:, None], labels, hidden=[8], cv=TimeSeriesSplit(2))
    assert found.scores.accuracy.tolist() == [[0, 0]]


@pytest.mark.parametrize(
    "names", [["cat", "dog"], [3, 7], [False, True], pd.array([3, 7], dtype=object)]
)
def test_any_labels_give_the_same_scores_and_are_predicted(choice, names):
    labels = pd.Series(names)[y]
    found = select(y=labels)
    pd.testing.assert_frame_equal(found.table, choice.table)
    predicted = found.fit(X, labels).predict(X).tolist()
    assert np.mean(np.array(predicted) == labels) > 0.9
    assert type(predicted[0]) is type(names[0])


def test_a_feature_near_1e12_scores_as_it_does_near_0(choice):
    shifted = select(X + np.array([1e12, 0]))
    np.testing.assert_allclose(shifted.table["accuracy"], choice.table["accuracy"], atol=0.01)


def test_a_candidate_that_diverges_is_shown_and_never_chosen():
    options = {"protocol": "paper", "training": {"learning_rate_init": 1e6, "alpha": 0}}
    deep = (4,) * 9
    found = select(hidden=[deep, 300], rule="one-shot", **options)
    assert found.best == 300
    assert "diverged" in found.table["failure"][0]
    assert np.isnan(found.table["expected_ones"][0])
    assert "4x4x4x4x4x4x4x4x4 cannot be chosen" in found.notes[0]
    with pytest.raises(InputError, match=r"every candidate failed.*diverged"):
        select(hidden=[deep], **options)


def test_an_id_in_a_file_sorted_by_class_does_not_leak():
    noise = pd.DataFrame({"nr": np.arange(123), "x": np.random.default_rng(0).normal(size=123)})
    found = select(noise, np.sort(y))
    assert found.table["accuracy"].max() < 0.65
    assert "'nr' (an ID" in found.notes[0]
    assert "majority class" in found.notes[1]
    assert select(noise, np.sort(y), columns={"nr": "number"}).table["accuracy"].max() > 0.95


def test_rare_classes_and_short_training_are_noted():
    found = select(y=np.r_[2, y[1:]], training={"max_iter": 20})
    assert found.notes[0].endswith("test folds: 2.")
    assert "still learning at max_iter=20" in found.notes[-1]


def test_the_fitted_pipeline_loads_without_qsift(tmp_path):
    rng = np.random.default_rng(0)
    colour = rng.choice(["red", "blue", None], 123)
    frame = pd.DataFrame({"id": np.arange(123), "colour": colour, "size": X[:, 0]})
    frame.loc[::9, "size"] = np.nan
    labels = np.where(colour == "red", "yes", "no")
    found = select(frame, labels, hidden=[(4, 3)])
    model = found.fit(frame, labels)
    weights = [*model[-1].coefs_, *model[-1].intercepts_]
    assert sum(part.size for part in weights) == found.table["parameters"][0]
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(model))
    frame.drop(columns="id").to_csv(tmp_path / "new.csv", index=False)
    script = (
        "import sys, pickle, pandas; sys.modules['qsift'] = None\n"
        "print(*pickle.load(open('model.pkl', 'rb')).predict(pandas.read_csv('new.csv')))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.split() == labels.tolist()
    with pytest.raises(InputError, match="columns that the choice was made on"):
        found.fit(frame[["size", "colour", "id"]], labels)


def test_the_fitted_network_is_never_one_of_the_poor_starts():
    found = select(hidden=[(1, 1)], n_init=50)
    assert found.table["accuracy"][0] < 0.75  # Many of these start out dead.
    assert min(found.fit(X, y, seed=seed).score(X, y) for seed in range(4)) > 0.8


def test_the_three_methods_agree(choice):
    exact = choice.table["expected_ones"]
    np.testing.assert_allclose(select(method="circuit").table["expected_ones"], exact, atol=1e-8)
    sampled = select(method="shots", shots=10_000).table["expected_ones"]
    np.testing.assert_allclose(sampled, exact, atol=0.1)
    assert (sampled != exact).all()


def test_a_fold_too_long_for_the_circuit_is_refused_before_training(trained):
    with pytest.raises(LimitError, match=r"fold of 2,500 rows.*'formula'"):
        select(*make_classification(5000, random_state=0), cv=2, method="circuit")
    assert not trained


def test_a_smaller_scale_spreads_scores_until_it_would_wrap(choice):
    with pytest.raises(InputError, match="wraps round") as refusal:
        select(scale=0.05)
    smallest = float(str(refusal.value).split()[-1])
    assert (select(scale=smallest).table["expected_ones"] > choice.table["expected_ones"]).all()
    with pytest.raises(InputError, match="wraps round"):
        select(scale=smallest - 0.002)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_the_search_and_nothing_half_trained_is_scored(choice, n_jobs):
    endless = {"max_iter": 10**8, "n_iter_no_change": 10**8}
    scored, threads = [], threading.active_count()
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        select(training=endless, n_jobs=n_jobs, progress=lambda *counts: scored.append(counts))
    timer.join()
    assert not scored
    assert threading.active_count() == threads


def test_progress_counts_every_job_and_may_stop_the_search(trained):
    seen = []
    select(progress=lambda done, total: seen.append((done, total)))
    assert seen == [(done, 6) for done in range(1, 7)]
    with pytest.raises(ZeroDivisionError):
        select(hidden=range(1, 101), n_init=50, n_jobs=2, progress=lambda *_: 1 / 0)
    assert len(trained) < 100


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"X": X[:7], "y": y[:7], "cv": 10}, "7 rows cannot fill 10 folds"),
        ({"y": np.zeros(123)}, "only one class"),
        ({"y": X[:, 0]}, "continuous"),
        ({"y": np.arange(123)}, "largest class has 1 row"),
        ({"y": y[1:]}, "one label for each of the 123 rows"),
        ({"y": [None, *y[1:]]}, "blank in 1 row"),
        ({"y": pd.Series(["a", *y[1:]])}, "mix text and numbers"),
        ({"X": X[:, 0]}, "X must be a table"),
        ({"X": [[1, 2], [3]]}, "rows of one length"),
        ({"hidden": []}, "number of architectures"),
        ({"hidden": 5}, "must be a list"),
        ({"hidden": [0]}, "a size in hidden"),
        ({"hidden": [2, (2,)]}, "twice"),
        ({"hidden": range(1, 10**12)}, "past the limit"),
        ({"hidden": [(10**4, 10**4)]}, "past the limit"),
        ({"n_init": 10**9}, "past the limit"),
        ({"cv": 1}, "cv must be"),
        ({"cv": "five"}, "cv must be"),
        ({"cv": [([0, 1], [500])]}, "cv cannot split"),
        ({"groups": [1, 2]}, "cv cannot split"),
        ({"groups": [np.nan, *range(122)]}, "groups has blanks"),
        ({"training": {"maxiter": 5}}, "Did you mean 'max_iter'"),
        ({"protocol": "papers"}, "Did you mean 'paper'"),
        ({"rule": "best"}, "unknown rule"),
        ({"controls": 0}, "controls"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        select(**options)
