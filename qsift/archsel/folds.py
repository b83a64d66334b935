"""Class labels, and the folds that candidates are trained and tested on."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, check_cv

from qsift import seeds
from qsift.arrays import Floats, Indices
from qsift.errors import InputError, check_count

MAX_FOLDS = 1000
MAX_CLASSES = 1000


class Fold(NamedTuple):
    """Row numbers."""

    train: Indices
    test: Indices


def encode_labels(y: Any, rows: int) -> tuple[np.ndarray, Indices]:
    """The sorted classes, and for each row the position of its class among them."""
    labels = np.asarray(y)
    if labels.shape not in ((rows,), (rows, 1)):
        raise InputError(f"y must hold one label for each of the {rows} rows, not {labels.shape}")
    labels = labels.ravel()
    blank = np.flatnonzero(pd.isna(labels))
    if blank.size:
        raise InputError(f"y is blank in {blank.size} row(s), first at position {blank[0]}")
    if labels.dtype == object:  # scikit-learn takes no numbers or booleans stored as objects.
        labels = np.asarray(pd.Series(labels).infer_objects())
    if labels.dtype.kind == "f" and not (np.isfinite(labels) & (labels == labels.round())).all():
        raise InputError("the labels are continuous numbers, but a classifier needs classes")
    try:
        classes, codes = np.unique(labels, return_inverse=True)
    except TypeError as error:
        raise InputError("the labels mix text and numbers; make them all one type") from error
    if len(classes) < 2:
        raise InputError(
            f"the labels have only one class, {classes.tolist()}; a choice needs two or more"
        )
    check_count("the number of classes", len(classes), limit=MAX_CLASSES)
    return classes, codes


def make_folds(
    cv: Any, X: Any, y: Any, *, groups: Any = None, contiguous: bool = False, seed: seeds.Seed
) -> list[Fold]:
    """The folds of `cv`: a count, a scikit-learn splitter, or (train, test) pairs of rows."""
    if not isinstance(cv, str) and (hasattr(cv, "split") or np.iterable(cv)):
        splitter = cv
    else:
        count = _check_fold_count(cv, y)
        if contiguous and groups is None:
            return _contiguous_folds(len(y), count)
        kind = StratifiedKFold if groups is None else StratifiedGroupKFold
        splitter = kind(count, shuffle=True, random_state=seeds.integer(seed))
    if groups is not None and pd.isna(np.asarray(groups)).any():
        raise InputError("groups has blanks; give every row a group")
    rows = np.arange(len(y))
    folds: list[Fold] = []
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The least populated class")  # Noted in the result.
            for train, test in check_cv(splitter).split(X, y, groups):
                folds.append(Fold(rows[train], rows[test]))
                check_count("the number of folds", len(folds), limit=MAX_FOLDS)
    except InputError:
        raise
    except (ValueError, IndexError) as error:
        raise InputError(f"cv cannot split these rows: {error}") from error
    if not folds or not all(fold.train.size and fold.test.size for fold in folds):
        raise InputError("cv must give at least one fold, each with training and test rows")
    return folds


def majority_accuracy(codes: Indices, folds: list[Fold]) -> Floats:
    """For each fold, the accuracy of always answering the commonest training class."""
    return np.array(
        [np.mean(codes[test] == np.bincount(codes[train]).argmax()) for train, test in folds]
    )


def _check_fold_count(cv: Any, y: Any) -> int:
    count = check_count("cv", cv, minimum=2, limit=MAX_FOLDS)
    if len(y) < count:
        raise InputError(f"{len(y)} rows cannot fill {count} folds; add rows or lower cv")
    largest = np.unique(y, return_counts=True)[1].max()
    if largest < count:
        raise InputError(
            f"the largest class has {largest} row(s), too few for {count} folds; "
            "lower cv, or check that the labels are classes"
        )
    return count


def _contiguous_folds(rows: int, count: int) -> list[Fold]:
    """Algorithm 1, line 1: equal folds in the order given, with the remainder dropped."""
    blocks = np.arange(rows - rows % count).reshape(count, -1)
    return [Fold(np.delete(blocks, index, axis=0).ravel(), blocks[index]) for index in range(count)]
