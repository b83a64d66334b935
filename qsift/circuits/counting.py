"""What a circuit costs, found without simulating it."""

from collections.abc import Sequence
from dataclasses import dataclass

from qiskit import QuantumCircuit
from qiskit.converters import circuit_to_dag

from qsift.circuits.stages import without_stages
from qsift.simulate.interruptible import call_interruptibly
from qsift.simulate.lowering import BASIS, Coupling, lower

_LONG_COMPILATION = 100_000  # Gates. From here, one pass of the compiler takes seconds.


@dataclass(frozen=True)
class Resources:
    """The size of a circuit. Barriers count for nothing."""

    qubits: int
    depth: int
    gates: dict[str, int]
    """How many there are of each, by name, measurements and resets included."""
    two_qubit_gates: int
    """Gates on exactly two qubits, so every entangling gate once the circuit is compiled."""

    @property
    def cx(self) -> int:
        """The number of CX gates."""
        return self.gates.get("cx", 0)


def resources(circuit: QuantumCircuit) -> Resources:
    """The circuit as it is written."""
    plain = without_stages(circuit)
    depth = circuit_to_dag(plain, copy_operations=False).depth(recurse=True)
    pairs = sum(len(instruction.qubits) == 2 for instruction in plain.data)
    return Resources(plain.num_qubits, depth, dict(plain.count_ops()), pairs)


def compiled_resources(
    circuit: QuantumCircuit,
    *,
    basis: Sequence[str] = BASIS,
    coupling: Coupling = None,
    optimization: int = 2,
) -> Resources:
    """The circuit after `simulate.lower`. With `coupling`, `qubits` is the size of the device."""
    plain = without_stages(circuit)

    def count() -> Resources:
        return resources(lower(plain, basis=basis, coupling=coupling, optimization=optimization))

    return call_interruptibly(count) if len(plain.data) > _LONG_COMPILATION else count()
