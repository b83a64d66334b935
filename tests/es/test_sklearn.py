import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.datasets import load_iris
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold, KFold, cross_val_score
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from qsift import es
from qsift.errors import InputError

X, y = load_iris(return_X_y=True)


class Bowl(BaseEstimator):
    """Scores highest at a=0.3, b=7. `fails` says, from the number of fits so far, when to raise."""

    fits = 0

    def __init__(self, a=0.0, b=0, fails=None):
        self.a, self.b, self.fails = a, b, fails

    def fit(self, X, y=None):
        Bowl.fits += 1
        if self.fails and self.fails(Bowl.fits):
            raise RuntimeError("diverged")
        return self

    def score(self, X, y=None):
        return -((self.a - 0.3) ** 2) - (self.b - 7) ** 2 / 100


BOWL_SPACE = {"a": es.Real(0, 1), "b": es.Integer(0, 20)}


def small_search(estimator, space):
    return es.EvolutionSearchCV(estimator, space, n_iter=2, cv=2, error_score="raise")


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [
        small_search(Ridge(), {"alpha": es.Real(0.01, 1)}),
        small_search(LogisticRegression(), {"C": es.Real(0.5, 2)}),
    ]
)
def test_scikit_learns_conformance_checks(estimator, check):
    check(estimator)


def test_it_climbs_to_the_best_parameters_within_its_budget():
    search = es.EvolutionSearchCV(Bowl(), BOWL_SPACE, n_iter=150, cv=2, random_state=0).fit(X)
    assert search.best_params_ == {"a": pytest.approx(0.3, abs=0.02), "b": 7}
    scores = search.cv_results_["mean_test_score"]
    assert len(scores) == len(search.cv_results_["generation"]) == 150
    assert np.median(scores[-30:]) > np.median(scores[:10]) / 4


def test_scores_are_those_of_cross_val_score_with_groups_and_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    space = {
        "standardscaler": [StandardScaler(), MinMaxScaler()],
        "logisticregression__C": es.Real(1e-3, 10, log=True),
    }
    folds, groups = GroupKFold(2), np.arange(len(y)) % 4
    search = es.EvolutionSearchCV(pipeline, space, n_iter=12, cv=folds, random_state=0)
    search.fit(X, y, groups=groups)
    expected = cross_val_score(search.best_estimator_, X, y, cv=folds, groups=groups).mean()
    assert search.best_score_ == expected


def test_every_generation_gets_the_same_shuffled_folds():
    def rows_tested(estimator, X, y=None):
        return X[:, 0] @ np.arange(len(X))

    folds = KFold(2, shuffle=True)
    search = es.EvolutionSearchCV(Bowl(), BOWL_SPACE, n_iter=40, cv=folds, scoring=rows_tested)
    results = search.fit(X).cv_results_
    assert results["generation"].max() > 0
    assert len(set(results["split0_test_score"])) == 1


def test_the_seed_fixes_the_candidates_and_a_small_grid_is_tried_once():
    def candidates(seed):
        space = {"a": [0.1, 0.3], "b": range(3)}
        search = es.EvolutionSearchCV(Bowl(), space, cv=2, random_state=seed).fit(X)
        return [(each["a"], each["b"]) for each in search.cv_results_["params"]]

    assert candidates(1) == candidates(1) != candidates(2)
    assert len(candidates(1)) == len(set(candidates(1))) == 6


def test_a_generation_that_fails_loses_no_other():
    Bowl.fits = 0
    strategy = es.preset("self-adaptive", offspring=5)
    estimator = Bowl(fails=lambda fits: 10 < fits <= 20)
    search = es.EvolutionSearchCV(estimator, BOWL_SPACE, n_iter=15, cv=2, strategy=strategy)
    with pytest.warns(FitFailedWarning, match="left out"):
        search.fit(X)
    assert search.cv_results_["generation"].tolist() == [0] * 5 + [2] * 5
    with pytest.raises(ValueError, match="diverged"):
        search.set_params(estimator__fails=lambda fits: True).fit(X)


def test_ctrl_c_inside_a_networks_training_stops_the_search(monkeypatch):
    def press_ctrl_c(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(MLPClassifier, "_backprop", press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        es.EvolutionSearchCV(MLPClassifier(), {"alpha": es.Real(0, 1)}, n_iter=2).fit(X, y)


def test_refit_names_the_metric_that_is_maximised():
    scoring = {"up": lambda model, X: model.a, "down": lambda model, X: -model.a}
    search = es.EvolutionSearchCV(
        Bowl(), {"a": es.Real(0, 1)}, n_iter=60, cv=2, scoring=scoring, refit="down", random_state=0
    )
    assert np.median(search.fit(X).cv_results_["mean_test_up"][-15:]) < 0.2
    with pytest.raises(InputError, match="set refit"):
        search.set_params(refit=False).fit(X)


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ({"max_depth": (2, 8)}, "list of choices"),
        ([{"max_depth": [2]}], "must be a dict"),
        ({"max_depth": 3}, "max_depth"),
        ({"max_deep": [2, 3]}, "Invalid parameter 'max_deep'"),
    ],
)
def test_a_bad_space_is_named(space, message):
    with pytest.raises(ValueError, match=message):
        es.EvolutionSearchCV(DecisionTreeClassifier(), space).fit(X, y)
