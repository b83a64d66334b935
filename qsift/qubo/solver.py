"""The one interface and the one result type of all solvers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from qsift.arrays import Bits, Floats
from qsift.errors import InputError, check_count
from qsift.qubo.problem import Qubo
from qsift.qubo.repair import repair
from qsift.seeds import Seed

MAX_SAMPLE_BITS = 10**8


@dataclass(frozen=True, eq=False)
class QuboResult:
    """What a solver found. Build one with `from_samples`."""

    samples: Bits
    """One feasible row for each read or shot, repeats included."""
    energies: Floats
    raw_samples: Bits
    """The same rows before repair."""
    info: Mapping[str, Any]
    """What the solver did, as plain values: its penalty, sweeps, angles and so on."""

    @classmethod
    def from_samples(cls, problem: Qubo, samples: ArrayLike, **info: Any) -> Self:
        """Repair the rows that break the cardinality, and compute every energy afresh."""
        raw = _as_samples(samples, problem.size)
        feasible = repair(problem, raw)
        return cls(feasible, problem.energies(feasible), raw, info)

    @property
    def best(self) -> Bits:
        """The sample of lowest energy."""
        best: Bits = self.samples[self.energies.argmin()]
        return best

    @property
    def energy(self) -> float:
        """The energy of `best`."""
        return float(self.energies.min())

    @property
    def repaired(self) -> int:
        """How many samples broke the cardinality and were repaired."""
        return int((self.samples != self.raw_samples).any(axis=1).sum())


@runtime_checkable
class QuboSolver(Protocol):
    """Anything with this one method can select parents and be compared."""

    def solve(self, problem: Qubo, *, seed: Seed = None) -> QuboResult:
        """Look for the lowest energy. The same seed gives the same result."""
        ...


def is_solver(solver: object) -> bool:
    """A solver's class has a `solve` too, but is no solver."""
    return isinstance(solver, QuboSolver) and not isinstance(solver, type)


def check_is_solver(solver: object) -> None:
    """Refuse what is no `QuboSolver`, such as a solver's class or its name."""
    if not is_solver(solver):
        raise InputError(f"solver must be a solver such as TabuSolver(), not {solver!r}")


def check_reads(reads: int, size: int = 1) -> int:
    """Return `reads` if that many samples of `size` variables are within the limit."""
    return check_count("reads", reads, limit=MAX_SAMPLE_BITS // max(1, size))


def _as_samples(samples: ArrayLike, size: int) -> Bits:
    rows = np.asarray(samples)
    if rows.ndim != 2 or rows.shape[1] != size or len(rows) == 0:
        raise InputError(f"samples must be rows of {size} bits each; the shape is {rows.shape}")
    bits = rows.astype(bool, order="C").view(np.uint8)
    if (bits != rows).any():
        raise InputError("samples must hold only 0 and 1; turn spins s into (s + 1) / 2")
    return bits
