"""The one type of all ready-made objectives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from qsift.arrays import Floats
from qsift.errors import InputError

MAX_DIMENSION = 10_000

Value = TypeVar("Value", float, Floats)


@dataclass(frozen=True, eq=False)
class Problem:
    """An objective with its space. Call it with one point or with many to get their fitness.

    Fitness is always minimised, so an accuracy or a reward comes back negated, and `score`
    turns it back: `es.minimize(problem, problem.space, vectorized=True)` suits every problem.
    """

    name: str
    space: Sequence[Any] | Mapping[str, Any] = field(repr=False)
    scores: Callable[[Floats], Floats] = field(repr=False)
    """From rows of parameter values, in the order of `space`, to a score for each."""
    measure: str = "fitness"
    """What the score is called."""
    higher_is_better: bool = False
    optimum: float | None = None
    """The lowest possible fitness, where it is known."""

    def __call__(self, points: Any) -> Any:
        """A float for one point; an array for a sequence of points or a dict of columns."""
        values = self._as_array(points)
        if values.ndim == 1:
            return float(self.score(self.scores(values[None]))[0])
        return self.score(self.scores(values))

    def score(self, fitness: Value) -> Value:
        """Fitness in the problem's own measure, such as an accuracy."""
        return -fitness if self.higher_is_better else fitness

    def _as_array(self, points: Any) -> Floats:
        size = len(self.space)
        try:
            if isinstance(self.space, Mapping):
                points = _in_order(points, list(self.space))
            values = np.asarray(points, dtype=float)
        except KeyError as missing:
            raise InputError(f"{self.name} needs the parameter {missing}") from None
        except (TypeError, ValueError) as error:
            raise InputError(f"{self.name} takes points of {size} numbers: {error}") from error
        if values.ndim not in (1, 2) or values.shape[-1] != size:
            raise InputError(
                f"{self.name} takes points of {size} numbers, but the shape is {values.shape}"
            )
        return values


def _in_order(points: Any, names: list[str]) -> Any:
    if isinstance(points, Mapping):
        return np.transpose([points[name] for name in names])
    if len(points) and isinstance(points[0], Mapping):
        return [[point[name] for name in names] for point in points]
    return points
