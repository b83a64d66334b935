"""Many networks on every fold, on the compiled trainer and on threads."""

import functools
import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qsift import seeds
from qsift.archsel.scoring import Failure, FoldScore, Scoring
from qsift.archsel.trainer import TrainedNetworks, Training, train_like_sklearn, train_networks
from qsift.arrays import Indices
from qsift.compiled import thread_map
from qsift.errors import InputError, check_count

MAX_INIT = 10_000
MAX_PREDICTIONS = 100_000_000
"""Models times test rows, in one fold."""


@dataclass(frozen=True)
class FoldData:
    """A preprocessed fold, with labels as positions among its training classes."""

    train: NDArray[np.float32]
    train_labels: Indices
    test: NDArray[np.float32]
    test_labels: Indices
    """-1 for a class that the training rows lack."""

    @classmethod
    def of(cls, train: Any, train_codes: Indices, test: Any, test_codes: Indices) -> "FoldData":
        seen, labels = np.unique(train_codes, return_inverse=True)
        test_labels = np.where(np.isin(test_codes, seen), np.searchsorted(seen, test_codes), -1)
        with np.errstate(over="ignore"):  # What overflows is refused by the trainer.
            train, test = (np.ascontiguousarray(part, np.float32) for part in (train, test))
        return cls(train, labels, test, test_labels)


class Job(NamedTuple):
    """The networks of one architecture on one fold."""

    fold: Any
    """Names the data. Neighbouring jobs with equal names share one copy."""
    hidden: tuple[int, ...]
    training: Training
    seed: np.random.SeedSequence
    random_state: int | None = None
    """If given, the one network to train is that of `MLPClassifier(random_state=...)`."""


class Trained(NamedTuple):
    outcome: FoldScore | Failure
    epochs: float
    """The mean over the networks."""


def run_jobs(
    jobs: Sequence[Job],
    prepare: Callable[[Any], FoldData | Failure],
    *,
    networks: int,
    scoring: Scoring,
    n_jobs: int | None,
    progress: Callable[[int, int], None] | None = None,
) -> list[Trained]:
    """Train and score each job, in order. `prepare(job.fold)` gives its data."""
    stop, preparing = threading.Event(), threading.Lock()
    recent = functools.lru_cache(maxsize=2)(prepare)

    def run(job: Job) -> Trained:
        # One fold at a time: its float64 temporaries are the peak of the memory used.
        with preparing:
            data = Failure("stopped") if stop.is_set() else recent(job.fold)
        if isinstance(data, Failure):
            return Trained(data, np.nan)
        return _train_and_score(job, data, networks, scoring, stop)

    results = []
    # Closed here, so that the threads also stop when it is `progress` that raises.
    with closing(thread_map(run, jobs, n_jobs, stop=stop)) as finished:
        for result in finished:
            results.append(result)
            if progress:
                progress(len(results), len(jobs))
    return results


def check_models(n_init: int, longest_fold: int, scoring: Scoring) -> int:
    """Return `n_init`, if that many performance vectors can be kept and scored."""
    models = check_count("n_init", n_init, limit=MAX_INIT)
    check_count("n_init x the rows of a test fold", models * longest_fold, limit=MAX_PREDICTIONS)
    scoring.check_fold(longest_fold, models)
    return models


def _train_and_score(
    job: Job, data: FoldData, networks: int, scoring: Scoring, stop: threading.Event
) -> Trained:
    training_seed, shot_seed = seeds.children(job.seed, 2)
    classes = int(data.train_labels.max()) + 1
    if classes == 1:  # The first folds of a time series, say. There is nothing to learn.
        return Trained(scoring.score(data.test_labels[np.newaxis] == 0, shot_seed), 0.0)
    train: Callable[..., TrainedNetworks] = (
        functools.partial(train_networks, networks=networks, seed=training_seed)
        if job.random_state is None
        else functools.partial(train_like_sklearn, random_state=job.random_state)
    )
    settings = {"classes": classes, "hidden": job.hidden, "training": job.training, "stop": stop}
    try:
        result = train(data.train, data.train_labels, data.test, **settings)
    except InputError as error:
        return Trained(Failure.of(error), np.nan)
    epochs = float(result.epochs.mean())
    if result.diverged.any():
        reason = f"{result.diverged.sum()} of {len(result.diverged)} networks diverged on a fold"
        return Trained(Failure(reason), epochs)
    return Trained(scoring.score(result.predictions == data.test_labels, shot_seed), epochs)
