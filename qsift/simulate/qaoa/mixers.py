"""The mixers, as the engine and the gate circuit both define them."""

import itertools
import math

import numpy as np
from numpy.typing import ArrayLike

from qsift.arrays import Floats
from qsift.errors import InputError, check_choice, check_count

MIXERS = ("x", "ring", "complete")
MAX_DEPTH = 1000


def check_mixer(mixer: str, cardinality: int | None) -> int | None:
    """The number of ones that every state of this mixer has: None for the X mixer."""
    if check_choice("mixer", mixer, MIXERS) == "x":
        return None
    if cardinality is None:
        raise InputError(
            f"the {mixer} mixer keeps the number of ones, so it needs a cardinality; "
            "without one, use the x mixer"
        )
    return cardinality


def check_angles(gammas: ArrayLike, betas: ArrayLike) -> tuple[Floats, Floats]:
    """One finite gamma and one finite beta for each layer."""
    try:
        angles = np.array([np.atleast_1d(gammas), np.atleast_1d(betas)], dtype=float)
    except (TypeError, ValueError):
        raise InputError("gammas and betas must be equally long lists of numbers") from None
    if angles.ndim != 2 or not np.isfinite(angles).all():
        raise InputError("gammas and betas must be flat lists of finite numbers")
    check_count("depth", angles.shape[1], minimum=0, limit=MAX_DEPTH)
    return angles[0], angles[1]


def state_count(qubits: int, weight: int | None) -> int:
    """How many bit strings have `weight` ones; all of them for None."""
    return 1 << qubits if weight is None else math.comb(qubits, weight)


def xy_pairs(mixer: str, qubits: int) -> list[tuple[int, int]]:
    """The pairs on which one layer applies exp(-i beta (XX + YY) / 2).

    Pairs that share a qubit do not commute, so their order is part of the definition.
    """
    if mixer == "complete" or qubits < 3:
        return list(itertools.combinations(range(qubits), 2))
    firsts = [*range(0, qubits, 2), *range(1, qubits, 2)]
    return [(first, (first + 1) % qubits) for first in firsts]
