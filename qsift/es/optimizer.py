"""Ask and tell, for callers who evaluate the points themselves."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from qsift import seeds
from qsift.errors import InputError, LimitError, check_count, check_number
from qsift.es.checkpoint import Checkpoint
from qsift.es.driver import Driver
from qsift.es.presets import configure
from qsift.es.result import Result, summarise
from qsift.es.run import Run, Strategy
from qsift.es.selection import Selection
from qsift.es.space import Point, Space, SpaceLike

MAX_STORED_NUMBERS = 10**9
"""The limit on budget x parameters, since a run keeps every point."""


class Optimizer:
    """A run in pycma's form: `while not stop(): points = ask(); tell(points, values)`.

    The arguments are those of `minimize`. The size of a generation may change between asks.
    """

    def __init__(
        self,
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
        checkpoint: str | os.PathLike[str] | None = None,
        name: str | None = None,
    ) -> None:
        self.space = Space(space)
        self.budget = check_count("budget", budget)
        if self.budget * self.space.dimensions > MAX_STORED_NUMBERS:
            raise LimitError(
                f"budget x parameters is past the limit of {MAX_STORED_NUMBERS:,}; lower the budget"
            )
        self.strategy = configure(
            strategy, selection=selection, parents=parents, offspring=offspring
        )
        self._target = None if target is None else check_number("target", target)
        try:
            start = None if x0 is None else self.space.encode(x0)
        except InputError as error:
            raise InputError(f"x0: {error}") from None
        root, stored = seeds.sequence(seed), None
        if checkpoint is not None:
            header = self._describe(root, maximize, name)
            stored = Checkpoint(checkpoint, header)
            root = stored.check(header, any_seed=seed is None)
        run = Run(self.space, self.budget, root, start)
        self.driver = Driver(self.strategy, run, maximize=maximize)
        if stored:
            self.driver.resume(stored)
        self._asked: dict[int, Point] = {}

    def ask(self) -> list[Point]:
        """The points of the open generation that have no value yet, as far as the budget goes."""
        slots = self.driver.open_slots()
        points = self.space.decode(self.driver.points[slots])
        self._asked = dict(zip(slots.tolist(), points, strict=True))
        return points

    def tell(self, points: Iterable[Point], values: Iterable[float]) -> None:
        """Give the values of some or all of the asked points, in any order. NaN is a failure."""
        told = list(points)
        numbers = as_values(values, len(told))
        slots = self._slots_of(told)
        for slot in slots:
            self._asked.pop(slot, None)
        self.driver.fill(slots, numbers)

    def add(self, points: Iterable[Point], values: Iterable[float]) -> None:
        """Give evaluations that were never asked for, such as those of an earlier search.

        They count against the budget. Open points are dropped, and the search starts afresh from
        the best points known.
        """
        unit = [self.space.encode(point) for point in points]
        numbers = as_values(values, len(unit))
        if unit:
            self._asked = {}
            self.driver.add(np.array(unit), numbers)

    def stop(self) -> dict[str, float]:
        """Why the run is over, as {"target": value}, {"budget": n} or {"exhausted": n}; or {}."""
        driver, reasons = self.driver, {}
        if self._target is not None and driver.best_fitness <= driver.sign * self._target:
            reasons["target"] = self._target
        if driver.evaluations >= self.budget:
            reasons["budget"] = self.budget
        elif not len(driver.open_slots()):
            reasons["exhausted"] = driver.evaluations
        return reasons

    @property
    def result(self) -> Result:
        """What has been found so far."""
        return summarise(self.driver, next(iter(self.stop()), None))

    def _describe(
        self, seed: np.random.SeedSequence, maximize: bool, name: str | None
    ) -> dict[str, Any]:
        return {
            "name": str(name or ""),
            "space": self.space.describe(),
            "maximize": bool(maximize),
            "seed": [np.atleast_1d(seed.entropy).tolist(), list(map(int, seed.spawn_key))],  # type: ignore[arg-type]
            "budget": self.budget,
        }

    def _slots_of(self, points: list[Point]) -> list[int]:
        """Match by identity, which survives an objective that edits its argument, else by value."""
        by_identity = {id(point): slot for slot, point in self._asked.items()}
        slots = [by_identity.pop(id(point), -1) for point in points]
        if -1 not in slots:
            return slots
        unmatched = np.setdiff1d(self.driver.open_slots(), slots)
        by_value: dict[bytes, list[int]] = {}
        for slot, point in zip(
            unmatched.tolist(), self.space.decode(self.driver.points[unmatched]), strict=True
        ):
            by_value.setdefault(self.space.encode(point).tobytes(), []).append(slot)
        for position in np.flatnonzero(np.array(slots) == -1):
            waiting = by_value.get(self.space.encode(points[position]).tobytes())
            if not waiting:
                raise InputError(
                    f"{points[position]!r} was not asked for, or has its value already; "
                    "give other evaluations to add()"
                )
            slots[position] = waiting.pop(0)
        return slots


def as_values(values: object, count: int) -> list[float]:
    """`count` objective values as floats. None and text are refused, not read as failures."""
    try:
        array = np.asarray(values if hasattr(values, "__len__") else list(values))  # type: ignore[call-overload]
        if array.size == count and array.dtype.kind in "biufO":
            return [float(value) for value in array.ravel().tolist()]
    except (TypeError, ValueError):
        pass
    raise InputError(f"expected one number for each of {count} point(s), not {values!r:.200}")
