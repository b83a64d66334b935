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
from qsift.errors import InputError, check_count
from qsift.sklearn_support import fit_quietly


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

    def fit(self, X: Any, y: Any, *, restarts: int = 5, seed: seeds.Seed = 0) -> Pipeline:
        """A scikit-learn pipeline of the chosen architecture, fitted on all rows.

        Of `restarts` networks it keeps the one with the lowest training loss. It predicts in the
        labels of `y`, and can be pickled and then loaded without qsift.
        """
        table = as_table(X)
        names = list(pd.DataFrame(table, copy=False).columns)
        if names != [column.name for column in self.columns]:
            raise InputError("X must have the columns that the choice was made on, in that order")
        classes, codes = encode_labels(y, len(table))
        prepare = preprocessor(table, self.columns, standardize=self.protocol.standardize)
        inputs = prepare.fit_transform(table)
        settings = asdict(self.protocol.training)
        networks = (
            MLPClassifier(
                tuple(np.atleast_1d(self.best).tolist()),
                random_state=seeds.integer(child),
                **settings,
            )
            for child in seeds.children(seed, check_count("restarts", restarts, limit=1000))
        )
        fitted = (fit_quietly(network, inputs, classes[codes]) for network in networks)
        best = min(fitted, key=lambda network: network.loss_)
        return Pipeline([("prepare", prepare), ("network", best)])
