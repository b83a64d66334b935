"""Fitting scikit-learn's own estimators, with Ctrl-C left working."""

import warnings
from typing import Any

from sklearn.exceptions import ConvergenceWarning

_INTERRUPTED = "Training interrupted by user"


def fit(estimator: Any, X: Any, y: Any, *, quiet: bool = False) -> Any:
    """`estimator.fit(X, y)`. `quiet` drops the warning about reaching `max_iter`."""
    with warnings.catch_warnings():
        # MLPClassifier turns Ctrl-C into this warning, and returns a half-trained network.
        warnings.filterwarnings("error", _INTERRUPTED)
        if quiet:
            warnings.simplefilter("ignore", ConvergenceWarning)
        try:
            return estimator.fit(X, y)
        except UserWarning as warning:
            if str(warning).startswith(_INTERRUPTED):
                raise KeyboardInterrupt from None
            raise
