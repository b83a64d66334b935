"""A problem rounded to whole numbers, which is what the local searches work on.

Whole numbers keep the running fields and energy exact, however long a search runs. The coarse
grid (16-bit couplings, 32-bit fields) is several times faster than the fine one (64 bits).
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from qsift.arrays import Floats
from qsift.compiled import kernel
from qsift.qubo._scan import LANES
from qsift.qubo.problem import Qubo

Wholes: TypeAlias = NDArray[Any]
"""An array in one of the integer types of a grid."""

# What the coarse grid's couplings and fields and the fine grid's energies may use. The spare
# bits are for the noise of annealing.
_COUPLING_BITS, _FIELD_BITS, _ENERGY_BITS = 15, 28, 59


class Grid(NamedTuple):
    """Up to a constant, E / unit = linear @ x + step * x @ rows @ x / 2.

    The arrays are padded with zeros to whole vectors.
    """

    linear: Wholes
    rows: Wholes
    step: int
    unit: float

    @property
    def mask(self) -> int:
        """The low bits that can hold the index of any variable. A scan is blind to them."""
        return (1 << len(self.rows).bit_length()) - 1

    @property
    def blur(self) -> float:
        """Energies closer than this may be in the wrong order, or too alike for a scan.

        A swap sums one rounded coupling for each variable, each off by up to half a step.
        """
        return math.sqrt(len(self.rows)) * (self.step / 2 + 12)

    def is_exact(self, problem: Qubo) -> bool:
        """Whether the grid and the scan lose nothing, as is usual with integer coefficients."""
        quantum = 2 * self.unit * max(self.step, self.mask + 1)  # Centring can halve a term.
        return np.array_equal(np.rint(problem.matrix / quantum) * quantum, problem.matrix)


def coarse_grid(problem: Qubo) -> Grid:
    """The fast grid. It suits most problems, and its `blur` shows when it does not."""
    size, ones = problem.size, problem.cardinality
    linear, rows = _blank(size, np.int32, np.int16)
    terms = size if ones is None else ones + 1
    step, unit = _round(problem.matrix, problem.couplings, ones is not None, terms, linear, rows)
    return Grid(linear, rows, step, unit)


def fine_grid(problem: Qubo) -> Grid:
    """The grid with about the precision of floating point."""
    total = np.abs(problem.linear).sum() + np.abs(problem.couplings).sum()
    bits = _ENERGY_BITS - math.frexp(total)[1]
    linear, rows = _blank(problem.size, np.int64, np.int64)
    np.rint(np.ldexp(problem.linear, bits), out=linear[: problem.size], casting="unsafe")
    np.rint(np.ldexp(problem.couplings, bits), out=rows[:, : problem.size], casting="unsafe")
    return Grid(linear, rows, 1, math.ldexp(1.0, -bits))


def _blank(size: int, field_type: type, coupling_type: type) -> tuple[Wholes, Wholes]:
    width = -(-size // LANES) * LANES
    return np.zeros(width, dtype=field_type), np.zeros((size, width), dtype=coupling_type)


@kernel()
def _round(
    matrix: Floats, couplings: Floats, centre: bool, terms: int, linear: Wholes, rows: Wholes
) -> tuple[int, float]:
    """Fill the grid, with room for a field to sum `terms` couplings. Return its step and unit.

    Under a cardinality a constant in all couplings or in all linear terms changes nothing, so
    `centre` takes it out.
    """
    size = len(matrix)
    low, high = _extremes(couplings)
    least = most = matrix[0, 0]
    for variable in range(size):
        least, most = min(least, matrix[variable, variable]), max(most, matrix[variable, variable])
    middle, linear_middle = centre * (low + high) / 2, centre * (least + most) / 2
    largest = max(high - middle, middle - low)
    largest_field = max(most - linear_middle, linear_middle - least) + terms * largest
    field_scale = _scale_within(largest_field, _FIELD_BITS)
    scale = min(field_scale, _scale_within(1.001 * largest, _COUPLING_BITS))  # It may round up.
    for variable in range(size):
        linear[variable] = np.rint((matrix[variable, variable] - linear_middle) * field_scale)
        for other in range(size):
            rows[variable, other] = np.int32(np.rint((couplings[variable, other] - middle) * scale))
        rows[variable, variable] = 0
    return int(field_scale / scale), 1 / field_scale


@kernel(inline="always")
def _scale_within(value: float, bits: int) -> float:
    """The power of two that takes `value` to just under 2^bits. It keeps integers whole."""
    return math.ldexp(1.0, min(bits - math.frexp(value)[1], 1000) if value else 1000)


@kernel(inline="always")
def _extremes(couplings: Floats) -> tuple[float, float]:
    """The lowest and highest entry, or 0. Comparing floats by their bits vectorises."""
    bits = couplings.reshape(-1).view(np.int64)
    lowest, highest = np.uint64(1 << 63), 0
    for index in range(len(bits)):
        lowest, highest = max(lowest, np.uint64(bits[index])), max(highest, bits[index])
    return np.uint64(lowest).view(np.float64), np.int64(highest).view(np.float64)
