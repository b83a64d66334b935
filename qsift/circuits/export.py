"""Circuits as OpenQASM text and as Cirq circuits."""

import re
from typing import TYPE_CHECKING

from qiskit import QuantumCircuit, qasm2, qasm3
from qiskit.exceptions import QiskitError

from qsift.errors import InputError, LimitError
from qsift.simulate.lowering import lower
from qsift.simulate.registers import register_names, unused_name

if TYPE_CHECKING:
    import cirq

MAX_READ_BITS = 200_000

# The gates that both qelib1.inc, as first published, and stdgates.inc define.
_PORTABLE = (
    *("x", "y", "z", "h", "s", "sdg", "t", "tdg", "rx", "ry", "rz", "u1", "u3"),
    *("cx", "cy", "cz", "ch", "crz", "ccx"),
)
_RESERVED = {gate.name for gate in qasm2.LEGACY_CUSTOM_INSTRUCTIONS} | {
    *("pi", "sin", "cos", "tan", "exp", "ln", "sqrt", "asin", "acos", "atan"),
}


def to_qasm(circuit: QuantumCircuit, *, version: int = 2) -> str:
    """OpenQASM 2 or 3 in the standard gates alone, so that any reader loads it as it is.

    Barriers and registers are kept, and a register named like a gate gets an underscore. The
    stages' labels and the global phase are lost.
    """
    if version not in (2, 3):
        raise InputError(f"version must be 2 or 3, not {version!r}")
    portable = _with_free_names(lower(circuit, basis=_PORTABLE))
    try:
        return str((qasm2 if version == 2 else qasm3).dumps(portable)).rstrip() + "\n"
    except QiskitError as error:
        raise InputError(f"cannot write OpenQASM {version}: {error.message}") from error


def _with_free_names(circuit: QuantumCircuit) -> QuantumCircuit:
    """In OpenQASM a register cannot be called `x` or `u1`, which Qiskit would write as they are."""
    names = register_names(circuit)
    if not names & _RESERVED:
        return circuit
    renamed = QuantumCircuit(circuit.qubits, circuit.clbits)
    for register in [*circuit.qregs, *circuit.cregs]:
        name = register.name
        if name in _RESERVED:
            name = unused_name(name + "_", names)
        renamed.add_register(type(register)(name=name, bits=list(register)))
    return renamed.compose(circuit, copy=False)


def from_qasm(text: str) -> QuantumCircuit:
    """The circuit in OpenQASM 2 text, which may use the extra gates that Qiskit writes."""
    # Qiskit would allocate whatever a register declares.
    declared = sum(float(size) for size in re.findall(r"[qc]reg\s+\w+\s*\[\s*([0-9]+)", text))
    if declared > MAX_READ_BITS:
        raise LimitError(f"the circuit declares more than the limit of {MAX_READ_BITS:,} bits")
    try:
        # No include path: the text can then make us read no other file.
        return qasm2.loads(
            text, include_path=(), custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS
        )
    except (QiskitError, RecursionError) as error:
        raise InputError(f"cannot read the circuit as OpenQASM 2: {error}") from error


def to_cirq(circuit: QuantumCircuit) -> "cirq.Circuit":
    """The circuit in Cirq's own gates, with qubit i as `cirq.LineQubit(i)`. Barriers are dropped.

    A measurement into bit 2 of the register `c` has the key `c[2]`.
    """
    from qsift.simulate.cirq import convert  # Cirq takes seconds to import.

    return convert(circuit)
