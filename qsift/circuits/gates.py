"""The memory paper's own gates, labelled as it names them so that drawings read like the paper."""

import math

import numpy as np
from numpy.typing import DTypeLike
from qiskit import QuantumCircuit
from qiskit.circuit import ControlledGate, Gate
from qiskit.circuit.library import CRYGate

from qsift.errors import check_number


def cs_gate(j: float) -> CRYGate:
    """CS^j (Eq. 3), control first: it moves the share 1/j of the target's |1> to |0>.

    j is the number of patterns left to store, or the weight left over this pattern's weight.
    """
    return CRYGate(-2 * math.asin(check_number("j", j, minimum=1) ** -0.5), label=f"CS^{j:.4g}")


def v_gate(angle: float) -> Gate:
    """V = diag(exp(i angle), 1). For k bits the angle is pi / 2k; the paper prints pi / 2n."""
    return _PhaseOnZero("v", "V", angle)


def controlled_v_gate(angle: float) -> ControlledGate:
    """CV^-2 (Eq. 6), control first."""
    definition = QuantumCircuit(2)
    definition.p(-2 * angle, 0)
    definition.cp(2 * angle, 0, 1)
    base = _PhaseOnZero("v_2", "V^-2", -2 * angle)
    return ControlledGate("cv_2", 2, [], definition=definition, base_gate=base)


class _PhaseOnZero(Gate):  # type: ignore[misc]  # Qiskit is untyped.
    """The angle is not one of Qiskit's `params`, which a drawing would print in every box."""

    def __init__(self, name: str, label: str, angle: float) -> None:
        super().__init__(name, 1, [], label=label)
        self._angle = angle
        self.definition = QuantumCircuit(1, global_phase=angle)
        self.definition.p(-angle, 0)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.array([[np.exp(1j * self._angle), 0], [0, 1]], dtype)
