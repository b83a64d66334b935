"""Circuits as OpenQASM text and as Cirq circuits."""

import re
from typing import TYPE_CHECKING

from qiskit import QuantumCircuit, qasm2, qasm3
from qiskit.exceptions import QiskitError

from qsift.errors import InputError, LimitError
from qsift.simulate.lowering import lower

if TYPE_CHECKING:
    import cirq

MAX_READ_BITS = 200_000

# The gates that both qelib1.inc, as first published, and stdgates.inc define.
_PORTABLE = (
    *("x", "y", "z", "h", "s", "sdg", "t", "tdg", "rx", "ry", "rz", "u1", "u3"),
    *("cx", "cy", "cz", "ch", "crz", "ccx"),
)


def to_qasm(circuit: QuantumCircuit, *, version: int = 2) -> str:
    """OpenQASM 2 or 3 in the standard gates alone, so that any reader loads it as it is.

    Registers and barriers are kept. The stages' labels and the global phase are not.
    """
    if version not in (2, 3):
        raise InputError(f"version must be 2 or 3, not {version!r}")
    portable = lower(circuit, basis=_PORTABLE)
    try:
        return str((qasm2 if version == 2 else qasm3).dumps(portable)).rstrip() + "\n"
    except QiskitError as error:
        raise InputError(f"cannot write OpenQASM {version}: {error.message}") from error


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
