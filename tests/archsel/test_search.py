from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_wine, make_moons
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.exceptions import FitFailedWarning, NotFittedError
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from qsift import archsel, es
from qsift.errors import InputError, LimitError

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

X, y = make_moons(120, noise=0.25, random_state=0)
CV = StratifiedKFold(3)


def mlp(**settings):
    return MLPClassifier(**{"max_iter": 20, "learning_rate_init": 0.05} | settings)


def assert_scores_as_grid_search(estimator, grid, X, y, cv=CV, groups=None):
    ours = archsel.PQMSearchCV(estimator, grid, cv=cv, n_init=1).fit(X, y, groups=groups)
    theirs = GridSearchCV(estimator, grid, cv=cv, refit=False).fit(X, y, groups=groups).cv_results_
    assert ours.cv_results_["params"] == theirs["params"]
    for fold in range(ours.n_splits_):
        accuracy = theirs[f"split{fold}_test_score"]
        np.testing.assert_allclose(ours.cv_results_[f"split{fold}_test_score"], accuracy)
        ones = 100 * np.sin(np.pi * (1 - accuracy) / 2) ** 2
        np.testing.assert_allclose(ours.cv_results_[f"split{fold}_expected_ones"], ones, atol=1e-9)
    return ours


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("estimator", "grid"),
    [(DecisionTreeClassifier(), {"max_depth": [4]}), (mlp(), {"hidden_layer_sizes": [8]})],
)
def test_scikit_learns_estimator_checks(estimator, grid):
    results = check_estimator(archsel.PQMSearchCV(estimator, grid, cv=2, n_init=2), on_fail=None)
    failed = {
        each["check_name"]: each["exception"] for each in results if each["status"] == "failed"
    }
    assert not failed
    assert sum(each["status"] == "passed" for each in results) > 45


@pytest.mark.parametrize(
    ("cv", "groups"), [(CV, None), (TimeSeriesSplit(3), None), (GroupKFold(3), np.arange(120) // 7)]
)
def test_any_splitter_gives_grid_searchs_scores(cv, groups):
    grid = {"n_neighbors": [1, 5, 15]}
    assert_scores_as_grid_search(KNeighborsClassifier(), grid, X, y, cv, groups)


def test_a_precomputed_kernel_is_split_both_ways():
    assert_scores_as_grid_search(SVC(kernel="precomputed"), {"C": [0.01, 1]}, X @ X.T, y)


def test_compiled_pipelines_give_grid_searchs_scores():
    features, codes = load_wine(return_X_y=True, as_frame=True)
    labels = np.array(["a", "b", "c"])[codes]
    steps = [("scale", StandardScaler()), ("pca", PCA()), ("mlp", mlp(random_state=3))]
    grid = {"pca__n_components": [1, 3], "mlp__hidden_layer_sizes": [2, (4, 3)]}
    search = assert_scores_as_grid_search(Pipeline(steps), grid, features, labels)
    assert search.cv_results_["compiled"].all()
    assert search.cv_results_["complexity"].tolist() == [13, 17, 35, 43]
    assert search.score(features, labels) > 0.9
    assert search.predict_proba(features).shape == (178, 3)
    assert list(search.feature_names_in_) == list(features)
    assert len(pd.DataFrame(search.cv_results_)) == 4


class Contrary(MLPClassifier):
    def predict(self, X):
        return 1 - super().predict(X)


@pytest.mark.parametrize(
    ("estimator", "features", "compiled"),
    [
        (mlp(activation="tanh", batch_size=16, alpha=0.1), X, True),
        (mlp(), sparse.csr_array(X), True),
        (mlp(), X * 1e20, False),
        (mlp(solver="lbfgs"), X, False),
        (mlp(solver="sgd"), X, False),
        (mlp(early_stopping=True), X, False),
        (Contrary(max_iter=20), X, False),
    ],
)
def test_the_compiled_trainer_runs_only_where_it_computes_the_same(estimator, features, compiled):
    grid = {"hidden_layer_sizes": [3], "random_state": [0, 1]}
    search = assert_scores_as_grid_search(estimator, grid, features, y)
    assert search.cv_results_["compiled"].tolist() == [compiled] * 2


@pytest.mark.parametrize("estimator", [ExtraTreesClassifier(1), mlp(hidden_layer_sizes=1)])
def test_initialisations_differ_and_the_seed_alone_decides(estimator):
    def run(**options):
        search = archsel.PQMSearchCV(estimator, {}, cv=CV, n_init=4, **options)
        return pd.DataFrame(search.fit(X, y).cv_results_)

    first = run(random_state=0)
    accuracy = first["split0_test_score"][0]
    # sin^2 is convex here, so a spread among the models lifts E(X) above that of their mean.
    assert first["split0_expected_ones"][0] > 100 * np.sin(np.pi * (1 - accuracy) / 2) ** 2 + 1e-6
    pd.testing.assert_frame_equal(run(random_state=0, n_jobs=2), first)
    assert not run(random_state=1).equals(first)


def test_complexity_decides_among_tied_candidates():
    search = archsel.PQMSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3, 5, 79]}, cv=CV)
    apart = X + 10 * y[:, None]
    assert search.fit(apart, y).best_params_ == {"n_neighbors": 1}
    search.set_params(complexity=lambda params: -params["n_neighbors"])
    assert search.fit(apart, y).best_params_ == {"n_neighbors": 79}
    assert search.fit(X, y).best_params_ != {"n_neighbors": 79}


def test_a_failing_candidate_is_shown_and_never_chosen():
    search = archsel.PQMSearchCV(mlp(), {"hidden_layer_sizes": [0, 4], "alpha": [-1, 0]}, n_init=2)
    with pytest.warns(FitFailedWarning, match="3 of 4 candidates failed"):
        search.fit(X, y)
    assert search.best_params_ == {"hidden_layer_sizes": 4, "alpha": 0}
    assert "alpha" in search.cv_results_["failure"][1]
    assert search.cv_results_["rank_test_score"].tolist() == [2, 2, 2, 1]


def test_ctrl_c_inside_scikit_learns_network_stops_the_search(monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    choice = archsel.select_architecture(X, y, hidden=[2], cv=2, n_init=1)
    monkeypatch.setattr(MLPClassifier, "_backprop", interrupted)
    search = archsel.PQMSearchCV(mlp(solver="sgd"), {}, refit=False)
    with pytest.raises(KeyboardInterrupt):
        search.fit(X, y)
    assert not hasattr(search, "cv_results_")
    with pytest.raises(KeyboardInterrupt):
        choice.fit(X, y)


@pytest.mark.parametrize(
    ("estimator", "grid", "error", "cause"),
    [
        (Ridge(), {}, InputError, "must be a classifier"),
        (SVC(), {"c": [1]}, InputError, "Invalid parameter 'c'"),
        (SVC(), {"C": 1}, InputError, "param_grid"),
        (SVC(), {"C": []}, InputError, "param_grid"),
        (SVC(), {str(name): range(1000) for name in range(9)}, LimitError, "size of param_grid"),
        (SVC(), {"C": [-1]}, ValueError, "'C' parameter"),
    ],
)
def test_bad_input_names_its_cause(estimator, grid, error, cause):
    with pytest.raises(error, match=cause):
        archsel.PQMSearchCV(estimator, grid).fit(X, y)


def test_without_refit_there_is_nothing_to_predict_with():
    search = archsel.PQMSearchCV(SVC(), {}).fit(X, y).set_params(refit=False).fit(X, y)
    with pytest.raises(NotFittedError, match="refit=True"):
        search.predict(X)


def test_the_scorer_is_minus_expected_ones():
    scores = partial(cross_val_score, LogisticRegression(), X, np.array(["a", "b"])[y], cv=CV)
    scorer = partial(archsel.pqm_scorer, controls=10, scale=0.5)
    np.testing.assert_allclose(scores(scoring=scorer), -10 * np.sin(np.pi * (1 - scores())) ** 2)
    with pytest.raises(InputError, match="wraps round"):
        scores(scoring=partial(archsel.pqm_scorer, scale=0.01), error_score="raise")


def test_an_evolution_strategy_searches_architectures_by_the_scorer():
    network = MLPClassifier(solver="lbfgs", max_iter=40, random_state=0)
    space = {"hidden_layer_sizes": es.Integer(1, 30)}
    options = {"n_iter": 6, "scoring": archsel.pqm_scorer, "cv": CV, "random_state": 0}
    search = es.EvolutionSearchCV(network, space, **options).fit(X, y)
    accuracy = cross_val_score(search.best_estimator_, X, y, cv=CV)
    assert search.best_score_ == pytest.approx(
        -100 * np.mean(np.sin(np.pi * (1 - accuracy) / 2) ** 2)
    )
    assert search.best_score_ > search.cv_results_["mean_test_score"].min()
