"""The QAOA gate circuit: a start state, then cost and mixer layers."""

import math

import numpy as np
from numpy.typing import ArrayLike
from qiskit import QuantumCircuit, QuantumRegister
from qiskit.circuit.library import XXPlusYYGate

from qsift.arrays import Floats
from qsift.errors import InputError, check_count
from qsift.simulate.qaoa.mixers import check_angles, check_mixer, xy_pairs

MAX_QUBITS = 20_000
MAX_GATES = 2_000_000


def dicke_state(qubits: int, weight: int) -> QuantumCircuit:
    """Prepare the equal superposition of all strings with `weight` ones.

    Registers:
        variables: the `qubits` qubits. There are no ancillas.

    The ones start at the top. Qubit by qubit from there, the top one either stays, or moves to
    just below the others, so that the qubits left again hold their ones at the top. This is the
    construction of Baertschi and Eidenbenz, with at most 6 weight (qubits - weight) CX.
    """
    qubits = check_count("qubits", qubits, limit=MAX_QUBITS)
    weight = check_count("weight", weight, minimum=0)
    if weight > qubits:
        raise InputError(f"weight is {weight}, but there are only {qubits} qubits")
    check_count("the number of gates", 10 * weight * (qubits - weight), minimum=0, limit=MAX_GATES)
    circuit = QuantumCircuit(QuantumRegister(qubits, "variables"), name="dicke")
    for qubit in range(qubits - weight, qubits):
        circuit.x(qubit)
    for top in reversed(range(1, qubits)):
        fewest = max(1, weight - (qubits - 1 - top))
        for ones in range(fewest, min(weight, top) + 1):
            angle, vacancy = 2 * math.acos(math.sqrt(ones / (top + 1))), top - ones
            circuit.cx(vacancy, top)
            if ones == fewest:  # No string has fewer ones, so none needs sparing.
                circuit.cry(angle, top, vacancy)
            else:
                _doubly_controlled_ry(circuit, angle, top, vacancy + 1, vacancy)
            circuit.cx(vacancy, top)
    return circuit


def _doubly_controlled_ry(
    circuit: QuantumCircuit, angle: float, first: int, second: int, target: int
) -> None:
    for control, sign in ((first, 1), (second, -1), (first, 1), (second, -1)):
        circuit.ry(sign * angle / 4, target)
        circuit.cx(control, target)


def qaoa_circuit(
    matrix: ArrayLike,
    gammas: ArrayLike,
    betas: ArrayLike,
    *,
    mixer: str = "x",
    cardinality: int | None = None,
) -> QuantumCircuit:
    """The unmeasured circuit for the cost C(x) = x @ matrix @ x, global phase included.

    Registers:
        variables: qubit i is variable i.

    The X mixer starts from |+...+> and the XY mixers from a Dicke state. Each layer is
    exp(-i gamma C), then exp(-i beta sum X) or exp(-i beta (XX + YY) / 2) on pair after pair.
    """
    gammas, betas = check_angles(gammas, betas)
    matrix = np.asarray(matrix, dtype=float)
    if matrix.ndim != 2 or len(matrix) != len(matrix.T) or not np.isfinite(matrix).all():
        raise InputError("matrix must be a square array of finite numbers")
    qubits, weight = check_count("qubits", len(matrix)), check_mixer(mixer, cardinality)
    check_count("the number of gates", len(gammas) * qubits**2, minimum=0, limit=MAX_GATES)
    circuit = _plus_state(qubits) if weight is None else dicke_state(qubits, weight)
    circuit.name = "qaoa"
    for gamma, beta in zip(gammas, betas, strict=True):
        _add_cost(circuit, gamma * matrix)
        _add_mixer(circuit, mixer, beta)
    return circuit


def _plus_state(qubits: int) -> QuantumCircuit:
    circuit = QuantumCircuit(QuantumRegister(qubits, "variables"))
    circuit.h(circuit.qubits)
    return circuit


def _add_cost(circuit: QuantumCircuit, matrix: Floats) -> None:
    """exp(-i x @ matrix @ x), with x = (1 - Z) / 2."""
    symmetric = (matrix + matrix.T) / 2
    circuit.global_phase -= (matrix.sum() + matrix.trace()) / 4
    for qubit, field in enumerate(symmetric.sum(axis=1).tolist()):
        if field:
            circuit.rz(-field, qubit)
    for first, second in np.argwhere(np.triu(symmetric, 1)).tolist():
        circuit.rzz(float(symmetric[first, second]), first, second)


def _add_mixer(circuit: QuantumCircuit, mixer: str, beta: float) -> None:
    if mixer == "x":
        circuit.rx(2 * beta, circuit.qubits)
        return
    gate = XXPlusYYGate(2 * beta)
    for pair in xy_pairs(mixer, circuit.num_qubits):
        circuit.append(gate, pair)
