"""Feeds a strategy its evaluations, one generation at a time, and replays checkpoints."""

import math
import warnings
from collections.abc import Sequence

import numpy as np

from qsift.arrays import Floats, Indices
from qsift.errors import InputError
from qsift.es.checkpoint import Checkpoint, Event
from qsift.es.repeats import without_repeats
from qsift.es.run import Run, Search, Strategy


class Driver:
    """Holds the open generation. Its rows are slots, which may be filled in any order."""

    def __init__(self, strategy: Strategy, run: Run, *, maximize: bool) -> None:
        self.run = run
        self.sign = -1.0 if maximize else 1.0
        """Fitness is this times the objective's value."""
        self.points = np.empty((0, run.space.dimensions))
        """The open generation."""
        self.fitness = np.empty(0)
        """NaN in each slot that is still open."""
        self._open = 0
        self._strategy = strategy
        self._search: Search[None] | None = None
        self._checkpoint: Checkpoint | None = None

    @property
    def evaluations(self) -> int:
        """How many evaluations have finished."""
        return self.run.archive.size + len(self.points) - self._open

    @property
    def best_fitness(self) -> float:
        """The lowest fitness so far, in the open generation too."""
        return float(np.fmin.reduce(self.fitness, initial=self.run.archive.best_fitness))

    def open_slots(self) -> Indices:
        """The slots still to be evaluated, as far as the budget goes."""
        if self._search is None:
            self._begin()
        allowed = max(0, self.run.budget - self.evaluations)
        return np.flatnonzero(np.isnan(self.fitness))[:allowed]

    def fill(self, slots: Sequence[int], values: Sequence[float]) -> None:
        """Record the objective's values. Filling the last slot opens the next generation."""
        if self._checkpoint:
            units = self.points[list(slots)].tolist()
            self._checkpoint.append(map(_evaluation, slots, units, values))
        for slot, value in zip(slots, values, strict=True):
            self.fitness[slot] = self._as_fitness(value)
        self._open -= len(slots)
        if len(slots) and not self._open:
            fitness = self.fitness
            self._close_generation()
            self._advance(fitness)

    def add(self, points: Floats, values: Sequence[float]) -> None:
        """Record evaluations that were not asked for, and search on from the best known."""
        events = [_evaluation(None, *pair) for pair in zip(points.tolist(), values, strict=True)]
        self._write([*events, {"restart": True}])
        self._restart(events)

    def resume(self, checkpoint: Checkpoint) -> None:
        """Replay the checkpoint's events, and write to it from now on."""
        budget, self.run.budget = self.run.budget, checkpoint.header["budget"]
        unasked: list[Event] = []
        for event in checkpoint.events():
            if "budget" in event:
                self.run.budget = event["budget"]
            elif "restart" in event:
                self._restart(unasked)
                unasked = []
            elif len(event["unit"]) != self.run.space.dimensions:
                raise InputError(f"{checkpoint.path} holds a point of the wrong length")
            elif unasked or not self._is_asked(event):
                unasked.append(event)
            else:
                self.fill([event["slot"]], [_value(event)])
        self._checkpoint = checkpoint
        if unasked:
            warnings.warn(
                f"{checkpoint.path} was written with another strategy, start point, machine or "
                "release. All its evaluations are kept, and the search goes on from the best.",
                stacklevel=3,
            )
            self._write([{"restart": True}])
            self._restart(unasked)
        if budget != self.run.budget:
            self._write([{"budget": budget}])
            self.run.budget = budget

    def _is_asked(self, event: Event) -> bool:
        slot = event["slot"]
        if slot is not None and self._search is None:
            self._begin()
        is_open = slot in range(len(self.points)) and math.isnan(self.fitness[slot])
        return is_open and self.points[slot].tolist() == event["unit"]

    def _restart(self, unasked: list[Event]) -> None:
        self._close_generation()
        if unasked:
            fitness = np.array([self._as_fitness(_value(event)) for event in unasked])
            self.run.archive.add(np.array([event["unit"] for event in unasked]), fitness)
        self._search = None

    def _begin(self) -> None:
        self.run.reseed()
        space = self.run.space
        search = self._strategy.search(self.run) if space.dimensions else _only_point()
        self._search = without_repeats(search, self.run) if space.has_repeats else search
        self._advance(None)

    def _advance(self, fitness: Floats | None) -> None:
        # If the strategy raises or is interrupted it is dead, and the next ask begins a new one.
        search, self._search = self._search, None
        assert search is not None
        try:
            with np.errstate(all="ignore"):  # Strategies compute with infinite fitness.
                points = next(search) if fitness is None else search.send(fitness)
        except StopIteration:
            self._search = search
            return
        if not (len(points) and np.abs(points - 0.5).max(initial=0) <= 0.5):
            raise InputError("the strategy proposed no points, NaN, or points outside the unit box")
        self.points, self.fitness = points, np.full(len(points), np.nan)
        self._open, self._search = len(points), search

    def _close_generation(self) -> None:
        if self._open < len(self.points):
            filled = ~np.isnan(self.fitness) if self._open else slice(None)
            self.run.archive.add(self.points[filled], self.fitness[filled])
        self.points, self.fitness, self._open = self.points[:0], self.fitness[:0], 0

    def _as_fitness(self, value: float) -> float:
        return self.sign * value if math.isfinite(value) else math.inf

    def _write(self, events: list[Event]) -> None:
        if self._checkpoint:
            self._checkpoint.append(events)


def _only_point() -> Search[None]:
    while True:
        yield np.empty((1, 0))


def _evaluation(slot: int | None, unit: list[float], value: float) -> Event:
    return {"slot": slot, "unit": unit, "value": value if math.isfinite(value) else None}


def _value(event: Event) -> float:
    return math.nan if event["value"] is None else float(event["value"])
