"""Split a memory into sets of columns that are independent, and so need no CX between them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from qsift.arrays import Bits, Floats, Indices
from qsift.circuits.compact.bitsets import group_rows, varying

_NEGLIGIBLE = 1e-14


class Factor(NamedTuple):
    """The state of some qubits: distinct rows and their amplitudes."""

    qubits: Indices
    bits: Bits
    amplitudes: Floats


def factors(bits: Bits, amplitudes: Floats) -> list[Factor]:
    """States whose product is the given one. Constant columns are in none of them."""
    rest = Factor(varying(bits), bits[:, varying(bits)], amplitudes)
    found = []
    for qubits in _correlated_sets(rest)[:-1]:
        inside = np.isin(rest.qubits, qubits)
        (part, part_rows), (other, other_rows) = _marginal(rest, inside), _marginal(rest, ~inside)
        product = part.amplitudes[part_rows] * other.amplitudes[other_rows]
        complete = len(part.bits) * len(other.bits) == len(rest.bits)
        if complete and np.abs(product - rest.amplitudes).max() < _NEGLIGIBLE:
            found.append(part)
            rest = other
    return [*found, rest] if len(rest.qubits) else []


def _correlated_sets(state: Factor) -> list[Indices]:
    """Smallest first. Columns of different sets are independent in pairs, which is not enough."""
    centred = state.amplitudes[:, None] * (state.bits - state.amplitudes**2 @ state.bits)
    count, labels = connected_components(np.abs(centred.T @ centred) > _NEGLIGIBLE, directed=False)
    return sorted((state.qubits[labels == label] for label in range(count)), key=len)


def _marginal(state: Factor, columns: np.ndarray) -> tuple[Factor, Indices]:
    """The state of these columns if they are independent, and where each row is in it."""
    bits = state.bits[:, columns]
    first, group = group_rows(bits)
    amplitudes = np.sqrt(np.bincount(group, state.amplitudes**2))
    return Factor(state.qubits[columns], bits[first], amplitudes), group
