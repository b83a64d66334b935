"""A grid search for any scikit-learn classifier, scored by the quantum memory."""

import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone, is_classifier
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import ParameterGrid
from sklearn.neural_network import MLPClassifier
from sklearn.utils import column_or_1d, get_tags, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from qsift import seeds
from qsift.archsel import ranking
from qsift.archsel.candidates import Candidate
from qsift.archsel.evaluation import Evaluation, Result
from qsift.archsel.folds import encode_labels, majority_accuracy, make_folds
from qsift.archsel.networks import check_models
from qsift.archsel.scoring import Scoring
from qsift.archsel.trainer import parameter_count
from qsift.errors import InputError, check_choice, check_count
from qsift.sklearn_support import interruptible

MAX_CANDIDATES = 10_000
_NETWORKS = 16


def _refitted_with(method: str) -> Callable[["PQMSearchCV"], bool]:
    return lambda search: (
        search.refit and hasattr(getattr(search, "best_estimator_", search.estimator), method)
    )


class PQMSearchCV(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """`GridSearchCV` for classifiers, choosing by E(X) over folds and initialisations.

    An `MLPClassifier`, alone or at the end of a `Pipeline`, runs on the compiled trainer when that
    computes the same thing. Everything else runs in scikit-learn, through joblib.

    Args:
        cv: A number of shuffled stratified folds, a splitter, or (train, test) pairs.
        n_init: Fits of each candidate on each fold, each with another `random_state`. By default
            16 for an `MLPClassifier` and 1 otherwise. Transformers are fitted once a fold.
        complexity: Maps a candidate's parameters to a number, lower for simpler. By default the
            weights of a network are counted, and other candidates are all equally simple.
        rule, method, controls, scale, shots: As in `select_architecture`.
        n_jobs: By default the compiled trainer uses all cores, and joblib one.

    Attributes:
        cv_results_: Columns with one entry a candidate. `*_test_score` is accuracy, but
            `rank_test_score` ranks by E(X). `compiled` says which trainer ran.
        best_estimator_, best_params_, best_index_, best_score_: As in `GridSearchCV`.
        majority_accuracy_: The accuracy of always answering the commonest class.
    """

    def __init__(
        self,
        estimator: Any,
        param_grid: Mapping[str, Any] | Sequence[Mapping[str, Any]],
        *,
        cv: Any = 5,
        n_init: int | None = None,
        rule: str = "one-se",
        complexity: Callable[[Mapping[str, Any]], float] | None = None,
        method: str = "formula",
        controls: int = 100,
        scale: float = 1.0,
        shots: int = 1000,
        refit: bool = True,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.param_grid = param_grid
        self.cv = cv
        self.n_init = n_init
        self.rule = rule
        self.complexity = complexity
        self.method = method
        self.controls = controls
        self.scale = scale
        self.shots = shots
        self.refit = refit
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Score every candidate, choose one, and with `refit` fit it on all rows."""
        check_choice("rule", self.rule, ranking.RULES)
        fold_seed, model_seed, rule_seed = seeds.children(self._seed(), 3)
        candidates = self._candidates(model_seed)
        evaluation = self._evaluation(X, y, groups, fold_seed, model_seed)
        results = evaluation.run(candidates, self.n_jobs)
        self.n_splits_ = len(evaluation.folds)
        scores = ranking.gather(
            [[run.outcome for run in row] for row in results], evaluation.scoring
        )
        self.classes_ = np.unique(evaluation.y)
        sizes = self._sizes(candidates, results)
        table = ranking.tabulate(scores, sizes)
        self.best_index_ = ranking.choose(table, sizes, self.rule, rule_seed)
        self.best_params_ = candidates[self.best_index_].params
        self.best_score_ = float(table["accuracy"][self.best_index_])
        self.majority_accuracy_ = float(
            majority_accuracy(evaluation.codes, evaluation.folds).mean()
        )
        self.cv_results_ = {
            **_grid_search_columns(candidates, scores),
            **{name: column.to_numpy() for name, column in table.items()},
            "complexity": np.array(sizes),
            "compiled": np.array([all(run.compiled for run in row) for row in results]),
        }
        _warn_of_failures(scores.failures)
        self.__dict__.pop("best_estimator_", None)  # An earlier fit's.
        if self.refit:
            best = clone(candidates[self.best_index_].estimator)
            with interruptible():
                self.best_estimator_ = best.fit(evaluation.X, evaluation.y)
        return self

    def predict(self, X: Any) -> Any:
        """The best estimator's predictions, in the labels of `y`."""
        return self._best().predict(X)

    @available_if(_refitted_with("predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        """The best estimator's class probabilities."""
        return self._best().predict_proba(X)

    @available_if(_refitted_with("decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Any:
        """The best estimator's decision function."""
        return self._best().decision_function(X)

    @property
    def n_features_in_(self) -> Any:
        return self._best().n_features_in_

    @property
    def feature_names_in_(self) -> Any:
        return self._best().feature_names_in_

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.input_tags = inner.input_tags
        if inner.classifier_tags:
            tags.classifier_tags.multi_class = inner.classifier_tags.multi_class
            tags.classifier_tags.poor_score = inner.classifier_tags.poor_score
        return tags

    def _best(self) -> Any:
        check_is_fitted(self, "best_estimator_", msg="Call fit on this %(name)s, with refit=True.")
        return self.best_estimator_

    def _seed(self) -> seeds.Seed:
        if isinstance(self.random_state, np.random.RandomState):
            return int(self.random_state.randint(2**31 - 1))
        return seeds.sequence(self.random_state)

    def _candidates(self, seed: seeds.Seed) -> list[Candidate]:
        try:
            grid = ParameterGrid(self.param_grid)
        except (TypeError, ValueError) as error:
            raise InputError(f"param_grid: {error}") from error
        # len() itself fails on a grid too large for a machine integer.
        check_count("the size of param_grid", grid.__len__(), limit=MAX_CANDIDATES)
        candidates = [Candidate(self.estimator, params, seed) for params in grid]
        for candidate in candidates:
            if not is_classifier(candidate.estimator):
                raise InputError(f"the estimator must be a classifier, not {candidate.final!r}")
        return candidates

    def _evaluation(
        self, X: Any, y: Any, groups: Any, fold_seed: seeds.Seed, model_seed: seeds.Seed
    ) -> Evaluation:
        scoring = Scoring(self.method, self.controls, self.scale, self.shots)
        X, y, groups = indexable(X, column_or_1d(y, warn=True), groups)
        classes, codes = encode_labels(y, len(y))
        labels = classes[codes]
        folds = make_folds(self.cv, X, labels, groups=groups, seed=fold_seed)
        networks = _NETWORKS if self.n_init is None else self.n_init
        check_models(networks, max(len(fold.test) for fold in folds), scoring)
        others = self.n_init or 1
        root = seeds.sequence(model_seed)
        return Evaluation(X, labels, codes, folds, scoring, networks, others, root)

    def _sizes(self, candidates: list[Candidate], results: list[list[Result]]) -> list[float]:
        if self.complexity is not None:
            return [float(self.complexity(candidate.params)) for candidate in candidates]
        # Weights say nothing about a network beside a tree, say.
        if not all(isinstance(candidate.final, MLPClassifier) for candidate in candidates):
            return [0.0] * len(candidates)
        widths = [max(run.inputs for run in row) for row in results]
        return [
            parameter_count(inputs, candidate.hidden, len(self.classes_)) if candidate.hidden else 0
            for candidate, inputs in zip(candidates, widths, strict=True)
        ]


def _grid_search_columns(candidates: list[Candidate], scores: ranking.Scores) -> dict[str, Any]:
    """The columns that code written for `GridSearchCV` expects."""
    columns: dict[str, Any] = {"params": [candidate.params for candidate in candidates]}
    for index, candidate in enumerate(candidates):
        for name, value in candidate.params.items():
            if f"param_{name}" not in columns:
                columns[f"param_{name}"] = np.ma.MaskedArray(
                    np.empty(len(candidates), object), True
                )
            columns[f"param_{name}"][index] = value
    for fold in range(scores.accuracy.shape[1]):
        columns[f"split{fold}_test_score"] = scores.accuracy[:, fold]
        columns[f"split{fold}_expected_ones"] = scores.expected_ones[:, fold]
    columns["mean_test_score"] = scores.accuracy.mean(axis=1)
    columns["std_test_score"] = scores.accuracy.std(axis=1)
    means = np.nan_to_num(scores.expected_ones.mean(axis=1), nan=np.inf)
    columns["rank_test_score"] = rankdata(means, method="min").astype(int)
    return columns


def _warn_of_failures(failures: Sequence[str]) -> None:
    causes = Counter(reason for reason in failures if reason)
    if causes:
        listed = "".join(f"\n{count} x {reason}" for reason, count in causes.most_common(5))
        message = f"{causes.total()} of {len(failures)} candidates failed and cannot be chosen:"
        warnings.warn(message + listed, FitFailedWarning, stacklevel=3)
