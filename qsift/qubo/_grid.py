"""A problem rounded to whole numbers, which is what the local searches work on.

Whole numbers make the running fields and energy exact, however long a search runs. The coarse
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
_COUPLING_BITS, _FIELD_BITS, _ENERGY_BITS = 14, 28, 59


class Grid(NamedTuple):
    """Up to a constant, E = linear @ x + step * x @ rows @ x / 2."""

    linear: Wholes
    rows: Wholes
    step: int
    mask: int
    """The low bits that can hold the index of any variable."""
    blur: float
    """Two energies that are closer than this may have been put in the wrong order by rounding."""


def coarse_grid(problem: Qubo) -> Grid:
    """The fast grid. It suits most problems, and its `blur` shows when it does not."""
    size, ones = problem.size, problem.cardinality
    fields, rows = _blank(size, np.int32, np.int16)
    terms = size if ones is None else ones + 1
    step, divisor = _round(problem.matrix, problem.couplings, ones is not None, terms, fields, rows)
    # A swap changes `size` rounded terms, and a scan is blind to the bits of the mask.
    mask = _index_mask(size)
    return Grid(
        fields, rows, step, mask, 0.0 if divisor > mask else 2 * math.sqrt(size) * (step + 6)
    )


def fine_grid(problem: Qubo) -> Grid:
    """The grid with about the precision of floating point."""
    size, linear, couplings = problem.size, problem.linear, problem.couplings
    bits = _ENERGY_BITS - math.frexp(np.abs(linear).sum() + np.abs(couplings).sum())[1]
    fields, rows = _blank(size, np.int64, np.int64)
    np.rint(np.ldexp(linear, bits), out=fields[:size], casting="unsafe")
    np.rint(np.ldexp(couplings, bits), out=rows[:, :size], casting="unsafe")
    return Grid(fields, rows, 1, _index_mask(size), 0.0)


def _index_mask(size: int) -> int:
    return (1 << size.bit_length()) - 1


def _blank(size: int, field_type: type, coupling_type: type) -> tuple[Wholes, Wholes]:
    width = -(-size // LANES) * LANES  # Padded with zeros to whole vectors.
    return np.zeros(width, dtype=field_type), np.zeros((size, width), dtype=coupling_type)


@kernel()
def _bits_to_spare(value: float, bits: int) -> int:
    """How often `value` can be doubled and stay below 2^bits. Doubling keeps integers whole."""
    return min(bits - math.frexp(value)[1], 1000) if value else 1000


@kernel()
def _extremes(couplings: Floats) -> tuple[float, float]:
    """The lowest and highest entry, or 0. Floats are compared by their bits, which vectorises."""
    bits = couplings.reshape(-1).view(np.int64)
    most_negative, most_positive = np.uint64(1 << 63), 0
    for index in range(len(bits)):
        most_negative = max(most_negative, np.uint64(bits[index]))
        most_positive = max(most_positive, bits[index])
    return np.uint64(most_negative).view(np.float64), np.int64(most_positive).view(np.float64)


@kernel()
def _round(
    matrix: Floats, couplings: Floats, centre: bool, terms: int, fields: Wholes, rows: Wholes
) -> tuple[int, int]:
    """Fill `fields` and `rows`, leaving room for a field to sum `terms` couplings.

    Return the step, and the power of two that divides all terms, or 0 if any was rounded.
    Under a cardinality a constant in all couplings or all linear terms changes nothing, so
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
    field_bits = _bits_to_spare(largest_field, _FIELD_BITS)
    coupling_bits = min(field_bits, _bits_to_spare(largest, _COUPLING_BITS))
    scale, step = math.ldexp(1.0, coupling_bits), 1 << (field_bits - coupling_bits)
    unit, rounded, used_bits = 1 / scale, False, 1 << 30
    for variable in range(size):
        fields[variable] = np.rint((matrix[variable, variable] - linear_middle) * scale * step)
        rounded |= fields[variable] * unit / step + linear_middle != matrix[variable, variable]
        row_bits = np.int32(0)
        for other in range(size):
            rounded_term = np.rint((couplings[variable, other] - middle) * scale)
            rows[variable, other] = np.int32(rounded_term)
            rounded |= rounded_term * unit + middle != couplings[variable, other]
            row_bits = np.int32(row_bits | np.int32(rounded_term))
        rows[variable, variable] = 0
        used_bits |= fields[variable] | int(row_bits) * step
    return step, 0 if rounded else used_bits & -used_bits
