"""A circuit as a flat list of plain operations, which each simulator then translates."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from qiskit import QuantumCircuit
from qiskit.circuit import Barrier, CircuitInstruction, Delay, Measure, Reset
from qiskit.circuit.library import MCPhaseGate, MCXGate

from qsift.errors import InputError
from qsift.simulate.lowering import check_circuit, lower


class Operation(NamedTuple):
    """A gate under Qiskit's name with its controls first, or one of the following.

    `measure` writes to `clbit`. `reset` returns a qubit to 0. `depolarize` has its rate as the
    parameter. `global_phase` has an angle and no qubits. `barrier` may have a `label`.
    """

    name: str
    qubits: tuple[int, ...]
    parameters: tuple[float, ...] = ()
    clbit: int = -1
    label: str = ""


def flatten(circuit: QuantumCircuit, gates: Container[str]) -> list[Operation]:
    """The circuit's operations, with every gate not named in `gates` replaced by its definition.

    `gates` must hold `u`, `p`, `cx` and `mcx`, in which all definitions end.
    """
    check_circuit(circuit)
    if circuit.parameters:
        names = ", ".join(parameter.name for parameter in circuit.parameters[:5])
        raise InputError(f"the circuit has parameters with no value ({names}): assign them first")
    operations: list[Operation] = []
    _expand(circuit, range(circuit.num_qubits), range(circuit.num_clbits), gates, operations)
    return operations


def _expand(
    circuit: QuantumCircuit,
    qubits: Sequence[int],
    clbits: Sequence[int],
    gates: Container[str],
    operations: list[Operation],
) -> None:
    """Append `circuit` to `operations`, acting on these qubits and classical bits."""
    position = dict(zip([*circuit.qubits, *circuit.clbits], [*qubits, *clbits], strict=True))
    if circuit.global_phase:
        operations.append(Operation("global_phase", (), (float(circuit.global_phase),)))
    # Big circuits repeat a few gates very often; sharing them saves most of the time and memory.
    shared: dict[object, Operation] = {}
    for instruction in circuit.data:
        name, bits = instruction.name, instruction.qubits
        standard = instruction.is_standard_gate()
        if standard and (operation := shared.get((name, bits))):
            operations.append(operation)
            continue
        targets = tuple(map(position.__getitem__, bits))
        if standard and name in gates:
            operations.append(Operation(name, targets, tuple(map(float, instruction.params))))
            if not operations[-1].parameters:
                shared[name, bits] = operations[-1]
        else:
            outputs = [position[bit] for bit in instruction.clbits]
            _expand_other(instruction, targets, outputs, gates, operations)


def _expand_other(
    instruction: CircuitInstruction,
    qubits: tuple[int, ...],
    clbits: list[int],
    gates: Container[str],
    operations: list[Operation],
) -> None:
    action, name = instruction.operation, instruction.name
    if isinstance(action, Barrier | Delay):
        operations.append(Operation("barrier", (), label=action.label or ""))
    elif isinstance(action, Measure | Reset):
        operations.append(Operation(name, qubits, clbit=clbits[0] if clbits else -1))
    # An open control changes the name, and the definition then puts X gates round the gate.
    elif name in gates and isinstance(action, MCXGate | MCPhaseGate) and _has_no_ancillas(action):
        operations.append(Operation(name, qubits, tuple(map(float, action.params))))
    elif instruction.is_control_flow():
        raise InputError(f"the circuit uses {name}, and classical control flow is not supported")
    else:
        _expand(_definition(instruction), qubits, clbits, gates, operations)


def _has_no_ancillas(gate: MCXGate | MCPhaseGate) -> bool:
    return bool(gate.num_qubits == gate.num_ctrl_qubits + 1)


def _definition(instruction: CircuitInstruction) -> QuantumCircuit:
    definition = getattr(instruction.operation, "definition", None)
    if definition is not None:
        return definition
    alone = QuantumCircuit([*instruction.qubits, *instruction.clbits])
    alone.append(instruction)
    return lower(alone)
