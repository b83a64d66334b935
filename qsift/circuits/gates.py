"""The memory paper's own gates, named as it names them so that drawings read like the paper."""

import math

from qiskit import QuantumCircuit
from qiskit.circuit import ControlledGate, Gate

from qsift.errors import check_number


def cs_gate(j: float) -> ControlledGate:
    """CS^j (Eq. 3), control first: it moves the share 1/j of the target's |1> to |0>.

    j is the number of patterns left to store, or the weight left over this pattern's weight.
    """
    angle = -2 * math.asin(check_number("j", j, minimum=1) ** -0.5)
    plain, controlled = QuantumCircuit(1), QuantumCircuit(2)
    plain.ry(angle, 0)
    controlled.cry(angle, 0, 1)
    return _with_control("cs_j", _gate("s_j", f"S^{j:.3g}", plain), controlled)


def v_gate(angle: float) -> Gate:
    """V = diag(exp(i angle), 1). For k bits the angle is pi / 2k; the paper prints pi / 2n."""
    return _gate("v", "V", _phase_on_zero(angle))


def controlled_v_gate(angle: float) -> ControlledGate:
    """CV^-2 (Eq. 6), control first."""
    controlled = QuantumCircuit(2)
    controlled.p(-2 * angle, 0)
    controlled.cp(2 * angle, 0, 1)
    return _with_control("cv_2", _gate("v_2", "V^-2", _phase_on_zero(-2 * angle)), controlled)


def _phase_on_zero(angle: float) -> QuantumCircuit:
    definition = QuantumCircuit(1, global_phase=angle)
    definition.p(-angle, 0)
    return definition


def _gate(name: str, label: str, definition: QuantumCircuit) -> Gate:
    gate = Gate(name, 1, [], label=label)
    gate.definition = definition
    return gate


def _with_control(name: str, base: Gate, definition: QuantumCircuit) -> ControlledGate:
    return ControlledGate(name, 2, [], definition=definition, base_gate=base)
