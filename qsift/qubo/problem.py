"""The problem that every solver takes."""

from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from qsift.arrays import Floats
from qsift.errors import InputError, check_count, check_number

MAX_VARIABLES = 20_000
MAX_COEFFICIENT = 1e290  # Sums and penalties of these stay finite.


class Qubo:
    """Minimise `x @ matrix @ x + offset` over 0/1 vectors x, for any square matrix.

    `cardinality` is a hard constraint: exactly that many entries of x are 1.
    """

    def __init__(
        self, matrix: ArrayLike, *, offset: float = 0.0, cardinality: int | None = None
    ) -> None:
        self.matrix = _as_square(matrix)
        self.offset = check_number("offset", offset)
        self.cardinality = None
        if cardinality is not None:
            self.cardinality = check_count("cardinality", cardinality, minimum=0)
            if self.cardinality > self.size:
                raise InputError(
                    f"cardinality is {cardinality}, but there are only {self.size} variables"
                )

    @classmethod
    def from_terms(
        cls,
        linear: Floats,
        couplings: Floats,
        *,
        offset: float = 0.0,
        cardinality: int | None = None,
    ) -> Self:
        """The problem with these `linear` and `couplings`, whose diagonal is ignored."""
        matrix = couplings / 2
        np.fill_diagonal(matrix, linear)
        return cls(matrix, offset=offset, cardinality=cardinality)

    @property
    def size(self) -> int:
        """The number of variables."""
        return len(self.matrix)

    @property
    def linear(self) -> Floats:
        """The energy of each variable alone."""
        return self.matrix.diagonal().copy()

    @cached_property
    def couplings(self) -> Floats:
        """Symmetric with a zero diagonal: E = linear @ x + x @ couplings @ x / 2 + offset."""
        couplings = self.matrix + self.matrix.T
        np.fill_diagonal(couplings, 0.0)
        couplings.flags.writeable = False
        return couplings

    def energies(self, samples: ArrayLike) -> Floats:
        """The energy of each row of a 0/1 array, feasible or not."""
        rows = as_floats("samples", samples)
        if rows.ndim != 2 or rows.shape[1] != self.size:
            raise InputError(f"each sample must have {self.size} bits; the shape is {rows.shape}")
        energies: Floats = np.vecdot(rows @ self.matrix, rows) + self.offset
        return energies

    def energy(self, sample: ArrayLike) -> float:
        """The energy of one 0/1 vector."""
        return float(self.energies(np.asarray(sample)[None])[0])

    def __repr__(self) -> str:
        return f"<Qubo of {self.size} variables, cardinality={self.cardinality}>"


def as_floats(name: str, values: ArrayLike) -> Floats:
    """`values` as an array of real numbers."""
    try:
        array = np.asarray(values)
        if array.dtype.kind == "c":
            raise TypeError("it holds complex ones")
        return array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be a dense array of real numbers: {error}") from error


def _as_square(matrix: ArrayLike) -> Floats:
    values = as_floats("matrix", matrix)
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        raise InputError(f"matrix must be square, but its shape is {values.shape}")
    check_count("the number of variables", len(values), minimum=0, limit=MAX_VARIABLES)
    if not -MAX_COEFFICIENT <= values.min(initial=0) <= values.max(initial=0) <= MAX_COEFFICIENT:
        row, column = np.argwhere(~(np.abs(values) <= MAX_COEFFICIENT))[0]
        raise InputError(
            f"matrix[{row}, {column}] is {values[row, column]}; "
            f"it must be finite and at most {MAX_COEFFICIENT:g} in size"
        )
    square = values.copy(order="C")
    square.flags.writeable = False
    return square
