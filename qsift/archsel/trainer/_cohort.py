"""Lay a cohort of networks out for the kernels, and call them in short steps."""

import itertools
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qsift.archsel.trainer import _kernels
from qsift.archsel.trainer._functions import FINISHED, WEIGHT
from qsift.archsel.trainer._inputs import Inputs
from qsift.archsel.trainer._lanes import LANES, Singles, aligned_zeros
from qsift.archsel.trainer._lookup import ENTRIES
from qsift.archsel.trainer._passes import CHUNK, LAYER, Network
from qsift.archsel.trainer.training import ACTIVATIONS, Training
from qsift.arrays import Floats, Indices

# Weights times rows in one kernel call: some tens of milliseconds, so that Ctrl-C is seen.
_WORK_PER_CALL = 2**29
# Orders are drawn some epochs ahead, which keeps Python out of the way of other threads.
_EPOCHS_AHEAD = 32
_ROWS_AHEAD = 2**17


class TrainingStopped(Exception):
    """Training was abandoned because its `stop` event was set."""


@dataclass(frozen=True)
class Job:
    """What the cohorts of one call share."""

    train: Inputs
    labels: Indices
    test: Inputs
    columns: Indices  # The order of the first layer's inputs. The largest is the constant.
    sizes: tuple[int, ...]  # Features, hidden layers, outputs.
    training: Training
    stop: threading.Event | None

    def check_stop(self) -> None:
        if self.stop is not None and self.stop.is_set():
            raise TrainingStopped("training was stopped before it finished")


class Cohort:
    """Networks that train in step, from initial `weights` with one network a row."""

    def __init__(self, job: Job, weights: Singles) -> None:
        self._job = job
        self._count = len(weights)
        self._parameters = _parameters(job, weights)
        self._network = _network(job.sizes[1:], job.training.activation)
        self._workspace = _workspace(job, self._count)
        first, later = self._parameters.first[:, WEIGHT], self._parameters.later[:, WEIGHT]
        self._rows_per_call = _WORK_PER_CALL // (first.size + later.size)

    def train(self, orders: Callable[[int], Iterator[Indices]]) -> tuple[Floats, Indices]:
        """Train until all have stopped. Returns the losses (epochs, networks) and epoch counts."""
        job, count, rows = self._job, self._count, len(self._job.labels)
        settings, progress = _settings(job.training, rows), _progress(count)
        state = (settings, self._parameters, self._network, self._workspace, progress)
        blocks = orders(max(1, min(_EPOCHS_AHEAD, _ROWS_AHEAD // rows, settings.max_epochs)))
        # A small batch takes about as long as a full chunk, since its update is no smaller.
        rows_per_call = self._rows_per_call * min(settings.batch_rows, CHUNK) // CHUNK + 1
        curves, seen, active = [], 0, count
        while active:
            block = next(blocks)
            curves.append(np.full((len(block), count), np.nan))
            epochs, end = _kernels.Epochs(seen // rows, block, curves[-1]), seen + block.size
            while active and seen < end:
                job.check_stop()
                until = min(seen + rows_per_call, end)
                seen, active = _kernels.train(
                    job.train, job.labels, epochs, seen, until, active, *state
                )
        return np.concatenate(curves)[: progress.epochs.max()], progress.epochs

    def predict(self, predictions: NDArray[np.int16]) -> None:
        """Write the trained networks' classes for the test rows."""
        job, rows = self._job, np.arange(predictions.shape[1])
        state = (self._parameters, self._network, self._workspace)
        step = max(CHUNK, self._rows_per_call)
        for start in range(0, len(rows), step):
            job.check_stop()
            _kernels.predict(job.test, rows[start : start + step], *state, predictions)

    def finite(self) -> NDArray[np.bool_]:
        """Which trained networks have finite weights."""
        parameters, count = self._parameters, self._count
        by_unit = np.isfinite(parameters.first[:, FINISHED]).all(axis=1).ravel()
        first = by_unit[: count * parameters.first_units].reshape(count, -1).all(axis=1)
        return np.logical_and(first, np.isfinite(parameters.later[:, FINISHED]).all(axis=(1, 2)))


def group_size(first_units: int) -> int:
    """The fewest networks whose first layers fill whole tiles."""
    return LANES // math.gcd(first_units, LANES)


def _vectors(count: int) -> int:
    return -(-count // LANES)


def _settings(training: Training, rows: int) -> _kernels.Settings:
    return _kernels.Settings(
        batch_rows=training.batch_rows(rows),
        learning_rate=float(training.learning_rate_init),
        beta_1=float(training.beta_1),
        beta_2=float(training.beta_2),
        epsilon=float(training.epsilon),
        max_epochs=int(training.max_iter),
        tolerance=float(training.tol),
        patience=int(min(training.n_iter_no_change, training.max_iter)),
    )


def _progress(count: int) -> _kernels.Progress:
    return _kernels.Progress(
        in_slot=np.arange(count),
        loss_sums=np.zeros(count),
        best_losses=np.full(count, np.inf),
        stalled_epochs=np.zeros(count, np.int64),
        epochs=np.zeros(count, np.int64),
    )


def _parameters(job: Job, weights: Singles) -> _kernels.Parameters:
    count, inputs, units = len(weights), len(job.columns), job.sizes[1]
    first_weights, later_weights = np.hsplit(weights, [inputs * units])
    tiles, vectors = _vectors(count * units), _vectors(later_weights.shape[1])

    side_by_side = np.zeros((inputs, tiles * LANES), np.float32)
    by_input = first_weights.reshape(count, inputs, units).transpose(1, 0, 2)
    side_by_side[:, : count * units] = by_input[job.columns].reshape(inputs, -1)
    first = aligned_zeros(tiles, FINISHED + 1, inputs, LANES)
    first[:, WEIGHT] = side_by_side.reshape(inputs, tiles, LANES).transpose(1, 0, 2)
    first_decay = aligned_zeros(inputs, LANES)
    first_decay[job.columns < inputs - 1] = job.training.alpha

    later = aligned_zeros(count, FINISHED + 1, vectors, LANES)
    later.reshape(count, -1, vectors * LANES)[:, WEIGHT, : later_weights.shape[1]] = later_weights
    later_decay, start = aligned_zeros(vectors, LANES), 0
    for fan_in, fan_out in itertools.pairwise(job.sizes[1:]):
        later_decay.ravel()[start : start + fan_in * fan_out] = job.training.alpha
        start += (fan_in + 1) * fan_out
    return _kernels.Parameters(units, first, later, first_decay, later_decay)


def _network(sizes: Sequence[int], activation: str) -> Network:
    """The layers after the first. A lone output is the second of two logits, the first being 0."""
    layers, row, start = np.zeros(len(sizes) - 1, LAYER), 0, 0
    for index, (fan_in, fan_out) in enumerate(itertools.pairwise(sizes)):
        layers[index] = row, fan_in, row + fan_in + 1, fan_out, start
        row, start = row + fan_in + 1, start + (fan_in + 1) * fan_out
    classes = max(sizes[-1], 2)
    layers["target"][-1] += classes - sizes[-1]
    units = aligned_zeros(row + classes, CHUNK)
    units[layers["source"] + layers["inputs"]] = 1
    return Network(ACTIVATIONS.index(activation), layers, units, aligned_zeros(*units.shape))


def _workspace(job: Job, count: int) -> _kernels.Workspace:
    units = job.sizes[1]
    group = min(group_size(units), count)
    return _kernels.Workspace(
        group=group,
        plain=aligned_zeros(CHUNK * len(job.columns)),
        codes=np.zeros((job.train.codes.shape[1], CHUNK), np.uint32),
        entries=aligned_zeros(ENTRIES, LANES),
        sums=aligned_zeros(CHUNK, LANES),
        stack=aligned_zeros(_vectors(group * units) * LANES, CHUNK),
        targets=aligned_zeros(max(job.sizes[-1], 2), CHUNK),
        penalties=aligned_zeros(_vectors(count * units), LANES),
    )
