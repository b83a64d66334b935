"""Calls the objective on a generation: in turn, all at once, or in worker processes."""

import contextlib
import itertools
import math
import time
import traceback
from collections.abc import Callable, Iterator
from typing import Any, Self

from qsift.errors import InputError, check_choice, check_count
from qsift.es.driver import Driver
from qsift.es.optimizer import as_values

Objective = Callable[[Any], Any]

Task = tuple[list[int], Any]
"""Slots, and the argument that evaluates them."""
Outcome = tuple[list[int], Any]
"""Slots, and what the objective returned or raised."""


class Evaluator(contextlib.ExitStack):
    """Fills a driver's slots, each as soon as its value is in. Its workers last until exit."""

    def __init__(
        self, objective: Objective, *, vectorized: bool, n_jobs: int, on_error: str, seconds: float
    ) -> None:
        super().__init__()
        if not callable(objective):
            raise InputError(f"objective must be a function, not {objective!r}")
        self.first_error: Exception | None = None
        self._objective = objective
        self._vectorized = vectorized
        self._workers = -1 if n_jobs == -1 else check_count("n_jobs", n_jobs, limit=1024)
        self._skips = check_choice("on_error", on_error, ["raise", "skip"]) == "skip"
        self._deadline = time.monotonic() + seconds
        self._parallel: Any = None
        self._failing = False

    def __enter__(self) -> Self:
        if self._workers != 1:
            import joblib

            self._workers = joblib.effective_n_jobs(self._workers)
            parallel = joblib.Parallel(
                self._workers, return_as="generator_unordered", pre_dispatch="n_jobs", batch_size=1
            )
            self._parallel = self.enter_context(parallel)
        return self

    @property
    def out_of_time(self) -> bool:
        """Whether the deadline has passed."""
        return time.monotonic() >= self._deadline

    def evaluate(self, driver: Driver, progress: Callable[[int, int], object] | None) -> None:
        """Evaluate the open generation. An error or the deadline lets started calls finish."""
        failure = None
        for slots, outcome in self._outcomes(self._tasks(driver)):
            if isinstance(outcome, Exception):
                self.first_error = self.first_error or outcome
                if not self._skips:
                    failure, self._failing = failure or outcome, True
                    continue
                outcome = [math.nan] * len(slots)
            elif self._vectorized:
                outcome = as_values(outcome, len(slots))
            else:
                outcome = [outcome] if isinstance(outcome, float) else as_values([outcome], 1)
            driver.fill(slots, outcome)
            if progress:
                progress(driver.evaluations, driver.run.budget)
        if failure:
            raise failure

    def _tasks(self, driver: Driver) -> Iterator[Task]:
        slots, space = driver.open_slots().tolist(), driver.run.space
        if self._vectorized:
            size = math.ceil(len(slots) / self._workers)
            shares = [slots[start : start + size] for start in range(0, len(slots), size)]
            tasks = [(share, space.decode_batch(driver.points[share])) for share in shares]
        else:
            points = space.decode(driver.points[slots])
            tasks = [([slot], point) for slot, point in zip(slots, points, strict=True)]
        # The first always starts, so that even the shortest time limit gives a result.
        rest = itertools.takewhile(lambda _: not (self._failing or self.out_of_time), tasks[1:])
        return itertools.chain(tasks[:1], rest)

    def _outcomes(self, tasks: Iterator[Task]) -> Iterator[Outcome]:
        if self._parallel is None:
            return (_call(self._objective, *task) for task in tasks)
        import joblib

        call = joblib.delayed(_call_in_worker)
        outcomes: Iterator[Outcome] = self._parallel(call(self._objective, *task) for task in tasks)
        return outcomes


def _call(objective: Objective, slots: list[int], argument: Any) -> Outcome:
    """Return the error instead of raising it, which would make joblib drop finished work."""
    try:
        return slots, objective(argument)
    except Exception as error:
        return slots, error


def _call_in_worker(objective: Objective, slots: list[int], argument: Any) -> Outcome:
    slots, outcome = _call(objective, slots, argument)
    if isinstance(outcome, Exception):  # Pickling loses the traceback.
        outcome.add_note("In the worker:\n" + "".join(traceback.format_tb(outcome.__traceback__)))
    return slots, outcome
