"""Run a strategy on an objective until it stops."""

import math
import os
from collections.abc import Callable
from typing import NamedTuple

from qsift import seeds
from qsift.errors import InputError, check_number
from qsift.es.driver import Driver
from qsift.es.evaluation import Evaluator, Objective
from qsift.es.optimizer import Optimizer
from qsift.es.result import Result, summarise
from qsift.es.run import Strategy
from qsift.es.selection import Selection
from qsift.es.space import Point, SpaceLike


class Status(NamedTuple):
    """What a callback gets. Until an evaluation succeeds, `x` is None and `fun` is NaN."""

    generation: int
    nfev: int
    x: Point | None
    fun: float


def minimize(
    objective: Objective,
    space: SpaceLike,
    *,
    budget: int = 10_000,
    seed: seeds.Seed = None,
    strategy: str | Strategy = "default",
    selection: Selection | None = None,
    parents: int | None = None,
    offspring: int | None = None,
    maximize: bool = False,
    x0: Point | None = None,
    target: float | None = None,
    max_seconds: float | None = None,
    callback: Callable[[Status], object] | None = None,
    vectorized: bool = False,
    n_jobs: int = 1,
    on_error: str = "raise",
    checkpoint: str | os.PathLike[str] | None = None,
    name: str | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Result:
    """Search `space` for the lowest value of `objective`, in at most `budget` evaluations.

    Args:
        objective: Gets an array if `space` is a list of `(low, high)` pairs, and a dict if it is
            a dict of `Real`, `Integer` and `Categorical`. NaN and infinity count as failures.
        strategy: A name from `PRESETS`, or a strategy object. `selection`, `parents` and
            `offspring` replace its own.
        x0: A point to evaluate first.
        target: Stop after the generation that reaches this value.
        max_seconds: Start no evaluation after this time.
        callback: Gets a `Status` after each generation. Returning true stops the run.
        vectorized: The objective gets many points, as an array of rows or a dict of columns.
        n_jobs: Worker processes, or -1 for one on each core. The result does not depend on it.
        on_error: "raise" lets an exception surface, with what had been found as its
            `partial_result`. "skip" counts it as a failure.
        checkpoint: A file that gets each evaluation as it finishes. If it exists, the run resumes.
        name: The objective's name in the checkpoint, which refuses any other. By default its own.
        progress: Called as `progress(evaluations, budget)`.
    """
    seconds = math.inf if max_seconds is None else check_number("max_seconds", max_seconds, above=0)
    evaluator = Evaluator(
        objective, vectorized=vectorized, n_jobs=n_jobs, on_error=on_error, seconds=seconds
    )
    optimizer = Optimizer(
        space,
        budget=budget,
        seed=seed,
        strategy=strategy,
        selection=selection,
        parents=parents,
        offspring=offspring,
        maximize=maximize,
        x0=x0,
        target=target,
        checkpoint=checkpoint,
        name=name or getattr(objective, "name", None) or getattr(objective, "__name__", None),
    )
    driver = optimizer.driver
    try:
        with evaluator:
            while not (stop := next(iter(optimizer.stop()), None)):
                evaluator.evaluate(driver, progress)
                called_off = callback is not None and callback(_status(driver))
                if called_off or evaluator.out_of_time:
                    stop = "callback" if called_off else "time"
                    break
    except BaseException as error:
        found = summarise(driver, None) if driver.best_fitness < math.inf else None
        error.partial_result = found  # type: ignore[attr-defined]
        raise
    if evaluator.first_error and driver.best_fitness == math.inf:
        message = (
            f"all {driver.evaluations} evaluations failed, first with {evaluator.first_error!r}"
        )
        raise InputError(message) from evaluator.first_error
    return summarise(driver, stop)


def _status(driver: Driver) -> Status:
    archive, fitness = driver.run.archive, driver.best_fitness
    if fitness == math.inf:
        return Status(archive.generations, driver.evaluations, None, math.nan)
    if fitness < archive.best_fitness:
        unit = driver.points[driver.fitness == fitness][0]
    else:
        unit = archive.points[archive.best]
    x = driver.run.space.decode(unit[None])[0]
    return Status(archive.generations, driver.evaluations, x, driver.sign * fitness)
