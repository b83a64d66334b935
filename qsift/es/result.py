"""What a run found, and how it went. Values have the objective's own sign."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from qsift.arrays import Floats, Indices
from qsift.errors import InputError
from qsift.es.driver import Driver
from qsift.es.optima import distinct_optima
from qsift.es.run import Population, SelectionRecord
from qsift.es.space import Point, Space

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class History:
    """Every evaluation in order, with a summary of each generation and of each selection."""

    space: Space
    unit: Floats
    """Each evaluation's row of the unit box."""
    values: Floats
    """Each evaluation's value, NaN where it failed."""
    evaluations: Indices
    """The number of evaluations at the end of each generation."""
    best: Floats
    """The best value so far at the end of each generation."""
    selections: tuple[SelectionRecord, ...]

    @cached_property
    def points(self) -> list[Point]:
        """Each evaluation's point, as the objective got it."""
        return self.space.decode(self.unit)

    @cached_property
    def diversity(self) -> Floats:
        """Each generation's root mean variance over the coordinates; 0.29 for uniform points."""
        generations = np.split(self.space.snap(self.unit), self.evaluations[:-1])
        variances = np.array([points.var(axis=0).sum() for points in generations])
        diversity: Floats = np.sqrt(variances / max(1, self.space.dimensions))
        return diversity

    @property
    def differing_share(self) -> float:
        """The share of real choices in which other parents than the fittest were selected."""
        choices = [each.differs for each in self.selections if len(each.ranks) < each.candidates]
        return float(np.mean(choices)) if choices else 0.0

    def to_frame(self) -> "pd.DataFrame":
        """A row for each generation. The last three columns are empty if no selection followed."""
        import pandas as pd

        frame = pd.DataFrame(
            {"evaluations": self.evaluations, "best": self.best, "diversity": self.diversity},
            index=pd.RangeIndex(1, len(self.best) + 1, name="generation"),
        )
        selections = pd.DataFrame.from_dict(
            {
                each.generation: (each.candidates, len(each.ranks), each.differs)
                for each in self.selections
            },
            orient="index",
            columns=["candidates", "selected", "differs"],
        )
        return frame.join(selections.convert_dtypes())

    def __repr__(self) -> str:
        return f"<History of {len(self.values)} evaluations in {len(self.best)} generations>"


@dataclass(frozen=True, eq=False)
class Result:
    """The best point of a run, with its last parents and the distinct optima that it found."""

    x: Point
    fun: float
    nfev: int
    failures: int
    """How many evaluations gave NaN or infinity, or raised and were skipped."""
    stop: str | None
    """"budget", "target", "time", "callback" or "exhausted"; None if the run could go on."""
    history: History
    _parents: Population = field(repr=False)
    _candidates: Population = field(repr=False)
    _sign: float = field(repr=False)

    @property
    def parents(self) -> Point:
        """The last parents, best first: an array of rows, or a list of dicts.

        If `x` is better than all of them, it takes the place of the worst.
        """
        return self._decode(self._parents)

    @property
    def parent_values(self) -> Floats:
        """The value of each of `parents`."""
        return self._sign * self._parents.fitness

    @property
    def optima(self) -> Point:
        """`x`, then every other point where the search converged, best first."""
        return self._decode(self._optima)

    @property
    def optimum_values(self) -> Floats:
        """The value of each of `optima`."""
        return self._sign * self._optima.fitness

    @cached_property
    def _optima(self) -> Population:
        history = self.history
        fitness = np.nan_to_num(self._sign * history.values, nan=np.inf)
        return distinct_optima(history.space, self._candidates, history.unit, fitness)

    def _decode(self, population: Population) -> Point:
        points = self.history.space.decode(population.points)
        return np.array(points) if isinstance(self.x, np.ndarray) else points


def summarise(driver: Driver, stop: str | None) -> Result:
    """The result so far, the finished part of the open generation included."""
    run, sign = driver.run, driver.sign
    filled = ~np.isnan(driver.fitness)
    unit = np.concatenate([run.archive.points, driver.points[filled]])
    fitness = np.concatenate([run.archive.fitness, driver.fitness[filled]])
    failures = int(np.isinf(fitness).sum())
    if failures == len(fitness):
        raise InputError(
            f"all {failures} evaluations failed or gave NaN or infinity; check the objective"
            if failures
            else "there is no result yet: nothing has been evaluated"
        )
    ends = np.array(run.archive.ends + [len(fitness)] * bool(filled.any()))
    running_best = np.minimum.accumulate(fitness)[ends - 1]
    values, best_values = (np.where(np.isinf(f), np.nan, sign * f) for f in (fitness, running_best))
    history = History(run.space, unit, values, ends, best_values, tuple(run.selections))

    row = int(fitness.argmin())
    best = Population(unit[[row]], fitness[[row]], np.zeros(1))
    parents = run.parents or best
    if best.fitness[0] < parents.fitness[0]:
        parents = best.join(parents).take(slice(len(parents.fitness)))
    candidates = best.join(parents, *run.refined)
    x = run.space.decode(best.points)[0]
    return Result(
        x, float(values[row]), len(fitness), failures, stop, history, parents, candidates, sign
    )
