"""The compiled steps that annealing and tabu search share.

`fields[i]` is the change in energy if variable i goes from 0 to 1, given all the others.
"""

import numpy as np

from qsift.arrays import Bits, Indices
from qsift.compiled import kernel
from qsift.qubo._grid import Wholes

NO_CARDINALITY = -1
BEST, RUNNER_UP, ENERGY, COUNTER = range(4)
"""Places in `records`: the lowest energy seen, the lowest of any other state, the present
energy, and the counter of the random numbers."""


@kernel()
def random_bits(counter: int) -> int:
    """63 random bits for each value of a counter: the output function of SplitMix64."""
    bits = np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))  # type: ignore[return-value]


@kernel()
def random_below(counter: int, limit: int) -> int:
    """A whole number from 0 to limit - 1."""
    return ((random_bits(counter) >> 32) * limit) >> 31


@kernel()
def start_at_random(
    ones: int, state: Bits, best: Bits, fields: Wholes, records: Indices, rows: Wholes, step: int
) -> None:
    """Go from all zeros to a uniformly random feasible state."""
    missing = ones
    for variable in range(len(state)):
        records[COUNTER] += 1
        if ones == NO_CARDINALITY:
            chosen = random_below(records[COUNTER], 2) == 1
        else:
            chosen = random_below(records[COUNTER], len(state) - variable) < missing
        if chosen:
            missing -= 1
            best[variable] = 1
            records[ENERGY] += flip(variable, state, fields, rows, step)
    records[BEST], records[RUNNER_UP] = records[ENERGY], 1 << 62


@kernel()
def write_tags(tags: Wholes, state: Bits, mask: int) -> None:
    """Each variable's index in the bits of `mask`, and its value in all higher bits.

    `(field & ~mask) ^ tag` is then the cost of the flip with the index in its low bits, so one
    vectorised minimum finds the cheapest flip and says which it is.
    """
    for variable in range(len(tags)):
        is_one = variable < len(state) and state[variable] == 1
        tags[variable] = variable | ~mask if is_one else variable & mask


@kernel()
def flip(variable: int, state: Bits, fields: Wholes, rows: Wholes, step: int) -> int:
    """Flip one variable, and return the change in energy."""
    sign = -1 if state[variable] else 1
    state[variable] ^= 1
    change = fields.dtype.type(sign * step)
    for other in range(len(fields)):
        fields[other] += change * rows[variable, other]
    return sign * int(fields[variable])


@kernel()
def move_to(target: Bits, state: Bits, fields: Wholes, rows: Wholes, step: int) -> int:
    """Flip `state` into `target`, ones to zeros first so that the fields stay in range."""
    change = 0
    for wanted in range(2):
        for variable in range(len(state)):
            if target[variable] == wanted and state[variable] != wanted:
                change += flip(variable, state, fields, rows, step)
    return change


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
