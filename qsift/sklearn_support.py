"""Fitting scikit-learn's own estimators, with Ctrl-C left working."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sklearn.exceptions import ConvergenceWarning

_INTERRUPTED = "Training interrupted by user"


@contextmanager
def interruptible() -> Iterator[None]:
    """Let Ctrl-C through `MLPClassifier.fit`, which warns and returns a half-trained network."""
    with warnings.catch_warnings():
        show = warnings.showwarning

        # An "error" filter would raise an Exception, which searches record as one failed fit.
        def show_or_interrupt(message: Warning | str, *details: Any, **named: Any) -> None:
            if str(message).startswith(_INTERRUPTED):
                raise KeyboardInterrupt
            show(message, *details, **named)

        warnings.filterwarnings("always", _INTERRUPTED)
        warnings.showwarning = show_or_interrupt
        yield


def fit_quietly(estimator: Any, X: Any, y: Any) -> Any:
    """An interruptible fit that does not warn of reaching `max_iter`: one fit among many."""
    with interruptible():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return estimator.fit(X, y)
