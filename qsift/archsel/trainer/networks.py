"""Train networks of one architecture on one training set, and predict a test set with each."""

import functools
import itertools
import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qsift.archsel.trainer._cohort import Cohort, Job, group_size
from qsift.archsel.trainer._inputs import encode_inputs, plain_inputs
from qsift.archsel.trainer._lanes import Singles
from qsift.archsel.trainer._passes import CHUNK
from qsift.archsel.trainer._starts import (
    Start,
    given_start,
    seeded_start,
    sklearn_start,
    unshuffled,
)
from qsift.archsel.trainer.training import Training
from qsift.arrays import Floats, Indices
from qsift.errors import InputError, LimitError, check_count
from qsift.seeds import Seed

MAX_FEATURES = 100_000
MAX_CLASSES = 10_000
MAX_UNITS = 20_000
MAX_PARAMETERS = 10_000_000
MAX_NETWORKS = 100_000
MAX_PREDICTIONS = 1_000_000_000
MAX_MAGNITUDE = 1e15  # Adam squares the gradients, and float32 ends at 3e38.

# Weights that train at a time: few enough for the cache, unless tiles would then be part empty.
_CACHED_WEIGHTS = 2**16
_MOST_WEIGHTS = 2**21


@dataclass(frozen=True)
class TrainedNetworks:
    """What each network did, one network a row."""

    predictions: NDArray[np.int16]
    """The class of each test row; -1 throughout for a network that diverged."""
    epochs: Indices
    """The epochs that it trained for, as `MLPClassifier.n_iter_`."""
    loss_curves: Floats
    """Its training loss in each epoch, and NaN once it has stopped."""
    diverged: NDArray[np.bool_]
    """Whether its loss or a weight became infinite or NaN."""

    @property
    def losses(self) -> Floats:
        """Each network's loss in its last epoch."""
        return self.loss_curves[np.arange(len(self.epochs)), self.epochs - 1]


def train_networks(
    X_train: ArrayLike,
    y_train: ArrayLike,
    X_test: ArrayLike,
    *,
    classes: int,
    hidden: Sequence[int],
    networks: int,
    training: Training,
    seed: Seed,
    stop: threading.Event | None = None,
) -> TrainedNetworks:
    """Train `networks` classifiers from different random weights, as `MLPClassifier` would.

    `y_train` holds codes from 0 to `classes` - 1, and `hidden` the size of each hidden layer.
    The networks share one shuffle of the rows in each epoch. Network i is the same whatever
    `networks` is. Setting `stop` from another thread raises `TrainingStopped`.
    """
    networks = check_count("networks", networks, limit=MAX_NETWORKS)
    job = _job(X_train, y_train, X_test, classes, hidden, training, stop)
    return _train(
        job, seeded_start(seed, networks, len(job.labels), job.sizes, training.activation)
    )


def train_like_sklearn(
    X_train: ArrayLike,
    y_train: ArrayLike,
    X_test: ArrayLike,
    *,
    classes: int,
    hidden: Sequence[int],
    training: Training,
    random_state: int,
    stop: threading.Event | None = None,
) -> TrainedNetworks:
    """Train the one network that `MLPClassifier(random_state=random_state)` trains.

    It has the same initial weights and shuffles, provided that every class occurs in `y_train`.
    """
    random_state = check_count("random_state", random_state, minimum=0, limit=2**32 - 1)
    job = _job(X_train, y_train, X_test, classes, hidden, training, stop)
    return _train(job, sklearn_start(random_state, len(job.labels), job.sizes, training.activation))


def train_from(
    X_train: ArrayLike,
    y_train: ArrayLike,
    X_test: ArrayLike,
    *,
    classes: int,
    hidden: Sequence[int],
    training: Training,
    weights: ArrayLike,
    orders: ArrayLike,
    stop: threading.Event | None = None,
) -> TrainedNetworks:
    """Train networks from given initial weights, on the rows in a given order.

    A row of `weights` is one network: for each layer in turn, `MLPClassifier`'s `coefs_` flattened
    and then its `intercepts_`. `orders` holds a permutation of the rows for each epoch, which is
    used if `training.shuffle` is on.
    """
    job = _job(X_train, y_train, X_test, classes, hidden, training, stop)
    initial, permutations = np.asarray(weights, np.float32), np.asarray(orders)
    rows, size = len(job.labels), _count_parameters(job.sizes)
    if initial.ndim != 2 or not len(initial) or initial.shape[1] != size:
        raise InputError(f"weights must have the shape (networks, {size}), not {initial.shape}")
    shape = (training.max_iter, rows)
    if permutations.shape != shape or (np.sort(permutations) != np.arange(rows)).any():
        raise InputError(f"orders must hold max_iter permutations of the {rows} training rows")
    return _train(job, given_start(initial, np.array(permutations, np.int64, order="C")))


def parameter_count(features: int, hidden: Sequence[int], classes: int) -> int:
    """The weights and biases of one network. Two classes share one output."""
    return _count_parameters(_layer_sizes(features, hidden, classes))


def _layer_sizes(features: int, hidden: Sequence[int], classes: int) -> tuple[int, ...]:
    if not np.iterable(hidden) or not len(hidden):
        raise InputError(f"hidden must list one or more layer sizes, such as (10,), not {hidden!r}")
    layers = [check_count("a hidden layer's size", units) for units in hidden]
    return (features, *layers, 1 if classes == 2 else int(classes))


def _count_parameters(sizes: Sequence[int]) -> int:
    return sum((fan_in + 1) * fan_out for fan_in, fan_out in itertools.pairwise(sizes))


def _features(name: str, X: ArrayLike) -> Singles:
    features = np.asarray(X)
    if features.ndim != 2 or not features.shape[1] or features.dtype.kind not in "biuf":
        raise InputError(f"{name} must be a dense matrix of numbers, with one example a row")
    largest = np.abs(np.array([features.min(initial=0), features.max(initial=0)], float)).max()
    if not np.isfinite(largest):
        row, column = np.argwhere(~np.isfinite(features))[0]
        raise InputError(f"{name} holds {features[row, column]} at row {row}, column {column}")
    if largest > MAX_MAGNITUDE:
        raise LimitError(
            f"{name} holds a value of size {largest:g}, past the limit of {MAX_MAGNITUDE:g}: "
            "scale the features"
        )
    return np.ascontiguousarray(features, np.float32)


def _labels(y: ArrayLike, rows: int, classes: int) -> Indices:
    labels = np.asarray(y)
    if not rows or labels.shape != (rows,):
        raise InputError(
            f"X_train has {rows} rows and y_train the shape {labels.shape}: "
            "give one or more rows, and one label for each"
        )
    if labels.dtype.kind not in "biu" or labels.min() < 0 or labels.max() >= classes:
        raise InputError(f"y_train must hold whole numbers from 0 to {classes - 1}")
    return labels.astype(np.int64)


def _job(
    X_train: ArrayLike,
    y_train: ArrayLike,
    X_test: ArrayLike,
    classes: int,
    hidden: Sequence[int],
    training: Training,
    stop: threading.Event | None,
) -> Job:
    train, test = _features("X_train", X_train), _features("X_test", X_test)
    if train.shape[1] != test.shape[1]:
        raise InputError(f"X_train has {train.shape[1]} columns, but X_test has {test.shape[1]}")
    check_count("the number of features", train.shape[1], limit=MAX_FEATURES)
    check_count("classes", classes, minimum=2, limit=MAX_CLASSES)
    sizes = _layer_sizes(train.shape[1], hidden, classes)
    check_count("the number of hidden units", sum(sizes[1:-1]), limit=MAX_UNITS)
    weights = _count_parameters(sizes)
    check_count("the number of weights in a network", weights, limit=MAX_PARAMETERS)
    labels = _labels(y_train, len(train), classes)
    inputs, columns = encode_inputs(train, min(training.batch_rows(len(train)), CHUNK))
    return Job(inputs, labels, plain_inputs(test, columns), columns, sizes, training, stop)


def _cohort_size(sizes: Sequence[int]) -> int:
    weights, group = _count_parameters(sizes), group_size(sizes[1])
    whole_groups = max(1, _CACHED_WEIGHTS // (weights * group)) * group
    return max(1, min(whole_groups, _MOST_WEIGHTS // weights))


def _train(job: Job, start: Start) -> TrainedNetworks:
    count, test_rows, size = start.networks, len(job.test.plain), _cohort_size(job.sizes)
    check_count("networks times test rows", count * test_rows, minimum=0, limit=MAX_PREDICTIONS)
    predictions = np.empty((count, test_rows), np.int16)
    epochs, diverged = np.empty(count, np.int64), np.empty(count, np.bool_)
    in_turn = functools.partial(unshuffled, len(job.labels))
    orders = start.orders if job.training.shuffle else in_turn
    curves = []
    for first in range(0, count, size):
        part = slice(first, first + size)
        cohort = Cohort(job, start.weights(range(count)[part]))
        losses, epochs[part] = cohort.train(orders)
        cohort.predict(predictions[part])
        diverged[part] = ~cohort.finite()
        curves.append((part, losses.T))
    loss_curves = np.full((count, epochs.max()), np.nan)
    for part, losses in curves:
        loss_curves[part, : losses.shape[1]] = losses
    diverged |= ~np.isfinite(loss_curves[np.arange(count), epochs - 1])
    predictions[diverged] = -1
    return TrainedNetworks(predictions, epochs, loss_curves, diverged)
