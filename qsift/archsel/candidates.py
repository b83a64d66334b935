"""One point of a scikit-learn parameter grid, as the search trains it."""

from collections.abc import Hashable, Mapping
from dataclasses import fields
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline

from qsift import seeds
from qsift.archsel.trainer import Training
from qsift.errors import InputError, check_count

_COMPILED_SETTINGS = [field.name for field in fields(Training)]
# Other solvers' settings, and those that cannot change what a fresh Adam fit computes.
_IDLE_SETTINGS = {
    "learning_rate",
    "max_fun",
    "momentum",
    "nesterovs_momentum",
    "power_t",
    "random_state",
    "validation_fraction",
    "verbose",
}


class Candidate:
    """An unfitted estimator, seen as a head of transformers and a final classifier.

    The head is fitted once on each fold, and the classifier once for each initialisation.
    """

    def __init__(self, estimator: Any, params: Mapping[str, Any], seed: seeds.Seed) -> None:
        self.params = params
        try:
            self.estimator = clone(estimator).set_params(**clone(params, safe=False))
        except ValueError as error:
            raise InputError(f"param_grid does not fit the estimator: {error}") from error
        unset = [key for key, state in _random_states(self.estimator).items() if state is None]
        self.estimator.set_params(**dict.fromkeys(unset, seeds.integer(seed)))
        # A subclass may fit its steps in another way, so it is kept whole.
        steps = self.estimator.steps if type(self.estimator) is Pipeline else []
        self.head = self.estimator[:-1] if len(steps) > 1 else None
        self.final = steps[-1][1] if steps else self.estimator
        self._final_prefix = f"{steps[-1][0]}__" if steps else ""

    @property
    def head_key(self) -> Hashable:
        """Equal for candidates of one grid that share their head."""
        return frozenset(
            (name, id(value))
            for name, value in self.params.items()
            if not name.startswith(self._final_prefix)
        )

    @property
    def reseeded(self) -> list[str]:
        """The classifier's `random_state` parameters, but for those that the grid sets."""
        return [
            key for key in _random_states(self.final) if self._final_prefix + key not in self.params
        ]

    @property
    def hidden(self) -> tuple[int, ...] | None:
        """The hidden layers, if the classifier is a valid network."""
        if not isinstance(self.final, MLPClassifier):
            return None
        widths = np.ravel(self.final.hidden_layer_sizes).tolist()
        try:
            return tuple(check_count("hidden_layer_sizes", width) for width in widths)
        except InputError:
            return None

    @property
    def training(self) -> Training | None:
        """The settings for the compiled trainer, if it computes what the classifier does."""
        if type(self.final) is not MLPClassifier or not self.hidden:
            return None
        if not isinstance(self.final.random_state, Integral):
            return None
        given, defaults = self.final.get_params(), MLPClassifier().get_params()
        others = given.keys() - {"hidden_layer_sizes", *_COMPILED_SETTINGS, *_IDLE_SETTINGS}
        if any(given[name] != defaults[name] for name in others):
            return None
        try:
            return Training(**{name: given[name] for name in _COMPILED_SETTINGS})
        except InputError:
            return None


def _random_states(estimator: Any) -> dict[str, Any]:
    params = estimator.get_params().items()
    return {key: value for key, value in params if key.rpartition("__")[2] == "random_state"}
