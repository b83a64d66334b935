"""One fold's performance vectors, stored in a memory and probed with "every row right"."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qsift import seeds
from qsift.arrays import Floats
from qsift.errors import InputError, LimitError, check_choice, check_count, check_number
from qsift.pqm.memory import Memory

METHODS = ("formula", "shots", "circuit")
MAX_CONTROLS = 10_000
MAX_SHOTS = 10**12


@dataclass(frozen=True)
class FoldScore:
    """How the models of one candidate did on one fold."""

    accuracy: float
    distribution: Floats
    """P(y = 0), ..., P(y = controls)."""
    worst_error: float
    """The largest share of rows that one model got wrong."""

    @property
    def expected_ones(self) -> float:
        return float(self.distribution @ np.arange(len(self.distribution)))


@dataclass(frozen=True)
class Failure:
    """Why a candidate has no score on a fold."""

    reason: str
    error: Exception | None = None

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        # The traceback would keep a copy of the fold alive for every fit that failed.
        return cls(f"{type(error).__name__}: {error}", error.with_traceback(None))


@dataclass(frozen=True)
class Scoring:
    """How the memory is read. The fields are those of `select_architecture`."""

    method: str = "formula"
    controls: int = 100
    scale: float = 1.0
    shots: int = 1000

    def __post_init__(self) -> None:
        check_choice("scoring method", self.method, METHODS)
        check_count("controls", self.controls, limit=MAX_CONTROLS)
        check_number("scale", self.scale, above=0)
        check_count("shots", self.shots, limit=MAX_SHOTS)

    def check_fold(self, rows: int, models: int) -> None:
        """Refuse, before anything is trained, a memory that the method cannot read."""
        if self.method != "circuit":
            return
        from qsift.crosscheck.from_gates import check_gate_limits

        try:
            check_gate_limits(min(models, 2 ** min(rows, 30)), rows)
        except LimitError as error:
            raise LimitError(
                f"a test fold of {rows:,} rows with {models:,} models is too large for the gate "
                f"circuit ({error}). Use more folds, a lower n_init, or the method 'formula'"
            ) from error

    def check_unwrapped(self, worst_error: float) -> None:
        """Refuse scores in which a worse model would look better."""
        if worst_error > self.scale:
            raise InputError(
                f"at scale {self.scale:g} the score wraps round and favours the worst models: "
                f"one got {worst_error:.1%} of a fold wrong. "
                f"Use a scale of at least {np.ceil(worst_error * 1000) / 1000:g}"
            )

    def score(self, correct: NDArray[np.bool_], seed: seeds.Seed = None) -> FoldScore:
        """Score performance vectors: one row a model, true where it got a test row right."""
        memory = Memory(correct)
        probe = np.ones(memory.bits, np.uint8)
        if self.method == "circuit":
            from qsift.crosscheck.from_gates import gate_distribution as read
        else:
            from qsift.pqm import distribution as read
        distribution = read(memory, probe, self.controls, scale=self.scale)
        if self.method == "shots":
            rng = seeds.generator(seed)
            distribution = (
                rng.multinomial(self.shots, distribution / distribution.sum()) / self.shots
            )
        errors = np.count_nonzero(~correct, axis=1) / memory.bits
        return FoldScore(1 - float(errors.mean()), distribution, float(errors.max()))


def pqm_scorer(estimator: Any, X: Any, y: Any, *, controls: int = 100, scale: float = 1.0) -> float:
    """A scikit-learn scorer: minus E(X) of a fitted classifier, so that higher is better.

    Pass it as `scoring=pqm_scorer`, and set the options with `functools.partial`.
    """
    scoring = Scoring(controls=controls, scale=scale)
    score = scoring.score((np.ravel(estimator.predict(X)) == np.ravel(y))[np.newaxis])
    scoring.check_unwrapped(score.worst_error)
    return -score.expected_ones
