"""Write walks as Ry and CX gates."""

import math
from collections.abc import Iterable
from itertools import groupby

from qiskit import QuantumCircuit

from qsift.circuits.compact.walks import Walk

_NO_TURN = 1e-14


def append_walks(circuit: QuantumCircuit, walks: Iterable[Walk]) -> None:
    """Each target is turned back before the next is begun, so the state stays sparse throughout."""
    for target, run in groupby(walks, key=lambda walk: walk.target):
        owed = 0.0
        for _, controls, angles in run:
            owed += angles[0]
            for control, angle in zip(controls, angles[1:], strict=True):
                _turn(circuit, target, owed + math.pi / 2)  # CZ is CX between two quarter turns.
                circuit.cx(control, target)
                owed = angle - math.pi / 2
        _turn(circuit, target, owed)


def _turn(circuit: QuantumCircuit, qubit: int, angle: float) -> None:
    rest = math.remainder(angle, 2 * math.pi)
    if round((angle - rest) / (2 * math.pi)) % 2:  # A full turn is a minus sign.
        circuit.global_phase += math.pi
    if abs(rest) > _NO_TURN:
        circuit.ry(rest, qubit)
