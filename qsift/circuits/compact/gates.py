"""Write walks as Ry and CX gates."""

import math
from collections.abc import Iterable

from qiskit import QuantumCircuit

from qsift.circuits.compact.walks import Walk

_NO_TURN = 1e-14


def to_circuit(walks: Iterable[Walk], bits: int) -> QuantumCircuit:
    """The walks in order from all zeros. Turns on one qubit are added up until a CX needs it."""
    circuit = QuantumCircuit(bits)
    owed = [0.0] * bits
    untouched = set(range(bits))

    def settle(qubit: int) -> None:
        angle = math.remainder(owed[qubit], 2 * math.pi)
        if round((owed[qubit] - angle) / (2 * math.pi)) % 2:  # A full turn is a minus sign.
            circuit.global_phase += math.pi
        if qubit in untouched and abs(angle - math.pi) < _NO_TURN:
            circuit.x(qubit)
        elif abs(angle) > _NO_TURN:
            circuit.ry(angle, qubit)
        owed[qubit] = 0.0
        untouched.discard(qubit)

    for target, controls, angles in walks:
        owed[target] += angles[0]
        for control, angle in zip(controls, angles[1:], strict=True):
            # CZ is CX between two quarter turns.
            owed[target] += math.pi / 2
            settle(control)
            settle(target)
            circuit.cx(control, target)
            owed[target] = angle - math.pi / 2
    for qubit in range(bits):
        settle(qubit)
    return circuit
