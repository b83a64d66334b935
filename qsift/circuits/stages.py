"""Stages: a labelled barrier ends each one. Drawings show the label, and stepping stops there."""

from qiskit import QuantumCircuit

from qsift.simulate.lowering import check_circuit


def end_stage(circuit: QuantumCircuit, label: str) -> None:
    """Name the gates since the last stage."""
    circuit.barrier(label=label)


def without_stages(circuit: QuantumCircuit) -> QuantumCircuit:
    """A copy with no barriers, which would stop a compiler from merging gates across them."""
    check_circuit(circuit)
    plain = circuit.copy_empty_like()
    for instruction in circuit.data:
        if instruction.name != "barrier":
            plain._append(instruction)  # Qiskit's documented fast path for checked instructions.
    return plain
