"""Compile a circuit to a few basic gates, and to a device's connections."""

from collections.abc import Sequence
from itertools import chain
from typing import TypeAlias

from qiskit import QuantumCircuit, transpile
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.exceptions import QiskitError
from qiskit.transpiler import CouplingMap

from qsift.errors import InputError, check_choice, check_count

BASIS = ("cx", "u")
LAYOUTS = ("line", "ring", "grid", "heavy-hex")
MAX_DEVICE_QUBITS = 10_000
MAX_LOWERED_SIZE = 2_000_000
"""The most gates that are compiled, counting a gate once for each qubit that it touches."""

Coupling: TypeAlias = str | Sequence[Sequence[int]] | CouplingMap | None


def lower(
    circuit: QuantumCircuit,
    *,
    basis: Sequence[str] = BASIS,
    coupling: Coupling = None,
    optimization: int = 0,
) -> QuantumCircuit:
    """The same circuit in the gates of `basis`, through Qiskit's transpiler. It is repeatable.

    Without `coupling` the registers stay as they are, and the result is right for any input state.
    `coupling` is one of `LAYOUTS`, a list of connected pairs or a `CouplingMap`; the result is then
    on the device's qubits. `optimization` is Qiskit's level, 0 to 3.
    """
    check_circuit(circuit)
    check_count("optimization", optimization, minimum=0, limit=3)
    for name in basis:
        check_choice("basis gate", name, get_standard_gate_name_mapping())
    size = sum(len(gate.qubits) for gate in circuit.data if not gate.is_directive())
    check_count("the size of the circuit to compile", size, minimum=0, limit=MAX_LOWERED_SIZE)
    try:
        return transpile(
            circuit,
            basis_gates=list(basis),
            coupling_map=_coupling_map(coupling, circuit.num_qubits),
            # With routing on, Qiskit drops swaps and renames the qubits even with no device.
            routing_method="none" if coupling is None else None,
            optimization_level=optimization,
            qubits_initially_zero=False,
            seed_transpiler=0,
        )
    except QiskitError as error:
        reason = error.message.splitlines()[0]
        raise InputError(f"cannot compile the circuit to {', '.join(basis)}: {reason}") from error


def check_circuit(circuit: object) -> None:
    """Refuse anything but a `QuantumCircuit`."""
    if not isinstance(circuit, QuantumCircuit):
        raise InputError(f"circuit must be a Qiskit QuantumCircuit, not {type(circuit).__name__}")


def _coupling_map(coupling: Coupling, qubits: int) -> CouplingMap | None:
    if coupling is None or isinstance(coupling, CouplingMap):
        return coupling
    if isinstance(coupling, str):
        return _smallest_device(check_choice("coupling", coupling, LAYOUTS), max(qubits, 3))
    try:
        pairs = [[first, second] for first, second in coupling]
    except (TypeError, ValueError) as error:
        raise InputError("coupling must be pairs of qubits, such as [(0, 1), (1, 2)]") from error
    for qubit in chain(*pairs):
        check_count("a qubit in the coupling", qubit, minimum=0, limit=MAX_DEVICE_QUBITS)
    device = CouplingMap(pairs)
    device.make_symmetric()
    return device


def _smallest_device(layout: str, qubits: int) -> CouplingMap:
    if layout == "line":
        return CouplingMap.from_line(qubits)
    if layout == "ring":
        return CouplingMap.from_ring(qubits)
    if layout == "grid":
        devices = (CouplingMap.from_grid(side, side) for side in range(2, qubits))
    else:
        devices = (CouplingMap.from_heavy_hex(distance) for distance in range(3, qubits + 1, 2))
    return next(device for device in devices if device.size() >= qubits)
