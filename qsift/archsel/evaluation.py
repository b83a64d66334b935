"""Score scikit-learn candidates on folds: compiled where that is the same, else through joblib."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.utils import _safe_indexing, check_array, get_tags
from sklearn.utils.parallel import Parallel, delayed

from qsift import seeds
from qsift.archsel.candidates import Candidate
from qsift.archsel.folds import Fold
from qsift.archsel.networks import FoldData, Job, run_jobs
from qsift.archsel.scoring import Failure, FoldScore, Scoring
from qsift.arrays import Indices
from qsift.sklearn_support import fit_quietly

_LARGEST_DENSIFIED = 20_000_000


@dataclass(frozen=True)
class Result:
    """One candidate on one fold."""

    outcome: FoldScore | Failure
    compiled: bool = False
    inputs: int = 0
    """The number of features that reached the classifier."""


Cell = tuple[int, int]
"""(candidate, fold)"""


@dataclass(frozen=True)
class Evaluation:
    """The data and the settings that all candidates share."""

    X: Any
    y: np.ndarray
    codes: Indices
    folds: list[Fold]
    scoring: Scoring
    networks: int
    """Initialisations of an `MLPClassifier`."""
    others: int
    """Initialisations of any other random classifier."""
    seed: np.random.SeedSequence

    def run(self, candidates: Sequence[Candidate], n_jobs: int | None) -> list[list[Result]]:
        """`results[candidate][fold]`."""
        indices, folds = range(len(candidates)), range(len(self.folds))
        done = dict(self._run_compiled(candidates, n_jobs))
        if left := [cell for cell in product(indices, folds) if cell not in done]:
            tasks = (delayed(self._run_sklearn)(candidates[index], fold) for index, fold in left)
            done.update(zip(left, Parallel(n_jobs)(tasks), strict=True))
        return [[done[index, fold] for fold in folds] for index in indices]

    def _run_compiled(
        self, candidates: Sequence[Candidate], n_jobs: int | None
    ) -> Iterator[tuple[Cell, Result]]:
        planned = sorted(self._plan(candidates), key=lambda entry: entry[1].fold)
        inputs: dict[Cell, int] = {}

        def prepare(key: Cell) -> FoldData | Failure:
            data = self._fold_data(candidates[key[0]], key[1])
            inputs[key] = data.train.shape[1] if isinstance(data, FoldData) else 0
            return data

        if not planned:
            return
        jobs = [job for _, job in planned]
        runs = run_jobs(jobs, prepare, networks=self.networks, scoring=self.scoring, n_jobs=n_jobs)
        for (cell, job), (outcome, _) in zip(planned, runs, strict=True):
            # What raised goes to scikit-learn, which may cope, and otherwise words the error.
            if isinstance(outcome, FoldScore) or outcome.error is None:
                yield cell, Result(outcome, compiled=True, inputs=inputs[job.fold])

    def _plan(self, candidates: Sequence[Candidate]) -> Iterator[tuple[Cell, Job]]:
        """The compiled trainer's jobs. Candidates with one head share their data."""
        first_with_head: dict[Hashable, int] = {}
        for index, candidate in enumerate(candidates):
            if not (hidden := candidate.hidden) or not (training := candidate.training):
                continue
            head = first_with_head.setdefault(candidate.head_key, index)
            state = candidate.final.random_state if self._fits(candidate) == 1 else None
            for fold in range(len(self.folds)):
                seed = seeds.child(self.seed, fold, *hidden)
                yield (index, fold), Job((head, fold), hidden, training, seed, state)

    def _fits(self, candidate: Candidate) -> int:
        if not candidate.reseeded:
            return 1
        return self.networks if candidate.hidden else self.others

    def _fold_data(self, candidate: Candidate, fold: int) -> FoldData | Failure:
        try:
            train, test = map(_as_dense_numbers, self._transformed(candidate, fold))
        except Exception as error:
            return Failure.of(error)
        rows = self.folds[fold]
        return FoldData.of(train, self.codes[rows.train], test, self.codes[rows.test])

    def _run_sklearn(self, candidate: Candidate, fold: int) -> Result:
        rows = self.folds[fold]
        fit_seed, shot_seed = seeds.children(seeds.child(self.seed, fold), 2)
        try:
            train, test = self._transformed(candidate, fold)
            correct = []
            for model in self._initialisations(candidate, fit_seed):
                fit_quietly(model, train, self.y[rows.train])
                correct.append(np.ravel(model.predict(test)) == self.y[rows.test])
        except Exception as error:  # One bad candidate must not end the search.
            return Result(Failure.of(error))
        score = self.scoring.score(np.array(correct), shot_seed)
        return Result(score, inputs=getattr(model, "n_features_in_", 0))

    def _initialisations(self, candidate: Candidate, seed: seeds.Seed) -> Iterator[Any]:
        count, keys = self._fits(candidate), candidate.reseeded
        if count == 1:
            yield clone(candidate.final)
            return
        for child in seeds.children(seed, count):
            yield clone(candidate.final).set_params(**dict.fromkeys(keys, seeds.integer(child)))

    def _transformed(self, candidate: Candidate, fold: int) -> tuple[Any, Any]:
        """The training and test rows, after a head that has seen only the training rows."""
        rows = self.folds[fold]
        train, test = (_safe_indexing(self.X, part) for part in rows)
        if get_tags(candidate.estimator).input_tags.pairwise:  # A column stands for a row.
            train, test = (_safe_indexing(part, rows.train, axis=1) for part in (train, test))
        if candidate.head is None:
            return train, test
        head = clone(candidate.head)
        return head.fit_transform(train, self.y[rows.train]), head.transform(test)


def _as_dense_numbers(inputs: Any) -> Any:
    if sparse.issparse(inputs) and inputs.shape[0] * inputs.shape[1] <= _LARGEST_DENSIFIED:
        inputs = inputs.toarray()
    with np.errstate(over="ignore"):
        return check_array(inputs, dtype=np.float32)
