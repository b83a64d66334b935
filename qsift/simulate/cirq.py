"""Cirq as a second, independent dense simulator, and the conversion to its circuits."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import pi

import cirq
import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit.library import UGate

from qsift.simulate.operations import Operation, flatten
from qsift.simulate.program import Program
from qsift.simulate.simulator import NEGLIGIBLE, Simulator, nonzero_entries

# Each has exactly Qiskit's matrix, phase included, so that it stays right under a control.
_GATES: dict[str, Callable[..., cirq.Gate]] = {
    "x": lambda: cirq.X,
    "y": lambda: cirq.Y,
    "z": lambda: cirq.Z,
    "h": lambda: cirq.H,
    "s": lambda: cirq.S,
    "sdg": lambda: cirq.S**-1,
    "t": lambda: cirq.T,
    "tdg": lambda: cirq.T**-1,
    "sx": lambda: cirq.X**0.5,
    "rx": cirq.rx,
    "ry": cirq.ry,
    "rz": cirq.rz,
    "p": lambda angle: cirq.ZPowGate(exponent=angle / pi),
    "u": lambda *angles: cirq.MatrixGate(UGate(*angles).to_matrix(), name="U", unitary_check=False),
    "cx": lambda: cirq.CNOT,
    "cz": lambda: cirq.CZ,
    "cp": lambda angle: cirq.CZPowGate(exponent=angle / pi),
    "cry": lambda angle: cirq.ry(angle).controlled(),
    "swap": lambda: cirq.SWAP,
    "rxx": lambda angle: cirq.XXPowGate(exponent=angle / pi, global_shift=-0.5),
    "ryy": lambda angle: cirq.YYPowGate(exponent=angle / pi, global_shift=-0.5),
    "rzz": lambda angle: cirq.ZZPowGate(exponent=angle / pi, global_shift=-0.5),
    "ccx": lambda: cirq.TOFFOLI,
    "cswap": lambda: cirq.FREDKIN,
}


class CirqSimulator(Simulator):
    """Cirq's statevector, or its density matrix under noise."""

    name = "cirq"
    gates = frozenset({*_GATES, "mcx"})
    max_qubits = 26

    def _probabilities(self, program: Program) -> dict[str, float]:
        # With the outputs last and reversed, Cirq's index has output i as its bit i.
        others = sorted(set(range(program.width)) - set(program.outputs))
        result = self._simulate(program, [*others, *reversed(program.outputs)])
        if self.noise:
            chances = result.final_density_matrix.diagonal().real.clip(min=0)
        else:
            chances = np.abs(result.final_state_vector) ** 2
        return nonzero_entries(chances.reshape(2 ** len(others), -1).sum(axis=0), NEGLIGIBLE)

    def _amplitudes(self, program: Program) -> dict[str, complex]:
        result = self._simulate(program, range(program.width)[::-1])
        return nonzero_entries(result.final_state_vector, NEGLIGIBLE**0.5)

    def _counts(self, program: Program, shots: int, seed: int) -> Counter[str]:
        self.check_width(program.width, exact=True)
        circuit = _assemble(program.operations, program.width, str)
        measures = circuit.has_measurements()
        records = self._engine(seed).run(circuit, repetitions=shots).records if measures else {}
        never_written = np.zeros((shots, 1, 1), int)
        columns = [records.get(str(clbit), never_written)[:, -1, 0] for clbit in program.outputs]
        characters = np.column_stack(columns).astype(np.uint8) + np.uint8(ord("0"))
        return Counter(row.tobytes().decode() for row in characters)

    def _simulate(self, program: Program, order: Sequence[int]) -> cirq.SimulationTrialResult:
        circuit = _assemble(program.operations, program.width, str)
        return self._engine(0).simulate(circuit, qubit_order=map(cirq.LineQubit, order))

    def _engine(self, seed: int) -> cirq.Simulator | cirq.DensityMatrixSimulator:
        engine = cirq.DensityMatrixSimulator if self.noise else cirq.Simulator
        return engine(dtype=np.complex128, seed=seed, split_untangled_states=False)


def convert(circuit: QuantumCircuit) -> cirq.Circuit:
    """What `circuits.to_cirq` returns."""

    def key(clbit: int) -> str:
        places = circuit.find_bit(circuit.clbits[clbit]).registers
        return f"{places[0][0].name}[{places[0][1]}]" if places else str(clbit)

    return _assemble(flatten(circuit, CirqSimulator.gates), circuit.num_qubits, key)


def _assemble(operations: list[Operation], width: int, key: Callable[[int], str]) -> cirq.Circuit:
    line = cirq.LineQubit.range(width)
    acting = [operation for operation in operations if operation.qubits]
    converted = {
        operation: _gate(operation, key).on(*(line[qubit] for qubit in operation.qubits))
        for operation in set(acting)
    }
    # Cirq knows only the qubits that something acts on.
    idle = set(range(width)).difference(*(operation.qubits for operation in converted))
    extras = [cirq.I(line[qubit]) for qubit in sorted(idle)]
    if phase := sum(step.parameters[0] for step in operations if step.name == "global_phase"):
        extras.append(cirq.global_phase_operation(np.exp(1j * phase)))
    return cirq.Circuit(extras, [converted[operation] for operation in acting])


def _gate(operation: Operation, key: Callable[[int], str]) -> cirq.Gate:
    name, width = operation.name, len(operation.qubits)
    if name == "measure":
        return cirq.MeasurementGate(1, key(operation.clbit))
    if name == "reset":
        return cirq.ResetChannel()
    if name == "mcx":
        return cirq.X.controlled(width - 1)
    if name == "depolarize":
        # Cirq's rate leaves out the one random Pauli in 4**width that is the identity.
        return cirq.depolarize(operation.parameters[0] * (1 - 4.0**-width), width)
    return _GATES[name](*operation.parameters)
