"""What a QUBO file holds."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from qsift.arrays import Bits
from qsift.qubo.problem import Qubo


@dataclass(frozen=True)
class QuboFile:
    """A problem to minimise, and what it takes to state a solution in the file's own terms."""

    problem: Qubo
    labels: Sequence[Hashable]
    """The file's name or number for each variable."""
    format: str
    maximize: bool = False
    """Whether the file's objective is a maximum. `problem` is then its negative."""
    spin: bool = False
    """Whether the file's variables are spins, with a 1 standing for +1 and a 0 for -1."""

    def value(self, energy: float) -> float:
        """The file's objective at a state with this energy."""
        return 0.0 - energy if self.maximize else energy

    def selected(self, sample: Bits) -> list[Hashable]:
        """The labels of the variables that are 1."""
        return [self.labels[index] for index in np.flatnonzero(sample).tolist()]

    def maximized(self) -> Self:
        """The same objective, to be maximised."""
        if self.maximize:
            return self
        given = self.problem
        negative = Qubo(-given.matrix, offset=-given.offset, cardinality=given.cardinality)
        return replace(self, problem=negative, maximize=True)

    def choosing(self, cardinality: int) -> Self:
        """The same objective, with exactly this many variables at 1."""
        problem = Qubo(self.problem.matrix, offset=self.problem.offset, cardinality=cardinality)
        return replace(self, problem=problem)
