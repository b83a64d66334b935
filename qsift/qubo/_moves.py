"""The compiled steps that annealing and tabu search share.

`fields[i]` is the change in energy if variable i goes from 0 to 1, given all the others.
"""

import numpy as np

from qsift.arrays import Bits, Indices
from qsift.compiled import kernel
from qsift.qubo._grid import Wholes

NO_CARDINALITY = -1
_NEVER = 2**31 - 1
_CACHE_LINE = 64
BEST, RUNNER_UP, ENERGY, COUNTER = range(4)
"""Places in `records`: the lowest energy seen, the lowest of any other state, the present
energy, and the counter of the random numbers."""


@kernel()
def draw_bits(records: Indices) -> int:
    """63 random bits, by SplitMix64."""
    records[COUNTER] += 1
    bits = np.uint64(records[COUNTER]) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))  # type: ignore[return-value]


@kernel()
def draw_below(records: Indices, limit: int) -> int:
    """A whole number from 0 to limit - 1."""
    return ((draw_bits(records) >> 32) * limit) >> 31


@kernel()
def start_at_random(
    ones: int,
    stream: int,
    state: Bits,
    best: Bits,
    fields: Wholes,
    records: Indices,
    rows: Wholes,
    step: int,
) -> None:
    """Go from all zeros to a uniformly random feasible state."""
    records[COUNTER], missing = stream, ones
    for variable in range(len(state)):
        if ones == NO_CARDINALITY:
            chosen = draw_below(records, 2) == 1
        else:
            chosen = draw_below(records, len(state) - variable) < missing
        if chosen:
            missing -= 1
            best[variable] = 1
            records[ENERGY] += flip(variable, state, fields, rows, step)
    records[BEST], records[RUNNER_UP] = records[ENERGY], 1 << 62


@kernel()
def aligned_copy(values: Wholes) -> Wholes:
    """A copy that starts on a cache line, so that no vector of it straddles two."""
    padded = np.empty(len(values) + _CACHE_LINE, dtype=values.dtype)
    first = -np.int64(padded.ctypes.data) % _CACHE_LINE // values.itemsize
    copy = padded[first : first + len(values)]
    for index in range(len(values)):
        copy[index] = values[index]
    return copy


@kernel()
def fresh_stamps(fields: Wholes, state: Bits) -> Wholes:
    """Stamps that leave every variable free to flip, and the padding never."""
    stamps = aligned_copy(fields)
    for variable in range(len(stamps)):
        stamps[variable] = stamp(state[variable], 0) if variable < len(state) else _NEVER
    return stamps


@kernel()
def stamp(value: int, free_from: int) -> int:
    """A variable's value and the first move at which it may flip, in one number.

    It is that move for a 0, and its bitwise complement, which is negative, for a 1.
    """
    return free_from ^ int(-np.int64(value))


@kernel()
def free_stamps(now: int, swaps: bool, value: int) -> tuple[int, int]:
    """The range of stamps that may flip now. Half a swap takes only variables of this value."""
    takes_ones, takes_zeros = value | (not swaps), (1 - value) | (not swaps)
    return takes_ones * stamp(1, now), takes_zeros * (now + 1) - 1


@kernel()
def flip(variable: int, state: Bits, fields: Wholes, rows: Wholes, step: int) -> int:
    """Flip one variable, and return the change in energy."""
    sign = -1 if state[variable] else 1
    state[variable] ^= 1
    add_row(fields, rows[variable], sign * step)
    return sign * int(fields[variable])


@kernel()
def add_row(fields: Wholes, row: Wholes, factor: int) -> None:
    """fields += factor * row, without a temporary array."""
    for other in range(len(fields)):
        fields[other] += factor * row[other]


@kernel()
def record(energy: int, state: Bits, best: Bits, records: Indices) -> None:
    """Note a state whose energy is below the runner-up's."""
    if energy < records[BEST]:
        records[BEST], records[RUNNER_UP] = energy, records[BEST]
        for variable in range(len(state)):
            best[variable] = state[variable]
        return
    differs = False
    for variable in range(len(state)):
        differs |= best[variable] != state[variable]
    if differs:
        records[RUNNER_UP] = energy
