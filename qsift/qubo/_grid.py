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
from qsift.qubo.problem import Qubo

Wholes: TypeAlias = NDArray[Any]
"""An array in one of the integer types of a grid."""

_LANES = 16  # Rows are padded with zeros to whole vectors, so that no loop ends in scalar code.


class Grid(NamedTuple):
    """Up to a constant, E = linear @ x + step * x @ rows @ x / 2."""

    linear: Wholes
    rows: Wholes
    step: int
    blur: float
    """Two energies that are closer than this may have been put in the wrong order by rounding."""


def coarse_grid(problem: Qubo) -> Grid:
    """The fast grid. It suits most problems, and its `blur` shows when it does not."""
    size, ones = problem.size, problem.cardinality
    linear, couplings = problem.linear, problem.couplings
    low, high = float(couplings.min()), float(couplings.max())
    # Under a cardinality, a constant in all couplings or in all linear terms changes nothing.
    middle = 0.0 if ones is None else (low + high) / 2
    if ones is not None:
        linear -= (linear.min() + linear.max()) / 2
    largest = max(high - middle, middle - low)
    bound = float(np.abs(linear).max()) + largest * (size if ones is None else ones + 1)
    field_bits = _bits_to_spare(bound, 28)
    coupling_bits = min(field_bits, _bits_to_spare(largest, 14))
    step = 1 << min(field_bits - coupling_bits, 28)
    fields, rows = _blank(size, np.int32, np.int16)
    whole = _round(linear, couplings, middle, 2.0**coupling_bits, step, fields, rows)
    # A swap changes `size` rounded terms. Tabu search also ignores the lowest bits of a field.
    ignored = index_mask(size)
    blur = 0.0 if whole > ignored else 2 * math.sqrt(size) * step + ignored
    return Grid(fields, rows, step, blur)


def fine_grid(problem: Qubo) -> Grid:
    """The grid with about the precision of floating point."""
    size, linear, couplings = problem.size, problem.linear, problem.couplings
    bits = _bits_to_spare(np.abs(linear).sum() + np.abs(couplings).sum(), 59)
    fields, rows = _blank(size, np.int64, np.int64)
    fields[:size], rows[:, :size] = np.rint(linear * 2.0**bits), np.rint(couplings * 2.0**bits)
    return Grid(fields, rows, 1, 0.0)


def index_mask(size: int) -> int:
    """The low bits that can hold the index of any variable, padding included."""
    return (1 << (size + _LANES).bit_length()) - 1


def _bits_to_spare(value: float, bits: int) -> int:
    """How often `value` can be doubled and stay below 2^bits. Doubling keeps integers whole."""
    return min(bits - math.frexp(value)[1], 1000)


def _blank(size: int, field_type: type, coupling_type: type) -> tuple[Wholes, Wholes]:
    width = -(-size // _LANES) * _LANES
    fields: Wholes = np.empty(width, dtype=field_type)
    fields[size:] = 1 << (8 * fields.itemsize - 2)  # Flipping the padding never pays.
    return fields, np.zeros((size, width), dtype=coupling_type)


@kernel()
def _round(
    linear: Floats,
    couplings: Floats,
    middle: float,
    scale: float,
    step: int,
    fields: Wholes,
    rows: Wholes,
) -> int:
    """Fill `fields` and `rows`. Return the power of two that divides all terms, or 0 if rounded."""
    rounded, used_bits = False, 1 << 30
    for variable in range(len(linear)):
        term = linear[variable] * scale * step
        fields[variable] = np.rint(term)
        rounded |= fields[variable] != term
        row_bits = np.int32(0)
        for other in range(len(linear)):
            term = (couplings[variable, other] - middle) * scale
            whole = np.int32(np.rint(term))
            rows[variable, other] = whole
            rounded |= whole != term
            row_bits = np.int32(row_bits | whole)
        rows[variable, variable] = 0
        used_bits |= fields[variable] | int(row_bits) * step
    return 0 if rounded else used_bits & -used_bits
