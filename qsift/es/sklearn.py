"""Hyperparameter search for scikit-learn estimators."""

import re
import warnings
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection._search import BaseSearchCV
from sklearn.utils import check_random_state, get_tags

from qsift.errors import InputError, check_count
from qsift.es.optimizer import Optimizer
from qsift.es.parameters import Categorical
from qsift.sklearn_support import interruptible

_ALL_FITS_FAILED = re.compile(r"All the \d+ fits failed")


class EvolutionSearchCV(BaseSearchCV):  # type: ignore[misc]
    """Like `RandomizedSearchCV`, but each generation of candidates is bred from the best so far.

    `param_space` maps names to `Real`, `Integer`, `Categorical` or a list of choices. `n_iter` is
    the number of candidates, and `strategy` and `selection` are those of `es.minimize`. With
    several metrics, `refit` names the one to maximise. The other arguments and all fitted
    attributes are scikit-learn's, and `cv_results_["generation"]` is added.
    """

    def __init__(
        self,
        estimator: Any,
        param_space: Mapping[str, Any],
        *,
        n_iter: int = 50,
        strategy: Any = "default",
        selection: Any = None,
        scoring: Any = None,
        n_jobs: int | None = None,
        refit: Any = True,
        cv: Any = None,
        verbose: int = 0,
        pre_dispatch: int | str = "2*n_jobs",
        random_state: Any = None,
        error_score: float | str = np.nan,
        return_train_score: bool = False,
    ) -> None:
        super().__init__(
            estimator,
            scoring=scoring,
            n_jobs=n_jobs,
            refit=refit,
            cv=cv,
            verbose=verbose,
            pre_dispatch=pre_dispatch,
            error_score=error_score,
            return_train_score=return_train_score,
        )
        self.param_space = param_space
        self.n_iter = n_iter
        self.strategy = strategy
        self.selection = selection
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = get_tags(self.estimator).target_tags.multi_output
        return tags

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Search, then refit the best candidate. `params`, such as `groups`, are passed on."""
        with interruptible():
            super().fit(X, y, **params)
        return self

    def _run_search(self, evaluate_candidates: Callable[..., dict[str, Any]]) -> None:
        optimizer = Optimizer(
            _as_space(self.param_space),
            budget=check_count("n_iter", self.n_iter),
            seed=int(check_random_state(self.random_state).randint(2**31 - 1)),
            strategy=self.strategy,
            selection=self.selection,
            maximize=True,
        )
        folds = _SameFolds(self.cv) if hasattr(self.cv, "split") else None
        generation, failures = 0, []
        while not optimizer.stop():
            candidates = optimizer.ask()
            labels = {"generation": [generation] * len(candidates)}
            try:
                scores = self._scores(evaluate_candidates(candidates, folds, labels))
            except ValueError as error:
                # scikit-learn gives up when a whole batch fails, which would lose the earlier ones.
                if not _ALL_FITS_FAILED.search(str(error)):
                    raise
                scores = np.full(len(candidates), np.nan)
                failures.append(error)
            optimizer.tell(candidates, scores[-len(candidates) :])
            generation += 1
        if len(failures) == generation:
            raise failures[0]
        if failures:
            message = f"{len(failures)} generations are left out of cv_results_: {failures[0]}"
            warnings.warn(message, FitFailedWarning, stacklevel=2)

    def _scores(self, results: dict[str, Any]) -> Any:
        for key in (f"mean_test_{self.refit}", "mean_test_score"):
            if key in results:
                return results[key]
        raise InputError("with several metrics, set refit to the name of the one to maximise")


def _as_space(param_space: object) -> dict[str, Any]:
    if not isinstance(param_space, Mapping):
        raise InputError(f"param_space must be a dict of parameters, not {param_space!r}")
    for name, entry in param_space.items():
        if isinstance(entry, tuple):  # Two choices to scikit-learn, but a range to es.minimize.
            raise InputError(
                f"parameter {name!r} is the tuple {entry!r}; write a list of choices, "
                "es.Real(low, high) or es.Integer(low, high)"
            )
    return {
        name: Categorical(list(entry)) if isinstance(entry, list | range | np.ndarray) else entry
        for name, entry in param_space.items()
    }


class _SameFolds:
    """Splits once. A shuffling splitter would otherwise give each generation other folds."""

    def __init__(self, splitter: Any) -> None:
        self._splitter = splitter
        self._folds: list[Any] = []

    def split(self, *arguments: Any, **options: Any) -> list[Any]:
        self._folds = self._folds or list(self._splitter.split(*arguments, **options))
        return self._folds
