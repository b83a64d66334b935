"""What `select_architecture` returns."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline

from qsift import seeds
from qsift.archsel.columns import Column, as_table
from qsift.archsel.folds import encode_labels
from qsift.archsel.preprocessing import preprocessor
from qsift.archsel.protocols import Protocol
from qsift.archsel.ranking import Scores
from qsift.archsel.trainer import Training, train_like_sklearn
from qsift.arrays import Floats, Indices
from qsift.errors import InputError
from qsift.sklearn_support import fit_quietly

_STARTS = 8


def architecture_name(hidden: Any) -> str:
    """Such as 10 for one hidden layer, and 10x5 for two."""
    return "x".join(map(str, np.ravel(hidden)))


@dataclass(frozen=True, eq=False)
class Choice:
    """The chosen architecture, and the evidence for it."""

    best: Any
    """An element of `hidden`."""
    table: pd.DataFrame = field(repr=False)
    """One row for each element of `hidden`: `hidden`, `parameters`, `accuracy` and
    `expected_ones` with 95% intervals over the folds (`_low`, `_high`), `tied`,
    `one_shot_chance`, `failure`, `epochs` and `chosen`."""
    notes: tuple[str, ...]
    """What to know before trusting the choice, as sentences."""
    majority_accuracy: float
    """The accuracy of always answering the commonest class."""
    scores: Scores = field(repr=False)
    columns: tuple[Column, ...] = field(repr=False)
    protocol: Protocol = field(repr=False)

    @property
    def tied(self) -> list[Any]:
        """The architectures within one paired standard error of the lowest E(X)."""
        return list(self.table.loc[self.table["tied"], "hidden"])

    def fit(self, X: Any, y: Any, *, seed: seeds.Seed = 0) -> Pipeline:
        """A scikit-learn pipeline of the chosen architecture, fitted on all rows.

        Of several starts it keeps the one with the lowest training loss. It predicts in the
        labels of `y`, and can be pickled and then loaded without qsift.
        """
        table = as_table(X)
        names = list(pd.DataFrame(table, copy=False).columns)
        if names != [column.name for column in self.columns]:
            raise InputError("X must have the columns that the choice was made on, in that order")
        classes, codes = encode_labels(y, len(table))
        prepare = preprocessor(table, self.columns, standardize=self.protocol.standardize)
        inputs = prepare.fit_transform(table)
        hidden, training = tuple(np.ravel(self.best).tolist()), self.protocol.training
        state = _best_random_state(inputs, codes, hidden, training, seed)
        network = MLPClassifier(hidden, random_state=state, **asdict(training))
        fit_quietly(network, inputs, classes[codes])
        return Pipeline([("prepare", prepare), ("network", network)])


def _best_random_state(
    inputs: Floats, codes: Indices, hidden: tuple[int, ...], training: Training, seed: seeds.Seed
) -> int:
    """Rehearse scikit-learn's fit from several starts: a small network can start out dead."""
    losses = {}
    for state in map(seeds.integer, seeds.children(seed, _STARTS)):
        run = train_like_sklearn(
            inputs,
            codes,
            inputs[:1],
            classes=int(codes.max()) + 1,
            hidden=hidden,
            training=training,
            random_state=state,
        )
        losses[state] = np.inf if run.diverged[0] else run.losses[0]
    return min(losses, key=losses.__getitem__)
