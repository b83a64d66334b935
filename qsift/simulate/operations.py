"""A circuit as a flat list of plain operations, which each simulator then translates."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from qiskit import QuantumCircuit
from qiskit.circuit import CircuitInstruction, Measure, Reset
from qiskit.circuit.library import MCPhaseGate, MCXGate

from qsift.errors import InputError, LimitError
from qsift.simulate.lowering import check_circuit, lower

MAX_OPERATIONS = 20_000_000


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
    try:
        return _expand(circuit, gates)
    except RecursionError:
        raise LimitError("the circuit's gate definitions are nested too deeply") from None


def _expand(circuit: QuantumCircuit, gates: Container[str]) -> list[Operation]:
    index = {bit: i for bits in (circuit.qubits, circuit.clbits) for i, bit in enumerate(bits)}
    phase = float(circuit.global_phase)
    operations = [Operation("global_phase", (), (phase,))] if phase else []
    # Big circuits repeat a few gates very often; sharing them saves most of the time and memory.
    plain: dict[object, Operation] = {}
    expanded: dict[int, tuple[object, list[Operation]]] = {}
    for instruction in circuit.data:
        name = instruction.name
        if name in ("barrier", "delay"):
            operations.append(Operation("barrier", (), label=instruction.label or ""))
            continue
        key = name, instruction.qubits
        standard = instruction.is_standard_gate()
        if standard and (operation := plain.get(key)):
            operations.append(operation)
            continue
        qubits = tuple(map(index.__getitem__, key[1]))
        if standard and name in gates:
            operations.append(Operation(name, qubits, tuple(map(float, instruction.params))))
            if not instruction.params:
                plain[key] = operations[-1]
            continue
        action = instruction.operation
        if id(action) not in expanded:  # Holding the action keeps its id from being used again.
            expanded[id(action)] = action, _expand_one(instruction, gates)
        clbits = [index[bit] for bit in instruction.clbits]
        operations += [_placed(part, qubits, clbits) for part in expanded[id(action)][1]]
        if len(operations) > MAX_OPERATIONS:
            raise LimitError(f"the circuit expands past the limit of {MAX_OPERATIONS:,} gates")
    return operations


def _expand_one(instruction: CircuitInstruction, gates: Container[str]) -> list[Operation]:
    """The instruction as if it acted on the qubits and classical bits 0, 1, ..."""
    action, name = instruction.operation, instruction.name
    if isinstance(action, Measure | Reset):
        return [Operation(name, (0,), clbit=0 if action.num_clbits else -1)]
    # An open control changes the name, and the definition then puts X gates round the gate.
    if name in gates and isinstance(action, MCXGate | MCPhaseGate) and _has_no_ancillas(action):
        return [Operation(name, tuple(range(action.num_qubits)), tuple(map(float, action.params)))]
    if instruction.is_control_flow():
        raise InputError(f"the circuit uses {name}, and classical control flow is not supported")
    return _expand(_definition(instruction), gates)


def _placed(operation: Operation, qubits: Sequence[int], clbits: Sequence[int]) -> Operation:
    name, own_qubits, parameters, clbit, label = operation
    targets = tuple(map(qubits.__getitem__, own_qubits))
    return Operation(name, targets, parameters, clbits[clbit] if clbit >= 0 else -1, label)


def _has_no_ancillas(gate: MCXGate | MCPhaseGate) -> bool:
    return bool(gate.num_qubits == gate.num_ctrl_qubits + 1)


def _definition(instruction: CircuitInstruction) -> QuantumCircuit:
    definition = getattr(instruction.operation, "definition", None)
    if definition is not None:
        return definition
    alone = QuantumCircuit([*instruction.qubits, *instruction.clbits])
    alone.append(instruction)
    return lower(alone)
