"""Every evaluation of a run, in order."""

import numpy as np

from qsift.arrays import Floats


class Archive:
    """Rows of the unit box with their fitness, grouped into generations."""

    def __init__(self, dimensions: int) -> None:
        self.size = 0
        self.ends: list[int] = []
        """The size after each generation."""
        self.best: int | None = None
        """The row of the lowest fitness, or None while no evaluation has succeeded."""
        self._rows = np.empty((0, dimensions + 1))

    @property
    def generations(self) -> int:
        """How many generations there are."""
        return len(self.ends)

    @property
    def points(self) -> Floats:
        """A row for each evaluation."""
        return self._rows[: self.size, 1:]

    @property
    def fitness(self) -> Floats:
        """Lower is better; infinite where the evaluation failed."""
        return self._rows[: self.size, 0]

    @property
    def best_fitness(self) -> float:
        """The lowest fitness so far."""
        return np.inf if self.best is None else float(self._rows[self.best, 0])

    def add(self, points: Floats, fitness: Floats) -> None:
        """Append one generation."""
        end = self.size + len(points)
        if end > len(self._rows):  # Doubling keeps the cost of each row constant.
            grown = np.empty((2 * end, self._rows.shape[1]))
            grown[: self.size] = self._rows[: self.size]
            self._rows = grown
        self._rows[self.size : end, 0] = fitness
        self._rows[self.size : end, 1:] = points
        fittest = int(fitness.argmin())
        if fitness[fittest] < self.best_fitness:
            self.best = self.size + fittest
        self.size = end
        self.ends.append(end)
