"""The gates that each form of retrieval repeats for every control.

Every function here adds to the circuit what its form needs once, and returns the round.
`angle` is pi / (2 * bits * scale).
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from qiskit import QuantumCircuit, QuantumRegister
from qiskit.circuit import Qubit

from qsift.arrays import Bits
from qsift.circuits.gates import controlled_v_gate, v_gate
from qsift.circuits.storing import flip


class Round(NamedTuple):
    """Labelled stages that act on `qubits` and then the control. A label has {} for its number."""

    qubits: list[Qubit]
    stages: list[tuple[str, QuantumCircuit]]


def paper_round(
    circuit: QuantumCircuit,
    memory: QuantumRegister,
    probe: Bits,
    angle: float,
    holder: QuantumRegister,
) -> Round:
    """Section 2.2, with the probe loaded into `holder`."""
    flip(circuit, holder, probe)
    compare = QuantumCircuit(holder, memory, [Qubit()])
    compare.cx(holder, memory)
    compare.x(memory)
    return _phase_round(compare, memory, angle)


def classical_round(memory: QuantumRegister, probe: Bits, angle: float) -> Round:
    """Section 2.2, where a probe that is known when the circuit is built needs no qubits."""
    compare = QuantumCircuit(memory, [Qubit()])
    flip(compare, memory, 1 - probe)
    return _phase_round(compare, memory, angle)


def _phase_round(compare: QuantumCircuit, memory: QuantumRegister, angle: float) -> Round:
    """`compare` leaves a 1 in each memory qubit that agrees with the probe."""
    control = compare.qubits[-1]
    superpose, phase = compare.copy_empty_like(), compare.copy_empty_like()
    superpose.h(control)
    phase.append(v_gate(angle), [memory], copy=False)
    phase.append(controlled_v_gate(angle), [control, memory], copy=False)
    restore = compare.reverse_ops()
    restore.h(control)
    stages = [
        ("H {} (Eq. 5)", superpose),
        ("compare {}", compare),
        ("phase {} (Eq. 6)", phase),
        ("undo {} (Eq. 7)", restore),
    ]
    return Round(compare.qubits[:-1], stages)


def chain_round(
    circuit: QuantumCircuit, memory: QuantumRegister, probe: Bits, angle: float
) -> Round:
    """One CX for each bit."""
    flip(circuit, memory, probe)
    return _rotation_round(circuit, list(memory), [angle] * len(memory))


def count_round(
    circuit: QuantumCircuit, memory: QuantumRegister, probe: Bits, angle: float
) -> Round:
    """One CX for each binary digit of the distance."""
    flip(circuit, memory, probe)
    digits = _count_ones(circuit, list(memory))
    return _rotation_round(circuit, digits, [angle * 2**place for place in range(len(digits))])


def counting_pays(bits: int, controls: int) -> bool:
    """Whether `count_round` needs fewer CX in all than `chain_round`."""
    full, half = _adders(bits)
    return 7 * full + 4 * half < (bits - bits.bit_length()) * (controls + 1)


def _rotation_round(circuit: QuantumCircuit, qubits: list[Qubit], angles: Sequence[float]) -> Round:
    """Rotate the control by twice the sum of the angles whose qubits are 1.

    A CZ reverses every later rotation of the control if its other qubit is 1. So once each qubit
    holds its difference from the one before, rotation j is reversed exactly if qubit j was 1.
    """
    for before, qubit in reversed(list(pairwise(qubits))):
        circuit.cx(before, qubit)
    control = len(qubits)
    rotate = QuantumCircuit(control + 1)
    rotate.ry(sum(angles), control)
    for index, angle in enumerate(angles):
        rotate.cz(index, control)
        rotate.ry(-angle, control)
    return Round(qubits, [("rotate {}", rotate)])


def _adders(bits: int) -> tuple[int, int]:
    """How many full and half adders `_count_ones` uses."""
    columns = [bits >> place for place in range(bits.bit_length())]
    return sum((size - 1) // 2 for size in columns), sum(size % 2 == 0 for size in columns)


def _count_ones(circuit: QuantumCircuit, column: list[Qubit]) -> list[Qubit]:
    """Add up these qubits, and return those that hold the sum's digits, lowest first.

    The Toffolis are the cheap kind that leave phases, since the patterns never interfere again.
    """
    counter = QuantumRegister(sum(_adders(len(column))), "counter")
    if counter:
        circuit.add_register(counter)
    fresh = iter(counter)
    digits = []
    while column:
        total, *rest = column
        column = []
        while len(rest) >= 2:
            total, carry = _full_adder(circuit, total, rest.pop(), rest.pop(), next(fresh))
            column.append(carry)
        if rest:
            column.append(next(fresh))
            circuit.rccx(rest[0], total, column[-1])
            circuit.cx(rest[0], total)
        digits.append(total)
    return digits


def _full_adder(
    circuit: QuantumCircuit, first: Qubit, second: Qubit, third: Qubit, fresh: Qubit
) -> tuple[Qubit, Qubit]:
    """The sum and the carry of three qubits, in 7 CX."""
    circuit.cx(third, first)
    circuit.cx([first, second], fresh)
    circuit.cx(third, second)
    circuit.rccx(first, second, third)  # The third is outvoted only if both others differ from it.
    return fresh, third
