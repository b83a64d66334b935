"""Qiskit Aer, which holds every amplitude."""

from collections import Counter
from functools import lru_cache, partial
from typing import Any

import numpy as np
import qiskit_aer
from qiskit import QuantumCircuit
from qiskit.circuit import Instruction
from qiskit.circuit.library import UnitaryGate, XXPlusYYGate
from qiskit_aer.noise import depolarizing_error

from qsift.errors import LimitError
from qsift.simulate.interruptible import call_interruptibly
from qsift.simulate.program import Program
from qsift.simulate.simulator import NEGLIGIBLE, Simulator, nonzero_entries

_LONG_RUN = 2**29  # Operations times amplitudes: a second or two.


class AerSimulator(Simulator):
    """Qiskit Aer's statevector, or its density matrix for exact results under noise."""

    name = "aer"
    gates = frozenset(
        {"x", "y", "z", "h", "s", "sdg", "t", "tdg", "sx", "rx", "ry", "rz", "p", "u"}
        | {"cx", "cy", "cz", "cp", "cry", "swap", "rxx", "ryy", "rzz", "xx_plus_yy", "ccx", "mcx"}
    )
    max_qubits = 28

    def _probabilities(self, program: Program) -> dict[str, float]:
        circuit = _to_qiskit(program)
        circuit.save_probabilities(program.outputs)
        if self.noise:
            data = _run(circuit, 4 * 2**program.width, method="density_matrix", shots=1)
        else:
            data = _run(circuit, 1, method="statevector", shots=1)
        return nonzero_entries(data["probabilities"].clip(min=0), NEGLIGIBLE)

    def _amplitudes(self, program: Program) -> dict[str, complex]:
        circuit = _to_qiskit(program)
        circuit.save_statevector()
        state = _run(circuit, 1, method="statevector", shots=1)["statevector"]
        return nonzero_entries(np.asarray(state), NEGLIGIBLE**0.5)

    def _counts(self, program: Program, shots: int, seed: int) -> Counter[str]:
        passes = 1 if program.measures_only_at_end() else shots
        data = _run(_to_qiskit(program), passes, shots=shots, seed_simulator=seed)
        counts: Counter[str] = Counter()
        for key, count in data.get("counts", {"0x0": shots}).items():
            value = int(key, 16)
            counts["".join(["01"[value >> clbit & 1] for clbit in program.outputs])] += count
        return counts


def _run(circuit: QuantumCircuit, passes: int, **options: object) -> dict[str, Any]:
    """Aer's data. The run costs about as much as `passes` statevectors."""
    job = partial(_run_here, circuit, **options)
    long = passes * len(circuit.data) * 2 ** max(circuit.num_qubits, 7) > _LONG_RUN
    return call_interruptibly(job) if long else job()


def _run_here(circuit: QuantumCircuit, **options: object) -> dict[str, Any]:
    result = qiskit_aer.AerSimulator().run(circuit, **options).result()
    if not result.success:
        raise LimitError(f"Aer could not run the circuit: {result.status}")
    return dict(result.data())


def _to_qiskit(program: Program) -> QuantumCircuit:
    clbits = max((operation.clbit for operation in program.operations), default=-1) + 1
    circuit = QuantumCircuit(program.width, clbits)
    for name, qubits, parameters, clbit, _ in program.operations:
        if name == "measure":
            circuit.measure(qubits[0], clbit)
        elif name == "depolarize":
            circuit.append(_channel(parameters[0], len(qubits)), qubits, copy=False)
        elif name == "xx_plus_yy":
            circuit.append(_exchange(*parameters), qubits, copy=False)
        elif name == "mcx":
            circuit.mcx(list(qubits[:-1]), qubits[-1])
        elif qubits:
            getattr(circuit, name)(*parameters, *qubits)
    return circuit


@lru_cache(maxsize=16)
def _channel(rate: float, qubits: int) -> Instruction:
    return depolarizing_error(rate, qubits).to_instruction()


@lru_cache(maxsize=16)
def _exchange(angle: float, phase: float) -> UnitaryGate:
    """Aer lacks this gate, and its definition has ten."""
    return UnitaryGate(XXPlusYYGate(angle, phase).to_matrix(), check_input=False)
