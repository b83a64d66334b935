"""Prepare a state from its Schmidt decompositions, which is cheaper for a crowded memory.

The Schmidt coefficients of the middle cut are prepared and copied. Each half is then grown from
them one qubit at a time, as a matrix product state, so that the cost follows the ranks of the cuts
and not the number of patterns. At full rank this is Plesch and Brukner's circuit.
"""

from collections.abc import Sequence

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit.library import UCRYGate, UCRZGate
from qiskit.quantum_info import Statevector
from qiskit.synthesis import qs_decomposition
from scipy.linalg import block_diag, cossin, null_space, schur

from qsift.arrays import Bits, Floats
from qsift.simulate.lowering import lower

MAX_QUBITS = 14
_NEGLIGIBLE = 1e-13
_TOLERANCE = 1e-11


def schmidt_circuit(bits: Bits, amplitudes: Floats, to_beat: int) -> QuantumCircuit | None:
    """A circuit of CX and one-qubit gates, or None if it cannot have fewer CX than `to_beat`."""
    qubits = bits.shape[1]
    if qubits > MAX_QUBITS or to_beat < qubits:
        return None
    state = np.zeros(2**qubits)
    state[bits @ (1 << np.arange(qubits))] = amplitudes
    if 4 ** _bond_qubits(state, range(qubits)) > 3 * to_beat:  # The cost of one such unitary.
        return None
    circuit = QuantumCircuit(qubits)
    _prepare(circuit, state, list(range(qubits)))
    circuit = lower(circuit, optimization=1)
    # Qiskit's synthesis rounds gates that are near a cheaper kind, which can cost too many digits.
    exact = np.abs(Statevector(circuit).data - state).max() < _TOLERANCE
    return circuit if exact else None


def _prepare(circuit: QuantumCircuit, state: Floats, qubits: list[int]) -> None:
    if len(qubits) == 1:
        circuit.ry(2 * np.arctan2(state[1], state[0]), qubits[0])
        return
    half = len(qubits) // 2
    # Both halves are numbered from the middle outwards.
    low, high = qubits[:half][::-1], qubits[half:]
    matrix = state.reshape(-1, *[2] * half).transpose(0, *range(half, 0, -1)).reshape(-1, 2**half)
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    right = right.T
    for vectors in (left, right):
        signs = _to_rotation(vectors)
        vectors *= signs
        values *= signs
    bond = _bond_qubits(state, [half])
    if bond:
        _prepare(circuit, values[: 2**bond], low[:bond])
        circuit.cx(low[:bond], high[:bond])
    _grow(circuit, right[:, : 2**bond], low)
    _grow(circuit, left[:, : 2**bond], high)


def _bond_qubits(array: Floats, cuts: Sequence[int]) -> int:
    """The qubits that the largest rank needs, over the matrices with 2**cut columns."""
    ranks = [np.linalg.matrix_rank(array.reshape(-1, 2**cut), tol=_NEGLIGIBLE) for cut in cuts]
    return (int(max(ranks)) - 1).bit_length()


def _grow(circuit: QuantumCircuit, isometry: Floats, qubits: list[int]) -> None:
    """Take basis state j of the first qubits to column j, with a staircase of small isometries."""
    given = isometry.shape[1].bit_length() - 1
    bond = _bond_qubits(isometry, range(given, given + len(qubits)))
    while len(qubits) > bond + 1:
        columns = isometry.shape[1]
        unfolded = isometry.reshape(-1, 2 * columns)
        isometry = np.linalg.svd(unfolded)[0][:, : 2**bond]
        _apply(circuit, (isometry.T @ unfolded).reshape(-1, columns), qubits[: bond + 1])
        qubits = qubits[1:]
    _apply(circuit, isometry, qubits)


def _apply(circuit: QuantumCircuit, isometry: Floats, qubits: list[int]) -> None:
    """Any isometry. Where the last qubit starts at 0, half of the unitary is not needed."""
    size, given = isometry.shape
    unitary = np.hstack([isometry, null_space(isometry.T)])
    if given < size:
        unitary *= _to_rotation(unitary)
    if given == size or size <= 4:
        circuit.compose(qs_decomposition(unitary), qubits, inplace=True)
        return
    blocks, angles, (first, _) = cossin(unitary, size // 2, size // 2, separate=True)
    signs = _to_rotation(first.T)
    first, blocks = signs[:, None] * first, [block * signs for block in blocks]
    last_first = [qubits[-1], *qubits[:-1]]
    circuit.compose(qs_decomposition(first), qubits[:-1], inplace=True)
    circuit.append(UCRYGate((2 * angles).tolist()), last_first)
    if size == 8:
        circuit.compose(qs_decomposition(block_diag(*blocks)), qubits, inplace=True)
        return
    diagonal, vectors = schur(blocks[0] @ blocks[1].T, output="complex")
    phases = np.angle(np.diag(diagonal))
    inner = np.exp(0.5j * phases)[:, None] * (vectors.conj().T @ blocks[1])
    circuit.compose(qs_decomposition(inner), qubits[:-1], inplace=True)
    circuit.append(UCRZGate((-phases).tolist()), last_first)
    circuit.compose(qs_decomposition(vectors), qubits[:-1], inplace=True)


def _to_rotation(matrix: Floats) -> Floats:
    """Signs for the columns that make the determinant 1. On two qubits that saves a CX."""
    signs = np.ones(matrix.shape[1])
    if len(matrix) == len(signs):
        signs[-1] = np.sign(np.linalg.det(matrix))
    return signs
